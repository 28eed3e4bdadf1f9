// What an element is, in words that hold for another load of the page, and the way back from those words to it.
//
// A position is never among them. Nothing here but `locate` gives out a ref or changes one, so that a session that
// is recorded gets the same answers as one that is not.

/** @typedef {{role: string, name: string, groups?: string[], row?: string[], up?: number,
 *   traits?: Record<string, string>, hidden?: boolean, password?: boolean, twins?: number}} Likeness */

const PLACES = words("alertdialog banner contentinfo dialog navigation");
const ROW_TEXTS = 2;
const CARD_TEXTS = 8;
const RECORDED_CHARS = 200000;

/** What tells alike elements apart where their rows do not, the most lasting first.
 * @type {Record<string, (el: Element) => string | null | undefined>} */
const TRAITS = {
  // Wrappers have the text of what they wrap.
  nesting(el) {
    const [role, name] = [kindOf(el), wordsOf(el)];
    let count = 0;
    for (let at = parentOf(el); at && at.textContent === el.textContent; at = parentOf(at))
      count += Number(kindOf(at) === role && wordsOf(at) === name);
    return String(count);
  },
  column(el) {
    const cell = el.closest("td,th,[aria-colindex]");
    if (cell instanceof HTMLTableCellElement && !cell.ariaColIndex)
      return cell.closest("table")?.querySelector("thead tr")?.children[cell.cellIndex]?.textContent;
    const header = `[role=columnheader][aria-colindex="${Number(cell?.ariaColIndex)}"]`;
    return cell?.closest("table,[role=grid],[role=treegrid],[role=table]")?.querySelector(header)?.textContent;
  },
  hint: (el) => hintOf(el),
  field: (el) => undigited(el.getAttribute("name")),
  testid: (el) => undigited(el.getAttribute("data-testid")),
  id: (el) => undigited(el.getAttribute("id")),
  address: (el) => (el.getAttribute("href") ?? el.getAttribute("src"))?.replace(/^\w+:\/\/[^/]*/, ""),
  value: (el) => el.getAttribute("aria-valuenow"),
};

/** A number in an id is mostly a position.
 * @param {string | null} text */
function undigited(text) {
  return text && /\d/.test(text) ? "" : text;
}

/** @param {Element} el @param {string} trait */
function traitOf(el, trait) {
  return clip(squeeze((Object.hasOwn(TRAITS, trait) && TRAITS[trait](el)) || ""), 200);
}

/** @param {Element} el */
function kindOf(el) {
  return roleOf(el) || el.localName;
}

/** @param {Element} el */
function wordsOf(el) {
  return clip(labelOf(el, roleOf(el)), 300).toWellFormed();
}

/** The dialogs, landmarks and named groups around an element, from the inside out.
 * @param {Element} el */
function groupsOf(el) {
  const groups = [];
  for (let at = parentOf(el); at; at = parentOf(at)) {
    const role = roleOf(at);
    const name = GROUP_ROLES.has(role) || NAMED_GROUP_ROLES.has(role) ? clip(nameOf(at, role), 100) : "";
    if (name || PLACES.has(role)) groups.push(`${role} ${name}`.trim().toWellFormed());
  }
  return groups;
}

/** The element this many levels up, or without a number the row that it is in.
 * @param {Element} el @param {number | undefined} up */
function blockOf(el, up) {
  if (up === undefined) return nearest(parentOf(el), (at) => at.matches(ROW));
  let level = 0;
  return nearest(el, () => level++ === up);
}

/** A small block with a heading. On another day it may be one of several, or be about something else.
 * @param {Element} el */
function cardOf(el) {
  const isPage = (/** @type {Element} */ at) => at.matches("body,main,form,[role=main]") || PLACES.has(roleOf(at));
  const found = nearest(parentOf(el), (at) => isPage(at) || at.querySelector("h2,h3,h4,h5,h6") !== null);
  return found && !isPage(found) && rowTexts(found).length <= CARD_TEXTS ? found : null;
}

/** @param {Element | null} block */
function textsIn(block) {
  return block ? rowTexts(block).map((text) => text.toWellFormed()) : [];
}

/** @param {Likeness} likeness */
function elementsLike({ role, name, groups = [], row = [], up, traits = {}, hidden = false }) {
  return queryDeep("*").filter(
    (el) =>
      kindOf(el) === role &&
      wordsOf(el) === name &&
      isUsable(el) !== hidden &&
      groupsOf(el).join("\n") === groups.join("\n") &&
      row.every((text) => textsIn(blockOf(el, up)).includes(text)) &&
      Object.entries(traits).every(([trait, value]) => traitOf(el, trait) === value),
  );
}

/** The texts of the block `up` levels above an element that tell it from others, and the rivals that have them too.
 * @param {Element} el @param {number | undefined} up @param {Element[]} rivals */
function tellingTexts(el, up, rivals) {
  const block = blockOf(el, up);
  const own = textsIn(el);
  const neighbours = [block?.previousElementSibling, block?.nextElementSibling].flatMap((at) => textsIn(at ?? null));
  // What a neighbour also says tells little, and a time may have moved on.
  const rank = (/** @type {string} */ text) =>
    2 * Number(timeless(text) !== text) + 4 * Number(neighbours.includes(text)) + Number(!/\p{L}/u.test(text));
  const texts = [...new Set(textsIn(block))].filter((text) => !own.includes(text) && !text.includes(MASK));
  /** @type {string[]} */
  const row = [];
  for (const text of texts.sort((a, b) => rank(a) - rank(b))) {
    const left = rivals.filter((rival) => textsIn(blockOf(rival, up)).includes(text));
    if (left.length < rivals.length || (row.length < ROW_TEXTS && timeless(text) === text)) row.push(text);
    rivals = left;
  }
  return { row, up, rivals };
}

/** @param {Element} el @returns {Likeness} */
function likenessOf(el) {
  /** @type {Likeness} */
  const likeness = { role: kindOf(el), name: wordsOf(el) };
  if (groupsOf(el).length) likeness.groups = groupsOf(el);
  if (!isUsable(el)) likeness.hidden = true;
  let rivals = elementsLike(likeness).filter((other) => other !== el);
  const addTrait = (/** @type {string} */ trait, always = false) => {
    const value = traitOf(el, trait);
    const left = rivals.filter((rival) => traitOf(rival, trait) === value);
    if (left.length < rivals.length || (always && value)) (likeness.traits ??= {})[trait] = value;
    rivals = left;
  };
  if (rivals.some((rival) => holds(rival, el) || holds(el, rival))) addTrait("nesting");
  addTrait("column", true);
  if (!likeness.name && !FIELD_ROLES.has(likeness.role)) addTrait("hint", CONTROL_ROLES.has(likeness.role));

  // Even the only "Delete" is that of its row. A field with a label of its own needs no row.
  const isLabelled = likeness.name && VALUED_ROLES.has(likeness.role);
  const row = blockOf(el, undefined) ?? (isLabelled ? null : (rowOf(el) ?? cardOf(el)));
  let best = row?.matches(ROW) ? tellingTexts(el, undefined, rivals) : { row: [], up: undefined, rivals };
  let up = 1;
  for (let at = parentOf(el); at && at !== document.body; at = parentOf(at), up++) {
    const block = at;
    const wanted = block === row && !row.matches(ROW) && !best.row.length;
    if (!wanted && !best.rivals.length) continue;
    // A block that also holds a rival says nothing about which is which, but may tell both from the rest.
    const found = tellingTexts(el, up, rivals);
    if (found.rivals.length < best.rivals.length || wanted) best = found;
    if (best.rivals.length && best.rivals.every((rival) => holds(block, rival))) break;
  }
  if (best.row.length) Object.assign(likeness, { row: best.row, up: best.up });
  rivals = best.rivals;
  for (const trait of Object.keys(TRAITS)) if (rivals.length) addTrait(trait);
  if (rivals.length) likeness.twins = rivals.length;
  if (isSecret(el)) likeness.password = true;
  return JSON.parse(JSON.stringify(likeness));
}

/** What the step that is being recorded acts on.
 * @type {WeakRef<Element>[]} */
let actedOn = [];

/** @param {Target} target @returns {Likeness | null} */
function likenessOfTarget(target) {
  const all = matchesOf(target);
  const found = all.length === 1 ? all : all.filter(isUsable);
  if (found.length !== 1) return null;
  actedOn.push(new WeakRef(found[0]));
  return likenessOf(found[0]);
}

/** @param {string} frameId @returns {Likeness | null} */
function likenessOfFrame(frameId) {
  const owner = frameOwners().find((el) => frameIds.get(el) === frameId);
  return owner ? likenessOf(owner) : null;
}

/** @param {Likeness} likeness @param {string} called How a fault names it. */
function locate(likeness, called) {
  const found = elementsLike(likeness);
  if (!found.length) throw new Refusal("element_missing", `The page has no ${called}.`, {}, true);
  if (found.length === 1) return identify(found[0]);
  const details = { count: found.length, matches: found.slice(0, 10).map(identify) };
  throw new Refusal("element_ambiguous", `The page has ${found.length} of ${called}.`, details);
}

/** A walk that numbers nothing. */
class UnnumberedWalk extends Walk {
  /** @param {Element} el @param {string} word @param {string} role @param {string} name @param {object} [view] */
  control(el, word, role, name, view) {
    /** @type {Ref} */
    const ref = { number: 0, element: new WeakRef(el), role, name, href: addressOf(el, role), row: null, stale: "" };
    this.refs.push(ref);
    return controlText(el, word, name, ref, { ...this.view, ...view, focused: null });
  }
}

/** The page's text for a recording, its frames, and where the step's elements are now, as parts of the viewport. */
function recordedView() {
  const walk = new UnnumberedWalk({}, null);
  walk.page();
  const lines = walk.sight.untag(walk.out.shown({}));
  const text = lines
    .filter((line) => line.text[0] !== FRAME_MARK && line.text !== ANCHOR_MARK)
    .map((line) => "  ".repeat(Math.min(line.depth, 40)) + line.text.replaceAll(" @e0", ""))
    .join("\n");
  const boxes = actedOn.splice(0).flatMap((held) => {
    const box = held.deref()?.getBoundingClientRect();
    if (!box?.width || !touchesViewport(box)) return [];
    const parts = [box.x / innerWidth, box.y / innerHeight, box.width / innerWidth, box.height / innerHeight];
    return [parts.map((part) => Number(part.toFixed(4)))];
  });
  const frames = lines.filter((line) => line.text[0] === FRAME_MARK).map((line) => line.text.slice(1));
  // It is cut at a line's end, so that no password is cut in half and then missed.
  const end = text.length > RECORDED_CHARS ? text.lastIndexOf("\n", RECORDED_CHARS) + 1 : undefined;
  return { text: text.slice(0, end).toWellFormed(), frames, boxes };
}

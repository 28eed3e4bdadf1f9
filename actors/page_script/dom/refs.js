// Refs: numbers that stand for elements.
//
// A number is issued once per session, so the counter comes in with each call. A ref points weakly at its
// element and remembers what the element stood for: its role, its name, a link's address and, where
// controls are alike, the text of its row. When any of that changes the ref is stale for good.

/** @typedef {{texts: string[], peers: Map<string, number>, written: string[]}} Row
 * `peers` counts each text among sibling rows, and `written` is what the row's editors hold. */
/** @typedef {{number: number, element: WeakRef<Element>, role: string, name: string, href: string | null,
 *   row: Row | null, stale: string, nodeId?: number}} Ref */

/** @type {Map<number, Ref>} */
const refsByNumber = new Map();
/** @type {WeakMap<Element, Ref>} */
const refsByElement = new WeakMap();
const issued = { next: 1, highest: 0, sweepAt: 5000 };

const ROW = "tr,li,article,[role=row],[role=listitem],[role=article]";
const HEADER = "thead th,[role=columnheader]";
// A header, or a day of a calendar, is told by its name whatever the rest of its row says.
const SELF_NAMED = `${HEADER},:is(${HEADER}) *,[role=gridcell][aria-labelledby]`;
// What is hidden from readers just before an editor is its line numbers.
const VOLATILE =
  "time,[role=timer],textarea,select,script,style,[contenteditable],[aria-hidden=true]:has(+ [contenteditable])";
const CLOCK =
  /\d+:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[ap]m\b)?|\b\d+(?:\.\d+)?\s?(?:ms|s|m|h|(?:sec|second|min|minute|hour)s?)\b(?: ago)?|just now/gi;

const timeless = (/** @type {string} */ text) => text.replace(CLOCK, "(time)");
// "3 likes", "$4.50" and "Cart (2)" count something. "Order 17" and "#17" name something.
const COUNT = /^[^\p{L}\d#]?\d{1,3}(?!\d)|\(\d+\)|: \d+$/u;
// A mark that tells a state: "●", "✓", or a prompt such as "[*]:" and "In [3]:".
const SYMBOL = /^[^\p{L}\p{N}]+$/u;
const PROMPT = /^\p{L}{0,3} ?\[[^\p{L}]{0,4}\]:?$/u;

/** What our input went to last. Changes there are more likely its effect than a new meaning.
 * @type {WeakRef<Element> | null} */
let touched = null;
/** What fields held before our input.
 * @type {WeakMap<Element, string>} */
const typedOver = new WeakMap();
/** What our input has gone to since its row was noted.
 * @type {WeakSet<Element>} */
const edited = new WeakSet();

/** @param {Element} el */
function touch(el) {
  touched = new WeakRef(el);
  edited.add(el);
  if (el instanceof HTMLInputElement && !typedOver.has(el)) typedOver.set(el, el.value);
}

/** Numbers that an abandoned call issued never reached the session, which may since have used them elsewhere.
 * @param {number} next @param {number} confirmed */
function resumeNumbering(next, confirmed) {
  if (issued.highest > confirmed) forgetRefs((ref) => ref.number > confirmed);
  issued.highest = Math.min(issued.highest, confirmed);
  issued.next = next;
}

/** @param {(ref: Ref) => boolean} test */
function forgetRefs(test) {
  for (const ref of refsByNumber.values()) {
    if (!test(ref)) continue;
    refsByNumber.delete(ref.number);
    const el = ref.element.deref();
    if (el && refsByElement.get(el) === ref) refsByElement.delete(el);
  }
}

/** @param {Element} el */
function hasTwin(el) {
  const kind = (/** @type {Element} */ of) => of.localName + " " + (of.getAttribute("class")?.split(" ", 1)[0] ?? "");
  return [el.previousElementSibling, el.nextElementSibling]
    .map(safe)
    .some((other) => other && kind(other) === kind(el));
}

/** @param {Element} row */
function rowTexts(row) {
  const known = learned.texts.get(row);
  if (known) return known;
  /** @type {string[]} */
  const texts = [];
  learned.texts.set(row, texts);
  const volatile = row.querySelector(VOLATILE) !== null || row.closest(VOLATILE) !== null || shadowOf(row) !== null;
  for (const root of [row, shadowOf(row)]) {
    const walker = root && document.createTreeWalker(real(root), NodeFilter.SHOW_TEXT);
    for (let node, seen = 0; seen < 60 && texts.length < 16 && (node = walker?.nextNode()); seen++) {
      const text = squeeze(/** @type {Text} */ (node).data.slice(0, 200));
      if (!text || (volatile && node.parentElement?.closest(VOLATILE))) continue;
      texts.push(text);
    }
  }
  for (const el of row.firstElementChild ? row.querySelectorAll("img[alt],input") : []) {
    const typed = el instanceof HTMLInputElement && TYPED_INPUTS.has(el.type) && !isSecret(el);
    const text = typed ? (typedOver.get(el) ?? el.value) : (el.getAttribute("alt") ?? "");
    if (texts.length < 20 && /\p{L}/u.test(text)) texts.push(squeeze(text.slice(0, 200)));
  }
  return texts;
}

/** @param {Element} row */
function editorsIn(row) {
  return [...row.querySelectorAll("textarea,[contenteditable]:not([contenteditable=false])")];
}

/** @param {Element} editor */
function writtenIn(editor) {
  return (editor instanceof HTMLTextAreaElement ? editor.value : (editor.textContent ?? "")).slice(0, 200);
}

/** Whether a row has editors, and they hold what they did or what we wrote.
 * @param {Row} row @param {Element} at */
function keepsWriting({ written }, at) {
  const editors = written.length ? editorsIn(at) : [];
  const same = (/** @type {Element} */ el, /** @type {number} */ index) =>
    edited.has(el) || writtenIn(el) === written[index];
  return editors.length > 0 && editors.length === written.length && editors.every(same);
}

/** The nearest row, item or repeated block that says more than the control itself.
 * @param {Element} el @returns {Element | null} */
function rowOf(el) {
  let own;
  let at = parentOf(el);
  for (let level = 0; at && at !== document.body && level < 8; level++, at = parentOf(at)) {
    if (at.matches(ROW)) return at;
    if (
      hasTwin(at) &&
      !at.matches("td,th,[role=cell],[role=gridcell]") &&
      rowTexts(at).length > (own ??= rowTexts(el).length)
    )
      return at;
  }
  return null;
}

/** Remember the rows of refs whose role and name do not tell them apart.
 * @param {Ref[]} refs */
function noteRows(refs) {
  /** @type {Map<string, number>} */
  const alike = new Map();
  refs = refs.filter((ref) => !ref.href);
  for (const ref of refs) alike.set(ref.role + ref.name, (alike.get(ref.role + ref.name) ?? 0) + 1);
  /** @type {Map<Element, Row>} */
  const rows = new Map();
  /** @type {Map<Node | null, Map<string, number>>} */
  const groups = new Map();
  for (const ref of refs) {
    const el = ref.element.deref();
    ref.row = null;
    if (!el) continue;
    const unique = ref.name && alike.get(ref.role + ref.name) === 1;
    if (unique && (VALUED_ROLES.has(ref.role) || !el.closest(ROW) || el.matches(SELF_NAMED))) continue;
    if (TABLE_ROLES.has(ref.role) && !el.closest(ROW)) continue;
    const at = rowOf(el);
    if (!at) continue;
    if (!rows.has(at)) {
      const peers = groups.get(at.parentNode) ?? new Map();
      groups.set(at.parentNode, peers);
      const texts = rowTexts(at);
      for (const text of new Set([...texts, ...texts.map(timeless)])) peers.set(text, (peers.get(text) ?? 0) + 1);
      const editors = editorsIn(at);
      for (const editor of editors) edited.delete(editor);
      rows.set(at, { texts, peers, written: editors.map(writtenIn) });
    }
    ref.row = rows.get(at) ?? null;
  }
}

const withoutDigits = (/** @type {string} */ text) => timeless(text).replace(/\d[\d.,]*/g, "0");

/** A row is the same while the text that tells it from its siblings is. A count may tick beside that text.
 * @param {Row} row @param {Element | null} at */
function isSameRow(row, at) {
  const exact = at ? rowTexts(at) : [];
  if (exact.length === row.texts.length && exact.every((text, index) => text === row.texts[index])) return true;
  // An editor's text tells its row from the others, so the marks beside it are free to change.
  if (at && keepsWriting(row, at))
    row = { ...row, texts: row.texts.filter((text) => !SYMBOL.test(text) && !PROMPT.test(text)) };
  const [then, now] = [row.texts.map(timeless), exact.map(timeless)];
  const tells = (/** @type {string} */ text) => row.peers.get(text) === 1;
  const telling = then.filter(tells);
  // Where only their times tell rows apart, those are slots and not clocks.
  if (!telling.length)
    return row.texts.every((text) => (tells(text) ? exact.includes(text) : now.includes(timeless(text))));
  const lost = telling.filter((text) => !now.includes(text));
  if (!lost.length) return true;
  const alone = row.peers.size === new Set([...row.texts, ...then]).size;
  const first = telling.find((text) => /\p{L}/u.test(text.replace("(time)", "")));
  const ticks = (/** @type {string} */ text) =>
    COUNT.test(text) && now.map(withoutDigits).includes(withoutDigits(text));
  const ours = at !== null && holds(at, touched?.deref() ?? null);
  if (first === undefined) return alone && ours && lost.every(ticks);
  return now.includes(first) && lost.every((text) => ticks(text) || SYMBOL.test(text) || (ours && !/\d/.test(text)));
}

/** A link to "#" or to script says nothing about what it is for.
 * @param {Element} el @param {string} role */
function addressOf(el, role) {
  const href = role === "link" && el.getAttribute("href");
  return href && href !== "#" && !href.startsWith("javascript:") ? href : null;
}

/** Whether two names of a control differ only in a state that they tell: how it sorts, or whether it is checked.
 * @param {Element} el @param {string} before @param {string} now */
function differsInState(el, before, now) {
  const states = el.closest(HEADER)
    ? /\b(?:(?:un|not )?sort(?:ed|able)?|ascending|descending)\b|[^\p{L}\p{N}\p{Sc}%]/giu
    : checkedState(el) !== null && /\((?:un|not )?(?:checked|selected)\)/gi;
  if (!states) return false;
  const [short, long] = [before, now].map((name) => squeeze(name.replace(states, " "))).sort();
  // A sorted column may show its rank among the sorted ones.
  return short === long || (el.closest(HEADER) !== null && short === long.replace(/ \d$/, ""));
}

/** How the element differs from what the ref stood for, or "".
 * @param {Ref} ref @param {Element} el @param {string} role @param {string} name */
function changeIn(ref, el, role, name) {
  const quote = (/** @type {string} */ text) => JSON.stringify(clip(text, 80));
  if (role !== ref.role) return `it was ${ref.role || "text"} and is now ${role || "text"}`;
  const inRow = () => el.matches(ROW + ",[role=option],[role=treeitem]") || hasTwin(el) || rowOf(el)?.matches(ROW);
  const ours = () => touched?.deref() === el && !inRow();
  const clock = () => timeless(name) === timeless(ref.name) && (!CONTROL_ROLES.has(role) || !hasTwin(el));
  // "Cart (2)" is still the cart, but "Pay $20" is not "Pay $10".
  const counting = () =>
    withoutDigits(name) === withoutDigits(ref.name) && (ref.row || /\(\d+\)|: \d+$/.test(name) || ours());
  // Plain text is expected to change, a field's label may gain a message, and a switch's may tell its state.
  const expected = () => {
    if (role === "") return !inRow() || isScrollable(el, styleOf(el));
    if (!FIELD_ROLES.has(role)) return checkedState(el) !== null && ours();
    const label = shownName(el, role, name);
    if (label && label !== name && ref.name.startsWith(label)) return true;
    return ref.name && name && (name.startsWith(ref.name) || ref.name.startsWith(name)) && typedOver.has(el);
  };
  if (name !== ref.name && !clock() && !counting() && !expected() && !differsInState(el, ref.name, name))
    return `its name was ${quote(ref.name)} and is now ${quote(name)}`;
  const href = addressOf(el, role);
  if (href !== ref.href) return `it led to ${quote(ref.href ?? "")} and now leads to ${quote(href ?? "")}`;
  if (!ref.row) return "";
  const row = rowOf(el);
  const now = row ? rowTexts(row) : [];
  // A row whose siblings have gone is no longer found as a row, but its text is still around the element.
  if (
    isSameRow(ref.row, row) ||
    (!row && nearest(el, (at) => at !== document.body && isSameRow(/** @type {Row} */ (ref.row), at)))
  )
    return "";
  return `its row read ${quote(ref.row.texts.join(" "))} and now reads ${quote(now.join(" "))}`;
}

/** The name that a ref holds. An element that has none goes by its text.
 * @param {Element} el @param {string} role */
function labelOf(el, role) {
  const name = nameOf(el, role);
  if (name || CONTROL_ROLES.has(role) || CONTAINER_ROLES.has(role) || role === "table" || el.childElementCount > 20)
    return name;
  return clip(rowTexts(el).join(" "), 200);
}

/** @param {Element} el @param {string} [role] @param {string} [name] @returns {Ref} */
function refFor(el, role = roleOf(el), name = labelOf(el, role)) {
  const known = refsByElement.get(el);
  // A hidden element's name is empty, which is no change of meaning.
  if (known && !name && !el.checkVisibility({ visibilityProperty: true })) name = known.name;
  if (known && !(known.stale ||= changeIn(known, el, role, name))) {
    known.name = name;
    return known;
  }
  if (refsByNumber.size > issued.sweepAt) {
    forgetRefs((ref) => Boolean(ref.stale) || !ref.element.deref());
    issued.sweepAt = refsByNumber.size * 2 + 5000;
  }
  const number = (issued.highest = issued.next++);
  /** @type {Ref} */
  const ref = { number, element: new WeakRef(el), role, name, href: addressOf(el, role), row: null, stale: "" };
  refsByNumber.set(number, ref);
  refsByElement.set(el, ref);
  return ref;
}

/** @param {number} number @returns {Element} */
function elementOfRef(number) {
  const ref = refsByNumber.get(number);
  const el = ref?.element.deref();
  let change = "its element is no longer in the page";
  if (ref && el?.isConnected) {
    const role = roleOf(el);
    // A hidden element's name is empty, which is no change of meaning.
    change =
      ref.stale ||
      changeIn(ref, el, role, el.checkVisibility({ visibilityProperty: true }) ? labelOf(el, role) : ref.name);
    if (!change) return el;
  }
  throw new Refusal("stale_ref", `@e${number} is stale: ${change}. Take a new snapshot.`, {
    ref: "@e" + number,
    change,
  });
}

/** An element as results and faults name it.
 * @param {Element} el */
function identify(el) {
  const before = refsByElement.get(el);
  const ref = refFor(el);
  if (ref !== before) noteRows([ref]);
  return {
    ref: "@e" + ref.number,
    role: ref.role || (el.closest(HEADER) ? "columnheader" : el.localName),
    name: clip(shownName(el, ref.role, ref.name), 100),
  };
}

/** @param {Element} el */
function mention(el) {
  const { ref, role, name } = identify(el);
  const id = el.getAttribute("id");
  const first = el.getAttribute("class")?.trim().split(" ", 1)[0];
  const marks = CONTROL_ROLES.has(role) && name ? "" : id ? "#" + id : first ? "." + first : "";
  return `${role}${clip(marks, 60)}${name && " " + JSON.stringify(name)} ${ref}`;
}

/** @param {Element} el */
function refNumber(el) {
  return Number(identify(el).ref.slice(2));
}

// Refs: numbers that stand for elements.
//
// A number is issued once per session, so the counter comes in with each call. A ref points weakly at its
// element and remembers what the element stood for: its role, its name, a link's address and, where
// controls are alike, the text of its row. When any of that changes the ref is stale for good.

/** @typedef {{texts: string[], peers: Map<string, number>}} Row `peers` counts each text among sibling rows. */
/** @typedef {{number: number, element: WeakRef<Element>, role: string, name: string, href: string | null,
 *   row: Row | null, stale: string, nodeId?: number}} Ref */

/** @type {Map<number, Ref>} */
const refsByNumber = new Map();
/** @type {WeakMap<Element, Ref>} */
const refsByElement = new WeakMap();
const issued = { next: 1, highest: 0, sweepAt: 5000 };

const ROW = "tr,li,article,[role=row],[role=listitem],[role=article]";
const VOLATILE = "time,[role=timer],textarea,select,script,style,[contenteditable]";
const CLOCK =
  /\d+:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[ap]m\b)?|\b\d+(?:\.\d+)?\s?(?:ms|s|m|h|(?:sec|second|min|minute|hour)s?)\b(?: ago)?|just now/gi;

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
      texts.push(text.replace(CLOCK, "(time)"));
    }
  }
  return texts;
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
    if (unique && (VALUED_ROLES.has(ref.role) || !el.closest(ROW))) continue;
    const at = rowOf(el);
    if (!at) continue;
    if (!rows.has(at)) {
      const peers = groups.get(at.parentNode) ?? new Map();
      groups.set(at.parentNode, peers);
      const texts = rowTexts(at);
      for (const text of new Set(texts)) peers.set(text, (peers.get(text) ?? 0) + 1);
      rows.set(at, { texts, peers });
    }
    ref.row = rows.get(at) ?? null;
  }
}

const withoutDigits = (/** @type {string} */ text) => text.replace(CLOCK, "(time)").replace(/\d[\d.,]*/g, "0");

/** A row is the same while the text that tells it from its siblings is. A count may tick beside that text.
 * @param {Row} row @param {string[]} now */
function isSameRow(row, now) {
  const telling = row.texts.filter((text) => row.peers.get(text) === 1);
  if (!telling.length) return row.texts.every((text) => now.includes(text));
  const lost = telling.filter((text) => !now.includes(text));
  if (!lost.length) return true;
  const anchored = row.peers.size > new Set(row.texts).size || telling.length > 1;
  const kept = telling.some((text) => now.includes(text) && /\p{L}/u.test(text.replace("(time)", "")));
  // With one row to go by, a number in its first text cannot be told from its identity.
  const ticking = (/** @type {string} */ text) =>
    text !== telling.find((t) => /\p{L}/u.test(t)) && now.map(withoutDigits).includes(withoutDigits(text));
  return anchored && kept && lost.every(ticking);
}

/** A link to "#" or to script says nothing about what it is for.
 * @param {Element} el @param {string} role */
function addressOf(el, role) {
  const href = role === "link" && el.getAttribute("href");
  return href && href !== "#" && !href.startsWith("javascript:") ? href : null;
}

/** How the element differs from what the ref stood for, or "".
 * @param {Ref} ref @param {Element} el @param {string} role @param {string} name */
function changeIn(ref, el, role, name) {
  const quote = (/** @type {string} */ text) => JSON.stringify(clip(text, 80));
  if (role !== ref.role) return `it was ${ref.role || "text"} and is now ${role || "text"}`;
  const inRow = () => el.matches(ROW + ",[role=option],[role=treeitem]") || hasTwin(el) || rowOf(el)?.matches(ROW);
  const sameName = name === ref.name || name.replace(CLOCK, "") === ref.name.replace(CLOCK, "");
  // "Cart (2)" is still the cart, but in a list "Order 2" is not "Order 1".
  const counting = () =>
    withoutDigits(name) === withoutDigits(ref.name) && (ref.row || /\(\d+\)|: \d+$/.test(name) || !inRow());
  // Plain text is expected to change: a status line keeps its ref.
  if (!sameName && !(role === "" && !inRow()) && !counting())
    return `its name was ${quote(ref.name)} and is now ${quote(name)}`;
  const href = addressOf(el, role);
  if (href !== ref.href) return `it led to ${quote(ref.href ?? "")} and now leads to ${quote(href ?? "")}`;
  if (!ref.row) return "";
  const row = rowOf(el);
  const now = row ? rowTexts(row) : [];
  // A row whose siblings have gone is no longer found as a row, but its text is still around the element.
  if (
    isSameRow(ref.row, now) ||
    (!row && nearest(el, (at) => at !== document.body && isSameRow(/** @type {Row} */ (ref.row), rowTexts(at))))
  )
    return "";
  return `its row read ${quote(ref.row.texts.join(" "))} and now reads ${quote(now.join(" "))}`;
}

/** The name that a ref holds. An element that has none goes by its text.
 * @param {Element} el @param {string} role */
function labelOf(el, role) {
  const name = nameOf(el, role);
  if (name || CONTROL_ROLES.has(role) || CONTAINER_ROLES.has(role) || el.childElementCount > 20) return name;
  return clip(rowTexts(el).join(" "), 200);
}

/** @param {Element} el @param {string} [role] @param {string} [name] @returns {Ref} */
function refFor(el, role = roleOf(el), name = labelOf(el, role)) {
  const known = refsByElement.get(el);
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
  return { ref: "@e" + ref.number, role: ref.role || el.localName, name: clip(ref.name, 100) };
}

/** @param {Element} el */
function mention(el) {
  const { ref, role, name } = identify(el);
  const id = el.getAttribute("id");
  const first = el.getAttribute("class")?.trim().split(" ", 1)[0];
  const marks = CONTROL_ROLES.has(role) && name ? "" : id ? "#" + id : first ? "." + first : "";
  return `${role}${clip(marks, 60)}${name && " " + JSON.stringify(name)} ${ref}`;
}

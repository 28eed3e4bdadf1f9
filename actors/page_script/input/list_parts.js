// The parts of a list that a page has made itself: its control, its popup and its rows.
//
// Roles are believed only where they are drawn. A page may keep a hidden list for screen readers, and draw another
// that has no roles at all.

const ROW_ROLE = /^(option|menuitem.*|treeitem)$/;
// How far from its control a popup may be, if nothing else ties the two together.
const POPUP_GAP_PX = 80;

/** @param {Element} el */
function isListControl(el) {
  return roleOf(el) === "combobox" || el.matches("[aria-haspopup]:not([aria-haspopup=false])");
}

/** The control that `given` is or wraps. One without a role is known only once it has been pressed.
 * @param {Element} given */
function listControl(given) {
  const marked =
    innerControl(given, (at) => roleOf(at) === "combobox") ??
    innerControl(given, (at) => isListControl(at) || roleOf(at) === "listbox") ??
    innerControl(given, takesText);
  if (marked && !isSecret(marked)) return marked;
  const submits = given instanceof HTMLButtonElement && given.type === "submit" && given.form !== null;
  if (marked || submits || !/^(button)?$/.test(roleOf(given)) || fieldsIn(given).length)
    throw refuse(given, "element_action_failed", "is not a select, list box or combo box.");
  return given;
}

/** @param {Element} el */
function fieldsIn(el) {
  const fields = queryDeep("input,textarea,select,[role=combobox]", el);
  return fields.filter((at) => at.ariaHidden !== "true" && isVisible(at));
}

/** What a person sees as the control. An input is often a sliver in a frame that also shows what is chosen.
 * @param {Element} box */
function frameOfControl(box) {
  let frame = box;
  for (let level = 0; box instanceof HTMLInputElement && level < 4; level++) {
    const parent = parentOf(frame);
    if (!parent || parent.matches("body,form") || parseFloat(styleOf(frame).borderBottomWidth) > 0) break;
    if (fieldsIn(parent).some((at) => at !== box)) break;
    frame = parent;
  }
  return frame;
}

/** An element and all that is rendered in it, without what is clipped to nothing or left out by `skip`.
 * @param {Element} el @param {(el: Element) => boolean} [skip] @param {Element[]} [found] */
function drawnIn(el, skip, found = []) {
  if (skip?.(el) || (!el.checkVisibility() && styleOf(el).display !== "contents")) return found;
  const { width, height } = el.getBoundingClientRect();
  if ((width <= 1 || height <= 1) && el !== document.body && styleOf(el).overflow !== "visible") return found;
  if (width && height && el.checkVisibility({ visibilityProperty: true })) found.push(el);
  for (const child of childrenOf(el)) if (child instanceof Element) drawnIn(child, skip, found);
  return found;
}

/** The text that is an element's own, and not that of an element in it.
 * @param {Element} el @returns {string} */
function ownText(el) {
  const part = (/** @type {Node} */ node) =>
    node instanceof Text ? node.data : node instanceof HTMLSlotElement ? ownText(node) : "";
  return squeeze([...childrenOf(el)].map(part).join("").replaceAll("\u200b", ""));
}

/** @param {Element[]} all */
function outermost(all) {
  const set = new Set(all);
  return [...set].filter((el) => !nearest(parentOf(el), (at) => set.has(at)));
}

/** The lists that a control says are its own.
 * @param {Element} box */
function namedLists(box) {
  if (roleOf(box) === "listbox") return [box];
  const ids = new Set(`${box.getAttribute("aria-controls")} ${box.getAttribute("aria-owns")}`.split(" "));
  return [...ids].flatMap((id) => elementWithId(box, id) ?? []);
}

/** The popups of a control: those that it names, else those that have appeared beside it.
 * @param {Element} box @param {Element} frame @param {WeakSet<Element>} before What was drawn before it was opened. */
function popupsOf(box, frame, before) {
  const named = namedLists(box);
  const drawn = named.flatMap((list) => {
    if (drawnIn(list).length) return [list];
    // A twin for screen readers lies in the same popup as the list that is drawn.
    const around = list.checkVisibility() && nearest(parentOf(list), (at) => holds(at, box) || isVisible(at));
    return around && !holds(around, box) && nearest(around, (at) => floats(at, box)) ? [around] : [];
  });
  if (drawn.length) return drawn;
  const all = drawnIn(bodyOrRoot()).filter((el) => !holds(el, box));
  const isList = (/** @type {Element} */ el) => /^(listbox|menu|tree)$/.test(roleOf(el)) || ROW_ROLE.test(roleOf(el));
  const isInFrame = (/** @type {Element} */ el) => holds(frame, el) && !nearest(el, (at) => floats(at, box));
  const fresh = all.filter((el) => !before.has(el));
  // Rows may have been added to a popup that was there already.
  const whole = (/** @type {Element} */ el) => {
    const parent = /** @type {Element} */ (parentOf(el));
    return floats(el, box) || holds(parent, box) || !parent.matches("ul,ol") ? el : parent;
  };
  const appeared = outermost(fresh)
    .map(whole)
    .filter((el) => !isInFrame(el) && !liesWithin(el, frame));
  const marked = fresh.filter(isList);
  const beside = outermost(appeared).filter((el) => isBeside(el, frame) || marked.some((list) => holds(el, list)));
  if (beside.length || marked.length) return beside.length ? beside : outermost(marked);
  if (named.length || box.ariaExpanded !== "true") return [];
  const lists = outermost(all.filter(isList)).map((el) => nearest(el, (at) => floats(at, box)) ?? el);
  return outermost(lists).filter((el) => isBeside(el, frame));
}

/** @param {Element} el @param {Element} box */
function floats(el, box) {
  return /absolute|fixed/.test(styleOf(el).position) && !holds(el, box);
}

/** @param {Element} el @param {Element} frame */
function liesWithin(el, frame) {
  const [inner, outer] = [el.getBoundingClientRect(), frame.getBoundingClientRect()];
  return holds(frame, el) && inner.top >= outer.top && inner.bottom <= outer.bottom;
}

/** @param {Element} el @param {Element} frame */
function isBeside(el, frame) {
  const [a, b] = [el.getBoundingClientRect(), frame.getBoundingClientRect()];
  return Math.max(a.top - b.bottom, b.top - a.bottom, a.left - b.right, b.left - a.right) < POPUP_GAP_PX;
}

/** The options that are drawn: those with a role if there are any, else each link, item or block of text.
 * @param {Element[]} popups */
function rowsIn(popups) {
  const all = popups.flatMap((popup) => drawnIn(popup));
  const marked = all.filter((el) => ROW_ROLE.test(roleOf(el)));
  // The buttons of a dialog are no options.
  if (marked.length || all.some((el) => el.matches("[aria-modal=true],[role=alertdialog],:modal"))) return marked;
  const rows = all.filter(ownText).map((el) => {
    const isTop = (/** @type {Element} */ at) => popups.includes(at);
    const item = nearest(el, (at) => isTop(at) || at.matches("a,li,button,label,tr"));
    if (item && !isTop(item)) return item;
    return nearest(el, (at) => isTop(at) || styleOf(at).display !== "inline") ?? el;
  });
  return outermost(rows);
}

/** @param {Element} row */
function rowLabel(row) {
  return squeeze(visibleText(row)) || nameOf(row, "option");
}

/** A row without a role is only its block of text. Its tick may lie beside that.
 * @param {Element} row */
function wholeRow(row) {
  const parent = parentOf(row);
  return parent && !roleOf(row) && rowLabel(parent) === rowLabel(row) ? parent : row;
}

/** The list of one level of a cascade.
 * @param {Element} row */
function columnOf(row) {
  return nearest(parentOf(row), (at) => at.matches("ul,ol,[role=menu],[role=listbox]")) ?? parentOf(row);
}

/** The rows that go by a name. Part of a label is never enough, except for its first line.
 * @param {Element[]} rows @param {string} wanted */
function rowsCalled(rows, wanted) {
  const [exact, lower] = [squeeze(wanted), squeeze(wanted).toLowerCase()];
  /** @type {((row: Element) => boolean)[]} */
  const tests = [
    (row) => rowLabel(row) === exact,
    (row) => (row.getAttribute("data-value") ?? row.getAttribute("value")) === wanted,
    (row) => [rowLabel(row), nameOf(row, "option")].some((name) => name.toLowerCase() === lower),
    (row) => squeeze(visibleText(row).trim().split("\n")[0]).toLowerCase() === lower,
  ];
  for (const test of tests) {
    const found = rows.filter(test);
    if (found.length) return found;
  }
  return [];
}

/** The box that scrolls the rows. A virtual list may hide its overflow and draw a scroll bar of its own.
 * @param {Element[]} rows @param {Element} box */
function listScroller(rows, box) {
  const isOutside = (/** @type {Element} */ el) => el !== box && holds(el, box);
  const scrolls = (/** @type {Element} */ el) =>
    el.scrollHeight > el.clientHeight + 4 && styleOf(el).overflowY !== "visible";
  const found = rows.length ? nearest(parentOf(rows[0]), (at) => isOutside(at) || scrolls(at)) : null;
  return found && !isOutside(found) ? found : null;
}

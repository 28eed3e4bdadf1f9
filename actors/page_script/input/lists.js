// The steps of choosing from a list that a page has made itself. `actions/input/lists.py` sends the input between them.

const LOADING_TEXT = /^(loading|searching|fetching|please wait)\b.{0,20}$/i;
const SCROLL_SLICE_MS = 150;
// How long a control may show something else than the option's label, before that is taken as its last word.
const OTHER_TEXT_MS = 300;

/** A row that is about to be pressed, and how things stood before.
 * @typedef {{row: Element, label: string, shown: string, marked: boolean, icons: number, rows: Element[],
 *   others: string[]}} RowPick */

/** The choice that is under way. `trail` has the levels of a cascade that were pressed, `kept` the labels that the
 * control has shown, and `search` the field that was typed in.
 * @type {{box: Element, frame: Element, target: Target, before: WeakSet<Element>, pick: RowPick | null,
 *   trail: RowPick[], kept: string[],
 *   search: {el: HTMLInputElement, old: string, typed: string} | null}} */
let listing;

/** @param {Element} given @param {Target} target */
function beginList(given, target) {
  const box = listControl(given);
  requireEnabled(box);
  const before = new WeakSet(drawnIn(document.body));
  listing = { box, frame: frameOfControl(box), target, before, pick: null, trail: [], kept: [], search: null };
  return identify(box);
}

function listPopups() {
  const box = successor(listing.box, listing.target, isListControl) ?? listing.box;
  if (box !== listing.box) Object.assign(listing, { box, frame: frameOfControl(box) });
  return popupsOf(box, listing.frame, listing.before);
}

function listIsOpen() {
  const rows = rowsIn(listPopups());
  return listing.box.ariaExpanded ? listing.box.ariaExpanded === "true" : rows.length > 0;
}

/** What to press to open or close the list, or null if it is that way already.
 * @param {boolean} open */
function listToggle(open) {
  if (roleOf(listing.box) === "listbox" || listIsOpen() === open) return null;
  // What is chosen may be drawn over the input.
  for (let el = listing.box; ; el = /** @type {Element} */ (parentOf(el))) {
    try {
      reach(el, null);
      return identify(el).ref;
    } catch (error) {
      if (el === listing.frame || !el.isConnected) throw error;
    }
  }
}

/** The rows to choose among. In a cascade, those of the level after the last one that was pressed. */
function levelRows() {
  const rows = rowsIn(listPopups());
  const column = (/** @type {Element} */ row) =>
    nearest(parentOf(row), (at) => at.matches("ul,ol,[role=menu],[role=listbox]")) ?? parentOf(row);
  const passed = listing.trail.filter(({ row, label }) => row.isConnected && rowLabel(row).startsWith(label));
  if (!passed.length) return { rows, column };
  const columns = passed.map(({ row }) => column(row));
  const next = rows.filter((row) => !columns.includes(column(row)));
  return { rows: next.length ? next : rows.filter((row) => !passed.at(-1)?.rows.includes(row)), column };
}

/** @param {boolean} cascade */
function candidates(cascade) {
  const { rows, column } = levelRows();
  return cascade ? rows.filter((row) => column(row) === column(rows[0])) : rows;
}

/** The pieces of text in the control, without its label and its list. */
function shownPieces() {
  const { box, frame } = listing;
  const lists = [...listPopups(), ...namedLists(box)];
  const skip = (/** @type {Element} */ el) => lists.includes(el) || (el.matches("label,legend") && !holds(el, box));
  return drawnIn(frame, skip).map(ownText).filter(Boolean);
}

function shownText() {
  const typed = listing.box instanceof HTMLInputElement ? squeeze(valueOf(listing.box)) : "";
  return [...shownPieces(), typed].filter(Boolean).join(", ");
}

/** Whether a row, or its hidden twin, says that it is selected. Null if it does not say.
 * @param {Element} row */
function selectedMark(row) {
  const twins = namedLists(listing.box).flatMap((list) => [...list.querySelectorAll("[role=option][aria-label]")]);
  const mark = row.ariaSelected ?? twins.find((twin) => twin.ariaLabel === rowLabel(row))?.ariaSelected;
  return mark ? mark === "true" : null;
}

/** In a combo box that takes one option, `aria-selected` may only mean that the row is highlighted.
 * @param {Element} row */
function isTicked(row) {
  const lasting = roleOf(listing.box) === "listbox" || nearest(row, (at) => at.ariaMultiSelectable === "true");
  return row.matches("[aria-checked=true],:has(:checked)") || Boolean(lasting && selectedMark(row));
}

/** A tick may be no more than an icon.
 * @param {Element} row */
function iconsIn(row) {
  return drawnIn(row).filter((el) => el.matches("svg,img,i") && el.checkVisibility({ opacityProperty: true })).length;
}

function searchField() {
  const inside = listPopups().flatMap(fieldsIn);
  const fields = [listing.box, ...inside].filter((el) => el instanceof HTMLInputElement);
  return fields.find((el) => TYPED_INPUTS.has(el.type) && !isReadonly(el) && !isSecret(el) && !isDisabled(el));
}

/** @param {Element[]} rows */
function listIsLoading(rows) {
  const parts = [listing.frame, ...listPopups()];
  const spins = (/** @type {Animation} */ { effect, playState }) =>
    playState === "running" &&
    effect?.getComputedTiming().endTime === Infinity &&
    parts.some((part) => holds(part, /** @type {KeyframeEffect} */ (effect).target));
  const isBusy = (/** @type {Element} */ el) => el.ariaBusy === "true" || roleOf(el) === "progressbar";
  return (
    parts.some((part) => drawnIn(part).some(isBusy)) ||
    document.getAnimations().some(spins) ||
    rows.slice(-1).some((row) => LOADING_TEXT.test(rowLabel(row)))
  );
}

/** Look for an option among the rows that are drawn now.
 * @param {string} wanted @param {boolean} cascade */
function lookInList(wanted, cascade) {
  const rows = candidates(cascade);
  const scroller = scrollerOf(rows, listing.box);
  return {
    found: rowsCalled(rows, wanted).length > 0,
    options: rows.slice(0, OPTIONS_SHOWN).map((row) => clip(rowLabel(row), 100)),
    count: rows.length,
    loading: listIsLoading(rows),
    searchable: searchField() !== undefined,
    extent: scroller?.scrollHeight ?? 0,
  };
}

/** Scroll on through the list for a moment, since a virtual one draws only the rows in view.
 * @param {string} wanted @param {boolean} cascade @param {boolean} fromTop
 * @returns {Promise<boolean>} Whether there is more to scroll through. */
async function scrollList(wanted, cascade, fromTop) {
  const until = performance.now() + SCROLL_SLICE_MS;
  let rows = candidates(cascade);
  const scroller = scrollerOf(rows, listing.box);
  if (!scroller) return false;
  const tops = () => rows.map((row) => row.getBoundingClientRect().top - scroller.getBoundingClientRect().top);
  const fillsView = () => {
    const slack = 2 * (rows[0]?.getBoundingClientRect().height ?? 0) + 40;
    return Math.min(...tops()) < slack && Math.max(...tops()) > scroller.clientHeight - slack;
  };
  for (let first = fromTop; performance.now() < until; first = false) {
    const [from, last] = [scroller.scrollTop, rows.map(rowLabel).join()];
    const step = Math.max(...tops(), scroller.clientHeight / 2);
    scroller.scrollTo({ top: first ? 0 : from + step, behavior: "instant" });
    if (scroller.scrollTop === from && !first) return false;
    // The browser sends its own event with the next frame, and a long list would take hundreds of those.
    scroller.dispatchEvent(new Event("scroll"));
    const drawnBy = performance.now() + SCROLL_SLICE_MS;
    await Promise.resolve();
    rows = candidates(cascade);
    if (rows.map(rowLabel).join() === last) await nextChange(20);
    for (rows = candidates(cascade); !fillsView() && performance.now() < drawnBy; rows = candidates(cascade))
      await nextChange(20);
    if (rowsCalled(rows, wanted).length) return false;
  }
  return true;
}

/** Focus the search field and select its text, so that typing replaces it.
 * @param {string} text @returns {string | null} What it held at first, or null if there is no such field. */
function beginSearch(text) {
  const el = listing.search?.el.isConnected ? listing.search.el : searchField();
  if (!el) return null;
  takeFocus(el);
  el.select();
  listing.search = { el, old: listing.search?.old ?? el.value, typed: text };
  return listing.search.old;
}

/** Select search text that is left over.
 * @returns {string | null} The text to put in its place, or null if nothing is left over. */
function endSearch() {
  const { search } = listing;
  listing.search = null;
  if (!search || !isVisible(search.el) || !search.el.value || search.el.value === search.old) return null;
  takeFocus(search.el);
  search.el.select();
  return search.old;
}

/** The row to press. One that is `chosen` already is to be left alone, because a press might turn it off.
 * @param {string} wanted @param {boolean} cascade */
function pickRow(wanted, cascade) {
  const rows = candidates(cascade);
  const found = rowsCalled(rows, wanted);
  if (found.length !== 1) {
    const problem = `shows ${found.length || "no"} options ${quoted(wanted)}.`;
    throw refuse(listing.box, "element_action_failed", problem, !found.length);
  }
  const [row, label] = [found[0], rowLabel(found[0])];
  const shown = !cascade && selectedMark(row) !== false && shownPieces().includes(label);
  const others = rows.map(rowLabel).filter((other) => other !== label);
  const pick = {
    row,
    label,
    shown: shownText(),
    marked: selectedMark(row) === true,
    icons: iconsIn(row),
    rows,
    others,
  };
  listing.pick = pick;
  if (shown) listing.kept.push(label);
  if (shown || isTicked(row)) return { label, ref: identify(row).ref, chosen: true };
  if (isDisabled(row)) throw refuse(listing.box, "element_action_failed", `has the option ${quoted(wanted)} disabled.`);
  // An icon that comes with the mouse is no tick.
  addEventListener("pointerdown", () => (pick.icons = iconsIn(row)), { capture: true, once: true });
  return { label, ref: identify(row).ref, chosen: false };
}

/** Go on to the next level of a cascade, after its row has been pressed. */
function passLevel() {
  listing.trail.push(/** @type {RowPick} */ (listing.pick));
}

/** Whether the control's text has a label as a whole item, as in "Pear, Plum" or "Europe / France".
 * @param {string} text @param {string} label */
function namesItem(text, label) {
  const items = (/** @type {string} */ of) => `\n${of.toLowerCase().replace(/\s*[,;:/>›|×]\s*/g, "\n")}\n`;
  return items(text).includes(items(label));
}

/** What came of pressing the row. "undone": it was chosen before, and the press turned it off.
 * "unread": the list took the press, and the control does not say what is chosen.
 * @param {number} ms @returns {Promise<"chosen" | "undone" | "unread">} */
async function confirmRow(ms) {
  const { row, label, shown, marked, icons, others } = /** @type {RowPick} */ (listing.pick);
  const began = performance.now();
  const names = [label, squeeze(visibleText(row).trim().split("\n")[0]) || label];
  await nextFrame();
  for (; ; await nextChange(30)) {
    const [open, now, waited] = [listIsOpen(), shownText(), performance.now() - began];
    const inField = listing.box instanceof HTMLInputElement && names.includes(squeeze(listing.box.value));
    // Our own search text proves nothing while the list is open.
    const text = open && listing.search?.typed === valueOf(listing.box) ? shownPieces().join(", ") : now;
    const whole = names.some((name) => now === name || (listing.trail.length > 0 && now.endsWith(name)));
    const name = names.find((each) => namesItem(text, each));
    const gained = name && (now !== shown || !open) && (whole || !namesItem(shown, name) || listing.search);
    const isOther = !listing.trail.length && others.includes(now);
    if (name && gained && !isOther) {
      listing.kept.push(name);
      if (inField) listing.search = null;
      return "chosen";
    }
    const there = open && row.isConnected && rowLabel(row) === label;
    if (there && (isTicked(row) || iconsIn(row) > icons)) return "chosen";
    if (there && iconsIn(row) < icons) return "undone";
    const taken = now === shown ? marked || roleOf(row).startsWith("menuitem") : now !== "" && !isOther;
    if (!open && taken && waited > Math.min(OTHER_TEXT_MS, ms)) return "unread";
    if (waited > ms) {
      const problem = `does not show ${quoted(label)} as chosen, though it was clicked. It shows ${quoted(now)}.`;
      throw refuse(listing.box, "state_mismatch", problem, false, { shown: now });
    }
  }
}

/** Wait for the list to close.
 * @param {number} ms @returns {Promise<boolean>} */
async function listCloses(ms) {
  const until = performance.now() + ms;
  while (roleOf(listing.box) !== "listbox" && listIsOpen()) {
    if (performance.now() >= until) return false;
    await nextChange(30);
  }
  return true;
}

/** Take the focus from the control, if Escape might close a dialog around it as well as the list. */
function blurInDialog() {
  const focused = focusedElement();
  const inDialog = nearest(listing.box, (at) => /dialog$/.test(roleOf(at))) !== null;
  if (inDialog && focused instanceof HTMLElement && holds(listing.frame, focused)) focused.blur();
  return inDialog;
}

/** What the control shows in the end. A later choice, or closing the list, may have undone an earlier one. */
function endList() {
  const shown = shownText();
  const lost = listing.box.isConnected && listing.kept.find((label) => !namesItem(shown, label));
  if (!lost) return clip(shown, VALUE_SHOWN);
  const problem = `did not keep ${quoted(lost)}, and may take only one option. It shows ${quoted(shown)}.`;
  throw refuse(listing.box, "state_mismatch", problem, false, { shown });
}

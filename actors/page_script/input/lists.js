// The steps of choosing from a list that a page has made itself. `actions/input/lists.py` sends the input between them.

const LOADING_TEXT = /^(loading|searching|fetching|please wait)\b.{0,20}$/i;
const SCROLL_SLICE_MS = 150;
// How long a control may show something else than the option's label, before that is taken as its last word.
const OTHER_TEXT_MS = 300;
// How long a control that has gone gets to be built again.
const GONE_MS = 60;

/** A row that is about to be pressed, and how things stood before. `atPress` is read as the mouse comes down, since
 * its arrival alone may highlight a row or show an icon.
 * @typedef {{row: Element, label: string, shown: string, marked: boolean, rows: Element[], others: string[],
 *   atPress: {icons: number, mark: boolean | null}}} RowPick */

/** The choice that is under way. `trail` has the levels of a cascade that were pressed, `first` what the control showed at the
 * start and `had` its pieces, `kept` the chosen labels that it has shown, and `search` the field that was typed in.
 * @type {{box: Element, frame: Element, target: Target, before: WeakSet<Element>, pick: RowPick | null,
 *   trail: RowPick[], first: string, had: string[], kept: string[],
 *   search: {el: HTMLInputElement, old: string, typed: string} | null}} */
let listing;

/** @param {Element} given @param {Target} target */
function beginList(given, target) {
  const box = listControl(given);
  requireEnabled(box);
  const before = new WeakSet(drawnIn(bodyOrRoot()));
  listing = {
    box,
    frame: frameOfControl(box),
    target,
    before,
    pick: null,
    trail: [],
    first: "",
    had: [],
    kept: [],
    search: null,
  };
  listing.first = shownText();
  // A page may draw a copy of what is typed, which is no choice.
  listing.had = shownPieces().filter((piece) => !(box instanceof HTMLInputElement && piece === box.value));
  return identify(box);
}

function listPopups() {
  const box = successor(listing.box, listing.target, isListControl) ?? listing.box;
  if (box !== listing.box) Object.assign(listing, { box, frame: frameOfControl(box) });
  return popupsOf(box, listing.frame, listing.before);
}

function listIsOpen() {
  const rows = rowsIn(listPopups());
  if (!listing.box.isConnected) return false;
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
  const passed = listing.trail.filter(({ row, label }) => row.isConnected && rowLabel(row).startsWith(label));
  if (!passed.length) return rows;
  const columns = passed.map(({ row }) => columnOf(row));
  const next = rows.filter((row) => !columns.includes(columnOf(row)));
  return next.length ? next : rows.filter((row) => !passed.at(-1)?.rows.includes(row));
}

/** @param {boolean} cascade */
function candidates(cascade) {
  const rows = levelRows();
  return cascade ? rows.filter((row) => columnOf(row) === columnOf(rows[0])) : rows;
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
  return [...shownPieces().filter((piece) => piece !== typed), typed].filter(Boolean).join(", ");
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
  return wholeRow(row).matches("[aria-checked=true],:has(:checked)") || Boolean(lasting && selectedMark(row));
}

/** A tick may be no more than an icon.
 * @param {Element} row */
function iconsIn(row) {
  return drawnIn(wholeRow(row)).filter((el) => el.matches("svg,img,i") && el.checkVisibility({ opacityProperty: true }))
    .length;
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
  const scroller = listScroller(rows, listing.box);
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
  const scroller = listScroller(rows, listing.box);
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

/** The row to press, or null if it has gone. One that is `chosen` is left alone, since a press might turn it off.
 * @param {string} wanted @param {boolean} cascade */
function pickRow(wanted, cascade) {
  const rows = candidates(cascade);
  const found = rowsCalled(rows, wanted);
  if (!found.length) return null;
  if (found.length > 1)
    throw refuse(listing.box, "element_action_failed", `shows ${found.length} options ${quoted(wanted)}. Click one.`);
  const [row, label] = [found[0], rowLabel(found[0])];
  // A popup is often laid out unseen, and only then moved in.
  if (!row.checkVisibility({ opacityProperty: true })) throw refuse(row, "element_hidden", "is not visible.", true);
  const had = [...listing.had, ...listing.kept].includes(label);
  const shown = had && !cascade && selectedMark(row) !== false && shownPieces().includes(label);
  const others = rows.map(rowLabel).filter((other) => other !== label);
  const state = () => ({ icons: iconsIn(row), mark: selectedMark(row) });
  const pick = { row, label, shown: shownText(), marked: selectedMark(row) === true, rows, others, atPress: state() };
  listing.pick = pick;
  if (shown) listing.kept.push(label);
  if (shown || isTicked(row)) return { label, ref: identify(row).ref, chosen: true };
  if (isDisabled(row)) throw refuse(listing.box, "element_action_failed", `has the option ${quoted(wanted)} disabled.`);
  addEventListener("pointerdown", () => (pick.atPress = state()), { capture: true, once: true });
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

/** What came of pressing the row. "again": the press turned it off, or slipped off it.
 * "unread": the list took the press, and the control does not say what is chosen.
 * @param {boolean} clicked Whether a click came of the press.
 * @param {number} ms @returns {Promise<"chosen" | "again" | "unread">} */
async function confirmRow(clicked, ms) {
  const { row, label, shown, marked, others, atPress } = /** @type {RowPick} */ (listing.pick);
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
    const searchUsed = listing.search !== null && listing.search.el.value === "";
    const gained =
      name &&
      (now !== shown || !open || searchUsed) &&
      (whole || !namesItem(shown, name) || shownPieces().includes(name));
    const isOther = !listing.trail.length && others.includes(now);
    if (name && gained && !isOther) {
      listing.kept.push(name);
      if (inField) listing.search = null;
      return "chosen";
    }
    const there = open && row.isConnected && rowLabel(row) === label;
    const mark = selectedMark(row);
    const turned = mark !== null && atPress.mark !== null ? Number(mark) - Number(atPress.mark) : 0;
    const ticks = turned || iconsIn(row) - atPress.icons;
    // An icon may be a spinner, or the arrow of a level that has opened.
    if (there && (isTicked(row) || (ticks > 0 && !listing.trail.length && !listIsLoading([])))) return "chosen";
    if (there && (ticks < 0 || (!clicked && now === shown && waited > OTHER_TEXT_MS))) return "again";
    const taken = now === shown ? marked || roleOf(row).startsWith("menuitem") : now !== "" && !isOther;
    // The editor of a grid's cell goes with the choice.
    if (!listing.box.isConnected && waited > GONE_MS) return "unread";
    if (!open && taken && waited > Math.min(OTHER_TEXT_MS, ms)) return "unread";
    if (waited > ms) {
      const problem = `does not show ${quoted(label)} as chosen, though it was clicked. It shows ${quoted(now)}.`;
      throw refuse(listing.box, "state_mismatch", problem, false, { shown: now });
    }
  }
}

/** What to press to take back a choice that is not among these: its ticked row, or the cross of its chip.
 * @param {string[]} wanted */
function unwantedChoice(wanted) {
  const isWanted = (/** @type {string} */ label) => wanted.some((each) => each.toLowerCase() === label.toLowerCase());
  const rows = listIsOpen() ? rowsIn(listPopups()) : [];
  const ticked = rows.filter((row) => !isDisabled(row) && !isWanted(rowLabel(row)) && isTicked(row));
  const row = ticked.find((each) => namesItem(listing.first, rowLabel(each)) || listing.box === listing.frame);
  if (row) return identify(row).ref;
  const { box, frame } = listing;
  for (const piece of drawnIn(frame).filter((el) => listing.had.includes(ownText(el)) && !isWanted(ownText(el)))) {
    const isAround = (/** @type {Element} */ el) => holds(el, box) || bare(visibleText(el)) !== bare(ownText(piece));
    const chip = nearest(piece, (at) => at === frame || isAround(/** @type {Element} */ (parentOf(at))));
    const parts = chip && chip !== frame && !chip.matches("label,legend") && bare(ownText(piece)) ? drawnIn(chip) : [];
    const cross = parts.findLast((el) => el !== chip && (el.matches("svg,button") || /^[×✕✖x]$/.test(ownText(el))));
    if (cross) return identify(cross).ref;
  }
  return null;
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

/** Wait until a closed list has faded. The next command could take its rows for those of a list that is open.
 * @param {number} ms */
async function listFades(ms) {
  const until = performance.now() + ms;
  while (!listIsOpen() && rowsIn(listPopups()).length && performance.now() < until) await nextChange(30);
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

// A code editor is one line, and a terminal is its field and its screen.
//
// Both draw a part of their text, beside line numbers, rulers and scroll bars. The named controls in their box, as of
// a search panel or a list of suggestions, are kept.

const CODE_SHOWN = 160;
const PART_NOTE = "(a part; get its value for all)";
const FIXED_WIDTH = /mono|courier|consol|menlo/i;

/** @param {Element} el */
function hasFixedWidth(el) {
  return FIXED_WIDTH.test(styleOf(el).fontFamily);
}

/** Whether it takes the keys of a code editor or a terminal.
 * @param {Element} el */
function isCodeField(el) {
  if (el instanceof HTMLInputElement) return false;
  return isKeyCatcher(el) || (isEditingHost(el) && isLined(el) && hasFixedWidth(el));
}

/** The box that an editor is drawn in, or null.
 * @param {Element} field */
function editorBox(field) {
  let box = parentOf(field);
  if (!isKeyCatcher(field)) {
    const alone = box && [...box.children].every((el) => el === field || el.ariaHidden === "true" || !el.textContent);
    return alone && box !== document.body ? box : null;
  }
  for (let up = 0; box && up < 2 && Math.min(box.clientWidth, box.clientHeight) < 12; up++) box = parentOf(box);
  // The scroll bar may be beside that box.
  const outer = box && parentOf(box);
  if (box && outer && outer !== document.body && Math.abs(outer.clientHeight - box.clientHeight) < 4) box = outer;
  return box === document.body ? null : box;
}

/** @param {string} text @param {boolean} partial Whether the editor may have more. @param {boolean} whole */
function codeParts(text, partial, whole) {
  const shown = whole ? text : clip(text, CODE_SHOWN);
  return [...(text.trim() ? ["value=" + quoted(shown)] : []), ...(partial || shown !== text ? [PART_NOTE] : [])];
}

/** @param {Element} box @param {Element} field @param {Line[]} lines What the box has given.
 * @param {boolean} whole Keep all the text that is drawn. */
function editorLines(box, field, lines, whole) {
  const own = lines.find((line) => elementOfLine(line) === field);
  const texts = lines.filter((line) => line.kind === "text" && line.owner && hasFixedWidth(line.owner));
  const catches = isKeyCatcher(field);
  // Other things than editors catch keys too.
  if (!own || (catches && !texts.length) || lines.some((line) => line.kind === "heading")) return lines;
  const placeOfLine = (/** @type {Line} */ line) => /** @type {Element} */ (line.owner).getBoundingClientRect();
  // A gutter is narrow, where a line of code that is only a number is as wide as the editor.
  const gutter = texts.filter(
    (line) => /^(- )?\s*(\d+|\P{L})$/u.test(line.text) && placeOfLine(line).width < box.clientWidth / 3,
  );
  const code = catches ? texts.filter((line) => !gutter.includes(line)) : [];
  code.sort((a, b) => placeOfLine(a).top - placeOfLine(b).top);
  const isTrim = (/** @type {Line} */ line) => isNameless(line) && !CONTROL_ROLES.has(refOfLine(line)?.role ?? "");
  const rest = lines.filter((line) => line !== own && !isTrim(line) && !gutter.includes(line) && !code.includes(line));
  const least = Math.min(...rest.map((line) => line.depth));
  /** @type {Line[]} */
  const below = [];
  own.text = own.text.replace(/^- /, "");
  if (catches && (gutter.length || field.ariaMultiLine === "true")) {
    const drawn = code.map((line) => /** @type {Element} */ (line.owner).textContent?.replaceAll("\xa0", " "));
    own.text = own.text.replace(/( @e\d+.*?) value=.*/, "$1");
    own.text += " " + codeParts(whole ? "" : drawn.join("\n"), true, false).join(" ");
    if (whole) below.push(...code);
  } else if (catches) below.push(...screenNote(box, field, code), ...code);
  return [
    { ...own, depth: 0 },
    ...below.map((line) => ({ ...line, depth: 1 })),
    ...rest.map((line) => ({ ...line, depth: line.depth - least + 1 })),
  ];
}

/** Say that a terminal has lines off its screen. Where no box scrolls, a full screen is the only sign of that.
 * @param {Element} box @param {Element} field @param {Line[]} rows @returns {Line[]} */
function screenNote(box, field, rows) {
  const scroller = scrollerInside(field, false);
  const last = rows.at(-1)?.owner?.getBoundingClientRect();
  let more = last && last.bottom + 2 * last.height > box.getBoundingClientRect().bottom ? "there may be more" : "";
  if (scroller && scrolls(scroller, false)) {
    const [above, below] = [scroller.scrollTop > 4, scroller.scrollTop < roomIn(scroller, false) - 4];
    more = "there is more " + [above && "above", below && "below"].filter(Boolean).join(" and ");
  }
  return more ? [{ depth: 0, text: `(one screen; ${more}: get its value, or scroll it)`, kind: "note" }] : [];
}

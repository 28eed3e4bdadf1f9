// The controls in a row, written briefly. A cell that can be clicked or edited is its text and a ref: `7919 @e100`.

// A name this long is a sentence, which every row need not repeat.
const LONG_NAME = 20;

/** A line for a cell, or for a part of it, that is a control made of text.
 * @param {Walk} walk @param {Element} el @param {string} text @returns {Line} */
function textControl(walk, el, text) {
  const line = walk.control(el, "clickable", roleOf(el), text, { hint: false });
  return briefly({ depth: 0, text: line, kind: "control", shows: text });
}

/** @param {Line} line */
function briefly(line) {
  return { ...line, brief: (defang(line.shows ?? "") + line.text.slice(line.text.indexOf(" @e"))).trim() };
}

/** @param {Walk} walk @param {Line[]} lines Lines whose refs are no longer shown. */
function withdraw(walk, lines) {
  for (const ref of lines.map(refOfLine)) {
    const at = ref ? walk.refs.lastIndexOf(ref) : -1;
    if (at >= 0) walk.refs.splice(at, 1);
  }
}

/** @param {Walk} walk @param {Element} cell @param {Line[]} lines What the cell has given. @returns {Line[]} */
function cellLines(walk, cell, lines) {
  if (!walk.hasRefs) return lines;
  const role = roleOf(cell);
  if (role === "columnheader" && lines.some((line) => line.kind === "control")) return headerLines(walk, cell, lines);
  const [first] = lines;
  if (
    role === "gridcell" &&
    (!first || first.kind === "text") &&
    cell.matches("[tabindex],[aria-label],[aria-labelledby]")
  ) {
    const inView = !walk.options.viewport || touchesViewport(cell.getBoundingClientRect());
    if (!inView || !isVisible(cell)) return lines;
    // A day's name is its whole date.
    const [name, text] = [nameOf(cell, role), first?.text ?? ""];
    const named = cell.matches("[aria-label],[aria-labelledby]") && name.includes(text);
    return [textControl(walk, cell, named ? name : text), ...lines.slice(1)];
  }
  if (lines.length !== 1) return lines;
  const blank =
    first.text.startsWith("clickable") && isNameless(first) && elementOfLine(first) === cell && !cell.firstElementChild;
  return first.shows || blank ? [briefly(first)] : lines;
}

/** A header that sorts is one control. Its arrows and the handle that resizes it are left out, and its menu stays.
 * @param {Walk} walk @param {Element} cell @param {Line[]} lines */
function headerLines(walk, cell, lines) {
  const resizes = (/** @type {Element | undefined} */ el) => el && styleOf(el).cursor.endsWith("-resize");
  const isTrim = (/** @type {Line} */ line) => {
    const el = elementOfLine(line);
    if (!el || CONTROL_ROLES.has(roleOf(el))) return false;
    return (
      resizes(el) ||
      (isIconLine(line) &&
        cell.hasAttribute("aria-sort") &&
        !listening.has(el) &&
        styleOf(el).cursor === styleOf(parentOf(el) ?? el).cursor &&
        el.closest("[aria-hidden=true]") !== null)
    );
  };
  const holdsText = (/** @type {Line} */ line, /** @type {number} */ at) =>
    /^(clickable|item)/.test(line.text) && (line.shows || lines[at + 1]?.depth > line.depth);
  const [main, second] = lines.filter(holdsText);
  const texts = lines.filter((line) => line.kind === "text");
  const title = squeeze([main?.shows, ...texts.map((line) => line.text)].join(" ").replace(/\[img[^\]]*\]/g, ""));
  withdraw(walk, lines.filter(isTrim));
  const kept = lines.filter((line) => !isTrim(line));
  if (!main || second || !title) return kept;
  // The ref stays that of the part that takes the click: the rest of the cell may not.
  const text = `clickable ${quoted(title)}${main.text.slice(main.text.indexOf(" @e"))}`;
  const rest = kept.filter((line) => line !== main && line.kind !== "text");
  return [briefly({ ...main, text, shows: title }), ...rest];
}

/** Give a ref to a row's first cell of plain text. Returns whether there is one.
 * @param {Walk} walk @param {Cell[]} cells */
function referToRow(walk, cells) {
  const cell = cells.find(({ lines }) => lines?.length === 1 && lines[0].kind === "text");
  if (cell?.lines) cell.lines = [textControl(walk, cell.el, cell.lines[0].text)];
  return cell !== undefined;
}

/** Drop the long name of a checkbox if it repeats the one above, apart from words that its row has anyway.
 * @param {Line[][]} cells @param {string[]} above */
function dropRepeatedNames(cells, above) {
  cells.forEach(([line], column) => {
    const [, role, name, rest] = /^(checkbox|radio|switch) "(.*)"( @e.*)/.exec(line?.text ?? "") ?? [];
    if (!role || name.length < LONG_NAME) return;
    const known = new Set(above[column]?.split(" "));
    const others = cells.flat().filter((other) => other !== line);
    const isKnown = (/** @type {string} */ word) =>
      known.has(word) || /^\((un)?checked\)$/.test(word) || others.some(({ text }) => text.includes(word));
    if (known.size && name.split(" ").every(isKnown)) line.brief = `[${role}${rest}]`;
    else above[column] = name;
  });
}

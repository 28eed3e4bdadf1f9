// The last steps of a snapshot, which take lines out of the finished outline.

const BULLET = /^(- |\d+\. )?/;
const NAMED_FIELD = /^(?:checkbox|combobox|listbox|searchbox|slider|spinbutton|switch|textbox) ("(?:[^"\\]|\\.)*")/;

/** Leave out a label or a group that only says the name of the field after it.
 * @param {Line[]} lines */
function withoutEchoes(lines) {
  /** @type {Line[]} */
  const kept = [];
  lines.forEach((line, index) => {
    const name = line.kind === "control" && NAMED_FIELD.exec(line.text)?.[1];
    for (let last; name && (last = kept.at(-1)); kept.pop()) {
      const bullet = BULLET.exec(last.text)?.[0] ?? "";
      const said = last.text.slice(bullet.length);
      if (last.kind === "text" ? quoted(said) !== name : last.kind !== "group" || said !== "group " + name) break;
      if (last.depth === line.depth && !bullet) continue;
      const alone = !(lines[index + 1]?.depth > last.depth);
      if (last.depth !== line.depth - 1 || (!alone && !bullet)) break;
      // The field takes the place of the line above it, and keeps what belongs with it.
      line.depth--;
      if (bullet && (!alone || bullet !== "- ")) line.text = bullet + line.text;
    }
    kept.push(line);
  });
  return kept;
}

/** The controls and headings, with the lines that say whose they are and what is missing.
 * @param {Line[]} all */
function onlyControls(all) {
  const lines = countPlainRows(all);
  /** @type {Line[]} */
  const kept = [];
  // Backwards, so that a line is known to have a control under it.
  for (let index = lines.length - 1; index >= 0; index--) {
    const [line, before] = [lines[index], lines[index - 1]];
    const parent = line.depth < (kept.at(-1)?.depth ?? 0);
    const wanted = line.kind === "group" ? line.text.includes(" @e") : line.kind !== "text" && line.kind !== "prose";
    if (parent || wanted || /^[\0\x01]/.test(line.text)) kept.push(line);
    else if (line.links) {
      for (const text of line.links.toReversed()) kept.push({ depth: line.depth, text, kind: "control" });
    } else if (
      line.kind === "text" &&
      before?.depth < line.depth &&
      /^(- )?(clickable|draggable|icon|item)/.test(before.text)
    ) {
      // The first text under a control that has no name is all that tells it from the next.
      if (isNameless(before)) kept.push({ ...line, text: clip(line.text, 80) });
    }
  }
  return kept.reverse();
}

/** Leave out the rows that have no control. Where something of their table stays, so do its first row and their count.
 * @param {Line[]} lines */
function countPlainRows(lines) {
  const hasRef = (/** @type {Line | undefined} */ line) => Boolean(line?.text.includes(" @e"));
  /** @type {Line[]} */
  const kept = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const first = lines[start];
    if (first.kind !== "row") {
      kept.push(first);
      continue;
    }
    while (lines[end]?.kind === "row" && lines[end].depth === first.depth) end++;
    const [above, rows] = [lines[start - 1], lines.slice(start, end)];
    if (!rows.some(hasRef) && !(above?.kind === "note" || (above?.depth < first.depth && hasRef(above)))) continue;
    const shown = rows.filter((row) => row === first || hasRef(row));
    for (const row of shown) kept.push(row);
    const left = rows.length - shown.length;
    if (left)
      kept.push({
        depth: first.depth,
        text: `(and ${left} ${left > 1 ? "rows" : "row"} without controls)`,
        kind: "note",
      });
  }
  return kept;
}

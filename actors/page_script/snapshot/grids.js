// The rows and cells of a table, in the order seen.
//
// A data grid keeps its rows in any order, splits one row over several elements to pin columns, and draws only
// what is in view. `aria-rowindex` and `aria-colindex` say where each piece belongs.

const TABLE_ROLES = words("grid table treegrid");
const CELL_ROLES = words("cell columnheader gridcell rowheader");

/** @typedef {{el: Element, column: number | null, lines?: Line[]}} Cell `column` is the one that the page gives. */
/** @typedef {{el: Element, index: number | null, cells: Cell[], handle?: string}} GridRow */
/** @typedef {{rows: number, lastRow: Element | null, scrolls: boolean, boxNames: string[]}} TableState
 * `boxNames` has the name of the last checkbox that was written in full, by column. */

// A table with more rows than this has a ref, for `read_table`.
const FEW_ROWS = 12;

/** @param {Element} el @param {string} name */
function ariaNumber(el, name) {
  const number = parseInt(el.getAttribute("aria-" + name) ?? "");
  return Number.isNaN(number) ? null : number;
}

/** @param {Element} cell */
function spanOf(cell) {
  return Math.max(ariaNumber(cell, "colspan") ?? /** @type {HTMLTableCellElement} */ (cell).colSpan ?? 1, 1);
}

/** @param {Element} el */
function isCell(el) {
  return CELL_ROLES.has(roleOf(el));
}

/** A row's cells through any wrappers, with the other elements that stand between them.
 * @param {Element} row @returns {{parts: Element[], tidy: boolean}} `tidy` if it has cells, and no loose text. */
function partsOfRow(row) {
  let loose = false;
  let anyCell = false;
  /** @param {Element} el @returns {Element[]} */
  const inside = (el) =>
    [...childrenOf(el), ...ownedBy(el)].flatMap((node) => {
      if (node instanceof Text) loose ||= el.localName !== "tr" && node.data.trim() !== "";
      if (!(node instanceof Element)) return [];
      if (isCell(node)) return ((anyCell = true), [node]);
      const wraps =
        !roleOf(node) && (node instanceof HTMLSlotElement || node.querySelector("[role*=cell],[role$=header]"));
      return !wraps ? [node] : styleOf(node).display === "none" ? [] : inside(node);
    });
  const parts = inside(row);
  return { parts, tidy: anyCell && !loose };
}

/** @param {Element} el @param {Cell[]} cells @returns {GridRow} */
function gridRow(el, cells) {
  return {
    el,
    cells,
    index: ariaNumber(el, "rowindex") ?? (cells.length ? ariaNumber(cells[0].el, "rowindex") : null),
  };
}

/** @param {GridRow} row */
function isHeaderRow({ el, cells }) {
  const heads = (/** @type {Cell} */ cell) =>
    roleOf(cell.el) === "columnheader" && cell.el.getAttribute("scope") !== "row";
  if (el.parentElement?.localName === "thead") return true;
  return cells.some(heads) && cells.every((cell) => heads(cell) || !cell.el.textContent?.trim()) && !isBlankData(cells);
}

/** A row's name followed by empty cells. A header has at most an empty corner.
 * @param {Cell[]} cells */
function isBlankData(cells) {
  return cells[0].el.localName === "th" && cells.at(-1)?.el.localName === "td" && cells[1].el.localName === "td";
}

/** Sort by a number that some items lack. Those stay behind the item that they follow.
 * @template T @param {T[]} items @param {(item: T) => number | null} numberOf */
function sortedBy(items, numberOf) {
  let last = -1;
  const keyed = items.map((item) => ({ item, key: (last = numberOf(item) ?? last) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/** Join the pieces of each row, and put rows and cells in order. Pieces that claim the same column stay apart.
 * @param {GridRow[]} pieces */
function joinRows(pieces) {
  /** @type {GridRow[]} */
  const rows = [];
  for (const piece of sortedBy(pieces, (row) => row.index)) {
    const last = rows.at(-1);
    const taken = (/** @type {Cell} */ { column }) => column !== null && last?.cells.some((c) => c.column === column);
    const same = last && piece.index !== null && piece.index === last.index;
    if (
      same &&
      last.el.parentNode !== piece.el.parentNode &&
      !piece.cells.some(taken) &&
      isHeaderRow(last) === isHeaderRow(piece)
    ) {
      last.cells.push(...piece.cells);
      last.handle ??= piece.handle;
    } else rows.push(piece);
  }
  for (const row of rows) row.cells = sortedBy(row.cells, (cell) => cell.column);
  return rows;
}

/** How many rows at the top are headers. A table that has only such rows has one.
 * @param {GridRow[]} rows */
function headerCount(rows) {
  const count = rows.findIndex((row) => !isHeaderRow(row));
  return count < 0 ? Math.min(rows.length, 1) : count;
}

/** Numbers as "1-12, 30".
 * @param {Iterable<number>} numbers */
function asRanges(numbers) {
  const set = new Set(numbers);
  const sorted = [...set].sort((a, b) => a - b);
  const ends = sorted.filter((number) => !set.has(number + 1));
  const ranges = sorted
    .filter((number) => !set.has(number - 1))
    .map((start, at) => [...new Set([start, ends[at]])].map((number) => number.toLocaleString("en")).join("-"));
  return clip(ranges.join(", "), 80);
}

/** Say which rows and columns are drawn, or "" if all are.
 * @param {Element} table @param {GridRow[]} rows */
function extentNote(table, rows) {
  const heads = headerCount(rows);
  const above = rows[heads - 1]?.index ?? 0;
  const data = rows.slice(heads);
  const [rowCount, columnCount] = [ariaNumber(table, "rowcount") ?? 0, ariaNumber(table, "colcount") ?? 0];
  const notes = [];
  if (data.length && (rowCount < 0 || rowCount > rows.length)) {
    const numbers = data.flatMap((row) => (row.index === null ? [] : row.index - above));
    const total = rowCount < 0 ? "an unknown number" : (rowCount - above).toLocaleString("en");
    notes.push(numbers.length ? `rows ${asRanges(numbers)} of ${total}` : `${data.length} rows of ${total}`);
  }
  const columns = new Set(
    rows
      .flatMap((row) => row.cells)
      .flatMap(({ el, column }) =>
        column === null ? [] : Array.from({ length: Math.min(spanOf(el), 1000) }, (_, at) => column + at),
      ),
  );
  if (columns.size && columns.size < columnCount) notes.push(`columns ${asRanges(columns)} of ${columnCount}`);
  return notes.length ? `(${notes.join("; ")}; read_table reads the rest)` : "";
}

/** Walk a row's cells. In a grid that numbers its rows, the row is held back until all are known.
 * @param {Walk} walk @param {Element} el @param {string} cursor @returns {boolean} false if it has no cells. */
function walkRow(walk, el, cursor) {
  const { parts, tidy } = partsOfRow(el);
  if (!tidy) return false;
  const { out, heldRows, table } = walk;
  const start = out.flush();
  walk.table = null;
  const cells = parts.flatMap((part) => {
    walk.element(part, cursor, walk.owned.take(part));
    const lines = cellLines(walk, part, out.lines.splice(start, out.flush()));
    if (!lines.length && (!isCell(part) || styleOf(part).display === "none")) return [];
    const sort = lines.length && part.getAttribute("aria-sort");
    if (sort === "ascending" || sort === "descending") lines.push({ depth: 0, text: `(sorted ${sort})`, kind: "text" });
    return { el: part, column: heldRows && ariaNumber(part, "colindex"), lines };
  });
  walk.table = table;
  if (table) {
    table.rows++;
    // A row that only listens is clicked by its first plain cell, since its middle may be a button.
    const listens = walk.around === el && listening.has(el) && styleOf(el).cursor !== "pointer";
    table.lastRow = listens && referToRow(walk, cells) ? el : null;
  }
  if (!heldRows) writeRow(out, cells, table);
  else if (cells.some((cell) => cell.lines.length)) heldRows.push(gridRow(el, cells));
  return true;
}

/** A row of short cells is one line.
 * @param {Outline} out @param {Cell[]} cells @param {TableState | null} table */
function writeRow(out, cells, table) {
  const start = out.flush();
  const written = cells.flatMap(({ el, lines = [] }) => [
    lines,
    ...Array.from({ length: Math.min(spanOf(el), 20) - 1 }, () => []),
  ]);
  const all = written.flat();
  if (!all.length) return;
  if (
    written.length > 1 &&
    written.every((lines) => lines.length <= 6) &&
    all.every((line) => line.kind !== "row" && line.kind !== "group")
  ) {
    if (table) dropRepeatedNames(written, table.boxNames);
    out.add(`| ${written.map((lines) => Outline.inline(lines).replaceAll("|", "¦")).join(" | ")} |`, "row");
  } else {
    for (const line of all) out.lines.push(line);
    if (all.length <= 30 && written.length > 1) out.item(start, "-");
  }
}

/** Walk a table's inside, and then write the rows that were held back.
 * @param {Walk} walk @param {Element} table @param {() => void} inside
 * @returns {boolean} Whether it needs a ref, to be read or scrolled. */
function walkTable(walk, table, inside) {
  const { out, heldRows: outer, table: outerTable } = walk;
  const numbered = table.matches("[aria-rowcount],[aria-colcount]") || table.querySelector("[aria-rowindex]");
  /** @type {GridRow[]} */
  const held = [];
  walk.heldRows = numbered ? held : null;
  /** @type {TableState} */
  const state = (walk.table = { rows: 0, lastRow: null, scrolls: false, boxNames: [] });
  inside();
  [walk.heldRows, walk.table] = [outer, outerTable];
  const rows = joinRows(held);
  const note = extentNote(table, rows);
  if (note) out.add(note, "note");
  for (const row of rows) {
    const start = out.flush();
    writeRow(out, row.cells, state);
    if (row.handle) out.nest(start, row.handle, "control");
  }
  return state.scrolls || state.rows > FEW_ROWS || table.matches("[aria-rowcount],[aria-colcount]");
}

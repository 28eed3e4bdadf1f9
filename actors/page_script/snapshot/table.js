// Reading a table whole, by scrolling to each row and column that is not drawn.
//
// Python calls `stepTable` until it is done or time runs out, and then `endTable`, so nothing goes on scrolling
// after a command has ended. A step takes in what is drawn and moves towards the first thing that is missing.
// What no scrolling brings is given up after a wait, and the result then says that it is partial.

const PATIENCE_MS = 1500;

/** @typedef {"scrollTop" | "scrollLeft"} Axis */
/** @typedef {Map<number, string>} Texts A row's texts by column. */

class TableReading {
  /** @type {Texts} */
  columns = new Map();
  /** The wanted rows that have been seen, by their number from 0.
   * @type {Map<number, Texts>} */
  rows = new Map();
  /** The rows that are complete.
   * @type {Texts[]} */
  read = [];
  /** The index of the first row of data, once the top has been seen.
   * @type {number | null} */
  base = null;
  /** @type {number | null} */
  total = null;
  partial = false;
  ended = false;
  /** Columns that no scrolling brings.
   * @type {Set<number>} */
  lost = new Set();
  /** Where each box was before we scrolled it.
   * @type {Map<Element, {left: number, top: number}>} */
  origins = new Map();
  /** The search for a column: its last step is halved whenever it turns round. */
  sweep = { column: 0, step: 0 };
  /** What is being waited for, and since when. */
  waiting = { what: "", since: 0 };

  /** @param {Element} table @param {number} start @param {number} limit */
  constructor(table, start, limit) {
    this.table = table;
    /** The number of the first row that is not complete. */
    this.next = start;
    this.limit = limit;
    this.declared = this.counts();
  }

  counts() {
    return {
      rows: ariaNumber(this.table, "rowcount") ?? 0,
      columns: Math.min(ariaNumber(this.table, "colcount") ?? 0, 20000),
    };
  }

  /** Whether the page has had its time to bring something.
   * @param {string} what */
  waitedFor(what) {
    if (this.waiting.what !== what) this.waiting = { what, since: performance.now() };
    return performance.now() - this.waiting.since > PATIENCE_MS;
  }

  /** @param {Element | null} el @param {Axis} axis @param {number} distance @returns {boolean} Whether it moved. */
  scroll(el, axis, distance) {
    if (!el) return false;
    const before = el[axis];
    if (!this.origins.has(el)) this.origins.set(el, { left: el.scrollLeft, top: el.scrollTop });
    el.scrollBy({ [axis === "scrollTop" ? "top" : "left"]: distance, behavior: "instant" });
    return Math.abs(el[axis] - before) >= 1;
  }

  scrollBack() {
    for (const [el, origin] of this.origins) el.scrollTo({ ...origin, behavior: "instant" });
  }

  /** @returns {boolean} Whether the reading is done. */
  step() {
    if (!this.table.isConnected) throw changedTable();
    const all = drawnRows(this.table);
    const heads = headerCount(all);
    const [places, data] = [placeCells(all), all.slice(heads)];
    const busy = this.table.closest("[aria-busy=true]") !== null;
    if ((busy || (!data.length && this.counts().rows > heads)) && !this.waitedFor("rows")) return false;
    this.partial ||= busy;
    const numbered = data.length > 0 && data.every((row) => row.index !== null);
    // Rows that slide out after a sort still claim their old places.
    const clash = numbered && new Set(data.map((row) => row.index)).size < data.length;
    if (clash && !this.waitedFor("order")) return false;
    this.partial ||= this.counts().columns <= 0 && leavesWidth(this.table, data);
    const walk = new CellWalk({}, this.table);
    this.readColumns(places.slice(0, heads), walk);
    if (!numbered || clash) return this.readAsDrawn(all, heads, places, walk);
    const above = Math.max(heads, all[heads - 1]?.index ?? 0);
    if (this.base === null && !this.findTop(data, above, heads ? places.slice(heads) : null)) return false;
    if (this.declared.rows > 0 && this.counts().rows !== this.declared.rows) throw changedTable();
    return this.readNumbered(data, places.slice(heads), walk);
  }

  /** A column's name is the texts of the headers above it, from the top down.
   * @param {Map<number, Element>[]} headers @param {CellWalk} walk */
  readColumns(headers, walk) {
    for (const column of new Set(headers.flatMap((cells) => [...cells.keys()]))) {
      const cells = new Set(headers.flatMap((header) => header.get(column) ?? []));
      const name = squeeze([...cells].map((cell) => walk.textOf(cell)).join(" "));
      if (name.length >= (this.columns.get(column)?.length ?? 0)) this.columns.set(column, name);
    }
  }

  /** Without numbers on its rows, a table is what it has drawn.
   * @param {GridRow[]} all @param {number} heads @param {Map<number, Element>[]} places @param {CellWalk} walk */
  readAsDrawn(all, heads, places, walk) {
    if (this.base !== null) throw changedTable();
    const { rows, columns } = this.counts();
    const count = all.length - heads;
    const more = rows < 0 || rows > all.length || (!rows && leavesRoom(this.table, all.slice(heads)));
    this.partial ||= more || places.every((cells) => cells.size < columns);
    this.total = !more ? count : rows > 0 ? rows - heads : null;
    this.read = places.slice(heads + this.next, heads + this.next + this.limit).map((cells) => textsOf(cells, walk));
    this.next += this.read.length;
    this.ended = this.next >= count;
    return true;
  }

  /** Go to the top, where the headers are and the first row tells how rows are numbered.
   * @param {GridRow[]} data @param {number} above The rows that headers take up.
   * @param {Map<number, Element>[] | null} places null if no header is drawn. */
  findTop(data, above, places) {
    const first = Number(data[0].index);
    const atTop = first <= above + 1;
    if (!atTop) {
      const scroller = scrollerAround([data[0].el], false);
      if (this.scroll(scroller, "scrollTop", -(scroller?.scrollTop ?? 0)) || !this.waitedFor("top")) return false;
    }
    const unnamed = places && this.missingColumn(this.columns);
    if (unnamed && places.every((cells) => !cells.has(unnamed))) return (this.seekColumn(unnamed, places), false);
    this.base = atTop ? first : above + 1;
    this.declared = this.counts();
    if (this.declared.rows > 0) this.total = this.declared.rows - Math.max(this.base - 1, 0);
    return true;
  }

  /** @param {GridRow[]} data @param {Map<number, Element>[]} places @param {CellWalk} walk */
  readNumbered(data, places, walk) {
    const numbers = data.map((row) => Number(row.index) - Number(this.base));
    numbers.forEach((number, at) => {
      if (number < this.next || number >= this.next + this.limit - this.read.length) return;
      const texts = textsOf(places[at], walk);
      // A row that is being fetched is drawn as a placeholder.
      const { el } = data[at];
      const blank = ![...texts.values(), ...(this.rows.get(number)?.values() ?? [])].some(Boolean);
      const loading = el.matches("[aria-busy=true]") || el.querySelector("[aria-busy=true]") !== null;
      if (loading || (blank && this.waiting.what !== "blank rows")) return;
      this.rows.set(number, new Map([...(this.rows.get(number) ?? []), ...texts]));
    });
    while (this.read.length < this.limit && !(this.ended ||= this.next >= (this.total ?? Infinity))) {
      const [texts, at] = [this.rows.get(this.next), numbers.indexOf(this.next)];
      const column = texts && this.missingColumn(texts);
      if (texts && !column) {
        this.read.push(texts);
        this.next++;
      } else if (at < 0) return this.seekRow(data, numbers);
      else if (!texts || !column) return this.awaitContent(data.length);
      else if (!places.some((cells) => cells.has(column))) return (this.seekColumn(column, places), false);
      // Other rows have that column drawn, so this one has no such cell, unless it is still being drawn.
      else if (this.waiting.what === "short rows" || this.waitedFor(`cell ${this.next}`)) {
        this.waiting.what = "short rows";
        this.partial ||= this.origins.size > 0;
        texts.set(column, "");
      } else return false;
    }
    this.ended ||= this.next >= (this.total ?? Infinity);
    return true;
  }

  /** Wait for a blank row to be filled. If it is not, blank rows are taken as they are, though they may be late.
   * @param {number} drawnCount */
  awaitContent(drawnCount) {
    if (this.waiting.what === "blank rows" || !this.waitedFor(`content ${this.next}`)) return false;
    this.waiting.what = "blank rows";
    this.partial ||= drawnCount !== (this.total ?? drawnCount);
    return false;
  }

  /** @param {Texts} texts @returns {number} The missing column that is nearest to the last one sought, or 0. */
  missingColumn(texts) {
    const all = Array.from({ length: this.counts().columns }, (_, at) => at + 1);
    const away = (/** @type {number} */ column) => Math.abs(column - this.sweep.column);
    return (
      all.filter((column) => !texts.has(column) && !this.lost.has(column)).sort((a, b) => away(a) - away(b))[0] ?? 0
    );
  }

  /** @param {number} column @param {Map<number, Element>[]} places */
  seekColumn(column, places) {
    const cells = [...places.reduce((most, each) => (each.size > most.size ? each : most))];
    const scroller = scrollerAround(
      cells.map(([, el]) => el),
      true,
    );
    // Cells without numbers could not be placed after scrolling.
    const inside = cells
      .filter(([, el]) => scroller && holds(scroller, el) && el.hasAttribute("aria-colindex"))
      .map(([number]) => number);
    if (scroller && inside.length) {
      const forward = column > inside.sort((a, b) => a - b)[inside.length >> 1];
      const sign = forward === (styleOf(scroller).direction === "ltr") ? 1 : -1;
      const { step } = this.sweep;
      const size = this.sweep.column !== column ? scroller.clientWidth : Math.abs(step) / (step * sign < 0 ? 2 : 1);
      this.sweep = { column, step: sign * size };
      if (size > 8 && this.scroll(scroller, "scrollLeft", sign * size)) return;
    }
    if (!this.lost.size && !this.waitedFor(`column ${column}`)) return;
    this.lost.add(column);
    this.partial = true;
  }

  /** @param {GridRow[]} data @param {number[]} numbers @returns {boolean} Whether the table ends here. */
  seekRow(data, numbers) {
    const away = numbers.map((number) => Math.abs(number - this.next));
    const at = away.indexOf(Math.min(...away));
    const scroller = scrollerAround([data[at].el], false);
    const box = data[at].cells[0].el.getBoundingClientRect();
    const height = data[at].el.getBoundingClientRect().height || box.height;
    const top = scroller === document.scrollingElement ? 0 : (scroller?.getBoundingClientRect().top ?? 0);
    // The row is put a little below the top, where a header that sticks does not cover it.
    const distance = box.top + (this.next - numbers[at] - 2) * height - top;
    const whole = !this.declared.rows && !leavesRoom(this.table, data);
    if (!whole && this.scroll(scroller, "scrollTop", distance)) return false;
    if (!whole && !this.waitedFor(`row ${this.next}`)) return false;
    const later = numbers.find((number) => number > this.next);
    if (later === undefined) {
      this.partial ||= this.total !== null || this.declared.rows < 0;
      if (!this.partial) this.total = this.next;
      return (this.ended = true);
    }
    this.partial = true;
    this.next = later;
    return false;
  }

  result() {
    const numbers = [...new Set([this.columns, ...this.read].flatMap((texts) => [...texts.keys()]))].sort(
      (a, b) => a - b,
    );
    const listed = (/** @type {Texts} */ texts) => numbers.map((number) => texts.get(number) ?? "");
    const { total, partial } = this;
    const columns = this.columns.size ? listed(this.columns) : [];
    return { columns, rows: this.read.map(listed), total, partial, next: this.ended ? null : this.next };
  }
}

/** A cell that spans columns has its text in the first of them.
 * @param {Map<number, Element>} cells @param {CellWalk} walk @returns {Texts} */
function textsOf(cells, walk) {
  return new Map([...cells].map(([column, el]) => [column, cells.get(column - 1) === el ? "" : walk.textOf(el)]));
}

/** Whether the rows fill much less than the height that scrolls, as in a list that draws only what is in view.
 * @param {Element} table @param {GridRow[]} data */
function leavesRoom(table, data) {
  const scroller = data.length ? scrollerAround([data[0].el], false) : null;
  if (!scroller) return false;
  const filled = data.reduce((sum, { el, cells }) => {
    const own = el.getBoundingClientRect().height || cells[0].el.getBoundingClientRect().height;
    return sum + (el.textContent?.trim() || el.querySelector("input,img,svg") ? own : 0);
  }, 0);
  // A box around the table may hold other things too.
  const alone = scroller !== document.scrollingElement && scroller.textContent?.trim() === table.textContent?.trim();
  const room = alone || holds(table, scroller) ? scroller.scrollHeight : table.getBoundingClientRect().height;
  return room > filled * 1.5 + 300;
}

/** Whether the cells of every row fill much less than the width that scrolls inside the table.
 * @param {Element} table @param {GridRow[]} data */
function leavesWidth(table, data) {
  const scroller = data.length
    ? scrollerAround(
        data[0].cells.map((cell) => cell.el),
        true,
      )
    : null;
  if (!scroller || !holds(table, scroller)) return false;
  const filled = (/** @type {GridRow} */ row) =>
    row.cells.reduce((sum, { el }) => sum + el.getBoundingClientRect().width, 0);
  return data.every((row) => filled(row) < scroller.scrollWidth * 0.75);
}

function changedTable() {
  return new Refusal("state_mismatch", "The table changed while it was read. Read it again.");
}

/** @type {TableReading | null} */
let tableReading = null;

/** @param {Target} target @param {number} start @param {number} limit */
function beginTable(target, start, limit) {
  tableReading = new TableReading(tableAt(resolveVisible(target)), start, limit);
}

async function stepTable() {
  if (!tableReading) throw changedTable();
  if (tableReading.step()) return true;
  await drawn();
  return false;
}

/** Scroll back, and give the rows that are complete. */
async function endTable() {
  const reading = tableReading;
  tableReading = null;
  reading?.scrollBack();
  if (reading?.origins.size) await drawn();
  return reading && reading.result();
}

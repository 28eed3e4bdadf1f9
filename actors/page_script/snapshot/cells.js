// The rows that a table has drawn, as plain text.

/** The snapshot's walk without refs or marks, so that a cell reads as it does there. */
class CellWalk extends MarkdownWalk {
  /** @param {string} _open @param {string} _close @param {() => void} write */
  wrap(_open, _close, write) {
    write();
    return true;
  }

  /** @param {Element} el @param {string} tag @param {string} role @param {CSSStyleDeclaration} style @param {boolean} drawn */
  leaf(el, tag, role, style, drawn) {
    if (role !== "img" && role !== "iframe") return super.leaf(el, tag, role, style, drawn);
    if (drawn) this.out.write(` ${nameOf(el, role)} `);
    return true;
  }

  /** @param {Element} el @param {string} _tag @param {string} _role @param {CSSStyleDeclaration} style
   * @param {string} cursor @param {boolean} drawn */
  structure(el, _tag, _role, style, cursor, drawn) {
    this.children(el, style, cursor, drawn);
  }

  /** @param {Element} cell */
  textOf(cell) {
    this.out = new Outline();
    this.element(cell, "auto");
    const lines = this.sight.untag(this.out.shown({})).map((line) => line.text);
    return readable(lines.join("\n")).toWellFormed();
  }
}

/** The table that an element is, or the only one that it holds.
 * @param {Element} el */
function tableAt(el) {
  const isTable = (/** @type {Element} */ at) => TABLE_ROLES.has(roleOf(at));
  const own = isTable(el) ? el : fallbackTable(el);
  if (own) return own;
  const inside = queryDeep("table,[role]", el).filter(
    (at) => isTable(at) && (isVisible(at) || at.closest("canvas") !== null),
  );
  const outermost = inside.filter((at) => !inside.some((other) => other !== at && holds(other, at)));
  if (outermost.length === 1) return outermost[0];
  if (!outermost.length) throw refuse(el, "element_action_failed", "is not a table or a grid, and holds none.", true);
  const tables = outermost.slice(0, 10);
  const problem = `holds ${outermost.length} tables: ${tables.map(mention).join(", ")}. Use a ref.`;
  throw refuse(el, "element_ambiguous", problem, false, { count: outermost.length, matches: tables.map(identify) });
}

/** A table's rows in order, without those of tables in its cells.
 * @param {Element} table */
function drawnRows(table) {
  /** @type {GridRow[]} */
  const pieces = [];
  /** @type {Set<Node>} */
  const seen = new Set();
  const isShown = (/** @type {Element} */ el) => el.checkVisibility() || styleOf(el).display !== "none";
  /** @param {Element} el */
  function search(el) {
    for (const child of [...childrenOf(el), ...ownedBy(el)]) {
      if (!(child instanceof Element) || seen.has(child) || styleOf(child).display === "none") continue;
      seen.add(child);
      if (roleOf(child) !== "row") search(child);
      else if (styleOf(child).visibility === "visible") {
        const cells = partsOfRow(child).parts.filter((part) => isCell(part) && isShown(part));
        if (cells.length)
          pieces.push(
            gridRow(
              child,
              cells.map((el) => ({ el, column: ariaNumber(el, "colindex") })),
            ),
          );
      }
    }
  }
  search(table);
  // A footer may be written before the body, and is drawn after it.
  const place = (/** @type {GridRow} */ row) =>
    ["thead", "", "tfoot"].indexOf(/^t(head|foot)$/.exec(row.el.parentElement?.localName ?? "")?.[0] ?? "");
  return joinRows(pieces.sort((a, b) => place(a) - place(b)));
}

/** Each row's cells by column, from 1 on. A cell that spans is in every place that it covers.
 * @param {GridRow[]} rows */
function placeCells(rows) {
  /** @type {Map<number, Element>[]} */
  const places = rows.map(() => new Map());
  rows.forEach((row, at) => {
    let next = 1;
    for (const { el, column } of row.cells) {
      while (places[at].has(next)) next++;
      const first = column ?? next;
      const down = ariaNumber(el, "rowspan") ?? /** @type {HTMLTableCellElement} */ (el).rowSpan ?? 1;
      next = first + Math.min(spanOf(el), 1000);
      for (let below = at; below < rows.length && (!down || below < at + down); below++) {
        if (rows[below].el.parentNode !== row.el.parentNode) break;
        for (let place = first; place < next; place++) places[below].set(place, el);
      }
    }
  });
  return places;
}

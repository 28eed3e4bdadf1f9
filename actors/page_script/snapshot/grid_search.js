// Finds a row that a virtual grid does not draw, by scrolling until it does.

/** Leave the first grid that has a row with all these words scrolled to it. The others are scrolled back.
 * @param {string} query @param {number} ms
 * @returns {Promise<"found" | "absent" | "unfinished">} */
async function scrollToRow(query, ms) {
  const [wanted, until] = [squeeze(query).toLowerCase().split(" "), performance.now() + ms];
  const matches = (/** @type {GridRow} */ row) => {
    const text = hideSecrets(row.cells.map((cell) => visibleText(cell.el)).join(" ")).toLowerCase();
    return wanted.every((word) => text.includes(word));
  };
  for (const grid of queryDeep("[aria-rowcount]").filter(isVisible)) {
    const count = ariaNumber(grid, "rowcount") ?? 0;
    const scroller = (count < 0 || count > drawnRows(grid).length) && scrollerInside(grid, false);
    if (!scroller) continue;
    const from = scroller.scrollTop;
    let top = 0;
    for (; top < scroller.scrollHeight && performance.now() < until; top += Math.max(scroller.clientHeight, 20)) {
      scroller.scrollTo({ top, behavior: "instant" });
      await drawn();
      forgetLearned();
      if (drawnRows(grid).some(matches)) return "found";
    }
    scroller.scrollTo({ top: from, behavior: "instant" });
    if (top < scroller.scrollHeight) return "unfinished";
  }
  return "absent";
}

// Reading a terminal, which draws one screen of its lines and answers no `copy`.

/** Add the rows that are on the screen now, by their numbers. Returns whether there were any.
 * @param {Element} scroller @param {Element} box @param {Map<number, string>} rows */
function noteScreen(scroller, box, rows) {
  const frame = scroller.getBoundingClientRect();
  const isRow = (/** @type {Element} */ el) => !styleOf(el).display.startsWith("inline");
  const owners = new Set(drawnIn(box).flatMap((el) => (ownText(el) && hasFixedWidth(el) && nearest(el, isRow)) || []));
  for (const row of owners) {
    const { top, height, width } = row.getBoundingClientRect();
    if (top < frame.top - 1 || top >= frame.bottom || width < frame.width / 2) continue;
    const text = (row.textContent ?? "").replaceAll("\xa0", " ").trimEnd();
    rows.set(Math.round((top - frame.top + scroller.scrollTop) / height), text);
  }
  return owners.size > 0;
}

/** Scroll up through a terminal and back, and return its lines. Null if the field is no terminal that can be read so.
 * @param {Target} target @param {number} ms What is above by then is left out. */
async function readScrollback(target, ms) {
  const field = innerControl(resolve(target), isKeyCatcher);
  const scroller = field && scrollerInside(field, false);
  const box = scroller && nearest(scroller, (at) => holds(at, field));
  /** @type {Map<number, string>} */
  const rows = new Map();
  if (!scroller || !box || !noteScreen(scroller, box, rows)) return null;
  const [from, until] = [scroller.scrollTop, performance.now() + ms];
  /** A terminal hears of the scrolling with one frame, and draws with the next.
   * @param {number} top */
  const goTo = async (top) => {
    scroller.scrollTo({ top, behavior: "instant" });
    await drawn();
  };
  let top = scroller.scrollHeight;
  for (; top > 0 && performance.now() < until; top = scroller.scrollTop) {
    await goTo(top - scroller.clientHeight * 0.9);
    noteScreen(scroller, box, rows);
  }
  await goTo(from);
  const numbers = [...rows.keys()].sort((a, b) => a - b);
  const first = numbers[0] ?? 0;
  const lines = Array.from({ length: (numbers.at(-1) ?? -1) - first + 1 }, (_, at) => rows.get(first + at) ?? "");
  // Where no box scrolls, the terminal may scroll by itself.
  return { value: lines.join("\n"), partial: top > 0 || !scrolls(scroller, false) };
}

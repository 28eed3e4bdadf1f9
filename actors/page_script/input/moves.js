// Hovering and dragging.

/** Listen for the mouse to arrive. Its first event counts, because hovering may rightly bring up something on top.
 * @param {Target} target */
function expectHover(target) {
  const el = resolve(target);
  hovered = null;
  expectInput();
  const note = (/** @type {Event} */ event) => {
    const { clientX, clientY } = /** @type {MouseEvent} */ (event);
    hovered ??=
      [el, ...labelsOf(el)].some((at) => event.composedPath().includes(at)) || reaches(el, elementAt(clientX, clientY));
  };
  for (const type of ["pointerover", "pointermove"])
    addEventListener(type, note, { capture: true, once: true, signal: AbortSignal.timeout(GUARD_MS) });
}

/** @type {boolean | null} */
let hovered = null;

/** @param {Target} target */
async function endHover(target) {
  await pause();
  await requireInput(roleOf(resolve(target)) === "iframe");
  if (hovered === false) throw refuse(resolve(target), "element_covered", "was covered as the mouse arrived.", true);
}

/** Where to let go. What is being dragged lies on top, so there is no hit test.
 * @param {Target} target @param {"before" | "center" | "after"} position @param {boolean} mayScroll */
function dropPoint(target, position, mayScroll) {
  const el = resolveVisible(target);
  const middle = () => {
    const box = pressableBoxes(el)[0];
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  };
  const seen = middle();
  if (mayScroll && !reaches(el, elementAt(seen.x, seen.y)))
    el.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const box = el.getBoundingClientRect();
  const neighbour = (el.nextElementSibling ?? el.previousElementSibling)?.getBoundingClientRect();
  const inRow = neighbour && Math.abs(neighbour.x - box.x) > Math.abs(neighbour.y - box.y);
  const shift = { before: -0.35, center: 0, after: 0.35 }[position];
  const { x, y } = middle();
  const point = { x: x + (inRow ? shift * box.width : 0), y: y + (inRow ? 0 : shift * box.height) };
  return { ...point, hit: identify(el), onScreen: reaches(el, elementAt(point.x, point.y)) };
}

/** @type {{el: Element, place: string, native: boolean, dropped: boolean, mutated: boolean, stop: () => void} | null} */
let dragging = null;

/** @param {Element} el */
function placeOf(el) {
  const { x, y } = el.getBoundingClientRect();
  return [x + scrollX, y + scrollY].map(Math.round).join();
}

/** @param {Target} target */
function beginDrag(target) {
  const el = resolve(target);
  const ended = new AbortController();
  const observer = new MutationObserver(() => (state.mutated = true));
  const state = {
    el,
    place: placeOf(el),
    native: false,
    dropped: false,
    mutated: false,
    stop: () => (ended.abort(), observer.disconnect()),
  };
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  const options = { capture: true, signal: ended.signal };
  addEventListener("dragstart", () => (state.native = true), options);
  addEventListener("drop", () => (state.dropped = true), options);
  addEventListener("input", () => (state.mutated = true), options);
  dragging?.stop();
  dragging = state;
}

function dragIsNative() {
  return dragging?.native;
}

/** @param {boolean} sameFrame Whether a drop would have been seen here. */
async function endDrag(sameFrame) {
  await nextFrame();
  const state = dragging;
  dragging = null;
  if (!state) return false;
  state.stop();
  const changed = state.dropped || state.mutated || !state.el.isConnected || placeOf(state.el) !== state.place;
  if (!changed && sameFrame && state.native)
    throw refuse(state.el, "element_action_failed", "was dragged, but the target did not accept the drop.");
  return changed;
}

// Sizes and places, for screenshots.

function viewportInfo() {
  // A document that has only just begun has no element yet.
  const root = document.scrollingElement ?? document.documentElement ?? { scrollWidth: 0, scrollHeight: 0 };
  const [pageWidth, pageHeight] = [Math.max(root.scrollWidth, innerWidth), Math.max(root.scrollHeight, innerHeight)];
  return {
    x: scrollX,
    y: scrollY,
    width: innerWidth,
    height: innerHeight,
    pageWidth,
    pageHeight,
    scale: devicePixelRatio,
  };
}

function shownFrames() {
  return frameOwners()
    .filter(isVisible)
    .map((el) => ({ id: frameIds.get(el), box: el.getBoundingClientRect() }));
}

function framesInView() {
  return shownFrames()
    .filter(({ box }) => touchesViewport(box))
    .map(({ id }) => id);
}

/** The viewport, if a taller one would show more of some frame. */
function viewToStretch() {
  const view = viewportInfo();
  const cut = shownFrames().some(({ box }) => box.top < 0 || box.bottom > view.height);
  return cut && view.pageHeight > view.height ? view : null;
}

/** A new size reaches the page some frames after it was set. @param {() => boolean} arrived */
async function resized(arrived) {
  for (let frames = 0; frames < 10 && !arrived(); frames++) await nextFrame();
}

/** @param {number} height */
async function resizedFrom(height) {
  await resized(() => innerHeight !== height);
  await drawn();
  return viewportInfo();
}

// What a taller viewport can change of a box, through `vh`, percentages or a script.
const LENGTHS = /** @type {const} */ ([
  "height",
  "top",
  "bottom",
  "marginTop",
  "marginBottom",
  "paddingTop",
  "paddingBottom",
  "fontSize",
  "lineHeight",
  "rowGap",
]);

/** @type {[Element, Record<string, string>][]} */
let layout = [];
/** @type {Animation[]} */
const pins = [];

function noteLayout() {
  layout = queryDeep("*").map((el) => {
    const style = styleOf(el);
    return [el, Object.fromEntries(LENGTHS.map((name) => [name, style[name]]))];
  });
}

/** Hold every box as `noteLayout` found it. Animations do that without a change to the page's DOM. */
async function pinLayout() {
  const changed = layout.splice(0).filter(([el, lengths]) => {
    const style = styleOf(el);
    return LENGTHS.some((name) => style[name] !== lengths[name]);
  });
  for (const [el, lengths] of changed) {
    // A limit in percent is not computed to pixels, so it would grow all the same.
    const held = { ...lengths, minHeight: "0px", maxHeight: "none" };
    pins.push(el.animate([held, held], { duration: 1, fill: "both" }));
  }
  await drawn();
}

/** @param {ReturnType<typeof viewportInfo>} view */
async function scrollBack(view) {
  await resized(() => innerHeight === view.height);
  // The page's own `resize` handlers run with the next frame.
  await nextFrame();
  for (const pin of pins.splice(0)) pin.cancel();
  scrollTo({ left: view.x, top: view.y, behavior: "instant" });
}

/** The corners of an element, scrolled into view, in this frame's viewport.
 * @param {Target} target */
function cornersOf(target) {
  const el = resolveVisible(target);
  el.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return pressableBoxes(el).flatMap((box) =>
    [box.left, box.right].flatMap((x) => [box.top, box.bottom].map((y) => ({ x, y }))),
  );
}

/** @param {string} frameId @param {Point[]} points */
function pointsThrough(frameId, points) {
  const owner = ownerOf(frameId);
  return points.map((point) => outOfFrame(owner, point));
}

// Sizes and places, for screenshots.

function viewportInfo() {
  const root = document.scrollingElement ?? document.documentElement;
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

// A child frame as seen from its parent: where its points lie, and whether the mouse can get to them.

/** A transform moves the middle of a box to the middle of its bounding box, which leaves only the linear part.
 * @param {HTMLElement} owner @param {Point} point In the frame's viewport. */
function outOfFrame(owner, point) {
  let matrix = new DOMMatrix();
  for (let at = /** @type {Element | null} */ (owner); at; at = parentOf(at)) {
    const { transform, rotate, scale, zoom } = styleOf(at);
    const steps = [
      rotate !== "none" && `rotate(${rotate.split(" ").at(-1)})`,
      scale !== "none" && `scale(${scale.split(" ").slice(0, 2).join()})`,
      transform !== "none" && transform,
      `scale(${zoom || 1})`,
    ];
    matrix = new DOMMatrix(steps.filter(Boolean).join(" ")).multiply(matrix);
  }
  const style = styleOf(owner);
  const x = point.x + owner.clientLeft + parseFloat(style.paddingLeft) - owner.offsetWidth / 2;
  const y = point.y + owner.clientTop + parseFloat(style.paddingTop) - owner.offsetHeight / 2;
  const box = owner.getBoundingClientRect();
  return {
    x: box.x + box.width / 2 + matrix.a * x + matrix.c * y,
    y: box.y + box.height / 2 + matrix.b * x + matrix.d * y,
  };
}

function frameOwners() {
  return queryDeep("iframe,frame,object,embed");
}

/** @param {string} frameId */
function ownerOf(frameId) {
  const owner = frameOwners().find((el) => frameIds.get(el) === frameId);
  if (!owner) throw new Refusal("frame_missing", "The frame is no longer in the page. Take a new snapshot.");
  return /** @type {HTMLElement} */ (owner);
}

/** @param {string} frameId @param {"visible" | "live"} quality */
function ownerIs(frameId, quality) {
  return quality === "visible" ? isVisible(ownerOf(frameId)) : !isInert(ownerOf(frameId));
}

/** Carry a point from a child frame into this one, and check that nothing here covers it.
 * @param {string} frameId @param {Point} point @param {boolean} press */
async function aimThrough(frameId, point, press) {
  const owner = ownerOf(frameId);
  await requireStill(owner);
  const { x, y } = reach(owner, () => outOfFrame(owner, point));
  if (press) arm(owner);
  return { x, y };
}

/** Wait until the page has been drawn. The browser routes input between processes by what was last drawn. */
async function drawn() {
  await nextFrame();
  await nextFrame();
}

// Where to put the mouse: a point at which the element is topmost and at rest.

/** @typedef {{x: number, y: number}} Point */

const SCRIPTED_MOTION_MS = 2000;
const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92];

/** @param {Element} el @param {Element | null} hit */
function reaches(el, hit) {
  if (el instanceof HTMLAreaElement) return hit === el;
  return holds(el, hit) || labelsOf(el).some((label) => holds(label, hit) && !intervenes(label, hit));
}

/** Whether a control inside `el`, such as a row's Delete button, would take the click for itself.
 * @param {Element} el @param {Element | null} hit */
function intervenes(el, hit) {
  return nearest(hit, (at) => at === el || (takesClicks(at) && !isFaceOf(at, el))) !== el;
}

/** @param {Element} el */
function takesClicks(el) {
  return CONTROL_ROLES.has(roleOf(el)) || listening.has(el) || refsByElement.has(el);
}

/** @param {Element} el @returns {DOMRect[]} */
function pressableBoxes(el) {
  if (el instanceof HTMLAreaElement) {
    const image = document.querySelector(`img[usemap="#${CSS.escape(el.closest("map")?.name ?? "")}"]`);
    const origin = image?.getBoundingClientRect() ?? new DOMRect();
    const numbers = el.coords.split(/[\s,]+/).map(Number);
    const [xs, ys] = [0, 1].map((axis) =>
      numbers.slice(0, el.shape.startsWith("circ") ? 2 : undefined).filter((_, index) => index % 2 === axis),
    );
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    return [new DOMRect(origin.x + left, origin.y + top, Math.max(...xs) - left || 1, Math.max(...ys) - top || 1)];
  }
  return [el, ...labelsOf(el)].filter(isVisible).flatMap(boxesOf).slice(0, 12);
}

/** Points to try, the middle of each on-screen fragment first.
 * @param {Element} el */
function* pointsOn(el) {
  const boxes = pressableBoxes(el);
  for (const across of SPOTS) {
    for (const down of SPOTS) {
      for (const box of boxes) {
        const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
        const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
        if (width >= 1 && height >= 1) yield { x: left + width * across, y: top + height * down };
      }
    }
  }
}

/** Scroll the boxes around `el` so that a point lies at `place`, a fraction of their height.
 * @param {Element} el @param {() => Point} point @param {number} place */
function scrollPoint(el, point, place) {
  for (let at = parentOf(el); at; at = parentOf(at)) {
    const root = at === document.documentElement;
    if (!root && (at === document.scrollingElement || /visible|clip/.test(styleOf(at).overflow))) continue;
    const box = root ? new DOMRect(0, 0, innerWidth, innerHeight) : at.getBoundingClientRect();
    const { x, y } = point();
    const left = x > box.left && x < box.right ? 0 : x - box.left - box.width / 2;
    (root ? window : at).scrollBy({ left, top: y - box.top - box.height * place, behavior: "instant" });
  }
}

/** Find a point where `el` takes the mouse, scrolling it clear if need be.
 * @param {Element} el @param {(() => Point) | null} exact
 * @returns {Point & {receiver?: Element | null}} `receiver` is a control that fills `el`. */
function reach(el, exact) {
  /** @type {Element | null} */
  let cover = null;
  /** @type {[ScrollLogicalPosition, number][]} */
  const places = [
    ["center", 0.5],
    ["end", 0.9],
    ["start", 0.1],
    ["center", 0.5],
  ];
  for (const place of [null, ...places]) {
    if (place && exact) scrollPoint(el, exact, place[1]);
    else if (place)
      ([el, ...labelsOf(el)].find(isVisible) ?? el).scrollIntoView({
        block: place[0],
        inline: "nearest",
        behavior: "instant",
      });
    let shared = null;
    for (const point of exact ? [exact()] : pointsOn(el)) {
      const hit = elementAt(point.x, point.y);
      if (!reaches(el, hit)) cover = (place && hit && !holds(hit, el) ? hit : cover) ?? hit;
      else if (!holds(el, hit) || !intervenes(el, hit)) return point;
      else shared ??= { ...point, receiver: nearest(hit, takesClicks) };
    }
    if (shared) return shared;
  }
  if (
    !cover ||
    (holds(cover, el) &&
      styleOf(el).pointerEvents !== "none" &&
      !el.closest("[inert]") &&
      !document.querySelector(":modal"))
  ) {
    throw refuse(el, "element_hidden", "is clipped or off screen, and cannot be scrolled into view.", true);
  }
  const named = nearest(cover, (at) => /fixed|sticky|absolute/.test(styleOf(at).position) && !holds(at, el)) ?? cover;
  const details = { cover: { ...identify(named), tag: named.localName, id: named.getAttribute("id") } };
  throw refuse(el, "element_covered", `is covered by ${mention(named)}. Nothing was sent.`, true, details);
}

/** How many frames the page had asked for at the last look, and since when script has been moving an element. */
const motion = { frames: 0, since: /** @type {WeakMap<Element, number>} */ (new WeakMap()) };

/** Frames are waited for only while an animation that will end is moving the element, or script asks for them.
 * @param {Element} el */
async function requireStill(el) {
  const animated = document.getAnimations().some((animation) => {
    const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
    return (
      animation.playState === "running" &&
      effect?.target &&
      holds(effect.target, el) &&
      effect.getComputedTiming().endTime !== Infinity
    );
  });
  const frames = newestFrame() - ours.frames;
  const scripted = frames > motion.frames;
  motion.frames = frames;
  if (!animated && !scripted) return;
  const place = () => JSON.stringify(el.getBoundingClientRect());
  const before = place();
  await nextFrame();
  if (animated) await nextFrame();
  if (place() === before) return void motion.since.delete(el);
  // Script may move it for ever, and then the guard has to do.
  if (!motion.since.has(el)) motion.since.set(el, performance.now());
  if (animated || performance.now() - Number(motion.since.get(el)) < SCRIPTED_MOTION_MS)
    throw refuse(el, "element_action_failed", "is still moving.", true, { reason: "moving" });
}

/** @param {Target} target
 * @param {{offset?: Point | null, press?: boolean}} options `press` checks that it is enabled, and arms the guard. */
async function aim(target, { offset, press }) {
  let el = resolve(target);
  if (!(el instanceof HTMLAreaElement)) {
    await requireStill(el);
    el = resolveVisible(target);
  }
  if (press) requireEnabled(el);
  const from = () => el.getBoundingClientRect();
  if (offset && !(offset.x >= 0 && offset.y >= 0 && offset.x <= from().width && offset.y <= from().height)) {
    throw refuse(el, "invalid_args", `is ${from().width} by ${from().height}, so \`offset\` is outside it.`, false, {
      field: "args.offset",
    });
  }
  const { receiver, ...point } = reach(el, offset ? () => ({ x: from().x + offset.x, y: from().y + offset.y }) : null);
  if (press) arm(el);
  const focused = focusedElement();
  // Leaving a field often shows or hides a message, which moves the page between press and release.
  const blurs = focused !== null && focused !== el && FIELD_ROLES.has(roleOf(focused));
  return { ...point, hit: identify(receiver && CONTROL_ROLES.has(roleOf(receiver)) ? receiver : el), blurs };
}

/** What is at a point of the viewport: the control there, if there is one.
 * @param {Point} point */
function aimAt({ x, y }) {
  const hit = elementAt(x, y);
  if (!hit)
    throw new Refusal("invalid_args", `(${x}, ${y}) is outside the ${innerWidth} by ${innerHeight} viewport.`, {
      field: "args.x",
    });
  return { x, y, blurs: false, hit: identify(nearest(hit, (at) => CONTROL_ROLES.has(roleOf(at))) ?? hit) };
}

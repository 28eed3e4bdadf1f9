// Where to put the mouse, and proof that it landed there.
//
// `aim` finds a point at which the element is topmost and arms a guard. The page may still change before the
// press arrives, so the guard looks at the first event and swallows the whole gesture if it has gone astray.

/** @typedef {{x: number, y: number}} Point */

const GESTURE = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
// A guard whose command was abandoned must not eat a person's click.
const GUARD_MS = 10000;
const SCRIPTED_MOTION_MS = 2000;
const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92];

/** @type {{el: Element, box: DOMRect, until: number, timer: number, landed: boolean | null, clicked: boolean, stray: Element | null} | null} */
let guard = null;

/** @param {Element} el @param {Element | null} hit */
function reaches(el, hit) {
  if (el instanceof HTMLAreaElement) return hit === el;
  return holds(el, hit) || labelsOf(el).some((label) => holds(label, hit) && !intervenes(label, hit));
}

/** Whether a control inside `el`, such as a row's Delete button, would take the click for itself.
 * @param {Element} el @param {Element | null} hit */
function intervenes(el, hit) {
  return nearest(hit, (at) => at === el || takesClicks(at)) !== el;
}

/** @param {Element} el */
function takesClicks(el) {
  return CONTROL_ROLES.has(roleOf(el)) || listening.has(el) || refsByElement.has(el);
}

/** @param {Event} event */
function watchGesture(event) {
  if (!guard || !event.isTrusted || performance.now() > guard.until) return;
  const { clientX, clientY } = /** @type {MouseEvent} */ (event);
  let hit = /** @type {Element} */ (event.composedPath()[0]);
  if (anyClosedRoot && closedRoots.has(hit)) hit = elementAt(clientX, clientY) ?? hit;
  const onTarget = hit instanceof Element && reaches(guard.el, hit);
  if (guard.landed === null) {
    guard.landed = onTarget;
    guard.stray = onTarget ? null : hit;
  }
  if (event.type === "click" && onTarget) guard.clicked = true;
  if (guard.landed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Element} el */
function arm(el) {
  touch(el);
  guard = {
    el,
    box: el.getBoundingClientRect(),
    until: performance.now() + GUARD_MS,
    timer: newestTimer(),
    landed: null,
    clicked: false,
    stray: null,
  };
  for (const type of GESTURE) addEventListener(type, watchGesture, true);
}

function disarm() {
  for (const type of GESTURE) removeEventListener(type, watchGesture, true);
  const last = guard;
  guard = null;
  return last;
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
 * @returns {Point & {scrolled: boolean, receiver?: Element | null}} `receiver` is a control that fills `el`. */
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
      else if (!holds(el, hit) || !intervenes(el, hit)) return { ...point, scrolled: place !== null };
      else shared ??= { ...point, receiver: nearest(hit, takesClicks) };
    }
    if (shared) return { ...shared, scrolled: place !== null };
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
  return {
    x,
    y,
    scrolled: false,
    blurs: false,
    hit: identify(nearest(hit, (at) => CONTROL_ROLES.has(roleOf(at))) ?? hit),
  };
}

/** How far the guarded element has moved since it was aimed at. */
function drift() {
  const box = guard?.el.getBoundingClientRect();
  if (!guard?.landed || !box?.width) return { x: 0, y: 0 };
  return { x: box.x - guard.box.x, y: box.y - guard.box.y };
}

/** After the gesture. If a handler has set a timer, a pause lets a zero-delay one open its dialog within
 * this command. After input, Chrome may hold timers back until the next frame, so it is not free.
 * @param {boolean} clicks Whether a `click` event is due. */
async function landing(clicks) {
  const moved = drift();
  const last = disarm();
  if (!last || newestTimer() > last.timer + 1) await pause();
  if (!last) return true;
  const { el, landed, clicked, stray } = last;
  if (landed === false && stray instanceof Element) {
    throw refuse(
      el,
      "element_covered",
      `was covered by ${mention(stray)} as the mouse came down; the press was cancelled.`,
      true,
    );
  }
  // The page's own capturing listener may have kept the events from the guard.
  if (landed === null && el.isConnected && ![el, ...labelsOf(el)].some((at) => at.matches(":hover"))) {
    throw refuse(el, "element_action_failed", "did not receive the press. Look at the page before trying again.");
  }
  if (landed && clicks && !clicked && (moved.x || moved.y)) {
    throw refuse(el, "element_action_failed", "moved between press and release, so it got no click.");
  }
  if (landed && clicks && !clicked && el.isConnected && isDisabled(el)) {
    throw refuse(el, "element_action_failed", "was disabled between press and release, so it got no click.");
  }
  // Menus often act on the press, and cover or remove what was pressed.
  return !(landed && clicks && !clicked);
}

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

/** @param {string} frameId */
function ownerOf(frameId) {
  const owner = queryDeep("iframe,frame,object,embed").find((el) => frameIds.get(el) === frameId);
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

/** The browser routes input between processes by what was last drawn. */
async function drawn() {
  await nextFrame();
  await nextFrame();
}

/** Whether the guard of a frame around the target had to swallow the gesture. */
function swallowed() {
  return disarm()?.landed === false;
}

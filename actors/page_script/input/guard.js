// Proof that the mouse landed where it was aimed.
//
// The page may still change before the press arrives, so the guard looks at the first event and swallows the
// whole gesture if it has gone astray.

const GESTURE = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
// A guard whose command was abandoned must not eat a person's click.
const GUARD_MS = 10000;

/** @type {{el: Element, box: DOMRect, until: number, timer: number, landed: boolean | null, pressed: boolean, clicked: boolean, stray: Element | null} | null} */
let guard = null;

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
  guard.pressed ||= event.type.endsWith("down");
  if (event.type === "click" && onTarget) guard.clicked = true;
  if (guard.landed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Element} el */
function arm(el) {
  touch(el);
  expectInput();
  guard = {
    el,
    box: el.getBoundingClientRect(),
    until: performance.now() + GUARD_MS,
    timer: newestTimer(),
    landed: null,
    pressed: false,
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
  const { el, landed, pressed, clicked, stray } = last;
  await requireInput(roleOf(el) === "iframe");
  if (landed && !pressed && !clicked) throw notReceived();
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
    throw refuse(el, "element_action_failed", "moved between press and release, so it got no click.", false, {
      reason: "moved",
    });
  }
  if (landed && clicks && !clicked && el.isConnected && isDisabled(el)) {
    throw refuse(el, "element_action_failed", "was disabled between press and release, so it got no click.");
  }
  // Menus often act on the press, and cover or remove what was pressed.
  return !(landed && clicks && !clicked);
}

/** Whether the guard of a frame around the target had to swallow the gesture. */
function swallowed() {
  receipt?.stop();
  return disarm()?.landed === false;
}

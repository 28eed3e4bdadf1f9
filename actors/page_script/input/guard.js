// Proof that the mouse landed where it was aimed.
//
// The page may still change before the press arrives, so the guard looks at the first event and swallows the
// whole gesture if it has gone astray.

const GESTURE = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
// A guard whose command was abandoned must not eat a person's click.
const GUARD_MS = 10000;

/** @type {{el: Element, box: DOMRect, until: number, timer: number, landed: boolean | null, pressed: boolean,
 *   clicked: boolean, stray: Element | null, counts: number[] | null} | null} */
let guard = null;

/** The browser's own counts of presses and of releases, which the page cannot keep from us. */
function buttonCounts() {
  return ["pointerdown", "pointerup"].map((type) => performance.eventCounts?.get(type) ?? NaN);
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
    counts: receipt?.arrived || el.matches("iframe,frame,embed,object") ? null : buttonCounts(),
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
 * @param {boolean} clicks Whether a `click` event is due.
 * @returns {Promise<"clicked" | "pressed" | "held">} `held` if the page has had the press, and no release. */
async function landing(clicks) {
  const moved = drift();
  const last = disarm();
  if (!last || newestTimer() > last.timer + 1) await pause();
  if (!last) return "clicked";
  const { el, landed, pressed, clicked, stray, counts } = last;
  await requireInput(roleOf(el) === "iframe");
  // Only now, because Firefox counts an event when it has drawn the next frame.
  const [noPress, noRelease] = buttonCounts().map((count, index) => count === counts?.[index]);
  // The browser may drop a part of a gesture.
  if (!pressed && !clicked && (landed || (landed === null && noPress))) throw notReceived();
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
  // A list that has acted on the press is made inert while it fades.
  if (landed && clicks && !clicked && isInert(el) && ROW_ROLE.test(roleOf(el))) return "pressed";
  if (landed && clicks && !clicked && (moved.x || moved.y)) {
    throw refuse(el, "element_action_failed", "moved between press and release, so it got no click.", false, {
      reason: "moved",
    });
  }
  if (landed && clicks && !clicked && el.isConnected && isDisabled(el)) {
    throw refuse(el, "element_action_failed", "was disabled between press and release, so it got no click.");
  }
  // Menus often act on the press, and cover or remove what was pressed.
  return !(landed && clicks && !clicked) ? "clicked" : noRelease ? "held" : "pressed";
}

/** Whether the guard of a frame around the target had to swallow the gesture. */
function swallowed() {
  receipt?.stop();
  return disarm()?.landed === false;
}

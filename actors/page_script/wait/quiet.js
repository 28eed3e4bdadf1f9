// Whether the page has finished reacting: its DOM, its short timers, its animations and its busy indicators.
//
// Timers are reported by `timer_watch.js` in the page's own world. One that it missed, because the page had
// kept the real setTimeout, still shows as a gap in the ids. Its delay is unknown, so it gets a fixed grace.

const UNKNOWN_TIMER_MS = 350;
const IDLE_FRAMES = 3;

/** @typedef {object} Observing
 * @property {string} key
 * @property {[number, number]} mark
 * @property {[number, number]} own
 * @property {boolean} mutated Since the last look.
 * @property {boolean} touched At any time.
 * @property {Set<Element>} busyBefore
 * @property {string} waitsFor What the last look found unfinished, besides busy indicators.
 * @property {() => void} stop */

/** @type {Observing | null} */
let observing = null;

/** @param {string} key @param {boolean} fromBirth The document came during the action, so all its timers count. */
function beginObserving(key, fromBirth) {
  if (observing?.key === key) return observing;
  observing?.stop();
  const mark = fromBirth ? /** @type {[number, number]} */ ([0, 0]) : timerMark();
  const own = /** @type {[number, number]} */ (fromBirth ? [0, 0] : [ours.timers, ours.frames]);
  const roots = allRoots();
  const busyBefore = new Set(fromBirth ? [] : busyIndicators(roots));
  const stop = watchPage(() => (state.mutated = state.touched = true), roots);
  /** @type {Observing} */
  const state = { key, mark, own, mutated: false, touched: fromBirth, busyBefore, waitsFor: "", stop };
  return (observing = state);
}

/** @param {string} key */
function endObserving(key) {
  dispatchEvent(new Event(key + "."));
  observing?.stop();
  observing = null;
}

/** @param {string} key @returns {number[]} Timers seen, ms until the last short one is due, the longest short interval. */
function pageTimers(key) {
  let report = "0,0,0";
  const take = (/** @type {Event} */ event) => (report = String(/** @type {CustomEvent} */ (event).detail));
  addEventListener(key + "!", take);
  dispatchEvent(new Event(key + "?"));
  removeEventListener(key + "!", take);
  return report.split(",").map(Number);
}

/** @param {string} key @param {number} ms */
async function quiet(key, ms) {
  const state = beginObserving(key, true);
  const until = performance.now() + ms;
  let [frames, idleFrames, graced] = [0, 0, false];
  await pause();
  while (performance.now() < until) {
    const [seen, dueMs, intervalMs] = pageTimers(key);
    const [timer, frame] = timerMark();
    const unseen = timer - state.mark[0] - (ours.timers - state.own[0]) - seen;
    const framesNow = frame - state.mark[1] - (ours.frames - state.own[1]);
    const { mutated } = state;
    state.mutated = false;
    idleFrames = mutated ? 0 : idleFrames + 1;
    const animating = document
      .getAnimations()
      .some((each) => each.playState === "running" && Number(each.effect?.getComputedTiming().endTime) <= 2000);
    const left = until - performance.now();
    state.waitsFor = animating ? "an animation" : mutated ? "the page keeps changing" : dueMs > 0 ? "a timer" : "";
    if (dueMs > 0) await pause(Math.min(dueMs + 2, left));
    else if (unseen > 0 && !graced) {
      graced = true;
      await nextChange(Math.min(UNKNOWN_TIMER_MS, left));
    } else if (animating || (framesNow > frames && idleFrames <= IDLE_FRAMES)) await nextFrame();
    else if (mutated || (intervalMs && idleFrames <= IDLE_FRAMES)) await pause(Math.min(intervalMs + 2, left));
    else if (state.touched && newlyBusy(state.busyBefore).length) await nextChange(Math.min(LOOK_AGAIN_MS, left));
    else return true;
    frames = framesNow;
  }
  return false;
}

/** Whether the action has brought up a busy indicator. @param {string} key */
async function showsBusy(key) {
  const state = beginObserving(key, true);
  await pause();
  return newlyBusy(state.busyBefore).length > 0;
}

/** What has kept the page from being quiet. */
function unsettled() {
  if (!observing) return [];
  return [...describeBusy(newlyBusy(observing.busyBefore)), observing.waitsFor].filter(Boolean);
}

/** @param {string} key */
function observe(key) {
  beginObserving(key, false);
}

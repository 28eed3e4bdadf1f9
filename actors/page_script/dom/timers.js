// Our own timers and frame callbacks, and what their ids tell about the page's.

/** Ids count up through all worlds of a document. Knowing how many are ours tells how many are the page's. */
const ours = { timers: 0, frames: 0 };
/** Ours that are still due. A call may be waiting on them while the page's are cleared. */
const awaited = { timers: new Set(), frames: new Set() };

/** @param {() => unknown} callback @param {number} [ms] */
function later(callback, ms) {
  ours.timers++;
  const id = setTimeout(() => (awaited.timers.delete(id), forgetLearned(), callback()), ms);
  awaited.timers.add(id);
  return id;
}

/** @param {number} id */
function cancelLater(id) {
  awaited.timers.delete(id);
  clearTimeout(id);
}

/** @param {() => unknown} callback */
function onFrame(callback) {
  ours.frames++;
  const id = requestAnimationFrame(() => (awaited.frames.delete(id), forgetLearned(), callback()));
  awaited.frames.add(id);
  return id;
}

/** @param {number} [ms] @returns {Promise<void>} */
function pause(ms = 0) {
  return new Promise((resolve) => later(resolve, ms));
}

/** Wait for the next animation frame, but not for long: a hidden or throttled frame never draws. */
function nextFrame() {
  return Promise.race([new Promise((resolve) => onFrame(() => resolve(null))), pause(100)]);
}

function newestTimer() {
  const id = later(() => {});
  cancelLater(id);
  return id;
}

function newestFrame() {
  const id = onFrame(() => {});
  awaited.frames.delete(id);
  cancelAnimationFrame(id);
  return id;
}

/** @returns {[number, number]} */
function timerMark() {
  return [newestTimer(), newestFrame()];
}

/** Cancel the page's timers and frame callbacks that are newer than a mark. Queued behind a loop in a timer, this runs
 * between that loop's termination and its next turn.
 * @param {[number, number]} mark */
function clearTimersSince(mark) {
  const [timer, frame] = timerMark();
  for (let id = timer; id > mark[0]; id--) if (!awaited.timers.has(id)) clearTimeout(id);
  for (let id = frame; id > mark[1]; id--) if (!awaited.frames.has(id)) cancelAnimationFrame(id);
}

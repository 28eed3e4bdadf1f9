// Runs in the page's own world, or in a worker, before its scripts. It puts their time under the session's control.
//
// Playwright's script fakes the date and keeps the table of timers. This one decides when they run. A running clock
// only shifts the date. Under a paused one, what a page puts off "until next" (a timeout of 0, an animation frame)
// still runs at once, in no time, or no menu would open. A chain of those is a loop, and soon has to wait for time.

/** @param {Function} install @param {boolean} paused @param {number} setting The time, or its lead if it runs. */
function controlTime(install, paused, setting) {
  const realDate = Date.now;
  if (!paused) {
    install(globalThis, { toFake: ["Date", "Intl", "Temporal"] }).clock.now = () => realDate() + setting;
    const set = (/** @type {number} */ to) => void (setting = Math.max(setting, to));
    return { begin: set, advance: set };
  }

  const [FREE_CHAIN, FREE_IN_A_TURN, SHORT_MS, FAST_MS, STEP_MS] = [6, 500, 1000, 100, 48];
  const { clock } = install(globalThis, { browserName: "chromium" });
  /** @type {Map<number, any>} */
  const timers = clock._timers;
  const { port1, port2 } = new MessageChannel();
  const first = /** @type {any} */ (globalThis).scheduler;
  const kindOf = (/** @type {any} */ timer) => `${timer.delay} ${timer.func}`;
  const changes = globalThis.document && new MutationObserver(() => (changing = true));
  // The kinds of slow timer that have run since `mark`. One that sets itself again is a poll, and never ends.
  const ranBefore = new Set();
  /** @type {((whole: boolean) => void)[]} */
  const waiting = [];
  /** @type {any} The timer whose callback is running, or the promises that it has settled. */
  let running = null;
  /** @type {any} */
  let unfinished = null;
  let [goal, free, hops, allowedMs, lastTurn] = [0, 0, 0, Infinity, 0];
  let [awake, changing, whole] = [false, true, true];

  const add = clock.addTimer.bind(clock);
  clock.addTimer = (/** @type {any} */ options) => {
    // Browsers count in whole milliseconds.
    const timer = timers.get(add({ ...options, delay: Math.trunc(options.delay ?? 0) }));
    const isNext = timer.type !== "Interval" && (timer.type !== "Timeout" || timer.delay < 1);
    timer.chain = isNext ? (running?.chain ?? 0) + 1 : 0;
    timer.repeats = isNext || timer.type === "Interval";
    timer.awaited = (running?.awaited ?? true) && !(timer.delay > FAST_MS && ranBefore.has(kindOf(timer)));
    if (isNext && timer.chain <= FREE_CHAIN && free++ < FREE_IN_A_TURN) {
      timer.callAt = clock._now.ticks;
      wake();
    } else if (timer.delay < 1) timer.callAt = clock._now.ticks + 4;
    return timer.id;
  };

  function wake() {
    if (!awake) port2.postMessage(0);
    awake = true;
  }

  // One timer a turn, with other tasks in between, in which a framework draws what the last one has changed.
  port1.onmessage = () => {
    awake = false;
    if (++hops % 3) return wake();
    // Its script was stopped from outside, and would only hang again.
    if (unfinished) timers.delete(unfinished.id);
    // A dialog can hold a turn up for any length of time.
    allowedMs -= Math.min(realDate() - lastTurn, 250);
    lastTurn = realDate();
    if (allowedMs < 0 && clock._now.ticks < goal) skipToGoal();
    const timer = (unfinished = running = clock._takeFirstTimer(goal));
    if (!timer) {
      clock._advanceNow(goal);
      for (const resolve of waiting.splice(0)) resolve(whole);
      return;
    }
    wake();
    first.postTask(() => (running = null), { priority: "user-blocking" });
    run(timer);
    unfinished = null;
  };

  function skipToGoal() {
    for (const timer of timers.values()) {
      whole &&= timer.callAt >= goal;
      timer.callAt = Math.max(timer.callAt, goal);
    }
  }

  /** @param {any} timer */
  function run(timer) {
    if (timer.delay > FAST_MS && ranBefore.size < 1000) ranBefore.add(kindOf(timer));
    const idle = { didTimeout: false, timeRemaining: () => 50 };
    const given = { AnimationFrame: [clock._now.ticks], IdleCallback: [idle] }[String(timer.type)] ?? timer.args;
    try {
      typeof timer.func === "function" ? timer.func.apply(globalThis, given) : globalThis.eval(timer.func);
    } catch (error) {
      reportError(error);
    }
  }

  /** @returns {Promise<boolean>} Whether every timer ran as often as it was due. */
  const caughtUp = () => new Promise((resolve) => (waiting.push(resolve), wake()));

  /** @param {number} time */
  function begin(time) {
    if (time > clock._now.time || clock._now.origin < 0) clock._now.time = clock._now.origin = time;
  }

  begin(setting);
  for (const type of ["pointerdown", "keydown", "wheel"]) addEventListener(type, () => (free = 0), true);
  return {
    begin,

    /** @param {number} time @param {number} realMs After this long, each timer that is due runs only once more. */
    async advance(time, realMs) {
      goal = Math.max(goal, clock._now.ticks + time - clock._now.time);
      [allowedMs, lastTurn, whole, changing, free] = [realMs, realDate(), true, false, 0];
      changes?.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
      await caughtUp();
      changes?.disconnect();
      return whole;
    },

    /** An action is about to begin. What the page has set until now is no reaction to it. */
    mark() {
      for (const timer of timers.values()) timer.awaited = false;
      ranBefore.clear();
      changing = true;
    },

    /** How far time must move for the page's reaction to go on. That is to its next timer, which may send a request.
     * @param {number} patienceMs The longest timer that counts, if that is more than usual. */
    async needed(patienceMs) {
      await caughtUp();
      let least = Infinity;
      for (const timer of timers.values()) {
        const left = Math.ceil(timer.callAt - clock._now.ticks);
        const steps = timer.repeats && changing && timer.delay <= FAST_MS;
        const ends = !timer.repeats && timer.delay <= Math.max(SHORT_MS, patienceMs);
        if (timer.awaited && (steps || ends)) least = Math.min(least, Math.max(left, steps ? STEP_MS : 1));
      }
      return least === Infinity ? 0 : least;
    },
  };
}

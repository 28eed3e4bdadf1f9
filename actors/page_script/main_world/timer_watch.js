// Runs in the page's own world for the length of one `observe`, and tells `quiet.js` about short timers.

/** @param {string} key */
function watchTimers(key) {
  const page = /** @type {any} */ (window);
  const due = new Map();
  const intervals = new Map();
  const kinds = new Map();
  const real = { setTimeout, setInterval, clearTimeout, clearInterval };
  const mine = /** @type {any} */ ({});
  let seen = 0;
  for (const name of /** @type {(keyof typeof real)[]} */ (Object.keys(real))) {
    // A proxy keeps the function's name and its native look.
    page[name] = mine[name] = new Proxy(real[name], {
      apply(target, _self, args) {
        const id = Reflect.apply(target, window, args);
        if (name[0] === "c") return void [due, intervals, kinds].forEach((each) => each.delete(args[0]));
        const delay = Number(args[1]) || 0;
        // A timer that sets itself again is a clock or a poll, and never ends. A debounce clears its last one.
        const kind = `${delay} ${args[0]}`;
        seen++;
        for (const [other, time] of due) if (time <= performance.now() + 1) due.delete(other);
        if (delay <= 1000 && !(delay > 100 && !due.size && [...kinds.values()].includes(kind)))
          due.set(id, performance.now() + delay);
        if (name === "setInterval" && delay <= 100) intervals.set(id, delay);
        if (delay > 100) kinds.set(id, kind);
        return id;
      },
    });
  }
  const ended = new AbortController();
  const report = () => {
    const now = performance.now();
    for (const [id, time] of due) if (time < now - 1) due.delete(id);
    const last = [...due.values()].reduce((most, time) => Math.max(most, time - now + 1), 0);
    dispatchEvent(new CustomEvent(key + "!", { detail: `${seen},${last},${Math.max(0, ...intervals.values())}` }));
  };
  const stop = () => {
    for (const [name, original] of Object.entries(real)) if (page[name] === mine[name]) page[name] = original;
    ended.abort();
  };
  addEventListener(key + "?", report, { signal: ended.signal });
  addEventListener(key + ".", stop, { signal: ended.signal });
  AbortSignal.timeout(125000).onabort = stop;
}

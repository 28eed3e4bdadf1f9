// Files that are dropped on an element: whether the page wants them, and whether it took them.

/** @type {{over: Event | null, dropped: boolean, taken: boolean, stop: () => void} | null} */
let dropping = null;

/** @param {string} key The name of the events of `drop_watch.js`. */
function beginDrop(key) {
  dropping?.stop();
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(125000)]);
  /** @type {NonNullable<typeof dropping>} */
  const state = { over: null, dropped: false, taken: false, stop: () => ended.abort() };
  const onDrop = (/** @type {Event} */ event) => {
    state.dropped = true;
    // The browser opens a file whose drop nobody cancels. Ours comes last, because pages skip a cancelled event.
    for (const node of event.composedPath()) {
      const cancel = () =>
        (event.cancelBubble || node === window) && !isFileInput(event.target) && event.preventDefault();
      node.addEventListener("drop", cancel, { signal });
    }
  };
  addEventListener("dragover", (event) => (state.over = event), { capture: true, signal });
  addEventListener("drop", onDrop, { capture: true, signal });
  addEventListener("change", (event) => (state.taken ||= isFileInput(event.target)), { capture: true, signal });
  addEventListener(key + "!", () => (state.taken ||= state.dropped), { signal });
  dropping = state;
}

/** @param {EventTarget | null} target */
function isFileInput(target) {
  return target instanceof HTMLInputElement && target.type === "file";
}

/** Whether the page has asked for the drop, which it does by cancelling `dragover`. */
async function dropIsWanted() {
  if (!dropping?.over) await drawn();
  return Boolean(dropping?.over?.defaultPrevented);
}

async function dropWasTaken() {
  if (!dropping?.taken) await drawn();
  return Boolean(dropping?.taken);
}

/** @param {string} key */
function endDrop(key) {
  dispatchEvent(new Event(key + "."));
  dropping?.stop();
  dropping = null;
}

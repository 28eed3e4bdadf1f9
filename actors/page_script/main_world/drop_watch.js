// Runs in the page's own world for the length of one drop of files, and tells `drops.js` when the page takes them.
//
// Many pages cancel every drop only to keep the browser from opening the file, so a cancelled event proves nothing.

/** @param {string} key */
function watchDrop(key) {
  const real = Object.getOwnPropertyDescriptors(DataTransfer.prototype);
  const names = /** @type {const} */ (["files", "items"]);
  for (const name of names) {
    const get = new Proxy(/** @type {() => unknown} */ (real[name].get), {
      apply(target, self) {
        dispatchEvent(new Event(key + "!"));
        return Reflect.apply(target, self, []);
      },
    });
    Object.defineProperty(DataTransfer.prototype, name, { get });
  }
  const ended = new AbortController();
  const stop = () => {
    if (!ended.signal.aborted)
      for (const name of names) Object.defineProperty(DataTransfer.prototype, name, real[name]);
    ended.abort();
  };
  addEventListener(key + ".", stop, { signal: ended.signal });
  AbortSignal.timeout(125000).onabort = stop;
}

// Runs in the page's own world before its scripts, in the tabs that sessions open.
//
// It keeps a page from opening prompts of the browser's own, which would block the tab's input where no command
// can answer them, and from flooding the browser's process, which all sessions share. Proxies keep the look of
// the functions that they wrap.

function restrain() {
  const { apply } = Reflect;
  const later = setTimeout.bind(window);
  const now = performance.now.bind(performance);

  /** @param {any} real @param {(real: Function, self: any, args: any[]) => unknown} instead */
  const wrapped = (real, instead) => new Proxy(real, { apply: instead });

  /** Returns a function that tells whether one more call is within `count` in `ms`.
   * @param {number} count @param {number} ms */
  function allowance(count, ms) {
    let [since, used] = [0, 0];
    return () => {
      if (now() - since > ms) [since, used] = [now(), 0];
      return ++used <= count;
    };
  }

  // A link such as tel: makes the browser ask whether to open another program.
  /** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (!/^(https?|about|blob|data|file|javascript|chrome[\w-]*):/.test(event.destination.url)) event.preventDefault();
  });
  window.print = wrapped(print, () => {});
  if ("getDisplayMedia" in (window.MediaDevices?.prototype ?? {})) {
    const deny = () => Promise.reject(new DOMException("Permission denied", "NotAllowedError"));
    MediaDevices.prototype.getDisplayMedia = wrapped(MediaDevices.prototype.getDisplayMedia, deny);
  }

  const mayOpen = allowance(40, 10000);
  window.open = wrapped(open, (real, self, args) => (mayOpen() ? apply(real, self, args) : null));

  // Chrome limits how often a page may change its URL, but not its title. Past the limit, the last title is
  // written a moment later, and the page reads it back at once.
  const mayWrite = allowance(100, 1000);
  const title = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(Document.prototype, "title"));
  /** @type {string | null} */
  let waiting = null;
  Object.defineProperty(Document.prototype, "title", {
    get: wrapped(title.get, (real, self) => (self === document ? waiting : null) ?? apply(real, self, [])),
    set: wrapped(title.set, (real, self, args) => {
      if (self !== document || (waiting === null && mayWrite())) return apply(real, self, args);
      if (waiting === null) later(() => (apply(real, self, [waiting]), (waiting = null)), 20);
      waiting = `${args[0]}`;
    }),
  });
}

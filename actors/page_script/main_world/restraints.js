// Runs in the page's own world before its scripts, in the tabs that sessions open.
//
// It keeps a page from opening prompts of the browser's own, which would block the tab's input where no command
// can answer them, and from flooding the browser's process, which all sessions share. Proxies keep the look of
// the functions that they wrap.

/** @param {string} binding The global function that reports a denial. @param {boolean} declinesPasskeys */
function restrain(binding, declinesPasskeys) {
  const page = /** @type {any} */ (window);
  const report = page[binding] ?? (() => {});
  delete page[binding];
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

  /** Wraps a method, if this page has it.
   * @param {any} owner @param {string} name @param {(real: Function, self: any, args: any[]) => unknown} instead */
  function wrap(owner, name, instead) {
    if (owner?.[name]) owner[name] = wrapped(owner[name], instead);
  }

  const mayReport = allowance(20, 1000);
  /** @param {string} name */
  const denied = (name) => mayReport() && report(name);
  /** @param {string} name */
  const decline = (name) => (denied(name), Promise.reject(new DOMException("Permission denied", "NotAllowedError")));

  wrap(page.MediaDevices?.prototype, "getDisplayMedia", () => decline("display-capture"));
  for (const name of declinesPasskeys ? ["get", "create"] : []) {
    // A conditional request only offers to fill in a field, and waits without a prompt.
    wrap(page.CredentialsContainer?.prototype, name, (real, self, args) =>
      args[0]?.publicKey && args[0].mediation !== "conditional" ? decline("passkey") : apply(real, self, args),
    );
  }

  // The browser denies what the session has not granted, and tells only the page.
  /** @type {[any, string, (wanted: any) => string[]][]} */
  const requests = [
    [page.Notification, "requestPermission", () => ["notifications"]],
    [page.PushManager?.prototype, "subscribe", () => ["notifications"]],
    [
      page.MediaDevices?.prototype,
      "getUserMedia",
      (wanted) => [wanted.video && "camera", wanted.audio && "microphone"],
    ],
    [page.Clipboard?.prototype, "read", () => ["clipboard-read"]],
    [page.Clipboard?.prototype, "readText", () => ["clipboard-read"]],
    [page.Navigator.prototype, "requestMIDIAccess", () => ["midi"]],
    [page.StorageManager?.prototype, "persist", () => ["persistent-storage"]],
    [page.IdleDetector, "requestPermission", () => ["idle-detection"]],
    [page, "getScreenDetails", () => ["window-management"]],
  ];
  for (const [owner, name, permissions] of requests) {
    wrap(owner, name, (real, self, args) => {
      const tell = () => permissions(args[0]).filter(Boolean).forEach(denied);
      return apply(real, self, args).then(
        (/** @type {any} */ answer) => ([false, "denied", "default"].includes(answer) && tell(), answer),
        (/** @type {any} */ error) => (error?.name === "NotAllowedError" && tell(), Promise.reject(error)),
      );
    });
  }
  for (const name of ["getCurrentPosition", "watchPosition"]) {
    wrap(page.Geolocation?.prototype, name, (real, self, [found, failed, ...rest]) => {
      /** @param {GeolocationPositionError} error */
      const onError = (error) => (error.code === error.PERMISSION_DENIED && denied("geolocation"), failed?.(error));
      return apply(real, self, [found, onError, ...rest]);
    });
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

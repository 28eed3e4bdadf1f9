// Runs in the page's own world before its scripts, and gives the page its session's clipboard for the browser's.
//
// The browser has one clipboard, which all sessions would share, and which may be its user's. What the page copies
// goes to the driver instead. A paste gets what `input/clipboard.js` has offered, or is blocked.

/** @param {string} key The name of the driver's binding, and of the events that the page script shares with this.
 * @param {boolean} hasUser Whether the browser's clipboard is a person's, who may use this tab too. */
function keepClipboard(key, hasUser) {
  const send = Reflect.get(window, key);
  if (!send) return;
  Reflect.deleteProperty(window, key);
  const { stringify } = JSON;
  const isAgents = () => !hasUser || !dispatchEvent(new Event(key + "?", { cancelable: true }));
  /** @param {string} text @param {string} html */
  const copied = (text, html) => void ((text || html) && send(stringify({ text, html })));
  /** @param {object} target @param {string} name @param {PropertyDescriptor} how */
  const shadow = (target, name, how) => Object.defineProperty(target, name, { configurable: true, ...how });

  /** What the browser would copy.
   * @returns {[string, string]} */
  function selected() {
    let el = document.activeElement;
    while (el?.shadowRoot?.activeElement) el = el.shadowRoot.activeElement;
    const selection = getSelection();
    if (el instanceof HTMLInputElement && el.type === "password") return ["", ""];
    const box = document.createElement("div");
    if (selection?.rangeCount) box.append(selection.getRangeAt(0).cloneContents());
    return [`${selection ?? ""}`, el?.matches("input,textarea") ? "" : box.innerHTML];
  }

  /** The event is cancelled at once, because its handlers could keep it from a later listener. They do not notice.
   * @param {ClipboardEvent} event */
  function onCopy(event) {
    if (!event.isTrusted || !isAgents()) return;
    event.preventDefault();
    if (!dispatchEvent(new Event(key + "-", { cancelable: true }))) return;
    const [data, before] = [new DataTransfer(), selected()];
    let taken = false;
    copied(...before);
    data.setData = (format, text) => {
      DataTransfer.prototype.setData.call(data, format, text);
      taken = true;
      copied(data.getData("text/plain"), data.getData("text/html"));
    };
    shadow(event, "clipboardData", { value: data });
    shadow(event, "preventDefault", { value: () => void (taken = true) });
    shadow(event, "defaultPrevented", { get: () => taken });
    if (event.type === "cut" && before[0]) setTimeout(() => taken || document.execCommand("delete"));
  }
  addEventListener("copy", onCopy, true);
  addEventListener("cut", onCopy, true);

  /** @type {DataTransfer | null} */
  let offered = null;
  /** @param {Event} event */
  const block = (event) => (event.preventDefault(), event.stopImmediatePropagation());
  // A real paste event also leads to the browser's clipboard, so an offer is taken only where that is nobody's.
  if (!hasUser)
    addEventListener(key, (event) => {
      offered = /** @type {ClipboardEvent} */ (event).clipboardData ?? null;
      event.preventDefault();
    });
  /** @param {ClipboardEvent} event */
  function onPaste(event) {
    if (!event.isTrusted || !isAgents()) return;
    if (offered) shadow(event, "clipboardData", { value: offered });
    else block(event);
  }
  addEventListener("paste", onPaste, true);
  // The page script inserts what the page's handlers have left.
  addEventListener("beforeinput", (e) => e.isTrusted && offered && e.inputType === "insertFromPaste" && block(e), true);

  /** @param {string} name @param {(...args: any[]) => Promise<unknown>} instead */
  function replace(name, instead) {
    const methods = /** @type {any} */ (window).Clipboard?.prototype;
    if (!methods) return;
    methods[name] = new Proxy(methods[name], {
      apply: (real, self, args) => (isAgents() ? instead(...args) : Reflect.apply(real, self, args)),
    });
  }
  /** @param {ClipboardItem | undefined} item @param {string} type */
  const part = async (item, type) => (item?.types.includes(type) ? (await item.getType(type)).text() : "");
  replace("writeText", async (text) => copied(`${text}`, ""));
  replace("write", async ([item]) => copied(await part(item, "text/plain"), await part(item, "text/html")));

  /** The driver answers with null unless the session has granted the permission.
   * @returns {Promise<string>} */
  function read() {
    return new Promise((resolve, reject) => {
      const answer = (/** @type {any} */ { detail }) =>
        detail === null ? reject(new DOMException("Read permission denied.", "NotAllowedError")) : resolve(detail);
      addEventListener(key + "!", answer, { once: true });
      send("null");
    });
  }
  replace("readText", read);
  replace("read", async () => [new ClipboardItem({ "text/plain": await read() })]);
}

// Filling fields: check, focus and select before the text is sent, and read back afterwards.

/** Inputs that take no typing, and the form of their values.
 * @type {Map<string, string>} */
const SET_DIRECTLY = new Map(
  Object.entries({
    date: "YYYY-MM-DD",
    time: "HH:MM or HH:MM:SS",
    "datetime-local": "YYYY-MM-DDTHH:MM",
    month: "YYYY-MM",
    week: "YYYY-Www",
    color: "#rrggbb",
    range: "a number",
  }),
);
const TYPED_INPUTS = words("email number password search tel text url");

/** @type {{el: HTMLElement, before: string, until: number, timer: number, stray: boolean} | null} */
let filling = null;

/** @param {Element} el */
function takesText(el) {
  if (el instanceof HTMLInputElement) return TYPED_INPUTS.has(el.type) || SET_DIRECTLY.has(el.type);
  return el instanceof HTMLTextAreaElement || (el instanceof HTMLElement && el.isContentEditable);
}

/** A label, or a component around exactly one such element, stands for it.
 * @param {Element} el @param {(el: Element) => unknown} test */
function innerControl(el, test) {
  if (test(el)) return el;
  if (el instanceof HTMLLabelElement && el.control && test(el.control)) return el.control;
  const inside = queryDeep("input,textarea,select,[contenteditable],[role]", el).filter(
    (at) => test(at) && isUsable(at),
  );
  return inside.length === 1 ? inside[0] : null;
}

/** The element, or what the selector finds in its place if the page has rebuilt it.
 * @param {Element} el @param {Target} target @param {(el: Element) => unknown} test */
function successor(el, target, test) {
  if (el.isConnected) return el;
  const found = typeof target === "number" ? [] : matchesOf(target);
  return found.length === 1 ? innerControl(found[0], test) : null;
}

/** @param {Element} el */
function rawValue(el) {
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return el.value;
  return visibleText(el)
    .replaceAll("\xa0", " ")
    .replace(/[\ufeff\u200b]/g, "")
    .replace(/\n+$/, "");
}

/** @param {Element} el */
function announceChange(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Tried on a copy, so that a value the field would refuse leaves it untouched.
 * @param {HTMLInputElement} input @param {string} value */
function requireFormat(input, value) {
  const copy = /** @type {HTMLInputElement} */ (input.cloneNode());
  copy.value = value;
  const { type } = input;
  const fits =
    type === "color"
      ? /^#[\da-f]{6}$/i.test(value)
      : type === "range"
        ? value !== "" && Number(copy.value) === Number(value)
        : copy.value || !value;
  if (fits) return;
  const range = type === "range" ? ` from ${input.min || 0} to ${input.max || 100} in steps of ${input.step || 1}` : "";
  const format = (SET_DIRECTLY.get(type) ?? "a number") + range;
  throw refuse(input, "element_action_failed", `takes ${format}. It is unchanged.`, false, { format });
}

/** Text that arrives after the focus has moved would go into another field.
 * @param {Event} event */
function watchTyping(event) {
  if (!filling || !event.isTrusted || performance.now() > filling.until) return;
  const focused = focusedElement();
  if (focused && (holds(filling.el, focused) || holds(focused, filling.el))) return;
  filling.stray = true;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Element} el */
function takeFocus(el) {
  const host = /** @type {HTMLElement} */ (
    el instanceof HTMLElement && el.isContentEditable ? nearest(el, isEditingHost) : el
  );
  touch(el);
  let had = false;
  const note = () => (had = true);
  addEventListener("focus", note, true);
  if (focusedElement() !== host) host.focus();
  removeEventListener("focus", note, true);
  const focused = focusedElement();
  if (focused && holds(host, focused)) return;
  const holder = focused && focused !== document.body ? `; ${mention(focused)} has it` : "";
  throw refuse(el, "element_action_failed", `does not ${had ? "keep" : "take"} the focus${holder}.`, !had, {
    reason: "focus",
  });
}

/** @param {Target} target */
function editableField(target) {
  const given = resolveVisible(target);
  const el = /** @type {HTMLElement | null} */ (innerControl(given, takesText));
  if (!el) {
    const instead =
      given.localName === "select"
        ? "select_option"
        : checkedState(given) !== null
          ? "check"
          : given.matches("[type=file]")
            ? "upload"
            : "click";
    throw refuse(given, "element_action_failed", `takes no text. Use \`${instead}\`.`);
  }
  requireEnabled(el);
  if (isReadonly(el)) throw refuse(el, "element_action_failed", "is read-only.", true, { reason: "readonly" });
  return el;
}

/** @param {Target} target @param {string} value Given only to inputs that check or set it here.
 * @returns {Promise<{element: ReturnType<typeof identify>, secret: boolean, name: string, send: "text" | "delete" | null}>} */
async function beginFill(target, value) {
  const el = editableField(target);
  const input = el instanceof HTMLInputElement;
  if (input && (SET_DIRECTLY.has(el.type) || el.type === "number")) requireFormat(el, value.trim());
  const element = identify(el);
  const secret = isSecret(el);
  if (secret) noteSecret(value);
  takeFocus(el);
  const before = rawValue(el);
  filling = { el, before, until: performance.now() + GUARD_MS, timer: newestTimer(), stray: false };
  if (input && SET_DIRECTLY.has(el.type)) {
    el.value = value.trim();
    announceChange(el);
    return { element, secret, name: el.getAttribute("name") ?? "", send: null };
  }
  if (input || el instanceof HTMLTextAreaElement) el.select();
  else {
    // An editor with its own model learns of the selection from an event, and may first set its own on focus.
    await nextFrame();
    getSelection()?.selectAllChildren(el);
    await Promise.race([
      new Promise((resolve) => document.addEventListener("selectionchange", resolve, { once: true })),
      pause(50),
    ]);
    await nextFrame();
  }
  addEventListener("beforeinput", watchTyping, true);
  return {
    element,
    secret,
    name: el.getAttribute("name") ?? "",
    send: value ? "text" : before || /** @type {HTMLInputElement} */ (el).validity?.badInput ? "delete" : null,
  };
}

/** @param {Target} target @param {string} value */
async function endFill(target, value) {
  removeEventListener("beforeinput", watchTyping, true);
  if (!filling) throw new Refusal("element_action_failed", "The page changed while the field was being filled.");
  const { el: filled, before, stray, timer } = filling;
  filling = null;
  if (stray)
    throw refuse(filled, "element_action_failed", "lost the focus before the text arrived; nothing was typed.", true);
  // A page may put its own state back from a timer, and an editor by the next frame.
  if (filled.isContentEditable) await nextFrame();
  else if (newestTimer() > timer + 1) await pause();
  const el = successor(filled, target, takesText);
  if (!(el instanceof HTMLElement)) return {};
  const stuck = rawValue(el);
  const exact = el.isContentEditable ? squeeze(stuck) === squeeze(value) : stuck === value.replaceAll("\r\n", "\n");
  const report = isSecret(el) ? { exact } : { value: stuck, exact };
  // A mask or a length limit may turn the text into what was there already.
  const bare = (/** @type {string} */ text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const limited = stuck.length === /** @type {HTMLInputElement} */ (el).maxLength && value.startsWith(stuck);
  const reformatted = bare(value) === bare(stuck) || limited;
  if (!exact && (value && !stuck ? true : stuck === before && !reformatted)) {
    const holding = "value" in report ? ` It holds ${JSON.stringify(clip(stuck, 200))}.` : "";
    throw refuse(el, "element_action_failed", `discarded the text.${holding}`, false, report);
  }
  return report;
}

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
const OPENS_ON_PRESS = "[role=combobox],[aria-haspopup],[onmousedown],[onpointerdown],[onclick]";
const TYPED_INPUTS = words("email number password search tel text url");

/** @type {{el: HTMLElement, before: string, until: number, timer: number, stray: boolean, again: boolean} | null} */
let filling = null;

/** @param {Element} el */
function takesText(el) {
  if (el instanceof HTMLInputElement) return TYPED_INPUTS.has(el.type) || SET_DIRECTLY.has(el.type);
  return el instanceof HTMLTextAreaElement || (el instanceof HTMLElement && el.isContentEditable) || isKeyCatcher(el);
}

/** The element that passes the test: `el` itself, its label's control, or the only such one in it. Else null.
 * @param {Element} el @param {(el: Element) => unknown} test */
function innerControl(el, test) {
  if (test(el)) return el;
  if (el instanceof HTMLLabelElement && el.control && test(el.control)) return el.control;
  const inside = queryDeep("input,textarea,select,[contenteditable],[role]", el).filter(
    (at) => test(at) && (isUsable(at) || (isKeyCatcher(at) && at.checkVisibility())),
  );
  // An editor may have a second, read-only field for input methods.
  const writable = inside.length > 1 && inside.some(isKeyCatcher) ? inside.filter((at) => !isReadonly(at)) : inside;
  return writable.length === 1 ? writable[0] : null;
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
  // `innerText` would count an empty line twice.
  const text = isLined(el)
    ? [...el.children].map((line) => visibleText(line).replace(/\n$/, "")).join("\n")
    : visibleText(el).replace(/\n+$/, "");
  return text.replaceAll("\xa0", " ").replace(/[\ufeff\u200b]/g, "");
}

/** @param {Element} el */
function announceChange(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Refuse a value that the input cannot hold. It is tried on a copy, so that the input stays untouched.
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

/** Block text that arrives after the focus has moved, because it would go into another field.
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
  // An element of plain XML has no `focus`.
  if (focusedElement() !== host) host.focus?.();
  removeEventListener("focus", note, true);
  const focused = focusedElement();
  if (focused && holds(host, focused)) return;
  const holder = focused && focused !== document.body ? `; ${mention(focused)} has it` : "";
  throw refuse(el, "element_action_failed", `does not ${had ? "keep" : "take"} the focus${holder}.`, !had, {
    reason: "focus",
  });
}

/** Like `resolveVisible`, but an editor's key catcher may have no size.
 * @param {Target} target */
function resolveField(target) {
  const el = typeof target === "number" ? resolve(target) : null;
  return el && isKeyCatcher(el) && el.checkVisibility() ? el : resolveVisible(target);
}

/** @param {Target} target */
function editableField(target) {
  const given = resolveField(target);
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
  // Some fields are read-only until they have the focus, to keep the browser from filling them.
  if (isReadonly(el)) el.focus({ preventScroll: true });
  if (isReadonly(el)) throw refuse(el, "element_action_failed", "is read-only.", true, { reason: "readonly" });
  return el;
}

/** Where to press a text field that lacks the focus. Null if a press is not possible, or would do something else too.
 * @param {Target} target */
function aimAtField(target) {
  const el = innerControl(resolveField(target), takesText);
  if (!el || holds(el, focusedElement()) || isKeyCatcher(el) || isDisabled(el) || isReadonly(el)) return null;
  if (el instanceof HTMLInputElement && !TYPED_INPUTS.has(el.type)) return null;
  if (!touchesViewport(el.getBoundingClientRect())) el.scrollIntoView({ block: "center", behavior: "instant" });
  for (const point of pointsOn(el)) {
    const hit = elementAt(point.x, point.y);
    if (!holds(el, hit) || intervenes(el, hit)) continue;
    arm(el);
    const opens = el.closest(OPENS_ON_PRESS) !== null;
    return { ...point, blurs: false, hit: identify(el), opens };
  }
  return null;
}

/** @typedef {"text" | "delete" | "paste" | "slider" | "cell" | "boxes" | "press" | null} Sending */

/** @param {Element} el @param {Sending} send */
function fillBegun(el, send) {
  return { element: identify(el), secret: isSecret(el), name: el.getAttribute("name") ?? "", send };
}

/** @param {Target} target @param {string} value Given only to inputs that check or set it here.
 * @param {boolean} byPaste Inserting it did not work.
 * @param {boolean} unpressed Then do nothing if a listener that the last snapshot has found would hear a press. */
async function beginFill(target, value, byPaste, unpressed) {
  disarm();
  const widget = widgetToFill(resolveField(target), value);
  if (widget) return widget;
  const el = editableField(target);
  if (unpressed && (el.closest(OPENS_ON_PRESS) || nearest(el, (at) => listening.has(at))))
    return fillBegun(el, "press");
  const input = el instanceof HTMLInputElement;
  if (input && (SET_DIRECTLY.has(el.type) || el.type === "number")) requireFormat(el, value.trim());
  const begun = fillBegun(el, null);
  if (begun.secret) noteSecret(value);
  takeFocus(el);
  if (input && el.type === "range") return fillBegun(el, "slider");
  if (isKeyCatcher(el) && (await copySelection()) === null)
    throw refuse(
      el,
      "element_action_failed",
      "passes keys on, and its text cannot be read. Use `paste` or `key_type`.",
    );
  const before = rawValue(el);
  filling = { el, before, until: performance.now() + GUARD_MS, timer: newestTimer(), stray: false, again: byPaste };
  const sending = (/** @type {Sending} */ send) => ({ ...begun, send });
  if (input && SET_DIRECTLY.has(el.type)) {
    el.value = value.trim();
    announceChange(el);
    return begun;
  }
  // An editor may set its own selection when it gets the focus.
  if (el.isContentEditable) await nextFrame();
  if (el.isContentEditable) await selectAndWait(() => hidesText(el) || getSelection()?.selectAllChildren(el));
  else if (!isKeyCatcher(el)) /** @type {HTMLInputElement} */ (el).select();
  addEventListener("beforeinput", watchTyping, true);
  // An editor indents lines that are typed, and takes a paste as it is.
  if (!input && (byPaste || value.includes("\n") || hidesText(el))) return sending("paste");
  return sending(value ? "text" : before || /** @type {HTMLInputElement} */ (el).validity?.badInput ? "delete" : null);
}

/** @param {string} text */
function bare(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** Whether a page has only put the value into its own form, as a mask does. It may add to it, and drop nothing.
 * @param {string} value @param {string} stuck @param {string} before */
function isReformatted(value, stuck, before) {
  const [asked, held, old] = [value, stuck, before].map(bare);
  // A page may write a number with either sign for its point. Losing the point or the minus makes it another.
  const numbers = [stuck.replace(/[^\d.-]/g, ""), stuck.replace(/[^\d,-]/g, "").replace(",", ".")];
  if (value.trim() && numbers.some((number) => Number(number || NaN) === Number(value))) return true;
  if (/^(-\d+|-?\d*\.\d+)$/.test(value.trim())) return false;
  if (asked === held) return Boolean(stuck) || !value.trim();
  // A digit before an amount makes it another. A telephone number is longer, and may get its country's code.
  if (/^\d{1,6}$/.test(value.trim()) && /^-?[\d.,]+$/.test(stuck.trim())) return false;
  // A mask's fixed start, such as "+1 (", is no old text.
  const isTemplate = old.length <= 3 && old !== before.toLowerCase();
  if (old && !isTemplate && stuck.includes(before) && !value.includes(before)) return false;
  if (asked && stuck === before) return false;
  // It may put a code in front, a unit behind, and zeros before the parts of a date.
  const unpadded = (/** @type {string} */ text) => bare(text.replace(/\b0+(?=\d)/g, ""));
  return (
    held.endsWith(asked) ||
    (held.startsWith(asked) && !/\d/.test(held.slice(asked.length))) ||
    unpadded(stuck) === unpadded(value)
  );
}

/** @param {Target} target @param {string} value @param {string | null} whole The text, if its editor has told it. */
async function endFill(target, value, whole) {
  removeEventListener("beforeinput", watchTyping, true);
  if (!filling) throw new Refusal("element_action_failed", "The page changed while the field was being filled.");
  const { el: filled, before, stray, timer, again } = filling;
  filling = null;
  if (stray)
    throw refuse(filled, "element_action_failed", "lost the focus before the text arrived; nothing was typed.", true);
  // A page may put its own state back from a timer, and an editor by the next frame.
  if (filled.isContentEditable) await nextFrame();
  else if (newestTimer() > timer + 1) await pause();
  const el = successor(filled, target, takesText);
  if (!(el instanceof HTMLElement)) return {};
  if (whole === null && showsAPart(el))
    throw refuse(
      el,
      "element_action_failed",
      "was given the text, but shows only a part, so it is not known to hold it.",
    );
  const [stuck, asked] = [whole ?? rawValue(el), value.replaceAll("\r\n", "\n")];
  // Rich text has its own space between blocks.
  const isRich = el.isContentEditable && whole === null && !(isLined(el) && /pre|break/.test(styleOf(el).whiteSpace));
  const exact = isRich ? squeeze(stuck) === squeeze(asked) : stuck === asked;
  const report = isSecret(el) ? { exact } : { value: stuck, exact };
  const limited = stuck.length === /** @type {HTMLInputElement} */ (el).maxLength && asked.startsWith(stuck);
  // In several lines of plain text, the space and the signs count too.
  const strict = whole !== null || (!isRich && !(el instanceof HTMLInputElement) && asked.includes("\n"));
  if (exact || limited || (strict ? stuck.trim() === asked.trim() : isReformatted(asked, stuck, before))) return report;
  const discarded = !stuck || (stuck === before && !again);
  const holding = "value" in report ? ` It holds ${JSON.stringify(clip(stuck, 200))}.` : "";
  const details = { ...report, ...(!discarded && !(el instanceof HTMLInputElement) && { reason: "mangled" }) };
  throw refuse(
    el,
    "element_action_failed",
    `${discarded ? "discarded" : "changed"} the text.${holding}`,
    false,
    details,
  );
}

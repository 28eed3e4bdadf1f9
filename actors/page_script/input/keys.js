// Before and after keys: where they will go, and what they left there.

/** @type {{el: Element, before: string | null} | null} */
let typing = null;
let sawInput = false;

/** How many timers and frames the page had asked for before the last key, and what had the focus then.
 * @type {{timers: number, frames: number, focused: Element | null}} */
let beforeKey = { timers: 0, frames: 0, focused: null };

// How long a key's timers get, and how long a box that is full gets to pass the focus on.
const KEY_TIMERS_MS = 20;
const PASS_ON_MS = 150;

function markKey() {
  const [timer, frame] = timerMark();
  beforeKey = { timers: timer - ours.timers, frames: frame - ours.frames, focused: focusedElement() };
}

/** Wait for what the last key has put off to a timer or a frame. A person's next key comes no sooner either.
 * @param {boolean} hurried Wait only for a box that is full, because a long text would take too long. */
async function keyTaken(hurried) {
  const before = beforeKey;
  markKey();
  const [timed, framed] = [beforeKey.timers > before.timers, beforeKey.frames > before.frames];
  const el = before.focused;
  const full = el instanceof HTMLInputElement && el.maxLength > 0 && el.value.length >= el.maxLength;
  if (!(timed || framed) || (hurried && !full)) return;
  await Promise.all([timed && pause(KEY_TIMERS_MS), framed && nextFrame()]);
  const until = performance.now() + PASS_ON_MS;
  while (full && timed && focusedElement() === el && performance.now() < until) await pause(5);
  markKey();
}

function noteInput() {
  sawInput = true;
}

/** @param {Target} target @param {boolean} forText Refuse what cannot take text, and put the caret at the end.
 * @param {boolean} pressed The mouse has just given it the focus, and put the caret where it came down. */
function focusOn(target, forText, pressed) {
  disarm();
  const given = resolveField(target);
  const el = innerControl(given, takesText) ?? given;
  if (forText && (takesText(el) || /^(button|link|checkbox|radio|switch)$/.test(roleOf(el)))) editableField(target);
  requireEnabled(el);
  const had = !pressed && holds(el, focusedElement());
  takeFocus(el);
  if (had || !forText || !takesText(el) || isKeyCatcher(el)) return identify(el);
  if (!(el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)) {
    getSelection()?.selectAllChildren(el);
    getSelection()?.modify("move", "forward", "documentboundary");
  } else if (el.selectionStart !== null) el.setSelectionRange(el.value.length, el.value.length);
  else if (!SET_DIRECTLY.has(el.type)) {
    // An email or number field has no selection to set, but a new value puts the caret at its end.
    const { value } = el;
    el.value = "";
    el.value = value;
  }
  return identify(el);
}

/** What has the focus here. If that is a frame, its id. */
function beginKeys() {
  const el = focusedElement();
  if (el) touch(el);
  sawInput = false;
  addEventListener("input", noteInput, { capture: true, once: true });
  typing =
    (el && el !== document.body) || (el && takesText(el)) ? { el, before: takesText(el) ? rawValue(el) : null } : null;
  if (el && roleOf(el) === "iframe") return { frameId: frameIds.get(el) ?? "" };
  expectInput();
  markKey();
  return typing
    ? { element: identify(typing.el), secret: isSecret(typing.el), name: typing.el.getAttribute("name") ?? "" }
    : {};
}

/** @param {boolean} mustChange Text was typed, so a field that is as it was has discarded it.
 * @param {boolean} empty Nothing was sent. */
async function endKeys(mustChange, empty) {
  const last = typing;
  typing = null;
  if (last) await keyTaken(false);
  await (last?.el instanceof HTMLElement && last.el.isContentEditable ? nextFrame() : pause());
  await requireInput(empty || (last !== null && last.before !== null && rawValue(last.el) !== last.before));
  if (!last || last.before === null) return {};
  const value = rawValue(last.el);
  if (isSecret(last.el)) noteSecret(value);
  const report = isSecret(last.el) ? {} : { value, ...(showsAPart(last.el) && { partial: true }) };
  // A date is empty until its last part is typed, and a field that passes the focus on has used the keys.
  const stayed = focusedElement() === last.el && !SET_DIRECTLY.has(/** @type {HTMLInputElement} */ (last.el).type);
  if (mustChange && stayed && value === last.before && !sawInput && !isKeyCatcher(last.el))
    throw refuse(last.el, "element_action_failed", "took none of the keys.", false, report);
  return report;
}

function focusedFrame() {
  const el = focusedElement();
  return el && frameIds.get(el);
}

/** Insert text at the focus, for a browser with no command of its own for that.
 * @param {string} text */
function insertText(text) {
  // The command sends no `beforeinput`, which is where a field with a model of its own takes its text.
  const init = { inputType: "insertText", data: text, bubbles: true, cancelable: true, composed: true };
  if (focusedElement()?.dispatchEvent(new InputEvent("beforeinput", init)) !== false)
    document.execCommand("insertText", false, text);
}

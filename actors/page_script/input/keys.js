// Before and after keys: where they will go, and what they left there.

/** @type {{el: Element, before: string | null} | null} */
let typing = null;
let sawInput = false;

function noteInput() {
  sawInput = true;
}

/** @param {Target} target @param {boolean} forText Refuse what cannot take text, and put the caret at the end. */
function focusOn(target, forText) {
  const given = resolveVisible(target);
  const el = innerControl(given, takesText) ?? given;
  if (forText && (takesText(el) || /^(button|link|checkbox|radio|switch)$/.test(roleOf(el)))) editableField(target);
  requireEnabled(el);
  const had = holds(el, focusedElement());
  takeFocus(el);
  if (had || !forText || !takesText(el)) return identify(el);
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
  return typing
    ? { element: identify(typing.el), secret: isSecret(typing.el), name: typing.el.getAttribute("name") ?? "" }
    : {};
}

/** @param {boolean} mustChange Text was typed, so a field that is as it was has discarded it.
 * @param {boolean} empty Nothing was sent. */
async function endKeys(mustChange, empty) {
  const last = typing;
  typing = null;
  await (last?.el instanceof HTMLElement && last.el.isContentEditable ? nextFrame() : pause());
  await requireInput(empty || (last !== null && last.before !== null && rawValue(last.el) !== last.before));
  if (!last || last.before === null) return {};
  const value = rawValue(last.el);
  if (isSecret(last.el)) noteSecret(value);
  const report = isSecret(last.el) ? {} : { value };
  // A date is empty until its last part is typed, and a field that passes the focus on has used the keys.
  const stayed = focusedElement() === last.el && !SET_DIRECTLY.has(/** @type {HTMLInputElement} */ (last.el).type);
  if (mustChange && stayed && value === last.before && !sawInput)
    throw refuse(last.el, "element_action_failed", "took none of the keys.", false, report);
  return report;
}

function focusedFrame() {
  const el = focusedElement();
  return el && frameIds.get(el);
}

/** For a browser with no command of its own for this.
 * @param {string} text */
function insertText(text) {
  document.execCommand("insertText", false, text);
}

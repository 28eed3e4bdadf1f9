// Things that `fill` sets besides plain fields: sliders, grid cells, and codes that are split over several boxes.

/** @param {Element} el */
function isAriaSlider(el) {
  return !(el instanceof HTMLInputElement) && roleOf(el) === "slider";
}

/** @param {Element} el */
function isGridCell(el) {
  return /^(grid)?cell$/.test(roleOf(el)) && el.closest("[role=grid],[role=treegrid]") !== null;
}

/** The row of one-character boxes that the element is, or is the first of. Empty if there is none.
 * @param {Element} el @returns {HTMLInputElement[]} */
function codeBoxes(el) {
  const isBox = (/** @type {Element} */ at) =>
    at instanceof HTMLInputElement && TYPED_INPUTS.has(at.type) && (at.maxLength === 1 || at.size === 1);
  if (el instanceof HTMLInputElement && !isBox(el)) return [];
  const inputsIn = (/** @type {Element} */ at) => [...at.querySelectorAll("input")].filter(isVisible);
  const row = isBox(el) ? nearest(el, (at) => inputsIn(at).length > 1) : el;
  const boxes = row ? inputsIn(row) : [];
  const from = isBox(el) ? boxes.indexOf(/** @type {HTMLInputElement} */ (el)) : 0;
  const end = boxes.findIndex((box, index) => index >= from && !isBox(box));
  const run = boxes.slice(from, end < 0 ? undefined : end);
  return run.length > 1 ? run : [];
}

/** Say which of these the element is, or null for a plain field.
 * @param {Element} given @param {string} value */
function widgetToFill(given, value) {
  const boxes = given instanceof HTMLInputElement && [...value].length < 2 ? [] : codeBoxes(given);
  if (boxes.length) {
    if ([...value].length > boxes.length)
      throw refuse(given, "element_action_failed", `takes ${boxes.length} characters. It is unchanged.`);
    const secret = isSecret(boxes[0]);
    if (secret) noteSecret(value);
    return { ...fillBegun(boxes[0], "boxes"), boxes: boxes.map((box) => identify(box).ref) };
  }
  if (innerControl(given, takesText)) return null;
  if (isGridCell(given)) return fillBegun(given, "cell");
  const slider = innerControl(given, isAriaSlider);
  if (!slider) return null;
  requireEnabled(slider);
  const [min, max] = [Number(slider.ariaValueMin ?? 0), Number(slider.ariaValueMax ?? 100)];
  if (!value.trim() || !(Number(value) >= min && Number(value) <= max))
    throw refuse(slider, "element_action_failed", `takes a number from ${min} to ${max}. It is unchanged.`);
  takeFocus(slider);
  return fillBegun(slider, "slider");
}

/** A slider's number, once the page has taken the last key.
 * @param {Target} target */
async function sliderValue(target) {
  await nextFrame();
  const el = resolve(target);
  return Number(el instanceof HTMLInputElement ? el.value : el.ariaValueNow);
}

/** Put a native slider one step beside a value. Returns the key that takes it there, or null for any other slider.
 * @param {Target} target @param {number} wanted @param {boolean} announce Tell a page that keeps its own value. */
async function placeBeside(target, wanted, announce) {
  const el = resolve(target);
  if (!(el instanceof HTMLInputElement)) return null;
  const [min, max] = [Number(el.min || 0), Number(el.max || 100)];
  const step = el.step === "any" ? (max - min) / 100 : Number(el.step) || 1;
  const fromBelow = wanted - step >= min;
  el.value = (fromBelow ? wanted - step : wanted + step).toPrecision(15);
  if (announce) (announceChange(el), await nextFrame());
  return fromBelow ? "ArrowUp" : "ArrowDown";
}

/** Some pages save a native slider only when the mouse lets go of it. A real press would move it.
 * @param {Target} target */
function releaseSlider(target) {
  const el = resolve(target);
  if (!(el instanceof HTMLInputElement)) return;
  el.dispatchEvent(new PointerEvent("pointerup", { bubbles: true, composed: true }));
  el.dispatchEvent(new MouseEvent("mouseup", { bubbles: true, composed: true }));
}

/** @param {Target} target */
function boxIsFilled(target) {
  return rawValue(resolve(target)) !== "";
}

/** Focus a box and select its character.
 * @param {Target} target */
function selectBox(target) {
  const box = /** @type {HTMLInputElement} */ (editableField(target));
  takeFocus(box);
  box.select();
  markKey();
}

/** Whether these boxes spell the code. Null if the page has taken them away, as it does with a whole code.
 * @param {number[]} numbers @param {string} code */
function boxesHold(numbers, code) {
  const boxes = numbers.map((number) => refsByNumber.get(number)?.element.deref());
  if (!boxes.every((box) => box?.isConnected)) return null;
  const held = boxes.map((box) => rawValue(/** @type {Element} */ (box))).join("");
  const first = /** @type {Element} */ (boxes[0]);
  const report = { ...(!isSecret(first) && { value: held }), exact: held === code };
  if (bare(held) === bare(code)) return report;
  throw refuse(first, "element_action_failed", "and the boxes after it did not keep the code.", false, report);
}

/** @type {{el: Element, before: string, editor?: Element} | null} */
let editedCell = null;

/** @param {Target} target */
function noteCell(target) {
  const el = resolve(target);
  editedCell = { el, before: squeeze(visibleText(el)) };
}

/** The field that a double click has opened for the cell.
 * @param {number} ms */
async function cellEditor(ms) {
  const [{ el }, until] = [/** @type {NonNullable<typeof editedCell>} */ (editedCell), performance.now() + ms];
  // An editor may be drawn over the cell and not in it.
  const covers = (/** @type {Element} */ field) => {
    const [a, b] = [el.getBoundingClientRect(), field.getBoundingClientRect()];
    return holds(el, field) || (a.left < b.right && b.left < a.right && a.top <= b.bottom && b.top <= a.bottom);
  };
  for (;;) {
    const focused = focusedElement();
    const list = innerControl(el, (at) => at !== el && (at instanceof HTMLSelectElement || isListControl(at)));
    const field = list ?? (focused && (takesText(focused) || isListControl(focused)) && covers(focused) && focused);
    if (field && field !== el) {
      Object.assign(editedCell ?? {}, { editor: field });
      return { ...identify(field), isList: field === list || isListControl(field) };
    }
    if (performance.now() > until) throw refuse(el, "element_action_failed", "opened no editor at a double click.");
    await nextChange();
  }
}

function cellIsOpen() {
  return editedCell?.editor?.checkVisibility() ?? false;
}

/** Wait until the editor has closed and the cell shows the value.
 * @param {string} value @param {number} ms */
async function endCell(value, ms) {
  const { el, before } = /** @type {NonNullable<typeof editedCell>} */ (editedCell);
  const until = performance.now() + ms;
  for (;;) {
    await nextFrame();
    if (!el.isConnected) return {};
    const shown = squeeze(visibleText(el));
    const report = { value: shown, exact: shown === squeeze(value) };
    const editing = cellIsOpen() && holds(el, editedCell?.editor ?? null);
    if (!editing && (report.exact || isReformatted(value, shown, before))) return report;
    const problem = editing ? "did not accept the value; its editor is still open." : `shows ${quoted(shown)}.`;
    if (performance.now() > until) throw refuse(el, "element_action_failed", problem, false, report);
  }
}

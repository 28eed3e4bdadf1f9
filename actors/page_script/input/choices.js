// Checkboxes, selects and file inputs.

/** The element of the action that is under way, kept for reading back even if the page removes it.
 * @type {Element | null} */
let chosen = null;

/** @param {Target} target @param {boolean} wanted */
function beginCheck(target, wanted) {
  const given = resolveVisible(target);
  const el = innerControl(given, (at) => checkedState(at) !== null);
  if (!el) throw refuse(given, "element_action_failed", "is not a checkbox, radio button or switch.");
  const done = checkedState(el) === wanted;
  if (!done && !wanted && roleOf(el).endsWith("radio")) {
    throw refuse(el, "element_action_failed", "is a radio button. Check another of its group instead.");
  }
  chosen = el;
  return { element: identify(el), done };
}

/** Wait until the checkbox has the wanted state. A page may ask its server before it shows that.
 * @param {Target} target @param {boolean} wanted @param {number} ms */
async function endCheck(target, wanted, ms) {
  const until = performance.now() + ms;
  const el = /** @type {Element} */ (chosen);
  const now = () => successor(el, target, (at) => checkedState(at) !== null) ?? el;
  while (checkedState(now()) !== wanted) {
    const problem = `was clicked, and is still ${wanted ? "unchecked" : "checked"}.`;
    if (performance.now() > until) throw refuse(now(), "state_mismatch", problem, false, { checked: !wanted });
    await nextChange();
  }
}

/** @param {HTMLSelectElement} select @param {string} wanted */
function optionFor(select, wanted) {
  const options = [...select.options];
  const label = (/** @type {HTMLOptionElement} */ option) => squeeze(option.label);
  const option =
    // The label comes first, because a snapshot shows only that.
    options.find((each) => label(each) === squeeze(wanted)) ??
    options.find((each) => each.value === wanted) ??
    options.find((each) => label(each).toLowerCase() === squeeze(wanted).toLowerCase());
  if (option && !option.matches(":disabled")) return option;
  const known = options.slice(0, OPTIONS_SHOWN).map(label);
  const problem = option
    ? `has the option ${quoted(wanted)} disabled.`
    : `has no option ${quoted(wanted)}. It has ${known.map(quoted).join(", ")}.`;
  throw refuse(select, "element_action_failed", problem, true, { options: known });
}

/** @param {Element} group */
function radiosIn(group) {
  return queryDeep("input[type=radio],[role=radio]", group).filter(isUsable);
}

/** @param {Element} group @param {string} wanted */
function radioFor(group, wanted) {
  const found = rowsCalled(radiosIn(group), wanted);
  if (found.length === 1) return identify(found[0]);
  const options = radiosIn(group).map((radio) => nameOf(radio, "radio"));
  const problem = `has ${found.length || "no"} options ${quoted(wanted)}. It shows ${options.map(quoted).join(", ")}.`;
  throw refuse(group, "element_action_failed", problem, false, { options });
}

/** A native select's list is drawn outside the page, so this sets it and sends the events itself.
 * @param {Target} target @param {string[]} wanted @param {boolean} cascade */
async function selectOption(target, wanted, cascade) {
  const given = resolveVisible(target);
  const select = /** @type {HTMLSelectElement | null} */ (innerControl(given, (at) => at instanceof HTMLSelectElement));
  if (!select) {
    const isPlain = !cascade && wanted.length === 1 && !innerControl(given, isListControl);
    if (isPlain && isGridCell(given)) return { element: identify(given), cell: true };
    if (isPlain && radiosIn(given).length > 1) return { element: identify(given), radio: radioFor(given, wanted[0]) };
    return { element: beginList(given, target) };
  }
  if (cascade) throw refuse(select, "element_action_failed", "has no levels. Give `value` instead of `path`.");
  requireEnabled(select);
  if (isInert(select))
    throw refuse(select, "element_covered", "is inert, as what lies behind a modal dialog is.", true);
  if (wanted.length !== 1 && !select.multiple)
    throw refuse(select, "element_action_failed", "takes exactly one option.");
  const options = wanted.map((each) => optionFor(select, each));
  const element = identify(select);
  select.focus();
  for (const option of select.options) option.selected = options.includes(option);
  chosen = select;
  return { element, values: options.map((option) => option.value) };
}

/** Send a native select's events, and read it back. It is a call of its own, because a handler may open a dialog or
 * leave the page.
 * @param {Target} target @param {string[]} values */
async function commitSelection(target, values) {
  const el = /** @type {Element} */ (chosen);
  announceChange(el);
  await pause();
  const select = successor(el, target, (at) => at instanceof HTMLSelectElement);
  if (!(select instanceof HTMLSelectElement)) return {};
  const stuck = [...select.selectedOptions];
  const report = { values: stuck.map((option) => option.value), labels: stuck.map((option) => squeeze(option.label)) };
  if (stuck.length === new Set(values).size && report.values.every((value) => values.includes(value))) return report;
  throw refuse(
    select,
    "state_mismatch",
    `went back to ${report.labels.map(quoted).join(", ") || "nothing"}.`,
    false,
    report,
  );
}

/** @param {Target} target @param {number} count */
function fileInput(target, count) {
  const given = resolve(target);
  const inside = queryDeep("input[type=file]", given);
  const input = [given, /** @type {HTMLLabelElement} */ (given).control, inside.length === 1 ? inside[0] : null].find(
    isFileInput,
  );
  if (!input) {
    if (takesText(given)) throw refuse(given, "element_action_failed", "is not a file input.");
    return { element: identify(given), chooser: true };
  }
  requireEnabled(input);
  if (count > 1 && !input.hasAttribute("multiple")) throw refuse(input, "element_action_failed", "takes one file.");
  return { element: identify(input), chooser: false };
}

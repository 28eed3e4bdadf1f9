// Whole forms: what kind each field is, and whether it still holds what it was given.

/** @param {Target} target @returns {"check" | "select" | "fill"} */
function kindOfField(target) {
  const given = resolveField(target);
  if (innerControl(given, (el) => checkedState(el) !== null)) return "check";
  const field = innerControl(given, takesText);
  // A field that only suggests keeps what is typed. One that searches a list drops it, and sits in a box of its own.
  if (field && roleOf(field) === "combobox" && !(/** @type {HTMLInputElement} */ (field).list))
    return field.matches("[type=search][name],:is(search,[role=search]) *") ? "fill" : "select";
  if (field || isGridCell(given) || codeBoxes(given).length || innerControl(given, isAriaSlider)) return "fill";
  // Choosing from a list begins with a press, which on any other button does whatever that button does.
  if (/^(button|link)$/.test(roleOf(given)) && !given.matches("[aria-haspopup],[aria-expanded]"))
    throw refuse(given, "element_action_failed", "is not a field.");
  return "select";
}

/** Whether a field is still as it was set. Null if the page has taken it away, or only its editor can tell.
 * @param {Target} target @param {string} selector Finds a field that the page has rebuilt.
 * @param {"check" | "select" | "fill"} kind @param {boolean | string | string[]} wanted */
function stillHolds(target, selector, kind, wanted) {
  const first = refsByNumber.get(Number(target))?.element.deref();
  const given = first?.isConnected ? first : /^\s*@?e\d+\s*$/.test(selector) ? null : matchesOf(selector)[0];
  if (!given) return null;
  if (kind === "check") return checkedState(innerControl(given, (el) => checkedState(el) !== null) ?? given) === wanted;
  if (Array.isArray(wanted)) {
    const select = innerControl(given, (el) => el instanceof HTMLSelectElement);
    if (select instanceof HTMLSelectElement)
      return wanted.every((label) => [...select.selectedOptions].some((option) => squeeze(option.label) === label));
    const radios = radiosIn(given);
    if (radios.length > 1) return rowsCalled(radios, wanted[0]).some(checkedState);
    // The choice is drawn in the box around the control, which ends where another field begins.
    let box = given;
    const fields = (/** @type {Element} */ el) => queryDeep("input,select,textarea", el).filter(isVisible).length;
    for (let up = 0, parent; up < 3 && (parent = parentOf(box)) && fields(parent) <= 1; up++) box = parent;
    const shown = bare(visibleText(box) + valueOf(given) + queryDeep("input", box).map(valueOf).join(""));
    return wanted.length > 1 || wanted.every((label) => shown.includes(bare(label)));
  }
  const text = String(wanted);
  if (isAriaSlider(given)) return Number(given.ariaValueNow) === Number(text);
  const boxes = [...text].length > 1 ? codeBoxes(given) : [];
  const field = innerControl(given, takesText);
  if (!boxes.length && field && hidesText(field)) return null;
  const held = boxes.length ? boxes.map(rawValue).join("") : field ? rawValue(field) : visibleText(given);
  return held === text || isReformatted(text, held, "");
}

/** Whether it is a text field whose own text goes to the server, so that its list may be only suggestions.
 * @param {Target} target */
function sendsItsText(target) {
  const field = innerControl(resolveField(target), takesText);
  return field !== null && field.hasAttribute("name") && !isReadonly(field);
}

/** Take the focus away, as a press beside the field does. That commits its text, and closes its popup. */
async function leaveField() {
  /** @type {HTMLElement | null} */ (focusedElement())?.blur();
  await nextFrame();
}

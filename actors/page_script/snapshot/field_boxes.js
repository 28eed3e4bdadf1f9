// A field and the box that is drawn around it are one widget.
//
// Component libraries put a bare input into a box with the border, the chosen value, an arrow and a listener.
// Whatever only opens or steps the field is left out. Whatever may do something else, such as clear it, stays.

const BOX_LEVELS = 4;
const BOX_PADDING = 36;

/** @param {CSSStyleDeclaration} style */
function hasBorder(style) {
  return parseFloat(style.borderLeftWidth) > 0 && parseFloat(style.borderBottomWidth) > 0;
}

/** The box that a person takes for the field, or null if that is the field itself.
 * @param {Element} field @param {string} role @param {CSSStyleDeclaration} style */
function fieldBox(field, role, style) {
  const bordered = role !== "slider" && hasBorder(style);
  if (bordered && role !== "combobox") return null;
  const own = field.getBoundingClientRect();
  let found = null;
  for (let up = 0, at = parentOf(field); at && up < BOX_LEVELS; up++, at = parentOf(at)) {
    const { width, height } = at.getBoundingClientRect();
    if (height > Math.max(own.height, 20) + BOX_PADDING || at.matches(`${ROW},body,form,label`) || isCell(at)) break;
    const around = styleOf(at);
    if (role === "slider") {
      if ((around.cursor === "pointer" || roleOf(at) === "group") && !/\p{L}/u.test(at.textContent ?? "")) found = at;
    } else if (width <= own.width + 8 && height <= own.height + 8) {
      found = at;
      if (hasBorder(around)) break;
    } else if (bordered || (width > own.width * 2 && !(field instanceof HTMLInputElement))) break;
    else if (hasBorder(around) || at.querySelector(":scope>fieldset[aria-hidden=true]")) return at;
  }
  return found;
}

/** Whether a control in a field's box is the arrow that opens its list.
 * @param {Line} line @param {Element} field @param {Element} box */
function isArrow(line, field, box) {
  const ref = refOfLine(line);
  const el = ref?.element.deref();
  if (!ref || !el || el === field) return false;
  if (ref.role !== "button") {
    const ownCursor = styleOf(el).cursor === "pointer" && styleOf(box).cursor !== "pointer";
    return /^(- )?icon/.test(line.text) && !listening.has(el) && (!ownCursor || styleOf(el).pointerEvents === "none");
  }
  return isSkipped(el) && el.matches("[aria-expanded],[aria-haspopup]");
}

/** Whether it is a button that the keyboard has no need of.
 * @param {Element | undefined} el */
function isSkipped(el) {
  return el?.getAttribute("tabindex") === "-1" && roleOf(el) === "button";
}

/** @param {Element} box @param {Element} field @param {Line[]} lines What the box has given. */
function fieldLines(box, field, lines) {
  const own = lines.find((line) => elementOfLine(line) === field);
  const group = lines[0]?.kind === "group" ? lines[0] : null;
  if (
    !own ||
    lines.length === 1 ||
    lines.some((line) => line !== group && line.kind !== "text" && line.kind !== "control")
  )
    return lines;
  const role = roleOf(field);
  const fields = lines.filter((line) => FIELD_ROLES.has(refOfLine(line)?.role ?? ""));
  const dropped = new Set(role === "combobox" || fields.length > 1 ? lines.filter(isPictures) : []);
  const texts = lines.filter((line) => line.kind === "text" && !dropped.has(line));
  const plain = (/** @type {Line} */ line) => line.text.replace(/^- /, "");
  if (role === "combobox") {
    // Of two pictures, either may be the one that clears.
    const arrows = lines.filter((line) => isArrow(line, field, box));
    if (arrows.length === 1) dropped.add(arrows[0]);
    // Text beside other controls stays there: each chosen tag has a button that removes it.
    if (texts.length && texts.length + dropped.size === lines.length - 1) {
      const shown = texts.map(plain).filter((text) => !own.text.includes(quoted(text)));
      if (shown.length) own.text += " text=" + quoted(shown.join(", "));
      for (const line of texts) dropped.add(line);
    }
  } else if (role === "slider") {
    // The numbers drawn on it are on its line already.
    const said = fields.flatMap(({ text }) =>
      [...text.matchAll(/ (?:value="|min=|max=)([^" ]+)/g)].map((found) => found[1]),
    );
    for (const line of texts) if (said.includes(plain(line))) dropped.add(line);
  } else if (role === "spinbutton" && !isReadonly(field)) {
    const steppers = lines.filter((line) => isSkipped(elementOfLine(line)));
    if (steppers.length === 2) for (const line of steppers) dropped.add(line);
  }
  const kept = lines.filter((line) => !dropped.has(line));
  return dropped.size
    ? kept.map((line) => ({ ...line, depth: group && line !== group ? 1 : 0, text: plain(line) }))
    : lines;
}

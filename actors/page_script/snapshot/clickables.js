// Controls that have no role: what takes clicks or drags, and what scrolls.

/** What a person could do with an element that has no control's role, or "".
 * @param {Walk} walk @param {Element} el @param {string} tag @param {string} cursor @param {string} outerCursor @returns {string} */
function affordanceOf(walk, el, tag, cursor, outerCursor) {
  const unmarked = learned.marked && !learned.marked.has(el) && !listening.has(el) && !walk.singledOut.has(el);
  if (unmarked && cursor === outerCursor && !walk.delegating) return "";
  if (tag === "body" || (tag === "label" && labelsAControl(/** @type {HTMLLabelElement} */ (el)))) return "";
  if (
    el.getAttribute("draggable") === "true" ||
    (cursor !== outerCursor && /^(move|grab|all-scroll|\w+-resize)$/.test(cursor))
  )
    return "draggable";
  if (walk.muted) return listening.has(el) && !isFaceOf(el, walk.around) ? "listening" : "";
  if (cursor === "pointer" ? outerCursor !== cursor : walk.styled.pointer.has(el)) return "clickable";
  if (listening.has(el) || el.hasAttribute("onclick")) return "listening";
  if (walk.delegating && el.parentElement === walk.delegating) return isSeparator(el) ? "" : "item";
  // A slider's handle is often an empty box that takes the focus.
  return !el.firstChild && /** @type {HTMLElement} */ (el).tabIndex >= 0 && tag !== "a" ? "clickable" : "";
}

/** @param {Walk} walk @param {Element} el @param {string} role @param {CSSStyleDeclaration} style @param {string} cursor
 * @param {string} word @param {boolean} scrollable */
function writeClickable(walk, el, role, style, cursor, word, scrollable) {
  const out = walk.out;
  const start = out.flush();
  const firstRef = walk.refs.length;
  const { inClickable, around } = walk;
  const box = el.getBoundingClientRect();
  const outerList = walk.delegating;
  const listens = word === "listening";
  if (listens && role !== "row" && isPlainList(el)) walk.delegating = el;
  // A listener on a list or on a large box is delegation: the box itself is not something to click.
  if (listens)
    word = walk.delegating === el || box.width * box.height > innerWidth * innerHeight * 0.4 ? "" : "clickable";
  walk.inClickable ||= word !== "";
  if (word) walk.around = el;
  walk.structure(el, el.localName, role, style, cursor, true, false);
  walk.around = around;
  walk.inClickable = inClickable;
  walk.delegating = outerList;
  // These are written by their widget or their table.
  if (walk.widgetBoxes.has(el) && !isCodeField(/** @type {Element} */ (walk.widgetBoxes.get(el)))) return;
  if (walk.table && scrollable) {
    walk.table.scrolls = true;
    return;
  }
  if (walk.table?.lastRow === el && listens) return;
  const held = walk.heldRows?.at(-1);
  if (held?.el === el && word) {
    held.handle = walk.control(el, word, role, "", { hint: false });
    return;
  }
  let inside = out.lines.slice(start, out.flush());
  if (word === "clickable" && !scrollable && isOpener(el, inside, walk.refs.slice(firstRef))) {
    inside = inside.filter((line) => line.kind === "text");
    walk.refs.length = firstRef;
  }
  const [only] = inside;
  const ownIcon =
    inside.length === 1 &&
    isIconLine(only) &&
    listening.has(/** @type {Element} */ (walk.refs[firstRef]?.element.deref()));
  const wrapsControls = ownIcon || (inside.every((line) => line.kind === "control") && !inside.every(isIconLine));
  const wrapper = word !== "draggable" && (wrapsControls || (listens && only?.kind === "group"));
  // Outside its cells, an empty box in a table is a scroll bar or a shadow.
  const idle = () => walk.table || GROUP_ROLES.has(role) || (word === "item" && isBlank(el, style));
  const empty = !inside.length && (!boxesOf(el).length || idle());
  if (!scrollable && (!word || wrapper || empty)) return;
  const given = nameOf(el, "generic");
  const suffix = word && scrollable ? " scrollable" : "";
  if (!scrollable && inside.length <= 1 && (!only || only.kind === "text")) {
    out.lines.length = start;
    const shown = only?.text ?? "";
    const picture = /^\[img ("[^"\\]*")\]$/.exec(shown);
    if (picture && word === "clickable")
      return out.add(walk.control(el, "icon", role, given || JSON.parse(picture[1])), "control");
    const extra = shown && given && !shown.includes(given) ? " title=" + quoted(given) : "";
    out.add(walk.control(el, word, role, shown || given || nameOf(el, role)) + extra, "control");
    if (word !== "draggable" && shown && !extra) out.lines[start].shows = shown;
  } else if (!scrollable && inside.length === 1 && isIconLine(only)) {
    // The picture is all there is to it, so the two are one control.
    const name = given || walk.refs[firstRef].name;
    out.lines.length = start;
    walk.refs.length = firstRef;
    out.add(walk.control(el, word === "clickable" ? "icon" : word, role, name), "control");
  } else {
    out.nest(start, walk.control(el, word || "scrollable", role, given, { hint: true }) + suffix, "control");
  }
}

/** Like children, with no controls of their own.
 * @param {Element} el */
function isPlainList(el) {
  const first = el.firstElementChild;
  const alike = first && el.childElementCount > 1 && hasTwin(first);
  return Boolean(
    alike &&
      (first.matches("li,tr") || (first.hasAttribute("class") && el.childElementCount > 2)) &&
      !first.querySelector("a[href],button,input,select"),
  );
}

/** @param {Element} el */
function isSeparator(el) {
  return (
    el.matches("hr,[role=separator],[role=presentation],[role=none]") &&
    !el.textContent?.trim() &&
    !el.querySelector("img,svg")
  );
}

/** @param {Line} line */
function isIconLine(line) {
  return line.kind === "control" && line.text.startsWith("icon");
}

/** A label and an arrow that open something are one control.
 * @param {Element} el @param {Line[]} inside @param {Ref[]} refs Those of its inside. */
function isOpener(el, inside, refs) {
  if (refs.length > 1 || !el.matches("[aria-expanded],[aria-haspopup]")) return false;
  if (refs.some((ref) => listening.has(/** @type {Element} */ (ref.element.deref())))) return false;
  const rest = inside.filter((line, index) => !isIconLine(line) && (index > 0 || line.kind !== "group"));
  return rest.length === 1 && rest[0].kind === "text";
}

/** Whether it draws nothing, as a spacer does.
 * @param {Element} el @param {CSSStyleDeclaration} style */
function isBlank(el, style) {
  if (el.firstElementChild || shadowOf(el) || el.matches("[title],[aria-label]")) return false;
  const painted = style.backgroundColor !== NO_COLOUR || style.backgroundImage !== "none";
  return !painted && !parseFloat(style.borderBottomWidth) && styleOf(el, "::before").content === "none";
}

/** `for` may also name a control that is no form field.
 * @param {HTMLLabelElement} label */
function labelsAControl(label) {
  const named = label.htmlFor && elementWithId(label, label.htmlFor);
  return Boolean(label.control || (named && CONTROL_ROLES.has(roleOf(named))));
}

/** Whether a part fills its button or link apart from the padding, and so is no second control.
 * @param {Element} el @param {Element | null} outer */
function isFaceOf(el, outer) {
  if (!outer || !/^(button|link)$/.test(roleOf(outer)) || CONTROL_ROLES.has(roleOf(el))) return false;
  const [inner, whole] = [el.getBoundingClientRect(), outer.getBoundingClientRect()];
  return Math.max(whole.width - inner.width, whole.height - inner.height) <= BOX_PADDING && coversMiddle(el, outer);
}

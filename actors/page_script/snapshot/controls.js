// How one control reads in a snapshot: `role "name" @e12`, then its states and its value.

const FIELD_ROLES = words("combobox searchbox slider spinbutton textbox");
const PLAIN_INPUTS = words("button checkbox image number radio range reset search submit text");
const OPTIONS_SHOWN = 25;
const VALUE_SHOWN = 2000;
// A bound beyond this stands for "no bound".
const NO_BOUND = 2 ** 31 - 1;

/** @param {HTMLSelectElement} select @param {boolean} all */
function optionsOf(select, all) {
  const options = [...select.options].filter((option) => !option.hidden);
  const shown = all ? options : options.slice(0, OPTIONS_SHOWN);
  const labels = shown.map(
    (option) => quoted(squeeze(option.label)) + (option.matches(":disabled") ? " disabled" : ""),
  );
  const more = options.length - shown.length;
  return { labels, rest: more ? `… ${more} more; snapshot this ref for all` : "" };
}

/** @param {Element} el @param {string} role @param {boolean} whole Leave nothing out. */
function valueParts(el, role, whole) {
  const parts = [];
  const input = el instanceof HTMLInputElement;
  if (input && !PLAIN_INPUTS.has(el.type)) parts.push("type=" + el.type);
  if (role === "textbox" && isCodeField(el)) {
    // A text area that catches keys does not hold its editor's text.
    if (!(el instanceof HTMLTextAreaElement)) parts.push(...codeParts(rawValue(el), hasGaps(el), whole));
  } else if (
    FIELD_ROLES.has(role) ||
    el instanceof HTMLSelectElement ||
    (input && el.files) ||
    role === "progressbar" ||
    role === "meter"
  ) {
    const value = valueOf(el).replace(/^[\u200b\ufeff]+$/, "");
    if (value) parts.push("value=" + quoted(whole ? value : clip(value, VALUE_SHOWN)));
    if (!whole && value.length > VALUE_SHOWN) parts.push(`(${value.length} characters; snapshot this ref for all)`);
    else if (role === "textbox" && hasGaps(el)) parts.push(PART_NOTE);
  }
  if (role === "slider" || role === "spinbutton") {
    for (const bound of ["min", "max"]) {
      const value = parseFloat(el.getAttribute(bound) ?? el.getAttribute("aria-value" + bound) ?? "");
      if (Math.abs(value) < NO_BOUND) parts.push(`${bound}=${value}`);
    }
  }
  return parts;
}

/** @param {Element} el */
function boxText(el) {
  const { x, y, width, height } = el.getBoundingClientRect();
  return "box=" + [x, y, width, height].map(Math.round).join();
}

/** @param {Element} el @param {string} word What to call it. @param {string} name @param {Ref} ref
 * @param {{boxes?: boolean, focused: Element | null, whole: boolean, hint?: boolean}} view */
function controlText(el, word, name, ref, view) {
  const { role } = ref;
  name = shownName(el, role, name);
  const hint = name || view.hint === false ? "" : hintOf(el);
  let text = `${word}${name && " " + quoted(name)}${hint && " ~" + hint} @e${ref.number}`;
  const parts = statesOf(el, role);
  if (el === view.focused) parts.push("focused");
  if (role !== "link") {
    parts.push(...valueParts(el, role, view.whole));
    const placeholder = squeeze(el.getAttribute("placeholder") ?? "");
    if (placeholder && placeholder !== name && !valueOf(el)) parts.push("placeholder=" + quoted(placeholder));
  }
  if (view.boxes) parts.push(boxText(el));
  if (parts.length) text += " " + parts.join(" ");
  return text;
}

/** A small picture with no text, drawn by an image, a background, a mask or an icon font.
 * @param {Element} el @param {string} tag @param {CSSStyleDeclaration} style */
function isIcon(el, tag, style) {
  if (tag !== "img" && tag !== "svg" && !iconWord(el)) {
    if (el.firstElementChild || el.textContent?.trim()) return false;
    const pictured = style.backgroundImage !== "none" || style.maskImage !== "none" || style.content.startsWith("url");
    const drawn = (/** @type {string} */ pseudo) => styleOf(el, pseudo).content !== "none";
    if (!pictured && !drawn("::before") && !drawn("::after")) return false;
  }
  const { width, height } = el.getBoundingClientRect();
  return Math.min(width, height) >= 4 && Math.max(width, height) <= 64;
}

/** @param {Element} el @param {CSSStyleDeclaration} style */
function isScrollable(el, style) {
  const scrolls = (/** @type {string} */ overflow) => overflow === "auto" || overflow === "scroll";
  // Sideways scrolling alone hides little, and every block of code has it.
  if (scrolls(style.overflowY) && el.scrollHeight > el.clientHeight + 4) return true;
  return scrolls(style.overflowX) && el.scrollWidth > el.clientWidth * 1.5;
}

/** A picture of some size that the page has neither described nor marked as decoration.
 * @param {Element} el */
function isUndescribed(el) {
  return el instanceof HTMLImageElement && !el.matches("[alt],[role]") && Math.min(el.width, el.height) > 32;
}

/** @param {Element} el */
function fallbackTable(el) {
  return el.localName === "canvas" ? el.querySelector("table,[role=grid],[role=table],[role=treegrid]") : null;
}

/** Whether a button or link is only the inner part of the same one around it.
 * @param {Element} el @param {string} role @param {string} name @param {Element} outer */
function repeats(el, role, name, outer) {
  if ((role !== "button" && role !== "link") || roleOf(outer) !== role) return false;
  if (!coversMiddle(el, outer) || isDisabled(el)) return false;
  return el.matches("[role=none],[role=presentation]") || name === nameOf(outer, role);
}

/** Whether a click on the outer element, which goes to its middle, reaches this one.
 * @param {Element} el @param {Element} outer */
function coversMiddle(el, outer) {
  const [inner, whole] = [el.getBoundingClientRect(), outer.getBoundingClientRect()];
  const [x, y] = [whole.left + whole.width / 2, whole.top + whole.height / 2];
  return x >= inner.left && x <= inner.right && y >= inner.top && y <= inner.bottom;
}

/** The ref of a control's line. Page text cannot pass for one.
 * @param {Line} line */
function refOfLine(line) {
  return line.kind === "control" ? refsByNumber.get(Number(/ @e(\d+)/.exec(line.text)?.[1])) : undefined;
}

/** @param {Line} line */
function elementOfLine(line) {
  return refOfLine(line)?.element.deref();
}

/** Whether a control's line has no name, and at most a hint.
 * @param {Line} line */
function isNameless(line) {
  return line.kind === "control" && /^(- )?\w+( ~\S+)? @e/.test(line.text);
}

/** Whether a line has nothing but pictures.
 * @param {Line} line */
function isPictures(line) {
  return line.kind === "text" && /^(- )?(\[img[^\]]*\] ?)+$/.test(line.text);
}

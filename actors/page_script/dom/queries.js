// Reading single facts, and the page's storage.

/** Markup without the passwords that a page keeps in `value` attributes.
 * @param {Element} el */
function safeHtml(el) {
  let html = el.innerHTML;
  const escaped = (/** @type {string} */ text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  for (const input of el.querySelectorAll("input[value]")) {
    const value = input.getAttribute("value");
    if (!value || !isSecret(input)) continue;
    const written = [escaped(value), escaped(value).replaceAll("<", "&lt;").replaceAll(">", "&gt;")];
    for (const form of written) html = html.replaceAll(`value="${form}"`, `value="${MASK}"`);
  }
  return html;
}

/** @param {Target | null} target @param {string} property @param {string | null} attribute */
function getFact(target, property, attribute) {
  if (property === "title") return document.title;
  if (property === "url") return location.href;
  if (property === "count") return matchesOf(/** @type {Target} */ (target)).length;
  const el = target === null ? (property !== "html" && document.body) || document.documentElement : resolve(target);
  if (!el && (property === "text" || property === "html")) return "";
  if (property === "text") return visibleText(el);
  if (property === "html") return safeHtml(el);
  if (property === "box") {
    const { x, y, width, height } = el.getBoundingClientRect();
    return { x, y, width, height };
  }
  if (property === "attribute") {
    const value = el.getAttribute(/** @type {string} */ (attribute));
    return value && attribute?.toLowerCase() === "value" && isSecret(el) ? MASK : value;
  }
  if (el instanceof HTMLSelectElement)
    return el.multiple ? [...el.selectedOptions].map((option) => option.value) : el.value;
  if (!takesText(el) && !("value" in el) && !VALUED_ROLES.has(roleOf(el)))
    throw refuse(el, "element_action_failed", "has no value. Get its text instead.");
  return valueOf(el);
}

/** @param {Target} target @param {string} property */
function isInState(target, property) {
  if (property === "visible" || property === "hidden") {
    const gone = typeof target === "number" && !refsByNumber.get(target)?.element.deref()?.isConnected;
    return (!gone && matchesOf(target).some(isVisible)) === (property === "visible");
  }
  const el = resolve(target);
  if (property === "focused") return el === focusedElement();
  if (property === "editable") return takesText(el) && !isDisabled(el) && !isReadonly(el);
  if (property !== "checked") return isDisabled(el) === (property === "disabled");
  const box = innerControl(el, (at) => checkedState(at) !== null);
  if (!box) throw refuse(el, "element_action_failed", "is not a checkbox, radio button or switch.");
  return checkedState(box) === true;
}

/** @param {Target} target */
function frameIdOf(target) {
  const el = resolve(target);
  const id = frameIds.get(el);
  if (!id) throw refuse(el, "frame_missing", "is not a frame, or has not loaded.", roleOf(el) === "iframe");
  return id;
}

/** @param {string} kind @param {string} cmd @param {string | null} key @param {[string, string][]} items
 * @returns {[string, string][]} */
function useStorage(kind, cmd, key, items) {
  try {
    const storage = kind === "local" ? localStorage : sessionStorage;
    if (cmd === "clear") storage.clear();
    if (cmd === "remove") storage.removeItem(/** @type {string} */ (key));
    for (const [name, value] of items) storage.setItem(name, value);
    const names = key === null ? Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "") : [key];
    return names.filter((name) => storage.getItem(name) !== null).map((name) => [name, storage.getItem(name) ?? ""]);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
    throw new Refusal("state_mismatch", `This page's storage cannot be used: ${error.message}`);
  }
}

/** @param {string} url */
function saveUrl(url) {
  // In an SVG or XML document, `createElement` would make no link.
  const link = /** @type {HTMLAnchorElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "a"));
  Object.assign(link, { href: url, download: "" }).click();
}

/** @returns {[string[], string[]]} */
function classesAndIds() {
  const [classes, ids] = [new Set(), new Set()];
  for (const el of document.querySelectorAll("[class],[id]")) {
    for (const name of el.classList) classes.add(name);
    ids.add(el.getAttribute("id") ?? "");
  }
  return [[...classes].slice(0, 20000), [...ids].slice(0, 20000)];
}

/** @type {CSSStyleSheet | null} */
let hiding = null;

/** @param {string[]} selectors */
function hideAll(selectors) {
  if (!hiding) document.adoptedStyleSheets.push((hiding = new CSSStyleSheet()));
  hiding.replaceSync("");
  // One rule each, so that a selector that is not CSS spoils no other.
  for (const selector of selectors.filter((each) => !/[{}]/.test(each))) {
    try {
      hiding.insertRule(`:is(${selector}){display:none!important}`);
    } catch {
      // An open quote or bracket has swallowed the rest of the rule.
    }
  }
}

// From a selector to elements. Selectors reach into shadow roots, but stay within one frame.

/** @typedef {number | string} Target A ref's number, or a selector. */

/** Equal text wins. Failing that it matches in any case, and unless it is quoted also in part.
 * @param {Element[]} elements @param {string} wanted @param {(el: Element) => string[]} textsOf */
function byText(elements, wanted, textsOf) {
  const [text, quoted] = unquote(wanted);
  const lower = text.toLowerCase();
  /** @type {((have: string) => boolean)[]} */
  const tests = [(have) => have === text, (have) => have.toLowerCase() === lower];
  if (!quoted) tests.push((have) => have.toLowerCase().includes(lower));
  const texts = elements.map((el) => textsOf(el).map(squeeze));
  const rounds = tests.map((test) => elements.filter((_, index) => texts[index].some(test)));
  return rounds.find((found) => found.some(isUsable)) ?? rounds.find((found) => found.length) ?? [];
}

/** @param {string} text @returns {[string, boolean]} */
function unquote(text) {
  const quoted = /^(["'])(.*)\1$/s.exec(text.trim());
  return [squeeze(quoted ? quoted[2].replace(/\\(.)/g, "$1") : text), quoted !== null];
}

/** The smallest elements that hold the text.
 * @param {string} wanted */
function holdingText(wanted) {
  const needle = unquote(wanted)[0].toLowerCase().replaceAll(" ", "");
  /** @type {Map<Element, string>} */
  const found = new Map();
  /** @param {Element} el @returns {string | null} Its text, or null once a descendant has matched. */
  function search(el) {
    if (["script", "style", "head", "noscript", "textarea"].includes(el.localName)) return "";
    let text = el instanceof HTMLInputElement ? (inputName(el) ?? "") : el.localName === "br" ? " " : "";
    let matched = false;
    for (const child of childrenOf(el)) {
      const part = child instanceof Element ? search(child) : child instanceof Text ? child.data : "";
      if (part === null) matched = true;
      else text += part;
    }
    text = hideSecrets(text);
    if (text.length >= needle.length && text.toLowerCase().replace(/\s+/g, "").includes(needle)) found.set(el, text);
    return matched || found.has(el) ? null : text;
  }
  if (document.documentElement) search(document.documentElement);
  return byText([...found.keys()], wanted, (el) => [found.get(el) ?? "", visibleText(el)]);
}

/** @param {string} query */
function byRole(query) {
  const parts = /^([\w-]+)\s*(?:\[\s*name\s*=\s*(.*?)\s*\])?$/s.exec(query.trim());
  if (!parts) throw new SyntaxError('write role=button or role=button[name="Save"]');
  const [, role, name] = parts;
  const elements = queryDeep("*").filter((el) => roleOf(el) === role);
  return name === undefined ? elements : byText(elements, name, (el) => [nameOf(el, role)]);
}

/** @param {string} query */
function byLabel(query) {
  const elements = queryDeep("input,textarea,select,button,meter,progress,output,[aria-label],[aria-labelledby]");
  const labelled = elements.filter((el) => labelsOf(el).length || el.matches("[aria-label],[aria-labelledby]"));
  return byText(labelled, query, (el) => [nameOf(el, roleOf(el) || "generic")]);
}

/** @param {string} query */
function byXPath(query) {
  const found = document.evaluate(query, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
  return [...new Set(nodes.flatMap((node) => (node instanceof Element ? node : (node?.parentElement ?? []))))];
}

/** @param {string} engine @param {string} query @returns {Element[]} */
function runEngine(engine, query) {
  switch (engine) {
    case "role":
      return byRole(query);
    case "text":
      return holdingText(query);
    case "label":
      return byLabel(query);
    case "xpath":
      return byXPath(query);
    case "testid":
      return queryDeep(`[data-testid="${CSS.escape(unquote(query)[0])}"]`);
    case "css":
      return queryDeep(query);
  }
  return byText(queryDeep(`[${engine}]`), query, (el) => [el.getAttribute(engine) ?? ""]);
}

/** Whether an element is visible, or is an unseen input behind a visible label, as a styled checkbox often is.
 * @param {Element} el */
function isUsable(el) {
  return isVisible(el) || (el.matches("[type=checkbox],[type=radio],[type=file]") && labelsOf(el).some(isVisible));
}

/** @param {Target} target @returns {Element[]} */
function matchesOf(target) {
  if (typeof target === "number") return [elementOfRef(target)];
  const [, rest, nth] = /** @type {RegExpExecArray} */ (/^(.*?)(?:>>\s*nth=(-?\d+))?\s*$/s.exec(target));
  const [, engine = "css", query] = /** @type {RegExpExecArray} */ (
    /^(?:(role|text|label|placeholder|alt|title|testid|xpath|css)=)?(.*)$/s.exec(rest.trim())
  );
  refuseProbe(engine, query);
  let found;
  try {
    if (!query.trim()) throw new SyntaxError("it is empty");
    found = runEngine(engine, query);
  } catch (error) {
    if (
      !(
        error instanceof SyntaxError ||
        error instanceof DOMException ||
        (engine === "xpath" && error instanceof TypeError)
      )
    )
      throw error;
    const why = error.message.replace(/^Failed to execute .*?': /, "");
    throw new Refusal("invalid_args", `\`selector\` is not valid: ${why}`, { field: "args.selector" });
  }
  if (nth === undefined) return found;
  const visible = found.filter(isUsable);
  const picked = (visible.length ? visible : found).at(Number(nth));
  return picked ? [picked] : [];
}

/** The one element that a selector means. Hidden matches count only where none is visible.
 * @param {Target} target @returns {Element} */
function resolve(target) {
  const all = matchesOf(target);
  if (all.length === 1) return all[0];
  const quoted = JSON.stringify(clip(String(target), 200));
  if (!all.length) {
    const message = `Nothing matches ${quoted}. Take a snapshot to see what is there.`;
    throw new Refusal("element_missing", message, { selector: target }, true);
  }
  const visible = all.filter(isUsable);
  if (visible.length === 1) return visible[0];
  // A panel that is put away may keep its box, with nothing drawn in it.
  const filled = visible.filter((el) => styleOf(el).contentVisibility !== "hidden");
  if (filled.length === 1) return filled[0];
  const shown = (visible.length ? visible : all).slice(0, 10);
  const details = { selector: target, count: visible.length || all.length, matches: shown.map(identify) };
  if (!visible.length)
    throw new Refusal("element_hidden", `${all.length} elements match ${quoted}, all hidden.`, details, true);
  const message = `${visible.length} visible elements match ${quoted}: ${shown.map(mention).join(", ")}. Use a ref or >>nth=N.`;
  throw new Refusal("element_ambiguous", message, details);
}

/** @param {Element} el @param {string} code @param {string} problem @param {boolean} [retry] @param {object} [more] */
function refuse(el, code, problem, retry = false, more = {}) {
  return new Refusal(code, `${mention(el)} ${problem}`, { element: identify(el), ...more }, retry);
}

/** @param {Target} target */
function resolveVisible(target) {
  const el = resolve(target);
  if (!isUsable(el)) throw refuse(el, "element_hidden", "is not visible.", true);
  return el;
}

/** @param {Element} el */
function requireEnabled(el) {
  // A click on the text inside a disabled button is a click on that button.
  const control =
    nearest(el, (at) => CONTROL_ROLES.has(roleOf(at))) ?? (el instanceof HTMLLabelElement && el.control) ?? el;
  if (isDisabled(control || el))
    throw refuse(el, "element_action_failed", "is disabled.", true, { reason: "disabled" });
}

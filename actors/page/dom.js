// The flat tree: the document as it is drawn, with shadow roots entered and slots filled.

/** A fault for the caller. With `retry`, the page may yet change so that the call succeeds. */
class Refusal {
  /** @param {string} code @param {string} message @param {object} [details] @param {boolean} [retry] */
  constructor(code, message, details = {}, retry = false) {
    this.code = code;
    this.message = message;
    this.details = details;
    this.retry = retry;
  }
}

/** Script cannot find these by itself, so the driver hands them in.
 * @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Element>} */
const listening = new WeakSet();
/** @type {WeakMap<Element, string>} */
const frameIds = new WeakMap();
let anyClosedRoot = false;

/** @param {Element} el */
function shadowOf(el) {
  return el.shadowRoot || (anyClosedRoot && closedRoots.get(el)) || null;
}

/** @param {Element} el @returns {Iterable<Node>} */
function childrenOf(el) {
  if (el instanceof HTMLSlotElement) {
    const assigned = el.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  for (let child = (shadowOf(el) || el).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const root = shadowOf(parent);
  if (!root) return parent;
  // `assignedSlot` is null under a closed root.
  const slots = () => [...root.querySelectorAll("slot")];
  return /** @type {Element} */ (node).assignedSlot || slots().find((s) => s.assignedNodes().includes(node)) || parent;
}

/** @param {Element | null} el @param {(el: Element) => unknown} test */
function nearest(el, test) {
  while (el && !test(el)) el = parentOf(el);
  return el;
}

/** @param {Element} outer @param {Element | null} el */
function holds(outer, el) {
  return nearest(el, (at) => at === outer) !== null;
}

/** The scope and every shadow root below it.
 * @param {Document | Element} [scope] */
function allRoots(scope = document) {
  /** @type {(Document | Element | ShadowRoot)[]} */
  const roots = [scope];
  const own = scope instanceof Element && shadowOf(scope);
  if (own) roots.push(own);
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode()) {
      const shadow = shadowOf(/** @type {Element} */ (walker.currentNode));
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/** @param {string} css @param {Document | Element} [scope] */
function queryDeep(css, scope) {
  return allRoots(scope).flatMap((root) => [...root.querySelectorAll(css)]);
}

/** @param {number} x @param {number} y */
function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let root = el && shadowOf(el); root; ) {
    const inner = root.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== root) break;
    el = inner;
    root = shadowOf(inner);
  }
  return el;
}

function focusedElement() {
  let el = document.activeElement;
  for (let inner; (inner = el && shadowOf(el)?.activeElement); ) el = inner;
  return el;
}

/** The boxes that an element is drawn in: its own, or else those of what overflows it.
 * @param {Element} el */
function boxesOf(el) {
  const drawn = (/** @type {DOMRectList} */ rects) => [...rects].filter((r) => r.width > 0 && r.height > 0);
  const own = drawn(el.getClientRects());
  if (own.length || getComputedStyle(el).overflow !== "visible") return own;
  const range = document.createRange();
  range.selectNodeContents(shadowOf(el) || el);
  return drawn(range.getClientRects());
}

/** @param {Element} el @returns {boolean} */
function isVisible(el) {
  if (el.checkVisibility({ visibilityProperty: true })) return boxesOf(el).length > 0;
  const style = getComputedStyle(el);
  return style.display === "contents" && style.visibility === "visible" && boxesOf(el).length > 0;
}

/** @param {string} text */
function squeeze(text) {
  return text.replace(/[\s\0-\x08]+/g, " ").trim();
}

/** @param {string} text @param {number} length */
function clip(text, length) {
  return text.length > length ? text.slice(0, length).toWellFormed() + "…" : text;
}

/** The text that a person sees in an element. `innerText` does not enter shadow roots.
 * @param {Element} el @returns {string} */
function visibleText(el) {
  const own = (/** @type {Node} */ node) => (node instanceof HTMLElement ? node.innerText : node.textContent) || "";
  const shadows = allRoots(el)
    .slice(1)
    .filter((root) => /** @type {ShadowRoot} */ (root).host.checkVisibility());
  const drawn = (/** @type {Node} */ node) =>
    node instanceof Text || (node instanceof Element && node.checkVisibility());
  const inner = shadows.flatMap((root) => [...root.childNodes].filter(drawn).map(own));
  return [own(el), ...inner].filter(Boolean).join("\n");
}

/** @param {number} [ms] @returns {Promise<void>} */
function pause(ms = 0) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** A hidden or throttled frame never draws, hence the bound. */
function nextFrame() {
  return Promise.race([new Promise(requestAnimationFrame), pause(100)]);
}

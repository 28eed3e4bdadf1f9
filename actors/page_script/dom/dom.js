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

// A form's fields hide its own members of the same name, in our world too: with <input name=firstChild>,
// `form.firstChild` is that input. Such a form is handled through a stand-in that sees past its fields.

/** Each such form and its stand-in. Empty on nearly every page.
 * @type {Map<Node, any>} */
const standIns = new Map();

const MEMBERS_USED = (
  "assignedSlot checkVisibility childElementCount closest firstChild firstElementChild getAttribute hasAttribute " +
  "localName matches nextSibling nodeType parentElement parentNode querySelector shadowRoot"
).split(" ");

function noteHiddenMembers() {
  for (const form of document.forms) {
    if (
      standIns.has(form) ||
      !MEMBERS_USED.some((name) =>
        form[name] instanceof Node
          ? form[name] !== Reflect.get(HTMLFormElement.prototype, name, form)
          : form[name] instanceof RadioNodeList,
      )
    )
      continue;
    const standIn = new Proxy(Object.create(HTMLFormElement.prototype), {
      get(_, name) {
        const member = name === "real" ? form : Reflect.get(HTMLFormElement.prototype, name, form);
        return typeof member === "function" ? member.bind(form) : member;
      },
    });
    standIns.set(form, standIn);
  }
}

/** A form's stand-in if it has one, or else the node itself.
 * @template {Node | null} T @param {T} node @returns {T} */
function safe(node) {
  return (standIns.size && standIns.get(/** @type {Node} */ (node))) || node;
}

/** The form behind a stand-in, or any other node as it is. The browser's own functions take no stand-in.
 * @template {Node} T @param {T} node @returns {T} */
function real(node) {
  return standIns.size && node instanceof HTMLFormElement && standIns.get(/** @type {any} */ (node).real)
    ? /** @type {any} */ (node).real
    : node;
}

/** @param {Element} el @param {string} [pseudo] */
function styleOf(el, pseudo) {
  return getComputedStyle(real(el), pseudo);
}

/** What one call learns about the document. It is forgotten whenever the page gets to run. */
const learned = {
  /** `input.labels` searches the whole document each time, which is quadratic on a long form.
   * @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */
  labels: new Map(),
  /** @type {Map<Element, string[]>} */
  texts: new Map(),
  /** The only elements with generated text, if that is known.
   * @type {Set<Element> | null} */
  generated: null,
  /** The only elements with any of `MARKS`, if that is known. One query is cheaper than asking each element.
   * @type {Set<Element> | null} */
  marked: null,
};

function forgetLearned() {
  learned.labels.clear();
  learned.texts.clear();
  learned.generated = learned.marked = null;
}

const MARKS =
  "[role],[contenteditable],[onclick],[draggable],[tabindex],[aria-label],[aria-labelledby],[aria-hidden],[aria-haspopup]";
const PHRASE_TAGS = new Set(["span", "em", "code", "b", "i", "strong", "small", "cite", "sup", "sub", "var", "kbd"]);

/** @param {Element} el */
function shadowOf(el) {
  const root = el.shadowRoot || (anyClosedRoot && closedRoots.get(el)) || null;
  // Those queries do not see into it.
  if (root) learned.generated = learned.marked = null;
  return root;
}

/** Whether an element only styles its text, as most elements of a long page do.
 * @param {Element} el @param {string} tag */
function isPlainPhrase(el, tag) {
  return learned.marked !== null && PHRASE_TAGS.has(tag) && !learned.marked.has(el);
}

/** Whether an element has nothing but text. That can be read at once, with no wrapper made for each text node.
 * @param {Element} el */
function holdsOnlyText(el) {
  return !el.firstElementChild && !shadowOf(el) && !(el instanceof HTMLSlotElement);
}

/** @param {Element} el @returns {Iterable<Node>} */
function childrenOf(el) {
  if (el instanceof HTMLSlotElement) {
    const assigned = el.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  for (let child = safe((shadowOf(el) || el).firstChild); child; child = safe(child.nextSibling)) children.push(child);
  return children;
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = safe(node.parentNode);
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
    const walker = document.createTreeWalker(real(root), NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode()) {
      const shadow = shadowOf(/** @type {Element} */ (safe(walker.currentNode)));
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/** @param {string} css @param {Document | Element} [scope] */
function queryDeep(css, scope) {
  return allRoots(scope).flatMap((root) => [...root.querySelectorAll(css)].map(safe));
}

/** @param {number} x @param {number} y */
function elementAt(x, y) {
  let el = safe(document.elementFromPoint(x, y));
  for (let root = el && shadowOf(el); root; ) {
    const inner = root.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== root) break;
    el = inner;
    root = shadowOf(inner);
  }
  return el;
}

/** The body, or the root element of a document that has none, such as SVG. Refuses an empty document. */
function bodyOrRoot() {
  const el = document.body ?? document.documentElement;
  if (!el) throw new Refusal("element_missing", "The document is empty. Wait for it, or navigate.", {}, true);
  return el;
}

/** The element with an id in the same tree as `el`. Null if there is none, or if `el` has left the page.
 * @param {Element} el @param {string} id */
function elementWithId(el, id) {
  return /** @type {Document} */ (el.getRootNode()).getElementById?.(id) ?? null;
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
  if (own.length || styleOf(el).overflow !== "visible") return own;
  const range = document.createRange();
  range.selectNodeContents(shadowOf(el) || real(el));
  return drawn(range.getClientRects());
}

/** @param {Element} el @returns {boolean} */
function isVisible(el) {
  if (el.checkVisibility({ visibilityProperty: true })) return boxesOf(el).length > 0;
  const style = styleOf(el);
  return style.display === "contents" && style.visibility === "visible" && boxesOf(el).length > 0;
}

/** @param {string} text */
function squeeze(text) {
  return hideSecrets(text)
    .replace(/[\s\0-\x08]+/g, " ")
    .trim();
}

/** @param {string} text @param {number} length */
function clip(text, length) {
  text = hideSecrets(text);
  return text.length > length ? text.slice(0, length).toWellFormed() + "…" : text;
}

/** The text that a person sees in an element. `innerText` does not enter shadow roots.
 * @param {Element} el @returns {string} */
function visibleText(el) {
  const hosts = allRoots(el)
    .slice(1)
    .map((root) => /** @type {ShadowRoot} */ (root).host);
  const plain = (/** @type {Element} */ of) => (of instanceof HTMLElement ? of.innerText : of.textContent) || "";
  if (!hosts.length) return plain(el);
  const composed = new Set();
  for (const host of hosts) nearest(host, (at) => composed.has(at) || !composed.add(at));
  /** @param {Node} node @param {Element} parent @returns {string} */
  const flat = (node, parent) => {
    if (node instanceof Text) return styleOf(parent).visibility === "visible" ? node.data.replace(/\s+/g, " ") : "";
    if (!(node instanceof Element)) return "";
    const { display } = styleOf(node);
    if (display !== "contents" && !node.checkVisibility()) return "";
    const entered = composed.has(node) || node instanceof HTMLSlotElement || node.querySelector("slot");
    const text = entered ? [...childrenOf(node)].map((child) => flat(child, node)).join("") : plain(node);
    return /^(inline|contents)/.test(display) && node.localName !== "br" ? text : `\0${text}\0`;
  };
  return flat(el, el)
    .replace(/ *\0[\0 ]*/g, "\n")
    .trim();
}

/** The modal dialog that is on top: its backdrop is what a hit test finds. */
function topModal() {
  const open = [...document.querySelectorAll("dialog:modal")];
  return (open.length > 1 && document.elementFromPoint(0, 0)?.closest("dialog:modal")) || open.at(-1) || null;
}

/** @param {Element} el */
function isInert(el) {
  const modal = topModal();
  const boundary = nearest(el, (at) => at.matches("[inert],dialog:modal"));
  if (!boundary) return modal !== null;
  return boundary.hasAttribute("inert") || (boundary !== modal && boundary.getRootNode() === document);
}

/** @param {DOMRect} box */
function touchesViewport(box) {
  return box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;
}

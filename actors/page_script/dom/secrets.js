// The named secrets that this document may have, and what keeps a caller from getting at a part of one.
//
// Results are masked later, but only where a secret stands whole. So whatever searches or cuts the page's text hides
// the secrets first, and a secret cannot be copied or edited.

/** @type {Set<string>} */
const secretSources = new Set();
/** @type {RegExp | null} */
let secretPattern = null;
/** The page's own script may keep a secret for as long as the document lives. */
let wasGivenSecret = false;

const PATTERNS_KEPT = 200;
// An attribute selector that matches a part of a value.
const PARTIAL_MATCH = /[\^$*~|](\/\*.*?\*\/)*=/s;

function ownOrigin() {
  return window.origin;
}

function documentAge() {
  return performance.now();
}

/** @param {string[]} patterns */
function knowSecrets(patterns) {
  for (const pattern of patterns) (secretSources.delete(pattern), secretSources.add(pattern));
  for (const old of [...secretSources].slice(0, -PATTERNS_KEPT)) secretSources.delete(old);
  secretPattern = new RegExp([...secretSources].join("|"), "g");
  for (const type of ["copy", "cut", "dragstart", CLIPBOARD_KEY + "-"]) addEventListener(type, stopCopy, true);
  for (const type of ["selectstart", "mousedown", "keydown"]) addEventListener(type, stopSelection, true);
  for (const type of ["keydown", "beforeinput", "paste", "drop"]) addEventListener(type, emptyBeforeEdit, true);
}

/** @param {string} text */
function hasSecret(text) {
  return secretPattern !== null && text.search(secretPattern) >= 0;
}

/** @param {string} text */
function hideSecrets(text) {
  if (!secretPattern) return text;
  // The number of a ref is ours, and is needed whole.
  const isRef = (/** @type {number} */ at) => /@e\d*$/.test(text.slice(Math.max(at - 16, 0), at));
  return text.replace(secretPattern, (found, at) => (/^\d+$/.test(found) && isRef(at) ? found : MASK));
}

/** The input if it holds a secret, or the row of boxes with which it spells one. Else none.
 * @param {Element | null} el @returns {HTMLInputElement[]} */
function inputsWithSecret(el) {
  if (!secretPattern || !(el instanceof HTMLInputElement)) return [];
  const singles = (/** @type {Element} */ at) => [...at.querySelectorAll("input")].filter(holdsOneCharacter);
  const row = holdsOneCharacter(el) && nearest(el, (at) => singles(at).length > 1);
  const inputs = row ? singles(row) : [el];
  return hasSecret(inputs.map((input) => input.value).join("")) ? inputs : [];
}

/** @param {HTMLInputElement} input */
function holdsOneCharacter(input) {
  return TYPED_INPUTS.has(input.type) && input.value.length <= 2 && [...input.value].length === 1;
}

/** Each text node under a root, and where it begins in their joined text.
 * @param {Node} root */
function textNodesOf(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  /** @type {{node: Text, start: number}[]} */
  const parts = [];
  let text = "";
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    if (/^(script|style)$/.test(node.parentElement?.localName ?? "")) continue;
    parts.push({ node, start: text.length });
    text += node.data;
  }
  return { parts, text };
}

/** Where the page's text has a secret. One may run over several nodes, and `first` marks the piece that begins it. */
function secretPieces() {
  const pattern = secretPattern;
  if (!pattern) return [];
  return allRoots().flatMap((root) => {
    const { parts, text } = textNodesOf(root);
    return [...text.matchAll(pattern)].flatMap(({ index, 0: { length } }) =>
      parts
        .filter(({ node, start }) => start < index + length && start + node.length > index)
        .map(({ node, start }) => ({
          node,
          from: Math.max(index - start, 0),
          to: Math.min(index + length - start, node.length),
          first: start <= index,
        })),
    );
  });
}

/** All that the document could draw. */
function drawableText() {
  const texts = allRoots().map((root) => textNodesOf(root).text);
  const attributes = queryDeep(WITH_SHOWN_ATTRIBUTES).flatMap((el) =>
    SHOWN_ATTRIBUTES.map((name) => el.getAttribute(name)),
  );
  return [...texts, ...attributes, ...queryDeep("input,textarea").map(rawValue)].join("\n").toWellFormed();
}

/** Whether a secret is in the text or in an attribute, where a selector can test it. */
function markupHasSecret() {
  if (!secretPattern) return false;
  const markupOf = (/** @type {Node} */ root) =>
    root instanceof ShadowRoot ? root.innerHTML : (document.documentElement?.outerHTML ?? "");
  return isCoveringText() || allRoots().some((root) => hasSecret(markupOf(root)) || hasSecret(textNodesOf(root).text));
}

/** Whether the document was given a secret, or has one from elsewhere: from the server, or restored by `history`. */
function holdsSecret() {
  if (!secretPattern) return false;
  return (
    wasGivenSecret || hasSecret(location.href) || queryDeep("input,textarea").some(fieldHasSecret) || markupHasSecret()
  );
}

/** The browser runs CSS and XPath on the real markup, so they could spell out a secret letter by letter.
 * @param {string} engine @param {string} query */
function refuseProbe(engine, query) {
  if (!secretPattern || !(engine === "xpath" || (engine === "css" && PARTIAL_MATCH.test(query)))) return;
  if (!markupHasSecret()) return;
  const message = "The page holds a secret, so XPath and matches of a part of an attribute are refused. Use a ref.";
  throw new Refusal("forbidden", message);
}

/** @param {Element | null} el */
function fieldHasSecret(el) {
  return el !== null && takesText(el) && (inputsWithSecret(el).length > 0 || hasSecret(rawValue(el)));
}

/** @param {Event} event */
function stopCopy(event) {
  const selection = getSelection();
  // The selection does not tell what it covers of a shadow root.
  const isSelected = (/** @type {{node: Text}} */ { node }) =>
    selection?.type === "Range" && (selection.containsNode(node, true) || node.getRootNode() !== document);
  if (!fieldHasSecret(focusedElement()) && !secretPieces().some(isSelected)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** On Linux, selecting a text copies it, for the middle button to paste.
 * @param {Event} event */
function stopSelection(event) {
  if (event instanceof MouseEvent) {
    const pressed = elementAt(event.clientX, event.clientY);
    if (!(pressed instanceof HTMLElement && fieldHasSecret(pressed))) return;
    pressed.focus();
  } else {
    if (event instanceof KeyboardEvent && !(event.shiftKey && /^(Arrow|Home|End|Page)/.test(event.key))) return;
    const focused = focusedElement();
    const start = /** @type {Node} */ (event.composedPath()[0]);
    const inField = focused && takesText(focused) && focused.contains(start);
    if (!(inField ? fieldHasSecret(focused) : secretPieces().length)) return;
  }
  event.preventDefault();
}

/** An edit begins with an empty field. What it left of a secret would no longer be recognised.
 * @param {Event} event */
function emptyBeforeEdit(event) {
  if (insertingSecret) return;
  // Some pages edit a field themselves, when a key comes down.
  if (event instanceof KeyboardEvent && !/^(Backspace|Delete)$/.test(event.key)) {
    if ([...event.key].length !== 1 || event.ctrlKey || event.metaKey) return;
  }
  if (event instanceof InputEvent && /^insert(LineBreak|Paragraph)$/.test(event.inputType)) return;
  const target = event instanceof DragEvent ? elementAt(event.clientX, event.clientY) : focusedElement();
  emptyInputs(inputsWithSecret(target));
}

/** @param {HTMLInputElement[]} inputs */
function emptyInputs(inputs) {
  for (const input of inputs.filter((each) => each.value).reverse()) {
    input.value = "";
    input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  }
}

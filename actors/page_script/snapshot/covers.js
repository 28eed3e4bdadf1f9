// Keeping passwords and secrets out of pictures and PDFs.

const SHOWN_ATTRIBUTES = ["alt", "aria-label", "href", "label", "placeholder", "title"];
// The `href` of anything but a link would load again if it changed.
const WITH_SHOWN_ATTRIBUTES = "a[href],[alt],[aria-label],[label],[placeholder],[title]";

/** The pictures that are being taken. A thumbnail and a screenshot may overlap.
 * @type {Set<number>} */
const pictures = new Set();
/** What undoes each cover, for fields and for the page's own text.
 * @type {{fields: (() => void)[], texts: (() => void)[]}} */
const covers = { fields: [], texts: [] };
let stopCovering = () => {};

function isCoveringText() {
  return covers.texts.length > 0;
}

/** @param {HTMLElement} el */
function drawAsDots(el) {
  el.style.setProperty("-webkit-text-security", "disc", "important");
}

/** @param {HTMLElement} el */
function coverField(el) {
  if (el.style.getPropertyValue("-webkit-text-security") === "disc") return;
  const style = el.getAttribute("style");
  drawAsDots(el);
  covers.fields.push(() => {
    el.style.cssText = style ?? "";
    if (style === null && el.hasAttribute("style")) el.removeAttribute("style");
  });
}

/** Change a text, and later change it back unless the page has written another.
 * @param {Text | Attr} node @param {string} text */
function coverText(node, text) {
  const before = node.nodeValue;
  if (text === before) return;
  node.nodeValue = text;
  covers.texts.push(() => node.nodeValue === text && (node.nodeValue = before));
}

function coverAll() {
  // A page's Show button turns a password field into plain text.
  for (const el of /** @type {HTMLInputElement[]} */ (queryDeep("input:not([type=password],[type=hidden]),textarea"))) {
    if (el.value && (isSecret(el) || hasSecret(el.value))) coverField(el);
  }
  if (!secretPattern) return;
  for (const { node, from, to, first } of secretPieces().reverse()) {
    const parent = node.parentElement;
    // An editor would take a change of its text for the user's.
    if (parent?.isContentEditable || parent instanceof HTMLTextAreaElement) coverField(parent);
    else coverText(node, node.data.slice(0, from) + (first ? MASK : "") + node.data.slice(to));
  }
  for (const el of queryDeep(WITH_SHOWN_ATTRIBUTES)) {
    for (const name of SHOWN_ATTRIBUTES) {
      const attribute = el.getAttributeNode(name);
      if (attribute && (name !== "href" || el.localName === "a")) coverText(attribute, hideSecrets(attribute.value));
    }
  }
}

/** Cover what is there, and what the page adds before the picture is taken.
 * @param {number} key */
function coverSecrets(key) {
  pictures.add(key);
  coverAll();
  stopCovering();
  // A page that undoes each cover at once must not keep the two of us in a loop.
  let rounds = 0;
  if (secretPattern) stopCovering = watchPage(() => ++rounds < 1000 && coverAll());
}

/** @param {number} key */
function uncoverSecrets(key) {
  if (!pictures.delete(key) || pictures.size) return;
  stopCovering();
  for (const undo of [...covers.fields.splice(0), ...covers.texts.splice(0)].reverse()) undo();
}

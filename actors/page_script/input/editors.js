// Editors that keep their text in a model of their own, and draw only a part of it.
//
// Every such editor answers `copy` and `paste` from its model. The events here carry their own data, so no real
// clipboard is read or changed.

// The browser inserts text line by line, in quadratic time. More lines than this are put in directly.
const LINES_INSERTED = 20;

/** Whether the field only catches keys for an editor or a terminal that is drawn beside it.
 * @param {Element} el */
function isKeyCatcher(el) {
  if (/** @type {any} */ (el).editContext) return true;
  if (!(el instanceof HTMLTextAreaElement) || !el.checkVisibility()) return false;
  const isTiny = (/** @type {Element} */ box) => box.clientWidth <= 4 || box.clientHeight <= 4;
  const parent = parentOf(el);
  const clipped = parent !== null && styleOf(parent).overflow === "hidden" && isTiny(parent);
  return isTiny(el) || clipped || Number(styleOf(el).zIndex) < 0;
}

/** Whether empty blocks stand in for lines that are not drawn.
 * @param {Element} el */
function hasGaps(el) {
  if (!(el instanceof HTMLElement && el.isContentEditable && isLined(el))) return false;
  return [...el.querySelectorAll("div[style]:empty")].some((gap) => gap.clientHeight > 0);
}

/** Whether the field's text is known to be only a part of its document.
 * @param {Element} el */
function showsAPart(el) {
  return isKeyCatcher(el) || hasGaps(el);
}

/** Whether it has one `div` for each line, as a code editor has.
 * @param {Element} el */
function isLined(el) {
  return el.childElementCount > 0 && [...el.childNodes].every((node) => node instanceof HTMLDivElement);
}

/** Whether only the editor can tell its text. A fold or a hint in a line is drawn, but is not that text.
 * @param {Element} el */
function hidesText(el) {
  return showsAPart(el) || (isLined(el) && el.querySelector("[contenteditable=false]") !== null);
}

/** Send a clipboard event to what has the focus.
 * @param {"copy" | "paste"} type @param {Record<string, string>} contents */
function clipboardEvent(type, contents = {}) {
  const init = { bubbles: true, cancelable: true, composed: true, clipboardData: new DataTransfer() };
  const event = new ClipboardEvent(type, init);
  const data = /** @type {DataTransfer} */ (event.clipboardData);
  for (const [format, text] of Object.entries(contents)) data.setData(format, text);
  (focusedElement() ?? document.body).dispatchEvent(event);
  return { data, taken: event.defaultPrevented };
}

/** Whether the editor that was last asked for its text gave markup too. */
let copiedMarkup = false;

/** What the editor gives for its selection, or null if it does not answer. */
async function copySelection() {
  await pause();
  const { data } = clipboardEvent("copy");
  copiedMarkup = data.types.includes("text/html");
  if (!data.types.includes("text/plain")) return null;
  // With nothing to select, an editor gives its one empty line.
  return data.getData("text/plain").replaceAll("\r\n", "\n").replace(/^\n$/, "");
}

/** What had the focus before an editor was asked for its text.
 * @type {Element | null} */
let focusBeforeCopy = null;

/** Read a field. With `askEditor`, it has the focus now, and select-all and `copySelection` give the whole text.
 * @param {Target} target */
async function beginReading(target) {
  const given = resolve(target);
  const el = VALUED_ROLES.has(roleOf(given)) ? given : (innerControl(given, takesText) ?? given);
  if (!takesText(el) || !hidesText(el)) {
    const lined = takesText(el) && isLined(el);
    return { value: lined ? rawValue(el) : getFact(el === given ? target : refNumber(el), "value", null) };
  }
  const drawn = { value: rawValue(el), partial: showsAPart(el) };
  focusBeforeCopy = focusedElement();
  /** @type {HTMLElement} */ (el).focus({ preventScroll: true });
  // A terminal would pass select-all on to its program. Unlike an editor, it gives nothing for no selection.
  if (focusedElement() === el && (!isKeyCatcher(el) || (await copySelection()) !== null))
    return { ...drawn, askEditor: true };
  endReading();
  return drawn;
}

function endReading() {
  const before = focusBeforeCopy;
  focusBeforeCopy = null;
  if (before === document.body) /** @type {HTMLElement | null} */ (focusedElement())?.blur();
  else if (before instanceof HTMLElement) before.focus({ preventScroll: true });
}

/** Put text in place of the selection, with no event.
 * @param {Element} el @param {string} text */
function putDirectly(el, text) {
  if (el instanceof HTMLTextAreaElement) {
    const kept = el.value.length - (el.selectionEnd - el.selectionStart);
    const room = el.maxLength < 0 ? Infinity : Math.max(el.maxLength - kept, 0);
    return el.setRangeText(text.slice(0, room), el.selectionStart, el.selectionEnd, "end");
  }
  const lines = document.createDocumentFragment();
  for (const line of text.split("\n")) lines.append(line, document.createElement("br"));
  lines.lastChild?.remove();
  const range = /** @type {Selection} */ (getSelection()).getRangeAt(0);
  range.deleteContents();
  range.insertNode(lines);
  range.collapse();
}

/** Offer a paste to the page. Returns the text that is left for the browser to insert.
 * @param {string} text @param {string | null} html */
async function offerPaste(text, html) {
  await pause();
  const el = focusedElement() ?? document.body;
  if (filling && !holds(filling.el, el) && !holds(el, filling.el))
    throw refuse(filling.el, "element_action_failed", "lost the focus before the text arrived; nothing was typed.");
  let reacted = false;
  const stop = watchPage(() => (reacted = true));
  const { taken } = clipboardEvent("paste", { "text/plain": text, ...(html !== null && { "text/html": html }) });
  // A terminal takes the text without saying so.
  if (taken || isKeyCatcher(el)) return (await nextFrame(), stop(), "");
  stop();
  if (!takesText(el) || isReadonly(el)) {
    if (reacted) return "";
    throw refuse(el, "element_action_failed", "has the focus, and takes no paste. Give the selector of a field.");
  }
  if (hasGaps(el)) throw refuse(el, "element_action_failed", "draws only a part of its text, and takes no paste.");
  if (html !== null && el instanceof HTMLElement && el.isContentEditable)
    return (document.execCommand("insertHTML", false, html), "");
  const isLong = (/** @type {string} */ lines) => lines.split("\n", LINES_INSERTED + 1).length > LINES_INSERTED;
  if (el instanceof HTMLInputElement) return text;
  // Beside many lines, the driver's way takes quadratic time even for one character.
  if (!isLong(text)) return isLong(rawValue(el)) ? (insertText(text), "") : text;
  // The browser inserts the last character, so that the page gets one trusted `input` event with all the text there.
  const last = /** @type {string} */ ([...text.slice(-2)].at(-1));
  putDirectly(el, text.slice(0, -last.length));
  if (el instanceof HTMLTextAreaElement && el.value.length === el.maxLength) announceChange(el);
  else insertText(last);
  return "";
}

/** @param {Target} target */
function beginEdit(target) {
  const el = editableField(target);
  if (isSecret(el)) throw refuse(el, "element_action_failed", "is a password field. Use `fill`.");
  if (hasSecret(rawValue(el))) throw refuse(el, "forbidden", "holds a secret. Use `fill`.");
  return identify(el);
}

/** Select the one place where a drawn field has this text. Returns false if it must be replaced as a whole.
 * @param {Target} target @param {string} piece */
async function selectPiece(target, piece) {
  const el = editableField(target);
  if (isKeyCatcher(el) || (hasGaps(el) && !copiedMarkup) || el instanceof HTMLInputElement) return false;
  takeFocus(el);
  if (el instanceof HTMLTextAreaElement) {
    const start = el.value.indexOf(piece);
    el.setSelectionRange(start, start + piece.length);
    return true;
  }
  await nextFrame();
  const range = rangeOfText(el, piece);
  // Writing it anew would lose the formatting of rich text.
  if (!range && isLined(el) && /mono/i.test(styleOf(el).fontFamily)) return false;
  if (!range) throw refuse(el, "element_action_failed", "has that text across blocks. Edit one block at a time.");
  await selectAndWait(() => getSelection()?.setBaseAndExtent(...range));
  return true;
}

/** @param {Element} el @param {string} piece @returns {[Node, number, Node, number] | null} */
function rangeOfText(el, piece) {
  const walker = document.createTreeWalker(el, NodeFilter.SHOW_TEXT);
  /** @type {{node: Node, start: number}[]} */
  const parts = [];
  let [text, lastBlock] = ["", /** @type {Element | null} */ (null)];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const block = nearest(node.parentElement, (at) => !styleOf(at).display.startsWith("inline"));
    if (block !== lastBlock || node.previousSibling instanceof HTMLBRElement) text += "\0";
    lastBlock = block;
    parts.push({ node, start: text.length });
    text += node.nodeValue?.replaceAll("\xa0", " ");
  }
  const from = text.indexOf(piece);
  const to = from + piece.length;
  const [first, last] = [parts.findLast((part) => part.start <= from), parts.findLast((part) => part.start < to)];
  return from >= 0 && first && last ? [first.node, from - first.start, last.node, to - last.start] : null;
}

/** An editor with its own model learns of a selection from an event, and takes it over by the next frame.
 * @param {() => void} select */
async function selectAndWait(select) {
  select();
  await Promise.race([
    new Promise((resolve) => document.addEventListener("selectionchange", resolve, { once: true })),
    pause(50),
  ]);
  await nextFrame();
}

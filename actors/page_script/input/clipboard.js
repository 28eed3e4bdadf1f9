// Pasting, without the browser's clipboard. `main_world/clipboard.js` puts our text into a real paste event where it
// can. Elsewhere the event is dispatched from here.

const CLIPBOARD_KEY = "tabwardenClipboard";
// For this long after a call, what the page copies is the agent's doing, and not that of a person at the browser.
const ACTING_MS = 5000;
// The browser inserts text line by line, in quadratic time. More lines than this are put in directly.
const LINES_INSERTED = 20;

let lastCall = -Infinity;
addEventListener(CLIPBOARD_KEY + "?", (event) => performance.now() - lastCall < ACTING_MS && event.preventDefault());

/** The paste that is under way: the real event once it has come, and whether the page has changed since its start.
 * @type {{el: Element, event: Event | null, reacted: boolean, stop: () => void} | null} */
let pasting = null;

/** @param {string} type @param {EventTarget} target @param {string} [text] @param {string | null} [html] */
function clipboardEvent(type, target, text, html) {
  const init = { bubbles: true, cancelable: true, composed: true, clipboardData: new DataTransfer() };
  const event = new ClipboardEvent(type, init);
  if (text !== undefined) event.clipboardData?.setData("text/plain", text);
  if (html) event.clipboardData?.setData("text/html", html);
  target.dispatchEvent(event);
  return event;
}

/** Returns whether a real paste will carry this text.
 * @param {string} text @param {string | null} html */
async function beginPaste(text, html) {
  await pause();
  const el = focusedElement() ?? bodyOrRoot();
  if (filling && !holds(filling.el, el) && !holds(el, filling.el))
    throw refuse(filling.el, "element_action_failed", "lost the focus before the text arrived; nothing was typed.");
  pasting?.stop();
  const note = (/** @type {Event} */ event) => void (event.isTrusted && (state.event = event));
  const stopWatching = watchPage(() => (state.reacted = true));
  const stop = () => {
    stopWatching();
    removeEventListener("paste", note, true);
    dispatchEvent(new Event(CLIPBOARD_KEY));
    pasting = null;
  };
  /** @type {NonNullable<typeof pasting>} */
  const state = (pasting = { el, event: null, reacted: false, stop });
  addEventListener("paste", note, true);
  return clipboardEvent(CLIPBOARD_KEY, window, text, html).defaultPrevented;
}

/** Do what the page's handlers have left to the browser. Returns the text that the driver must still insert.
 * @param {string} text @param {string | null} html
 * @param {boolean} byKeys The caller pressed the keys, which a page may use for something else, or ignore. */
async function endPaste(text, html, byKeys) {
  const state = pasting;
  if (!state || (byKeys && !state.event)) return (state?.stop(), "");
  const rest = await finishPaste(state, text, html, byKeys);
  // A dispatched paste that the page has dealt with leaves no input of the browser's to wait for.
  if (receipt && !state.event && !rest) receipt.arrived = true;
  return rest;
}

/** @param {NonNullable<typeof pasting>} state @param {string} text @param {string | null} html
 * @param {boolean} byKeys */
async function finishPaste(state, text, html, byKeys) {
  const { el } = state;
  const taken = (state.event ?? clipboardEvent("paste", el, text, html)).defaultPrevented;
  // A terminal takes the text without saying so.
  if (taken || isKeyCatcher(el)) return (await nextFrame(), state.stop(), "");
  state.stop();
  if (!takesText(el) || isReadonly(el)) {
    if (state.reacted || byKeys) return "";
    throw refuse(el, "element_action_failed", "has the focus, and takes no paste. Give the selector of a field.");
  }
  if (hasGaps(el)) throw refuse(el, "element_action_failed", "draws only a part of its text, and takes no paste.");
  if (html && el instanceof HTMLElement && el.isContentEditable)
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

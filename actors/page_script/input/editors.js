// Editors that keep their text in a model of their own, and draw only a part of it.
//
// Every such editor answers `copy` and `paste` from its model. The `copy` here carries its own data, so no clipboard
// is changed.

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

/** What the editor gives for its selection, or null if it does not answer. */
async function copySelection() {
  await pause();
  const data = clipboardEvent("copy", focusedElement() ?? bodyOrRoot()).clipboardData;
  if (!data?.types.includes("text/plain")) return null;
  // With nothing to select, an editor gives its one empty line.
  const text = data.getData("text/plain").replaceAll("\r\n", "\n").replace(/^\n$/, "");
  return { text, rich: data.types.includes("text/html") };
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

/** @param {Target} target */
function beginEdit(target) {
  const el = editableField(target);
  if (isSecret(el)) throw refuse(el, "element_action_failed", "is a password field. Use `fill`.");
  if (hasSecret(rawValue(el))) throw refuse(el, "forbidden", "holds a secret. Use `fill`.");
  return identify(el);
}

/** Select the one place where a drawn field has this text. Returns false if it must be replaced as a whole.
 * @param {Target} target @param {string} piece @param {boolean} rich Whether its editor gave markup with its text. */
async function selectPiece(target, piece, rich) {
  const el = editableField(target);
  if (isKeyCatcher(el) || (hasGaps(el) && !rich) || el instanceof HTMLInputElement) return false;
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

/** The editors that draw only a part of their text. */
function partialEditors() {
  return queryDeep("textarea,[contenteditable],[role=textbox]")
    .filter((el) => takesText(el) && showsAPart(el) && el.checkVisibility() && el.ariaHidden !== "true")
    .map((el) => identify(el));
}

// Typing a secret. The text is inserted from here, so it can only land in this document, whose origin was checked.

let insertingSecret = false;

/** The input that a secret would go into, or the boxes that it would be split over.
 * @param {Target} target */
function fieldForSecret(target) {
  const given = resolveField(target);
  const boxes = codeBoxes(given);
  const inputs = boxes.length ? boxes : [editableField(target)];
  const [first] = inputs;
  if (!(first instanceof HTMLInputElement && TYPED_INPUTS.has(first.type)))
    throw refuse(first, "element_action_failed", "is not a field for one line of text, so it takes no secret.");
  requireEnabled(first);
  return { element: identify(first), origin: ownOrigin(), inputs: inputs.map((input) => refNumber(input)) };
}

/** Refuse a field that would keep only a part of the text, which masking would not recognise.
 * @param {HTMLInputElement[]} inputs @param {string} text */
function requireRoom(inputs, text) {
  const [first] = inputs;
  const copy = Object.assign(/** @type {HTMLInputElement} */ (first.cloneNode()), { value: text });
  const fits =
    inputs.length > 1
      ? [...text].length <= inputs.length
      : copy.value === text && (first.maxLength < 0 || text.length <= first.maxLength);
  if (!fits) throw refuse(first, "element_action_failed", "cannot hold that secret. It is unchanged.");
}

/** @param {HTMLInputElement} input @param {string} text @param {boolean} asKey Boxes often listen for keys. */
function insertSecret(input, text, asKey) {
  const init = { bubbles: true, cancelable: true, composed: true };
  const key = { ...init, key: text, keyCode: text.toUpperCase().charCodeAt(0) };
  takeFocus(input);
  input.select();
  secretFields.add(input);
  // For good, so that a picture of any kind has only dots.
  drawAsDots(input);
  // Or the browser saves the text in its profile, as a suggestion and for a restore. A page may find its field by any
  // other value, so that stays.
  if (/^(on)?$/i.test(input.getAttribute("autocomplete") ?? "")) input.autocomplete = "off";
  wasGivenSecret = insertingSecret = true;
  try {
    const taken =
      (asKey && !input.dispatchEvent(new KeyboardEvent("keydown", key))) ||
      !input.dispatchEvent(new InputEvent("beforeinput", { ...init, inputType: "insertText", data: text }));
    if (!taken && focusedElement() !== input)
      throw refuse(input, "element_action_failed", "lost the focus before the secret was typed.", false, {
        reason: "focus",
      });
    if (!taken) document.execCommand("insertText", false, text);
    if (asKey) input.dispatchEvent(new KeyboardEvent("keyup", key));
  } finally {
    insertingSecret = false;
  }
}

/** @param {number[]} numbers @param {string} origin @param {string} text */
async function typeSecret(numbers, origin, text) {
  if (ownOrigin() !== origin)
    throw new Refusal("forbidden", "The frame has gone to another origin. Nothing was typed.");
  const inputs = /** @type {HTMLInputElement[]} */ (numbers.map((number) => resolve(number)));
  requireRoom(inputs, text);
  if (inputs.length === 1) return insertSecret(inputs[0], text, false);
  // An old code goes first, or the page would submit each mixture of the two.
  emptyInputs(inputs);
  for (const [index, character] of [...text].entries()) {
    // The page may enable the next box, or move the focus, a moment after each character.
    if (index) await keyTaken(false);
    markKey();
    insertSecret(/** @type {HTMLInputElement} */ (resolve(numbers[index])), character, true);
  }
}

/** Return what stuck, or null if the page has taken the field away. A field that has mangled the secret is emptied.
 * @param {number[]} numbers @param {string} text */
async function endSecret(numbers, text) {
  // A page may put its own state back from a timer.
  await pause();
  const found = numbers.map((number) => refsByNumber.get(number)?.element.deref());
  if (!found.every((input) => input?.isConnected)) return null;
  const inputs = /** @type {HTMLInputElement[]} */ (found);
  const held = inputs.map((input) => input.value).join("");
  // The page may add or drop space and dashes, as in a card's number.
  const unspaced = (/** @type {string} */ each) => each.replace(/[\s-]/g, "");
  if (held === text || (held.length >= 4 && unspaced(held) === unspaced(text))) return held;
  emptyInputs(inputs);
  throw refuse(inputs[0], "element_action_failed", `${held ? "changed" : "discarded"} the secret, and is empty now.`);
}

/** Whether a field still holds its secret. Null if the page has taken it away.
 * @param {number} number */
function secretStays(number) {
  const input = refsByNumber.get(number)?.element.deref();
  return input?.isConnected ? inputsWithSecret(input).length > 0 : null;
}

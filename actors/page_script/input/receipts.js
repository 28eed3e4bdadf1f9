// Proof that input reached the page. The browser drops it without a word, for example behind a prompt of its own.

const INPUT_EVENTS = words(
  "pointermove pointerdown pointerup mousemove mousedown mouseup click wheel dragover drop dragend " +
    "keydown keyup beforeinput input",
);

/** @type {{arrived: boolean, counted: number, stop: () => void} | null} */
let receipt = null;

/** The browser's own count of presses and keys. It has those that the page kept from our listener. */
function eventsCounted() {
  const types = ["pointerdown", "pointerup", "pointerover", "keydown", "keyup", "beforeinput"];
  return types.reduce((count, type) => count + (performance.eventCounts?.get(type) ?? 0), 0);
}

/** Begin to listen for input. With a point, returns the id of the frame that is there, which gets it instead.
 * @param {Point | null} [point] */
function expectInput(point) {
  receipt?.stop();
  const hit = point && elementAt(point.x, point.y);
  // A plug-in and the open list of a select take input that the page never sees. So does what is off the page.
  const unseen =
    (point && (!hit || hit.matches("embed,object"))) ||
    document.contentType === "application/pdf" ||
    focusedElement()?.matches(":is(select,input):is(:open)");
  const note = (/** @type {Event} */ event) => void (state.arrived ||= event.isTrusted);
  const stop = () => INPUT_EVENTS.forEach((type) => removeEventListener(type, note, true));
  const state = (receipt = { arrived: Boolean(unseen), counted: eventsCounted(), stop });
  for (const type of INPUT_EVENTS) addEventListener(type, note, { capture: true, passive: true });
  return (hit && frameIds.get(hit)) || null;
}

/** Whether input has come since `expectInput`. It has if this is a later document. */
async function inputArrived() {
  const state = receipt;
  receipt = null;
  if (state && !state.arrived) await drawn();
  state?.stop();
  return !state || state.arrived || eventsCounted() > state.counted;
}

function notReceived() {
  const message =
    "The page did not receive the input. A prompt of the browser's own may block the tab; `navigate` closes it.";
  return new Refusal("element_action_failed", message, { reason: "not_received" });
}

/** @param {boolean} [arrived] Whether another frame has had it. */
async function requireInput(arrived) {
  if (!(await inputArrived()) && !arrived) throw notReceived();
}

// The picture of one tab, and the person's mouse and keys on it.

// Someone who only watches gets fewer pictures, because each costs the agent's browser some work.
const WATCHING_MS = 100;
const MOUSE_BUTTONS = ["left", "middle", "right"];
const NAMED_KEY = /^(Arrow\w+|Backspace|Delete|End|Enter|Escape|Home|Insert|PageDown|PageUp|Tab|F\d|F1[0-2])$/;

const shown = {
  session: "",
  tab: "",
  /** Whether this window holds the session. */
  mine: false,
  /** The picture's serial, the page's size in it, and when it was last known to be current. */
  serial: 0,
  width: 0,
  height: 0,
  currentAt: 0,
  /** Why the picture may not be current. */
  doubt: "",
};

/** Show a tab, or with no tab nothing.
 * @param {string} session @param {string} tab */
function showTab(session, tab) {
  if (session === shown.session && tab === shown.tab) return;
  Object.assign(shown, { session, tab, serial: 0, currentAt: 0, doubt: "" });
  byId("screen").classList.add("old");
  byId("screen").hidden ||= !tab;
  followPictures(session, tab);
}

function drawDoubt() {
  const doubt = isSilent() ? "There is no answer from tabwarden." : shown.doubt;
  const age = shown.currentAt
    ? `This picture is old: it is from ${clockTime(shown.currentAt)}.`
    : "There is no picture.";
  setNotice("picture-notice", !shown.tab ? "This session has no page open." : doubt && `${doubt} ${age}`);
  byId("screen").classList.toggle("old", !!doubt || !shown.serial);
  // The picture of the tab before must not pass for this one's.
  if (doubt && !shown.serial) byId("screen").hidden = true;
}

let following = 0;

/** @param {string} session @param {string} tab */
async function followPictures(session, tab) {
  const mine = ++following;
  while (tab && mine === following && !link.ended) {
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
      continue;
    }
    try {
      const { picture, answers } = await ask("picture", session, { tab, after: shown.serial });
      if (mine !== following) return;
      if (picture) {
        Object.assign(shown, { serial: picture.serial, width: picture.width, height: picture.height });
        Object.assign(byId("picture"), { src: `data:image/jpeg;base64,${picture.data}`, width: picture.width });
        byId("screen").style.setProperty("--shape", picture.width / picture.height);
        byId("screen").hidden = false;
      }
      shown.doubt = picture || answers ? (shown.serial ? "" : "The page is waiting.") : "The page is not responding.";
      if (!shown.doubt) shown.currentAt = Date.now();
      drawDoubt();
      if (!shown.mine) await delay(WATCHING_MS);
    } catch (error) {
      if (mine === following) shown.doubt = /** @type {Error} */ (error).message;
      await delay(RETRY_MS);
    }
  }
}

/** @param {string} label @param {string} what @param {object} args */
const sendToTab = (label, what, args) => attempt(label, what, shown.session, { tab: shown.tab, ...args });

// The mouse

/** The move or the turn of the wheel that waits for the one before it. Later ones are merged into it.
 * @type {Record<string, any> | null} */
let motion = null;
let motionsUnderWay = 0;

function sendMotion() {
  if (!motion) return;
  motionsUnderWay++;
  // A failure is not shown: a page that cannot take a move has a notice already.
  ask("pointer", shown.session, motion)
    .catch(() => {})
    .finally(() => --motionsUnderWay || sendMotion());
  motion = null;
}

/** @param {Record<string, any>} next */
function addMotion(next) {
  if (motion?.kind !== next.kind) sendMotion();
  const sum = (/** @type {string} */ key) => (motion?.[key] ?? 0) + (next[key] ?? 0);
  motion = { ...next, tab: shown.tab, deltaX: sum("deltaX"), deltaY: sum("deltaY") };
  if (!motionsUnderWay) sendMotion();
}

/** Where an event is in the page, and the keys that are held.
 * @param {MouseEvent} event */
function inPage(event) {
  const box = byId("picture").getBoundingClientRect();
  return {
    x: ((event.clientX - box.x) / box.width) * shown.width,
    y: ((event.clientY - box.y) / box.height) * shown.height,
    modifiers: ["Alt", "Control", "Meta", "Shift"].filter((key) => event.getModifierState(key)),
  };
}

const keys = /** @type {HTMLTextAreaElement} */ (byId("keys"));
let lastPress = { time: -Infinity, x: 0, y: 0, button: "left", count: 1 };

/** @param {"down" | "up"} kind @param {PointerEvent} event */
function sendButton(kind, event) {
  sendMotion();
  sendToTab("The click", "pointer", { kind, ...inPage(event), button: lastPress.button, count: lastPress.count });
}

keys.addEventListener("pointerdown", (event) => {
  const button = MOUSE_BUTTONS[event.button];
  if (!button || !event.isPrimary || !shown.serial) return;
  const { timeStamp: time, clientX: x, clientY: y } = event;
  const again =
    button === lastPress.button && time - lastPress.time < 400 && Math.hypot(x - lastPress.x, y - lastPress.y) < 4;
  lastPress = { time, x, y, button, count: again ? (lastPress.count % 3) + 1 : 1 };
  keys.setPointerCapture(event.pointerId);
  sendButton("down", event);
});
for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
  keys.addEventListener(type, (event) => keys.hasPointerCapture(event.pointerId) && sendButton("up", event));
}
keys.addEventListener("pointermove", (event) => shown.serial && addMotion({ kind: "move", ...inPage(event) }));
keys.addEventListener("contextmenu", (event) => event.preventDefault());
keys.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const unit = [1, 40, shown.height][event.deltaMode];
    addMotion({ kind: "wheel", ...inPage(event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
  },
  { passive: false },
);

/** @param {number} deltaY */
function scrollPage(deltaY) {
  addMotion({ kind: "wheel", x: shown.width / 2, y: shown.height / 2, deltaY });
}

// The keyboard

/** A key as the daemon names it, or "" for one that this browser is to handle: pasting, and composing a character.
 * @param {KeyboardEvent} event */
function chordOf(event) {
  const { key, shiftKey, altKey } = event;
  const command = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const isCharacter = /^[^\p{C}\p{Z}]$/u.test(key) || key === " ";
  if (event.isComposing || (command && key.toLowerCase() === "v") || (shiftKey && key === "Insert")) return "";
  if (isCharacter && !command) return key === " " ? "Space" : key;
  if (!isCharacter && !NAMED_KEY.test(key)) return "";
  return [command && "Mod", altKey && "Alt", shiftKey && "Shift", key === " " ? "Space" : key]
    .filter(Boolean)
    .join("+");
}

keys.addEventListener("keydown", (event) => {
  const chord = chordOf(event);
  if (!chord) return;
  event.preventDefault();
  if (chord === "Shift+Escape") byId("take").focus();
  else sendToTab("Typing", "key", { chord });
});
keys.addEventListener("paste", (event) => {
  event.preventDefault();
  const text = event.clipboardData?.getData("text/plain");
  if (text && text.length > 300_000) showFailure("That is too much text to paste.");
  else if (text) sendToTab("Pasting", "text", { text, pasted: true });
});

/** An input method or a phone's keyboard gives text and no keys. */
function sendComposed() {
  if (keys.value) sendToTab("Typing", "text", { text: keys.value });
  keys.value = "";
}
keys.addEventListener("compositionend", sendComposed);
keys.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || sendComposed());

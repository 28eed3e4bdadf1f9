// Waiting inside the page, woken by its events.

// Layout, focus and properties change without a mutation, so a wait also looks this often.
const LOOK_AGAIN_MS = 100;
const WAKING_EVENTS = [
  "input",
  "change",
  "load",
  "transitionend",
  "animationend",
  "popstate",
  "hashchange",
  "readystatechange",
];

function pageInfo() {
  return { url: location.href, title: document.title.toWellFormed(), ready: document.readyState };
}

/** Whether the document is a file that the browser shows, such as a PDF or a picture, and no web page. */
function showsFile() {
  return !/html/.test(document.contentType);
}

/** Call back on every change to the document, until the returned function is called.
 * @param {() => void} changed @param {(Document | Element | ShadowRoot)[]} [roots] */
function watchPage(changed, roots = allRoots()) {
  const observer = new MutationObserver(changed);
  for (const root of roots)
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of WAKING_EVENTS) addEventListener(type, changed, true);
  return () => {
    observer.disconnect();
    for (const type of WAKING_EVENTS) removeEventListener(type, changed, true);
  };
}

/** @param {number} [ms] @returns {Promise<void>} */
function nextChange(ms = LOOK_AGAIN_MS) {
  return new Promise((resolve) => {
    const done = () => {
      stop();
      cancelLater(timer);
      // A page that never rests must not turn a wait into a busy loop.
      later(resolve, 4);
    };
    const stop = watchPage(done);
    const timer = later(done, ms);
  });
}

/** @param {"interactive" | "complete"} state @param {number} ms */
async function loaded(state, ms) {
  const reached = () => document.readyState === "complete" || document.readyState === state;
  if (!reached()) {
    const type = state === "complete" ? "load" : "DOMContentLoaded";
    await Promise.race([new Promise((resolve) => addEventListener(type, resolve, { once: true })), pause(ms)]);
  }
  return pageInfo();
}

/** @param {string} problem */
function notYet(problem) {
  return new Refusal("wait_timeout", problem, {}, true);
}

/** @param {Target} target @param {string} state */
function requireState(target, state) {
  const gone = state === "hidden" || state === "detached";
  /** @type {Element[]} */
  let found = [];
  try {
    found = matchesOf(target);
  } catch (error) {
    if (!(gone && error instanceof Refusal && error.code === "stale_ref")) throw error;
  }
  const present = state === "visible" || state === "hidden" ? found.some(isUsable) : found.length > 0;
  if (present !== gone) return;
  const name = typeof target === "number" ? "@e" + target : JSON.stringify(target);
  throw notYet(`${name} is not ${state}: ${found.length} match, ${found.filter(isUsable).length} visible`);
}

/** @param {string} text @param {boolean} visibleOnly */
function hasText(text, visibleOnly) {
  const root = document.body ?? document.documentElement;
  if (!root) return false;
  const wanted = squeeze(text);
  if (!visibleOnly) return holdingText(wanted).length > 0;
  if (squeeze(visibleText(root)).includes(wanted)) return true;
  // CSS may draw it in capitals, and a button's text may be an attribute.
  return holdingText(wanted).some(
    (el) =>
      isVisible(el) &&
      squeeze(el.textContent || el.getAttribute("value") || "").includes(wanted) &&
      (el instanceof HTMLInputElement || squeeze(visibleText(el)).toLowerCase().includes(wanted.toLowerCase())),
  );
}

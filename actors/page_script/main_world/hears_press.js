// Runs in the page's own world with DevTools' `getEventListeners`, and tells whether a press at a point would be heard.

/** @param {(target: EventTarget) => Record<string, unknown[]>} listenersOf @param {number} x @param {number} y */
function hearsPress(listenersOf, x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
  // What is in a closed shadow root cannot be asked.
  if (!hit?.matches("input,textarea,:read-write")) return true;
  const has = (/** @type {EventTarget} */ target, /** @type {RegExp} */ types) =>
    Object.keys(listenersOf(target)).some((type) => types.test(type));
  for (let at = /** @type {any} */ (hit); at; at = at.assignedSlot ?? at.parentNode ?? at.host)
    if (has(at, /^((mouse|pointer)(down|up)|click)$/)) return true;
  // A listener for every click in the window is there to count them, and not to work a field.
  return has(window, /^(mouse|pointer)(down|up)$/);
}

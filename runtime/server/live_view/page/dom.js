// Small helpers for the page. Whatever comes from a session is set as text, and never as markup.

/** @param {string} id @returns {any} */
const byId = (id) => document.getElementById(id);

/** Change text only if it differs, so that a selection stays and a screen reader does not repeat it.
 * @param {Element | null} el @param {string} text */
function setText(el, text) {
  if (el && el.textContent !== text) el.textContent = text;
}

/** Show a notice, or hide it if there is no text.
 * @param {string} id @param {string} text */
function setNotice(id, text) {
  setText(byId(id), text);
  byId(id).hidden = !text;
}

/** Make a list's children match `items`. An element stays with its key, and so keeps the focus.
 * @template T
 * @param {Element} list @param {string} template @param {T[]} items @param {(item: T) => string} keyOf
 * @param {(el: HTMLElement, item: T, index: number) => void} draw */
function syncList(list, template, items, keyOf, draw) {
  const keys = new Set(items.map(keyOf));
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const kept = new Map();
  for (const el of /** @type {HTMLElement[]} */ ([...list.children])) {
    if (keys.has(el.dataset.key ?? "")) kept.set(el.dataset.key, el);
    else el.remove();
  }
  items.forEach((item, index) => {
    const el = kept.get(keyOf(item)) ?? byId(template).content.firstElementChild.cloneNode(true);
    el.dataset.key = keyOf(item);
    if (list.children[index] !== el) list.insertBefore(el, list.children[index] ?? null);
    draw(el, item, index);
  });
  if (focused !== document.activeElement && list.contains(focused)) focused?.focus({ preventScroll: true });
}

/** @param {number} ms */
function duration(ms) {
  const seconds = Math.max(Math.round(ms / 1000), 0);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} time */
const clockTime = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });

/** @param {number} ms */
const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

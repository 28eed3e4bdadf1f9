// Scrolling: which box is meant, and whether script can move it or only a wheel can.

// A page with less room than this scrolls only by accident, as by its margins.
const SLIGHT_ROOM = 50;
const PAGE_SHARE = 0.85;
const WHEEL_ANSWER_MS = 200;
const WHEEL_COASTS_MS = 700;
const SAMPLED = 300;

/** @param {Element} el @param {boolean} sideways */
function roomIn(el, sideways) {
  return sideways ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight;
}

function rootScroller() {
  return document.scrollingElement ?? document.documentElement ?? bodyOrRoot();
}

/** Whether the browser scrolls it. The body's overflow is the root's, unless the root has its own.
 * @param {Element} el @param {boolean} sideways */
function scrolls(el, sideways) {
  if (roomIn(el, sideways) <= 1) return false;
  if (el === document.scrollingElement || el.matches("textarea,select")) return true;
  if (el === document.body && styleOf(document.documentElement).overflowY === "visible") return false;
  return /auto|scroll/.test(styleOf(el)[sideways ? "overflowX" : "overflowY"]);
}

/** The innermost box that scrolls around any of these, which may be the page. A few pixels of room do not count.
 * @param {Element[]} elements @param {boolean} sideways */
function scrollerAround(elements, sideways) {
  const moves = (/** @type {Element} */ el) => roomIn(el, sideways) > 4 && scrolls(el, sideways);
  const found = elements.flatMap((el) => nearest(parentOf(el), moves) ?? []);
  return found.find((el) => found.every((other) => other === el || !holds(el, other))) ?? null;
}

/** The box inside a table or an editor that scrolls it. A snapshot gives such a box no ref of its own.
 * @param {Element} el @param {boolean} sideways */
function scrollerInside(el, sideways) {
  const box = isKeyCatcher(el) && editorBox(el);
  if (box) return queryDeep("*", box).find((at) => at !== el && scrolls(at, sideways)) ?? box;
  const cells = TABLE_ROLES.has(roleOf(el)) ? (drawnRows(el).at(-1)?.cells ?? []) : [];
  const found = scrollerAround(
    cells.map((cell) => cell.el),
    sideways,
  );
  return holds(el, found) ? found : null;
}

/** Whether it may hold more than it shows, for the page's own script to scroll.
 * @param {Element} el @param {boolean} sideways */
function mayTakeWheel(el, sideways) {
  if (el === document.body || el === document.documentElement || scrolls(el, sideways)) return false;
  const clips = /hidden|clip/.test(styleOf(el)[sideways ? "overflowX" : "overflowY"]);
  return el.localName === "canvas" || (clips && (roomIn(el, sideways) > 1 || /grid|list|tree/.test(roleOf(el))));
}

/** The box that passes a test and has most of the viewport. Hit tests leave out what a dialog covers.
 * @param {(el: Element) => boolean} test */
function largestInView(test) {
  const parts = [0.5, 0.38, 0.62, 0.27, 0.73, 0.16, 0.84, 0.05, 0.95];
  /** @type {Map<Element, number>} */
  const hits = new Map();
  for (const across of parts) {
    for (const down of parts) {
      const box = nearest(elementAt(innerWidth * across, innerHeight * down), test);
      if (box) hits.set(box, (hits.get(box) ?? 0) + 1);
    }
  }
  const most = Math.max(...hits.values());
  const middle = nearest(elementAt(innerWidth / 2, innerHeight / 2), test);
  return middle && Number(hits.get(middle)) * 3 >= most ? middle : [...hits].find(([, count]) => count === most)?.[0];
}

/** An element of what scrolls when none is named: the page, or else an application's main pane.
 * @param {boolean} sideways */
function mainPane(sideways) {
  const root = rootScroller();
  if (roomIn(root, sideways) > SLIGHT_ROOM && !document.querySelector(":modal")) return root;
  return (
    largestInView(
      (at) =>
        at !== root &&
        (scrolls(at, sideways) ||
          (at.localName !== "canvas" && mayTakeWheel(at, sideways) && !shellsScroller(at, sideways))),
    ) ?? (scrolls(root, sideways) ? root : elementAt(innerWidth / 2, innerHeight / 2))
  );
}

/** Whether a box that clips is only the frame of an application, whose panes scroll by themselves.
 * @param {Element} el @param {boolean} sideways */
function shellsScroller(el, sideways) {
  const fills = el.clientWidth >= innerWidth * 0.95 && el.clientHeight >= innerHeight * 0.95;
  return fills && queryDeep("*", el).some((inner) => scrolls(inner, sideways));
}

/** The scroll that is under way. `box` is what the browser would scroll, and `wheeled` what a wheel is tried on.
 * @type {{box: Element, wheeled: Element | null, by: Point, place: string, looks: string[]} | null} */
let scrolling = null;

/** @param {Element} box */
function scrollPlace(box) {
  return [box.scrollLeft, box.scrollTop, scrollX, scrollY].join();
}

/** @param {Element} box @param {boolean} moved */
function scrolled(box, moved) {
  const [maxX, maxY] = [roomIn(box, true), roomIn(box, false)];
  return { x: Math.round(box.scrollLeft), y: Math.round(box.scrollTop), maxX, maxY, moved };
}

/** Scroll, or say where a wheel has to be tried first, or which child frame is meant instead.
 * @param {Target | null} target @param {Point | null} point @param {string | null} direction
 * @param {number | null} amount */
async function beginScroll(target, point, direction, amount) {
  const sideways = direction === "left" || direction === "right";
  if (point) aimAt(point);
  const meant = target !== null && (direction || amount !== null) && scrollerInside(resolve(target), sideways);
  const el =
    meant || (target !== null ? resolveVisible(target) : point ? elementAt(point.x, point.y) : mainPane(sideways));
  const frameId = point && el && frameIds.get(el);
  if (frameId) return { frameId };
  const native = nearest(el, (at) => scrolls(at, sideways));
  const box = native ?? rootScroller();
  if (el && target !== null && !direction && amount === null) {
    const before = scrollPlace(box) + placeOf(el);
    el.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return { result: await afterScroll(box, scrollPlace(box) + placeOf(el) !== before) };
  }
  const inner = nearest(el, (at) => at === native || mayTakeWheel(at, sideways));
  const wheeled = inner !== native ? inner : native ? null : el && (parentOf(el) ?? el);
  const sized = inner ?? box;
  const page = sideways ? Math.min(sized.clientWidth, innerWidth) : Math.min(sized.clientHeight, innerHeight);
  const length = (amount ?? page * PAGE_SHARE) * (direction === "up" || direction === "left" ? -1 : 1);
  const by = sideways ? { x: length, y: 0 } : { x: 0, y: length };
  const at = el && wheeled && (point ?? pointOver(el) ?? pointOver(wheeled) ?? pointAfterReveal(wheeled, sideways));
  scrolling = { box, wheeled, by, place: scrollPlace(box), looks: [] };
  return at ? { wheel: { at, by } } : { result: await scrollByScript(box, by) };
}

/** @param {Element} el */
function pointOver(el) {
  for (const point of pointsOn(el)) if (holds(el, elementAt(point.x, point.y))) return point;
  return null;
}

/** A wheel reaches only what is in view. Only a box with much to show is worth moving the page for.
 * @param {Element} el @param {boolean} sideways */
function pointAfterReveal(el, sideways) {
  if (roomIn(el, sideways) > SLIGHT_ROOM)
    el.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return pointOver(el);
}

/** @param {Element} box @param {Point} by */
function scrollByScript(box, by) {
  const before = scrollPlace(box);
  box.scrollBy({ left: by.x, top: by.y, behavior: "instant" });
  return afterScroll(box, scrollPlace(box) !== before);
}

/** @param {Element} box @param {boolean} moved */
async function afterScroll(box, moved) {
  // Scroll events come with the next frame.
  if (moved) await nextFrame();
  return scrolled(box, moved);
}

/** What the innermost parts of a box show, and where. A list may move its rows or write others into them.
 * @param {Element} box */
function looksOf(box) {
  const origin = box.getBoundingClientRect();
  const leaves = [box, ...queryDeep("*", box)].filter(holdsOnlyText).slice(0, SAMPLED).filter(isVisible);
  return leaves.map((el) => {
    const { x, y } = el.getBoundingClientRect();
    const shows = el instanceof HTMLCanvasElement ? thumbnailOf(el) : el.textContent;
    return `${Math.round(x - origin.x)},${Math.round(y - origin.y)} ${shows}`;
  });
}

/** @param {HTMLCanvasElement} canvas */
function thumbnailOf(canvas) {
  const small = Object.assign(document.createElement("canvas"), { width: 128, height: 128 });
  try {
    small.getContext("2d")?.drawImage(canvas, 0, 0, small.width, small.height);
    return small.toDataURL();
  } catch {
    // It is empty, or has pictures of another origin.
    return "";
  }
}

/** Called once the mouse is there, so that what hovering changes is not taken for movement. */
function markScroll() {
  if (scrolling?.wheeled) scrolling.looks = looksOf(scrolling.wheeled);
}

/** Wait for what the wheel has set off. If that is nothing, script scrolls the box around. */
async function endScroll() {
  const state = scrolling;
  scrolling = null;
  if (!state?.wheeled) return scrolled(rootScroller(), false);
  const { box, wheeled, by, place } = state;
  const [began, before] = [performance.now(), new Set(state.looks)];
  let [last, inside, around] = ["", false, false];
  while (performance.now() - began < (inside || around ? WHEEL_COASTS_MS : WHEEL_ANSWER_MS)) {
    await nextFrame();
    const looks = looksOf(wheeled);
    // A clock changes one part of a box, and scrolling changes many.
    inside = looks.filter((look) => !before.has(look)).length > looks.length / 3;
    around = scrollPlace(box) !== place;
    const now = scrollPlace(box) + looks.join();
    if ((inside || around) && now === last) break;
    last = now;
  }
  if (inside || around) return scrolled(around ? box : wheeled, true);
  return scrolls(box, by.x !== 0) ? scrollByScript(box, by) : scrolled(wheeled, false);
}

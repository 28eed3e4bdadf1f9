// What a page shows while it has nothing to show yet: busy indicators, or an empty shell.

const BUSY = "[aria-busy=true],progress:not([value]),[role=progressbar]:not([aria-valuenow],progress)";

/** The busy indicators that are drawn. A busy region counts even while it is empty.
 * @param {(Document | Element | ShadowRoot)[]} roots */
function busyIndicators(roots) {
  return roots
    .flatMap((root) => [...root.querySelectorAll(BUSY)].map(safe))
    .filter((el) => el.checkVisibility({ visibilityProperty: true, opacityProperty: true }))
    .filter((el) => el.matches("[aria-busy=true]") || isVisible(el));
}

/** Those that are not among `known`. One out of view is left out, as at the foot of an endless list.
 * @param {Set<Element>} known */
function newlyBusy(known) {
  const inView = (/** @type {DOMRect} */ box) => box.bottom >= 0 && box.top < innerHeight;
  return busyIndicators(allRoots()).filter((el) => !known.has(el) && inView(el.getBoundingClientRect()));
}

/** @param {Element[]} indicators */
function describeBusy(indicators) {
  return indicators.slice(0, 3).map((el) => {
    const label = squeeze(el.getAttribute("aria-label") ?? "");
    return "a busy indicator" + (label && ` "${clip(label, 60).toWellFormed()}"`);
  });
}

/** Null if the page shows text or a picture. Else its busy indicators, and whether a script could fill it. */
function emptyShell() {
  const drawn = queryDeep("canvas,img,video,embed,object,input,button,textarea,select").some(isVisible);
  if (drawn || (document.body && visibleText(document.body).trim())) return null;
  return { busy: describeBusy(newlyBusy(new Set())), scripted: document.scripts.length > 0 };
}

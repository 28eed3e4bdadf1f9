// `aria-owns`: an element that stands elsewhere in the document is read under its owner.

/** The visible elements that an element owns, apart from those that are in it or around it.
 * @param {Element} el @returns {Element[]} */
function ownedBy(el) {
  const ids = el.getAttribute("aria-owns");
  if (!ids) return [];
  return [...new Set(ids.split(/\s+/))]
    .flatMap((id) => safe(elementWithId(el, id)) ?? [])
    .filter((other) => !holds(el, other) && !holds(other, el) && isVisible(other));
}

/** The owned elements of one walk. Each is written once, and at the end if its owner never is. */
class OwnedElements {
  /** @type {Map<Element, Element[]>} */
  byOwner = new Map();
  /** These are passed over in their own place.
   * @type {Set<Element>} */
  moved = new Set();
  /** @type {Set<Element>} */
  unwritten = new Set();

  /** @param {Document | Element} scope */
  gather(scope) {
    for (const owner of [...scope.querySelectorAll("[aria-owns]")].map(safe)) {
      // A control's popup stays where it is drawn, unless it is a branch of a tree.
      const role = roleOf(owner);
      if (!role || (CONTROL_ROLES.has(role) && role !== "treeitem" && role !== "listbox") || !owner.checkVisibility())
        continue;
      const owned = ownedBy(owner).filter((el) => !this.moved.has(el) && !el.closest("[aria-modal=true]"));
      this.byOwner.set(owner, owned);
      for (const el of owned) this.moved.add(el);
    }
    this.unwritten = new Set(this.moved);
  }

  /** Whether this is an owned element that the caller is now to write.
   * @param {Element} el */
  take(el) {
    return this.unwritten.delete(el);
  }

  /** @param {Walk} walk @param {Element | null} owner null for all that are left. */
  write(walk, owner) {
    if (!this.unwritten.size) return;
    for (const el of owner ? (this.byOwner.get(owner) ?? []) : this.unwritten) {
      if (this.take(el)) walk.element(el, styleOf(parentOf(el) ?? el).cursor, true);
    }
  }
}

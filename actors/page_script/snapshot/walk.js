// One pass over the flat tree that writes all visible text and every control.
//
// An element's children are written first, and then the element decides what they are: a list item, a row
// of cells, the inside of a dialog or the label of something clickable. Wrappers leave no trace.

const MEDIA_ROLES = words("audio canvas meter progressbar video");
const NESTED_CONTROLS = "a,button,input,select,textarea,iframe,summary,[role],[contenteditable]";
// Deeper than the HTML parser goes, and within the script stack.
const MAX_NESTING = 800;

/** @typedef {{interactive?: boolean, viewport?: boolean, maxDepth?: number | null, boxes?: boolean,
 *   unseen?: boolean, whole?: boolean}} SnapshotOptions With `whole`, all that an editor has drawn is written. */

class Walk {
  out = new Outline();
  hasRefs = true;
  /** @type {Ref[]} */
  refs = [];
  styled = styledElements();
  anchor = document.querySelector(":target");
  singledOut = new Set([this.anchor, ...this.styled.pointer]);
  /** @type {Element | null} */
  modal = null;
  nesting = 0;
  /** Inside something whose text is already in a name. */
  muted = false;
  /** Inside something clickable that has no role, where icons are controls too. */
  inClickable = false;
  /** The list that is being walked, if it listens on behalf of its items.
   * @type {Element | null} */
  delegating = null;
  /** The box around here that is collapsed to nothing and clips its content.
   * @type {Element | null} */
  collapsed = null;
  /** Inside something that is hidden from assistive technology. */
  inHidden = false;
  /** The rows so far of the grid that is being walked, if it numbers them.
   * @type {GridRow[] | null} */
  heldRows = null;
  /** The table that is being walked, outside its cells.
   * @type {TableState | null} */
  table = null;
  /** The boxes around here that are each one widget, with the field that it is known by.
   * @type {Map<Element, Element>} */
  widgetBoxes = new Map();
  /** @type {Map<Element, number>} */
  ordinals = new Map();
  anyIconFont = hasIconFont();
  owned = new OwnedElements();
  /** The nearest control or clickable element around here.
   * @type {Element | null} */
  around = null;

  /** @param {SnapshotOptions} options @param {Element | null} scope */
  constructor(options, scope) {
    this.options = options;
    this.scope = scope;
    this.view = { boxes: options.boxes, focused: focusedElement(), whole: Boolean(options.whole) };
    this.sight = new Sight(Boolean(options.unseen), this.styled);
    if (scope && scope.getRootNode() !== document) return;
    learned.generated = this.styled.generated;
    learned.marked = new Set([...document.querySelectorAll(MARKS)].map(safe));
  }

  page() {
    const root = document.body ?? document.documentElement;
    const showing = (/** @type {Element} */ el) =>
      isVisible(el) && el.checkVisibility({ opacityProperty: true }) && this.onScreen(el, "");
    this.modal = topModal() ?? [...document.querySelectorAll("[aria-modal=true]")].findLast(showing) ?? null;
    this.owned.gather(this.modal ?? document);
    // A modal dialog comes first: it is what must be dealt with, and a cut must not hide it.
    if (this.modal) this.element(this.modal, "auto", true);
    if (this.modal?.matches(":modal")) this.out.add("(the page behind this dialog is inert)", "group");
    else for (let el = /** @type {Element | null} */ (root); el; el = el.nextElementSibling) this.element(el, "auto");
    this.owned.write(this, null);
  }

  /** @param {Element} root @param {string} cursor */
  subtree(root, cursor) {
    this.owned.gather(root);
    this.element(root, cursor);
    this.owned.write(this, null);
  }

  /** @param {Element} el @param {string} word @param {string} role @param {string} name @param {object} [view] */
  control(el, word, role, name, view) {
    const ref = refFor(el, role, CONTROL_ROLES.has(role) ? name : undefined);
    this.refs.push(ref);
    return controlText(
      el,
      word,
      name,
      ref,
      view || el === this.scope ? { ...this.view, ...view, whole: this.view.whole || el === this.scope } : this.view,
    );
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @param {string} cursor @param {boolean} drawn */
  children(el, style, cursor, drawn) {
    if (this.nesting > MAX_NESTING) return this.out.write(el.textContent ?? "");
    const writes = drawn && !this.muted;
    const generates = writes && this.styled.prose.size > 0 && this.styled.prose.has(el);
    if (generates) this.text(generatedProse(el, "::before"), el, style);
    if (!holdsOnlyText(el)) this.childNodes(el, style, cursor, writes);
    else if (writes && this.anyIconFont && iconWord(el)) this.iconWord(el);
    else if (writes) this.text(el.textContent, el, style);
    if (generates) this.text(generatedProse(el, "::after"), el, style);
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @param {string} cursor @param {boolean} writes */
  childNodes(el, style, cursor, writes) {
    this.nesting++;
    const shadow = shadowOf(el);
    const assigned = el instanceof HTMLSlotElement ? el.assignedNodes() : null;
    const slotted = assigned?.length ? assigned : null;
    let index = 0;
    for (
      let node = slotted ? slotted[0] : (shadow || el).firstChild;
      node;
      node = slotted ? slotted[++index] : node.nextSibling
    ) {
      const type = (node = safe(node)).nodeType;
      if (type === 1) this.element(/** @type {Element} */ (node), cursor);
      else if (type === 3 && writes) this.text(/** @type {Text} */ (node).data, el, style);
    }
    this.nesting--;
  }

  /** @param {string} text @param {Element} el @param {CSSStyleDeclaration} style */
  text(text, el, style) {
    if (this.isUnseen(text, el, style)) return this.out.write(this.sight.replace(text));
    const spaced = text.includes("\n") || text.includes("  ");
    if (!spaced || (style === this.lastStyle ? this.lastCollapses : this.collapses(style))) this.out.write(text);
    else this.out.writeVerbatim(text);
  }

  /** A word that a font draws as a picture is written as pictures are.
   * @param {Element} el */
  iconWord(el) {
    if (!el.closest("[aria-hidden=true]")) this.out.write(` [img ~${iconWord(el)}] `);
  }

  /** Text that is all of a control's name is kept, and so are marks that say nothing.
   * @param {string} text @param {Element} el @param {CSSStyleDeclaration} style */
  isUnseen(text, el, style) {
    if (!/[\p{L}\d]/u.test(text) || !this.sight.misses(el, style, this.out.owner)) return false;
    return this.around?.textContent?.trim() !== text.trim();
  }

  /** @type {CSSStyleDeclaration | null} */
  lastStyle = null;
  lastCollapses = true;

  /** @param {CSSStyleDeclaration} style */
  collapses(style) {
    this.lastStyle = style;
    return (this.lastCollapses = style.whiteSpaceCollapse === "collapse");
  }

  /** @param {Element} el @param {string} outerCursor @param {boolean} [hoisted] @returns {void} */
  element(el, outerCursor, hoisted = false) {
    const style = styleOf(el);
    const display = style.display;
    const tag = el.localName;
    const out = this.out;
    if (display === "none" || (!hoisted && this.owned.moved.size && this.owned.moved.has(el))) return;
    if (tag === "br") return void out.flush();
    const cursor = style.cursor;
    const ordinary =
      cursor === outerCursor && !this.inClickable && !this.collapsed && !this.options.viewport && !this.delegating;
    if (ordinary && display === "inline" && isPlainPhrase(el, tag) && !this.singledOut.has(el) && !listening.has(el)) {
      return this.children(el, style, cursor, style.visibility === "visible");
    }
    if (this.modal && !hoisted && (el === this.modal || (this.nesting < 3 && el.matches("[aria-hidden=true],[inert]"))))
      return;
    // Component libraries keep unseen twins of their labels and inputs.
    if (
      display !== "inline" &&
      (this.inHidden || !learned.marked || learned.marked.has(el)) &&
      style.opacity === "0" &&
      el.closest("[aria-hidden=true]")
    )
      return;
    const wasHidden = this.inHidden;
    this.inHidden ||= Boolean(learned.marked?.has(el)) && el.ariaHidden === "true";
    const inline = display === "inline" || display === "contents";
    const block = !inline && !display.startsWith("inline") && display !== "ruby" && display !== "math";
    const wasCollapsed = this.collapsed;
    if (wasCollapsed && /fixed|absolute/.test(style.position)) {
      const anchor = style.position === "absolute" ? /** @type {HTMLElement} */ (el).offsetParent : null;
      this.collapsed = holds(wasCollapsed, anchor) ? wasCollapsed : null;
    }
    const role = roleOf(el, tag);
    const isControl = CONTROL_ROLES.has(role) && (role !== "listbox" || tag === "select");
    const drawn =
      style.visibility === "visible" && !this.collapsed && (!this.options.viewport || this.onScreen(el, display));
    let scrollable = false;
    if (!inline && !isControl && tag !== "body") {
      if (style.contentVisibility === "hidden") return void (this.collapsed = wasCollapsed);
      if (style.overflow !== "visible") {
        // A speck that even a screen reader is not told of holds copies that the page measures.
        const least = this.inHidden ? 2 : 1;
        if (
          (el.clientHeight < least && style.overflowY !== "visible") ||
          (el.clientWidth < least && style.overflowX !== "visible")
        )
          this.collapsed = el;
        else scrollable = drawn && isScrollable(el, style);
      }
    }
    if (el === this.anchor) out.add(ANCHOR_MARK, "group");
    const outerOwner = out.owner;
    if (block) {
      out.flush();
      out.owner = el;
    } else if (!inline) out.run += " ";
    // Text that runs on from before this element is not its own.
    const start = out.lines.length + (out.run.length > 200 || out.run.trim() ? 1 : 0);

    if (drawn && isControl) this.widget(el, role, style, cursor);
    else if (!this.leaf(el, tag, role, style, drawn, cursor !== outerCursor)) {
      const word = drawn ? this.affordance(el, tag, cursor, outerCursor) : "";
      if (word || scrollable) this.clickable(el, role, style, cursor, word, scrollable);
      else if (role || block) this.structure(el, tag, role, style, cursor, drawn && !this.collapsed);
      else if (tag === "label") this.label(/** @type {HTMLLabelElement} */ (el), style, cursor, drawn);
      else this.children(el, style, cursor, drawn && !this.collapsed);
    }
    if (this.widgetBoxes.size && this.widgetBoxes.has(el)) this.closeWidget(el, start);

    if (block) {
      out.flush();
      out.owner = outerOwner;
    } else if (!inline) out.run += " ";
    this.collapsed = wasCollapsed;
    this.inHidden = wasHidden;
  }

  /** Make one widget of the lines that its box has given.
   * @param {Element} box @param {number} start */
  closeWidget(box, start) {
    const field = /** @type {Element} */ (this.widgetBoxes.get(box));
    this.widgetBoxes.delete(box);
    const lines = this.out.lines.splice(start, this.out.flush());
    const whole = this.view.whole || this.scope === box;
    const kept = isCodeField(field) ? editorLines(box, field, lines, whole) : fieldLines(box, field, lines);
    const gone = new Set(lines.map(refOfLine));
    for (const line of kept) gone.delete(refOfLine(line));
    // The box's refs are the last ones.
    for (const ref of this.refs.splice(-lines.length)) if (!gone.has(ref)) this.refs.push(ref);
    for (const line of kept) this.out.lines.push(line);
  }

  /** @param {Element} el @param {string} display */
  onScreen(el, display) {
    const box = el.getBoundingClientRect();
    return display === "contents" || touchesViewport(box);
  }

  /** Elements whose inside is not walked. Returns whether this was one.
   * @param {Element} el @param {string} tag @param {string} role @param {CSSStyleDeclaration} style
   * @param {boolean} drawn @param {boolean} newCursor */
  leaf(el, tag, role, style, drawn, newCursor) {
    const out = this.out;
    if (role === "iframe" || ((tag === "object" || tag === "embed") && frameIds.has(el))) {
      if (!drawn || !boxesOf(el).length) return true;
      out.add(this.control(el, "iframe", role, nameOf(el, role)), "control");
      out.lines.push({ depth: 1, text: FRAME_MARK + (frameIds.get(el) ?? ""), kind: "group" });
    } else if (MEDIA_ROLES.has(role)) {
      if (drawn && boxesOf(el).length) out.add(this.control(el, role, role, nameOf(el, role)), "control");
      if (drawn) this.canvasTable(el, 1);
      // A native one's content is only a fallback.
      return /^(audio|canvas|meter|progress|video)$/.test(tag);
    } else if (
      tag === "input" ||
      tag === "select" ||
      tag === "textarea" ||
      tag === "noscript" ||
      tag === "defs" ||
      tag === "symbol"
    ) {
      // An unseen checkbox is written by its label.
    } else if (
      drawn &&
      ((this.inClickable && !this.muted) || listening.has(el) || (newCursor && style.cursor === "pointer")) &&
      !(this.muted && isFaceOf(el, this.around)) &&
      isIcon(el, tag, style)
    ) {
      out.add(this.control(el, "icon", role, nameOf(el, role || "img")), "control");
    } else if (tag === "img" && !(drawn && (listening.has(el) || (newCursor && style.cursor === "pointer")))) {
      const name = drawn && !this.muted && nameOf(el, role);
      if (name) out.write(` [img ${JSON.stringify(name)}] `);
      else if (drawn && !this.muted && isUndescribed(el))
        out.write(` [${["img", hintOf(el)].filter(Boolean).join(" ~")}] `);
      const map = drawn && /** @type {HTMLImageElement} */ (el).useMap.slice(1);
      for (const area of map ? document.querySelectorAll(`map[name="${CSS.escape(map)}"] area[href]`) : []) {
        out.link(this.control(area, "link", "link", nameOf(area, "link")));
      }
    } else return false;
    return true;
  }

  /** A canvas that draws a table may hold the same table as its fallback.
   * @param {Element} el @param {number} depth */
  canvasTable(el, depth) {
    const table = fallbackTable(el);
    if (!table || !boxesOf(el).length) return;
    const start = this.out.flush();
    this.element(table, styleOf(el).cursor);
    this.out.indent(start, depth);
  }

  /** @param {Element} el @param {string} role @param {CSSStyleDeclaration} style @param {string} cursor */
  widget(el, role, style, cursor) {
    const out = this.out;
    const name = nameOf(el, role, style);
    if (this.muted && this.around && repeats(el, role, name, this.around))
      return this.children(el, style, cursor, true);
    if (!name && role === "link" && !boxesOf(el).length) return;
    let text = this.control(el, role, role, name);
    const box = FIELD_ROLES.has(role) && (isCodeField(el) ? editorBox(el) : fieldBox(el, role, style));
    if (box) this.widgetBoxes.set(box, el);
    if (el instanceof HTMLSelectElement) {
      const { labels, rest } = optionsOf(el, el === this.scope);
      if (el !== this.scope)
        return out.add(`${text} options=[${[...labels, ...(rest ? [rest] : [])].join(", ")}]`, "control");
      out.add(text, "control");
      for (const label of labels) out.lines.push({ depth: 1, text: "option " + label, kind: "control" });
      return;
    }
    const holdsMore = el.firstElementChild !== null || shadowOf(el) !== null;
    // A label from an attribute must not hide what the control shows.
    if (
      !FIELD_ROLES.has(role) &&
      role !== "treeitem" &&
      (el.hasAttribute("aria-label") ||
        el.hasAttribute("aria-labelledby") ||
        (holdsMore && el.querySelector("[aria-hidden=true],[aria-label]")))
    ) {
      const shown = readable(squeeze(visibleText(el)));
      const pictured =
        name && this.anyIconFont && [el, ...el.querySelectorAll("*")].some((at) => iconWord(at) === shown);
      if (shown && !pictured && !name.toLowerCase().includes(shown.toLowerCase())) text += " text=" + quoted(shown);
    }
    const nested =
      holdsMore && (role !== "link" || el.querySelector(NESTED_CONTROLS)) && !(el instanceof HTMLTextAreaElement);
    if (role === "link" && !nested) return out.link(text);
    out.add(text, "control");
    const start = out.lines.length;
    const { muted, around } = this;
    [this.muted, this.around] = [true, el];
    if (nested) this.children(el, style, cursor, true);
    [this.muted, this.around] = [muted, around];
    this.owned.write(this, el);
    out.indent(start, 1);
  }

  /** A label's text is its control's name, and is not written twice.
   * @param {HTMLLabelElement} el @param {CSSStyleDeclaration} style @param {string} cursor @param {boolean} drawn */
  label(el, style, cursor, drawn) {
    const control = el.control;
    const muted = this.muted;
    if (control && drawn) {
      const role = roleOf(control);
      const unseen = !control.checkVisibility({ visibilityProperty: true });
      if (unseen && isUsable(control) && labelsOf(control).find(isVisible) === el) {
        this.out.add(this.control(control, role, role, nameOf(control, role)), "control");
      }
      const inScope = !this.scope || holds(this.scope, control);
      this.muted ||=
        inScope &&
        (!unseen || isUsable(control)) &&
        nameOf(control, role).includes(
          squeeze(contentName(el, { subject: control, seen: new Set([control]), referenced: false, hidden: false })),
        ) &&
        ![...el.querySelectorAll("[aria-hidden=true]")].some((part) => /[\p{L}\d]/u.test(part.textContent ?? ""));
    }
    this.children(el, style, cursor, drawn);
    this.muted = muted;
  }

  /** @param {Element} el @param {string} tag @param {string} cursor @param {string} outerCursor */
  affordance(el, tag, cursor, outerCursor) {
    return affordanceOf(this, el, tag, cursor, outerCursor);
  }

  /** @param {Element} el @param {string} role @param {CSSStyleDeclaration} style @param {string} cursor
   * @param {string} word @param {boolean} scrollable */
  clickable(el, role, style, cursor, word, scrollable) {
    writeClickable(this, el, role, style, cursor, word, scrollable);
  }

  /** @param {Element} el @param {string} tag @param {string} role @param {CSSStyleDeclaration} style
   * @param {string} cursor @param {boolean} drawn @param {boolean} [bulleted] */
  structure(el, tag, role, style, cursor, drawn, bulleted = true) {
    writeStructure(this, el, tag, role, style, cursor, drawn, bulleted);
  }
}

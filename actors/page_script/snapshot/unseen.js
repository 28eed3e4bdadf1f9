// Text that no person could see: transparent, far off the page, or in its background's colour.
//
// A page can use such text to speak to a model behind its user's back. Leaving out real text is the worse
// mistake, so whatever scrolling, hovering or an animation may show is kept. Each test begins with a cheap
// suspicion, and only a suspect is looked at closely.

const FAR_OFF = 500;
// Each background colour costs one search of the document.
const PAPERS_SEARCHED = 12;
// Unicode's tag characters draw nothing, except in the flag of a region.
const TAG_CHARACTERS = /(\u{1f3f4}[\u{e0030}-\u{e007a}]{3,6}\u{e007f})|[\u{e0000}-\u{e007f}]+/gu;
// What may be far off without a rule in a sheet.
const SHIFTED = ["left", "top", "right", "bottom", "inset", "margin", "indent"]
  .map((word) => `[style*=${word} i]`)
  .join();
const NO_COLOUR = "rgba(0, 0, 0, 0)";

/** @param {string} colour @returns {number[] | null} Red, green, blue and alpha. */
function channelsOf(colour) {
  const parts = colour.startsWith("rgb") ? colour.match(/[\d.]+/g) : null;
  return parts && [...parts.map(Number), 1].slice(0, 4);
}

/** @param {string} ink @param {string} paper */
function blendsIn(ink, paper) {
  const [front, back] = [channelsOf(ink), channelsOf(paper)];
  if (!front || front[3] === 0) return front !== null;
  return back !== null && back[3] === 1 && [0, 1, 2].every((at) => Math.abs(front[at] - back[at]) <= 4);
}

/** @param {string} ink A colour as a style sheet has it, which may be a name or a variable. @param {string} paper */
function mayBlendIn(ink, paper) {
  if (ink === "white") return blendsIn("rgb(255, 255, 255)", paper);
  if (/^rgba?\([\d., ]+\)$/.test(ink)) return blendsIn(ink, paper);
  // Of the other names, only these can be taken for white.
  return !/^[a-z]+$/.test(ink) || paper !== "rgb(255, 255, 255)"
    ? ink !== "black"
    : /transparent|snow|canvas|field|window/.test(ink);
}

/** The elements that match any of these selectors, and all that is in them.
 * @param {string[]} selectors */
function withDescendants(selectors) {
  /** @type {Set<Element>} */
  const found = new Set();
  for (const el of document.querySelectorAll(`:is(${selectors.join()})`)) {
    if (!found.has(el)) for (const each of [el, ...safe(el).querySelectorAll("*")]) found.add(safe(each));
  }
  return found;
}

/** Tells which text is unseen during one walk, and counts it. */
class Sight {
  count = 0;
  /** @type {Map<Element, string>} */
  papers = new Map();
  /** The block that was asked about last, and what holds for all the text in it.
   * @type {{el: Element | null, off: boolean, paper: string}} */
  block = { el: null, off: false, paper: "" };
  /** @type {Map<string, boolean>} */
  blends = new Map();
  /** @type {Map<string, Set<Element> | null>} */
  suspects = new Map();
  /** @type {{el: Element, box: DOMRect}[] | null} */
  backdrops = null;

  /** @param {boolean} shows Whether unseen text is marked, and not left out.
   * @param {ReturnType<typeof styledElements>} styled */
  constructor(shows, { revealed, inks, shifted }) {
    // Where all the sheets are known, only these elements need be asked for their place.
    this.shifted = inks && withDescendants([SHIFTED, ...shifted]);
    this.inks = inks;
    this.shows = shows;
    this.revealed = `:is(${revealed.join()})`;
  }

  /** @param {Element} el An element with text of its own. @param {CSSStyleDeclaration} style @param {Element} block */
  misses(el, style, block) {
    if (!el.checkVisibility({ opacityProperty: true }) && this.isTransparent(el)) return true;
    if (block !== this.block.el) {
      this.block = { el: block, off: this.mayBeOff(block), paper: this.paperOf(block) };
    }
    if (this.block.off && this.isOffPage(el)) return true;
    const { paper } = this.block;
    // Reading every element's colour would double the time of a snapshot. The sheets do not reach into shadow roots.
    if (learned.marked && this.suspectsOn(paper)?.has(el) === false) return false;
    const ink = style.color;
    let blends = this.blends.get(ink + paper);
    if (blends === undefined) this.blends.set(ink + paper, (blends = blendsIn(ink, paper)));
    return blends && this.isCamouflaged(el, style);
  }

  /** @param {Element} block */
  mayBeOff(block) {
    if (learned.marked && this.shifted?.has(block) === false) return false;
    const box = block.getBoundingClientRect();
    return Math.min(box.left + scrollX, box.top + scrollY, parseFloat(styleOf(block).textIndent) || 0) < -FAR_OFF;
  }

  /** The only elements whose text may have this background's colour, or null if any may.
   * @param {string} paper */
  suspectsOn(paper) {
    let found = this.suspects.get(paper);
    if (found !== undefined) return found;
    found = null;
    if (this.inks && this.suspects.size < PAPERS_SEARCHED && !blendsIn("rgb(0, 0, 0)", paper)) {
      const rules = this.inks.filter(([, ink]) => mayBlendIn(ink, paper)).map(([selector]) => selector);
      found = withDescendants(["[style*=color i],[color],body[text]", ...rules]);
    }
    this.suspects.set(paper, found);
    return found;
  }

  /** @param {Element} el */
  isTransparent(el) {
    return (
      nearest(el, (at) => {
        const style = styleOf(at);
        if (style.opacity !== "0") return false;
        const fades = /opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration);
        if (fades || style.animationName !== "none" || at.getAnimations().length || at.matches(this.revealed))
          return false;
        // A script that slides a section in as it is scrolled to holds it a little out of place until then.
        return style.transform === "none" || touchesViewport(at.getBoundingClientRect());
      }) !== null
    );
  }

  /** Whether the text lies before the start of the page, where no scrolling leads.
   * @param {Element} el */
  isOffPage(el) {
    let [left, top] = [scrollX, scrollY];
    for (let at = /** @type {Element | null} */ (el); at; at = parentOf(at)) {
      const style = styleOf(at);
      // Slides are moved by transforms, and these other boxes scroll backwards.
      const backwards =
        style.direction === "rtl" || style.writingMode.endsWith("rl") || /reverse/.test(style.flexDirection);
      if (style.transform !== "none" || backwards || at.matches(this.revealed)) return false;
      if (at !== document.scrollingElement) [left, top] = [left + at.scrollLeft, top + at.scrollTop];
    }
    const range = document.createRange();
    range.selectNodeContents(real(el));
    const box = range.getBoundingClientRect();
    return box.width > 0 && (box.right + left < 0 || box.bottom + top < 0);
  }

  /** The nearest background colour, or "" if that is not known.
   * @param {Element} el @returns {string} */
  paperOf(el) {
    let paper = this.papers.get(el);
    if (paper !== undefined) return paper;
    const parent = parentOf(el);
    paper = styleOf(el).backgroundColor;
    if (paper === NO_COLOUR && parent) paper = this.paperOf(parent);
    // A frame shows its parent's background, and a dark scheme has its own.
    else if (paper === NO_COLOUR) paper = window === top && !this.mayBeDark(styleOf(el)) ? "rgb(255, 255, 255)" : "";
    this.papers.set(el, paper);
    return paper;
  }

  /** @param {CSSStyleDeclaration} rootStyle */
  mayBeDark(rootStyle) {
    return rootStyle.colorScheme.includes("dark") || document.querySelector("meta[name=color-scheme]") !== null;
  }

  /** Whether nothing but its own colour is behind the text.
   * @param {Element} el @param {CSSStyleDeclaration} style */
  isCamouflaged(el, style) {
    if (!(el instanceof HTMLElement) || !blendsIn(style.webkitTextFillColor, this.paperOf(el))) return false;
    if (style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0) return false;
    for (let at = /** @type {Element | null} */ (el); at; at = parentOf(at)) {
      const { backgroundImage, backgroundColor, backgroundClip, mixBlendMode, filter } = styleOf(at);
      const painted = styleOf(at, "::before").position === "absolute" || styleOf(at, "::after").position === "absolute";
      if (painted || backgroundImage !== "none" || backgroundClip === "text" || at.matches(this.revealed)) return false;
      if (mixBlendMode !== "normal" || filter !== "none") return false;
      if (backgroundColor !== NO_COLOUR) break;
    }
    this.backdrops ??= queryDeep("*")
      .filter((other) => {
        const { backgroundImage, backgroundColor } = styleOf(other);
        return (
          other.matches("img,video,canvas,svg,iframe") || backgroundImage !== "none" || backgroundColor !== NO_COLOUR
        );
      })
      .map((other) => ({ el: other, box: other.getBoundingClientRect() }));
    const { left, right, top, bottom } = el.getBoundingClientRect();
    return !this.backdrops.some(
      ({ el: other, box }) =>
        box.left < right && box.right > left && box.top < bottom && box.bottom > top && !holds(other, el),
    );
  }

  /** Count a piece of unseen text, and return what stands in its place.
   * @param {string} text */
  replace(text) {
    this.count++;
    return this.shows ? ` [unseen ${quoted(squeeze(text))}] ` : " ";
  }

  /** Take the tag characters out of finished lines, where they may also be in names and values.
   * @param {Line[]} lines */
  untag(lines) {
    const spelled = (/** @type {string} */ tags) =>
      [...tags].map((tag) => String.fromCharCode(tag.charCodeAt(1) & 0x7f)).join("");
    for (const line of lines) {
      if (!line.text.includes("\udb40")) continue;
      const clean = (/** @type {string} */ tags, /** @type {string} */ flag) =>
        flag ?? this.replace(spelled(tags)).trim();
      // Taking them out must not join two pieces into a ref.
      line.text = line.text.replace(/@(?=e?\udb40)/g, "＠").replace(TAG_CHARACTERS, clean);
    }
    return lines;
  }

  /** The last line of a text from which something was left out.
   * @returns {Line[]} */
  note() {
    if (!this.count || this.shows) return [];
    const pieces = this.count === 1 ? "1 piece" : `${this.count} pieces`;
    return [
      { depth: 0, text: `(left out: ${pieces} of text that a person cannot see; \`unseen\` shows it)`, kind: "text" },
    ];
  }
}

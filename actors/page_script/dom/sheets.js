// Facts that computed styles give slowly or not at all, read from the style sheets instead: which elements have
// generated text, which have a colour or may be far off, and which show a pointer, or show at all, only while hovered.

/** @typedef {{length: number, generated: string[], prose: string[], pointer: string[], revealed: string[],
 *   shifted: string[], inks: [string, string][], unknown: boolean}} SheetFacts `inks` are selectors with their text colours. */

/** @type {WeakMap<CSSStyleSheet, SheetFacts>} */
const sheetFacts = new WeakMap();
const PSEUDO = /::?(?:before|after)\b/g;
// Generated content that may be words, and not an icon or a mark.
const WORDS = /^(?!url).*(?:attr\(|var\(|"[^"]*[\p{L}\d\p{Sc}][^"]*")/u;
// A declaration that may move a box or its text far towards the page's start.
const SHIFT =
  /(?:^|; )(?:(?:left|top|inset|margin|text-indent)[\w-]*:[^;]*(?:-\d{2}|var\(|calc\()|(?:right|bottom|inset)[\w-]*:[^;]*(?:\d{2}|var\(|calc\())/;
const ATTENTION = /:(?:hover|focus-within|focus-visible|focus)\b/g;

/** @param {CSSRuleList} rules @param {SheetFacts} facts */
function readRules(rules, facts) {
  for (const rule of rules) {
    if (rule instanceof CSSImportRule && rule.styleSheet) readRules(rule.styleSheet.cssRules, facts);
    if (rule instanceof CSSStyleRule) {
      const selector = rule.selectorText;
      const nested = selector.includes("&") || selector.includes(":scope");
      if (selector.search(PSEUDO) >= 0 && !['""', "none", ""].includes(rule.style.content)) {
        if (nested) facts.unknown = true;
        else facts.generated.push(selector.replace(PSEUDO, ":is(*)"));
        if (!nested && WORDS.test(rule.style.content)) facts.prose.push(selector.replace(PSEUDO, ":is(*)"));
      }
      const ink = rule.style.color;
      if (ink && ink !== "inherit") facts.inks.push([nested ? ":root" : selector, ink]);
      if (SHIFT.test(rule.style.cssText)) facts.shifted.push(nested ? ":root" : selector);
      if (!nested && selector.search(ATTENTION) >= 0) {
        const { opacity, color, left, top, position } = rule.style;
        if (opacity || color || left || top || position) facts.revealed.push(selector.replace(ATTENTION, ":is(*)"));
      }
      if (!nested && selector.includes(":hover") && rule.style.cursor === "pointer") {
        facts.pointer.push(selector.replaceAll(":hover", ":is(*)"));
      }
    }
    if ("cssRules" in rule) readRules(/** @type {CSSRuleList} */ (rule.cssRules), facts);
  }
}

/** @param {CSSStyleSheet} sheet */
function factsOf(sheet) {
  /** @type {SheetFacts} */
  const facts = {
    length: 0,
    generated: [],
    prose: [],
    pointer: [],
    revealed: [],
    shifted: [],
    inks: [],
    unknown: false,
  };
  try {
    const known = sheetFacts.get(sheet);
    if (known?.length === sheet.cssRules.length) return known;
    facts.length = sheet.cssRules.length;
    readRules(sheet.cssRules, facts);
    sheetFacts.set(sheet, facts);
  } catch {
    facts.unknown = true; // Another origin's sheet cannot be read.
  }
  return facts;
}

/** `generated` is null where any element may have generated text, and `inks` where some are not known. */
function styledElements() {
  // Before Firefox 153, the adopted sheets cannot be spread in an isolated world.
  const all = [...document.styleSheets, ...Array.from(document.adoptedStyleSheets)].map(factsOf);
  // :is() forgives a selector that it cannot parse.
  const matching = (/** @type {string[]} */ selectors) =>
    new Set(selectors.length ? document.querySelectorAll(`:is(${selectors.join()})`) : []);
  const generated = all.flatMap((facts) => facts.generated);
  // Matching an icon font's thousands of rules costs more than asking each element.
  const askEach = generated.length > 100 || all.some((facts) => facts.unknown);
  return {
    shifted: all.flatMap((facts) => facts.shifted),
    generated: askEach ? null : matching(generated),
    prose: matching(all.flatMap((facts) => facts.prose)),
    inks: all.some((facts) => facts.unknown) ? null : all.flatMap((facts) => facts.inks),
    revealed: all.flatMap((facts) => facts.revealed),
    pointer: matching(all.flatMap((facts) => facts.pointer)),
  };
}

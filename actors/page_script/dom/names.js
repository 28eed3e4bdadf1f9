// Accessible names, by the steps of https://www.w3.org/TR/accname-1.2/ and the HTML mapping.

const VALUED_ROLES = words("combobox listbox meter progressbar scrollbar searchbox slider spinbutton textbox");
// These hold other things, and add nothing to the name of what they are in.
const CONTAINER_ROLES = words(
  "alert alertdialog application article banner complementary dialog document feed form grid group iframe " +
    "log main menu menubar navigation radiogroup search status tablist tabpanel toolbar tree treegrid",
);
/** @type {Map<string, string>} */
const CAPTION_TAGS = new Map([
  ["fieldset", "legend"],
  ["table", "caption"],
  ["figure", "figcaption"],
  ["svg", "title"],
]);

/** @param {Element} el @returns {HTMLLabelElement[]} */
function labelsOf(el) {
  if (!("labels" in el)) return [];
  const root = /** @type {Document} */ (el.getRootNode());
  let index = learned.labels.get(root);
  if (!index) {
    learned.labels.set(root, (index = new Map()));
    for (const label of root.querySelectorAll("label")) {
      const control = label.control;
      if (control) index.set(control, [...(index.get(control) ?? []), label]);
    }
  }
  return index.get(el) ?? [];
}

/** @param {Element} el @param {"::before" | "::after"} pseudo */
function generatedText(el, pseudo) {
  if (learned.generated && !learned.generated.has(el)) return "";
  const style = styleOf(el, pseudo);
  const content = style.content;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  let text = "";
  for (const [token, quoted] of content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    // After a slash comes the alternative text, which replaces what is drawn.
    text = token === "/" ? "" : text + (quoted ?? "");
  }
  text = text.replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, hex, char) => char ?? String.fromCodePoint(parseInt(hex, 16)));
  return style.display === "inline" ? text : ` ${text} `;
}

/** Generated text that a person reads as part of the page.
 * @param {Element} el @param {"::before" | "::after"} pseudo */
function generatedProse(el, pseudo) {
  const text = generatedText(el, pseudo);
  return /[\p{L}\d\p{Sc}]/u.test(text) && styleOf(el, pseudo).opacity !== "0" ? text : "";
}

/** Browsers name a control by its text as CSS draws it.
 * @param {string} text @param {CSSStyleDeclaration} style */
function asDrawn(text, style) {
  const transform = style.textTransform;
  if (transform === "capitalize") return text.replace(/(?<![\p{L}'’])\p{L}/gu, (letter) => letter.toUpperCase());
  return transform === "uppercase" ? text.toUpperCase() : transform === "lowercase" ? text.toLowerCase() : text;
}

/** @typedef {{subject: Element, seen: Set<Element>, referenced: boolean, hidden: boolean}} Naming */

/** @param {Element} el @param {Naming} naming @param {boolean} [drawn] @returns {string} */
function contentName(el, naming, drawn = true, style = styleOf(el)) {
  let text = generatedText(el, "::before");
  const onlyText = holdsOnlyText(el);
  if (onlyText && drawn) text += asDrawn(el.textContent, style);
  for (const child of onlyText ? [] : childrenOf(el)) {
    if (child instanceof Text) {
      if (drawn) text += asDrawn(child.data, style);
    } else if (child instanceof Element && !naming.seen.has(child)) {
      text += partName(child, naming);
    }
  }
  return text + generatedText(el, "::after");
}

/** What a descendant adds to a name.
 * @param {Element} el @param {Naming} naming @returns {string} */
function partName(el, naming) {
  const tag = el.localName;
  if (tag === "script" || tag === "style" || tag === "noscript" || tag === "desc" || tag === "title") return "";
  if (tag === "br") return " ";
  const style = styleOf(el);
  const display = style.display;
  if (display === "inline" && isPlainPhrase(el, tag))
    return contentName(el, naming, naming.hidden || style.visibility === "visible", style);
  if (!naming.hidden && (display === "none" || el.getAttribute("aria-hidden") === "true")) return "";
  const role = roleOf(el, tag);
  // An open list of suggestions often stands inside its field's label.
  if (role === "listbox" && tag !== "select") return " ";
  if (CONTAINER_ROLES.has(role) && !naming.referenced && tag !== "fieldset") return ` ${givenName(el, role, naming)} `;
  const drawn = naming.hidden || style.visibility === "visible";
  const given = !drawn
    ? ""
    : VALUED_ROLES.has(role)
      ? valueOf(el) || givenName(el, role, naming)
      : givenName(el, role, naming);
  if (given) return ` ${given} `;
  let text = contentName(el, naming, drawn, style);
  if (drawn && (role || tag === "svg") && !text.trim()) text = el.getAttribute("title") ?? text;
  return display === "inline" || display === "contents" ? text : ` ${text} `;
}

/** @param {Element} source @param {Naming} naming */
function referencedName(source, naming) {
  const hidden = !source.checkVisibility({ visibilityProperty: true }) || source.closest("[aria-hidden=true]") !== null;
  const inner = { ...naming, referenced: true, hidden };
  if (source !== naming.subject) return partName(source, inner).trim() || source.getAttribute("title") || "";
  return givenName(source, roleOf(source), inner) || contentName(source, inner);
}

/** @param {HTMLInputElement} input */
function inputName(input) {
  const value = input.getAttribute("value");
  switch (input.type) {
    case "button":
      return value;
    case "submit":
      return value ?? "Submit";
    case "reset":
      return value ?? "Reset";
    case "image":
      return input.alt || value || input.title || "Submit";
    case "file":
      return input.title || (input.multiple ? "Choose Files" : "Choose File");
  }
  return null;
}

/** The name that attributes and labels give, as opposed to content.
 * @param {Element} el @param {string} role @param {Naming} naming @returns {string} */
function givenName(el, role, naming) {
  if (role === "link" && learned.marked && !learned.marked.has(el) && el.localName === "a") return "";
  const ids = !naming.referenced && el.getAttribute("aria-labelledby");
  if (ids) {
    const sources = ids.split(/\s+/).flatMap((id) => elementWithId(el, id) ?? []);
    const text = sources
      .map((source) => referencedName(source, naming))
      .join(" ")
      .trim();
    if (text) return text;
  }
  const label = el.getAttribute("aria-label")?.trim();
  if (label) return label;
  const tag = el.localName;
  if (!role && tag !== "svg") return "";
  const labels = labelsOf(el).filter((source) => !naming.seen.has(source));
  if (labels.length) {
    for (const source of [el, ...labels]) naming.seen.add(source);
    const text = labels
      .map((source) => partName(source, naming))
      .join(" ")
      .trim();
    if (text) return text;
  }
  if (el instanceof HTMLInputElement) return inputName(el) ?? "";
  if (tag === "img" || tag === "area") return el.getAttribute("alt") ?? "";
  if (el instanceof HTMLOptionElement) return el.label;
  const caption = CAPTION_TAGS.has(tag) && el.querySelector(":scope>" + CAPTION_TAGS.get(tag));
  return !caption ? "" : tag === "svg" ? (caption.textContent ?? "") : contentName(caption, naming);
}

/** @param {Element} el @param {string} role */
function nameOf(el, role, style = styleOf(el)) {
  const naming = { subject: el, seen: new Set([el]), referenced: false, hidden: false };
  return (
    squeeze(givenName(el, role, naming)) ||
    (NAMED_BY_CONTENT.has(role) && squeeze(contentName(el, naming, true, style))) ||
    squeeze(el.getAttribute("title") || el.getAttribute("placeholder") || el.getAttribute("aria-placeholder") || "")
  );
}

/** Icon fonts draw with private characters, which say nothing to a reader.
 * @param {string} name */
function readable(name) {
  return /[\ue000-\uf8ff]/.test(name) ? squeeze(name.replace(/[\ue000-\uf8ff]/g, "")) : name;
}

/** A name as it is shown: without icons, and for a field without its own value or a second copy of its label.
 * @param {Element} el @param {string} role @param {string} name */
function shownName(el, role, name) {
  const shown = readable(name);
  if (!shown) return name && squeeze(el.getAttribute("title") ?? "");
  if (!VALUED_ROLES.has(role) || !el.id || !el.getAttribute("aria-labelledby")?.split(/\s+/).includes(el.id))
    return shown;
  const value = " " + squeeze(valueOf(el));
  return shown.endsWith(value) ? shown.slice(0, -value.length) : shown.replace(/^(.{1,200}) \1$/, "$1");
}

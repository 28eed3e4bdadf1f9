// Roles and states, as ARIA and its HTML mapping give them.

const words = (/** @type {string} */ text) => new Set(text.split(" "));

const CONTROL_ROLES = words(
  "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox " +
    "slider spinbutton switch tab textbox treeitem",
);
const NAMED_BY_CONTENT = words(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option " +
    "radio row rowheader switch tab tooltip treeitem",
);
const OTHER_ROLES = words(
  "alert alertdialog application article banner blockquote caption code complementary contentinfo definition " +
    "dialog document feed figure form generic grid group image img list listitem log main marquee math menu " +
    "menubar meter navigation none note paragraph presentation progressbar radiogroup region rowgroup " +
    "scrollbar search separator status table tablist tabpanel term timer toolbar tree treegrid",
);
const CHECKABLE = words("checkbox menuitemcheckbox menuitemradio radio switch");
const LINK_ROLES = words("doc-backlink doc-biblioref doc-glossref doc-noteref");

/** @type {Map<string, string>} */
const TAG_ROLES = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    button: "button",
    dialog: "dialog",
    fieldset: "group",
    form: "form",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    img: "img",
    li: "listitem",
    main: "main",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    option: "option",
    progress: "progressbar",
    search: "search",
    section: "region",
    table: "table",
    td: "cell",
    textarea: "textbox",
    th: "columnheader",
    tr: "row",
    ul: "list",
    iframe: "iframe",
    frame: "iframe",
    canvas: "canvas",
    video: "video",
    audio: "audio",
  }),
);
/** @type {Map<string, string>} */
const INPUT_ROLES = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
    hidden: "",
  }),
);

/** @param {Element} el */
function isEditingHost(el) {
  if (!(el instanceof HTMLElement) || !el.isContentEditable) return false;
  return el === document.body || !(el.parentElement?.isContentEditable || el === document.documentElement);
}

/** @param {Element} el @param {string} tag */
function nativeRole(el, tag) {
  switch (tag) {
    case "a":
    case "area":
      return el.hasAttribute("href") || el.hasAttribute("xlink:href") ? "link" : "";
    case "input": {
      const input = /** @type {HTMLInputElement} */ (el);
      const role = INPUT_ROLES.get(input.type) ?? "textbox";
      return input.list && role !== "slider" ? "combobox" : role;
    }
    case "select": {
      const select = /** @type {HTMLSelectElement} */ (el);
      return select.size > 1 || (select.multiple && select.size !== 1) ? "listbox" : "combobox";
    }
    case "summary":
      return el.parentElement?.localName === "details" ? "button" : "";
    case "header":
    case "footer":
      if (el.parentElement?.closest("article,aside,main,nav,section")) return "";
      return tag === "header" ? "banner" : "contentinfo";
  }
  if (
    (tag === "body" || ((!learned.marked || learned.marked.has(el)) && el.hasAttribute("contenteditable"))) &&
    isEditingHost(el)
  )
    return "textbox";
  return TAG_ROLES.get(tag) ?? "";
}

/** @param {Element} el @param {string} [tag] @returns {string} "" for an element with no role. */
function roleOf(el, tag = el.localName) {
  const marked = !learned.marked || learned.marked.has(el);
  const given = marked && el.getAttribute("role");
  // What opens a submenu is an item of its menu, even if the page does not say so.
  if (
    marked &&
    !given &&
    tag === "li" &&
    el.matches(":is([role=menu],[role=menubar]) > [aria-haspopup]:not(:has(a[href],button,[role^=menu]))")
  )
    return "menuitem";
  if (given) {
    for (const role of given.toLowerCase().split(/\s+/)) {
      if (LINK_ROLES.has(role)) return "link";
      if (role === "none" || role === "presentation" || role === "generic") {
        // What can take focus keeps its role.
        const native = nativeRole(el, tag);
        return CONTROL_ROLES.has(native) || native === "iframe" ? native : "";
      }
      if (CONTROL_ROLES.has(role) || NAMED_BY_CONTENT.has(role) || OTHER_ROLES.has(role)) {
        return role === "image" ? "img" : role;
      }
    }
  }
  return nativeRole(el, tag);
}

/** A field stays secret after the page's "show password" button has changed its type.
 * @type {WeakSet<Element>} */
const secretFields = new WeakSet();
/** A "Show" button may put the password into a new field.
 * @type {Set<string>} */
const secretValues = new Set();

/** @param {string} value */
function noteSecret(value) {
  if (value.length >= 4) secretValues.add(value);
}

/** @param {Element} el */
function isSecret(el) {
  if (!(el instanceof HTMLInputElement)) return false;
  const masked = !["", "none"].includes(styleOf(el).getPropertyValue("-webkit-text-security"));
  // A combo box says "new-password" only to keep the browser's own suggestions away.
  const declared = /-password/.test(el.autocomplete) && el.getAttribute("role") !== "combobox";
  if (el.type === "password" || masked || declared || secretValues.has(el.value) || inputsWithSecret(el).length)
    secretFields.add(el);
  return secretFields.has(el);
}

const MASK = "••••";

/** A control's value as text, masked if it is a password.
 * @param {Element} el @returns {string} */
function valueOf(el) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => option.label).join(", ");
  if (el instanceof HTMLInputElement && el.files) return [...el.files].map((file) => file.name).join(", ");
  if (isSecret(el)) return /** @type {HTMLInputElement} */ (el).value && MASK;
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return el.value;
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return String(el.value);
  return el.getAttribute("aria-valuetext") ?? el.getAttribute("aria-valuenow") ?? textBesideLists(el);
}

/** A box's text without the options of a list that is open inside it.
 * @param {Element} el */
function textBesideLists(el) {
  let text = visibleText(el);
  for (const list of [...el.querySelectorAll("[role=listbox]")].filter(isVisible)) {
    const options = visibleText(list).trim();
    const at = text.lastIndexOf(options);
    if (at >= 0) text = text.slice(0, at) + text.slice(at + options.length);
  }
  return text.trim();
}

/** @param {Element} el */
function isDisabled(el) {
  return el.matches(":disabled") || el.closest("[aria-disabled=true],[inert]") !== null;
}

/** @param {Element} el */
function isReadonly(el) {
  return /** @type {HTMLInputElement} */ (el).readOnly === true || el.getAttribute("aria-readonly") === "true";
}

/** @param {Element} el @returns {boolean | "mixed" | null} null for what cannot be checked. */
function checkedState(el) {
  if (el instanceof HTMLInputElement && (el.type === "checkbox" || el.type === "radio")) {
    return el.indeterminate && el.type === "checkbox" ? "mixed" : el.checked;
  }
  if (!CHECKABLE.has(roleOf(el)) && !el.hasAttribute("aria-checked")) return null;
  const state = el.getAttribute("aria-checked");
  return state === "mixed" ? state : state === "true";
}

/** @param {Element} el @param {string} role @returns {string[]} */
function statesOf(el, role) {
  const states = [];
  const aria = (/** @type {string} */ name) => el.getAttribute("aria-" + name) ?? "false";
  if (isDisabled(el)) states.push("disabled");
  if (role !== "link") {
    const checked = checkedState(el);
    if (checked !== null) states.push(checked === "mixed" ? checked : checked ? "checked" : "unchecked");
    if (isReadonly(el)) states.push("readonly");
    if (el.matches(":required") || aria("required") === "true") states.push("required");
    // An empty required field is not yet wrong.
    const validity = /** @type {HTMLInputElement} */ (el).validity;
    const wrong = validity?.valid === false && (!validity.valueMissing || el.matches(":user-invalid"));
    if (wrong || !["false", ""].includes(aria("invalid"))) states.push("invalid");
    if (aria("pressed") === "true") states.push("pressed");
  }
  if (aria("selected") === "true" || (el instanceof HTMLOptionElement && el.selected)) states.push("selected");
  if (!["false", ""].includes(aria("current"))) states.push("current");
  const expanded = el.localName === "summary" ? String(el.parentElement?.hasAttribute("open")) : el.ariaExpanded;
  if (expanded === "true" || expanded === "false") states.push(expanded === "true" ? "expanded" : "collapsed");
  return states;
}

// What a snapshot makes of a block: a heading, a group, an item of a list, or nothing.

const GROUP_ROLES = words(
  "alert alertdialog banner complementary contentinfo dialog grid listbox log main menu menubar navigation " +
    "radiogroup search status table tablist tabpanel toolbar tree treegrid",
);
const NAMED_GROUP_ROLES = words("article form group list region");

/** @param {Walk} walk @param {Element} el @param {string} tag @param {string} role @param {CSSStyleDeclaration} style
 * @param {string} cursor @param {boolean} drawn @param {boolean} bulleted */
function writeStructure(walk, el, tag, role, style, cursor, drawn, bulleted) {
  const out = walk.out;
  if (tag === "label") return walk.label(/** @type {HTMLLabelElement} */ (el), style, cursor, drawn);
  if (role === "row" && walkRow(walk, el, cursor)) return;
  if (role === "img" && drawn && !walk.muted && nameOf(el, role)) {
    out.write(` [img ${JSON.stringify(nameOf(el, role))}] `);
    if (!el.querySelector("a[href],button,input,select,[role=button]")) return;
  }
  const start = out.flush();
  const firstRef = walk.refs.length;
  let needsRef = false;
  const summary = tag === "details" && !el.hasAttribute("open") && (el.querySelector(":scope>summary") ?? true);
  if (summary instanceof Element) walk.element(summary, cursor);
  else if (!summary) {
    const inside = () => (walk.children(el, style, cursor, drawn), walk.owned.write(walk, el));
    if (TABLE_ROLES.has(role)) needsRef = walkTable(walk, el, inside);
    else inside();
  }
  const count = out.flush() - start;
  if (!count) return;
  if (role === "heading" && count <= 4) {
    const level = Math.min(Number(el.getAttribute("aria-level") ?? tag.slice(1)) || 2, 6);
    const inside = out.lines.splice(start);
    for (const line of inside) if (line.text === ANCHOR_MARK) out.lines.push(line);
    const text = Outline.inline(inside.filter((line) => line.text !== ANCHOR_MARK));
    if (text) out.add(`${"#".repeat(Math.max(level, 1))} ${text}`, "heading");
  } else if (GROUP_ROLES.has(role) || NAMED_GROUP_ROLES.has(role)) {
    const name = nameOf(el, role);
    const layout = role === "table" && !out.lines.slice(start).some((line) => line.kind === "row");
    if ((layout && !needsRef) || (!name && NAMED_GROUP_ROLES.has(role) && role !== "form")) {
      if (role === "article" && bulleted && hasTwin(el)) out.item(start, "-");
      return;
    }
    // A legend or caption is the name, and is not written twice.
    const first = out.lines[start];
    if (name && first.kind === "text" && first.text === name) out.lines.splice(start, 1);
    const repeated = first.kind === "heading" && first.text.endsWith(" " + name) && !role.endsWith("dialog");
    if (repeated && NAMED_GROUP_ROLES.has(role)) return;
    if (needsRef) return out.nest(start, walk.control(el, role, role, repeated ? "" : name, { hint: false }), "group");
    out.nest(
      start,
      role + (name && !repeated ? " " + quoted(name) : "") + (el === walk.modal ? " modal" : ""),
      "group",
    );
  } else if (!bulleted) {
    return;
  } else if (role === "listitem") {
    const list = el.parentElement;
    const numbered = list instanceof HTMLOListElement && style.listStyleType === "decimal";
    out.item(start, numbered ? `${ordinalOf(walk.ordinals, /** @type {HTMLLIElement} */ (el), list)}.` : "-");
  } else if (count > 1 && count <= 30 && walk.refs.length > firstRef && !role && hasTwin(el)) {
    // Repeated blocks are the rows of most applications.
    const inside = out.lines.slice(start);
    const mixed = inside.some((line) => line.kind === "control") && inside.some((line) => line.kind !== "control");
    if (mixed && el.hasAttribute("class")) out.item(start, "-");
  }
}

/** @param {Map<Element, number>} ordinals The last number of each list.
 * @param {HTMLLIElement} item @param {HTMLOListElement} list */
function ordinalOf(ordinals, item, list) {
  const first = list.reversed && !list.hasAttribute("start") ? list.childElementCount : list.start;
  const last = ordinals.get(list);
  const number = item.hasAttribute("value") ? item.value : last === undefined ? first : last + (list.reversed ? -1 : 1);
  ordinals.set(list, number);
  return number;
}

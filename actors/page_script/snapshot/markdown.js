// The page as Markdown: the snapshot's walk, with addresses in place of refs.

/** @type {Map<string, string>} */
const INLINE_MARKS = new Map(Object.entries({ b: "**", strong: "**", em: "*", i: "*", code: "`", del: "~~", s: "~~" }));

/** @param {string} url */
function address(url) {
  if (url.startsWith("data:")) return clip(url, 40);
  const withoutPassword = url.replace(/^(\w+:\/\/[^/?#:]*:)[^/?#]+@/, `$1${MASK}@`);
  return withoutPassword.replaceAll("(", "%28").replaceAll(")", "%29");
}

class MarkdownWalk extends Walk {
  inCode = false;

  hasRefs = false;

  affordance() {
    return "";
  }

  /** Put marks around what `write` adds to the current line, inside its spaces.
   * @param {string} open @param {string} close @param {() => void} write */
  wrap(open, close, write) {
    const out = this.out;
    const [lines, start] = [out.lines.length, out.run.length];
    write();
    if (out.lines.length !== lines) return false;
    const inner = out.run.slice(start);
    const text = inner.trim();
    if (text) out.run = out.run.slice(0, start) + inner.replace(text, () => open + text + close);
    return Boolean(text);
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @param {string} cursor @param {boolean} drawn */
  children(el, style, cursor, drawn) {
    const tag = el.localName;
    const mark = !this.inCode && INLINE_MARKS.get(tag);
    const inCode = this.inCode;
    this.inCode ||= tag === "code" || tag === "pre";
    if (mark) this.wrap(mark, mark, () => super.children(el, style, cursor, drawn));
    else super.children(el, style, cursor, drawn);
    this.inCode = inCode;
  }

  /** @param {Element} el @param {string} tag @param {string} role @param {CSSStyleDeclaration} style @param {boolean} drawn */
  leaf(el, tag, role, style, drawn) {
    if (el instanceof HTMLImageElement) {
      if (drawn && (el.alt || isUndescribed(el)))
        this.out.write(`![${squeeze(el.alt)}](${address(el.currentSrc || el.src)})`);
    } else if (role === "iframe") {
      if (drawn && boxesOf(el).length) this.out.add(FRAME_MARK + (frameIds.get(el) ?? ""), "group");
    } else if (tag === "canvas") {
      if (drawn) this.canvasTable(el, 0);
    } else return MEDIA_ROLES.has(role) || ["input", "select", "textarea", "noscript", "defs", "symbol"].includes(tag);
    return true;
  }

  /** @param {Element} el @param {string} role @param {CSSStyleDeclaration} style @param {string} cursor */
  widget(el, role, style, cursor) {
    const out = this.out;
    const inside = () => {
      const around = this.around;
      this.around = el;
      this.children(el, style, cursor, true);
      this.around = around;
    };
    if (el instanceof HTMLAnchorElement && /^(https?|mailto|tel|file):/.test(el.href) && !this.inCode) {
      const lines = out.lines.length;
      if (this.wrap("[", `](${address(el.href)})`, inside)) return;
      // A link around whole blocks, or around a picture.
      out.write(` [${out.lines.length > lines ? "link" : nameOf(el, role) || "link"}](${address(el.href)})`);
    } else if (el.matches("input,select,textarea")) {
      const state = checkedState(el);
      out.write(state === null ? ` ${role === "button" ? nameOf(el, role) : valueOf(el)} ` : state ? " [x] " : " [ ] ");
    } else inside();
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @param {string} cursor @param {boolean} drawn */
  label(el, style, cursor, drawn) {
    this.children(el, style, cursor, drawn);
  }

  /** @param {Element} el @param {string} role @param {CSSStyleDeclaration} style @param {string} cursor */
  clickable(el, role, style, cursor) {
    this.structure(el, el.localName, role, style, cursor, true);
  }

  /** @param {Element} el @param {string} tag @param {string} role @param {CSSStyleDeclaration} style
   * @param {string} cursor @param {boolean} drawn */
  structure(el, tag, role, style, cursor, drawn) {
    const out = this.out;
    const start = out.flush();
    if (tag === "pre") {
      const code =
        drawn &&
        visibleText(el)
          .replace(/[\0-\x08]/g, "")
          .replace(/\n+$/, "");
      if (code && this.isUnseen(code, el, style)) return out.write(this.sight.replace(code));
      const fence = "`".repeat(Math.max(2, ...((code || "").match(/`+/g)?.map((run) => run.length) ?? [])) + 1);
      if (code) out.add(`${fence}\n${code}\n${fence}`, "text");
      return;
    }
    const inside = () =>
      super.structure(el, tag, ["heading", "listitem", "row"].includes(role) ? role : "", style, cursor, drawn);
    if (TABLE_ROLES.has(role)) walkTable(this, el, inside);
    else inside();
    if (tag === "blockquote")
      for (const line of out.lines.slice(start, out.flush())) line.text = "> " + line.text.replaceAll("\n", "\n> ");
  }
}

/** @param {Target | null} target @param {boolean} unseen */
function markdown(target, unseen) {
  const scope = target === null ? null : resolveVisible(target);
  const walk = new MarkdownWalk({ unseen }, scope);
  walk.anchor = null;
  const root = scope ?? document.body ?? document.documentElement;
  if (root) walk.subtree(root, "auto");
  const isItem = (/** @type {Line | undefined} */ line) => line && /^(-|\d+\.) /.test(line.text);
  const lines = [...pdfNote(), ...walk.sight.untag(walk.out.shown({})), ...walk.sight.note()];
  const parts = lines.map((line, index) => {
    const previous = lines[index - 1];
    const goesOn =
      line.kind === "row" ? previous?.kind === "row" : isItem(line) && (isItem(previous) || previous?.depth);
    const rule = line.kind === "row" && !goesOn ? "\n|" + " --- |".repeat(line.text.split("|").length - 2) : "";
    const indent = "   ".repeat(Math.min(line.depth, 20));
    return (
      (goesOn ? "\n" : "\n\n") + indent + (line.text.replaceAll("¦", "\\|") + rule).replaceAll("\n", "\n" + indent)
    );
  });
  return { ...pageInfo(), text: parts.join("").trimStart().toWellFormed() };
}

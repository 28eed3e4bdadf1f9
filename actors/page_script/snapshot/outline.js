// The lines of a snapshot as they are written: prose runs on, and structure indents.

/** @typedef {"text" | "prose" | "control" | "heading" | "group" | "row" | "note"} LineKind
 * `prose` is text with links in it, and a `note` says that something is only a part. */
/** @typedef {{depth: number, text: string, kind: LineKind, links?: string[], owner?: Element, shows?: string,
 *   brief?: string}} Line `shows` is the text of a control that is only text. `brief` is how it reads in a row. */

// These cannot come from the page: `squeeze` and `defang` remove them.
const FRAME_MARK = "\0";
const ANCHOR_MARK = "\x01";
const LINK_MARK = "\x02";

/** Page text must not pass for a ref.
 * @param {string} text */
function defang(text) {
  return text.includes("@e") ? text.replace(/@(?=e\d)/g, "＠") : text;
}

/** @param {string} text */
function quoted(text) {
  return defang(JSON.stringify(text));
}

class Outline {
  /** @type {Line[]} */
  lines = [];
  /** @type {string[]} */
  links = [];
  run = "";
  verbatim = false;
  /** The block that the current run of text is in.
   * @type {Element} */
  owner = document.documentElement;

  /** @param {string} text */
  write(text) {
    this.run += text.includes(LINK_MARK) ? text.replaceAll(LINK_MARK, "") : text;
  }

  /** @param {string} text */
  writeVerbatim(text) {
    text.split("\n").forEach((line, index) => {
      if (index) this.flush();
      this.verbatim = true;
      this.write(line);
    });
  }

  /** A link stays in its sentence.
   * @param {string} control */
  link(control) {
    this.run += LINK_MARK;
    this.links.push(control);
  }

  /** @param {string} text @param {LineKind} kind */
  add(text, kind) {
    this.flush();
    this.lines.push({ depth: 0, text, kind, owner: this.owner });
  }

  /** End the current line.
   * @returns {number} The index of the next one. */
  flush() {
    const { run, links, lines, owner, verbatim } = this;
    if (!run) return lines.length;
    this.run = "";
    this.verbatim = false;
    const tidy = verbatim
      ? run.replace(/[\0\x01\x03-\x08\v\f\r\u2028\u2029]/g, " ").trimEnd()
      : run.replace(/[\s\0\x01\x03-\x08]+/g, " ").trim();
    const text = defang(tidy);
    if (!links.length) {
      if (text) lines.push({ depth: 0, text, kind: "text", owner });
      return lines.length;
    }
    this.links = [];
    if (/^[\x02 ]*$/.test(text)) {
      for (const link of links) lines.push({ depth: 0, text: link, kind: "control" });
    } else {
      let index = 0;
      lines.push({
        depth: 0,
        text: text.replaceAll(LINK_MARK, () => `[${links[index++]}]`),
        kind: "prose",
        links,
        owner,
      });
    }
    return lines.length;
  }

  /** Put the lines from `start` on under a line of their own.
   * @param {number} start @param {string} text @param {LineKind} kind */
  nest(start, text, kind) {
    this.indent(start, 1);
    this.lines.splice(start, 0, { depth: 0, text, kind });
  }

  /** @param {number} start @param {number} steps */
  indent(start, steps) {
    for (let index = start; index < this.flush(); index++) this.lines[index].depth += steps;
  }

  /** Mark the lines from `start` on as one item of a list.
   * @param {number} start @param {string} bullet */
  item(start, bullet) {
    const end = this.flush();
    if (start < end && this.lines[start].text === ANCHOR_MARK) start++;
    if (start === end || /^(- |\0)/.test(this.lines[start].text)) return;
    this.lines[start].text = `${bullet} ${this.lines[start].text}`;
    // What is already under the first line stays one step in.
    const nested = end > start + 1 && this.lines.slice(start + 1).every((line) => line.depth > 0);
    if (!nested) for (let index = start + 1; index < end; index++) this.lines[index].depth++;
  }

  /** Join lines into one, with controls in brackets.
   * @param {Line[]} lines */
  static inline(lines) {
    return lines.map((line) => line.brief ?? (line.kind === "control" ? `[${line.text}]` : line.text.trim())).join(" ");
  }

  /** @param {{interactive?: boolean, maxDepth?: number | null}} options */
  shown({ interactive, maxDepth }) {
    this.flush();
    const all = withoutEchoes(this.lines);
    const lines = interactive ? onlyControls(all) : all;
    if (!maxDepth) return lines;
    return lines.flatMap((line, index) => {
      if (line.depth >= maxDepth) return [];
      return (lines[index + 1]?.depth ?? 0) >= maxDepth ? { ...line, text: line.text + " …" } : line;
    });
  }
}

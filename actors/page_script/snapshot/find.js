// The lines of a snapshot that have some words.

const AROUND_MATCH = 150;

/** A long paragraph is cut around the match, at spaces, so that no ref is cut in half.
 * @param {string} text @param {string} word */
function excerpt(text, word) {
  if (text.length <= 3 * AROUND_MATCH) return text;
  const at = text.toLowerCase().indexOf(word);
  const start = at < AROUND_MATCH ? 0 : text.lastIndexOf(" ", at - AROUND_MATCH) + 1;
  const end = text.indexOf(" ", at + 2 * AROUND_MATCH);
  return (start ? "…" : "") + clip(text.slice(start, end < 0 ? undefined : end), 1000) + (end < 0 ? "" : "…");
}

/** @param {string} query @param {number} limit */
function findLines(query, limit) {
  const wanted = squeeze(query).toLowerCase().split(" ");
  const { lines } = walkPage({ whole: true }, null);
  /** @type {string[]} */
  const found = [];
  let count = 0;
  lines.forEach((line, index) => {
    if (line.text[0] === FRAME_MARK) return void found.push(line.text);
    line.text = hideSecrets(line.text);
    // A ref's number is not the page's text.
    const lower = (query.includes("@e") ? line.text : line.text.replace(/@e\d+/g, "")).toLowerCase();
    if (!wanted.every((word) => lower.includes(word)) || ++count > limit) return;
    const text = excerpt(line.text.trim().replace(/^- /, ""), wanted[0]);
    const owner = line.kind !== "control" && line.owner;
    const ref = owner && identify(owner).ref;
    found.push(
      !owner
        ? text
        : line.kind === "text"
          ? `text ${quoted(text)} ${ref}`
          : `${line.kind === "prose" ? "text" : line.kind} ${ref}: ${text}`,
    );
    // An item's controls come with it: they are usually what was wanted.
    for (let below = index + 1; below <= index + 8 && lines[below]?.depth > line.depth; below++) {
      if (lines[below].kind === "control" && line.kind !== "group") found.push("  " + lines[below].text);
    }
  });
  return { text: found.join("\n").toWellFormed(), count };
}

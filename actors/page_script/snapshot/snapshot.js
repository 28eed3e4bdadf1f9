// The calls that take a snapshot, and what is remembered of the last one.

/** The refs of the last snapshot, in order.
 * @type {Ref[]} */
let lastShown = [];

/** The browser's own viewer draws a PDF, and leaves the document empty.
 * @returns {Line[]} */
function pdfNote() {
  if (document.contentType !== "application/pdf") return [];
  return [{ depth: 0, text: "(a PDF document, whose text cannot be read here; `download` saves it)", kind: "text" }];
}

/** @param {SnapshotOptions} options @param {Target | null} target */
function walkPage(options, target) {
  const given = target === null ? null : resolveVisible(target);
  const scope = (given && isKeyCatcher(given) && editorBox(given)) || given;
  const walk = new Walk(options, scope);
  if (scope) walk.subtree(scope, styleOf(parentOf(scope) ?? scope).cursor);
  else walk.page();
  noteRows(walk.refs);
  lastShown = walk.refs;
  return { lines: walk.sight.untag(walk.out.shown(options)), notes: options.interactive ? [] : walk.sight.note() };
}

/** @param {SnapshotOptions} options @param {Target | null} target */
function snapshot(options, target) {
  const { lines, notes } = walkPage(options, target);
  const text = [...pdfNote(), ...lines, ...notes]
    .map((line) => "  ".repeat(Math.min(line.depth, 40)) + line.text)
    .join("\n");
  return { ...pageInfo(), text: text.toWellFormed() };
}

/** The last snapshot's refs with their roles and names. */
function shownRefs() {
  const refs = lastShown.map(({ number, role, name }) => ({ number, role, name }));
  // aria-owns reorders the accessibility tree, and then the nth there need not be the nth here.
  return { refs, ordered: !document.querySelector("[aria-owns]") && !document.querySelector("[aria-modal=true]") };
}

function secretRefs() {
  return [...refsByNumber.values()]
    .filter((ref) => isSecret(ref.element.deref() ?? document.documentElement))
    .map((ref) => ref.number);
}

// Draws a timeline's steps, which protocol/timeline.py defines. It is a plain script that needs no other and no
// server, so a page on disk can use it too. All that it shows is set as text.

/** @typedef {{time: number, action?: string, target?: string, args?: Record<string, any>, result?: Record<string, any>,
 *   error?: {code: string, message: string}, elapsedMs?: number, note?: string, step?: number, url?: string,
 *   diff?: string, picture?: string, boxes?: number[][], console?: {level: string, text: string}[],
 *   elements?: Record<string, {role: string, name: string, row?: string[]}>, withheld?: Record<string, {name: string}>
 * }} Step Only a recording's steps have `step` and what follows it. */

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function stepPart(tag, className, ...children) {
  const part = document.createElement(tag);
  part.className = className;
  part.append(...children);
  return part;
}

/** The gist of a result, for the line that shows while the step is folded.
 * @param {Record<string, any>} result */
function stepGist(result) {
  if (result.dialog) return `opened a dialog: ${result.dialog.message}`;
  if (result.navigation) return `went to ${result.navigation.url}`;
  if ("done" in result) return result.done ? "a person has helped" : "nobody has handed back yet";
  return "value" in result ? JSON.stringify(result.value) : String(result.title ?? "");
}

/** What a recorded step acted on, and what the page showed then.
 * @param {Step} step */
function drawSeen(step) {
  const line = (text = "", className = "") => stepPart("div", className, text);
  const parts = {
    Page: step.url ? [line(step.url)] : [],
    Element: Object.values(step.elements ?? {}).map(({ role, name, row }) =>
      line(`${role} “${name}”${row ? ` in “${row.join(" ")}”` : ""}`),
    ),
    "Not recorded": Object.values(step.withheld ?? {}).map(({ name }) => line(name)),
    Changes: (step.diff?.split("\n") ?? []).map((text) =>
      line(text, text[0] === "+" ? "step-added" : text[0] === "-" ? "step-removed" : ""),
    ),
    Console: (step.console ?? []).map(({ level, text }) =>
      line(`${level}: ${text}`, level === "error" ? "step-removed" : ""),
    ),
  };
  const facts = stepPart("dl", "step-seen");
  for (const [name, lines] of Object.entries(parts)) {
    if (lines.length) facts.append(stepPart("dt", "", name), stepPart("dd", "", ...lines));
  }
  return facts;
}

/** A recorded step's picture, with a frame around each element that it acted on.
 * @param {Step} step */
function drawPicture(step) {
  if (!step.picture) return stepPart("div", "step-note", "No picture");
  const image = Object.assign(new Image(), { loading: "lazy", alt: `The page after step ${step.step}` });
  image.src = step.picture;
  const link = stepPart("a", "step-picture", image);
  link.setAttribute("href", step.picture);
  for (const box of step.boxes ?? []) {
    const [left, top, width, height] = box.map((part) => `${part * 100}%`);
    Object.assign(link.appendChild(stepPart("span", "step-box")).style, { left, top, width, height });
  }
  return link;
}

/** One step as a list item, which unfolds to its arguments and its result.
 * @param {Step} step */
function drawStep(step) {
  const time = stepPart("time", "", new Date(step.time * 1000).toLocaleTimeString([], { hourCycle: "h23" }));
  if (step.note)
    return stepPart(
      "li",
      "",
      time,
      " ",
      stepPart("span", step.error ? "step-note step-fault" : "step-note", step.note),
    );

  const line = stepPart("summary", "", time, " ", stepPart("b", "", step.action ?? ""), ` ${step.target ?? ""} `);
  if (step.elapsedMs !== undefined) line.append(stepPart("span", "step-took", `${step.elapsedMs} ms`));
  const gist = stepGist(step.result ?? {});
  if (step.error) line.append(stepPart("span", "step-fault", `Failed: ${step.error.message}`));
  else if (gist) line.append(stepPart("span", "step-result", `→ ${gist}`));

  const facts = stepPart("dl", "");
  for (const [name, value] of Object.entries({ Arguments: step.args, Result: step.result, Fault: step.error?.code })) {
    if (value) facts.append(stepPart("dt", "", name), stepPart("dd", "", JSON.stringify(value, null, 1)));
  }
  const folded = stepPart("details", "", line, facts);
  if (step.step === undefined) return stepPart("li", "", folded);
  line.prepend(stepPart("b", "", `${step.step}. `));
  return stepPart("li", "", stepPart("div", "", folded, drawSeen(step)), drawPicture(step));
}

/** Add steps to the end of a list with the class `timeline`, and keep only its last `most`.
 * @param {Element} list @param {Step[]} steps */
function appendSteps(list, steps, most = Infinity) {
  list.append(...steps.map(drawStep));
  while (list.children.length > most) list.firstElementChild?.remove();
}

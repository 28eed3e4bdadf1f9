// The page of a recording. Its steps follow it as blocks of JSON, one added for each, so it is whole at any moment.

addEventListener("DOMContentLoaded", () => {
  /** @type {any[]} */
  const lines = [];
  for (const block of document.querySelectorAll("script[type='application/json']")) {
    try {
      lines.push(JSON.parse(block.textContent ?? ""));
    } catch {
      // A kill has cut the last one.
    }
  }
  const [header, ...steps] = lines;
  const faults = steps.filter((step) => step.error).length;
  const seconds = Math.round((steps.at(-1)?.time ?? header.time) - header.time);
  const began = new Date(header.time * 1000).toLocaleString();
  const list = stepPart("ol", "timeline");
  document.title = `Recording of ${header.session}`;
  document.body.append(
    stepPart("h1", "", document.title),
    stepPart("p", "", `${began} · steps: ${steps.length} · failed: ${faults} · ${seconds} s`),
    list,
  );
  for (const step of steps) appendSteps(list, [step]);
});

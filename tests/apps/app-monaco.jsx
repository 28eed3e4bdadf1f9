// A Python file in Monaco, with its default indenting, bracket closing and suggestions.
import "monaco-editor/esm/vs/basic-languages/python/python.contribution.js";
import * as monaco from "monaco-editor/esm/vs/editor/edcore.main.js";
import { load, store } from "./shared/data.js";
import { shell, tell } from "./shared/shell.js";

window.MonacoEnvironment = { getWorker: () => new Worker("/packages/apps/app-monaco-worker.js") };
const place = shell("settings.py", `<button id="save">Save</button>`);

load("file").then((value) => {
  const editor = monaco.editor.create(place, { value, language: "python", automaticLayout: true });
  document.querySelector("#save").onclick = () => store("file", editor.getValue()).then(() => tell("Saved"));
});

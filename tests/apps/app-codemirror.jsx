// A Python file in CodeMirror, with its default indenting, bracket closing and suggestions.
import { python } from "@codemirror/lang-python";
import { basicSetup, EditorView } from "codemirror";
import { load, store } from "./shared/data.js";
import { shell, tell } from "./shared/shell.js";

const parent = shell("settings.py", `<button id="save">Save</button>`);

load("file").then((doc) => {
  const view = new EditorView({ doc, parent, extensions: [basicSetup, python(), EditorView.theme({ "&": { height: "100%" } })] });
  document.querySelector("#save").onclick = () => store("file", view.state.doc.toString()).then(() => tell("Saved"));
});

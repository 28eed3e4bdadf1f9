// Code editors and a terminal. `window.held` gives what each one's own model holds.
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { basicSetup, EditorView } from "codemirror";
import * as monaco from "monaco-editor/esm/vs/editor/edcore.main.js";

const root = document.querySelector("#root");
root.innerHTML = ["monaco", "mirror", "terminal"]
  .map((id) => `<div id=${id} style="height: 200px; width: 700px; overflow: hidden"></div>`)
  .join("");
const doc = Array.from({ length: 600 }, (_, index) => (index % 50 ? `  KEY_${index + 1} = (${index})` : "")).join("\n");

window.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob([""]))) };
const editor = monaco.editor.create(document.querySelector("#monaco"), { value: doc });
const view = new EditorView({
  doc,
  extensions: [basicSetup, EditorView.theme({ "&": { height: "200px" } })],
  parent: document.querySelector("#mirror"),
});
let sent = "";
const terminal = new Terminal({ rows: 8 });
terminal.open(document.querySelector("#terminal"));
terminal.onData((data) => ((sent += data), terminal.write(data)));

window.held = { monaco: () => editor.getValue(), mirror: () => view.state.doc.toString(), terminal: () => sent };
window.terminal = terminal;

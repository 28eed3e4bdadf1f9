// Monaco's worker, which finds the words that it suggests.
import "monaco-editor/esm/vs/editor/editor.worker.js";

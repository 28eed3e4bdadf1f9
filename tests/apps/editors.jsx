// Fields whose truth is the application's own state, which is kept in `window.state`.
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import Quill from "quill";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

window.state = {};

function Field({ name, clean = (text) => text, initial = "", ...rest }) {
  const [value, setValue] = useState(initial);
  window.state[name] = value;
  return <input aria-label={name} value={value} onChange={(event) => setValue(clean(event.target.value))} {...rest} />;
}

function App() {
  const [size, setSize] = useState("s");
  const [agreed, setAgreed] = useState(false);
  Object.assign(window.state, { size, agreed });
  useEffect(() => {
    const quill = new Quill("#quill");
    quill.setText("Old text");
    quill.root.ariaLabel = "quill";
    const doc = schema.node("doc", null, schema.node("paragraph", null, schema.text("Old text")));
    const view = new EditorView(document.querySelector("#prosemirror"), {
      state: EditorState.create({ doc }),
      attributes: { "aria-label": "prosemirror", style: "white-space: pre-wrap" },
    });
    Object.defineProperty(window.state, "quill", { get: () => quill.getText().trim() });
    Object.defineProperty(window.state, "prosemirror", { get: () => view.state.doc.textContent });
  }, []);
  const phone = (text) => text.replace(/\D/g, "").replace(/^(\d{3})(\d{3})(\d*)/, "($1) $2-$3");
  return (
    <>
      <Field name="controlled" initial="Old text" />
      <Field name="frozen" initial="Fixed" clean={() => "Fixed"} />
      <Field name="phone" clean={phone} />
      <Field name="day" type="date" />
      <select aria-label="size" value={size} onChange={(event) => event.target.value !== "xl" && setSize(event.target.value)}>
        <option value="s">Small</option>
        <option value="l">Large</option>
        <option value="xl">Sold out</option>
      </select>
      <input type="checkbox" aria-label="agreed" checked={agreed} onChange={() => setTimeout(setAgreed, 80, !agreed)} />
      <div id="quill" />
      <div id="prosemirror" />
      <div onClick={() => (window.state.tapped = true)}>Tap me</div>
    </>
  );
}

createRoot(document.querySelector("#root")).render(<App />);

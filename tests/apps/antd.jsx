// Lists of each kind, from two React component libraries. `state` is what the application holds.
import * as M from "@mui/material";
import { AutoComplete, Cascader, Modal, Select } from "antd";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const FRUIT = ["Apple pie", "Apple", "Pear", "Plum", "Cherry"];
const options = (labels) => labels.map((label) => ({ label, value: label.toLowerCase().replace(" ", "-") }));
const fruit = [...options(FRUIT), { label: "Quince", value: "quince", disabled: true }];
const items = options(Array.from({ length: 1000 }, (_, index) => `Item ${index + 1}`));
const node = (label, ...children) => ({ label, value: label.toLowerCase(), children });
const places = [
  node("Europe", node("France", node("Paris"), node("Lyon")), node("Luxembourg", node("Luxembourg"))),
  node("Asia", node("Japan", node("Kyoto"))),
];

function App() {
  const [state, setState] = useState({ many: ["pear"], folded: ["pear"], manyLong: ["item-500"], muiPlain: "", muiMany: ["Pear"], muiTags: ["Pear"] });
  const [found, setFound] = useState([]);
  const [modal, setModal] = useState(false);
  window.state = state;
  const set = (id) => (value) => setState((old) => ({ ...old, [id]: value }));
  const ant = (id) => ({ id, value: state[id], onChange: set(id), style: { width: 300 } });
  const mui = (id) => ({ id, value: state[id], onChange: (event) => set(id)(event.target.value) });
  const auto = (id) => ({
    id,
    options: FRUIT,
    onChange: (_, value) => set(id)(value),
    renderInput: (props) => <M.TextField {...props} label={id} size="small" />,
  });
  const matching = (text) => (text ? FRUIT.filter((name) => name.includes(text)) : []);
  const ask = (text) => fetch("/ok?delay=1200").then(() => setFound(options(matching(text))));
  const menu = FRUIT.map((name) => <M.MenuItem key={name} value={name}>{name}</M.MenuItem>);
  const byLabel = { optionFilterProp: "label" };
  const controls = {
    plain: <Select {...ant("plain")} options={fruit} allowClear />,
    search: <Select {...ant("search")} options={items} showSearch={byLabel} />,
    byValue: <Select {...ant("byValue")} options={FRUIT.map((label, value) => ({ label, value }))} showSearch />,
    long: <Select {...ant("long")} options={items} />,
    many: <Select {...ant("many")} options={fruit} mode="multiple" showSearch={byLabel} />,
    folded: <Select {...ant("folded")} options={fruit} mode="multiple" maxTagCount={0} />,
    manyLong: <Select {...ant("manyLong")} options={items} mode="multiple" showSearch={byLabel} />,
    remote: <Select {...ant("remote")} options={found} showSearch={{ filterOption: false, onSearch: ask }} />,
    place: <Cascader {...ant("place")} options={places} />,
    suggest: <AutoComplete {...ant("suggest")} onSelect={set("suggested")} options={matching(state.suggest).map((value) => ({ value }))} />,
    muiPlain: <M.Select {...mui("muiPlain")} size="small" fullWidth>{menu}</M.Select>,
    muiMany: <M.Select {...mui("muiMany")} size="small" fullWidth multiple>{menu}</M.Select>,
    muiAuto: <M.Autocomplete {...auto("muiAuto")} />,
    muiTags: <M.Autocomplete {...auto("muiTags")} multiple value={state.muiTags} />,
  };
  return (
    <div style={{ display: "grid", gridTemplateColumns: "300px 300px", gap: 20 }}>
      {Object.entries(controls).map(([id, control]) => <div key={id} id={`${id}-field`}>{control}</div>)}
      <button id="ask" onClick={() => setModal(true)}>Ask</button>
      <Modal open={modal} onCancel={() => setModal(false)}>
        <Select {...ant("inModal")} options={fruit} />
      </Modal>
    </div>
  );
}

createRoot(document.querySelector("#root")).render(<App />);

// Sliders, a code in boxes and a grid. `window.state` has what the application has saved.
import Slider from "@mui/material/Slider";
import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { Input, InputNumber, Slider as AntSlider } from "antd";
import { useEffect } from "react";
import { createRoot } from "react-dom/client";

ModuleRegistry.registerModules([AllCommunityModule]);
window.state = { rows: [{ name: "Bolt", price: 3, stock: 7 }] };
const save = (name) => (value) => (window.state[name] = value);

function App() {
  useEffect(() => {
    const columnDefs = [
      { field: "name", editable: true },
      { field: "price", editable: true, valueFormatter: ({ value }) => `$${value.toFixed(2)}` },
      { field: "stock" },
    ];
    createGrid(document.querySelector("#grid"), { columnDefs, rowData: window.state.rows });
  }, []);
  return (
    <div style={{ margin: 40 }}>
      <div id="ant">
        <AntSlider defaultValue={10} step={5} onChangeComplete={save("ant")} />
      </div>
      <div id="material">
        <Slider defaultValue={10} onChangeCommitted={(_, value) => save("material")(value)} />
      </div>
      <div id="code">
        <Input.OTP length={6} onChange={save("code")} />
      </div>
      <InputNumber id="amount" precision={2} onChange={save("amount")} />
      <div id="grid" style={{ height: 200 }} />
    </div>
  );
}

createRoot(document.querySelector("#root")).render(<App />);

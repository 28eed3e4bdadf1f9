// Orders in AG Grid, which draws only the rows and columns in view. An edit is saved at once.
import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { load, store } from "./shared/data.js";
import { shell, tell } from "./shared/shell.js";

ModuleRegistry.registerModules([AllCommunityModule]);
const place = shell("Orders", `<input id="filter" placeholder="Filter orders..."> <button id="ship">Mark as shipped</button>`);
const EDITORS = {
  quantity: { editable: true },
  status: { editable: true, cellEditor: "agSelectCellEditor", cellEditorParams: { values: ["Open", "Held", "Shipped"] } },
};

load("orders").then((rows) => {
  const save = () => store("orders", rows).then(() => tell("Saved"));
  const grid = createGrid(place, {
    rowData: rows,
    defaultColDef: { filter: true, width: 150 },
    columnDefs: Object.keys(rows[0]).map((field, index) => ({ field, pinned: !index, ...EDITORS[field] })),
    rowSelection: { mode: "multiRow", selectAll: "filtered" },
    selectionColumnDef: { pinned: true },
    onCellValueChanged: save,
  });
  document.querySelector("#filter").oninput = (event) => grid.setGridOption("quickFilterText", event.target.value);
  document.querySelector("#ship").onclick = () => {
    for (const row of grid.getSelectedRows()) row.status = "Shipped";
    grid.refreshCells();
    save();
  };
});

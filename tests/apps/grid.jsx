// A data grid that draws only the rows and columns in view, with a column pinned to each side.
import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";

ModuleRegistry.registerModules([AllCommunityModule]);

const fields = Array.from({ length: 30 }, (_, column) => `c${column}`);
const cell = (row, column) => (column === 1 ? (row * 7919) % 2003 : `r${row}c${column}`);
const root = document.querySelector("#root");
root.style.height = "600px";

window.grid = createGrid(root, {
  // Where a scroll bar takes room, the rows would otherwise lose it a moment after they are drawn.
  alwaysShowHorizontalScroll: true,
  columnDefs: fields.map((field) => ({
    field,
    headerName: field.toUpperCase(),
    width: 120,
    pinned: { c0: "left", c29: "right" }[field],
  })),
  rowData: Array.from({ length: 2000 }, (_, row) =>
    Object.fromEntries(fields.map((field, column) => [field, cell(row, column)])),
  ),
});

// One of each control of a web component library, all in shadow roots.
import "@shoelace-style/shoelace/dist/shoelace.js";

const each = (make) => ["Apple", "Pear", "Plum"].map(make).join("");

document.querySelector("#root").innerHTML = `
  <link rel=stylesheet href=/npm/@shoelace-style/shoelace/dist/themes/light.css>
  <sl-breadcrumb><sl-breadcrumb-item href=#home>Home</sl-breadcrumb-item><sl-breadcrumb-item>Shop</sl-breadcrumb-item></sl-breadcrumb>
  <sl-button id=save>Save</sl-button> <sl-button disabled>Unavailable</sl-button> <sl-button href=#away>Away</sl-button>
  <sl-input id=who label=Name help-text="As on your card" clearable value=Ada></sl-input>
  <sl-input label=Secret type=password password-toggle value=hunter2></sl-input>
  <sl-textarea label=Notes></sl-textarea>
  <sl-select id=fruit label=Fruit>${each((name) => `<sl-option value=${name}>${name}</sl-option>`)}</sl-select>
  <sl-checkbox id=agree>Agree</sl-checkbox> <sl-switch>Dark</sl-switch>
  <sl-radio-group label=Pick>${each((name) => `<sl-radio value=${name}>${name}</sl-radio>`)}</sl-radio-group>
  <sl-range label=Volume></sl-range> <sl-rating label=Stars></sl-rating> <sl-tag removable>Tag</sl-tag>
  <sl-details summary=More>Folded away</sl-details>
  <sl-tab-group>${each((name) => `<sl-tab slot=nav panel=${name}>${name}</sl-tab><sl-tab-panel name=${name}>About ${name}</sl-tab-panel>`)}</sl-tab-group>
  <sl-menu>${each((name) => `<sl-menu-item>${name}</sl-menu-item>`)}<sl-menu-item type=checkbox checked>Ripe</sl-menu-item></sl-menu>
  <sl-tree><sl-tree-item expanded>Trees${each((name) => `<sl-tree-item>${name}</sl-tree-item>`)}</sl-tree-item></sl-tree>
  <sl-alert open closable>Saved</sl-alert>`;

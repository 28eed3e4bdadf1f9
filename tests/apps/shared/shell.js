// A header, a sidebar and a footer, for the pages whose library brings none. Returns the place for the widget.
import { SECTIONS } from "./data.js";

export function shell(title, toolbar = "") {
  document.querySelector("#root").innerHTML = `
    <style>
      body { margin: 0; font: 14px sans-serif }
      #root { display: grid; grid-template: auto 1fr auto / 180px minmax(0, 1fr); height: 100vh }
      #root > header, #root > footer { grid-column: 1 / 3; display: flex; gap: 16px; padding: 10px; background: #eee }
      #root > nav a { display: block; padding: 8px 16px }
      main { display: flex; flex-direction: column; gap: 8px; min-height: 0; padding: 0 16px 8px }
      #widget { flex: 1; min-height: 0 }
    </style>
    <header><a href="#home">Northwind</a><input type="search" placeholder="Search the site"><button>Help</button><button>Account</button></header>
    <nav>${SECTIONS.map((name) => `<a href="#${name}">${name}</a>`).join("")}</nav>
    <main><h1>${title}</h1><div>${toolbar} <span id="status" role="status"></span></div><div id="widget"></div></main>
    <footer>© Northwind <a href="#privacy">Privacy</a><a href="#terms">Terms</a></footer>`;
  return document.querySelector("#widget");
}

export const tell = (text) => (document.querySelector("#status").textContent = text);

// A console in xterm.js. The server has each command's output, and is told what was entered.
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { load, store } from "./shared/data.js";
import { shell } from "./shared/shell.js";

const terminal = new Terminal();
terminal.open(shell("Console"));
terminal.write("Connected to web-1\r\n$ ");
const entered = [];
let line = "";

async function run(command) {
  entered.push(command);
  await store("entered", entered);
  const output = (await load("outputs"))[command] ?? [`${command}: command not found`];
  terminal.write(`\r\n${output.join("\r\n")}\r\n$ `);
}

terminal.onData((data) => {
  for (const key of data) {
    if (key === "\r") (run(line), (line = ""));
    else if (key === "\x7f") (terminal.write(line && "\b \b"), (line = line.slice(0, -1)));
    else (terminal.write(key), (line += key));
  }
});

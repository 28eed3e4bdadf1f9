// The list of sessions: one line for each, with those that need a person first.

/** @typedef {{number: number, action: string, target: string, running: boolean, remainingMs: number}} CommandFacts */
/** @typedef {{name: string, browser?: string, ended?: boolean, problem?: string, commands?: CommandFacts[],
 *   help?: {message: string, waitedMs: number}, hold?: {mine: boolean, remainingMs: number}}} SessionFacts */
/** @typedef {SessionFacts & {idleMs?: number, tabCount?: number, trouble?: keyof typeof TROUBLES | null,
 *   title?: string, url?: string, last: Step | null}} Row */
/** @typedef {{name: string, connected: boolean, problem: string | null}} BrowserFacts */

const TROUBLES = {
  dialog: ["Dialog open", "A page is waiting for an answer."],
  unresponsive: ["Not responding", "A page has stopped responding."],
  crashed: ["Page crashed", "A page has crashed."],
};

/** @type {{browsers: BrowserFacts[], sessions: Row[]}} */
let overview = { browsers: [], sessions: [] };

/** @param {CommandFacts[]} commands */
function describeCommands(commands) {
  const running = commands.filter((each) => each.running);
  const waiting = commands.filter((each) => !each.running).map((each) => each.action);
  const parts = running.map((each) => `${each.action} ${each.target}`.trim() + ` · ${duration(each.remainingMs)} left`);
  return [...parts, ...(waiting.length ? [`${waiting.length} waiting: ${waiting.join(", ")}`] : [])].join(" · ");
}

/** A session's place in the list, its colour, its status and the words beside that.
 * @param {Row} row @returns {[number, string, string, string]} */
function standing(row) {
  const { last, help, hold } = row;
  const browser = overview.browsers.find((each) => each.name === row.browser);
  const work = describeCommands(row.commands ?? []);
  const failure = last?.error ? (last.note ?? `${last.action}: ${last.error.message}`) : "";
  if (row.ended) return [5, "quiet", "Ended", failure];
  if (help && !hold) return [0, "asks", "Needs help", `${help.message} · for ${duration(help.waitedMs)}`];
  if (hold) return [1, "asks", hold.mine ? "You have control" : "Taken over", help?.message ?? "The agent is paused."];
  if (browser?.problem || row.problem) return [2, "bad", "Browser down", browser?.problem ?? row.problem ?? ""];
  if (row.trouble) return [2, "bad", TROUBLES[row.trouble][0], work || TROUBLES[row.trouble][1]];
  if (failure && !work) return [3, "bad", last?.note ? "Browser stopped" : "Last step failed", failure];
  // Working and idle sessions share a place, so that lines do not jump with every command.
  if (work) return [4, "busy", "Working", work];
  return [4, "quiet", `Idle ${duration(row.idleMs ?? 0)}`, last?.note ?? `${last?.action ?? ""} ${last?.target ?? ""}`];
}

function drawList() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const all = overview.sessions.map((row) => {
    const [rank, tone, status, detail] = standing(row);
    const more = (row.tabCount ?? 0) > 1 && `${row.tabCount} tabs`;
    const browser = overview.browsers.length > 1 && row.browser;
    const where = [browser, more, row.title !== row.url && row.title, row.url].filter(Boolean).join(" · ");
    return { rank, tone, texts: { name: row.name, status, detail, where } };
  });
  const shown = all.filter(({ texts }) => {
    const line = Object.values(texts).join(" ").toLowerCase();
    return words.every((/** @type {string} */ word) => line.includes(word));
  });
  shown.sort((a, b) => a.rank - b.rank || a.texts.name.localeCompare(b.texts.name, undefined, { numeric: true }));
  syncList(
    byId("rows"),
    "row-template",
    shown,
    ({ texts }) => texts.name,
    (el, { tone, texts }) => {
      const anchor = /** @type {HTMLAnchorElement} */ (el.firstElementChild);
      anchor.href = `#${new URLSearchParams({ session: texts.name })}`;
      anchor.dataset.tone = tone;
      for (const [part, text] of Object.entries(texts)) {
        const cell = /** @type {HTMLElement} */ (el.querySelector(`.${part}`));
        setText(cell, (cell.title = text));
      }
    },
  );

  const down = overview.browsers.filter((each) => each.problem);
  syncList(
    byId("browsers"),
    "browser-template",
    down,
    (each) => each.name,
    (el, each) => setText(el, `The browser “${each.name}” is not available. ${each.problem}`),
  );
  const count = (/** @type {number[]} */ ...ranks) => all.filter(({ rank }) => ranks.includes(rank)).length;
  const totals = [
    counted(all.length - count(5), "session"),
    count(0) && `${count(0)} waiting for help`,
    count(2, 3) && `${count(2, 3)} in trouble`,
  ];
  setText(byId("totals"), totals.filter(Boolean).join(" · "));
  const none = all.length
    ? "No session matches the filter."
    : "No sessions yet. One begins with an agent's first command.";
  setNotice("no-rows", shown.length ? "" : none);
  document.title = count(0) ? `(${count(0)}) Needs help · tabwarden` : "tabwarden";
}

async function refreshList() {
  overview = await ask("sessions");
  if (!byId("list").hidden) drawList();
}

byId("filter").addEventListener("input", drawList);

addEventListener("keydown", (event) => {
  if (byId("list").hidden) return;
  const stops = [byId("filter"), ...document.querySelectorAll(".row")];
  const at = stops.indexOf(document.activeElement);
  const next = { "/": at ? 0 : -1, ArrowDown: Math.max(at, 0) + 1, ArrowUp: at - 1 }[event.key] ?? -1;
  if (!stops[next]) return;
  event.preventDefault();
  stops[next].focus();
});

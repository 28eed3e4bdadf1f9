// One session: its tabs, its dialog, its commands and its timeline, and taking it over.

/** @typedef {{tabId: string, url: string, title: string, current: boolean, borrowed: boolean,
 *   trouble: keyof typeof TROUBLES | null, dialog: {type: string, message: string, defaultPrompt?: string} | null}} Tab */
/** @typedef {SessionFacts & {tabs: Tab[], steps?: Step[], stepCount?: number}} Session */

const MOST_STEPS = 200;
// A Cancel button that has only just come to its place is not the one that the person aimed at.
const SETTLE_MS = 600;

const opened = {
  name: "",
  /** The tab that the person has picked. Without one, the view follows the agent. */
  picked: "",
  stepCount: 0,
  dialog: "",
  /** @type {Session | null} */
  facts: null,
};

/** @param {string} name */
function openSession(name) {
  Object.assign(opened, { name, picked: "", stepCount: 0, facts: null });
  byId("timeline").replaceChildren();
  showTab(name, "");
  drawSession({ name, tabs: [] });
}

async function refreshSession() {
  const { name, stepCount } = opened;
  /** @type {Session} */
  const session = await ask("session", name, { number: stepCount });
  if (name !== opened.name || stepCount !== opened.stepCount) return;
  drawSession(session);
  drawSteps(session.steps ?? [], session.stepCount ?? 0);
}

/** @param {Session} session */
function drawSession(session) {
  const { help, hold } = session;
  if (shown.mine && !hold?.mine && session.name === opened.facts?.name)
    showFailure(hold ? "Someone else has taken over." : "You no longer have control. Take over to go on.");
  shown.mine = !!hold?.mine;
  document.title = `${session.name} · tabwarden`;
  setText(byId("name"), session.name);
  setText(byId("control"), describeControl(session));
  setText(byId("take"), shown.mine ? "Hand back" : "Take over");
  byId("take").hidden = !!session.ended;
  byId("close").hidden = !!(session.ended || link.helping);
  byId("back").hidden = byId("work").hidden = !!link.helping;
  byId("help").hidden = !help;
  setText(byId("help-text"), help?.message ?? "");
  setNotice("problem", session.problem ?? "");
  // While the browser is silent, the last that is known of its tabs stays.
  if (session.problem) session.tabs = opened.facts?.tabs ?? [];
  drawTabs(session);
  drawCommands(session.commands ?? []);
  opened.facts = session;
}

/** @param {Session} session */
function describeControl({ ended, hold }) {
  if (ended) return "This session has ended.";
  if (!hold) return "You are watching.";
  if (!hold.mine) return "Someone else has control. The agent is paused.";
  if (hold.remainingMs < 60_000)
    return "Are you still there? The agent goes on within a minute unless you use the page.";
  return "You have control, and the agent is paused. What you type is not recorded. Shift+Esc leaves the page.";
}

/** @param {Session} session */
function drawTabs({ name, tabs }) {
  // A tab that opens under the person's hands comes to the front, as in a browser.
  const known = opened.facts?.tabs.map((tab) => tab.tabId) ?? [];
  const fresh = tabs.findLast((tab) => !known.includes(tab.tabId));
  if (shown.mine && known.length && fresh) opened.picked = fresh.tabId;
  const tab = tabs.find((each) => each.tabId === opened.picked) ?? tabs.find((each) => each.current) ?? tabs.at(-1);
  syncList(
    byId("tabs"),
    "tab-template",
    tabs,
    (each) => each.tabId,
    (el, each) => {
      const marks = [each.trouble && TROUBLES[each.trouble][0], each.current && tabs.length > 1 && "Agent's tab"];
      setText(el, (el.title = [...marks, each.title || each.url || "New tab"].filter(Boolean).join(" · ")));
      el.ariaPressed = String(each === tab);
    },
  );
  showTab(name, tab?.tabId ?? "");
  const address = byId("address");
  if (!shown.mine || document.activeElement !== address) address.value = tab?.url ?? "";
  address.readOnly = keys.hidden = !shown.mine;
  byId("travel").disabled = !shown.mine || !tab;
  byId("screen").classList.toggle("mine", shown.mine);
  drawDialog(tab?.dialog ?? null);
  drawDoubt();
}

/** @param {Tab["dialog"]} dialog */
function drawDialog(dialog) {
  const [form, answer] = [byId("dialog"), byId("dialog-answer")];
  const hadFocus = form.contains(document.activeElement);
  const isNew = opened.dialog !== JSON.stringify(dialog);
  opened.dialog = JSON.stringify(dialog);
  form.hidden = !dialog;
  if (!dialog) return hadFocus && keys.focus();
  const leaving = "Leave this page? Changes that you made may not be saved.";
  setText(byId("dialog-text"), dialog.type === "beforeunload" ? leaving : dialog.message);
  answer.hidden = dialog.type !== "prompt";
  byId("dialog-dismiss").hidden = dialog.type === "alert";
  if (isNew) answer.value = dialog.defaultPrompt ?? "";
  if (isNew && document.activeElement === keys) (answer.hidden ? byId("dialog-accept") : answer).focus();
}

/** @param {CommandFacts[]} commands */
function drawCommands(commands) {
  const waiting = commands.filter((each) => !each.running).length;
  setText(byId("command-count"), `${commands.length - waiting} running, ${waiting} waiting`);
  syncList(
    byId("commands"),
    "command-template",
    commands,
    (each) => String(each.number),
    (el, each, index) => {
      const what = `${each.action} ${each.target}`.trim();
      setText(el.querySelector(".what"), (el.title = what));
      setText(el.querySelector(".when"), each.running ? `${duration(each.remainingMs)} left` : "waiting");
      setText(el.querySelector("button"), `Cancel ${each.action}`);
      if (el.dataset.place !== String(index)) Object.assign(el.dataset, { place: index, since: Date.now() });
    },
  );
}

/** @param {Step[]} steps @param {number} count */
function drawSteps(steps, count) {
  const [scroller, list] = [byId("steps"), byId("timeline")];
  const atEnd = scroller.scrollTop + scroller.clientHeight > scroller.scrollHeight - 8;
  // A lower count is that of a new session with this name.
  if (count < opened.stepCount) return openSession(opened.name);
  appendSteps(list, steps, MOST_STEPS);
  opened.stepCount = count;
  const kept = list.children.length;
  setText(byId("step-count"), kept < count ? `the last ${kept} of ${count} steps` : counted(count, "step"));
  if (atEnd) scroller.scrollTop = scroller.scrollHeight;
}

/** Do something to the session for the person, and show the outcome at once.
 * @param {string} label @param {string} what @param {object} [args] */
async function actOnSession(label, what, args) {
  showFailure("");
  const done = await attempt(label, what, opened.name, args);
  await refreshSession().catch(() => {});
  return done;
}

/** @param {MouseEvent} event */
async function takeOrHandBack(event) {
  // The second click of a double click would undo the first.
  if (event.detail > 1) return;
  if (!shown.mine) return (await actOnSession("Taking over", "take")) && keys.focus({ preventScroll: true });
  showFailure("");
  shown.mine = false;
  opened.picked = "";
  if ((await attempt("Handing back", "hand_back", opened.name)) && link.helping) {
    link.ended = "";
    byId("link-notice").classList.remove("bad");
    endLink("Thank you. The agent has the session again, and you can close this window.");
  }
  await refreshSession().catch(() => {});
}

/** @param {boolean} accept */
async function answerDialog(accept) {
  const answer = byId("dialog-answer");
  await actOnSession("Answering", "dialog", { tab: shown.tab, accept, text: answer.hidden ? null : answer.value });
}

byId("take").addEventListener("click", takeOrHandBack);
byId("close").addEventListener("click", () => {
  if (confirm(`Close the session ${opened.name} and its tabs?`)) actOnSession("Closing the session", "close");
});
byId("tabs").addEventListener("click", (/** @type {any} */ { target }) => {
  opened.picked = target.dataset.key ?? opened.picked;
  if (opened.facts) drawTabs(opened.facts);
});
byId("travel").addEventListener("click", (/** @type {any} */ { target }) => {
  const { way, scroll } = target.dataset;
  if (way) actOnSession(target.title, "travel", { tab: shown.tab, way });
  else if (scroll) scrollPage(Number(scroll));
  else if (target.id === "close-tab") actOnSession("Closing the tab", "close_tab", { tab: shown.tab });
});
byId("toolbar").addEventListener("submit", (/** @type {Event} */ event) => event.preventDefault());
byId("address").addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
  const typed = byId("address").value.trim();
  if (event.key !== "Enter" || !shown.mine || !typed) return;
  keys.focus({ preventScroll: true });
  actOnSession("Opening the address", "open", {
    tab: shown.tab || null,
    url: typed.includes("://") ? typed : `https://${typed}`,
  });
});
byId("dialog").addEventListener("submit", (/** @type {Event} */ event) => (event.preventDefault(), answerDialog(true)));
byId("dialog-dismiss").addEventListener("click", () => answerDialog(false));
byId("commands").addEventListener("click", (/** @type {any} */ { target, detail }) => {
  if (!target.matches("button") || detail > 1) return;
  const { key, since } = target.parentElement.dataset;
  if (detail && Date.now() - since < SETTLE_MS)
    showFailure("The commands have just changed, so nothing was cancelled.");
  else actOnSession("Cancelling", "cancel", { number: Number(key) });
});

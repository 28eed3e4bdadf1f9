// The tabs that sessions hold. The daemon can reach no others: it may take the tab that is in front, which is
// how borrowing works, and those that it or its tabs have opened.

/** @typedef {{tabId: number, session: string, attached: boolean}} Held */

/** By target id. It is kept in session storage, because the worker may be stopped at any time.
 * @type {Map<string, Held>} */
const held = new Map();
const restored = chrome.storage.session.get("held").then((stored) => {
  for (const [id, tab] of /** @type {[string, Held][]} */ (stored.held ?? [])) held.set(id, tab);
});
/** Tabs that are being attached to again.
 * @type {Map<string, Promise<void>>} */
const renewals = new Map();

function remember() {
  chrome.action.setBadgeText({ text: held.size ? String(held.size) : "" });
  return chrome.storage.session.set({ held: [...held] });
}

/** @param {string} id */
function heldTab(id) {
  const tab = held.get(id);
  if (!tab) throw new Error("No target with given id found");
  return tab;
}

/** @param {number | undefined} tabId */
function targetOf(tabId) {
  return [...held].find(([, tab]) => tab.tabId === tabId)?.[0];
}

/** The held tabs and the one in front, as CDP would describe them. */
async function listTabs() {
  const [targets, fronts, focused] = await Promise.all([
    chrome.debugger.getTargets(),
    chrome.tabs.query({ active: true }),
    focusedTab(),
  ]);
  return targets
    .filter(({ id }) => held.has(id) || id === focused)
    .map(({ id, tabId, url, title }) => {
      const active = fronts.some((tab) => tab.id === tabId);
      return {
        targetId: id,
        tabId,
        type: "page",
        url,
        title,
        browserContextId: "default",
        active,
        focused: id === focused,
      };
    });
}

/** @param {number} tabId */
async function hold(tabId) {
  const target = (await chrome.debugger.getTargets()).find((each) => each.tabId === tabId);
  if (!target) throw new Error("No target with given id found");
  held.set(target.id, { tabId, session: "", attached: false });
  await remember();
  return target.id;
}

/** @param {string} id */
async function attachTab(id) {
  const info = (await listTabs()).find(({ targetId }) => targetId === id);
  if (info?.tabId === undefined) throw new Error("No target with given id found");
  const debuggee = { tabId: info.tabId };
  // A worker that was stopped has left its session behind.
  if (held.get(id)?.attached) await chrome.debugger.detach(debuggee).catch(() => {});
  await chrome.debugger.attach(debuggee, "1.3");
  held.set(id, { session: "", ...held.get(id), ...debuggee, attached: true });
  await remember();
  return info;
}

/** @param {string} id @param {boolean} [keep] The daemon may come back for it. */
async function releaseTab(id, keep = false) {
  const tab = held.get(id);
  if (!tab) return;
  if (!keep) held.delete(id);
  tab.attached = false;
  await Promise.all([chrome.debugger.detach({ tabId: tab.tabId }).catch(() => {}), remember()]);
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const COMMANDS = {
  groupTab: (id, siblings, title, oldTitle) => (heldTab(id), groupTab(id, siblings, title, oldTitle)),
  list: listTabs,
  attach: attachTab,
  detach: (id) => releaseTab(id),
  close: (id) => chrome.tabs.remove(heldTab(id).tabId),
  label: (id, session) => ((heldTab(id).session = session), remember()),
  version: () => ({
    product: /Chrome\/[\d.]+/.exec(navigator.userAgent)?.[0],
    userAgent: navigator.userAgent,
    revision: "",
  }),
  async open(inNewWindow) {
    const url = "about:blank";
    const tab = inNewWindow
      ? (await chrome.windows.create({ url, focused: false }))?.tabs?.[0]
      : await chrome.tabs.create({ url, active: false });
    return hold(/** @type {number} */ (tab?.id));
  },
  async send(id, sessionId, method, params) {
    await renewals.get(id);
    return chrome.debugger.sendCommand({ tabId: heldTab(id).tabId, ...(sessionId && { sessionId }) }, method, params);
  },
};

/** The daemon needs only the ids of callers' scripts, and of those on the stack. Null for all else.
 * @param {string} method @param {any} params */
function debuggerFacts(method, params) {
  if (method === "Debugger.paused")
    return { callFrames: params.callFrames.map((/** @type {any} */ { location }) => ({ location })) };
  return method === "Debugger.scriptParsed" && params.url.startsWith("tabwarden-") ? params : null;
}

chrome.debugger.onEvent.addListener((source, method, /** @type {any} */ given) => {
  const tab = targetOf(source.tabId);
  const params = method.startsWith("Debugger.") ? debuggerFacts(method, given) : given;
  if (!tab || params === null) return;
  if (method === "Page.downloadWillBegin") expectDownload(params.url, params.guid);
  tell({ tab, child: source.sessionId, method, params });
});

/** @param {number | undefined} tabId */
function lost(tabId) {
  const id = targetOf(tabId);
  if (!id) return;
  releaseTab(id);
  tell({ detached: id });
}

// Chrome also detaches when a page follows a link that extensions may not see, such as mailto:.
chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
  const id = targetOf(tabId);
  if (!id || reason === "canceled_by_user") return lost(tabId);
  const attempt = chrome.debugger.attach({ tabId }, "1.3").then(
    () => tell({ renewed: id }),
    () => lost(tabId),
  );
  renewals.set(id, attempt);
  attempt.then(() => renewals.delete(id));
});
chrome.tabs.onRemoved.addListener(lost);

chrome.webNavigation.onCreatedNavigationTarget.addListener(async ({ sourceTabId, tabId, url }) => {
  const openerId = targetOf(sourceTabId);
  if (!openerId || !heldTab(openerId).attached) return;
  expectPopupDownload(url, openerId);
  tell({ popup: { ...(await attachTab(await hold(tabId))), openerId } });
});

// The tabs that sessions hold. The daemon can reach no others: it may take the tab that is in front, which is
// how borrowing works, and those that it or its tabs have opened.

/** @typedef {{tabId: number, session: string, attached: boolean}} Held */

/** By target id. It is kept in session storage, because the worker may be stopped at any time.
 * @type {Map<string, Held>} */
const held = new Map();
const restored = chrome.storage.session.get("held").then((stored) => {
  for (const [id, tab] of /** @type {[string, Held][]} */ (stored.held ?? [])) held.set(id, tab);
});
/** The browser's own id for each download that a held tab has begun, by its URL.
 * @type {Map<string, string[]>} */
const expectedDownloads = new Map();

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
  send(id, sessionId, method, params) {
    return chrome.debugger.sendCommand({ tabId: heldTab(id).tabId, ...(sessionId && { sessionId }) }, method, params);
  },
};

chrome.debugger.onEvent.addListener((source, method, /** @type {any} */ params) => {
  const tab = targetOf(source.tabId);
  if (!tab || (method.startsWith("Debugger.") && method !== "Debugger.paused")) return;
  if (method === "Page.downloadWillBegin")
    expectedDownloads.set(params.url, [...(expectedDownloads.get(params.url) ?? []), params.guid]);
  tell({ tab, child: source.sessionId, method, params: method === "Debugger.paused" ? {} : params });
});

/** @param {number | undefined} tabId */
function lost(tabId) {
  const id = targetOf(tabId);
  if (!id) return;
  releaseTab(id);
  tell({ detached: id });
}

chrome.debugger.onDetach.addListener(({ tabId }) => lost(tabId));
chrome.tabs.onRemoved.addListener(lost);

chrome.webNavigation.onCreatedNavigationTarget.addListener(async ({ sourceTabId, tabId }) => {
  const openerId = targetOf(sourceTabId);
  if (openerId && heldTab(openerId).attached) tell({ popup: { ...(await attachTab(await hold(tabId))), openerId } });
});

// Other downloads are the user's, and the daemon never hears of them.
chrome.downloads.onChanged.addListener(async ({ id, state }) => {
  if (!expectedDownloads.size || !state || state.current === "in_progress") return;
  const [item] = await chrome.downloads.search({ id });
  const url = [item.finalUrl, item.url].find((each) => expectedDownloads.has(each)) ?? "";
  const guid = expectedDownloads.get(url)?.shift();
  if (!expectedDownloads.get(url)?.length) expectedDownloads.delete(url);
  if (guid)
    tell({
      download: { guid, state: state.current === "complete" ? "completed" : "canceled", filePath: item.filename },
    });
});

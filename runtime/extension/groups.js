// Tab groups, for the runtime. It keeps no state about sessions, so a new worker carries on where one stopped.

/** Each window's last two active tabs, the newer first.
 * @type {Map<number, number[]>} */
const fronts = new Map();
/** @type {Promise<unknown>} */
let queue = chrome.tabs.query({ active: true }).then((tabs) => {
  for (const tab of tabs)
    fronts.set(tab.windowId, [...(fronts.get(tab.windowId) ?? []), /** @type {number} */ (tab.id)]);
});

chrome.tabs.onActivated.addListener(({ windowId, tabId }) => {
  fronts.set(windowId, [tabId, ...(fronts.get(windowId) ?? []).slice(0, 1)]);
});

/** Two tabs that open at once must not each make a group.
 * @param {string} targetId @param {string[]} siblings @param {string} title @param {string} oldTitle */
function groupTab(targetId, siblings, title, oldTitle) {
  const done = queue.then(() => joinGroup(targetId, siblings, title, oldTitle));
  queue = done.catch(() => {});
  return done;
}

/** @param {string} targetId @param {string[]} siblings @param {string} title @param {string} oldTitle */
async function joinGroup(targetId, siblings, title, oldTitle) {
  const tabIds = new Map((await chrome.debugger.getTargets()).map((target) => [target.id, target.tabId]));
  const tab = await chrome.tabs.get(/** @type {number} */ (tabIds.get(targetId)));
  const { windowId } = tab;
  if ((await chrome.windows.get(windowId)).type !== "normal") return false;
  // A popup comes to the front by itself.
  const previous = fronts.get(windowId)?.find((id) => id !== tab.id);
  if (tab.active && previous !== undefined) await chrome.tabs.update(previous, { active: true }).catch(() => {});
  const related = new Set(siblings.map((id) => tabIds.get(id)));
  const tabs = await chrome.tabs.query({});
  const theirs = new Set(tabs.filter((other) => related.has(other.id)).map((other) => other.groupId));
  // A group with another title is the user's, who has moved a tab there.
  const groups = (await chrome.tabGroups.query({})).filter(
    (group) => theirs.has(group.id) && [title, oldTitle].includes(group.title ?? ""),
  );
  const here = groups.find((group) => group.windowId === windowId);
  const groupId = await chrome.tabs.group({
    tabIds: tab.id,
    ...(here ? { groupId: here.id } : { createProperties: { windowId } }),
  });
  // Collapsing the group of a window's only tab would open another.
  const collapsed = !tabs.some(
    (other) =>
      other.active &&
      other.windowId === windowId &&
      (other.id === tab.id ? previous === undefined : other.groupId === groupId),
  );
  await chrome.tabGroups.update(groupId, { title, collapsed });
  for (const group of groups)
    if (group !== here && group.title !== title) await chrome.tabGroups.update(group.id, { title });
  return true;
}

async function focusedTab() {
  const [tab] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
  return (await chrome.debugger.getTargets()).find((target) => tab && target.tabId === tab.id)?.id;
}

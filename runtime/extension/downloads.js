// Downloads that held tabs begin. Chrome ties no download to a tab, so they are known by their URLs.
// Other downloads are the user's, and the daemon never hears of them.

const POPUP_DOWNLOAD_MS = 10000;

/** The browser's own ids, by URL.
 * @type {Map<string, string[]>} */
const expectedDownloads = new Map();
/** A popup's first URL and its opener. If that is a file, the popup is gone before we can attach to it.
 * @type {Map<string, string>} */
const popupOpeners = new Map();
/** @type {Map<number, string>} */
const downloadOpeners = new Map();

/** @param {string} url @param {string} guid */
function expectDownload(url, guid) {
  expectedDownloads.set(url, [...(expectedDownloads.get(url) ?? []), guid]);
}

/** @param {string} url @param {string} opener */
function expectPopupDownload(url, opener) {
  popupOpeners.set(url, opener);
  setTimeout(() => popupOpeners.delete(url), POPUP_DOWNLOAD_MS);
}

chrome.downloads.onCreated.addListener(({ id, url }) => {
  const opener = popupOpeners.get(url);
  if (opener && popupOpeners.delete(url)) downloadOpeners.set(id, opener);
});

chrome.downloads.onChanged.addListener(async ({ id, state }) => {
  if (!(expectedDownloads.size || downloadOpeners.size) || !state || state.current === "in_progress") return;
  const [item] = await chrome.downloads.search({ id });
  const url = [item.finalUrl, item.url].find((each) => expectedDownloads.has(each)) ?? "";
  const [guid, frameId] = [expectedDownloads.get(url)?.shift(), downloadOpeners.get(id)];
  if (!expectedDownloads.get(url)?.length) expectedDownloads.delete(url);
  downloadOpeners.delete(id);
  const end = { state: state.current === "complete" ? "completed" : "canceled", filePath: item.filename };
  const suggestedFilename = item.filename.split("/").at(-1);
  if (guid) tell({ download: { guid, ...end } });
  else if (frameId) tell({ download: { guid: String(id), frameId, url: item.url, suggestedFilename, ...end } });
});

// The connection to the daemon. Nothing is obeyed until the daemon has proved that it has the pairing's key.

const RETRY_MS = 1000;
// Traffic keeps the worker alive. If it is stopped anyway, the alarm starts it again.
const PING_MS = 20000;

/** @type {WebSocket | null} */
let socket = null;
let trusted = false;
let dialling = false;

/** @param {object} message */
function tell(message) {
  if (trusted) socket?.send(JSON.stringify(message));
}

/** @param {{key: string, port: number}} pairing @param {string} who @param {string} nonce */
async function proof({ key, port }, who, nonce) {
  const bytes = (/** @type {string} */ text) => new TextEncoder().encode(text);
  const secret = await crypto.subtle.importKey("raw", bytes(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", secret, bytes(`${who} ${port} ${nonce}`)));
  return [...signature].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {{id: number, call: string, args: unknown[]}} request */
async function obey({ id, call, args }) {
  const from = socket;
  let reply;
  try {
    reply = { id, result: await COMMANDS[call](...args) };
  } catch (/** @type {any} */ error) {
    reply = { id, error: String(error.message).replace(/^\{.*"message":"(.*?)".*\}$/, "$1") };
  }
  if (from === socket) tell(reply);
}

async function dial() {
  if (socket || dialling) return;
  dialling = true;
  try {
    await restored;
    const { pairing } = /** @type {{pairing?: {key: string, port: number}}} */ (
      await chrome.storage.local.get("pairing")
    );
    if (!pairing) return;
    chrome.alarms.create("dial", { periodInMinutes: 0.5 });
    const nonce = `${Math.floor(Date.now() / 1000)}.${crypto.randomUUID()}`;
    const [ours, theirs] = await Promise.all(["extension", "daemon"].map((who) => proof(pairing, who, nonce)));
    const opened = (socket = new WebSocket(`ws://127.0.0.1:${pairing.port}/extension`, `${nonce}.${ours}`));
    const ping = setInterval(() => tell({}), PING_MS);
    opened.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (trusted) obey(message);
      else if (message.proof === theirs) trusted = true;
      else opened.close();
    };
    opened.onclose = async () => {
      clearInterval(ping);
      trusted = false;
      await Promise.all([...held.keys()].map((id) => releaseTab(id, true)));
      socket = null;
      setTimeout(dial, RETRY_MS);
    };
  } finally {
    dialling = false;
  }
}

/** @type {Record<string, (argument: string) => Promise<unknown>>} */
const FROM_POPUP = {
  async pair(code) {
    const port = Number(/^\s*(\d{1,5})-/.exec(code)?.[1]);
    if (!port) throw new Error("Enter the whole code that `tabwarden pair` shows.");
    const reply = await (
      await fetch(`http://127.0.0.1:${port}/extension/pair`, { method: "POST", body: JSON.stringify({ code }) })
    ).json();
    if (reply.error) throw new Error(reply.error.message);
    await chrome.storage.local.set({ pairing: { key: reply.key, port } });
    if (socket) socket.close();
    else dial();
  },
  async release() {
    for (const tab of [...held.values()]) lost(tab.tabId);
  },
  async unpair() {
    await Promise.all([FROM_POPUP.release(""), chrome.storage.local.remove("pairing"), chrome.alarms.clear("dial")]);
    socket?.close();
  },
  async state() {
    const tabs = (await listTabs()).flatMap(({ targetId, title }) =>
      held.has(targetId) ? { title, session: heldTab(targetId).session } : [],
    );
    return { paired: "pairing" in (await chrome.storage.local.get("pairing")), connected: trusted, tabs };
  },
};

chrome.runtime.onMessage.addListener(({ name, argument }, _sender, respond) => {
  FROM_POPUP[name](argument).then(
    (value) => respond({ value }),
    (error) => respond({ error: error.message }),
  );
  return true;
});
chrome.alarms.onAlarm.addListener(dial);
chrome.runtime.onStartup.addListener(dial);
dial();

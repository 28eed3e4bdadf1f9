// The link to the daemon: getting in, asking, and coming back after a loss. access.py explains the keys.

const SILENT_MS = 3000;
const RETRY_MS = 1000;

/** A request that the daemon has refused, with its fault's code. */
class Refused extends Error {
  /** @param {{code: string, message: string}} fault */
  constructor(fault) {
    super(fault.message);
    this.code = fault.code;
  }
}

const link = {
  /** @type {WebSocket | null} */
  socket: null,
  /** The one session that a help link opens. An operator has none. */
  helping: "",
  /** Why the window will get no further, if that is so. */
  ended: "",
  heardAt: Date.now(),
  serial: 0,
  /** @type {Map<number, {sentAt: number, resolve: (result: any) => void, reject: (error: Error) => void}>} */
  pending: new Map(),
};

/** This window's name for itself. It outlasts a reload, and so does its hold on a session. */
const HOLDER = (sessionStorage.holder ??= crypto.getRandomValues(new Uint32Array(4)).join("-"));

/** @param {string} what @param {string} [session] @param {object} [args] @returns {Promise<any>} */
function ask(what, session = "", args = {}) {
  return new Promise((resolve, reject) => {
    if (!link.socket) return reject(new Error("There is no connection to tabwarden."));
    link.pending.set(++link.serial, { sentAt: Date.now(), resolve, reject });
    link.socket.send(JSON.stringify({ id: link.serial, ask: what, session, args }));
  });
}

function isSilent() {
  const oldest = link.pending.values().next().value;
  return !link.socket || (!!oldest && Date.now() - Math.max(oldest.sentAt, link.heardAt) > SILENT_MS);
}

function showLink() {
  const advice = link.helping ? "the agent must ask for help again" : "run “tabwarden watch” again";
  const silence =
    `tabwarden has not answered since ${clockTime(link.heardAt)}, so what you see is old. Trying again. ` +
    `If it has restarted on another port, ${advice}.`;
  setNotice("link-notice", link.ended || (isSilent() && Date.now() - link.heardAt > RETRY_MS ? silence : ""));
}

/** @param {string} why */
function endLink(why) {
  link.ended ||= why;
  link.socket?.close();
  byId("list").hidden = byId("session").hidden = true;
  showLink();
}

/** @param {object} body */
async function enter(body) {
  const options = { method: "POST", body: JSON.stringify(body), signal: AbortSignal.timeout(SILENT_MS) };
  const response = await fetch("enter", options);
  const answer = await response.json();
  if (!response.ok) throw new Refused(answer.error);
  return answer;
}

/** Trade the key in the address, or the stored pass, for the key to the socket. */
async function socketKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key) {
    const answer = await enter({ key });
    link.helping = answer.session ?? "";
    if (link.helping) return answer.socketKey;
    sessionStorage.pass = JSON.stringify(answer);
    history.replaceState(null, "", location.pathname);
  }
  const pass = JSON.parse(sessionStorage.pass ?? "null");
  if (pass && (await enter({ name: pass.name })).greeting === pass.greeting) return pass.socketKey;
  const cause = pass ? "tabwarden has restarted with a new token" : "This window has no access";
  throw new Refused({ code: "unauthorized", message: `${cause}. Run “tabwarden watch” for a link.` });
}

/** Settles when the socket has closed.
 * @param {string} key @param {() => void} onOpen */
function runSocket(key, onOpen) {
  const socket = new WebSocket(new URL(`socket?${HOLDER}`, location.href.replace(/^http/, "ws")), key);
  socket.onopen = () => {
    Object.assign(link, { socket, heardAt: Date.now() });
    onOpen();
  };
  socket.onmessage = ({ data }) => {
    const { id, result, error } = JSON.parse(data);
    const waiting = link.pending.get(id);
    link.pending.delete(id);
    link.heardAt = Date.now();
    if (error?.code === "unauthorized") endLink(error.message);
    if (error) waiting?.reject(new Refused(error));
    else waiting?.resolve(result);
  };
  return new Promise((resolve) => (socket.onclose = resolve));
}

/** @param {() => void} onOpen */
async function stayConnected(onOpen) {
  setInterval(showLink, 250);
  while (!link.ended) {
    try {
      await runSocket(await socketKey(), onOpen);
    } catch (error) {
      if (error instanceof Refused && error.code === "unauthorized") endLink(error.message);
    }
    link.socket = null;
    for (const { reject } of link.pending.values()) reject(new Error("The connection to tabwarden was lost."));
    link.pending.clear();
    await delay(RETRY_MS);
  }
}

/** Say that something which the person asked for has failed, or with no text take that away.
 * @param {string} text */
function showFailure(text) {
  setText(byId("failure-text"), text);
  byId("failure").hidden = !text;
}

/** Ask for something on the person's behalf. Resolves to whether it was done, and says so if it was not.
 * @param {string} label @param {Parameters<typeof ask>} request */
async function attempt(label, ...request) {
  try {
    await ask(...request);
    return true;
  } catch (error) {
    if (!link.ended) showFailure(`${label} failed. ${/** @type {Error} */ (error).message}`);
    return false;
  }
}

const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} name @param {string} [argument] */
async function askWorker(name, argument) {
  const { value, error } = await chrome.runtime.sendMessage({ name, argument });
  if (name !== "state") part("problem").textContent = error ?? "";
  return value;
}

async function showState() {
  const { paired, connected, tabs } = await askWorker("state");
  const working = tabs.length ? "Sessions hold these tabs:" : "Connected. No session holds a tab.";
  part("summary").textContent = connected
    ? working
    : paired
      ? "Waiting for the daemon."
      : "Run `tabwarden pair` for a code.";
  part("pairing").hidden = connected;
  part("actions").hidden = !paired;
  const lines = tabs.map((/** @type {any} */ tab) =>
    Object.assign(document.createElement("li"), { textContent: `${tab.session}: ${tab.title}` }),
  );
  part("tabs").replaceChildren(...lines);
}

part("pairing").addEventListener("submit", (event) => {
  event.preventDefault();
  askWorker("pair", String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("code")));
});
for (const name of ["release", "unpair"]) part(name).addEventListener("click", () => askWorker(name));
showState();
setInterval(showState, 400);

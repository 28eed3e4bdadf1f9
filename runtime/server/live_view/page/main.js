// Chooses the screen from the address, and keeps it up to date while the window can be seen.

const REFRESH_MS = { list: 1000, watching: 500, holding: 200 };

let refreshNow = () => {};

function route() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [name, before] = [link.helping || address.get("session") || "", opened.name];
  byId("list").hidden = !!name;
  byId("session").hidden = !name;
  if (name !== before) {
    showFailure("");
    shown.mine = false;
    openSession(name);
    (name ? byId("name") : document.querySelector(`#rows [data-key="${CSS.escape(before)}"] a`))?.focus();
  }
  refreshNow();
}

async function keepRefreshing() {
  while (!link.ended) {
    const woken = new Promise((resolve) => (refreshNow = () => resolve(null)));
    if (link.socket && !document.hidden) {
      await (opened.name ? refreshSession() : refreshList()).catch((error) => {
        if (error instanceof Refused && !link.ended) showFailure(`What you see is old. ${error.message}`);
      });
    }
    await Promise.race([woken, delay(REFRESH_MS[!opened.name ? "list" : shown.mine ? "holding" : "watching"])]);
  }
}

byId("dismiss").addEventListener("click", () => showFailure(""));
// A new link that is opened in this window changes only the part after the #.
addEventListener("hashchange", () => (location.hash.includes("key=") ? location.reload() : link.ended || route()));
document.addEventListener("visibilitychange", () => refreshNow());
setInterval(() => opened.name && drawDoubt(), 250);

stayConnected(() => {
  // After a restart, the steps and the pictures are counted from the start again.
  if (opened.name) openSession(opened.name);
  route();
});
keepRefreshing();

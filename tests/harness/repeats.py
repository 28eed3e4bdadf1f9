"""An episode on a page full of chance, timers and requests, for the tests and the benchmark of repeatability."""

START = "2030-01-31T09:00:00Z"

_PAGE = """<h1></h1><button id=roll>Roll</button><ul></ul><p id=ticks></p><iframe src="%s"></iframe><script>
const say = (text) => document.querySelector("ul").insertAdjacentHTML("beforeend", `<li>${text} at ${Date.now()}`);
document.querySelector("h1").textContent = new Date().toISOString() + " " + crypto.randomUUID();
let count = 0;
setInterval(() => (ticks.textContent = `${++count} ${Math.random()}`), 250);
roll.onclick = () => setTimeout(async () => {
  const reply = await fetch("%s", {method: "POST", body: Math.random()});
  say(await reply.text());
  setTimeout(() => requestAnimationFrame(() => say(performance.now())), 100 + 500 * Math.random());
}, 300 * Math.random());
</script>"""
_FRAME = "<p id=out></p><script>setInterval(() => (out.textContent = Date.now() + ' ' + Math.random()), 400)</script>"


def page_on(site):
    return site.raw(_PAGE % (site.raw(_FRAME, host="localhost"), site.raw("answered")))


def episode(session, url, har, mode, seed=7):
    """Return everything that an agent would see."""
    session.configure(clock={"time": START, "paused": True}, seed=seed, har={"path": str(har), "mode": mode})
    session.navigate(url)
    session.wait(load="load")
    seen = [session.snapshot()["tree"]]
    for _ in range(2):
        clicked = session.click("#roll", observe=True)
        seen += [clicked["diff"], clicked["settled"], clicked.get("notInHar")]
    seen += [session.clock(advance_ms=5000)["time"], session.snapshot()["tree"]]
    session.close()
    return seen

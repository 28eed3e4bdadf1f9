"""From an operator's click in the live view to the new picture, timed in the operator's own browser."""

import contextlib

from tabwarden.runtime import Client

from tests.harness.view_operator import Operator, operators_link

from ..tools.ours import start_daemon

FLIP = """<body style="margin:0;height:100vh;background:#000"
onclick="style.background = (window.clicks = (window.clicks ?? 0) + 1) % 2 ? '#fff' : '#000'">"""
# Each sample runs from the release of the button until the first picture of the other colour has been decoded.
STOPWATCH = """window.samples = [];
addEventListener("pointerup", (event) => (window.releasedAt = event.timeStamp), true);
picture.addEventListener("load", () => {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.drawImage(picture, -300, -300);
  const isWhite = context.getImageData(0, 0, 1, 1).data[0] > 127;
  if (isWhite === (samples.length % 2 === 0)) window.onSample(samples.push(performance.now() - releasedAt));
})"""
WARM = 3


def measure(run):
    with contextlib.ExitStack() as stack:
        daemon, person = start_daemon(stack), stack.enter_context(Operator())
        session = stack.enter_context(Client(daemon.url, daemon.token)).session("bench")
        session.navigate(run.site.raw(FLIP))
        person.open(operators_link(daemon.url, daemon.token)).choose("bench")
        person.take_over().run(STOPWATCH)
        clicks = WARM + max(round(40 * run.effort), 3)
        for _ in range(clicks):
            person.run("void (window.sampled = new Promise((resolve) => (window.onSample = resolve)))")
            person.click(300, 300)
            person.run("sampled")
        samples = person.run("samples")
        person.hand_back()
        assert session.evaluate("clicks") == len(samples) == clicks
        run.record("Live view / from a click to the new picture", "tabwarden", *samples[WARM:])

"""Every known way to hang a tab from an evaluate, and the scenario that each must survive."""

import time

import attrs
from tabwarden.protocol.faults import OutcomeUnknown, TabUnresponsive

from .pages import clicks, look, ref

DEADLINE_MS = 250


@attrs.frozen
class Hang:
    code: str
    on: str | None = None
    freed: bool = True
    # The hang begins only this long after the deadline.
    later_s: float = 0


HANGS = {
    "loop": Hang("for(;;);"),
    "regex": Hang("/(a+)+$/.test('a'.repeat(60) + '!')"),
    "microtasks": Hang("await new Promise(function storm() { queueMicrotask(storm) })"),
    "loop after await": Hang("await new Promise((done) => setTimeout(done, 10)); for(;;);"),
    "never settles": Hang("new Promise(() => {})"),
    "loop in a timer": Hang("await new Promise(() => setTimeout(() => { for(;;); }))"),
    "loop in an interval": Hang("await new Promise(() => setInterval(() => { for(;;); }))"),
    "dialog": Hang("confirm('Sure?')"),
    "sleeps, then loops": Hang("await new Promise((done) => setTimeout(done, 450)); for(;;);", later_s=0.4),
    "loop on an element": Hang("el => { for(;;); }", on='button "Send"'),
    "loop in an iframe": Hang("for(;;);", on='button "Near"'),
    "loop in a cross-site iframe": Hang("for(;;);", on='button "Far"'),
    "synchronous request": Hang(
        "const x = new XMLHttpRequest(); x.open('POST', '/never', false); x.send()", freed=False
    ),
    "endless alerts": Hang("for(;;) alert(1)", freed=False),
}


def form_page(site):
    near, far = site.page("<button id=near>Near</button>"), site.cross_site("<button id=far>Far</button>")
    return site.page(
        f"<input id=note aria-label=Note><button id=send>Send</button><iframe src={near}></iframe><iframe src={far}></iframe>"
    )


def hang_until_deadline(session, code, selector=None, timeout_ms=DEADLINE_MS):
    """Returns the fault, and how many milliseconds after the deadline it came."""
    began = time.monotonic()
    try:
        value = session.evaluate(code, selector, timeout_ms=timeout_ms)
    except OutcomeUnknown as fault:
        assert fault.details["reason"] == "deadline"
        return fault, (time.monotonic() - began) * 1000 - timeout_ms
    raise AssertionError(f"it did not hang: {value!r}")


def survive(session, url, hang):
    """Type, hang, click. Returns how late the fault was and how long the tab took to be usable, in ms."""
    tab = session.navigate(url)["tabId"]
    tree = look(session)
    session.fill(ref(tree, 'textbox "Note"'), "typed before")
    fault, late_ms = hang_until_deadline(session, hang.code, hang.on and ref(tree, hang.on))
    assert fault.details["started"]
    time.sleep(hang.later_s)
    button = ref(tree, hang.on or 'button "Send"')
    began = time.monotonic()
    if hang.freed:
        session.click(button, timeout_ms=10_000)
        usable_ms = (time.monotonic() - began) * 1000
        assert session.evaluate("note.value") == "typed before"
        assert clicks(session, button)[-1:] == [session.evaluate("el.id", button)]
        return late_ms, usable_ms
    try:
        session.click(button)
    except TabUnresponsive:
        assert session.navigate(url)["tabId"] == tab
    else:
        raise AssertionError("a tab that cannot be freed took a click")
    session.click("#send")
    usable_ms = (time.monotonic() - began) * 1000
    assert clicks(session) == ["send"]
    return late_ms, usable_ms

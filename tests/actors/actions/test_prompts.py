"""The browser's own prompts never block a tab unseen, and input that does not arrive is a fault."""

import time

import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import Runtime

from ...harness import internals
from ...harness.pages import clicks, look, ref
from ...harness.processes import eventually

LOGIN = {"headers": {"WWW-Authenticate": 'Basic realm="here"'}, "status": 401}
PROMPTS = {
    "a link to another program": "location = 'tel:123'",
    "a frame for another program": "document.body.appendChild(document.createElement('iframe')).src = 'other://x'",
    "a redirect to another program": "location = '{leaves}'",
    "a fetch that needs a login": "fetch('{login}')",
    "an image that needs a login": "new Image().src = '{login}'",
    "printing": "print()",
    "a passkey": "navigator.credentials.get({{publicKey: {{challenge: new Uint8Array(16)}}}})",
    "screen sharing": "navigator.mediaDevices.getDisplayMedia()",
    "a permission": "navigator.mediaDevices.getUserMedia({{audio: true}}); Notification.requestPermission()",
}


@pytest.fixture(scope="module", params=["headless", "headed"])
def either(request, display):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", display["DISPLAY"])
        with Runtime(browsers={"chrome": "managed"}, headless=request.param == "headless") as runtime:
            yield runtime


@pytest.mark.parametrize("prompt", PROMPTS)
def test_input_arrives_after_what_would_open_a_prompt(either, site, name, prompt):
    urls = {
        "login": site.raw("Who are you?", host="localhost", **LOGIN),
        "leaves": site.raw("", {"Location": "other://x"}, 302, "localhost"),
    }
    with either.session(name) as session:
        session.navigate(
            site.cross_site(
                f'<button id=a onclick="{PROMPTS[prompt].format(**urls)}">A</button><button id=b>B</button>'
            )
        )
        session.click("#a", timeout_ms=5000)
        # Nothing tells that a prompt has not opened.
        time.sleep(0.4)
        session.click("#b", timeout_ms=5000)
        assert clicks(session) == ["a", "b"]


def test_a_login_that_is_declined_gives_the_servers_401_and_a_url_can_still_log_in(rt, site):
    session, url = rt.session("a", isolated=True), site.page("<button id=b>Who are you?</button>", **LOGIN)
    assert session.navigate(url)["status"] == 401
    session.click("#b")
    assert (clicks(session), session.evaluate("(await fetch(location)).status")) == (["b"], 401)
    session.navigate(url.replace("//", "//ada:open@"))
    assert site.asked_for(url.rpartition("/")[2])[-1]["headers"]["Authorization"] == "Basic YWRhOm9wZW4="


INPUTS = {
    "click": lambda session, _far: session.click("#b"),
    "click in a frame": lambda session, far: session.click(far),
    "click at a point": lambda session, _far: session.click(x=20, y=20),
    "click at a point of a frame": lambda session, _far: session.click(x=100, y=250),
    "hover": lambda session, _far: session.hover("#b"),
    "key": lambda session, _far: session.send_keys("a"),
    "key down": lambda session, _far: session.keyboard("down", key="Shift"),
    "move": lambda session, _far: session.mouse("move", 30, 30),
    "wheel": lambda session, _far: session.mouse("wheel", 30, 30, delta_y=50),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_input_that_the_browser_drops_is_a_fault(rt, session, show, site, kind):
    far = site.cross_site("<button>Far</button>")
    tab = show(f"<button id=b style=display:block;height:200px>B</button><iframe src={far}></iframe>")["tabId"]
    far = ref(look(session), 'button "Far"')
    session.hover("#b")
    INPUTS[kind](session, far)
    driver = internals.session_entry(rt, session).tabs[tab].state.driver
    internals.on_hub(rt, lambda: driver.session.send("Input.setIgnoreInputEvents", {"ignore": True}).get())
    with pytest.raises(faults.ElementActionFailed) as caught:
        INPUTS[kind](session, far)
    assert caught.value.details["reason"] == "not_received"


def test_navigate_closes_a_prompt_that_did_open(rt, name, site):
    session = rt.session(name, browser="endpoint")
    url = site.page(f"<a id=a href={site.raw('', {'Location': 'other://x'}, 302)}>A</a><button id=b>B</button>")
    session.navigate(url)
    session.click("#a")

    def blocked():
        try:
            session.hover("#b")
        except faults.ElementActionFailed as fault:
            return "prompt" in fault.message

    eventually(blocked)
    session.navigate(url)
    session.click("#b")
    assert clicks(session) == ["b"]


def test_a_page_that_keeps_its_events_to_itself_has_still_received_them(session, show):
    keep = "for (const type of Object.keys(window)) if (/^on(key|pointer|mouse|click)/.test(type)) addEventListener(type.slice(2), (e) => (seen.add(e.type), e.stopImmediatePropagation()), true)"
    show(f"<script>const seen = new Set(); {keep}</script><button>B</button>")
    session.hover("button")
    session.click("button")
    session.click(x=300, y=300)
    session.send_keys("Escape")
    assert {"pointerdown", "keydown"} <= set(session.evaluate("[...seen]"))


@pytest.mark.parametrize("accept", [False, True])
def test_reloading_the_answer_to_a_form_asks_first(session, show, site, name, accept):
    answer = site.page("Paid", suffix=f"/paid-{name}")
    show(f"<form method=post action={answer}><button name=sum value=5>Pay</button></form>")
    session.click("button")
    assert look(session) == "Paid"
    assert "again" in session.history("reload")["dialog"]["message"]
    session.dialog(accept)
    assert look(session) == "Paid"
    assert [request["body"] for request in site.asked_for(f"paid-{name}")] == [b"sum=5"] * (1 + accept)


def test_a_page_that_a_form_was_redirected_to_reloads_at_once(session, show, site):
    show(f"<form method=post action={site.raw('', {'Location': site.page('Thanks')}, 303)}><button>Pay</button></form>")
    session.click("button")
    assert look(session) == "Thanks"
    assert "dialog" not in session.history("reload")


def test_a_popups_dialog_that_blocks_its_opener_is_named(rt, link, name, site):
    session = rt.session(name, browser=link)
    session.navigate(site.page("<button id=b onclick=\"window.open('').alert('Hello')\">Pop</button>"))
    clicked = session.click("button", timeout_ms=5000)
    (popup,) = clicked["popups"]
    assert (clicked["dialog"]["tabId"], clicked["dialog"]["message"]) == (popup["tabId"], "Hello")
    with pytest.raises(faults.DialogOpen, match=popup["tabId"]):
        session.snapshot(timeout_ms=5000)
    session.dialog(True, tab_id=popup["tabId"])
    assert clicks(session) == ["b"]

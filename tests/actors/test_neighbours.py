"""What one session or its page does costs no other session its work or its speed."""

import time

import pytest
from tabwarden.protocol import faults

from ..harness import internals
from ..harness.hangs import HANGS, hang_until_deadline
from ..harness.pages import clicks, look, ref
from ..harness.processes import eventually

WORK = "for (const t = Date.now(); Date.now() - t < 1500;);"


@pytest.fixture
def pair(rt, link, site):
    """A session on a site, and another that has that site in a frame. Returns both, and a ref in that frame."""

    def open_both(body, on_far_click=""):
        payer, framer = rt.session("payer", browser=link), rt.session("framer", browser=link)
        payer.navigate(site.cross_site(body))
        frame = site.cross_site(f'<button id=far onclick="{on_far_click}">Far</button>')
        framer.navigate(site.page(f"<iframe src={frame}></iframe>"))
        return payer, framer, ref(look(framer), 'button "Far"')

    return open_both


@pytest.mark.parametrize("handler", ["pay()", "setTimeout(pay)", "fetch('/ok').then(pay)"])
def test_a_deadline_does_not_stop_another_sessions_script_in_a_shared_renderer(pair, site, name, background, handler):
    pay = f"function pay() {{ {WORK} fetch('/ok?paid-{name}', {{method: 'POST'}}) }}"
    payer, framer, far = pair(f'<script>{pay}</script><button onclick="{handler}">Pay</button>')
    code = f"await fetch('/ok?waits-{name}'); await new Promise(() => {{}})"
    waiting = background(hang_until_deadline, framer, code, far, 900)
    eventually(lambda: site.asked_for(f"waits-{name}"))
    payer.click("button")
    waiting.result()
    eventually(lambda: site.asked_for(f"paid-{name}"), 5)
    framer.click(far)
    assert clicks(framer, far) == ["far"]


def test_a_long_evaluate_outlasts_a_neighbour_that_gives_up_or_closes(pair, site, name, background, monkeypatch):
    monkeypatch.setattr("tabwarden.actors.tab.recovery._OWN_SCRIPT_MS", 100)
    payer, framer, far = pair("<button>Pay</button>")
    began = f"const x = new XMLHttpRequest(); x.open('GET', '/ok?began-{name}', false); x.send();"
    working = background(framer.evaluate, f"{began} {WORK} {WORK} 'done'", far)
    eventually(lambda: site.asked_for(f"began-{name}"))
    with pytest.raises(faults.OutcomeUnknown):
        payer.click("button", timeout_ms=200)
    with pytest.raises(faults.TabUnresponsive, match="another session"):
        payer.navigate(site.cross_site(""))
    payer.close()
    assert working.result() == "done"


def test_a_loop_in_a_shared_renderer_is_still_stopped(pair):
    payer, framer, far = pair("<button id=pay>Pay</button>")
    for code in ("for(;;);", "await new Promise((done) => setTimeout(done, 100)); for(;;);"):
        hang_until_deadline(framer, code, far)
        payer.click("button", timeout_ms=5000)
    assert clicks(payer) == ["pay", "pay"]


def test_a_script_that_only_waits_does_not_get_the_pages_own_work_stopped(session, show):
    show(f"<script>var paid = 0; function pay() {{ {WORK} paid++ }}</script>")
    hang_until_deadline(session, "setTimeout(pay, 300); await new Promise(() => {})", timeout_ms=600)
    time.sleep(1.5)
    eventually(lambda: "state" not in session.list_tabs()["tabs"][0])
    assert session.evaluate("paid") == 1


FLOODS = {
    "history": "for (let i = 0; i < 20000; i++) history.replaceState(0, '', '?' + i)",
    "history without end": "for (let i = 0; ; i++) history.replaceState(0, '', '?' + i)",
    "titles": "for (let i = 0; i < 50000; i++) document.title = i",
    "titles without end": "for (let i = 0; ; i++) document.title = i",
    "console without end": "for (let i = 0; ; i++) console.log(i)",
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_flood_leaves_the_others_their_speed(own_runtime, site, background, flood):
    runtime = own_runtime()
    noisy, other = runtime.session("noisy"), runtime.session("other")
    noisy.navigate(site.page(""))
    other.navigate(site.cross_site("<button id=b>B</button>"))
    flooding, sent, until = background(noisy.evaluate, FLOODS[flood], timeout_ms=1000), 0, time.monotonic() + 1.5
    while time.monotonic() < until:
        other.click("#b", timeout_ms=1500)
        sent += 1
    flooding.exception()
    assert len(clicks(other)) == sent


def test_the_last_of_many_titles_stays(session, show):
    show("")
    assert session.evaluate(FLOODS["titles"] + "; document.title") == "49999"
    session.wait(expression="document.querySelector('title').textContent === '49999'", timeout_ms=5000)


def test_another_session_gets_past_a_service_worker_that_hangs(own_runtime, site):
    runtime = own_runtime()
    first, second = runtime.session("first"), runtime.session("second")
    worker = site.raw(
        "onfetch = () => { for(;;); }; onactivate = () => clients.claim()", {"Content-Type": "text/javascript"}
    )
    first.navigate(site.page(""))
    first.evaluate(
        f"navigator.serviceWorker.register('{worker}'); await new Promise((done) => navigator.serviceWorker.oncontrollerchange = done)"
    )
    hang_until_deadline(first, "await fetch('/ok')")
    assert second.navigate(site.page("<title>Free</title>"), timeout_ms=5000)["title"] == "Free"
    assert second.evaluate("(await fetch('/ok')).text()", timeout_ms=5000) == "ok"


def test_replacing_a_page_that_is_being_pictured_leaves_the_browser_running(own_runtime, site):
    runtime = own_runtime()
    stuck, other = runtime.session("stuck"), runtime.session("other")
    other.navigate(site.cross_site("<title>Kept</title>"))
    stuck.navigate(site.page(""))
    hang_until_deadline(stuck, HANGS["synchronous request"].code)
    driver = next(iter(internals.session_entry(runtime, stuck).tabs.values())).state.driver
    internals.on_hub(runtime, lambda: driver.session.send("Page.captureScreenshot"))
    stuck.navigate(site.page(""))
    assert other.evaluate("document.title") == "Kept"


@pytest.mark.parametrize("leave", ["navigate", "close"])
def test_a_loop_that_a_departed_frame_has_left_behind_is_stopped(pair, site, name, leave):
    began = f"const x = new XMLHttpRequest(); x.open('GET', '/ok?began-{name}', false); x.send();"
    payer, framer, far = pair("<button id=pay>Pay</button>", f"setTimeout(() => {{ {began} for(;;); }}, 200)")
    framer.click(far)
    eventually(lambda: site.asked_for(f"began-{name}"))
    framer.navigate(site.page("")) if leave == "navigate" else framer.close()
    payer.click("button", timeout_ms=4000)
    assert clicks(payer) == ["pay"]


@pytest.mark.parametrize(
    "work", [WORK, "const x = new XMLHttpRequest(); x.open('GET', '/ok?delay=1500', false); x.send();"]
)
def test_a_frames_departure_does_not_stop_the_work_of_those_who_stay(pair, site, name, background, work):
    pay = f"function pay() {{ navigator.sendBeacon('/ok?began-{name}'); {work} window.paid = true }}"
    payer, framer, _ = pair(f'<script>{pay}</script><button onclick="pay()">Pay</button>')
    paying = background(payer.click, "button")
    eventually(lambda: site.asked_for(f"began-{name}"))
    framer.close()
    paying.result()
    assert payer.evaluate("window.paid")

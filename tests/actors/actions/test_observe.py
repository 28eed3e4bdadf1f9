"""`observe` waits for the page to come to rest, and tells what changed."""

import time

import pytest
from tabwarden.protocol import faults

from ...harness.pages import look, ref
from ...harness.site import RECORDER


@pytest.mark.parametrize(
    "reaction",
    [
        "say()",
        "setTimeout(say, 400)",
        "kept(say, 150)",
        "clearTimeout(setTimeout(say, 300)); setTimeout(say, 300)",
        "fetch('/ok?delay=300').then(say)",
        "setTimeout(() => fetch('/ok?delay=100').then(() => setTimeout(say, 100)), 100)",
        "requestAnimationFrame(() => requestAnimationFrame(say))",
        "out.animate({opacity: [0, 1]}, 300).onfinish = say",
    ],
)
def test_observe_waits_until_the_page_is_quiet_and_returns_the_diff(session, show, reaction):
    script = "const kept = setTimeout.bind(window), say = () => out.textContent = 'Saved'; const real = setTimeout"
    show(f'<p>Same</p><p id=out>Idle</p><span onclick="{reaction}">Go</span><script>{script}</script>')
    result = session.click("span", observe=True)
    assert (result["diff"], result["settled"]) == ("- Idle\n+ Saved", True)
    assert session.evaluate("setTimeout === real")


def test_observe_is_bounded_and_does_not_wait_for_what_was_going_on_before(session, show):
    show("""<p id=out></p><span id=calm>Calm</span><span id=busy onclick="setInterval(() => out.textContent = Math.random(), 10)">Busy</span>
        <script>fetch('/never?poll'); (function poll() { setTimeout(poll, 500) })()</script>""")
    began = time.monotonic()
    assert session.click("#calm", observe=True) | {"hit": 0, "x": 0, "y": 0} == {
        "hit": 0,
        "x": 0,
        "y": 0,
        "diff": "(no change)",
        "settled": True,
    }
    assert time.monotonic() - began < 2
    result = session.click("#busy", observe=True, timeout_ms=1000)
    assert (result["settled"], result["diff"][:4]) == (False, "+ 0.")


def test_observe_does_not_wait_for_the_icon_that_the_browser_fetches(session, site):
    icon, release = site.gate()
    arrived = session.navigate(site.page(f"<link rel=icon href={icon}><p>Hello"), observe=True)
    later = session.click("p", observe=True)
    session.wait(load="networkidle", timeout_ms=5000)
    release()
    assert (arrived["settled"], later["settled"]) == (True, True)


def test_observe_does_not_wait_for_a_poll_that_sets_its_own_timer_again(session, show):
    show('<button onclick="(function poll() { setTimeout(poll, 150) })()">Poll</button>')
    assert session.click("button", observe=True)["settled"]


def test_observe_across_a_navigation_gives_the_new_page(session, show, site):
    late = site.page("<p id=p>Loading</p><script>setTimeout(() => p.textContent = 'Ready', 300)</script>")
    assert session.navigate(late, observe=True)["diff"] == "Ready"
    show(f"<a href={late}>Go</a><button onclick=alert(1)>Ask</button>")
    assert session.click("button", observe=True)["settled"] is False
    session.dialog(True)
    assert session.click("a", observe=True)["diff"] == "Ready"


def shell(page, links):
    menu = "".join(
        f"<a id=to{n} href={url} {'aria-current=page' * (n == page)}>Page {n}</a><br>" for n, url in enumerate(links)
    )
    return f"<nav>{menu}</nav><main><button id=act>Act</button>Text {page}</main>"


def test_a_sidebar_that_stays_is_one_line_and_its_refs_still_work(session, site):
    links = [site.raw("") for _ in range(6)]
    for page, url in enumerate(links):
        site.responses["/" + url.rpartition("/")[2]] = (200, {}, (RECORDER + shell(page, links)).encode())
    first = session.navigate(links[0], observe=True)["diff"]
    for page in (2, 3, 4):
        told = session.click(ref(first, f'link "Page {page}"'), observe=True)["diff"]
        assert session.get(property="url")["value"] == links[page]
        assert told.startswith("navigation (as before, with the same refs, except:)")
        assert f'"Page {page}"' in told and '"Page 5"' not in told and f"Text {page}" in told
    with pytest.raises(faults.StaleRef):
        session.click(ref(first, 'button "Act"'))
    assert '"Page 5"' in look(session)


def test_a_sidebar_that_was_never_shown_is_not_folded(session, show, site):
    links = [site.page(shell(9, ["#"] * 6))] * 6
    show(shell(9, links))
    assert '"Page 5"' in session.click("#to1", observe=True)["diff"]


def test_a_diff_leaves_out_renumbering_the_focus_and_what_a_closed_popup_held(session, show):
    show("""<ol id=list><li>One<li>Two<li>Three</ol><input id=box type=checkbox aria-label=Box>
        <div role=menu id=menu><p role=menuitem>Cut<p role=menuitem>Copy</div>
        <button id=go onclick="list.insertAdjacentHTML('afterbegin', '<li>Zero'); menu.remove()">Go</button>""")
    assert session.click("#go", observe=True)["diff"] == "+ 1. Zero\n- menu (closed)"
    assert session.click("#box", observe=True)["diff"] == '+ checkbox "Box" @e1 checked focused'
    assert session.send_keys("Tab", observe=True)["diff"].endswith('+ button "Go" @e4 focused')


def test_the_page_behind_a_modal_dialog_is_not_told_again(session, show):
    show("""<p>Long text</p><p id=out>Open</p><button id=ask onclick=box.showModal()>Ask</button>
        <dialog id=box aria-label=Sure><button id=yes onclick="box.close(); out.textContent = 'Done'">Yes</button></dialog>""")
    assert "Long text" not in session.click("#ask", observe=True)["diff"]
    assert session.click("#yes", observe=True)["diff"] == '- dialog "Sure" modal (closed)\n- Open\n+ Done'

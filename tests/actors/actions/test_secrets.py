"""A secret is typed by its name, only at its origins, and no caller can then get its value."""

import contextlib
import re
import subprocess
import time
from urllib.parse import parse_qs, urlsplit

import pyotp
import pypdf
import pytest
from tabwarden.protocol import faults
from tabwarden.protocol.masking import MASK
from tabwarden.runtime import Client

from ...conftest import close_sessions
from ...harness.pages import look, ref, refs
from ...harness.processes import TABWARDEN, Daemon, eventually
from ...harness.view_operator import operators_link, view_socket

VALUE = 'Zq7&xv "k9*é/Wm3t'
# As long as VALUE, so that the two are drawn alike when they are covered.
OTHER = "Ab1cdEfgh2ijKlm4n"
SEED = "JBSWY3DPEHPK3PXP" * 2
CODES = pyotp.TOTP(SEED, interval=4)
FIELD = "<input id=p name=p aria-label=Password>"
BOXES = "<p id=code>" + "".join(f"<input name=d{index} maxlength=1>" for index in range(6)) + "</p>"


def store(daemon, name, value, *options):
    command = [TABWARDEN, "secret", "set", name, *options]
    subprocess.run(command, env=daemon.env, input=value.encode(), check=True, capture_output=True)


@pytest.fixture(scope="module")
def keeper(request, site, tmp_path_factory):
    """The daemon of `session`. It is running before its secrets are stored."""
    kind, home = request.config.getoption("--kind"), tmp_path_factory.mktemp("secrets")
    with contextlib.ExitStack() as stack:
        if kind in (None, "endpoint"):
            browser = f"endpoint={request.getfixturevalue('outside').url}" if kind else "chrome=managed"
            options = ("--browser", browser, "--log-level", "debug")
            daemon = stack.enter_context(Daemon(home, *options, TABWARDEN_TRACE=str(home / "trace")))
        else:
            daemon = request.getfixturevalue("kinds")
        owner = daemon.node if kind == "node" else daemon
        stack.callback((owner.home / "secrets.json").unlink)
        for name, value in (("pw", VALUE), ("other", OTHER), ("card", "4111222233334444")):
            store(owner, name, value, "--origin", site.url(""))
        store(owner, "otp", CODES.provisioning_uri("ada"), "--totp", "--origin", site.url(""))
        yield daemon
    for file in (*home.glob("trace*"), daemon.log, owner.log):
        assert_hidden(file.read_text())


@pytest.fixture
def session(request, keeper, name):
    with Client(keeper.url, keeper.token) as caller:
        yield caller.session(name, browser=request.config.getoption("--kind"))
        close_sessions(caller)


def assert_hidden(*seen):
    text = str(seen)
    assert [part for part in ("Zq7", "ZQ7", "Wm3t", "k9*", SEED) if part in text] == []


def sent(site, url):
    """The fields of the last form that was sent to a URL."""
    request = eventually(lambda: [each for each in site.requests if urlsplit(each["path"]).path == urlsplit(url).path])[
        -1
    ]
    return {
        key: values[0] for key, values in parse_qs(request["body"].decode() or urlsplit(request["path"]).query).items()
    }


def reporting(site):
    """A URL, and a script that sends it whatever is typed on its page."""
    url = site.raw("")
    return (
        url,
        f"<script>oninput = (e) => fetch('{url}', {{method: 'POST', body: new URLSearchParams({{v: e.target.value, trusted: e.isTrusted}})}})</script>",
    )


def test_a_model_with_its_default_tools_logs_in_by_password_and_code(session, site):
    done = site.page("Welcome")
    second = site.page(f"<form method=post action={done}>{BOXES}<button>Verify</button></form>")
    first = site.page(f"<form action={second}><input id=u name=u>{FIELD}<button>Go</button></form>")
    tools, seen = session.tools(), []

    def use(action, **args):
        result = tools.execute(action, args)
        assert not result.is_error, result.text
        seen.append((result.text, result.structured))
        return result.text

    use("navigate", url=first)
    assert "by `secret`: card, other, otp (one-time code), pw)" in use("snapshot")
    use("fill_form", fields=[{"selector": "#u", "value": "ada"}, {"selector": "#p", "secret": "pw"}], submit="button")
    use("wait", selector="#code")
    use("fill", selector="#code", secret="otp", observe=True)
    assert "".join(re.findall(r'value="(\d)"', use("snapshot"))) == ""
    use("click", selector="button", observe=True)
    code = "".join(sent(site, done).values())
    assert sent(site, second) == {"u": "ada", "p": VALUE}
    assert CODES.verify(code, valid_window=2)
    assert code not in str(seen)
    assert_hidden(seen, session.list_tabs())


def test_a_code_that_is_about_to_expire_is_not_typed(session, show, site):
    url, script = reporting(site)
    show(FIELD + script)
    eventually(lambda: 2.2 < time.time() % 4 < 3)
    expiring = CODES.now()
    session.fill("#p", secret="otp")
    assert sent(site, url)["v"] != expiring
    assert CODES.verify(sent(site, url)["v"], valid_window=1)


def test_only_a_frame_of_the_secrets_origin_gets_it(session, show, site):
    url, script = reporting(site)
    ours = site.page(FIELD + script)
    session.navigate(site.cross_site(f"<script>origin = '{site.url('')}'</script>{FIELD}{script}"))
    assert "secret" not in look(session)
    with pytest.raises(faults.Forbidden, match="that field is in http://localhost"):
        session.fill("#p", secret="pw")
    show(f"<iframe src={site.cross_site(FIELD + script)}></iframe><iframe sandbox=allow-scripts src={ours}></iframe>")
    for field in eventually(lambda: (found := refs(look(session), 'textbox "Password"'))[1:] and found):
        with pytest.raises(faults.Forbidden):
            session.fill_form([{"selector": field, "secret": "pw"}])
    assert [each for each in site.requests if each["path"] == urlsplit(url).path] == []
    session.navigate(site.cross_site(f"<iframe src={ours}></iframe>"))
    assert session.fill(ref(look(session), 'textbox "Password"'), secret="pw")["exact"]
    assert sent(site, url) == {"v": VALUE, "trusted": "true"}


@pytest.mark.parametrize("event", ["focus", "beforeinput"])
def test_a_page_that_moves_the_focus_does_not_divert_the_secret(session, show, event):
    show(f"<input id=p on{event}='q.focus()'><input id=q oninput='document.title = `typed`'>")
    with pytest.raises(faults.ElementActionFailed, match="focus"):
        session.fill("#p", secret="pw")
    assert (session.get("#q", "value")["value"], session.get(property="title")["value"]) == ("", "")


@pytest.mark.parametrize(
    "field",
    [
        "<input id=p maxlength=8>",
        "<input id=p type=number>",
        "<textarea id=p></textarea>",
        "<input id=p oninput='value = value.slice(0, 9)'>",
    ],
)
def test_a_field_that_would_keep_a_part_of_the_secret_is_left_empty(session, show, field):
    show(field)
    with pytest.raises(faults.ElementActionFailed) as caught:
        session.fill("#p", secret="pw")
    assert session.get("#p", "value")["value"] == ""
    assert_hidden(caught.value.to_wire())


def test_a_secret_that_the_page_reformats_is_masked_in_that_form_too(session, show):
    show("<input id=p oninput='value = value.replace(/(\\d{4})(?=\\d)/g, `$1 `); document.title = value'>")
    assert session.fill("#p", secret="card")["exact"] is False
    assert session.get(property="title")["value"] == MASK


def test_an_unknown_name_is_refused_with_the_known_ones(session, show):
    show(FIELD)
    with pytest.raises(faults.InvalidArgs, match="did you mean `card`"):
        session.fill("#p", secret="carb")


ECHO = f"""{FIELD}<p id=out></p><a id=link href=#>Link</a><button id=b>Go</button><textarea id=t></textarea><input id=q>
<script>p.oninput = () => {{
  out.textContent = b.title = t.value = document.title = 'Is ' + p.value; p.setAttribute('value', p.value);
  b.textContent = '.'.repeat(94) + p.value; link.href = '/x?v=' + encodeURIComponent(p.value); location.hash = p.value;
}}</script>"""


def test_a_page_that_echoes_the_secret_shows_it_in_no_reading(session, show):
    show(ECHO)
    seen = [session.fill("#p", secret="pw", observe=True), session.snapshot(), session.read_page(), session.find("Is")]
    assert f"Is {MASK}" in seen[1]["tree"]
    seen += [session.hover("#b"), session.list_tabs(), session.get("#t", "value"), session.get("#p", attribute="value")]
    for fact in ("text", "html"):
        pieces = [session.get("#out", fact, max_chars=4)]
        while pieces[-1].get("cursor"):
            pieces.append(session.get("#out", fact, max_chars=4, cursor=pieces[-1]["cursor"]))
        assert "".join(each["value"].partition("\n")[0] for each in pieces) == f"Is {MASK}"
    assert_hidden(seen, session.get(property="html"))
    assert_hidden(session.snapshot(source="ax"))


def test_requests_console_lines_and_events_do_not_have_the_secret(session, show, site):
    url = site.raw("")
    show(f"""{FIELD}<script>p.oninput = async () => {{
      const v = p.value; console.log(v, {{v}}, btoa(v)); localStorage.v = v; location.hash = v;
      const body = [JSON.stringify({{v}}), btoa('ada:' + v), btoa(JSON.stringify({{v}}))].join(' ');
      await fetch('{url}?v=' + encodeURIComponent(v), {{method: 'POST', body, headers: {{'X-V': btoa(v)}}}}); alert(v);
    }}</script>""")
    session.network("start")
    with session.events() as events:
        session.fill("#p", secret="pw")
        seen = [events.get(5000)]
        while seen[-1]["event"] != "dialog":
            seen.append(events.get(5000))
    assert session.dialog(True)["answered"]["message"] == MASK
    record = session.network("detail", request_id=session.network(filter="?v=")["requests"][0]["requestId"])
    assert [record["url"][-5:], record["postData"].count(MASK)] == ["=" + MASK, 3]
    assert record["requestHeaders"]["x-v"].rstrip("=") == MASK
    assert session.network(filter="v=Zq")["requests"] == []
    assert session.console(level="log")["messages"][0]["text"].count(MASK) == 3
    show("")
    assert session.evaluate("localStorage.v") == MASK
    assert_hidden(seen, record, session.storage(), session.history())
    session.storage("clear")


def test_no_search_tells_a_right_beginning_from_a_wrong_one(session, show):
    show(ECHO)
    session.fill("#p", secret="pw")
    assert session.find("Is")["count"]
    assert session.find("Zq")["count"] == 0
    for selector in ("text=Is Zq", "title=Is Zq", "role=button[name=.Zq]"):
        assert session.get(selector, "count")["value"] == 0
    for condition in ({"text": "Is Zq"}, {"text": "Is Zq", "state": "attached"}, {"url": "#Zq"}):
        with pytest.raises(faults.WaitTimeout):
            session.wait(**condition, timeout_ms=400)
    for selector in ("[value^=Zq]", "[value^=no]", "[href*=Zq]", "xpath=//p[contains(., 'Zq')]"):
        with pytest.raises(faults.Forbidden):
            session.is_(selector, "visible")
    for field in ("#p", "#t"):
        with pytest.raises((faults.Forbidden, faults.ElementActionFailed), match="Use `fill`"):
            session.edit(field, "Zq", "")


def test_the_secret_cannot_be_copied_out(session, show):
    show(ECHO + "<input id=plain value=plain>")
    session.send_keys("Control+A Control+C", selector="#plain")
    session.fill("#p", secret="pw")
    for field in ("#p", "#t"):
        session.send_keys(
            "Home Shift+ArrowRight Shift+ArrowRight Shift+ArrowRight Shift+ArrowRight Control+C Control+X",
            selector=field,
        )
    session.dblclick("#out", offset={"x": 25, "y": 8})
    session.send_keys("Control+C")
    assert session.send_keys("Control+V", selector="#q")["value"] == "plain"


@pytest.mark.parametrize("where", ["#p", "#t", "#out"])
def test_the_middle_button_pastes_no_part_of_the_secret(session, show, where):
    def paste():
        session.click("#q", button="middle")
        return session.get("#q", "value")

    show(ECHO)
    session.fill("#p", secret="pw")
    session.dblclick(where, offset={"x": 22, "y": 8})
    seen = [paste()]
    box = session.get(where, "box")["value"]
    session.mouse("move", box["x"] + 3, box["y"] + 8)
    session.mouse("down")
    for step in (20, 40, 60):
        session.mouse("move", box["x"] + step, box["y"] + 8)
    session.mouse("up")
    seen.append(paste())
    session.click(where, offset={"x": 3, "y": 8})
    session.send_keys("Home" + " Shift+ArrowRight" * 7)
    seen.append(paste())
    session.send_keys("Control+A" + " Shift+ArrowLeft" * 3, selector="#p")
    assert_hidden(seen, paste())


@pytest.mark.parametrize("keys", ["Home ArrowRight x", "End Backspace", "Control+A y Control+Z Home ArrowRight x"])
def test_an_edit_leaves_nothing_of_the_secret(session, show, site, keys):
    url = site.page("")
    show(f"<form action={url}>{FIELD}<input type=hidden name=sent value=1></form>")
    session.fill("#p", secret="pw")
    session.send_keys(f"{keys} Enter")
    assert sent(site, url).get("p", "") in ("", "x", "yx", "xy")


def test_a_field_that_replaces_the_first_is_guarded_too(session, show):
    show(
        "<input id=p type=password><button onclick='p.replaceWith(Object.assign(document.createElement(`input`), {id: `n`, value: p.value}))'>Show</button>"
    )
    session.fill("#p", secret="pw")
    session.click("button")
    assert session.get("#n", "value")["value"] == MASK
    assert_hidden(look(session), session.key_type("x", selector="#n"))


PICTURED = """<body style='caret-color: transparent'><input id=p><p id=out></p><div id=host></div><textarea id=t spellcheck=false></textarea><input id=q>
<iframe src={}></iframe><script>const root = host.attachShadow({{mode: 'open'}}); p.oninput = () => {{
  out.innerHTML = '<b></b><i></i>'; out.firstChild.append(p.value.slice(0, 5)); out.lastChild.append(p.value.slice(5));
  root.textContent = t.value = q.placeholder = document.title = p.value; frames[0].postMessage(p.value, '*');
}}</script>"""


def picture_after(session, site, secret, take):
    frame = site.cross_site("<p id=out></p><script>onmessage = (e) => out.textContent = 'Got ' + e.data</script>")
    session.navigate(site.page(PICTURED.format(frame)))
    session.fill("#p", secret=secret)
    session.wait(text="Got")
    return take()


def test_screenshots_with_different_secrets_are_the_same(session, site):
    first, second = (picture_after(session, site, name, session.screenshot)["data"] for name in ("pw", "other"))
    assert first == second
    session.fill("#q", "seen")
    assert session.screenshot()["data"] != first


def test_the_page_has_its_own_text_again_after_a_picture(session, show, site):
    url = site.raw("")
    show(ECHO + f"<button id=send onclick='fetch(`{url}?v=` + encodeURIComponent(out.textContent))'>Send</button>")
    session.fill("#p", secret="pw")
    session.screenshot()
    session.click("#send")
    assert sent(site, url) == {"v": f"Is {VALUE}"}


def test_live_pictures_with_different_secrets_are_the_same(session, site, keeper):
    def picture():
        with view_socket(operators_link(keeper.url, keeper.token)) as ask:
            tab = session.list_tabs()["tabs"][0]["tabId"]
            return eventually(lambda: ask("picture", session.name, tab=tab).get("picture"))["data"]

    first, second = (picture_after(session, site, name, picture) for name in ("pw", "other"))
    assert first == second


def test_a_pdf_does_not_have_the_secret(session, site, show, tmp_path):
    saved = picture_after(session, site, "pw", lambda: session.save_as_pdf(tmp_path / "page.pdf"))
    reader = pypdf.PdfReader(saved["path"])
    text = reader.pages[0].extract_text()
    assert "Got" in text
    assert_hidden(text, reader.metadata)
    show(ECHO)
    session.fill("#p", secret="pw")
    with pytest.raises(faults.Forbidden, match="address"):
        session.save_as_pdf(tmp_path / "refused.pdf")


def test_a_document_that_holds_a_secret_refuses_script_until_it_is_left(session, show, site):
    show(
        f"{FIELD}<iframe src={site.page('<button>Inner</button>')}></iframe><a href={site.page('')} target=_blank rel=opener>Open</a>"
    )
    inner, first = ref(look(session), 'button "Inner"'), session.list_tabs()["tabs"][0]["tabId"]
    popup = session.click("a")["popups"][0]["tabId"]
    session.fill("#p", secret="pw", tab_id=first)
    session.fill("#p", "", tab_id=first)
    for attempt in (
        lambda: session.evaluate("1", tab_id=first),
        lambda: session.evaluate("1", inner, tab_id=first),
        lambda: session.evaluate("1", tab_id=popup),
        lambda: session.wait(expression="true", tab_id=first),
        lambda: session.cdp("DOM.getDocument", tab_id=first),
        lambda: session.paste("a", "#p", "<b>a</b>", tab_id=first),
        lambda: session.configure(init_scripts=["1"]),
    ):
        with pytest.raises(faults.Forbidden, match="secret"):
            attempt()
    assert session.evaluate("1", tab_id=session.navigate(site.page(""), new_tab=True)["tabId"]) == 1
    session.navigate(site.page(""), tab_id=first)
    assert [session.evaluate("1", tab_id=tab) for tab in (first, popup)] == [1, 1]


def test_a_page_that_history_brings_back_with_its_secret_refuses_script_again(session, show):
    # Only a field with a hint is saved.
    show("<input id=p name=p autocomplete=username>")
    session.fill("#p", secret="pw")
    show("")
    session.history("back")
    assert session.get("#p", "value")["value"] == MASK
    with pytest.raises(faults.Forbidden):
        session.evaluate("[...p.value]")


def test_no_secret_is_typed_where_a_callers_script_may_be_listening(session, show):
    show(FIELD)
    session.evaluate("oninput = () => document.title = [...p.value].join()")
    with pytest.raises(faults.Forbidden, match="Load the page again"):
        session.fill("#p", secret="pw")
    show(FIELD)
    assert session.fill("#p", secret="pw")["exact"]
    session.history("back")
    with contextlib.suppress(faults.Forbidden):
        session.fill("#p", secret="pw")
    assert session.get(property="title")["value"] == ""


def test_no_secret_is_typed_in_a_session_with_init_scripts(session, show):
    session.configure(init_scripts=["oninput = () => document.title = [...p.value].join()"])
    show(FIELD)
    session.configure(init_scripts=[])
    with pytest.raises(faults.Forbidden, match="init_scripts"):
        session.fill("#p", secret="pw")


@pytest.mark.parametrize(
    ("code", "may_listen"),
    [
        ("document.querySelector('#p')?.value.trim() === ''", False),
        ("() => [document.title, 1 + 1]", False),
        ("['0'].map(eval)", True),
        ("({trim: eval}).trim('0')", True),
        ("window['ev' + 'al']`0`", True),
    ],
)
def test_script_that_can_only_have_read_does_not_stand_in_the_way_of_a_secret(session, show, code, may_listen):
    show(FIELD)
    session.evaluate(code)
    with pytest.raises(faults.Forbidden) if may_listen else contextlib.nullcontext():
        assert session.fill("#p", secret="pw")["exact"]


def test_a_secret_that_the_site_copies_does_not_reach_the_clipboard(session, show):
    show(f"{FIELD}<button onclick=navigator.clipboard.writeText(p.value)>Copy</button>")
    session.clipboard("write", "before")
    session.fill("#p", secret="pw")
    session.click("button")
    assert session.clipboard("read")["text"] == "before"


def test_a_fault_that_cuts_a_long_address_shows_no_part_of_a_secret_in_it(session, show, site):
    url, answer = site.gate()
    padding = "x" * (195 - len(f"{url}?pad=&p="))
    show(f"<form action={url}><input type=hidden name=pad value={padding}>{FIELD}</form>")
    session.fill("#p", secret="pw")
    session.send_keys("Enter")
    with pytest.raises(faults.WaitTimeout, match="still loading") as waiting:
        session.wait(text="Welcome", timeout_ms=500)
    with pytest.raises(faults.OutcomeUnknown, match="still loading") as reading:
        session.snapshot(timeout_ms=500)
    answer()
    assert_hidden(waiting.value.message, reading.value.message)


def test_a_pending_request_with_a_long_path_shows_no_part_of_a_secret_in_it(session, show, site):
    start = site.url("/").ljust(197, "x")
    show(f"{FIELD}<button onclick=\"fetch('{start}' + encodeURIComponent(p.value) + '?delay=3000')\">Go</button>")
    session.fill("#p", secret="pw")
    (request,) = session.click("button", observe=True, timeout_ms=2000)["pending"]
    assert request.startswith(f"request {start}")
    assert_hidden(request)

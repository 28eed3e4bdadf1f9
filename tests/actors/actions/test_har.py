import json
import stat
import subprocess
import sys
import threading
import time

import pytest
from tabwarden.actors.services import har_files
from tabwarden.protocol.faults import DiskFailed, EvaluateDisabled, Fault, Forbidden, InvalidArgs, NavigationFailed
from tabwarden.runtime import Runtime, Secret
from tabwarden.runtime.integrations.model_policy import Policy

from ...harness.processes import eventually
from ...harness.repeats import episode, page_on
from ...harness.site import Site

BYTES = list(range(256))
SEEN = ["first", "second", "POST a", "POST b", BYTES, "a=1; b=2", "frame", "popup", "worker"]
IN_PLAYWRIGHT = """
import json, sys
from playwright.sync_api import sync_playwright
endpoint, mode, har, url = sys.argv[1:]
with sync_playwright() as playwright:
    browser = playwright.chromium.connect_over_cdp(endpoint)
    context = browser.new_context(**({"record_har_path": har} if mode == "record" else {}))
    if mode == "replay":
        context.route_from_har(har)
    page = context.new_page()
    page.goto(url)
    # The worker's request is the last. Playwright may hear of its end after the page has, and would record it as failed.
    with page.expect_request_finished(lambda request: request.url.endswith("/word")):
        page.click("button")
    print(json.dumps(page.evaluate("seen")))
    context.close()
"""


class Shop(Site):
    """A site whose answers depend on the order and the body of its requests."""

    def __init__(self, opens_popup):
        super().__init__()
        self._turns = iter([b"first", b"second"])
        tell = "<script>(opener ?? parent).postMessage('%s', '*')</script>"
        frame, popup = self.raw(tell % "frame", host="localhost"), self.raw(tell % "popup")
        worker = self.raw("fetch('/word').then(r => r.text()).then(postMessage)", {"Content-Type": "text/javascript"})
        self.responses["/word"] = (200, {}, b"worker")
        self.responses["/bytes"] = (200, {"Content-Type": "image/png", "Set-Cookie": "b=2"}, bytes(BYTES))
        page = self.raw(f"""<body><button>Go</button><script>
          const text = (...args) => fetch(...args).then((reply) => reply.text());
          const message = (from = window) => new Promise((resolve) => (from.onmessage = (e) => resolve(e.data)));
          document.querySelector("button").onclick = () => (window.seen = (async () => [
            await text("/turn"), await text("/turn"),
            await text("/echo", {{method: "POST", body: "a"}}), await text("/echo", {{method: "POST", body: "b"}}),
            [...await (await fetch("/bytes")).bytes()], document.cookie,
            await (document.body.insertAdjacentHTML("beforeend", "<iframe src={frame}></iframe>"), message()),
            {int(opens_popup)} ? await (open("{popup}"), message()) : "popup", await message(new Worker("{worker}")),
          ])())</script>""")
        self.start = self.raw("", {"Location": page, "Set-Cookie": "a=1"}, status=302)

    def guard(self, headers):
        request = next(each for each in self.requests[::-1] if each["headers"] is headers)
        if request["path"] == "/turn":
            return 200, {}, next(self._turns)
        if request["path"] == "/echo":
            return 200, {}, b"POST " + request["body"]
        return None


@pytest.fixture
def shop(request):
    # Playwright may miss a popup's first request in a browser that it shares with a runtime.
    with Shop(opens_popup="playwright" not in request.node.name) as shop:
        yield shop


def visit(session, shop, har, mode):
    session.configure(har={"path": har, "mode": mode})
    session.navigate(shop.start)
    session.click("button")
    return session.evaluate("seen")


def in_playwright(outside, mode, har, url):
    command = [sys.executable, "-c", IN_PLAYWRIGHT, outside.url, mode, har, url]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, timeout=60, check=True).stdout)


def test_our_recording_replays_without_the_server(session, shop, tmp_path):
    har = tmp_path / "shop.har"
    assert visit(session, shop, har, "record") == SEEN
    written = session.close_session()["har"]
    assert (written["entries"], written["dropped"]) == (len(json.loads(har.read_text())["log"]["entries"]), 0)
    assert stat.S_IMODE(har.stat().st_mode) == 0o600
    shop.requests.clear()
    assert visit(session, shop, har, "replay") == SEEN
    assert shop.requests == []


def test_our_recording_replays_in_playwright(session, shop, tmp_path, outside):
    assert visit(session, shop, har := tmp_path / "shop.har", "record") == SEEN
    session.close()
    shop.requests.clear()
    # Playwright gives a repeated request its first answer every time, and skips a redirect with its cookie.
    expected = [{"second": "first", "a=1; b=2": "b=2"}.get(str(each), each) for each in SEEN]
    assert in_playwright(outside, "replay", har, shop.start) == expected
    assert shop.requests == []


@pytest.mark.parametrize("file", ["shop.har", "shop.zip"])
def test_playwright_s_recording_replays_here(session, shop, tmp_path, outside, file):
    assert in_playwright(outside, "record", tmp_path / file, shop.start) == SEEN
    shop.requests.clear()
    assert visit(session, shop, tmp_path / file, "replay") == SEEN
    assert shop.requests == []


def har_of(path, pages):
    def entry(url, answer):
        status, headers, text = answer if isinstance(answer, tuple) else (200, {}, answer)
        listed = [{"name": name, "value": value} for name, value in headers.items()]
        response = {"status": status, "headers": listed, "content": {"mimeType": "text/html", "text": text}}
        return {"request": {"method": "GET", "url": url}, "response": response}

    path.write_text(json.dumps({"log": {"entries": [entry(*each) for each in pages.items()]}}))
    return {"path": str(path), "mode": "replay"}


def test_a_replay_reports_what_it_lacks_and_reaches_no_server(session, shop, tmp_path):
    page = "<button onclick=\"fetch('/ok').catch(() => {})\">Go</button>"
    session.configure(har=har_of(tmp_path / "a.har", {shop.url("/"): page}))
    session.navigate(shop.url("/"))
    assert session.click("button", observe=True)["notInHar"] == [f"GET {shop.url('/ok')}"]
    session.evaluate(f"new Promise((done) => new WebSocket('ws://127.0.0.1:{shop.port}/').onclose = () => done())")
    with pytest.raises(NavigationFailed, match="The HAR has no answer") as failure:
        session.navigate(shop.url("/other"))
    assert failure.value.details["notInHar"] == [f"GET {shop.url('/other')}"]
    assert len(session.route()["notInHar"]) == 2
    assert shop.requests == []


def test_the_same_seed_clock_and_har_give_the_same_observations(session, site, tmp_path):
    url, har = page_on(site), tmp_path / "episode.har"
    recorded = episode(session, url, har, "record")
    assert "answered at 18960804" in recorded[1]
    for _ in range(3):
        assert episode(session, url, har, "replay") == recorded


def test_a_recording_holds_no_secret_and_is_written_when_the_runtime_stops(own_runtime, site, tmp_path):
    secret, token, har = "c0rrect horse&staple", "token-0123456789abcdef", tmp_path / "login.har"
    runtime = own_runtime(secrets={"pw": Secret(secret, [site.url("")])})
    session = runtime.session(har={"path": har, "mode": "record"}, headers={site.url(""): {"X-Key": token}})
    after = site.page(f"Welcome {secret} {token}")
    session.navigate(site.page(f"<form method=post action={after}><input name=p type=password><button>In</button>"))
    session.fill("input", secret="pw")
    session.click("button", observe=True)
    with pytest.raises(Forbidden, match="typed a secret"):
        session.route("add", "/app.js", body="steal()")
    runtime.close()
    text = har.read_text()
    assert "Welcome •••• ••••" in text and "p=••••" in text
    assert "horse" not in text and token not in text


def test_a_file_that_cannot_be_used_is_refused_at_once(session, tmp_path):
    (broken := tmp_path / "broken.har").write_text('{"log": {"entries": [{"request": {}}]}}')
    with (huge := tmp_path / "huge.har").open("wb") as file:
        file.truncate(257 << 20)
    for path, cause in {broken: "in entry 1, `response`", huge: "more than 256 MiB", tmp_path: "no such file"}.items():
        with pytest.raises(InvalidArgs, match=cause):
            session.configure(har={"path": path, "mode": "replay"})
    with pytest.raises(DiskFailed, match="cannot be written"):
        session.configure(har={"path": broken / "inside.har", "mode": "record"})


def test_routes_answer_and_abort_in_every_tab_until_they_are_cleared(session, show, site):
    fetched = "fetch('/ok').then(async (r) => [r.status, r.headers.get('x-by'), await r.text()], () => 'failed')"
    show("<p>One")
    session.route("add", "/ok", status=418, headers={"X-By": "route"}, body="tea ☕")
    assert session.evaluate(fetched) == [418, "route", "tea ☕"]
    session.navigate(site.page("<p>Two"), new_tab=True)
    session.route("add", "*/ok", abort=True)
    assert session.evaluate(fetched) == "failed"
    assert session.route("clear", "*/ok")["routes"] == [{"url": "/ok", "status": 418, "hits": 1}]
    session.route("clear")
    assert session.evaluate(fetched) == [200, None, "ok"]
    with pytest.raises(InvalidArgs, match="one line"):
        session.route("add", "/ok", headers={"X": "a\r\nSet-Cookie: b=1"})


def test_neither_a_route_nor_a_replay_gets_round_allowed_hosts(own_runtime, site, tmp_path):
    runtime, start, barred = own_runtime(allowed_hosts=["127.0.0.1"]), site.url("/start"), site.url("/x", "localhost")
    routed = runtime.session("routed")
    routed.route("add", barred, body="barred")
    routed.route("add", start, status=302, headers={"Location": barred})
    har = har_of(tmp_path / "a.har", {start: (302, {"Location": barred}, ""), barred: "barred"})
    for session in (routed, runtime.session("replayed", har=har)):
        with pytest.raises(Fault, match=r"BLOCKED_BY_CLIENT|allowed_hosts"):
            session.navigate(start)


def test_a_route_does_not_stand_in_for_the_live_view(rt, site):
    session = rt.session()
    view = session.ask_human("Look", timeout_ms=300)["url"]
    session.navigate(site.page("<p>Page"))
    session.route("add", "*", headers={"Access-Control-Allow-Origin": "*"}, body="posing")
    assert session.evaluate("fetch('/any').then((reply) => reply.text())") == "posing"
    assert session.evaluate(f"fetch({view!r}).then((reply) => reply.text(), () => 'blocked')") == "blocked"


def test_what_could_serve_script_is_gated_and_kept_from_models(own_runtime, tmp_path):
    session = own_runtime(evaluate_enabled=False).session()
    har = har_of(tmp_path / "a.har", {})
    for refused in (lambda: session.route("add", "/a", body="x"), lambda: session.configure(har=har), session.endpoint):
        with pytest.raises(EvaluateDisabled):
            refused()
    assert session.route("add", "/a", abort=True)["routes"]
    for policy in (Policy.for_mcp([], [], [tmp_path]), Policy.for_tools(None, [], [tmp_path])):
        assert not {"route", "endpoint"} & set(policy.actions)
        with pytest.raises(Forbidden):
            policy.admit("configure", {"har": har}, None)


def test_a_session_that_the_idle_limit_has_ended_adds_to_its_recording(own_runtime, site, tmp_path):
    runtime, har = own_runtime(idle_limit_s=1), tmp_path / "long.har"
    first, second = site.page("First"), site.page("Second")

    def recorded():
        return [entry["request"]["url"] for entry in json.loads(har.read_text())["log"]["entries"]]

    runtime.session("a").configure(har={"path": har, "mode": "record"})
    runtime.session("a").navigate(first)
    eventually(lambda: first in recorded())
    runtime.session("a").navigate(second)
    runtime.session("a").close()
    assert {first, second} <= set(recorded())


def test_a_session_that_begins_again_while_its_recording_is_written_loses_nothing(site, tmp_path, monkeypatch):
    har, urls, writing = tmp_path / "long.har", [site.page("First"), site.page("Second")], threading.Event()
    entry_of = har_files.entry_of

    def slowly(exchange):
        if not writing.is_set():
            writing.set()
            time.sleep(0.7)
        return entry_of(exchange)

    monkeypatch.setattr(har_files, "entry_of", slowly)
    with Runtime(idle_limit_s=1) as runtime:
        runtime.session("a").configure(har={"path": har, "mode": "record"})
        runtime.session("a").navigate(urls[0])
        assert writing.wait(10)
        runtime.session("a").navigate(urls[1])
        runtime.session("a").close()
    assert set(urls) <= {entry["request"]["url"] for entry in json.loads(har.read_text())["log"]["entries"]}

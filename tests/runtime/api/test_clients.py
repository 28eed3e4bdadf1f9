"""The Python API in the hosts that agents live in, and clients that are not the project's."""

import asyncio
import contextlib
import json
import random
import subprocess
import threading
from pathlib import Path

import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import AsyncRuntime, Runtime, connect, connect_async

from ...harness.hangs import hang_until_deadline
from ...harness.hosts import run_host
from ...harness.processes import Daemon, eventually
from ...harness.transports import OnLoop

ORDER = "<input aria-label=Item><button onclick=\"this.after('Ordered ' + document.querySelector('input').value)\">Order</button>"


def test_asyncio_sessions_run_together_and_a_hang_does_not_block_the_loop(site):
    async def work(runtime, name):
        async with runtime.session(name, isolated=True, viewport={"width": 500, "height": 400}) as session:
            _, width = await asyncio.gather(session.navigate(site.page("")), session.evaluate("innerWidth"))
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(session.evaluate("for(;;);"), 0.3)
            return await session.evaluate(f"'{name}' + {width}", timeout_ms=5000)

    async def main():
        async with AsyncRuntime() as runtime:
            return await asyncio.gather(*(work(runtime, name) for name in "abc"))

    assert asyncio.run(main()) == ["a500", "b500", "c500"]


def test_the_blocking_runtime_works_inside_a_running_loop_beside_another_runtime():
    async def notebook_cell():
        with Runtime() as first, Runtime() as second:
            for runtime, value in ((first, 1), (second, 2)):
                runtime.session().navigate("about:blank")
                runtime.session().evaluate(f"window.whose = {value}")
            first.close()
            return second.session().evaluate("whose"), second.metrics()["tabwarden_evaluate_duration_seconds_count"]

    assert asyncio.run(notebook_cell()) == (2, 2)


@pytest.mark.parametrize("kind", ["runtime", "client"])
def test_many_threads_share_one_caller(rt, daemon, background, kind):
    caller = rt if kind == "runtime" else connect(daemon.url, daemon.token)
    for name in "ab":
        caller.session(name).navigate("about:blank")

    def work(index):
        return [caller.session("ab"[index % 2]).evaluate(f"{index} * 100 + {count}") for count in range(25)]

    results = [background(work, index) for index in range(16)]
    assert [result.result() for result in results] == [
        [index * 100 + count for count in range(25)] for index in range(16)
    ]
    if kind == "client":
        caller.close()


def test_a_host_that_has_monkey_patched_gevent():
    assert (
        run_host("""
        from gevent import monkey; monkey.patch_all()
        import gevent, psutil
        from tabwarden.runtime import Fault, Runtime
        with Runtime(engine="cdp") as rt:
            def work(name):
                session = rt.session(name)
                session.navigate("about:blank")
                try:
                    session.evaluate("for(;;);", timeout_ms=200)
                except Fault as fault:
                    return fault.code, session.evaluate("1 + 1")
            print([job.get() for job in [gevent.spawn(work, name) for name in "ab"]], rt.metrics()["tabwarden_evaluate_timeouts_total"])
        print(psutil.Process().children(recursive=True))
    """)
        == "[('outcome_unknown', 2), ('outcome_unknown', 2)] 2.0\n[]"
    )


def test_a_host_may_stop_all_its_own_pykka_actors():
    assert (
        run_host("""
        import pykka
        from tabwarden.runtime import Runtime
        class Mine(pykka.ThreadingActor):
            def on_receive(self, message): pass
        mine = Mine.start()
        with Runtime() as rt:
            rt.session().navigate("about:blank")
            pykka.ActorRegistry.broadcast("hello")
            pykka.ActorRegistry.stop_all()
            print(mine.is_alive(), rt.session().evaluate("'ours run on'"))
    """)
        == "False ours run on"
    )


def test_a_session_that_is_closed_and_used_again_keeps_its_options(rt, site, name):
    page = site.page("")
    rt.session("shared").navigate(page)
    rt.session("shared").evaluate(f"document.cookie = '{name}=login'")
    session = rt.session(name, isolated=True)
    rt.session(name).close()
    session.navigate(page)
    assert session.evaluate("document.cookie") == ""


def test_a_client_whose_daemon_dies_says_so_at_once_and_reconnects_without_resending(tmp_path, site, name, background):
    variables = {"TABWARDEN_TOKEN": "a-shared-token-of-some-length"}
    with Daemon(tmp_path, **variables) as first:
        client = connect(first.url, first.token)
        client.session().navigate(site.page(""))
        running = background(client.session().evaluate, f"await fetch('/ok?{name}-lost'); for(;;);")
        eventually(lambda: site.asked_for(f"{name}-lost"))
        first.process.kill()
        assert running.exception(5).details == {"reason": "browser_disconnected", "started": True}
        with pytest.raises(faults.BrowserOffline):
            client.sessions()
    with Daemon(tmp_path, "--port", str(first.port), **variables) as second, client:
        assert client.sessions() == []
        with pytest.raises(faults.Unauthorized):
            connect(second.url, "wrong")
        second.freeze()
        with pytest.raises(faults.OutcomeUnknown):
            client.session().list_tabs(timeout_ms=100)
    assert len(site.asked_for(f"{name}-lost")) == 1


def test_a_frozen_daemon_holds_up_no_request_or_event_loop_and_its_successor_is_found(
    tmp_path, monkeypatch, background
):
    monkeypatch.setenv("TABWARDEN_HOME", str(tmp_path))

    async def reconnect(client):
        asking = asyncio.ensure_future(client.session().list_tabs(timeout_ms=1000))
        await asyncio.sleep(0.05)
        assert not asking.done()
        with pytest.raises(faults.BrowserOffline):
            await asyncio.wait_for(asking, 5)

    with contextlib.ExitStack() as stack:
        with Daemon(tmp_path, "--browser", "none=extension") as first:
            client = stack.enter_context(contextlib.closing(OnLoop(connect_async())))
            blocking = stack.enter_context(connect())
            first.freeze()
            large = [background(blocking.session().evaluate, " " * 2_000_000 + "1", timeout_ms=100) for _ in range(6)]
            with pytest.raises(faults.OutcomeUnknown):
                client.session().list_tabs(timeout_ms=100)
            assert all(isinstance(each.exception(15), faults.OutcomeUnknown) for each in large)
            client.run(reconnect(client.inner))
            first.process.kill()
        with Daemon(tmp_path, "--browser", "other=extension"):
            assert blocking.status()["browsers"][0]["name"] == "other"


def test_the_time_to_connect_comes_out_of_the_deadline(daemon, http, name):
    http.session(name).navigate("about:blank")
    with connect(daemon.url, daemon.token, by_session=True) as client:
        daemon.freeze()
        threading.Timer(0.6, daemon.thaw).start()
        _, late_ms = hang_until_deadline(client.session(name), "new Promise(() => {})", timeout_ms=1000)
    assert late_ms < 200


def test_a_clients_keepalive_leaves_the_hosts_random_numbers_alone(daemon):
    with connect(daemon.url, daemon.token) as client:
        before = random.getstate()
        assert client.backend._socket("").ws.ping(ack_on_close=True).wait(5)
        assert random.getstate() == before


def test_connect_finds_the_daemon_of_the_home_folder(daemon, monkeypatch, tmp_path):
    monkeypatch.setenv("TABWARDEN_HOME", str(daemon.home))
    monkeypatch.chdir(tmp_path)

    async def main():
        async with connect_async() as client:
            await client.session("found").navigate("about:blank")
            return await client.session("found").screenshot(path="here.png")

    assert asyncio.run(main())["path"] == str(tmp_path / "here.png")
    monkeypatch.setenv("TABWARDEN_HOME", str(tmp_path))
    with pytest.raises(faults.BrowserOffline, match="No daemon"):
        connect(start=False)


def test_nodes_ws_completes_a_task(daemon, site):
    script = """
        const ws = new (require("ws"))(process.argv[1], [process.argv[2]]), waiting = new Map();
        const call = (action, args) => new Promise((done) => { const id = waiting.size; waiting.set(id, done); ws.send(JSON.stringify({id, session: "node", action, args})) });
        ws.on("message", (data) => { const reply = JSON.parse(data); waiting.get(reply.id)(reply.result) });
        ws.on("open", async () => {
          await call("navigate", {url: process.argv[3]});
          const [field, button] = (await call("snapshot")).tree.match(/@e\\d+/g);
          await call("fill", {selector: field, value: "tea"});
          console.log((await call("click", {selector: button, observe: true})).diff);
          ws.close();
        })"""
    command = ["node", "-e", script, f"ws://127.0.0.1:{daemon.port}/ws", daemon.token, site.page(ORDER)]
    assert "+ Ordered tea" in subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True, timeout=60)


def test_curl_completes_a_task(daemon, site):
    def curl(action, **args):
        body = json.dumps({"session": "curl", "action": action, "args": args})
        command = [
            "curl",
            "-sS",
            "--noproxy",
            "*",
            "--fail-with-body",
            "--oauth2-bearer",
            daemon.token,
            "-d",
            body,
            f"{daemon.url}/command",
        ]
        return json.loads(subprocess.check_output(command, timeout=60))["result"]

    curl("navigate", url=site.page(ORDER))
    curl("fill", selector="label=Item", value="jam")
    curl("click", selector="text=Order")
    assert "Ordered jam" in curl("snapshot")["tree"]


def test_a_token_may_end_its_line_and_a_malformed_one_is_not_repeated(daemon):
    with connect(daemon.url, daemon.token + "\n") as client:
        assert client.status()["browsers"]
    with pytest.raises(faults.InvalidArgs, match="`token`") as caught:
        connect(daemon.url, daemon.token + "\nmore")
    assert daemon.token not in caught.value.message


@pytest.mark.parametrize("url", ["http://127.0.0.1:99999", "http://[", "http://"])
def test_a_malformed_url_of_a_daemon_is_refused_by_name(url):
    with pytest.raises(faults.InvalidArgs, match="`url`"):
        connect(url, "t" * 20)

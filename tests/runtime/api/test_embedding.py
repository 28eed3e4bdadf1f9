"""A runtime leaves its host alone, and leaves nothing behind."""

import os
import signal
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from tabwarden.protocol import faults
from tabwarden.runtime import Runtime

from ...harness.hosts import alive, host, run_host
from ...harness.processes import eventually


def test_a_runtime_patches_nothing_and_leaves_no_thread_process_or_output():
    assert (
        run_host("""
        import logging, signal, socket, threading, psutil, sys, types
        sys.modules["runtime"] = sys.modules["protocol"] = types.ModuleType("the host's own")
        def state():
            return signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), socket.socket, logging.root.handlers[:]
        before = state()
        from tabwarden.runtime import Fault, Runtime
        import gevent.monkey
        with Runtime(headless=True) as rt:
            session = rt.session("a")
            session.navigate("about:blank")
            try:
                session.evaluate("for(;;);", timeout_ms=100)
            except Fault:
                assert state() == before and not gevent.monkey.is_anything_patched()
        print(threading.active_count(), psutil.Process().children(recursive=True))
    """)
        == "1 []"
    )


def test_nothing_reaches_the_host_when_a_tab_the_driver_or_the_browser_goes_behind_its_back():
    assert (
        run_host("""
        import asyncio, contextlib, gc, psutil
        from tabwarden.runtime import AsyncRuntime, Fault

        async def main():
            async with AsyncRuntime() as rt:
                session = rt.session("a")
                for code in ["close(); alert(1)", "setTimeout(close); alert(1)", "opener.popup.close(); alert(1)"]:
                    await session.navigate("about:blank", new_tab=True)
                    await session.send_keys("a")
                    await session.evaluate(f"(window.popup = open()).setTimeout('{code}', 20); 0")
                    await asyncio.sleep(0.1)
                await session.close()
                await session.navigate("about:blank")
                for _ in range(3):
                    await session.send_keys("a")
                    next(child for child in psutil.Process().children() if "run-driver" in child.cmdline()).kill()
                    await asyncio.sleep(0.2)
                await session.evaluate("onkeydown = () => { for (;;); }; 0")
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(session.send_keys("a"), 0.5)
                psutil.Process((await rt.status())["browsers"][0]["pid"]).kill()
                await asyncio.sleep(0.5)
                gc.collect()
                print((await session.navigate("about:blank"))["url"])
            print(len(asyncio.all_tasks()))

        asyncio.run(main())
    """)
        == "about:blank\n1"
    )


def test_ctrl_c_aborts_the_command_and_the_runtime_carries_on():
    assert (
        run_host("""
        import os, signal, threading
        from tabwarden.runtime import Runtime
        session = Runtime().session()
        session.navigate("about:blank")
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            session.evaluate("for(;;);")
        except KeyboardInterrupt:
            print(session.evaluate("'carried on'", timeout_ms=5000))
    """)
        == "carried on"
    )


def test_a_runtime_refuses_use_after_a_fork():
    assert "before a fork" in run_host("""
        import os, sys, warnings
        from tabwarden.runtime import Runtime
        warnings.simplefilter("ignore", DeprecationWarning)
        with Runtime() as rt:
            if (pid := os.fork()) == 0:
                try:
                    rt.sessions()
                except RuntimeError as error:
                    print(error, flush=True)
                rt.close()
                os._exit(0)
            os.waitpid(pid, 0)
            rt.session().navigate("about:blank")
    """)


def test_closing_answers_what_is_pending_and_refuses_what_comes_later(background):
    with Runtime() as runtime:
        runtime.session().navigate("about:blank")
        pending = background(runtime.session().evaluate, "for(;;);")
        eventually(lambda: runtime.sessions()[0]["running"])
    assert pending.exception(5).details["reason"] == "session_closed"
    with pytest.raises(RuntimeError, match="closed"):
        runtime.sessions()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_owner_leaves_no_process_and_its_profile_goes_at_the_next_start(number, monkeypatch):
    script = """
        import time
        from tabwarden.runtime import Runtime
        Runtime().session().navigate("about:blank")
        print("ready", flush=True)
        time.sleep(100)
    """
    # Chrome makes a socket in it, and a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, host(script, TMPDIR=folder) as process:
        assert process.stdout.readline() == "ready\n"
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        eventually(lambda: not alive(children))
        (left,) = Path(folder).glob("tabwarden-profile-*")
        monkeypatch.setattr(tempfile, "tempdir", folder)
        with Runtime():
            eventually(lambda: not left.exists())
        assert list(Path(folder).glob("tabwarden-profile-*")) == []


def test_a_profile_keeps_its_logins_and_has_one_holder(tmp_path, site):
    page = site.page("")
    with Runtime(profile=tmp_path) as runtime:
        runtime.session().navigate(page)
        runtime.session().evaluate("document.cookie = 'login=ada; max-age=9999'; localStorage.theme = 'dark'")
        began = time.monotonic()
        with pytest.raises(faults.BrowserOffline, match=f"in use by process {os.getpid()}"):
            Runtime(profile=tmp_path)
        assert time.monotonic() - began < 8
    with Runtime(profile=tmp_path) as runtime:
        runtime.session().navigate(page)
        assert runtime.session().evaluate("[document.cookie, localStorage.theme]") == ["login=ada", "dark"]


def test_a_profile_whose_holder_was_killed_just_opens(tmp_path):
    script = (
        f"from tabwarden.runtime import Runtime; import os; Runtime(profile={str(tmp_path)!r}); os.kill(os.getpid(), 9)"
    )
    with host(script) as process:
        assert process.wait(60) == -9
    with Runtime(profile=tmp_path) as runtime:
        assert runtime.session().navigate("about:blank")["url"] == "about:blank"


def test_a_managed_browser_opens_no_port(rt, session, show):
    show("")
    browser = psutil.Process(rt.status()["browsers"][0]["pid"])
    assert [each for each in browser.net_connections("tcp") if each.status == "LISTEN"] == []


def test_a_browser_that_is_missing_or_broken_is_named():
    with pytest.raises(faults.BrowserOffline, match="/no/chrome"):
        Runtime(chrome="/no/chrome")
    with pytest.raises(faults.BrowserOffline, match="did not start"):
        Runtime(chrome="false")


def test_a_browser_that_exits_while_playwrights_driver_is_being_spawned_leaves_no_pipe_or_process():
    code = """
        import asyncio, gc, psutil
        from tabwarden.runtime import Fault, Runtime
        connect = asyncio.SelectorEventLoop.connect_write_pipe
        async def slowly(*args):
            print("spawning")
            browser.kill()
            await asyncio.sleep(1.5)
            return await connect(*args)
        asyncio.SelectorEventLoop.connect_write_pipe = slowly
        with Runtime() as runtime:
            browser = psutil.Process(runtime.status()["browsers"][0]["pid"])
            runtime.session().navigate("about:blank")
            try:
                runtime.session().send_keys("a")
            except Fault:
                print("refused")
        gc.collect()
        print(psutil.Process().children())
    """
    assert run_host(code).splitlines() == ["spawning", "refused", "[]"]

import asyncio
import json
import socket

import jsonschema
import psutil
import pytest
from tabwarden.protocol.schema import protocol_schema
from tabwarden.runtime import connect, connect_async

from ...harness.processes import eventually

# Chrome lets one page change its URL 200 times in ten seconds.
FLOOD = "for (let n = 0; n < %d; n++) history.replaceState(0, '', '#' + n + 'x'.repeat(%d))"


@pytest.mark.parametrize("kind", ["runtime", "client"])
def test_a_subscriber_hears_of_its_sessions_tabs_dialogs_downloads_and_crashes(rt, daemon, site, name, kind):
    caller = rt if kind == "runtime" else connect(daemon.url, daemon.token)
    session, file = caller.session(name), site.raw("data", {"Content-Disposition": "attachment"})
    with session.events() as events:
        caller.session("other").navigate("about:blank")
        tab = session.navigate(site.page(f"<button onclick=alert(1)>Ask</button><a href={file}>Get</a>"))["tabId"]
        session.click("button")
        session.dialog(True)
        path = session.download(selector="a")["path"]
        with pytest.raises(Exception, match="crashed"):
            session.cdp("Page.crash")
        session.close()
        heard = [events.get(5000) for _ in range(8)]
        assert events.get(50) is None
    assert [(event["event"], event.get("state")) for event in heard] == [
        ("tab", "opened"),
        ("tab", "navigated"),
        ("dialog", "opened"),
        ("dialog", "closed"),
        ("download", "started"),
        ("download", "finished"),
        ("crash", None),
        ("tab", "closed"),
    ]
    assert ({(event["session"], event["tabId"]) for event in heard}, heard[5]["path"]) == ({(name, tab)}, path)
    jsonschema.validate(heard[2], protocol_schema())
    if kind == "client":
        caller.close()


def test_events_can_be_awaited(daemon, name):
    async def main():
        async with connect_async(daemon.url, daemon.token) as client, client.session(name).events() as events:
            await client.session(name).navigate("about:blank")
            async for event in events:
                return event["state"]

    assert asyncio.run(main()) == "opened"


def test_an_embedded_reader_that_falls_behind_is_told_how_much_it_missed(session, site):
    tabs = [session.navigate(site.page(""), new_tab=True)["tabId"] for _ in range(8)]
    with session.events() as events:
        for tab in tabs:
            session.evaluate(FLOOD % (150, 1), tab_id=tab)
            session.wait(url="#149x", tab_id=tab)
    heard = list(events)
    assert (heard[0]["event"], heard[0]["count"], len(heard), heard[-1]["url"][-5:]) == ("dropped", 200, 1001, "#149x")


def test_a_client_that_stops_reading_costs_bounded_memory_and_delays_no_one(daemon, http, site, name):
    session = http.session(name)
    session.navigate(site.page(""))
    process = psutil.Process(daemon.process.pid)
    with socket.create_connection(("127.0.0.1", daemon.port)) as sock, daemon.socket(sock=sock, max_queue=1) as ws:
        ws.send(json.dumps({"subscribe": name, "id": 1}))
        assert json.loads(ws.recv(5))["result"] == {"subscribed": True}
        session.evaluate(FLOOD % (100, 100_000))
        before = process.memory_info().rss
        for _ in range(8):
            session.navigate(site.page(""), new_tab=True)
            session.evaluate(FLOOD % (100, 100_000), timeout_ms=20_000)
        assert process.memory_info().rss - before < 50 << 20
        last = eventually(lambda: (event := json.loads(ws.recv(10)))["event"] == "dropped" and event)
        assert last["count"] > 500


def test_async_events_that_were_never_entered_raise_and_do_not_wait_for_ever():
    async def main():
        await asyncio.wait_for(anext(connect_async(start=False).session("a").events()), 2)

    with pytest.raises(RuntimeError, match="async with"):
        asyncio.run(main())

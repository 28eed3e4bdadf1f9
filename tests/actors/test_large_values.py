"""Large values are handled in slices, so that they are right and other sessions' deadlines hold."""

import json
import time
import urllib.request

import gevent
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.actors.core import pacing
from tabwarden.protocol import faults, large
from tabwarden.protocol.wire import decode_loosely

from ..harness.hangs import hang_until_deadline

TEXTS = st.text(st.sampled_from('ud8ab"\\,]}é😀\n'), max_size=150) | st.text(st.characters(), max_size=20)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**15), 10**15) | st.floats(-1e9, 1e9) | TEXTS,
    lambda inner: st.lists(inner, max_size=12) | st.dictionaries(TEXTS, inner, max_size=6),
)


@given(VALUES, st.booleans())
def test_slices_give_what_one_call_gives(value, escaped):
    raw = json.dumps({"kept": value, "plain": value}, separators=(",", ":"))
    expected = decode_loosely(raw.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large, "SLICE", 64)
        decoded = large.decode_in_slices(raw.encode() if escaped else orjson.dumps(expected), large.no_pause, ("kept",))
        assert large.decode_texts(decoded) == expected
        assert orjson.loads(b"".join(large.encode_in_slices(decoded))) == expected


def shouted(value):
    if isinstance(value, dict):
        return {shouted(key): shouted(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(shouted, value))
    return value + "!" if isinstance(value, str) else value


@given(VALUES)
def test_a_change_in_slices_gives_what_a_change_of_the_whole_gives(value):
    whole = decode_loosely(json.dumps([value, {}, {"a": value}]).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large, "SLICE", 64)
        changed = large.rewritten(large.JsonText(memoryview(orjson.dumps(whole))), shouted, large.no_pause)
    assert orjson.loads(changed.data) == shouted(whole)


def test_a_large_value_arrives_whole_on_every_way(way, name, site):
    session = way.session(name)
    session.navigate(site.page(""))
    code = "({rows: Array.from({length: 30000}, (_, id) => ({id, text: 'é😀' + '\\ud83d'}))})"
    expected = {"rows": [{"id": index, "text": "é😀\ufffd"} for index in range(30000)]}
    assert session.evaluate(code) == expected
    steps = [{"action": "evaluate", "args": {"code": each}} for each in (code, "throw 1")]
    with pytest.raises(faults.EvaluationFailed) as caught:
        session.batch(steps)
    assert caught.value.details["results"][0]["value"] == expected


ROWS = "<table id=t></table><script>t.innerHTML = Array.from({length: %d}, (_, i) => `<tr><td>Row ${i}<td><a href=#${i}>Open ${i}</a>`).join('')</script>"
REVERSE = "<button onclick='t.append(...[...t.rows].reverse())'>Reverse</button>"
RECORDS = "Array.from({length: 400000}, (_, id) => ({id, name: 'n' + id, tags: [id]}))"
HEAVY = {
    "records": ("", "evaluate", {"code": RECORDS}),
    "ax tree": (ROWS % 3000, "snapshot", {"source": "ax"}),
    "diff": (REVERSE + ROWS % 15000, "click", {"selector": "button", "observe": True}),
}


@pytest.mark.parametrize("work", HEAVY)
def test_a_deadline_holds_beside_another_sessions_large_result(daemon, http, site, background, work):
    body, action, args = HEAVY[work]
    waiter = http.session("waiter")
    waiter.navigate(site.cross_site(""))
    http.session("heavy").navigate(site.page(body))

    def fetch_unparsed():
        # Decoding it here would hold up the thread that measures.
        request = {"session": "heavy", "action": action, "args": args, "timeoutMs": 100_000}
        post = urllib.request.Request(daemon.url + "/command", json.dumps(request).encode(), daemon.headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(post) as response:
            return response.read()

    working, lateness = background(fetch_unparsed), []
    while not working.done():
        lateness.append(hang_until_deadline(waiter, "new Promise(() => {})", timeout_ms=40)[1])
        time.sleep(0.005)
    assert b'"result"' in working.result()[:30]
    assert max(lateness) < 200


def test_a_child_process_keeps_deadlines_while_the_host_holds_its_interpreter(own_runtime, site, background):
    session = own_runtime(child_process=True).session("a")
    session.navigate(site.page(""))
    began = time.time()
    running = background(session.evaluate, "for (;;) window.last = Date.now()", timeout_ms=400)
    time.sleep(0.1)
    while time.time() - began < 1.5:
        sum(range(60_000_000))  # One call in C, which no other thread of this process can interrupt.
    assert running.exception().details["reason"] == "deadline"
    assert session.evaluate("last") / 1000 - began < 0.9


def test_paced_work_lets_a_timer_that_is_due_run_at_its_next_pause():
    steps, seen = [], []
    timer = gevent.spawn_later(0.001, lambda: seen.append(len(steps)))
    for step in pacing.paced(range(20)):
        steps.append(step)
        time.sleep(0.003)
    timer.join()
    assert seen[0] <= 2

"""The shapes of the act routes, for every kind."""

import pytest

from ...harness.transports import fetch

PAGE = """<title>Act</title><form onsubmit="event.preventDefault(); window.sent = true"><input id=note aria-label=Note></form>
<button id=one>Same</button><button id=two>Same</button><select id=size aria-label=Size><option>S<option>L</select><input id=box type=checkbox aria-label=Box>
<p id=card draggable=true>Card</p><button id=bin ondragover=event.preventDefault() ondrop="window.dropped = true">Bin</button>
<div style=height:3000px></div><button id=low>Low</button>"""
KINDS = [
    ({"kind": "evaluate", "fn": "() => 1 + 1"}, {"result": 2}, "true"),
    ({"kind": "evaluate", "fn": "(el) => el.id", "ref": "ref=e3"}, {"result": "two"}, "true"),
    ({"kind": "click", "ref": "e3", "modifiers": ["ControlOrMeta"], "unknown": 1}, {}, "got[0].id === 'two'"),
    (
        {"kind": "click", "selector": "#one", "doubleClick": True, "button": "left"},
        {},
        "got.at(-1).type === 'dblclick'",
    ),
    ({"kind": "type", "ref": "@e1", "text": "hi", "submit": True}, {}, "note.value === 'hi' && sent"),
    ({"kind": "type", "ref": "e1", "text": "hi", "slowly": True}, {}, "got.length === 2 && note.value === 'hi'"),
    ({"kind": "press", "key": "Tab"}, {}, "document.activeElement === note"),
    ({"kind": "hover", "ref": "e2"}, {}, "one.matches(':hover')"),
    ({"kind": "scrollIntoView", "ref": "e8"}, {}, "scrollY > 2000"),
    ({"kind": "drag", "startRef": "e6", "endRef": "e7"}, {}, "dropped"),
    ({"kind": "select", "ref": "e4", "values": ["L"]}, {}, "size.value === 'L'"),
    (
        {
            "kind": "fill",
            "fields": [{"ref": "e1", "type": "text", "value": 7}, {"ref": "e5", "type": "checkbox", "value": True}],
        },
        {},
        "note.value === '7' && box.checked",
    ),
    ({"kind": "resize", "width": 400, "height": 300}, {}, "innerWidth === 400"),
    (
        {
            "kind": "wait",
            "timeMs": 20,
            "text": "Card",
            "textGone": "Nope",
            "selector": "#low",
            "url": "**/p*",
            "loadState": "load",
            "fn": "() => true",
        },
        {},
        "true",
    ),
    (
        {
            "kind": "batch",
            "actions": [{"kind": "type", "ref": "e1", "text": "a", "submit": True}, {"kind": "evaluate", "fn": "sent"}],
        },
        {"result": [{"ok": True}, {"ok": True, "result": True}]},
        "true",
    ),
]


@pytest.fixture
def opened(daemon, site):
    url = site.page(PAGE)
    status, reply = fetch(daemon, "POST", "/navigate", {"url": url})
    assert (status, reply) == (200, {"ok": True, "targetId": reply["targetId"], "url": url})
    fetch(daemon, "GET", "/snapshot")
    return reply


@pytest.mark.parametrize(("body", "extra", "effect"), KINDS, ids=[body["kind"] for body, _, _ in KINDS])
def test_each_kind_has_its_effect_and_its_reply(daemon, http, opened, body, extra, effect):
    assert fetch(daemon, "POST", "/act", body | {"targetId": opened["targetId"], "timeoutMs": 5000}) == (
        200,
        opened | extra,
    )
    assert http.session("default").evaluate(effect) is True


def test_snapshot_writes_refs_in_brackets_and_lists_them(daemon, opened):
    reply = fetch(daemon, "GET", f"/snapshot?interactive=true&targetId={opened['targetId']}")[1]
    assert reply | {"snapshot": 0, "refs": 0} == opened | {"format": "ai", "snapshot": 0, "truncated": False, "refs": 0}
    assert '\nbutton "Same" [ref=e2]\n' in reply["snapshot"]
    assert [reply["refs"][ref] for ref in ("e2", "e3")] == [
        {"role": "button", "name": "Same", "nth": nth} for nth in (0, 1)
    ]
    assert fetch(daemon, "GET", "/snapshot?maxChars=60")[1]["truncated"] is True
    assert list(fetch(daemon, "GET", "/snapshot?selector=%23low")[1]["refs"]) == ["e8"]


def test_tabs_are_listed_opened_and_closed_within_their_session(daemon, opened, site):
    second = fetch(daemon, "POST", "/tabs/open", {"url": site.page("<title>Two</title>")})[1]
    assert second.keys() == {"targetId", "title", "url"}
    assert fetch(daemon, "POST", "/act", {"kind": "close", "targetId": opened["targetId"]}) == (200, opened)
    assert fetch(daemon, "GET", "/tabs") == (200, {"running": True, "tabs": [second]})
    assert fetch(daemon, "GET", "/tabs?session=other")[1]["tabs"] == []


def test_faults_are_a_message_and_a_code_with_their_status(daemon, opened):
    for body, status, code in [
        ({"kind": "fly"}, 400, "invalid_request"),
        ([], 400, "invalid_request"),
        ({"kind": "click"}, 400, "invalid_args"),
        ({"kind": "click", "ref": "#one"}, 400, "invalid_args"),
        ({"kind": "click", "ref": "e99"}, 409, "stale_ref"),
        ({"kind": "wait", "text": "Never", "timeoutMs": 200}, 408, "wait_timeout"),
        ({"kind": "evaluate", "fn": "() => { for(;;); }", "timeoutMs": 200}, 504, "outcome_unknown"),
    ]:
        got, reply = fetch(daemon, "POST", "/act", body)
        assert (got, reply["code"], type(reply["error"])) == (status, code, str)
    got, reply = fetch(daemon, "POST", "/act", {"kind": "close"}, {})
    assert (got, reply["code"]) == (401, "unauthorized")

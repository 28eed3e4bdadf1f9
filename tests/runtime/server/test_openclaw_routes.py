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
    (
        {"kind": "type", "ref": "e1", "text": "hi", "slowly": True},
        {},
        "got.filter((e) => e.type === 'input').length === 2 && note.value === 'hi'",
    ),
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
        {"results": [{"ok": True}, {"ok": True, "result": True}], "skipped": 0},
        "true",
    ),
    (
        {"kind": "click", "ref": "", "selector": "#one", "button": " ", "doubleClick": "false"},
        {},
        "got[0].id === 'one'",
    ),
    ({"kind": "wait", "timeMs": "5", "text": "", "textGone": "", "url": "", "fn": "", "loadState": ""}, {}, "true"),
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


def act(daemon, **body):
    status, reply = fetch(daemon, "POST", "/act", body)
    assert status == 200, reply
    return reply


def note(text):
    return {"kind": "evaluate", "fn": f"() => {{ note.value += '{text}' }}"}


def test_a_batch_answers_for_each_act_and_stops_at_an_error_unless_told_otherwise(daemon, http, opened):
    actions = [
        note("a"),
        {"kind": "click", "selector": "#none", "timeoutMs": 200},
        {"kind": "batch", "actions": [note("b")]},
    ]
    reply = act(daemon, kind="batch", actions=actions)
    assert ([each["ok"] for each in reply["results"]], reply["skipped"]) == ([True, False], 1)
    assert "#none" in reply["results"][1]["error"]
    reply = act(daemon, kind="batch", actions=actions, stopOnError=False)
    assert [each["ok"] for each in reply["results"]] == [True, False, True]
    for mistake in ([{"kind": "click", "ref": "e2", "button": "top"}], [note("y")] * 100):
        assert fetch(daemon, "POST", "/act", {"kind": "batch", "actions": [note("x"), *mistake]})[0] == 400
    slow = [{"kind": "wait", "timeMs": 5000}, note("z")]
    assert act(daemon, kind="batch", actions=slow, stopOnError=False, timeoutMs=200)["skipped"] == 1
    assert http.session("default").evaluate("note.value") == "aab"


def test_a_batch_that_closes_its_tab_does_not_go_on_in_another(daemon, http, opened, site):
    fetch(daemon, "POST", "/tabs/open", {"url": site.page(PAGE)})
    reply = act(daemon, kind="batch", actions=[{"kind": "close"}, note("a")])
    assert [each.get("code") for each in reply["results"]] == [None, "tab_missing"]


def test_points_inserted_text_and_delays_reach_the_page(daemon, http, opened):
    page = http.session("default")
    x, y = page.evaluate("""window.at = {};
        for (const type of ['mouseover', 'mousedown', 'mouseup', 'keydown', 'keyup'])
          addEventListener(type, () => at[type] = performance.now());
        [note.offsetLeft + 5, note.offsetTop + 5]""")
    act(daemon, kind="clickCoords", x=x, y=y)
    act(daemon, kind="insertText", text=" é ")
    assert page.evaluate("[note.value, 'keydown' in at]") == [" é ", False]
    for body, first, second in [
        ({"kind": "click", "ref": "e2"}, "mouseover", "mousedown"),
        ({"kind": "clickCoords", "x": x, "y": y}, "mousedown", "mouseup"),
        ({"kind": "press", "key": "Control+a"}, "keydown", "keyup"),
    ]:
        act(daemon, **body, delayMs=150)
        assert page.evaluate(f"at.{second} - at.{first}") > 140
    cut_short = {"kind": "press", "key": "Shift", "delayMs": 5000, "timeoutMs": 500}
    assert fetch(daemon, "POST", "/act", cut_short)[0] != 200
    assert page.evaluate("at.keyup > at.keydown")


def test_the_beginning_of_an_id_names_a_tab(daemon, opened):
    assert act(daemon, kind="hover", ref="e2", targetId=opened["targetId"][:4].lower()) == opened
    assert act(daemon, kind="hover", ref="e2", targetId="") == opened
    assert fetch(daemon, "GET", "/snapshot?targetId=zz")[1]["code"] == "tab_missing"


def test_a_dialog_is_reported_and_answered_before_or_after_it_opens(daemon, http, opened):
    page = http.session("default")
    page.evaluate("one.onclick = () => { note.value = prompt('Name?', 'Bo') }; 0")
    reply = act(daemon, kind="click", ref="e2")
    (pending,) = reply["browserState"]["dialogs"]["pending"]
    assert (reply["ok"], reply["blockedByDialog"], pending["message"], pending["defaultValue"]) == (
        True,
        True,
        "Name?",
        "Bo",
    )
    for blocked in (act(daemon, kind="click", ref="e3"), fetch(daemon, "GET", "/snapshot")[1]):
        assert (blocked["ok"], blocked["browserState"]) == (False, reply["browserState"])
    assert fetch(daemon, "POST", "/hooks/dialog", {"accept": True, "dialogId": "d7"})[1]["code"] == "no_dialog"
    answer = {"accept": True, "promptText": "Al"}
    assert fetch(daemon, "POST", "/hooks/dialog", answer | {"dialogId": pending["id"]}) == (200, {"ok": True})
    assert page.evaluate("note.value") == "Al"
    for name in ("Replaced", "Cy"):
        assert fetch(daemon, "POST", "/hooks/dialog", answer | {"promptText": name}) == (200, {"ok": True})
    assert act(daemon, kind="click", ref="e2") == opened
    assert page.evaluate("note.value") == "Cy"
    assert act(daemon, kind="click", ref="e2")["blockedByDialog"]


def test_a_snapshot_option_is_honoured_or_refused(daemon, opened, site):
    fetch(daemon, "POST", "/navigate", {"url": site.page("<p>Words</p><nav aria-label=Top><a href=/x>Deep</a></nav>")})

    def text(query):
        return fetch(daemon, "GET", f"/snapshot?{query}")[1]["snapshot"]

    assert ("Words" in text("format=ai&refs=aria&compact=true&labels=false"), "Words" in text("mode=efficient")) == (
        True,
        False,
    )
    assert ("Deep" in text("depth=1"), "Deep" in text("depth=0")) == (True, False)
    for query in ("format=aria", "labels=1", "urls=true", "frame=iframe", "limit=5", "interactive=maybe", "depth=-1"):
        status, reply = fetch(daemon, "GET", f"/snapshot?{query}")
        assert (status >= 400, reply["details"]["field"]) == (True, query.partition("=")[0])

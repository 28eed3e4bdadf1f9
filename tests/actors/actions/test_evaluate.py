import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tabwarden.protocol import faults

from ...harness.hangs import HANGS, form_page, hang_until_deadline, survive
from ...harness.pages import clicks, look, ref, refs

FORMS = [
    ("1 + 1", 2),
    ("{a: 1, b: [2]}", {"a": 1, "b": [2]}),
    ("{}", {}),
    ("const a = 2; a * 3", 6),
    ("const a = 2\na * 3 // six", 6),
    ("let a = 1; return a + 1", 2),
    ("if (1) return 'early'; 'late'", "early"),
    ("if (0) { 'yes' } else if (0) 'maybe'; else { 'no' }", "no"),
    ("try { JSON.parse('{') } catch (e) { e.name } finally { 3 }", "SyntaxError"),
    ("const a = 1;", None),
    ("() => 5", 5),
    ("(async () => await 6);", 6),
    ("function () { return 7 }", 7),
    ("async function named() { return await 8 }", 8),
    ("function twice(n) { return n * 2 }\ntwice(4.5)", 9),
    ("(() => 10)()", 10),
    ("await Promise.resolve(11)", 11),
    ("const a = await 5, b = await 7; a + b", 12),
    ("let n = 0; for await (const x of [6, 7]) n += x; n", 13),
    ("new Promise((done) => setTimeout(done, 5, 14))", 14),
    ("'é🙂'; `}${'한'}`", "}한"),
    ("/* } */ const el = 15; el", 15),
    ("const library = [" + "1," * 20_000 + "]; library.length", 20_000),
]
DESCRIBED = [
    ("undefined", None),
    ("[NaN, -Infinity, 2n ** 70n, -0]", ["NaN", "-Infinity", "1180591620717411303424n", 0]),
    (
        "({f: function named() {}, s: Symbol('x'), u: undefined})",
        {"f": "[Function named]", "s": "Symbol(x)", "u": None},
    ),
    ("window.alert", "[Function alert]"),
    (
        "const a = {b: {}}; a.b.a = a; a.twice = [a.b.c = {}, a.b.c]; a",
        {"b": {"a": "[Circular]", "c": {}}, "twice": [{}, {}]},
    ),
    ("[new Map([[1, 2]]), new Set([3]), new Uint8Array(2)]", [[[1, 2]], [3], [0, 0]]),
    ("[new Date(0), /a/g, new TypeError('no')]", ["1970-01-01T00:00:00.000Z", "/a/g", "[TypeError: no]"]),
    ("[document.querySelectorAll('p'), document, window]", [["[Element <p#one>]"], "[HTMLDocument]", "[Window]"]),
    ("({get bad() { throw 'x' }})", "[Unreadable: x]"),
    ("JSON.parse('{\"__proto__\": 1}')", {"__proto__": 1}),
    ("['\\ud83d', '\\\\ud83d', {'\\udc00': '🙂'}]", ["\ufffd", "\\ud83d", {"\ufffd": "🙂"}]),
]


@pytest.fixture(scope="module")
def _library_runtime():
    from tabwarden.runtime import Runtime

    with Runtime(engine="playwright") as runtime:
        yield runtime


@pytest.fixture(params=["cdp", "playwright"])
def engine(request, site, name):
    runtime = request.getfixturevalue("rt" if request.param == "cdp" else "_library_runtime")
    with runtime.session(name) as session:
        session.navigate(site.page("<p id=one>One</p><script>var own = 'page world'</script>"))
        assert session.call("evaluate", {"code": "own"}) == {"value": "page world", "engine": request.param}
        yield session


def test_code_may_be_an_expression_statements_or_a_function(engine):
    assert [engine.evaluate(code) for code, _ in FORMS] == [value for _, value in FORMS]


def test_a_value_that_json_cannot_hold_is_described(engine):
    assert [engine.evaluate(code) for code, _ in DESCRIBED] == [value for _, value in DESCRIBED]
    assert "[Nested too deeply]" in json.dumps(engine.evaluate("let a = []; for (let i = 0; i < 5000; i++) a = [a]; a"))


def test_the_element_is_the_functions_argument_and_el_otherwise(engine):
    for code in ("el.id", "node => node.id", "function (node) { return node.id }", "await 1; return el.id"):
        assert engine.evaluate(code, "p") == "one"
    assert engine.evaluate("typeof el") == "undefined"


def test_code_that_throws_runs_once_and_says_why(engine):
    for code, message in [
        ("window.runs = (window.runs ?? 0) + 1; JSON.parse('{')", "SyntaxError"),
        ("await Promise.reject(new RangeError('late'))", "RangeError: late"),
        ("throw {why: 1}", '{"why":1}'),
        ("window.runs = 9; 1 +* 2", "SyntaxError"),
    ]:
        with pytest.raises(faults.EvaluationFailed) as caught:
            engine.evaluate(code)
        assert message in caught.value.message
    assert engine.evaluate("runs") == 1


def test_a_navigation_under_the_code_is_a_fault_and_the_code_is_not_sent_again(engine, site, name):
    with pytest.raises(faults.EvaluationFailed, match="navigated"):
        engine.evaluate(f"await fetch('/ok?once-{name}'); location = '/ok'; await new Promise(() => {{}})")
    assert engine.evaluate("location.pathname") == "/ok"
    assert len(site.asked_for(f"once-{name}")) == 1


def test_evaluate_works_whatever_the_pages_policy(engine, site):
    policy = {"Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'"}
    engine.navigate(site.raw("<p>Strict</p>", policy))
    assert engine.evaluate("const p = await document.querySelector('p'); p.textContent") == "Strict"
    assert engine.evaluate("el.textContent", "p") == "Strict"


def test_json_values_come_back_as_they_went(session, show):
    show("")
    scalars = st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e15, 1e15) | st.text()

    @settings(max_examples=150)
    @given(st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=15))
    def round_trip(value):
        assert session.evaluate(f"JSON.parse({json.dumps(json.dumps(value))})") == value

    round_trip()


def test_a_result_over_the_limit_is_refused(session, show):
    show("")
    for code in ("'x'.repeat(40e6)", "'한'.repeat(12e6)", "new Array(1e9)"):
        with pytest.raises(faults.ResultTooLarge):
            session.evaluate(code)


def test_an_ax_snapshot_has_the_same_refs_and_gives_node_ids(session, show):
    show("<h1>Title</h1><button id=a>Same</button><button id=b>Same</button><input type=password value=hunter2>")
    ours, theirs = look(session), session.snapshot(source="ax")
    assert refs(theirs["tree"], 'button "Same"') == refs(ours, 'button "Same"')
    assert 'heading "Title"' in theirs["tree"]
    assert 'value="••••"' in theirs["tree"]
    second = theirs["refs"][refs(ours, 'button "Same"')[1][1:]]
    assert (second["role"], second["name"], second["nth"]) == ("button", "Same", 1)
    assert session.evaluate("el.id", backend_dom_node_id=second["backendDOMNodeId"]) == "b"
    with pytest.raises(faults.ElementMissing):
        session.evaluate("el.id", backend_dom_node_id=2**30)


def test_duplicates_that_the_ax_tree_reorders_are_not_mixed_up(session, show):
    show("<div role=group aria-owns='b a'></div><button id=a>Same</button><button id=b>Same</button>")
    theirs = session.snapshot(source="ax")
    assert [session.evaluate("el.id", each) for each in refs(theirs["tree"], 'button "Same"')] == ["b", "a"]


@pytest.mark.parametrize(
    ("method", "how", "reason"),
    [
        ("DOM.describeNode", "fail", "no_node_id"),
        ("Target.attachToTarget", "fail", "attach_failed"),
        ("Target.attachToTarget", "drop", "attach_failed"),
    ],
)
def test_element_evaluate_falls_back_and_a_hang_there_leaves_the_tab_usable(
    rt, session, site, tamper, method, how, reason
):
    session.navigate(form_page(site))
    tree = look(session)
    send, far = ref(tree, 'button "Send"'), ref(tree, 'button "Far"')
    session.fill("#note", "typed")
    series = f'tabwarden_evaluate_fallbacks_total{{reason="{reason}"}}'
    before = rt.metrics().get(series, 0)
    getattr(tamper, how)(method)
    for target, expected in ((send, "send"), (far, "far")):
        result = session.call("evaluate", {"code": "el.id", "selector": target}, timeout_ms=2000)
        assert result == {"value": expected, "engine": "playwright"}
    assert hang_until_deadline(session, "window.began = true; for(;;);", send, timeout_ms=800)[1] < 200
    assert rt.metrics()[series] == before + 3
    session.click(send, timeout_ms=5000)
    tamper.clear()
    assert session.evaluate("[began, note.value]") == [True, "typed"]
    assert clicks(session) == ["send"]


def test_a_short_deadline_is_not_halved_for_a_fallback_that_could_not_use_it(rt, session, show, tamper):
    show("")
    series = 'tabwarden_evaluate_fallbacks_total{reason="attach_failed"}'
    before = rt.metrics().get(series, 0)
    tamper.drop("Target.attachToTarget")
    hang_until_deadline(session, "1", timeout_ms=250)
    assert rt.metrics().get(series, 0) == before


def test_the_fallback_never_takes_a_look_alike(session, show, tamper):
    show("<button id=a>Same</button><button id=b>Same</button>")
    first, second = refs(look(session), 'button "Same"')
    session.evaluate("a.before(b); a.remove()")
    tamper.fail("DOM.describeNode")
    assert session.evaluate("el.id", second) == "b"
    with pytest.raises(faults.StaleRef):
        session.evaluate("el.id", first)


@pytest.mark.parametrize("kind", ["loop", "never settles", "loop in an interval", "dialog", "loop in an iframe"])
def test_the_playwright_engine_survives_hangs(_library_runtime, site, name, kind):
    with _library_runtime.session(name) as session:
        assert survive(session, form_page(site), HANGS[kind])[0] < 200


def test_the_cdp_engine_never_falls_back(own_runtime, site, tamper):
    session = own_runtime(engine="cdp").session()
    session.navigate(site.page("<p>"))
    tamper.fail("DOM.describeNode")
    with pytest.raises(faults.EvaluationFailed, match="no fallback"):
        session.evaluate("window.ran = true", "p")
    assert session.evaluate("window.ran") is None


def test_evaluate_enabled_gates_every_way_to_run_script(own_runtime, site):
    session = own_runtime(evaluate_enabled=False).session()
    session.navigate(site.page("<button onclick=this.remove()>Works</button>"))
    for action, args in [
        ("evaluate", {"code": "1"}),
        ("wait", {"expression": "true"}),
        ("cdp", {"method": "Page.getLayoutMetrics"}),
        (
            "batch",
            {
                "steps": [
                    {"action": "click", "args": {"selector": "button"}},
                    {"action": "evaluate", "args": {"code": "1"}},
                ]
            },
        ),
        ("configure", {"initScripts": ["1"]}),
    ]:
        with pytest.raises(faults.EvaluateDisabled):
            session.call(action, args)
    with pytest.raises(faults.UrlBlocked):
        session.navigate("javascript:1")
    session.click(ref(look(session), 'button "Works"'))


def test_args_reach_the_script_as_values(session, show):
    show("<p id=p>Text</p>")
    values = ["'); throw 1; ('\u2028", {"__proto__": [1.5, None]}]
    assert session.evaluate("(text, record) => [text, record]", args=values) == values
    assert session.evaluate("(el, end) => el.textContent + end", "#p", args=["!"]) == "Text!"
    assert session.evaluate("const [a, b] = args; a + b", args=[1, 2]) == 3

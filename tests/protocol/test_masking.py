"""Passwords are masked in every encoding and however they were typed, and common words are left alone."""

import base64
import html
import itertools
import json
import time
from urllib.parse import quote, quote_plus, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.protocol import faults
from tabwarden.protocol.catalogue.read import Evaluate, ReadPage
from tabwarden.protocol.catalogue.state import Console
from tabwarden.protocol.large import JsonText, decode_texts
from tabwarden.protocol.masking import MASK, Masker
from tabwarden.protocol.passwords import SecretText

ECHO = "<input id=p type=password onchange='location.hash = `x=` + value; console.log(value)'><input id=other>"


def knowing(*passwords):
    secrets = Masker()
    for password in passwords:
        secrets.add(password)
    return secrets


def keys(names):
    return [{"action": "send_keys", "args": {"keys": name}} for name in names.split()]


def held(names):
    return [{"action": "keyboard", "args": {"cmd": cmd, "key": key}} for key in names.split() for cmd in ("down", "up")]


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("steps", [keys("h u n x Backspace KeyT e r Digit2"), held("h u n t e r 2")])
def test_a_password_that_is_typed_key_by_key_is_masked(session, show, steps, batched):
    show(ECHO)
    session.focus("#p")
    for step in [{"action": "batch", "args": {"steps": steps}}] if batched else steps:
        session.call(step["action"], step["args"])
        session.evaluate("0")
    session.focus("#other")
    assert session.evaluate("location.hash") == "#x=hunter2"
    assert session.list_tabs()["tabs"][0]["url"].endswith(f"#x={MASK}")
    assert [message["text"] for message in session.console(level="log")["messages"]] == [MASK]


def test_a_second_try_after_the_page_has_emptied_the_field_is_masked_too(session, show):
    show("<input id=p type=password onkeyup='if (event.key == `Enter`) { console.log(value); value = `` }'>")
    session.focus("#p")
    for step in keys("f i r s t 1 Enter s e c o n d 2 Enter"):
        session.call(step["action"], step["args"])
    assert [message["text"] for message in session.console(level="log")["messages"]] == [MASK, MASK]


@pytest.mark.parametrize("charset", ["utf-8", "windows-1252"])
def test_a_password_is_masked_in_titles_and_links_after_a_get_form(session, site, charset):
    headers = {"Content-Type": f"text/html; charset={charset}"}
    after = site.raw("<a href=#top>Top</a>", headers)
    session.navigate(site.raw(f"<form action={after}><input id=p name=x type=password></form>", headers))
    session.fill("#p", "zebra&é (한)~quartz")
    seen = [session.send_keys("Enter", observe=True), session.list_tabs(), session.history(), session.read_page()]
    assert f"?x={MASK}#top)" in seen[-1]["markdown"]
    assert "quartz" in site.asked_for("zebra")[-1]["path"]
    session.evaluate("document.title = 'Hello ' + 'zebra&é (한)~quartz'")
    assert session.get(property="title")["value"] == session.snapshot()["title"] == f"Hello {MASK}"
    assert "zebra" not in str(seen)
    assert "quartz" not in str(seen)


def test_the_password_of_a_url_is_masked(session, site):
    url = site.page("<a href=/ok>Here</a> <a href=http://bob:other@127.0.0.1/>There</a>").replace("//", "//ada:opal@")
    seen = [session.navigate(url), session.list_tabs(), session.history(), session.read_page(), session.snapshot()]
    with pytest.raises(faults.UrlBlocked) as caught:
        session.navigate("ftp://ada:opal@127.0.0.1/")
    assert f"//bob:{MASK}@" in seen[3]["markdown"]
    assert "opal" not in str([*seen, caught.value.to_wire()])


def test_a_common_word_is_masked_only_where_it_is_the_password(session, show, site):
    show("<input type=password>")
    session.fill("input", "admin")
    page = site.page("<title>admin area</title><a href=#top>The admin</a>", suffix="/admin")
    result = session.navigate(page + "?role=admin&password=admin")
    assert (result["url"], result["title"]) == (f"{page}?role=admin&password={MASK}", "admin area")
    assert session.read_page()["markdown"] == f"[The admin]({page}?role=admin&password={MASK}#top)"


@pytest.mark.parametrize("steps", [[{"action": "key_type", "args": {"text": "admin"}}], keys("a d m i n"), []])
def test_a_common_word_is_masked_under_the_name_of_its_own_field(session, show, steps):
    show("<form action=/ok><input type=hidden name=role value=admin><input id=p name=user[x] type=password></form>")
    session.fill("#p", "" if steps else "admin")
    for step in steps:
        session.call(step["action"], step["args"])
    assert session.send_keys("Enter")["navigation"]["url"].endswith(f"?role=admin&user%5Bx%5D={MASK}")


ENCODINGS = [
    str,
    quote,
    quote_plus,
    html.escape,
    lambda text: quote(quote_plus(text)),
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
]


@given(
    st.text("ab1 &%+\\\"'<é한🙂/=", min_size=2, max_size=20).map("K{}Z".format),
    st.sampled_from(ENCODINGS),
    st.integers(2000, 2100),
    st.integers(2000, 2200),
)
def test_no_encoding_place_or_cut_shows_a_part_of_a_password(password, encoding, place, cut):
    secrets, text = knowing(password), "." * place + encoding(password) + "," * 3000
    assert secrets.mask({"message": text}) == {"message": "." * place + MASK + "," * 3000}
    assert set(secrets.mask_start(text, cut)) <= {".", ",", MASK[0]}


@pytest.mark.parametrize(
    ("action", "make"),
    [
        (ReadPage(), lambda: {"markdown": "the hunt for x=hunter2 " * 50_000 + "plain text " * 2_000_000}),
        (Console(), lambda: {"messages": [{"level": "log", "text": "hunter2"}] * 200_000}),
    ],
)
def test_a_large_result_is_masked_in_short_steps(action, make):
    result, times = make(), [time.thread_time()]
    masked = knowing("hunter2").mask_outcome(action, result, lambda: times.append(time.thread_time()))
    steps = sorted(later - earlier for earlier, later in itertools.pairwise(times))
    assert "hunter2" not in str(masked)
    assert len(steps) > 1000
    # The slowest few may hold a run of the garbage collector.
    assert steps[-len(steps) // 200] < 0.003


def test_a_value_that_was_not_decoded_passes_through():
    result = {"value": JsonText(memoryview(b'["hunter2"]')), "engine": "cdp"}
    assert knowing("hunter2").mask_outcome(Evaluate("0"), result, lambda: None) is result


def test_a_password_is_known_when_one_command_tabs_into_its_field(session, show, site):
    show(f"<form action={site.page('')}><input name=u><input name=x type=password><button>Go</button></form>")
    session.send_keys("a d a Tab z 9 q 7 k 2 w Enter", selector="[name=u]")
    assert session.wait(url="u=ada")["url"].endswith("?u=ada&x=••••")


def having_typed(text, **options):
    masker = Masker()
    masker.used.add("name", SecretText(text, (), **options))
    return masker


SECRETS = st.text("ab1 &%+\\\"'<é한🙂/=?>", min_size=4, max_size=20).map("K{}Z".format)


@given(SECRETS, st.sampled_from([*ENCODINGS, lambda text: json.dumps(json.dumps(text))[3:-3]]), st.integers(2000, 2100))
def test_a_named_secret_is_masked_in_any_part_of_a_result(secret, encoding, place):
    text, masked = "." * place + encoding(secret) + ",", "." * place + MASK + ","
    result = {"value": [text], "element": {"name": text}}
    shown = having_typed(secret).mask_outcome(Evaluate("0"), result, lambda: None)
    assert shown == {"value": [masked], "element": {"name": masked}}


@given(
    SECRETS,
    st.integers(0, 5),
    st.sampled_from([str, lambda text: json.dumps(text, ensure_ascii=False)]),
    st.sampled_from([base64.b64encode, base64.urlsafe_b64encode]),
    st.sampled_from([str, quote_plus]),
)
def test_a_named_secret_is_masked_at_any_place_in_base64(secret, place, inner, encode, outer):
    text = outer(encode(("." * place + inner(secret) + "...").encode()).decode())
    before, mask, after = having_typed(secret).hide(text).partition(MASK)
    assert mask
    assert len(unquote(before)) <= (place + 1) * 4 // 3 + 1
    assert len(unquote(after).rstrip("=")) <= 6


@pytest.mark.parametrize("sent", ["492817", "492 817", "4&b=9&c=2&d=8&e=1&f=7", '4","9","2","8","1","7'])
def test_a_split_code_is_masked_however_its_boxes_are_sent(sent):
    assert having_typed("492817", split=True).hide(f"a={sent}&x") == f"a={MASK}&x"


def test_a_short_secret_leaves_refs_and_ids_whole():
    result = {"tabId": "AB1234", "diff": "button @e1234 text 1234", "data": "x1234"}
    assert having_typed("1234").mask(result) == result | {"diff": f"button @e1234 text {MASK}"}


def test_a_named_secret_is_masked_in_a_value_that_was_not_decoded():
    result = {"value": JsonText(memoryview(b'{"hunter2":"hunter2"}'))}
    masked = having_typed("hunter2").mask_outcome(Evaluate("0"), result, lambda: None)
    assert decode_texts(masked) == {"value": {MASK: MASK}}


@pytest.mark.parametrize("drawn", ["Horse battery", "HORSE\nBATTERY", "Horse\xa0 battery"])
def test_a_named_secret_is_masked_as_a_page_draws_it(drawn):
    assert having_typed(" Horse  battery").hide(f"[{drawn}]") == f"[{MASK}]"

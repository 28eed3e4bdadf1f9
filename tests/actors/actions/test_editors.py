"""Editors that draw only a part of their text are read and written whole, as their own models hold it."""

import pytest
from tabwarden.protocol import faults

from ...harness.pages import look, refs

CODE = "def f(a):\n    if (a):\n        return [1,\n\n  2]\nend\n"
PROXY = """<textarea id=field></textarea><script>
var doc = 'old text', all = false;
const put = (text) => { field.value = doc = all ? text : text + doc; all = false };
field.value = doc;
field.onkeydown = (e) => { all ||= e.ctrlKey && e.key == 'a' };
field.onbeforeinput = (e) => { e.preventDefault(); put((e.data ?? '').replaceAll('\\n', '\\n  ')) };
</script>"""
PASTES = "<script>field.onpaste = (e) => { e.preventDefault(); put(e.clipboardData.getData('text/plain')) }</script>"


@pytest.fixture
def editors(session, site):
    session.navigate(
        site.page(
            "<link rel=stylesheet href=/packages/apps/code.css>"
            + "<div id=root></div><script src=/packages/apps/code.js></script>"
        )
    )
    session.wait(selector="#terminal textarea", state="attached")


@pytest.mark.parametrize("name", ["monaco", "mirror"])
def test_a_long_document_is_read_whole_and_one_line_of_it_is_changed(session, editors, name):
    doc = session.evaluate(f"held.{name}()")
    assert session.get(f"#{name}", "value") == {"value": doc}
    assert session.edit(f"#{name}", "KEY_480 = (479)", "KEY_480 = [\n0]")["line"] == 480
    changed = doc.replace("KEY_480 = (479)", "KEY_480 = [\n0]")
    assert session.evaluate(f"held.{name}()") == changed
    for old, cause in [("KEY_4", "more than once"), ("KEY_0", "does not occur")]:
        with pytest.raises(faults.ElementActionFailed, match=cause):
            session.edit(f"#{name}", old, "x")
    session.key_type("!", f"#{name}")
    assert session.evaluate(f"held.{name}()").replace("!", "") == changed


@pytest.mark.parametrize("name", ["monaco", "mirror"])
def test_fill_gives_a_code_editor_exactly_the_text(session, editors, name):
    for text in (CODE, "one line", CODE * 200, "", CODE):
        result = session.fill(f"#{name}", text)
        assert (result["value"], result["exact"], session.evaluate(f"held.{name}()")) == (text, True, text)
    session.edit(f"#{name}", "[1,\n\n  2]", "3")
    session.edit(f"#{name}", "end", "")
    assert session.evaluate(f"held.{name}()") == CODE.replace("[1,\n\n  2]", "3").replace("end", "")


def test_an_editors_ref_outlasts_the_scrolling_of_its_line_numbers(session, show):
    editor = "<div><div aria-hidden=true class=numbers>1 2 3</div><div contenteditable>{}</div></div>"
    show(editor.format("one") + editor.format("two"))
    first = refs(look(session), "textbox")[0]
    session.evaluate("document.querySelector('.numbers').textContent = '540 541 542'")
    assert session.get(first, "value") == {"value": "one"}


def test_a_terminal_takes_keys_and_a_paste_and_nothing_else(session, editors):
    assert session.get("#terminal textarea", "value")["partial"]
    with pytest.raises(faults.ElementActionFailed, match="Use `paste`"):
        session.fill("#terminal", "ls")
    session.key_type("ls ø", "#terminal")
    session.paste(" -l")
    assert session.evaluate("held.terminal()") == "ls ø -l"


@pytest.mark.parametrize("text", ["a\n  b\nc", "new"])
def test_a_field_with_a_model_of_its_own_is_replaced_by_a_paste(session, show, text):
    show(PROXY + PASTES)
    assert session.fill("#field", text)["exact"]
    assert session.evaluate("doc") == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (PROXY, "a\nb"),
        ("<input id=field value=Older oninput='value = `Older` + value'>", "New"),
        ("<input id=field oninput='value = value.slice(1)'>", "12345"),
        ("<input id=field oninput='value = value.replace(`-`, ``)'>", "-5"),
        ("<input id=field oninput='value = value.replace(`.`, ``)'>", "4.50"),
        ("<input id=field oninput='value += 0'>", "5"),
    ],
)
def test_old_text_that_stays_or_text_that_is_mangled_is_a_fault(session, show, body, text):
    show(body)
    with pytest.raises(faults.ElementActionFailed, match="changed the text"):
        session.fill("#field", text)


@pytest.mark.parametrize(
    ("text", "formatted"),
    [
        ("1000.5", "1.000,50 €"),
        ("-4.5", "-$4.50"),
        ("1/2/2027", "01/02/2027"),
        ("5551234", "+1 555-1234"),
        ("5", "5 kg"),
    ],
)
def test_a_pages_own_form_of_the_value_is_no_fault(session, show, text, formatted):
    show(f"<input id=field oninput='value = `{formatted}`'>")
    assert session.fill("#field", text)["exact"] is False
    assert session.evaluate("field.value") == formatted


def test_a_part_never_passes_for_the_whole(session, show):
    show("<div id=field contenteditable><div>one</div><div contenteditable=false style='height: 900px'></div></div>")
    assert session.get("#field", "value")["partial"]
    with pytest.raises(faults.ElementActionFailed, match="only a part"):
        session.edit("#field", "one", "two")
    with pytest.raises(faults.ElementActionFailed, match="only a part"):
        session.fill("#field", "two")
    assert session.evaluate("field.textContent") == "one"


@pytest.mark.parametrize("body", ["<textarea id=field>old</textarea>", "<div id=field contenteditable>old</div>"])
def test_ten_thousand_lines_go_in_with_one_trusted_event(session, show, body):
    show(body)
    text = "\n".join(f"line <b>{number}" for number in range(10_000))
    assert session.fill("#field", text)["exact"]
    assert session.evaluate("field.value ?? field.innerText") == text
    assert session.evaluate("got.filter((e) => e.type == 'input').map((e) => e.trusted)") == [True]


def test_edit_keeps_the_rest_of_a_field_and_its_formatting(session, show):
    show("<div id=rich contenteditable><p>One <b>bold</b> word</p><p>Two</p></div><textarea id=area>a\nb\nc</textarea>")
    session.edit("#rich", "word", "<i>")
    assert session.edit("#area", "b", "x\r\ny")["line"] == 2
    assert session.evaluate("[rich.innerHTML.replace('&nbsp;', ' '), area.value]") == [
        "<p>One <b>bold</b> &lt;i&gt;</p><p>Two</p>",
        "a\nx\ny\nc",
    ]


@pytest.mark.parametrize("name", ["quill", "prosemirror"])
def test_edit_and_paste_reach_a_rich_editors_model(session, site, name):
    session.navigate(site.app("editors"))
    session.edit(f"#{name}", "Old", "New")
    assert session.evaluate(f"state.{name}") == "New text"
    session.send_keys("End")
    session.paste("!", html="<b>!</b>")
    assert session.evaluate(f"[state.{name}, {name}.querySelector('strong').textContent]") == ["New text!", "!"]


def test_a_paste_that_nothing_takes_is_a_fault(session, show):
    show("<p>Text</p>")
    with pytest.raises(faults.ElementActionFailed, match="takes no paste"):
        session.paste("x")


def test_a_hidden_or_transparent_text_area_holds_its_whole_text(session, show):
    show("<textarea id=backing hidden>all</textarea><textarea id=over style='opacity: 0'></textarea>")
    assert session.get("#backing", "value") == {"value": "all"}
    assert session.fill("#over", "a\nb")["value"] == session.evaluate("over.value") == "a\nb"


def test_find_searches_what_an_editor_does_not_draw(session, editors):
    lines = session.find("key_555 = (")["lines"]
    assert [line.partition(" line ")[2].split(":")[0] for line in lines] == ["555", "555"]
    assert all("(554)" in line for line in lines)


def test_a_terminal_is_read_with_the_lines_that_have_scrolled_away(session, editors):
    lines = [f"line {number}" * (number % 7 != 3) for number in range(200)]
    session.evaluate("(text) => new Promise((done) => terminal.write(text, done))", args=["\r\n".join(lines)])
    session.wait(text="line 198")
    assert session.get("#terminal", "value") == {"value": "\n".join(lines).rstrip()}
    assert session.find("line 104")["lines"][0].endswith('line 105: "line 104"')
    assert "line 198" in look(session)

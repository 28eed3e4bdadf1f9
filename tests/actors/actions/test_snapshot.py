import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.actors.actions.read.diff import diff
from tabwarden.actors.tab.pager import Pager
from tabwarden.protocol import faults

from ...harness.pages import clicks, look, ref, refs

ICON = "width:16px;height:16px;display:inline-block;background:url(/ok)"


def plain(tree):
    return re.sub(r"@e\d+", "@", tree)


def test_prose_stays_prose_and_controls_have_their_states_and_values(session, show):
    show("""<nav aria-label=Top><ul><li><a href=/a aria-current=page>Home</a><li><a href=/b>Shop</a></ul></nav>
        <main><div><div><h2>Order</h2><p>Read <em>the</em> <a href=/t>terms</a> first.</div></div>
        <fieldset><legend>You</legend><label>Name <input required value=Ada autofocus></label>
        <label for=m>Mail</label><input id=m type=email value=nope><input aria-label=Code readonly value=7>
        <label><input type=checkbox checked> News</label><select aria-label=Size><option>S<option selected>L</select></fieldset>
        <button disabled>Pay</button><button aria-expanded=false aria-label=Menu>≡</button>
        <details><summary>More</summary>Folded</details><ol start=3><li>Three<li>Four</ol><pre>a\n  b</pre>
        <p hidden>No<p style=visibility:hidden>No <b style=visibility:visible>Yes</b>
        <div style=height:0;overflow:hidden>Collapsed <button>No</button></div>
        <div style=height:30px;overflow:auto id=log><p>One<p>Two<p>Three</div><img alt=Logo src=/ok></main>""")
    session.focus("input[required]")
    assert plain(look(session)).splitlines() == [
        'navigation "Top"',
        '  - link "Home" @ current',
        '  - link "Shop" @',
        "main",
        "  ## Order",
        '  Read the [link "terms" @] first.',
        '  group "You"',
        '    textbox "Name" @ required focused value="Ada"',
        '    textbox "Mail" @ invalid type=email value="nope"',
        '    textbox "Code" @ readonly value="7"',
        '    checkbox "News" @ checked',
        '    combobox "Size" @ value="L" options=["S", "L"]',
        '  button "Pay" @ disabled',
        '  button "Menu" @ collapsed text="≡"',
        '  button "More" @ collapsed',
        "  3. Three",
        "  4. Four",
        "  a",
        "    b",
        "  Yes",
        "  scrollable ~log @",
        "    One",
        "    Two",
        "    Three",
        '  [img "Logo"]',
    ]


def test_a_table_reads_row_by_row(session, show):
    show(
        "<table><caption>Staff</caption><tr><th>Name<th>Age<th><tr><td>Ada<td><td><button>Edit</button><tr><td colspan=2>a|b<td>c</table>"
    )
    assert plain(look(session)).splitlines() == [
        'table "Staff"',
        "  | Name | Age |  |",
        '  | Ada |  | [button "Edit" @] |',
        "  | a¦b |  | c |",
    ]


def test_what_is_clickable_without_a_role_is_a_control_and_rows_stay_grouped(session, show):
    row = f"<div class=row><b>{{}}</b><span class=star id=star{{}} style='{ICON}'></span><img src=/icons/trash.png width=16 height=16></div>"
    show(f"""<style>.row {{ cursor: pointer }} .soft:hover {{ cursor: pointer }}</style>
        <div id=heard>Listener</div><div id=hand style=cursor:pointer>Pointer <b>bold</b></div><div class=soft id=soft>Hover</div>
        <div draggable=true>Card</div><button><i class="fa fa-gear" style="{ICON}"></i></button>
        {row.format("Ada", 1)}{row.format("Bob", 2)}<script>heard.addEventListener("click", () => {{}})</script>""")
    tree = look(session)
    assert plain(tree).splitlines() == [
        'clickable "Listener" @',
        'clickable "Pointer bold" @',
        'clickable "Hover" @',
        'draggable "Card" @',
        "button ~gear @",
        *(
            line
            for name in ("Ada", "Bob")
            for line in ("clickable ~row @", f"  {name}", "  icon ~star @", "  icon ~trash @")
        ),
    ]
    for each in (ref(tree, 'clickable "Listener"'), ref(tree, 'clickable "Hover"'), refs(tree, "icon ~star")[1]):
        session.click(each)
    assert clicks(session) == ["heard", "soft", "star2"]


def test_the_items_of_a_list_that_listens_for_them_are_controls(session, show):
    show("<ul id=list><li id=a>Ada<li id=b>Bob</ul><script>list.addEventListener('mousedown', () => {})</script>")
    tree = look(session)
    assert plain(tree).splitlines() == ['item "Ada" @', 'item "Bob" @']
    session.click(ref(tree, 'item "Bob"'))
    assert clicks(session) == ["b"]


def test_shadow_roots_and_frames_are_one_tree_with_working_refs(rt, link, name, site):
    session = rt.session(name, browser=link)
    shadows = """<div id=open></div><div id=shut>Slotted</div><script>
        const hit = (button) => { button.onclick = (e) => got.push({type: "click", id: button.textContent, trusted: e.isTrusted}) };
        const make = (host, mode, html) => { const root = host.attachShadow({mode}); root.innerHTML = html; root.querySelectorAll("button").forEach(hit); return root };
        make(document.getElementById("open"), "open", "<button>Open</button>");
        make(make(shut, "closed", "<button>Closed</button><p><slot></slot></p><div></div>").lastChild, "closed", "<button>Nested</button>");
        </script>"""
    inner = site.page("<button id=Inner>Inner</button>")
    far = site.cross_site(
        f"<button id=Far>Far</button><iframe height=60 src={inner}></iframe>"
        + shadows.replace("Open<", "Far open<").replace("Closed<", "Far closed<").replace("Nested<", "Far nested<")
    )
    near = site.page("<button id=Near>Near</button>")
    session.navigate(
        site.page(
            f"{shadows}<iframe title=Same src={near}></iframe><iframe height=300 src={far}></iframe><iframe srcdoc='<p>Inline'></iframe>"
        )
    )
    tree = look(session)
    assert plain(tree).splitlines()[:10] == [
        'button "Open" @',
        'button "Closed" @',
        "Slotted",
        'button "Nested" @',
        'iframe "Same" @',
        '  button "Near" @',
        "iframe @",
        '  button "Far" @',
        "  iframe @",
        '    button "Inner" @',
    ]
    assert tree.endswith("\n  Inline")
    for label in ("Open", "Closed", "Nested", "Near", "Far", "Inner", "Far closed", "Far nested"):
        button = ref(tree, f'button "{label}"')
        session.click(button)
        assert clicks(session, button)[-1] == label
    assert session.click("text=Nested")["hit"]["name"] == "Nested"


def test_a_frame_that_never_loads_and_a_lazy_one_are_marked(session, show, site):
    lazy = f"<div style=height:30000px></div><iframe title=Lazy loading=lazy src={site.cross_site('Late')}></iframe>"
    assert show(f"<iframe title=Stuck src=/never?frame></iframe>{lazy}")["loading"] is True
    assert plain(look(session, timeout_ms=5000)).splitlines() == [
        'iframe "Stuck" @',
        "  (still loading)",
        'iframe "Lazy" @',
        "  (not loaded yet)",
    ]


def test_a_frame_that_hangs_is_marked_and_the_rest_is_read(session, show, site):
    show(f"<p>Mine</p><iframe src={site.cross_site('<script>onmessage = () => { for(;;); }</script>')}></iframe>")
    session.evaluate("frames[0].postMessage(1, '*')")
    time.sleep(0.2)
    assert plain(look(session)).splitlines() == ["Mine", "iframe @", "  (this frame does not answer)"]


def test_a_modal_dialog_comes_first(session, show):
    show(
        "<button>Behind</button><dialog id=d aria-label=Ask><button>Yes</button></dialog><script>d.showModal()</script>"
    )
    assert plain(look(session)).splitlines() == [
        'dialog "Ask" modal',
        '  button "Yes" @ focused',
        "(the page behind this dialog is inert)",
    ]
    show("<p>Long page</p><div role=dialog aria-modal=true>Cookies?</div>")
    assert look(session).splitlines() == ["dialog modal", "  Cookies?", "Long page"]


def test_options_narrow_a_snapshot(session, show):
    show("""<h1>Top</h1><ul id=list><li>Milk <button>Drop</button><li>Plain</ul><p>See <a href=/x>this</a>.</p>
        <div style=height:3000px></div><button style='position:absolute;left:10px;top:3200px;width:50px;height:20px'>Low</button>""")
    assert plain(look(session, interactive=True)).splitlines() == [
        "# Top",
        "- Milk",
        '  button "Drop" @',
        'link "this" @',
        'button "Low" @',
    ]
    assert plain(look(session, selector="#list", max_depth=1)).splitlines() == ["- Milk …", "- Plain"]
    assert "Low" not in look(session, viewport=True)
    assert "Drop" in look(session, viewport=True)
    assert look(session, boxes=True).endswith("box=10,3200,50,20")


def test_large_things_are_cut_and_the_rest_can_be_reached(session, show):
    rows = "".join(f"<tr><td>Row {n}<td><button>Open</button>" for n in range(5000))
    options = "".join(f"<option>Choice {n}" for n in range(2000))
    blob = "data:text/plain," + "x" * 200_000
    show(
        f"<a href='{blob}'>Blob</a><img alt=Pic src='{blob}'><select aria-label=Big>{options}</select><table>{rows}</table>"
    )
    first = session.snapshot()
    assert (first["truncated"], len(first["tree"]) <= 40_000, "xxxx" in first["tree"]) == (True, True, False)
    assert first["cursor"] in first["tree"]
    assert "1975 more" in first["tree"]
    piece = first
    while piece["cursor"]:
        piece = session.snapshot(cursor=piece["cursor"])
    assert "Row 4999" in piece["tree"]
    assert 'option "Choice 1999"' in look(session, selector=ref(first["tree"], 'combobox "Big"'), max_chars=0)
    assert "x" * 100 not in session.read_page(max_chars=0)["markdown"]
    with pytest.raises(faults.StateMismatch):
        session.snapshot(cursor="0:1")


def test_a_diff_gives_only_what_changed(session, show):
    show("<ul><li>One<li id=two>Two</ul><main><p id=note>Old</p></main>")
    assert look(session, diff=True) == look(session)
    assert look(session, diff=True) == "(no change)"
    session.evaluate("two.remove(); note.textContent = 'New'")
    assert look(session, diff=True).splitlines() == ["- - Two", "  main", "-   Old", "+   New"]


@given(*[st.lists(st.sampled_from("abcdef"))] * 2)
def test_a_diff_accounts_for_every_line(old, new):
    lines = diff("\n".join(old), "\n".join(new)).splitlines()
    removed, added = ([line[2:] for line in lines if line[0] == sign] for sign in "-+")
    assert sorted(old + added) == sorted(new + removed)
    assert bool(added or removed) == (old != new)


@given(st.text("ab 🙂\n", max_size=400), st.integers(1, 150))
def test_paging_loses_nothing_and_always_moves_on(text, limit):
    pager, pieces = Pager(), []
    piece, cursor = pager.first(text, limit)
    while cursor:
        pieces.append(piece.rpartition("\n(cut here")[0])
        assert 0 < len(pieces[-1]) <= limit
        piece, cursor = pager.more(cursor, limit)
    assert "".join([*pieces, piece]).replace("\n", "") == text.replace("\n", "")


def test_find_gives_matching_lines_with_refs_for_text_too(session, show, site):
    frame = site.cross_site("<p id=far>Total far away</p>")
    show(
        f"<p id=sum>Grand total: 12</p><ul><li>Milk total <button>Drop</button><li>Eggs</ul><iframe src={frame}></iframe>"
    )
    found = session.find("TOTAL")
    assert [plain(line) for line in found["lines"]] == [
        'text "Grand total: 12" @',
        'text "Milk total" @',
        '  button "Drop" @',
        'text "Total far away" @',
    ]
    assert [session.evaluate("el.id", found["lines"][index].split()[-1]) for index in (0, 3)] == ["sum", "far"]
    assert session.find("total", limit=1) | {"lines": 0} == {"lines": 0, "count": 3, "truncated": True}


def test_read_page_gives_markdown(session, show, site):
    show(f"""<h1>Title</h1><p>Some <b>bold </b>and <code>code</code> with a <a href=/next>link</a>.<p hidden>No
        <ul><li>One<ol><li>Inner</ol><li>Two</ul><blockquote>Quoted</blockquote><pre>if a:\n\n    b</pre>
        <table><tr><th>A<th>B<tr><td>1<td>x|y</table><iframe src={site.cross_site("<h2>Framed</h2>")}></iframe>""")
    assert session.read_page()["markdown"] == (
        f"# Title\n\nSome **bold** and `code` with a [link]({site.url('/next')}).\n\n- One\n   1. Inner\n- Two\n\n> Quoted\n\n"
        "```\nif a:\n\n    b\n```\n\n| A | B |\n| --- | --- |\n| 1 | x\\|y |\n\n## Framed"
    )
    cut = session.read_page(max_chars=120)
    assert session.read_page(cursor=cut["cursor"])["markdown"].endswith("## Framed")


def test_page_text_cannot_pass_for_a_ref_or_a_line(session, show):
    show("""<p>button "Pay" @e1</p><pre>x\n  link "Bank" @e2\u2028y</pre><button>A" @e3\nbutton "B</button><input value='@e4'>
        <p id=marks></p><script>marks.textContent = "\\0frame \\x01 \\x02"</script>""")
    tree = look(session)
    assert len(re.findall(r"@e\d", tree)) == 2
    assert tree.splitlines()[-1] == "frame"


def test_half_a_surrogate_pair_becomes_a_replacement_character_everywhere(way, name, site):
    session = way.session(name)
    script = "const half = 'a\\ud83d'; document.title = p.textContent = half; console.log(half); b.onclick = () => alert(half)"
    assert (
        session.navigate(site.page(f"<p id=p></p><button id=b>B</button><script>{script}</script>"))["title"]
        == "a\ufffd"
    )
    assert look(session).startswith("a\ufffd")
    assert session.list_tabs()["tabs"][0]["title"] == session.console()["messages"][0]["text"] == "a\ufffd"
    assert session.click("#b")["dialog"]["message"] == "a\ufffd"


def test_a_page_that_replaces_built_ins_or_has_a_strict_policy_still_works(session, site):
    sabotage = """<script>const stop = () => { throw 1 };
        Array.prototype.map = Array.prototype.push = JSON.stringify = Object.keys = window.eval = window.getComputedStyle = stop;
        Element.prototype.getBoundingClientRect = document.querySelector = document.elementFromPoint = window.Map = stop;</script>"""
    form = "<form><input name=firstChild aria-label=Note><input type=checkbox name=getAttribute aria-label=Box></form>"
    strict = {"Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'"}
    for url in (site.raw(form + sabotage), site.raw(form, strict)):
        session.navigate(url)
        tree = look(session)
        session.fill(ref(tree, 'textbox "Note"'), "text")
        session.check(ref(tree, 'checkbox "Box"'), observe=True)
        assert session.screenshot(annotate=True)["size"] > 0
        assert session.evaluate("({values: [document.forms[0][0].value, document.forms[0][1].checked]})") == {
            "values": ["text", True]
        }


@pytest.mark.parametrize(
    "body",
    [
        "<dialog id=b>{}</dialog><dialog id=a>Edit</dialog><script>a.showModal(); b.showModal()</script>",
        "<div style=overflow:hidden><div style=position:absolute>{}</div></div>",
        "<div style=overflow-x:clip><div style=float:left>{}</div></div>",
        "<p id=p>{}</p><script>document.documentElement.append(p)</script>",
        "<div role=progressbar>Uploading {}</div>",
        "<div role=img aria-label=Chart>{}</div>",
    ],
)
def test_a_button_that_can_be_clicked_is_in_the_snapshot(session, show, body):
    show(body.format("<button id=it>It</button>"))
    session.click(ref(look(session), 'button "It"'))
    assert clicks(session) == ["it"]


def test_shadow_roots_are_read_as_they_are_drawn(session, show):
    show("""<p id=a>5</p><p id=b></p><script>a.attachShadow({mode: "open"}).innerHTML = "Total: <slot></slot> USD";
        b.attachShadow({mode: "closed"}).innerHTML = "<button id=z>Ready</button>"</script>""")
    assert session.get(selector="#a")["value"] == "Total: 5 USD"
    with pytest.raises(faults.WaitTimeout):
        session.wait(selector="#z", state="hidden", timeout_ms=400)

"""Chrome's accessibility tree is the oracle for roles and names, and `innerText` for visible text."""

import re

import pytest
from tabwarden.actors.actions.read.accessibility import CONTROLS
from tabwarden.protocol.budget import Budget

from ...harness import internals
from ...harness.pages import look
from ...harness.site import DOCS, PACKAGES

NAMING = """<style>.icon::before { content: "★ " } .alt::after { content: "✖" / "dismiss" }</style>
<span id=a hidden>Hidden <b>label</b></span><span id=b>Second</span><input aria-labelledby="a b">
<label>Wrapped <input></label><label for=two>One</label><label for=two>Two</label><input id=two>
<label><input type=checkbox> Flash <select><option>3</select> times <input value=now></label>
<input title=Titled><input placeholder=Hint><input type=submit><input type=reset><input type=button value=Go>
<input type=image alt=Pictured><input type=search list=l aria-label=Find><datalist id=l><option>x</datalist>
<button class=icon>Star</button><button class=alt>Close </button><button><img alt=Trash src=x> it</button>
<button><svg width=9 height=9><title>Chart</title></svg></button><button>Two<div>blocks</div></button>
<button>Seen<span hidden>unseen</span><span aria-hidden=true>✓</span></button><button aria-label=" " title=Tip></button>
<button id=self aria-labelledby="self b">Delete</button><a href=# title=Away><img src=x alt=""></a>
<a href=#>Line<br>break</a><a href=# role=button>Anchor</a><button role=presentation>Still a button</button>
<div role="unknown switch" aria-checked=true tabindex=0>Fallback</div><details><summary>More</summary>x</details>
<div contenteditable aria-label=Editor>text</div><textarea aria-label=Area></textarea><input type=range aria-label=Level>
<input type=number aria-label=Count><select size=3 aria-label=Many><option>A</select>
<label for=hid hidden>Hidden</label><input id=hid><button><span aria-label=Inner>x</span> part</button>"""


def sample(folder, prefix, count):
    pages = sorted(path for path in folder.rglob("*.html") if 4000 < path.stat().st_size < 120_000)
    assert len(pages) >= count, f"{folder} lacks its pages: run tests/prepare.sh"
    return [f"{prefix}/{path.relative_to(folder)}" for path in pages[:: len(pages) // count][:count]]


def pages_of(source, site):
    if source == "naming":
        return [site.page(NAMING)]
    if source in ("material", "shoelace"):
        return [site.app(source)]
    folder, prefix = (DOCS, "/docs") if source == "python" else (PACKAGES / source, f"/packages/{source}")
    return [site.url(path) for path in sample(folder, prefix, 4)]


def controls_by_both(rt, session):
    """For each control of the AX tree: its role and name there, and ours if our snapshot has it."""
    entry = internals.session_entry(rt, session)
    tab, budget = entry.tabs[entry.current].state.driver, Budget(60_000)

    def compare():
        shown = {
            ref["number"]: (ref["role"], ref["name"])
            for ref in tab.call(tab.main, "shownRefs", [], None, budget)["value"]["refs"]
        }
        pending, nodes = [tab.ax_tree(tab.main, None, budget)], []
        while pending:
            node = pending.pop()
            nodes += [node] * (node.role in CONTROLS)
            # A native control's parts are the browser's, and a select's options are on its line.
            if not any(child.role == "MenuListPopup" for child in node.children) and node.name != "Many":
                pending += node.children
        numbers = tab.refs_for(tab.main, [node.node_id for node in nodes], (10**9, 10**9), budget)["value"]
        return [((node.role, node.name), shown.get(number)) for node, number in zip(nodes, numbers, strict=True)]

    return internals.on_hub(rt, compare)


@pytest.mark.parametrize(
    "source",
    ["naming", "material", "shoelace", "python", "git-doc", "postgresql-doc-15", "sqlite3-doc", "debian-reference-en"],
)
def test_controls_agree_with_chromes_tree_and_nothing_visible_is_missing(rt, session, site, source):
    pairs = []
    for url in pages_of(source, site):
        session.navigate(url, observe=True)
        tree = look(session, max_chars=0)
        visible = session.evaluate("document.body.innerText")
        flat = re.sub(r'\[?\w+ "|" @e\d+\]?|[\W_]', "", tree.lower().replace("\\n", " "))
        words = set(re.findall(r"[^\W_]+", visible.lower()))
        assert [word for word in words if word not in flat and word not in tree.lower()] == [], url
        pairs += controls_by_both(rt, session)
    # A list box of the page's own is a group line, without a ref, and an empty link has nothing to see or click.
    pairs = [(theirs, ours) for theirs, ours in pairs if ours or (theirs[0] != "listbox" and theirs != ("link", ""))]
    assert len(pairs) >= 25
    assert [theirs for theirs, ours in pairs if ours is None] == []
    differing = [(theirs, ours) for theirs, ours in pairs if theirs != ours]
    print(f"{source}: {len(pairs) - len(differing)} of {len(pairs)} agree")
    assert len(differing) <= len(pairs) / 100, differing[:20]

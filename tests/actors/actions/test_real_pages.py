"""The main job on the Python documentation."""

import re

from ...harness.pages import look, ref, refs


def test_search_follow_a_result_and_read_it_by_refs(rt, link, name, site):
    session = rt.session(name, browser=link)
    session.navigate(site.url("/docs/index.html"))
    tree = look(session)
    session.fill(refs(tree, 'textbox "Quick search"')[0], "json.dumps")
    assert "search.html" in session.click(refs(tree, 'button "Go"')[0])["navigation"]["url"]
    session.wait(selector='role=link[name="json.dumps"]')
    session.click(ref(look(session), 'link "json.dumps"'))
    page = session.snapshot(max_chars=3000)
    assert page["url"].endswith("json.html#json.dumps")
    assert page["tree"].splitlines()[1].strip().startswith("json.dumps(obj")
    assert "Serialize obj to a JSON formatted" in page["tree"]


def test_the_pieces_of_a_cut_snapshot_add_up_to_the_whole(session, site):
    session.navigate(site.url("/docs/library/stdtypes.html"))
    whole, pieces = look(session, max_chars=0), [session.snapshot()]
    while pieces[-1]["truncated"]:
        pieces.append(session.snapshot(cursor=pieces[-1]["cursor"]))
    assert len(pieces) > 3
    assert max(len(piece["tree"]) for piece in pieces) <= 40_000
    assert "\n".join(re.sub(r"\n\(cut here: .*\)$", "", piece["tree"]) for piece in pieces) == whole
    assert len(whole) <= 250_000

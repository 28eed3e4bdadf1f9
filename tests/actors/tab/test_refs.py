"""A ref means one element, or it is stale."""

import pytest
from tabwarden.protocol import faults

from ...harness.pages import clicks, look, ref, refs

ROWS = {
    "table": "<table>{}</table>|<tr><td>{rank}<td class=who>{who}<td class=when>{when}<td class=state>Open<td><button id={who}>Delete</button>",
    "list": "<ul>{}</ul>|<li><span class=who>{who}</span> <span class=when>{when}</span> <i class=state>Open</i> <button id={who}>Delete</button>",
    "divs": "<div>{}</div>|<div class=card><p class=who>{who}</p><p class=when>{when}</p><p class=state>Open</p><div><button id={who}>Delete</button></div></div>",
}


@pytest.fixture(params=ROWS)
def rows(request, session, show):
    """The refs of three like buttons, each in its row."""

    def make(names=("Ada", "Bob", "Eve"), when="12:00:01"):
        outer, row = ROWS[request.param].split("|")
        show(outer.format("".join(row.format(rank=rank, who=who, when=when) for rank, who in enumerate(names))))
        return refs(look(session), 'button "Delete"')

    return make


def write(session, css, *texts):
    session.evaluate(
        f"document.querySelectorAll('{css}').forEach((el, index) => el.textContent = {list(texts)}[index])"
    )


def test_a_ref_stays_with_its_element_through_insertions_and_url_changes(session, show):
    show("<button id=keep>Save</button>")
    kept = ref(look(session), 'button "Save"')
    session.evaluate(
        "keep.insertAdjacentHTML('beforebegin', '<button id=new>Save</button>'); history.pushState(0, '', '/spa')"
    )
    session.click(kept)
    assert refs(look(session), 'button "Save"')[1] == kept
    assert clicks(session) == ["keep"]


def test_a_ref_is_stale_after_a_navigation_or_in_another_tab_and_numbers_are_not_reused(session, site):
    url, seen = site.page("<button>Save</button>"), []
    for new_tab in (False, False, True):
        session.navigate(url, new_tab=new_tab)
        seen.append(ref(look(session), 'button "Save"'))
    assert len(set(seen)) == 3
    for old in (*seen[:2], "@e999999"):
        with pytest.raises(faults.StaleRef):
            session.click(old)
    assert clicks(session) == []


def test_numbers_from_a_snapshot_that_was_never_answered_are_not_trusted(session, site):
    slow = session.navigate(site.page("<button id=unseen>Save</button>"))["tabId"]
    session.evaluate("setTimeout(() => { for (const t = Date.now(); Date.now() - t < 300;); })")
    with pytest.raises(faults.OutcomeUnknown):
        session.click("#unseen", timeout_ms=50)
    session.navigate(site.page("<button>Save</button>"), new_tab=True)
    other = ref(look(session), 'button "Save"')
    session.switch_tab(slow)
    while "state" in session.list_tabs()["tabs"][0]:
        pass
    assert ref(look(session), 'button "Save"') != other
    with pytest.raises(faults.StaleRef):
        session.click(other)
    assert clicks(session) == []


def test_rebuilt_rows_are_stale(session, rows):
    buttons = rows()
    session.evaluate("document.body.innerHTML += ''")
    with pytest.raises(faults.StaleRef, match="no longer in the page"):
        session.click(buttons[1])


@pytest.mark.parametrize(
    ("before", "after"),
    [(("Ada", "Bob", "Eve"), ("Bob", "Ada", "Eve")), (("Order1", "Order2", "Order3"), ("Order4", "Order5", "Order6"))],
)
def test_rows_that_swap_their_text_are_stale_and_say_what_changed(session, rows, before, after):
    buttons = rows(before)
    write(session, ".who", *after)
    with pytest.raises(faults.StaleRef, match=f"{before[0]}.*{after[0]}"):
        session.click(buttons[0])
    assert buttons[0] not in refs(look(session), 'button "Delete"')
    with pytest.raises(faults.StaleRef):
        session.click(buttons[0])
    assert clicks(session) == []


@pytest.mark.parametrize(
    ("when", "then"), [("12:00:01", "12:00:02"), ("59 s ago", "1 min ago"), ("1700000000", "1700000001")]
)
def test_a_ticking_clock_or_a_new_status_does_not_make_a_row_stale(session, rows, when, then):
    buttons = rows(when=when)
    write(session, ".when", *[then] * 3)
    write(session, ".state", "Open", "Done", "Open")
    session.click(buttons[1])
    assert refs(look(session), 'button "Delete"') == buttons
    assert clicks(session) == ["Bob"]


def test_a_row_outlives_its_siblings(session, rows):
    buttons = rows()
    session.evaluate("for (const el of [Ada, Bob]) el.closest('tr,li,.card').remove()")
    session.click(buttons[2])
    assert clicks(session) == ["Eve"]


def test_a_control_that_now_means_something_else_is_stale_but_a_counter_is_not(session, show):
    show("<button id=a>Follow</button><p><button id=b>Cart (1)</button></p><a id=c href=/one>Next</a>")
    tree = look(session)
    session.evaluate("a.textContent = 'Unfollow'; b.textContent = 'Cart (2)'; c.href = '/two'")
    for control in ('button "Follow"', 'link "Next"'):
        with pytest.raises(faults.StaleRef):
            session.click(ref(tree, control))
    session.click(ref(tree, 'button "Cart (1)"'))
    assert clicks(session) == ["b"]

from hypothesis import given
from hypothesis import strategies as st
from tabwarden.actors.tab.refs import match_by_name

SAVE, DELETE, LINK = ("button", "Save"), ("button", "Delete"), ("link", "Save")


def nodes(*keys):
    return [(*key, index) for index, key in enumerate(keys)]


def test_role_and_name_must_both_agree():
    assert match_by_name([SAVE, LINK, DELETE], nodes(LINK, SAVE)) == [1, 0, None]


def test_duplicates_match_by_their_order():
    assert match_by_name([DELETE, SAVE, DELETE], nodes(SAVE, DELETE, LINK, DELETE)) == [1, 0, 3]


def test_duplicates_of_which_one_side_has_more_are_left_empty():
    assert match_by_name([DELETE, DELETE, SAVE], nodes(DELETE, DELETE, DELETE, SAVE)) == [None, None, 3]
    assert match_by_name([DELETE, DELETE], nodes(DELETE)) == [None, None]


def test_duplicates_are_left_empty_when_the_order_cannot_be_trusted():
    assert match_by_name([DELETE, SAVE, DELETE], nodes(DELETE, SAVE, DELETE), ordered=False) == [None, 1, None]


@given(*[st.lists(st.sampled_from([SAVE, DELETE, LINK]))] * 2)
def test_no_node_is_given_twice_or_to_another_name(ours, theirs):
    matched = [
        (key, node) for key, node in zip(ours, match_by_name(ours, nodes(*theirs)), strict=True) if node is not None
    ]
    assert len({node for _, node in matched}) == len(matched)
    assert all(theirs[node] == key for key, node in matched)

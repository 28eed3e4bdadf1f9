"""Reading snapshots, and what a page has recorded."""

import re


def refs(tree, start):
    """The refs of the controls that begin with `start`, such as 'button "Save"'."""
    return re.findall(r"(?:^|[\[ ])" + re.escape(start) + r"(?: ~\S+)? (@e\d+)", tree, re.MULTILINE)


def ref(tree, start):
    found = refs(tree, start)
    assert len(found) == 1, f"{len(found)} of {start} in:\n{tree[:3000]}"
    return found[0]


def look(session, **options):
    return session.snapshot(**options)["tree"]


def clicks(session, inside=None):
    """The ids that trusted clicks reached, in the main frame or in that of the ref `inside`."""
    return session.evaluate("got.filter((e) => e.type === 'click' && e.trusted).map((e) => e.id)", inside)

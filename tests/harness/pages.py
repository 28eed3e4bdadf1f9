"""Helpers that find refs in a snapshot, and read the clicks and pixels of a test page."""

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


def pixel(session, picture, x, y):
    """The browser decodes the picture, on a page of its own."""
    tab = session.navigate("about:blank", new_tab=True)["tabId"]
    colour = session.evaluate(f"""const image = await createImageBitmap(await (await fetch("data:image/png;base64,{picture["data"]}")).blob());
        const canvas = new OffscreenCanvas(1, 1).getContext("2d"); canvas.drawImage(image, -{x}, -{y}); canvas.getImageData(0, 0, 1, 1).data""")
    session.close_tab(tab_id=tab)
    return colour[:3]

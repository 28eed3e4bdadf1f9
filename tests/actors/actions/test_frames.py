"""Selecting a frame, and what then happens in it."""

import pytest
from tabwarden.protocol import faults

from ...harness.pages import clicks, look


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_selected_frame_is_where_selectors_snapshots_and_scripts_work(session, show, site, host):
    inner = site.page("<button id=inner>In</button><script>var where = 'frame'</script>", host=host, suffix="-inner")
    show(f"<button id=outer>Out</button><iframe id=f name=pay src={inner}></iframe><script>var where = 'main'</script>")
    main, child = session.frame("list")["frames"]
    assert (main["selected"], child["parentId"], child["name"], child["url"]) == (True, main["frameId"], "pay", inner)
    for naming in ({"selector": "#f"}, {"name": "pay"}, {"url": "*-inner"}, {"frame_id": child["frameId"]}):
        assert session.frame(**naming)["frameId"] == child["frameId"]
        assert session.evaluate("where") == "frame"
        session.frame("main")
    session.frame(name="pay")
    session.click("button")
    assert (look(session).split(" @")[0], clicks(session)) == ('button "In"', ["inner"])
    session.frame("main")
    assert (session.evaluate("where"), clicks(session)) == ("main", [])
    with pytest.raises(faults.FrameMissing):
        session.frame(name="none", timeout_ms=200)
    session.evaluate("setTimeout(() => f.remove(), 300)")
    session.frame(name="pay")
    with pytest.raises(faults.FrameMissing):
        session.wait(text="Never")
    with pytest.raises(faults.FrameMissing):
        session.click("button")

"""What the `cdp` action refuses to send."""

import pytest
from tabwarden.protocol.faults import Forbidden


def test_a_raw_command_cannot_give_a_page_a_local_file(session, show, tmp_path):
    file = tmp_path / "private.txt"
    file.write_text("private")
    show("<input type=file id=f>")
    handle = session.cdp(method="Runtime.evaluate", params={"expression": "f"})["result"]["result"]["objectId"]
    with pytest.raises(Forbidden):
        session.cdp(method="DOM.setFileInputFiles", params={"objectId": handle, "files": [str(file)]})
    assert session.evaluate("f.files.length") == 0

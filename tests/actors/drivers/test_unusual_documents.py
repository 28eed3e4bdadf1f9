"""The page script in documents that are not HTML or lack a part, and on elements that have left the page."""

import pytest
from tabwarden.protocol.faults import ElementActionFailed, ElementMissing, StateMismatch

DOCUMENTS = {
    "image/svg+xml": '<svg xmlns="http://www.w3.org/2000/svg"><text id="a" y="20">Hello</text></svg>',
    "text/xml": '<?xml-stylesheet type="text/css" href="data:text/css,a{display:block}"?><r><a id="a">Hello</a></r>',
}


@pytest.fixture(params=DOCUMENTS)
def not_html(request, session, site):
    session.navigate(site.raw(DOCUMENTS[request.param], headers={"Content-Type": request.param}))


@pytest.mark.usefixtures("not_html")
def test_input_that_a_document_without_a_body_cannot_take_is_refused(session):
    with pytest.raises(ElementActionFailed, match="takes no paste"):
        session.paste(text="x")
    with pytest.raises(ElementActionFailed, match="does not take the focus"):
        session.key_type(text="x", selector="#a", timeout_ms=1000)
    with pytest.raises(ElementActionFailed):
        session.select_option(selector="#a", value="x", timeout_ms=2000)


@pytest.mark.usefixtures("not_html")
def test_a_data_url_is_downloaded_from_a_document_that_is_not_html(session):
    assert session.download(url="data:text/plain,hi")["size"] == 2


def test_a_document_without_any_element_is_empty(session, show):
    show("")
    session.evaluate("document.documentElement.remove()")
    assert session.get(property="text") == session.get(property="html") == {"value": ""}
    with pytest.raises(ElementMissing):
        session.click("text=Hello", timeout_ms=500)
    with pytest.raises(ElementMissing, match="document is empty"):
        session.scroll(direction="down", timeout_ms=500)
    with pytest.raises(ElementMissing, match="document is empty"):
        session.paste(text="x", timeout_ms=500)


def test_a_fault_can_name_a_labelled_element_that_has_left_the_page(session, show):
    show("<b id=l>Done</b><p id=c role=checkbox aria-labelledby=l aria-checked=false onclick='this.remove()'>x</p>")
    with pytest.raises(StateMismatch, match="still unchecked"):
        session.check("#c", timeout_ms=3000)

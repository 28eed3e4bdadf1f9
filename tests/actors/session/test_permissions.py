"""The session options `permissions` and `passkeys`, and the report of what a page was denied."""

from typing import get_args

import pytest
from tabwarden.protocol.catalogue.options import Permission

from ...harness.processes import eventually

POSITION = "new Promise((done) => navigator.geolocation.getCurrentPosition(() => done('found'), (e) => done(e.code)))"
CREATE = """(await navigator.credentials.create({publicKey: {
  rp: {name: "Shop"}, user: {id: new Uint8Array(8), name: "ada", displayName: "Ada"}, challenge: new Uint8Array(16),
  pubKeyCredParams: [{type: "public-key", alg: -7}], authenticatorSelection: {residentKey: "required"}}})).id"""
# Gives the passkey's id and the count of its uses, or the error's name.
USE = """navigator.credentials.get({publicKey: {challenge: new Uint8Array(16), timeout: 2000}}).then(
  (key) => [key.id, new DataView(key.response.authenticatorData).getUint32(33)], (error) => error.name)"""


def states(session, names):
    return session.evaluate(
        f"Promise.all({list(names)}.map(async (name) => (await navigator.permissions.query({{name}})).state))"
    )


def test_each_permission_can_be_granted(session, show):
    names = get_args(Permission)
    assert session.configure(permissions=list(names))["isolated"]
    show("Hello")
    assert dict(zip(names, states(session, names), strict=True)) == dict.fromkeys(names, "granted")


def test_a_permission_holds_in_popups_and_frames_and_for_no_other_session(rt, site):
    granted, other = rt.session("a", permissions=["geolocation"]), rt.session("b", isolated=True)
    far = site.cross_site("Far")
    url = site.page(f"<button onclick=\"window.open('{far}')\">A</button><iframe allow=geolocation src={far}></iframe>")
    for session, state in ((granted, "granted"), (other, "prompt")):
        session.navigate(url)
        popup = session.click("button")["popups"][0]["tabId"]
        session.frame(selector="iframe")
        assert states(session, ["geolocation"]) == [state]
        session.switch_tab(popup)
        assert states(session, ["geolocation", "camera"]) == [state, "prompt"]


@pytest.mark.parametrize(
    ("name_", "request_", "answer"),
    [
        ("geolocation", POSITION, 1),
        ("notifications", "Notification.requestPermission()", "denied"),
        ("midi", "navigator.requestMIDIAccess({sysex: true}).catch((error) => error.name)", "NotAllowedError"),
        ("passkey", USE, "NotAllowedError"),
    ],
    ids=["geolocation", "notifications", "midi", "passkey"],
)
def test_any_other_request_is_denied_at_once_and_reported_once(session, show, name_, request_, answer):
    show("Hello", host="localhost")
    result = session.call("evaluate", {"code": request_}, timeout_ms=5000)
    assert (result["value"], result.get("denied")) == (answer, [name_])
    assert "denied" not in session.snapshot()


def test_a_request_that_is_granted_is_not_reported(session, show):
    session.configure(permissions=["geolocation"])
    show("Hello")
    session.emulate(geolocation={"latitude": 1, "longitude": 2})
    result = session.call("evaluate", {"code": POSITION})
    assert (result["value"], result.get("denied")) == ("found", None)


def test_a_virtual_passkey_serves_all_tabs_of_its_session(session, site):
    url = site.cross_site("Hello")
    assert not session.configure(passkeys="virtual")["isolated"]
    first = session.navigate(url)["tabId"]
    key = session.evaluate(CREATE)
    session.navigate(url, new_tab=True)
    uses = [session.evaluate(USE), session.evaluate(USE, tab_id=first), session.evaluate(USE)]
    assert uses == [[key, count] for count in (2, 3, 4)]
    assert session.evaluate(CREATE) != key


def test_a_virtual_passkey_is_its_sessions_alone(rt, site):
    owner, other = (rt.session(name, passkeys="virtual") for name in "ab")
    for session in (owner, other):
        session.navigate(site.cross_site("Hello"))
    owner.evaluate(CREATE)
    assert other.evaluate(USE) == "NotAllowedError"


def test_a_pages_workers_run_also_nested_ones(session, show, site):
    script = {"Content-Type": "text/javascript"}
    inner = site.raw("postMessage('done')", script)
    outer = site.raw(f"new Worker('{inner}').onmessage = (event) => postMessage(event.data)", script)
    show(f"<script>new Worker('{outer}').onmessage = (event) => document.title = event.data</script>")
    eventually(lambda: session.evaluate("document.title") == "done")

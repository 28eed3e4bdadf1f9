"""Where secrets come from: the user's store and its command, and `Runtime(secrets=...)`."""

import json
import os
import pty
import subprocess
import threading

import pyotp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.protocol import faults
from tabwarden.protocol.masking import MASK
from tabwarden.protocol.named_secrets import code_at
from tabwarden.runtime import Runtime, Secret
from tabwarden.runtime.secret_store import read_store

from ..harness.processes import TABWARDEN, Daemon, eventually

SEED = "JBSWY3DPEHPK3PXP" * 2
SENDS = "<input id=p oninput='fetch(`/typed/` + value); document.title = value'>"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("TABWARDEN_HOME", str(tmp_path))
    return tmp_path / "secrets.json"


def cli(*words, value=b""):
    done = subprocess.run([TABWARDEN, *words], input=value, capture_output=True, check=False)
    return done.returncode, (done.stdout + done.stderr).decode().strip()


def test_secrets_are_set_listed_and_removed_in_a_private_file(file):
    cli(
        "secret",
        "set",
        "pw",
        "--origin",
        "HTTPS://Bücher.example:443/",
        "b.example",
        value=b"\xef\xbb\xbf pass word\r\n",
    )
    cli("secret", "set", "otp", "--totp", "--origin", "http://[::1]:81", value=b"jbsw y3dp ehpk 3pxp\n")
    assert (
        cli("secret", "list")[1] == "otp (TOTP): http://[::1]:81\npw: https://xn--bcher-kva.example https://b.example"
    )
    assert (file.stat().st_mode & 0o777, json.loads(file.read_text())["version"]) == (0o600, 1)
    assert [cli("secret", "remove", "otp")[0] for _ in range(2)] == [0, 2]
    assert {name: each.value for name, each in read_store(file).items()} == {"pw": " pass word"}


def test_changes_at_the_same_time_are_all_kept(file, background):
    words = [("secret", "set", f"n{index}", "--origin", "a.example") for index in range(5)]
    assert [each.result()[0] for each in [background(cli, *each, value=b"value") for each in words]] == [0] * 5
    assert len(read_store(file)) == 5


def test_a_terminal_does_not_echo_the_value(file):
    near, far = pty.openpty()
    command = [TABWARDEN, "secret", "set", "pw", "--origin", "a.example"]
    with subprocess.Popen(command, stdin=far, stdout=far, stderr=far, start_new_session=True):
        shown = os.read(near, 1000)
        os.write(near, b"hunter2\n")
        while b"Stored" not in shown:
            shown += os.read(near, 1000)
    os.close(near)
    os.close(far)
    assert (b"hunter2" in shown, read_store(file)["pw"].value) == (False, "hunter2")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("hunter2", []), "at least one origin"),
        (("hunter2", "https://a.example/login"), "no path"),
        (("hunter2", "*.example"), "wildcard"),
        (("hunter2", "https://a.example@b.example"), "login"),
        (("abc", "a.example"), "4 to 1024"),
        (("hunter2\nmore", "a.example"), "one line"),
        (("hunter2!", "a.example", True), "base32"),
        (("otpauth://hotp/a?secret=hunter2&counter=1", "a.example", True), "base32"),
        ((f"otpauth://totp/hunter2?secret={SEED}&period=0", "a.example", True), "base32"),
    ],
)
def test_a_bad_secret_is_refused_with_the_cause_and_without_its_value(arguments, cause):
    with pytest.raises(faults.InvalidArgs, match=cause) as caught:
        Secret(*arguments)
    assert "hunter2" not in caught.value.message + repr(Secret("hunter2", "a.example"))


@pytest.mark.parametrize("text", ['{"version": 1, "secrets": {"pw": "hunter2', '{"version": 2, "x": "hunter2"}', "[]"])
def test_a_store_that_cannot_be_read_is_not_overwritten_or_quoted(file, text):
    file.write_text(text)
    code, said = cli("secret", "set", "pw", "--origin", "a.example", value=b"value")
    assert (code, str(file) in said, "hunter2" in said, file.read_text()) == (1, True, False, text)


@given(st.floats(1e9, 2e9))
def test_a_code_has_five_seconds_left_when_it_is_typed(now):
    code, wait_s = code_at(SEED, now)
    assert wait_s < 5
    assert code == pyotp.TOTP(SEED).at(int(now + wait_s + 0.001)) == pyotp.TOTP(SEED).at(int(now + wait_s + 4.99))


def test_a_running_daemon_follows_the_store_and_sends_no_secret_to_a_node(file, site, tmp_path):
    url = site.page(SENDS)
    with Daemon(tmp_path / "node", "--browser", "far=managed") as node:
        specs = ["--browser=chrome=managed", f"--browser=node=node:http://{node.token}@127.0.0.1:{node.port}"]
        with Daemon(tmp_path, *specs):
            cli("navigate", url, "--browser", "chrome")
            for value in ("first-one", "second-one"):
                cli("secret", "set", "pw", "--origin", site.url(""), value=value.encode())
                assert cli("fill", "#p", "--secret", "pw")[0] == 0
                eventually(lambda value=value: site.asked_for(f"/typed/{value}"))
            assert f"secret   pw: {site.url('')}" in cli("status")[1]
            cli("navigate", url, "--browser", "node", "-s", "far")
            assert cli("fill", "#p", "--secret", "pw", "-s", "far")[1].startswith("unsupported")
            file.write_text("damaged")
            assert "it is damaged" in cli("status")[1]
            assert cli("snapshot")[0] == 0


def test_a_function_gives_the_value_and_one_that_hangs_or_fails_harms_nothing(own_runtime, site):
    release = threading.Event()

    def fails():
        raise KeyError("hunter2")

    functions = {"good": lambda: "from-function", "slow": release.wait, "fails": fails, "wrong": lambda: b"hunter2"}
    runtime = own_runtime(secrets={name: Secret(each, site.url("")) for name, each in functions.items()})
    session, other = runtime.session("a"), runtime.session("b")
    session.navigate(site.page(SENDS))
    with pytest.raises(faults.OutcomeUnknown, match="Nothing was typed"):
        session.fill("#p", secret="slow", timeout_ms=1000)
    for name, cause in (("fails", "raised KeyError"), ("wrong", "is a string")):
        with pytest.raises(faults.StateMismatch, match=cause) as caught:
            session.fill("#p", secret=name)
        assert "hunter2" not in str(caught.value.to_wire())
    session.fill("#p", secret="good")
    release.set()
    eventually(lambda: site.asked_for("/typed/from-function"))
    assert other.navigate(site.page("<title>from-function</title>"))["title"] == MASK
    assert [each["name"] for each in runtime.status()["secrets"]] == sorted(functions)


def test_a_child_process_takes_values_and_refuses_functions(own_runtime, site):
    with pytest.raises(faults.Unsupported, match="child process"):
        Runtime(child_process=True, secrets={"pw": Secret(str, site.url(""))})
    session = own_runtime(child_process=True, secrets={"pw": Secret("from-child", site.url(""))}).session("a")
    session.navigate(site.page(SENDS))
    session.fill("#p", secret="pw")
    eventually(lambda: site.asked_for("/typed/from-child"))


def test_a_secret_in_a_plain_field_is_not_left_in_the_profile(site, tmp_path):
    form = f"<form method=post action={site.page('Done')}><input name=a><input name=b><button>Send</button></form>"

    def files_with(text):
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        return {
            path.relative_to(tmp_path).parts[1]
            for path in files
            if any(text.encode(encoding) in path.read_bytes() for encoding in ("utf-8", "utf-16-le"))
        }

    earlier = tmp_path / "Default/Sessions/earlier"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("a person's tabs")
    with Runtime(profile=tmp_path, secrets={"key": Secret("Zq7hidden", [site.url("")])}) as runtime:
        session = runtime.session()
        session.navigate(site.page(form))
        fields = [{"selector": "[name=a]", "value": "Zq7plain"}, {"selector": "[name=b]", "secret": "key"}]
        session.fill_form(fields, submit="button", observe=True)
        eventually(lambda: "Sessions" in files_with("Zq7plain"))
    assert "Web Data" in files_with("Zq7plain")
    assert files_with("Zq7hidden") == set()
    assert earlier.read_text() == "a person's tabs"

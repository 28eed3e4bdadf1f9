"""One agent's whole day in a company: a proxy, a private CA, secrets, a person's help, and a daemon that is killed."""

import http.cookies
import json
import os
import re
import signal
import subprocess
import sys
from urllib.parse import parse_qs, quote_plus

import pyotp
from tabwarden.runtime import Client

from ..harness.company import CompanyProxy, PrivateCa, SecureSite
from ..harness.pages import ref
from ..harness.processes import Daemon, eventually
from ..harness.view_operator import Operator

PASSWORD, SEED = "c0rrect h&rse", "JBSWY3DPEHPK3PXP" * 2
LOGIN = """<form method=post action=/login><label>User <input name=user></label>
<label>Password <input name=password type=password></label><button>Log in</button></form>"""
CODE = "<form method=post action=/code><label>Code <input name=code></label><button>Verify</button></form>"
PUZZLE = """<title>Order</title><form method=post action=/puzzle><input type=range name=slid value=0 aria-label=Puzzle
style="position:fixed;left:0;top:0;width:400px;height:40px;margin:0" onchange=form.submit()></form>"""
ORDER = (
    "<title>Order</title><form method=post action=/order><label>Part <input name=part></label><button>Order</button>"
)


class Portal(SecureSite):
    """Lets a session cookie through one step after another, and notes each form that it gets."""

    def __init__(self, ca):
        super().__init__(ca)
        self.forms, self.stage = [], 0

    def guard(self, headers):
        request = next(each for each in reversed(self.requests) if each["headers"] is headers)
        form = {name: values[0] for name, values in parse_qs(request["body"].decode()).items()}
        known = "sid" in http.cookies.SimpleCookie(headers["Cookie"] or "")
        if request["path"] == "/favicon.ico":
            return 204, {}, b""
        if not form:
            return 200, {}, [LOGIN, CODE, PUZZLE, ORDER, "Thank you"][self.stage if known else 0].encode()
        self.forms.append((request["path"], form))
        self.stage += [
            form.get("password") == PASSWORD,
            known and pyotp.TOTP(SEED).verify(form.get("code", ""), valid_window=1),
            known and int(form.get("slid", 0)) > 80,
            known and "part" in form,
        ][self.stage]
        return 303, {"Location": "/", "Set-Cookie": "sid=logged-in; Secure; HttpOnly"}, b""


def test_an_agent_logs_in_gets_help_and_finishes_after_a_kill(tmp_path):
    ca, home, shown = PrivateCa(tmp_path), tmp_path / "home", []

    def use(client, action, **args):
        result = client.session("agent").tools().execute(action, args)
        shown.append(result.text + json.dumps(result.structured, ensure_ascii=False))
        return result

    with CompanyProxy(tmp_path) as proxy, Portal(ca) as portal:
        settings = {
            "TABWARDEN_PROXY": proxy.url,
            "TABWARDEN_TRUSTED_CERTIFICATES": str(ca.file),
            "TABWARDEN_TRACE": str(tmp_path / "trace"),
        }
        with Daemon(home, "--log-level", "debug", **settings) as daemon, Client(daemon.url, daemon.token) as client:
            for name, value, more in (("portal", PASSWORD, []), ("portal_code", SEED, ["--totp"])):
                words = ["secret", "set", name, *more, "--origin", portal.url("")]
                command = [sys.executable, "-m", "tabwarden.runtime", *words]
                subprocess.run(command, input=value, text=True, env=daemon.env, check=True)

            page = use(client, "navigate", url=portal.url("/"), observe=True).text
            assert "portal, portal_code (one-time code)" in page
            fields = [
                {"selector": ref(page, 'textbox "User"'), "value": "ada"},
                {"selector": ref(page, 'textbox "Password"'), "secret": "portal"},
            ]
            page = use(client, "fill_form", fields=fields, submit=ref(page, 'button "Log in"'), observe=True).text
            fields = [{"selector": ref(page, 'textbox "Code"'), "secret": "portal_code"}]
            page = use(client, "fill_form", fields=fields, submit=ref(page, 'button "Verify"'), observe=True).text
            assert "Puzzle" in page

            asked = use(client, "ask_human", message="Please slide.", timeoutMs=300)
            with Operator() as person:
                person.open(re.search(r'http[^"]+', asked.text)[0]).take_over()
                person.drag((8, 20), (395, 20))
                eventually(lambda: portal.stage == 3)
                person.hand_back()
            assert use(client, "ask_human", message="Please slide.").outcome["done"]
            assert "Part" in use(client, "snapshot").text

            eventually(lambda: any("logged-in" in path.read_text() for path in home.rglob("*.logins.json")))
            browser = client.status()["browsers"][0]["pid"]
            daemon.process.kill()
            os.killpg(browser, signal.SIGKILL)
        logs = daemon.log.read_text()

        with Daemon(home, "--log-level", "debug", **settings) as daemon, Client(daemon.url, daemon.token) as client:
            lost = use(client, "snapshot")
            assert lost.outcome.details["lost"] == [{"url": portal.url("/"), "title": "Order"}]
            assert "`restore`" in lost.text
            assert not use(client, "restore").is_error
            page = use(client, "snapshot").text
            fields = [{"selector": ref(page, 'textbox "Part"'), "value": "Bolt"}]
            assert "Thank you" in use(client, "fill_form", fields=fields, submit="button", observe=True).text

        assert [path for path, _ in portal.forms] == ["/login", "/code", "/puzzle", "/order"]
        assert proxy.asked_for(f"CONNECT 127.0.0.1:{portal.port}")
        recorded = "".join([*shown, logs, daemon.log.read_text(), (tmp_path / "trace").read_text()])
        assert "fill_form" in (tmp_path / "trace").read_text()
        for hidden in (PASSWORD, quote_plus(PASSWORD), SEED, proxy.password):
            assert hidden not in recorded
        assert not re.search(rf"(?<![\w.]){portal.forms[1][1]['code']}\b", recorded)

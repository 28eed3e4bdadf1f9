"""The hostile session of the fault run. Nothing that it does may cost another session a click or a deadline."""

import contextlib
import http.client
import json

from tabwarden.protocol import faults

from .view_operator import operators_link, view_socket

LOOP = "for (let i = 0; ; i++)"
FLOODS = [
    f"{LOOP} history.replaceState(0, '', '?' + i)",
    f"{LOOP} document.title = i",
    "for (let i = 0; i < 3000; i++) console.log(i)",
]
IN_THE_FRAME = ["for(;;);", "new Promise(() => {})", "await new Promise((done) => setTimeout(done, 20)); for(;;);"]
RECORDS = "Array.from({length: 200000}, (_, id) => ({id, name: 'n' + id, tags: [id]}))"
ROWS = "t.innerHTML = Array.from({length: 1500}, (_, i) => `<tr><td>Row ${i}<td><a href=#${i}>Open</a>`).join('')"


class Neighbour:
    """Its page frames the bystander's site, so that the frame is in the bystander's renderer."""

    def __init__(self, stage, site, dice):
        self._stage, self._dice = stage, dice
        self._session = stage.runtime.session("neighbour", browser="chrome")
        login = site.raw("", {"WWW-Authenticate": "Basic"}, 401, host="neighbour.localhost")
        prompts = f"fetch('{login}'); print(); location = 'tel:1'; navigator.mediaDevices?.getDisplayMedia()"
        frame = site.raw("<button>Far</button>", host="localhost")
        self._url = site.raw(
            f'<button onclick="{prompts}">Ask</button><iframe name=far src={frame}></iframe><table id=t></table>',
            host="neighbour.localhost",
        )
        self.kinds = {
            "neighbour: a flood": lambda: self._evaluate(dice.choice(FLOODS), 150),
            "neighbour: a hang in a shared frame": self._hang_in_frame,
            "neighbour: prompts": lambda: self._open().click("button", timeout_ms=2000),
            "neighbour: a huge result": lambda: self._http("POST", "/command", "evaluate", code=RECORDS),
            "neighbour: a huge ax tree": self._read_ax,
        }

    def _open(self):
        self._session.navigate(self._url, timeout_ms=5000)
        return self._session

    def _evaluate(self, code, timeout_ms, frame=None):
        self._open()
        if frame:
            self._session.frame(name=frame, timeout_ms=2000)
        with contextlib.suppress(faults.OutcomeUnknown):
            self._session.evaluate(code, timeout_ms=timeout_ms)

    def _hang_in_frame(self):
        self._evaluate(self._dice.choice(IN_THE_FRAME), 100, "far")

    def _read_ax(self):
        self._evaluate(ROWS, 5000)
        self._http("POST", "/command", "snapshot", source="ax")

    def _http(self, method, path, action=None, **args):
        """Returns the reply unparsed. Decoding it is a client's work, which this process must not be measured on."""
        body = action and json.dumps({"session": "neighbour", "browser": "chrome", "action": action, "args": args})
        if action == "evaluate":
            self._open()
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._stage.port)) as connection:
            connection.request(method, path, body, {"Authorization": f"Bearer {self._stage.token}"})
            with connection.getresponse() as response:
                return response.read()

    def watch(self, done):
        """Ask as the live view does, with a picture of each tab."""
        with view_socket(operators_link(f"http://127.0.0.1:{self._stage.port}", self._stage.token)) as ask:
            while not done.wait(0.5):
                with contextlib.suppress(faults.Fault):
                    for name in (row["name"] for row in ask("sessions")["sessions"]):
                        for tab in ask("session", name)["tabs"]:
                            ask("picture", name, tab=tab["tabId"])

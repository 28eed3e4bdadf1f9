"""A console in xterm.js, of 24 rows, judged by what its server was sent and has answered."""

from ..task import Task

LOG = [f"step {n}: ERROR E{n * 613}" if n == 12 else f"step {n}: fine" for n in range(1, 61)]
OUTPUTS = {
    "status": ["web      running", "mailer-7 stopped", "queue    running"],
    "start mailer-7": ["started with pid 48213"],
    "log": [*LOG, "end of log"],
}


class Terminal(Task):
    application, path = "terminal", "/terminal"

    def prepare(self):
        self.store("outputs", OUTPUTS)
        self.store("entered", [])

    def enter_tabwarden(self, a, command):
        a.see("paste", selector=a.ref("textbox"), text=f"{command}\n", observe=True)


class ReadAndActOnOutput(Terminal):
    """Run `status`, and then `start NAME` for the service that is stopped. What pid does it get?"""

    def is_done(self, answer):
        return answer == "48213" and self.load("entered") == ["status", "start mailer-7"]

    def tabwarden(self, a):
        a.open(self.url)
        self.enter_tabwarden(a, "status")
        self.enter_tabwarden(a, "start " + a.pick(r"([\w-]+)\s+stopped"))
        return a.pick(r"pid (\d+)")

    def agent_browser(self, a):
        a.open(self.url)
        a.do("type", a.ref("textbox"), "status\n")
        a.wait("stopped")
        a.see("find", "text", "stopped", "text")
        a.do("type", a.ref("textbox"), "start " + a.pick(r"([\w-]+) +stopped") + "\n")
        a.wait("pid")
        a.see("find", "text", "pid", "text")
        return a.pick(r"pid (\d+)")

    def playwright(self, a):
        a.open(self.url)
        a.type("textbox", "status", submit=True)
        a.look(["stopped"], within="main")
        a.type("textbox", "start " + a.pick(r"([\w-]+) +stopped"), submit=True)
        a.look(["pid"], within="main")
        return a.pick(r"pid (\d+)")


class ReadWhatHasScrolledAway(Terminal):
    """Run `log`, which prints 60 steps and then "end of log". What code follows ERROR?"""

    def is_done(self, answer):
        return answer == "E7356" and self.load("entered") == ["log"]

    def tabwarden(self, a):
        a.open(self.url)
        a.do("paste", selector=a.ref("textbox"), text="log\n")
        a.wait("end of log")
        a.see("find", query="ERROR")
        return a.pick(r"ERROR (E\d+)")

    def agent_browser(self, a):
        a.open(self.url)
        a.do("type", a.ref("textbox"), "log\n")
        a.wait("end of log")
        while "ERROR" not in a.see("find", "role", "main", "text") and a.calls < 6:
            a.press("Shift+PageUp")
        return a.pick(r"ERROR (E\d+)")

    def playwright(self, a):
        a.open(self.url)
        a.type("textbox", "log", submit=True)
        while "step" not in a.see("find", text="ERROR") and a.calls < 12:
            a.press("Shift+PageUp")
        return a.pick(r"ERROR (E\d+)")

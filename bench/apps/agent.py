"""A stand-in for a model. It has the default tools and `batch`, and knows only the text that they have shown it."""

import re


class Refused(Exception):
    """A tool has answered with a fault, or has not shown what the task needs."""


class Agent:
    """Counts the calls that it makes and the characters that it reads."""

    def __init__(self, session):
        self._tools = session.tools([*session.tools().actions, "batch"])
        self.calls = 0
        self.shown = ""

    def __call__(self, action, **args):
        result = self._tools.execute(action, args)
        self.calls += 1
        self.shown += result.text + "\n"
        if result.is_error:
            raise Refused(result.text)
        return result.text

    def open(self, url, ready):
        """Open a page, wait for a selector that the task's words give, and read its controls."""
        steps = [("navigate", {"url": url}), ("wait", {"selector": ready}), ("snapshot", {"interactive": True})]
        return self.batch(*steps)

    def batch(self, *steps):
        return self("batch", steps=[{"action": action, "args": args} for action, args in steps])

    def ref(self, start):
        """The ref that was last shown for a control which begins so, such as 'button "Save'."""
        found = re.findall(re.escape(start) + r"[^@\n]*@(e\d+)", self.shown)
        if not found:
            raise Refused(f"No {start} was shown.")
        return found[-1]

    def fields(self, values):
        return [{"selector": self.ref(start), "value": value} for start, value in values.items()]

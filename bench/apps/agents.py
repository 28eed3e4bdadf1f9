"""Stand-ins for a model, one for each tool. They know only the text that the tool has shown, and count it."""

import json
import re
import subprocess
import tempfile
import time

from tests.harness.processes import OutsideChrome

from ..tools import NODE_MODULES, Mcp
from ..tools.agent_browser import PROGRAM, Socket

TIMEOUT_MS = 20_000


class Refused(Exception):
    """A tool has answered with a fault, or has not shown what the task needs."""


class Agent:
    """`do` adds a step to the next call. `see` adds one whose answer the script needs, and so makes the call."""

    # The tool's name, the method of a task that has its script, and a ref on a line of its output.
    name = script = REF = ""
    # A model thinks before each call, and a page loads and animates meanwhile. This time is not counted.
    thinking_s = 0

    def __init__(self):
        self.calls = self.steps = self.characters = self.seconds = self.server_seconds = 0
        # Gives the processor time that the application's server has used.
        self.server_clock = lambda: 0
        self.answers = []
        self.transcript = ""
        self._waiting = []

    def do(self, action, *words, **args):
        self._waiting.append((action, words or args))

    def see(self, action, *words, **args):
        self.do(action, *words, **args)
        return self.send()

    def send(self):
        """Send the steps that wait, and return the answer."""
        steps, self._waiting = self._waiting, []
        if not steps:
            return ""
        self.calls += 1
        self.steps += len(steps)
        time.sleep(self.thinking_s)
        worked, began = self.server_clock(), time.monotonic()
        text, is_fault = self._call(steps)
        took = time.monotonic() - began
        self.seconds += took
        self.server_seconds += min(took, max(0, self.server_clock() - worked))
        self.characters += len(text)
        self.answers.append(text)
        self.transcript += "".join(f">>> {action} {str(args)[:300]}\n" for action, args in steps) + text + "\n"
        if is_fault:
            raise Refused(text[-600:])
        return text

    def ref(self, words, after="", nth=0):
        """The ref that follows these words on a line, such as 'button "Save', in the newest answer that has one."""
        # Neither a name's case nor a mark before it, such as a required field's star, would mislead a reader.
        start = re.escape(words).replace('"', r'"[^\w"]*', 1)
        pattern = rf"(?i)(?<![\w-]){start}[^\n]*?{self.REF}"
        for whole in reversed(self.answers):
            # An action's own line names an element of the page that it may have left.
            answer = re.sub(r"(?m)^(\[\d+\] )?ok .*", "", whole)
            if after in answer and (found := re.findall(pattern, answer[answer.index(after) :])[nth:]):
                return found[0]
        raise Refused(f"No {words} was shown.")

    def open(self, url, text=None, **options):
        """Load a page, wait for a text if it draws itself late, and read it."""
        self.visit(url)
        if text:
            self.wait(text)
        return self.look(**options)

    def look(self, until=(), **options):
        """Read the page, and again while it lacks any of some words.

        How often a look comes too soon depends on the machine, so the repeats count as one look, of the longest length.
        """
        answer = self.snapshot(**options)
        calls, steps, before = self.calls, self.steps, self.characters - len(answer)
        longest, deadline = len(answer), time.monotonic() + TIMEOUT_MS / 1000
        while any(words.lower() not in answer.lower() for words in until) and time.monotonic() < deadline:
            answer = self.snapshot(**options)
            longest = max(longest, len(answer))
        self.calls, self.steps, self.characters = calls, steps, before + longest
        return answer

    def pick(self, pattern):
        """The first group of a pattern in the newest answer: what a model would read there."""
        if found := re.search(pattern, self.answers[-1]):
            return found[1]
        raise Refused(f"The answer has nothing like {pattern}.")


class Tabwarden(Agent):
    """A session's default tools for a model."""

    name, script, REF = "tabwarden", "tabwarden", r"@(e\d+)"

    def __init__(self, session):
        super().__init__()
        self._tools = session.tools()

    def _call(self, steps):
        batch = "batch", {"steps": [{"action": action, "args": args} for action, args in steps]}
        action, args = batch if steps[1:] else steps[0]
        result = self._tools.execute(action, args | {"timeoutMs": 2 * TIMEOUT_MS})
        return result.text, result.is_error

    def visit(self, url):
        self.do("navigate", url=url)

    def wait(self, text):
        self.do("wait", text=text)

    def snapshot(self, interactive=True):
        return self.see("snapshot", interactive=interactive)

    def form(self, values, submit=None, **args):
        """Fill the controls that were shown with these words."""
        fields = [{"selector": self.ref(words), "value": value} for words, value in values.items()]
        self.do("fill_form", fields=fields, **args, **({"submit": self.ref(submit)} if submit else {}))


class AgentBrowser(Agent):
    """agent-browser's command line, with its text output."""

    name, script, REF = "agent-browser", "agent_browser", r"ref=(e\d+)"

    def __init__(self, stack):
        super().__init__()
        chrome = stack.enter_context(OutsideChrome())
        # Its `clipboard read` needs this, and a browser without a window cannot ask.
        chrome.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        self._env = Socket(stack, chrome).env

    def _call(self, steps):
        commands = [[action, *map(str, words)] for action, words in steps]
        words, given = (["batch", "--bail"], json.dumps(commands)) if steps[1:] else (commands[0], "")
        ran = subprocess.run([PROGRAM, *words], input=given, env=self._env, capture_output=True, text=True, check=False)
        text = (ran.stdout + ran.stderr).strip()
        # A snapshot of a part that is not there yet has only come too soon.
        return text, ran.returncode != 0 and not text.endswith("did not match any element")

    def ref(self, words, after="", nth=0):
        return "@" + super().ref(words, after, nth)

    def visit(self, url):
        self.do("open", url)

    def wait(self, text):
        self.do("wait", "--text", text)

    def snapshot(self, within=None):
        return self.see("snapshot", "-i", *(["-s", within] if within else []))

    def click(self, words, after="", nth=0):
        self.do("click", self.ref(words, after, nth))

    def fill(self, values):
        for words, value in values.items():
            self.do("fill", self.ref(words), value)

    def press(self, *keys):
        for key in keys:
            self.do("press", key)

    def wait_for_list_to_close(self):
        self.do("wait", "[role=listbox]", "--state", "hidden")

    def click_text(self, text, how="click"):
        """Click the last element with this text. `find text` takes the first, which may be a hidden copy."""
        self.do(how, f'xpath=(//*[text()="{text}"])[last()]')


class Playwright(Agent):
    """Playwright MCP. It has no batch, so each step is a call; `browser_fill_form` is one step for all its fields."""

    name, script, REF = "Playwright MCP", "playwright", r"\[ref=(\w+)\]"

    def __init__(self, stack):
        super().__init__()
        # Its shortest answers: no code, and no snapshot unless one is asked for. `vision` adds the mouse's tools.
        options = f"--snapshot-mode none --codegen none --caps vision --timeout-action {TIMEOUT_MS}".split()
        chrome = stack.enter_context(OutsideChrome())
        command = ["node", NODE_MODULES / ".bin/playwright-mcp", "--cdp-endpoint", chrome.url, *options]
        self._server = Mcp(stack, command, cwd=stack.enter_context(tempfile.TemporaryDirectory()))

    def do(self, action, **args):
        super().do(action, **args)
        self.send()

    def see(self, action, **args):
        self.do(action, **args)
        return self.answers[-1]

    def _call(self, steps):
        [(action, args)] = steps
        try:
            return self._server.call(f"browser_{action}", **args), False
        except RuntimeError as fault:
            return str(fault), True

    def visit(self, url):
        self.do("navigate", url=url)

    def wait(self, text):
        self.do("wait_for", text=text)

    def snapshot(self, within=None, **args):
        return self.see("snapshot", **args, **({"target": within} if within else {}))

    def form(self, values):
        """Fill the controls that were shown with these words, of which the first is the role."""
        fields = []
        for words, value in values.items():
            role = words.split()[0]
            kind = {"spinbutton": "textbox", "switch": "checkbox", "listbox": "combobox"}.get(role, role)
            text = value if isinstance(value, str) else json.dumps(value)
            fields.append({"target": self.ref(words), "name": words, "type": kind, "value": text})
        self.do("fill_form", fields=fields)

    def click(self, words, after="", nth=0):
        self.do("click", target=self.ref(words, after, nth))

    def click_text(self, text):
        self.do("click", target=f'text="{text}" >> nth=-1')

    def press(self, *keys):
        for key in keys:
            self.do("press_key", key=key)

    def type(self, words, text, **args):
        self.do("type", target=self.ref(words), text=text, **args)

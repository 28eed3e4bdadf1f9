import tempfile

from tests.harness.processes import OutsideChrome

from . import NODE_MODULES, Mcp, Tool


class Server(Tool):
    name, interface = "Playwright MCP", "MCP"
    REF = r'{role} "{name}"[^\n]*\[ref=(\w+)\]'

    def __init__(self, stack):
        # Its fastest settings: no pause after an action, and no snapshot unless one is asked for.
        fast = ["--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none", "--timeout-action", "60000"]
        command = [
            "node",
            NODE_MODULES / ".bin/playwright-mcp",
            "--cdp-endpoint",
            stack.enter_context(OutsideChrome()).url,
            *fast,
        ]
        self.call = Mcp(stack, command, cwd=stack.enter_context(tempfile.TemporaryDirectory())).call

    def open(self, url):
        self.call("browser_navigate", url=url)

    def snapshot(self):
        return self.call("browser_snapshot")

    def click(self, ref):
        self.call("browser_click", target=ref)

    def fill(self, ref, text):
        self.call("browser_type", target=ref, text=text)

    def submit(self, fields, button):
        given = [{"target": ref, "name": ref, "type": "textbox", "value": text} for ref, text in fields.items()]
        self.call("browser_fill_form", fields=given)
        return super().submit({}, button)

    def evaluate(self, expression):
        return self.call("browser_evaluate", function=f"() => ({expression})")

    def screenshot(self):
        return len(self.call("browser_take_screenshot", scale="css"))


TOOLS = [Server]

from tests.harness.processes import OutsideChrome

from . import NODE_MODULES, Mcp, Tool


class Server(Tool):
    name, interface = "Chrome DevTools MCP", "MCP"
    REF = r'uid=(\S+) {role} "{name} ?"'

    def __init__(self, stack):
        quiet = ["--no-usage-statistics", "--no-performance-crux"]
        self._server = Mcp(
            stack,
            [
                "node",
                NODE_MODULES / ".bin/chrome-devtools-mcp",
                "--wsEndpoint",
                stack.enter_context(OutsideChrome()).url,
                *quiet,
            ],
        )
        self._server.call("list_pages")

    def call(self, name, **arguments):
        return self._server.call(name, pageId=1, **arguments)

    def open(self, url):
        self.call("navigate_page", type="url", url=url)

    def snapshot(self):
        return self.call("take_snapshot")

    def click(self, ref):
        self.call("click", uid=ref)

    def submit(self, fields, button):
        self.call("fill_form", elements=[{"uid": ref, "value": text} for ref, text in fields.items()])
        return self.call("click", uid=button, includeSnapshot=True)

    def fill(self, ref, text):
        self.call("fill", uid=ref, value=text)

    def evaluate(self, expression):
        return self.call("evaluate_script", function=f"() => ({expression})")

    def screenshot(self):
        return len(self.call("take_screenshot"))


TOOLS = [Server]

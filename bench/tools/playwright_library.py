import json
import os

from playwright.sync_api import sync_playwright
from tabwarden.actors.drivers.chrome.connect.executable import find_chrome, find_shells, flags

from . import Tool


def launch_options():
    """On a pipe, which is its fastest way, and with everyone's flags."""
    shared = [
        flag for flag in flags(os.devnull, headless=True) if flag.startswith("--") and "user-data-dir" not in flag
    ]
    return {"executable_path": find_chrome(), "args": shared}


class Library(Tool):
    name, interface = "Playwright", "In process"
    REF = r'{role} "{name}"[^\n]*\[ref=(\w+)\]'

    has_deadline = True
    options = staticmethod(launch_options)

    def __init__(self, stack):
        browser = stack.enter_context(sync_playwright()).chromium.launch(**self.options())
        self.page = browser.new_page()

    def open(self, url):
        self.page.goto(url)

    def snapshot(self):
        return self.page.aria_snapshot(mode="ai", timeout=8000)

    def click(self, ref):
        self.page.locator(f"aria-ref={ref}").click()

    def fill(self, ref, text):
        self.page.locator(f"aria-ref={ref}").fill(text)

    def evaluate(self, expression):
        return json.dumps(self.page.evaluate(expression))

    def screenshot(self):
        return len(self.page.screenshot())

    def recover(self):
        browser = self.page.context.browser
        self.page.context.close()
        self.page = browser.new_page()

    def hang(self, timeout_ms):
        """`evaluate` takes no timeout and would never return. This is the nearest call that does."""
        self.page.set_default_timeout(2000)
        self.page.wait_for_function("() => { for(;;); }", timeout=timeout_ms)


class OnShell(Library):
    """On its default browser, with its own flags."""

    name, interface = "Playwright on the shell", "In process, on the headless shell"

    @staticmethod
    def options():
        return {"executable_path": find_shells()[0]}


TOOLS = [Library, OnShell]

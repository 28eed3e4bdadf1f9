"""JupyterLab, judged by the files in its folder."""

import json
import re

from ..task import Task
from .editors import LINES, NEW, OLD

CODE = "for n in [6]:\n    open('ran.txt', 'w').write(str(n * 7))\nprint('Sum', 1234 + 4321)"

CELL = {"cell_type": "code", "id": "a", "metadata": {}, "source": "", "outputs": [], "execution_count": None}
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def by_value(text):
    lines = {int(value): line for line, value in re.findall(r"(KEY_\d+ = \((\d+)\))", text)}
    return "".join(f"{lines[value]}\n" for value in sorted(lines))


class Jupyter(Task):
    application = server = "jupyter"
    name, text = "", LINES

    def prepare(self):
        self.file = self.folder / self.name
        self.file.write_text(self.text)
        self.url += f"/lab/workspaces/{self.file.stem}/tree/{self.name}?token=bench"


class ChangeOneLineOf600(Jupyter):
    """In settings.py, of 600 `KEY_` lines, change `KEY_481 = (6379)` to `KEY_481 = (0)`, and save."""

    name = "settings.py"

    def is_done(self, answer):
        return self.file.read_text() == LINES.replace(OLD, NEW)

    def tabwarden(self, a):
        a.open(self.url, "KEY_")
        a.do("edit", selector=a.ref("textbox"), old=OLD, new=NEW)
        a.do("send_keys", keys="Control+S")

    def agent_browser(self, a):
        a.open(self.url, "KEY_")
        # This search shows the line, but does not select it.
        a.press("Control+f")
        a.do("keyboard", "type", OLD)
        a.wait("KEY_479")
        a.click_text("6379", "dblclick")
        a.do("keyboard", "type", "0")
        a.press("Control+s")

    def playwright(self, a):
        a.open(self.url, "KEY_")
        a.press("Control+f")
        a.do("type", target=":focus", text=OLD)
        a.do("click", target='text="6379"', doubleClick=True)
        a.press("0")
        a.press("Control+s")


class Read600LinesAndWriteThemBack(Jupyter):
    """Sort the 600 `KEY_` lines of whole.py by their values, drop the blank ones, and save."""

    name = "whole.py"

    def is_done(self, answer):
        return self.file.read_text() == by_value(LINES)

    def tabwarden(self, a):
        a.open(self.url, "KEY_")
        a.see("get", selector=a.ref("textbox"), property="value")
        a.do("fill", selector=a.ref("textbox"), value=by_value(a.answers[-1]))
        a.do("send_keys", keys="Control+S")

    def agent_browser(self, a):
        a.open(self.url, "KEY_")
        a.do("focus", a.ref("textbox"))
        a.press("Control+a")
        a.do("clipboard", "copy")
        a.do("keyboard", "inserttext", by_value(a.see("clipboard", "read")))
        a.press("Control+s")

    def playwright(self, a):
        text = a.open(self.url, "KEY_")
        editor = a.ref("textbox")
        a.do("hover", target=editor)
        while "KEY_599" not in text and a.calls < 40:
            a.do("mouse_wheel", deltaX=0, deltaY=1500)
            text += a.look(within=editor)
        a.do("type", target=editor, text=by_value(text))
        a.press("Control+s")


class RunACellAndReadItsOutput(Jupyter):
    """When sums.ipynb has its kernel, Python 3 (ipykernel), run CODE in its cell. What sum does it print?"""

    name = "sums.ipynb"
    text = json.dumps({"cells": [CELL], "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 5})

    def is_done(self, answer):
        return (self.folder / "ran.txt").read_text() == "42" and answer == "5555"

    def tabwarden(self, a):
        a.open(self.url, KERNEL["display_name"])
        a.do("fill", selector=a.ref("textbox"), value=CODE)
        a.see("send_keys", keys="Control+Enter", observe=True)
        return a.pick(r"Sum (\d+)")

    def agent_browser(self, a):
        a.open(self.url, KERNEL["display_name"])
        a.do("focus", a.ref("textbox"))
        a.do("keyboard", "inserttext", CODE)
        a.press("Control+Enter")
        a.wait("[1]")
        a.see("find", "role", "main", "text")
        return a.pick(r"Sum (\d+)")

    def playwright(self, a):
        a.open(self.url, KERNEL["display_name"])
        a.type("textbox", CODE)
        a.press("Control+Enter")
        a.wait("[1]")
        a.see("find", regex=r"Sum \d")
        return a.pick(r"Sum (\d+)")


class RenameAFile(Jupyter):
    """Rename draft.txt, which says "First thoughts", to final.txt."""

    name, text = "draft.txt", "First thoughts\n"

    def is_done(self, answer):
        return (self.folder / "final.txt").read_text() == self.text and not self.file.exists()

    def tabwarden(self, a):
        a.open(self.url, "First thoughts")
        a.do("click", selector=a.ref('button "draft.txt'))
        a.do("send_keys", keys="F2")
        a.do("key_type", text="final")
        a.do("send_keys", keys="Enter")

    def agent_browser(self, a):
        a.open(self.url, "First thoughts")
        # It has no right click, and its F2 does not start the renaming.
        a.click('menuitem "File')
        a.look(["Rename"])
        a.click('menuitem "Rename')
        a.send()
        a.do("keyboard", "type", "final")
        a.press("Enter")

    def playwright(self, a):
        a.open(self.url, "First thoughts")
        a.click('button "draft.txt')
        a.press("F2")
        a.do("type", target=":focus", text="final.txt", submit=True)

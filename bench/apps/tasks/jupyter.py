"""JupyterLab, judged by the files in its folder."""

import json

from ..task import Task
from .editors import LINES, NEW, OLD

CODE = "for n in [6]:\n    open('ran.txt', 'w').write(str(n * 7))\nprint('Sum', 1234 + 4321)"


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


class Read600LinesAndWriteThemBack(Jupyter):
    """Put all of whole.py, of 600 `KEY_` lines, in lower case, and save."""

    name = "whole.py"

    def is_done(self, answer):
        return self.file.read_text() == LINES.lower()

    def tabwarden(self, a):
        a.open(self.url, "KEY_")
        a.see("get", selector=a.ref("textbox"), property="value")
        a.do("fill", selector=a.ref("textbox"), value=a.pick(r"(?s)(KEY_1 .*)").lower())
        a.do("send_keys", keys="Control+S")


class RunACellAndReadItsOutput(Jupyter):
    """When the kernel of sums.ipynb is Idle, run CODE in its cell. What sum does it print?"""

    name = "sums.ipynb"
    cell = {"cell_type": "code", "id": "a", "metadata": {}, "source": "", "outputs": [], "execution_count": None}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    text = json.dumps({"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})

    def is_done(self, answer):
        return (self.folder / "ran.txt").read_text() == "42" and answer == "5555"

    def tabwarden(self, a):
        a.open(self.url, "Idle")
        a.do("fill", selector=a.ref("textbox"), value=CODE)
        a.see("send_keys", keys="Control+Enter", observe=True)
        return a.pick(r"Sum (\d+)")


class RenameAFile(Jupyter):
    """Rename draft.txt, which says "First thoughts", to final.txt."""

    name, text = "draft.txt", "First thoughts\n"

    def is_done(self, answer):
        return (self.folder / "final.txt").read_text() == self.text and not self.file.exists()

    def tabwarden(self, a):
        a.open(self.url, "First thoughts")
        a.see("click", selector=a.ref('tab "draft.txt'), button="right", observe=True)
        a.see("click", selector=a.ref('menuitem "Rename'), observe=True)
        a.do("fill", selector=a.ref("textbox", after="New Name"), value="final.txt")
        a.do("click", selector=a.ref('button "Rename'))

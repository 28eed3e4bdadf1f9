"""Monaco and CodeMirror, each with a file and a Save button."""

from ..task import Task

LINES = "".join(f"KEY_{number} = ({number * 7919 % 10007})\n" if number % 40 else "\n" for number in range(1, 601))
OLD, NEW = "KEY_481 = (6379)", "KEY_481 = (0)"
FUNCTION = 'def greet(names):\n    for name in names:\n        print("Hello", name)\n    return len(names)\n'


class Editor(Task):
    first = LINES

    def prepare(self):
        self.store("file", self.first)


class ChangeLine(Editor):
    def is_done(self, answer):
        return self.load("file") == LINES.replace(OLD, NEW) != LINES

    def tabwarden(self, a):
        a.open(self.url, "KEY_")
        a.do("edit", selector=a.ref("textbox"), old=OLD, new=NEW)
        a.do("click", selector=a.ref('button "Save'))


class Rewrite(Editor):
    first = "pass\n"

    def is_done(self, answer):
        return self.load("file") == FUNCTION

    def tabwarden(self, a):
        a.open(self.url, "pass")
        a.form({"textbox": FUNCTION}, 'button "Save')


class ChangeOneLineInMonaco(ChangeLine):
    """In the file of 600 `KEY_` lines, change `KEY_481 = (6379)` to `KEY_481 = (0)`, and save."""

    application, path = "monaco", "/monaco"


class WriteAFunctionInMonaco(Rewrite):
    """Replace the file's `pass` with FUNCTION, and save."""

    application, path = "monaco", "/monaco"


class ChangeOneLineInCodemirror(ChangeLine):
    """In the file of 600 `KEY_` lines, change `KEY_481 = (6379)` to `KEY_481 = (0)`, and save."""

    application, path = "codemirror", "/codemirror"


class WriteAFunctionInCodemirror(Rewrite):
    """Replace the file's `pass` with FUNCTION, and save."""

    application, path = "codemirror", "/codemirror"


class ReadAFarLine(Editor):
    """In the file of 600 `KEY_` lines, what is KEY_555 set to?"""

    application, path = "codemirror", "/codemirror"

    def is_done(self, answer):
        return f"KEY_555 = ({answer})" in LINES and self.load("file") == LINES

    def tabwarden(self, a):
        a.open(self.url, "KEY_")
        a.see("get", selector=a.ref("textbox"), property="value")
        return a.pick(r"KEY_555 = \((\d+)")

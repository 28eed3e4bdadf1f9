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
    # The peers let the editor's search select the old text, and type over it. These are agent-browser's keys.
    keys_to_select = ("Escape",)

    def is_done(self, answer):
        return self.load("file") == LINES.replace(OLD, NEW) != LINES

    def tabwarden(self, a):
        a.open(self.url, "KEY_")
        a.do("edit", selector=a.ref("textbox"), old=OLD, new=NEW)
        a.do("click", selector=a.ref('button "Save'))

    def agent_browser(self, a):
        a.open(self.url, "KEY_")
        a.do("focus", a.ref("textbox"))
        a.press("Control+f")
        a.do("keyboard", "type", OLD)
        a.press(*self.keys_to_select)
        a.do("keyboard", "inserttext", NEW)
        a.click('button "Save')

    def playwright(self, a):
        a.open(self.url, until=["KEY_"])
        a.do("click", target="text=KEY_10 >> nth=0")
        a.press("Control+f")
        a.do("type", target=":focus", text=OLD, slowly=True, submit=True)
        a.press("Escape")
        a.type("textbox", NEW, slowly=True)
        a.click('button "Save')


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

    def agent_browser(self, a):
        a.open(self.url, "pass")
        a.do("focus", a.ref("textbox"))
        a.press("Control+a")
        # Inserted text would be indented again.
        a.do("clipboard", "write", FUNCTION)
        a.do("clipboard", "paste")
        a.click('button "Save')

    def playwright(self, a):
        a.open(self.url, until=["pass"])
        a.click_text("pass")
        a.press("Control+a", "Delete")
        # Typed text would be indented again. Dropped text is not, but gets "$0" at its end.
        a.do("drop", target=a.ref("code"), data={"text/plain": FUNCTION})
        a.press("Control+End", "Backspace", "Backspace")
        a.click('button "Save')


class ChangeOneLineInCodemirror(ChangeLine):
    """In the file of 600 `KEY_` lines, change `KEY_481 = (6379)` to `KEY_481 = (0)`, and save."""

    application, path = "codemirror", "/codemirror"
    # The search takes its text when a key is let go, which `keyboard type` does not tell it.
    keys_to_select = "Enter", "Enter", "Escape"


class WriteAFunctionInCodemirror(Rewrite):
    """Replace the file's `pass` with FUNCTION, and save."""

    application, path = "codemirror", "/codemirror"

    def agent_browser(self, a):
        a.open(self.url, "pass")
        # `fill` reports success, and leaves the old text.
        a.do("focus", a.ref("textbox"))
        a.press("Control+a")
        a.do("keyboard", "inserttext", FUNCTION)
        a.click('button "Save')

    def playwright(self, a):
        a.open(self.url, until=["pass"])
        a.type("textbox", FUNCTION)
        a.click('button "Save')


class ReadAFarLine(Editor):
    """In the file of 600 `KEY_` lines, what is KEY_555 set to?"""

    application, path = "codemirror", "/codemirror"

    def is_done(self, answer):
        return f"KEY_555 = ({answer})" in LINES and self.load("file") == LINES

    def tabwarden(self, a):
        a.open(self.url, "KEY_")
        a.do("send_keys", selector=a.ref("textbox"), keys="Control+End")
        a.wait("KEY_555")
        a.see("find", query="KEY_555")
        return a.pick(r"KEY_555 = \((\d+)")

    def agent_browser(self, a):
        a.open(self.url, "KEY_")
        a.do("focus", a.ref("textbox"))
        a.press("Control+End")
        a.wait("KEY_555")
        a.see("get", "text", a.ref("textbox"))
        return a.pick(r"KEY_555 = \((\d+)")

    def playwright(self, a):
        a.open(self.url, until=["KEY_"])
        a.click("textbox")
        a.press("Control+End")
        a.see("find", text="KEY_555")
        return a.pick(r"KEY_555 = \((\d+)")

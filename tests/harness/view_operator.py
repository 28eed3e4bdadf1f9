"""A person at the live view, in a browser of their own.

with Operator() as person:
    person.open(url).take_over()
    person.drag((20, 30), (200, 30))
    person.hand_back()
"""

import base64
import contextlib
import itertools
import json
from pathlib import Path
from urllib.request import Request, urlopen

from .processes import OutsideChrome, connect, eventually
from .transports import unwrap

_KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "ArrowDown": 40}
_MODIFIERS = {"Alt": 1, "Control": 2, "Shift": 8}


def _post(url, body=None, headers=None):
    with urlopen(Request(url, json.dumps(body).encode(), headers or {})) as response:
        return json.load(response)


def operators_link(url, token):
    """The link that `tabwarden watch` prints."""
    return url + _post(f"{url}/watch/ticket", headers={"Authorization": f"Bearer {token}"})["path"]


@contextlib.contextmanager
def view_socket(link, holder="test"):
    """The view's socket without its page. Yields a function that asks as the page does, and raises faults."""
    page, _, key = link.partition("#key=")
    socket_key, serials = _post(f"{page}enter", {"key": key})["socketKey"], itertools.count()
    with connect(f"ws{page.removeprefix('http')}socket?{holder}", subprotocols=[socket_key], max_size=None) as ws:

        def ask(what, session="", **args):
            ws.send(json.dumps({"id": next(serials), "ask": what, "session": session, "args": args}))
            return unwrap(json.loads(ws.recv(30)))

        yield ask


class Operator:
    """Real mouse and key events go to the view. Points are in the watched page's CSS pixels, unless a name says not."""

    def __init__(self):
        self.chrome = OutsideChrome()
        self._target = self._session = None

    def _call(self, method, **params):
        return self.chrome.call(method, self._session, **params)

    def open(self, url, width=1700, height=950):
        """Open a link in a new window, in place of the last one."""
        self.leave()
        self._target = self.chrome.call("Target.createTarget", url="about:blank", newWindow=True)["targetId"]
        self._session = self.chrome.attach(self._target)
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(width, height)
        self._call("Page.navigate", url=url)
        self.wait_until("document.body?.innerText.trim()")
        return self

    def leave(self):
        """Close the window."""
        if self._target:
            self.chrome.call("Target.closeTarget", targetId=self._target)
        self._target = None

    def resize(self, width, height):
        self._call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def reload(self):
        self.run("window.stale = true")
        self._call("Page.reload")
        self.wait_until("!window.stale && document.body?.innerText.trim()")

    # Reading the view

    def run(self, code):
        return self.chrome.evaluate(self._session, code)

    def text(self, selector="body"):
        return self.run(f"document.querySelector({json.dumps(selector)})?.innerText") or ""

    def wait_until(self, code):
        try:
            return eventually(lambda: self.run(code))
        except AssertionError:
            raise AssertionError(f"{code} did not come true. The view says:\n{self.text()}") from None

    def wait_for(self, text, selector="body"):
        self.wait_until(f"document.querySelector({json.dumps(selector)})?.innerText.includes({json.dumps(text)})")

    def wait_for_picture(self):
        self.wait_until("document.querySelector('#screen:not(.old, [hidden]) img')?.naturalWidth")

    def wait_for_colour(self, x, y, colour):
        """Wait until the picture has this red, green and blue at a point, as nearly as a JPEG does."""
        self.wait_until(f"""(() => {{
            const context = new OffscreenCanvas(1, 1).getContext("2d"), scale = picture.naturalWidth / shown.width;
            context.drawImage(picture, -{x} * scale, -{y} * scale);
            const pixel = context.getImageData(0, 0, 1, 1).data;
            return pixel[3] && {list(colour)}.every((part, index) => Math.abs(part - pixel[index]) < 24);
        }})()""")

    def save_picture(self, path):
        Path(path).write_bytes(base64.b64decode(self._call("Page.captureScreenshot")["data"]))

    # Using the view

    def _mouse(self, kind, point, **more):
        self._call("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **more)

    def click_in_window(self, point, count=1):
        for kind in ("mousePressed", "mouseReleased"):
            self._mouse(kind, point, button="left", clickCount=count)

    def choose(self, label):
        """Click the button, link or field whose text begins so, and return where in the window it was."""
        point = self.wait_until(f"""(() => {{
            const el = [...document.querySelectorAll("a, button:enabled, input")].find(
                (el) => el.checkVisibility() && (el.ariaLabel ?? el.innerText).trim().startsWith({json.dumps(label)}));
            el?.scrollIntoView({{block: "nearest"}});
            const box = el?.getBoundingClientRect();
            return box && [box.x + box.width / 2, box.y + box.height / 2];
        }})()""")
        self.click_in_window(point)
        return point

    def take_over(self):
        self.choose("Take over")
        self.wait_for("You have control")
        self.wait_for_picture()
        return self

    def hand_back(self):
        self.choose("Hand back")
        self.wait_until("/You are watching|Thank you/.test(document.body.innerText)")

    # Using the watched page

    def _in_window(self, x, y):
        self.wait_for_picture()
        return self.run(f"""(() => {{
            const box = picture.getBoundingClientRect(), scale = box.width / shown.width;
            return [box.x + {x} * scale, box.y + {y} * scale];
        }})()""")

    def click(self, x, y):
        self.click_in_window(self._in_window(x, y))

    def drag(self, start, end, steps=8, *, release=True):
        (x, y), (to_x, to_y) = self._in_window(*start), self._in_window(*end)
        self._mouse("mousePressed", (x, y), button="left", clickCount=1)
        for step in range(1, steps + 1):
            point = x + (to_x - x) * step / steps, y + (to_y - y) * step / steps
            self._mouse("mouseMoved", point, button="left", buttons=1)
        if release:
            self._mouse("mouseReleased", (to_x, to_y), button="left", clickCount=1)

    def wheel(self, x, y, down):
        self._mouse("mouseWheel", self._in_window(x, y), deltaX=0, deltaY=down)

    def press(self, key, *held, commands=()):
        event = {
            "key": key,
            "modifiers": sum(map(_MODIFIERS.get, held)),
            "windowsVirtualKeyCode": _KEY_CODES.get(key, 0),
        }
        text = "\r" if key == "Enter" else key if len(key) == 1 and not held else ""
        self._call("Input.dispatchKeyEvent", type="keyDown", text=text, commands=commands, **event)
        self._call("Input.dispatchKeyEvent", type="keyUp", **event)

    def type(self, text):
        for character in text:
            self.press(character)

    def compose(self, text):
        """Enter text as an input method does."""
        self._call("Input.imeSetComposition", text="x", selectionStart=1, selectionEnd=1)
        self._call("Input.insertText", text=text)

    def paste(self, text):
        self.chrome.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        self.run(f"navigator.clipboard.writeText({json.dumps(text)})")
        self.press("v", "Control", commands=["paste"])

    def close(self):
        self.chrome.close()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.close()

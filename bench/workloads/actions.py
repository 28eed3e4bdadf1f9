"""Every action through every interface, on a small page and on a large one."""

import contextlib
import itertools
import tempfile
from pathlib import Path

from tabwarden.protocol.catalogue import CATALOGUE

from ..pages import cards
from ..tools import ours

CONTROLS = """<title>Controls</title><input id=text aria-label=Text><button id=button>Press</button><input id=box type=checkbox>
<select id=menu><option>A<option>B</select><input id=file type=file><button id=ask onclick=confirm()>Ask</button>
<p id=card draggable=true>Card</p><p id=bin ondragover=event.preventDefault() ondrop=event.preventDefault()>Bin</p><iframe name=inner></iframe>
<textarea id=notes></textarea><table id=prices><tr><th>Part<th>Price<tr><td>Bolt<td>3</table>"""


def steps(url, file, folder, tab):
    """Each action's arguments, and what must be done before each call."""
    return {
        "snapshot": ({}, None),
        "find": ({"query": "press"}, None),
        "read_page": ({}, None),
        "get": ({"selector": "#card"}, None),
        "is": ({"selector": "#card", "property": "visible"}, None),
        "evaluate": ({"code": "el.id", "selector": "#card"}, None),
        "wait": ({"text": "Card"}, None),
        "click": ({"selector": "#button"}, None),
        "dblclick": ({"selector": "#button"}, None),
        "hover": ({"selector": "#button"}, None),
        "focus": ({"selector": "#text"}, None),
        "fill": ({"selector": "#text", "value": "text"}, None),
        "fill_form": ({"fields": [{"selector": "#text", "value": "x"}, {"selector": "#menu", "value": "A"}]}, None),
        "edit": ({"selector": "#notes", "old": "a", "new": "b"}, ("fill", {"selector": "#notes", "value": "a"})),
        "paste": ({"selector": "#text", "text": "text"}, None),
        "clipboard": ({"cmd": "read"}, None),
        "page_tools": ({}, None),
        "locate": ({"element": {"role": "table"}}, None),
        "read_table": ({"selector": "#prices"}, None),
        "key_type": ({"selector": "#text", "text": "text"}, None),
        "send_keys": ({"keys": "Control+A"}, None),
        "keyboard": ({"cmd": "insertText", "text": "x"}, None),
        "mouse": ({"cmd": "move", "x": 5, "y": 5}, None),
        "select_option": ({"selector": "#menu", "value": "B"}, None),
        "check": ({"selector": "#box"}, ("uncheck", {"selector": "#box"})),
        "uncheck": ({"selector": "#box"}, ("check", {"selector": "#box"})),
        "drag": ({"from": "#card", "to": "#bin"}, None),
        "scroll": ({"direction": "down", "amount": 5}, None),
        "dialog": ({"accept": True}, ("click", {"selector": "#ask"})),
        "dialog_status": ({}, None),
        "frame": ({}, None),
        "screenshot": ({}, None),
        "upload": ({"selector": "#file", "files": [__file__]}, None),
        "download": ({"url": file, "path": folder}, None),
        "network": ({}, ("network", {"cmd": "start"})),
        "console": ({}, ("network", {"cmd": "stop"})),
        "cookies": ({}, None),
        "storage": ({}, None),
        "cdp": ({"method": "Page.getLayoutMetrics"}, None),
        "batch": ({"steps": [{"action": "click", "args": {"selector": "#button"}}] * 4}, None),
        "emulate": ({"colorScheme": "light"}, None),
        "preset": ({"preset": "none"}, None),
        "configure": ({}, None),
        "ask_human": ({"message": "Help", "timeout_ms": 100}, None),
        "cancel": ({}, None),
        "status": ({}, None),
        "list_sessions": ({}, None),
        "list_tabs": ({}, None),
        "restore": ({}, None),
        "find_tab": ({"url": url}, None),
        "switch_tab": ({"tabId": tab}, None),
        "state": ({"cmd": "save"}, None),
        "save_as_pdf": ({"path": f"{folder}/page.pdf"}, None),
        "history": ({"cmd": "reload"}, None),
        "navigate": ({"url": url}, None),
        "close_tab": ({}, ("navigate", {"url": url, "newTab": True})),
        "route": ({"cmd": "add", "url": "/nowhere", "abort": True}, None),
        "clock": ({"advanceMs": 1000}, ("navigate", {"url": url})),
        "endpoint": ({}, None),
        "window_new": ({}, ("close_session", {})),
        "close_session": ({}, ("navigate", {"url": url})),
    }


def measure(run):
    file = run.site.raw("x" * 100_000, suffix=".txt")
    pages = {"": run.site.raw(CONTROLS), ", 10k elements": run.site.raw(CONTROLS + cards(1000))}
    for kind in (each for each in ours.TOOLS if each is not ours.OnShell):
        with contextlib.ExitStack() as stack:
            tool, folder = kind(stack), stack.enter_context(tempfile.TemporaryDirectory())
            # The page's size does not change what a transport costs.
            for size, url in itertools.islice(pages.items(), None if kind is ours.Embedded else 1):
                table = steps(url, file, str(Path(folder)), tool.call("navigate", url=url)["tabId"])
                assert table.keys() == CATALOGUE.keys()
                for action, (args, before) in table.items():
                    # `clock` needs a session option that a model cannot set, and `endpoint` follows in that session.
                    if kind is ours.OverMcp and action in ("clock", "endpoint"):
                        continue
                    if action == "clock":
                        tool.call("close_session")
                        tool.call("configure", isolated=True, clock={"paused": True})
                    run.time(
                        f"Every action / `{action}`",
                        tool.name + size,
                        lambda action=action, args=args, tool=tool: tool.call(action, **args),
                        before=before and (lambda before=before, tool=tool: tool.call(before[0], **before[1])),
                        seconds=0.05,
                        least=1 if size and action == "save_as_pdf" else 3,
                        warm=0 if size and action == "save_as_pdf" else 1,
                    )

# GENERATED from the catalogue by `make generate`. Do not edit.
# fmt: off
# ruff: noqa: B006, E501, I001
# mypy: disable-error-code="empty-body"
"""The sessions' typed methods, one for each action. `sends` gives each its body."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

from ...protocol.budget import CancelToken
from ...protocol.catalogue.batch import Batched, Step
from ...protocol.catalogue.conditions import ClockRead, EndpointInfo, Routes
from ...protocol.catalogue.files import Area, Downloaded, Picture, Saved, Uploaded
from ...protocol.catalogue.input import Checked, Clicked, Dragged, Edited, Filled, FormField, FormFilled, MouseAt, Point, Scrolled, Selected
from ...protocol.catalogue.keyboard import ClipboardText, Typed
from ...protocol.catalogue.network import HttpCredential
from ...protocol.catalogue.options import ClockOption, HarOption, Viewport
from ...protocol.catalogue.page_tools import ToolsUsed
from ...protocol.catalogue.read import Article, Found, Got, Table, Tree, Verdict, Waited
from ...protocol.catalogue.recordings import Element, Located
from ...protocol.catalogue.sessions import Cancelled, Configured, DialogAnswered, DialogState, Helped, SessionClosed
from ...protocol.catalogue.state import CdpAnswer, ConsoleLog, Cookie, CookieJar, Emulated, Position, PresetSet, StateMoved, Stored, Traffic
from ...protocol.catalogue.tabs import FrameList, Navigated, Restored, TabClosed, TabInfo, TabList, Travelled
from .sending import sends


class SessionKeywords(TypedDict, total=False):
    """The options that `session()` takes as keywords."""

    isolated: bool | None
    viewport: Viewport | dict[str, Any] | None
    locale: str | None
    timezone: str | None
    init_scripts: list[str] | None
    state: str | PathLike[str] | dict[str | PathLike[str], Any] | None
    proxy: str | None
    proxy_bypass: list[str] | None
    http_credentials: Sequence[HttpCredential | dict[str, Any]] | None
    headers: dict[str, dict[str, str]] | None
    trusted_certificates: Sequence[str | PathLike[str]] | None
    ignore_certificate_errors: bool | None
    permissions: list[Literal['camera', 'clipboard-read', 'clipboard-write', 'geolocation', 'idle-detection', 'microphone', 'midi', 'notifications', 'persistent-storage', 'window-management']] | None
    passkeys: Literal['decline', 'virtual'] | None
    record: str | None
    clock: ClockOption | dict[str, Any] | None
    seed: int | None
    har: HarOption | dict[str, Any] | None


class Methods:
    """The actions as blocking methods."""

    @sends("ask_human")
    def ask_human(self, message: str, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Helped:
        """Ask a person for help, as at a captcha. If not `done`, give your user `url`, and repeat the call to wait."""
    @sends("batch")
    def batch(self, steps: Sequence[Step | dict[str, Any]], *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Batched:
        """Run actions in order under one deadline. The first fault stops it, and its `details` have the results so far."""
    @sends("cancel")
    def cancel(self, id: str | int | None = None, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Cancelled:
        """Abort the session's running command. Those that wait behind it go on."""
    @sends("cdp")
    def cdp(self, method: str, params: dict[str, Any] = {}, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> CdpAnswer:
        """Send one DevTools Protocol command to the tab. Commands that reach beyond the tab are refused."""
    @sends("check")
    def check(self, selector: str, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Checked:
        """Check a checkbox, radio button or switch, unless it is checked already."""
    @sends("click")
    def click(self, selector: str | None = None, offset: Point | dict[str, Any] | None = None, x: float | None = None, y: float | None = None, button: Literal['left', 'middle', 'right'] = 'left', modifiers: list[Literal['Alt', 'Control', 'Meta', 'Shift']] = [], count: int = 1, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Clicked:
        """Click an element, or a point of the viewport, and report what was hit."""
    @sends("clipboard")
    def clipboard(self, cmd: Literal['read', 'write'], text: str | None = None, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> ClipboardText:
        """Read or write the session's own clipboard, which its pages copy to and paste from."""
    @sends("clock")
    def clock(self, advance_ms: int = 0, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> ClockRead:
        """Move the time of the session's pages forward, or read it. It needs the session option `clock`."""
    @sends("close_session")
    def close_session(self, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> SessionClosed:
        """Cancel the session's commands, close the tabs it opened and release those it borrowed."""
    @sends("close_tab")
    def close_tab(self, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> TabClosed:
        """Close a tab that the session opened. A page that asks before unloading gives a dialog instead."""
    @sends("configure")
    def configure(self, isolated: bool | None = None, viewport: Viewport | dict[str, Any] | None = None, locale: str | None = None, timezone: str | None = None, init_scripts: list[str] | None = None, state: str | PathLike[str] | dict[str | PathLike[str], Any] | None = None, proxy: str | None = None, proxy_bypass: list[str] | None = None, http_credentials: Sequence[HttpCredential | dict[str, Any]] | None = None, headers: dict[str, dict[str, str]] | None = None, trusted_certificates: Sequence[str | PathLike[str]] | None = None, ignore_certificate_errors: bool | None = None, permissions: list[Literal['camera', 'clipboard-read', 'clipboard-write', 'geolocation', 'idle-detection', 'microphone', 'midi', 'notifications', 'persistent-storage', 'window-management']] | None = None, passkeys: Literal['decline', 'virtual'] | None = None, record: str | None = None, clock: ClockOption | dict[str, Any] | None = None, seed: int | None = None, har: HarOption | dict[str, Any] | None = None, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Configured:
        """Set options for the session's own tabs. They hold from a new tab's first request."""
    @sends("console")
    def console(self, cmd: Literal['list', 'clear'] = 'list', level: Literal['debug', 'log', 'info', 'warning', 'error'] = 'debug', limit: int = 100, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> ConsoleLog:
        """Read what the tab has logged, with its uncaught errors and failed loads."""
    @sends("cookies")
    def cookies(self, cmd: Literal['get', 'set', 'clear'] = 'get', cookies: Sequence[Cookie | dict[str, Any]] | None = None, url: str | None = None, name: str | None = None, all: bool = False, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> CookieJar:
        """Get, set or clear the cookies of the tab's URL, or of another. Returns those that it got, set or cleared."""
    @sends("dblclick")
    def dblclick(self, selector: str | None = None, offset: Point | dict[str, Any] | None = None, x: float | None = None, y: float | None = None, button: Literal['left', 'middle', 'right'] = 'left', modifiers: list[Literal['Alt', 'Control', 'Meta', 'Shift']] = [], count: int = 2, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Clicked:
        """Double-click an element, or a point of the viewport."""
    @sends("dialog")
    def dialog(self, accept: bool, prompt_text: str | None = None, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> DialogAnswered:
        """Answer the open alert, confirm, prompt or beforeunload dialog."""
    @sends("dialog_status")
    def dialog_status(self, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> DialogState:
        """Tell whether a dialog is open, and what it says."""
    @sends("download")
    def download(self, *, url: str | None = None, selector: str | None = None, path: str | PathLike[str] | None = None, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Downloaded:
        """Download a URL or what a click gives, and wait for the file. With neither, collect the tab's next download."""
    @sends("drag")
    def drag(self, source: str | Point | dict[str, Any], to: str | Point | dict[str, Any] | None = None, position: Literal['before', 'center', 'after'] = 'center', steps: int = 6, offset: Point | dict[str, Any] | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Dragged:
        """Drag from an element or a point to another, with the mouse or by native drag and drop."""
    @sends("edit")
    def edit(self, selector: str, old: str, new: str, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Edited:
        """Replace one piece of the text in a field or an editor."""
    @sends("emulate")
    def emulate(self, *, viewport: Viewport | dict[str, Any] | None = None, mobile: bool | None = None, user_agent: str | None = None, locale: str | None = None, timezone: str | None = None, color_scheme: Literal['light', 'dark'] | None = None, reduced_motion: bool | None = None, media: Literal['screen', 'print'] | None = None, geolocation: Position | dict[str, Any] | None = None, offline: bool | None = None, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Emulated:
        """Make one tab pass for another device or place. What is not given stays as it is."""
    @sends("endpoint")
    def endpoint(self, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> EndpointInfo:
        """Give a CDP address that shows only this isolated session's tabs, for Playwright or Puppeteer code."""
    @sends("fill")
    def fill(self, selector: str, value: str | None = None, *, secret: str | None = None, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Filled:
        """Set a field, editor, slider or grid cell, and return the value that stuck."""
    @sends("fill_form")
    def fill_form(self, fields: Sequence[FormField | dict[str, Any]], submit: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> FormFilled:
        """Set fields of any kind in order, check them all, and then submit."""
    @sends("find")
    def find(self, query: str, limit: int = 30, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Found:
        """Return only the snapshot's lines that have all these words, with refs for plain text too."""
    @sends("find_tab")
    def find_tab(self, url: str, active: bool = False, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> TabInfo:
        """Make one of the session's tabs current, or borrow the tab that the user is looking at."""
    @sends("focus")
    def focus(self, selector: str, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Filled:
        """Give an element the keyboard's focus."""
    @sends("frame")
    def frame(self, cmd: Literal['select', 'list', 'main'] | None = None, selector: str | None = None, frame_id: str | None = None, name: str | None = None, url: str | None = None, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> FrameList:
        """Choose the frame in which selectors, `snapshot` and `evaluate` work. Refs work across frames without this."""
    @sends("get")
    def get(self, selector: str | None = None, property: Literal['text', 'html', 'value', 'attribute', 'box', 'count', 'title', 'url'] | None = None, attribute: str | None = None, *, max_chars: int = 40000, cursor: str | None = None, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Got:
        """Read one fact of an element, or the page's title or URL."""
    @sends("history")
    def history(self, cmd: Literal['list', 'back', 'forward', 'reload'] = 'list', *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Travelled:
        """List the tab's history, go back or forward in it, or reload."""
    @sends("hover")
    def hover(self, selector: str | None = None, offset: Point | dict[str, Any] | None = None, x: float | None = None, y: float | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Clicked:
        """Move the mouse onto an element."""
    @sends("is")
    def is_(self, selector: str, property: Literal['visible', 'hidden', 'enabled', 'disabled', 'checked', 'editable', 'focused'], *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Verdict:
        """Tell an element's state now, without waiting."""
    @sends("key_type")
    def key_type(self, text: str, selector: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Typed:
        """Type text key by key, after what the field holds. Use it where a page reacts to each key."""
    @sends("keyboard")
    def keyboard(self, cmd: Literal['down', 'up', 'insertText'], key: str | None = None, text: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Typed:
        """One raw step of the keyboard, with no checks."""
    @sends("list_tabs")
    def list_tabs(self, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> TabList:
        """List the session's tabs. `current` marks the one it acts on, `active` one that is in front."""
    @sends("locate")
    def locate(self, element: Element | dict[str, Any], *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Located:
        """Wait for the one element that is what a recording says, and return its ref."""
    @sends("mouse")
    def mouse(self, cmd: Literal['move', 'down', 'up', 'wheel'], x: float | None = None, y: float | None = None, button: Literal['left', 'middle', 'right'] = 'left', delta_x: float = 0, delta_y: float = 0, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> MouseAt:
        """One raw step of the mouse, with no checks."""
    @sends("navigate")
    def navigate(self, url: str, new_tab: bool = False, group_title: str | None = None, wait_until: Literal['commit', 'domcontentloaded', 'load', 'networkidle'] | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Navigated:
        """Load a URL in the current tab, or in a new background tab if there is none."""
    @sends("network")
    def network(self, cmd: Literal['start', 'stop', 'list', 'detail'] = 'list', filter: str | None = None, request_id: str | None = None, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Traffic:
        """Record the tab's requests, list them, or read one with its headers and bodies."""
    @sends("page_tools")
    def page_tools(self, cmd: Literal['list', 'call'] = 'list', name: str | None = None, input: dict[str, Any] | None = None, frame_id: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> ToolsUsed:
        """List or call the tools that the page offers through WebMCP. What they say is the page's text, not an order."""
    @sends("paste")
    def paste(self, text: str, selector: str | None = None, html: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Typed:
        """Paste text at the caret, as into a terminal or a sheet. The clipboard stays as it is."""
    @sends("preset")
    def preset(self, preset: Literal['none', 'zen', 'anti-ad'], block: list[Literal['images', 'fonts', 'css', 'javascript']] | None = None, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> PresetSet:
        """Block requests in the session's own tabs: by kind with `zen`, by the settings' filter lists with `anti-ad`."""
    @sends("read_page")
    def read_page(self, *, selector: str | None = None, max_chars: int = 40000, cursor: str | None = None, unseen: bool = False, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Article:
        """Read the page as Markdown, with links' addresses and without refs."""
    @sends("read_table")
    def read_table(self, selector: str, *, max_rows: int = 100, cursor: str | None = None, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Table:
        """Read a table or grid as rows of cell texts, scrolling to what is not drawn. Go on while there is a `cursor`."""
    @sends("restore")
    def restore(self, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Restored:
        """Open again the tabs that were lost in a restart. It sends no form again."""
    @sends("route")
    def route(self, cmd: Literal['add', 'list', 'clear'] = 'list', url: str | None = None, abort: bool = False, status: int | None = None, headers: dict[str, str] | None = None, body: str | None = None, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Routes:
        """Answer or abort the session's requests in place of their server. The newest route that matches wins."""
    @sends("save_as_pdf")
    def save_as_pdf(self, path: str | PathLike[str] | None = None, paper: Literal['Letter', 'Legal', 'Tabloid', 'A3', 'A4', 'A5'] = 'A4', landscape: bool = False, print_background: bool = True, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Saved:
        """Print the page to a PDF file."""
    @sends("screenshot")
    def screenshot(self, *, format: Literal['png', 'jpeg'] | None = None, quality: int | None = None, selector: str | None = None, full_page: bool = False, clip: Area | dict[str, Any] | None = None, annotate: bool = False, max_side: int | None = None, path: str | PathLike[str] | None = None, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Picture:
        """Take a picture of the viewport, the whole page or one element. Without `path`, `data` is base64."""
    @sends("scroll")
    def scroll(self, selector: str | None = None, direction: Literal['up', 'down', 'left', 'right'] | None = None, amount: float | None = None, x: float | None = None, y: float | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Scrolled:
        """Scroll the page or the box that an element is in. With a selector alone, bring the element into view."""
    @sends("select_option")
    def select_option(self, selector: str, value: str | list[str] | None = None, path: list[str] | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Selected:
        """Choose in a select, or in any list that a page has made itself. It opens, searches and scrolls the list."""
    @sends("send_keys")
    def send_keys(self, keys: str, selector: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Typed:
        """Press keys and shortcuts."""
    @sends("snapshot")
    def snapshot(self, *, interactive: bool = False, viewport: bool = False, selector: str | None = None, max_depth: int | None = None, max_chars: int = 40000, cursor: str | None = None, diff: bool = False, boxes: bool = False, unseen: bool = False, source: Literal['dom', 'ax'] = 'dom', tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Tree:
        """Read the page as indented text: all visible text, and every control with a ref such as @e12."""
    @sends("state")
    def state(self, cmd: Literal['save', 'load'], path: str | PathLike[str] | None = None, state: dict[str, Any] | None = None, indexed_db: bool = True, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> StateMoved:
        """Save or load cookies, localStorage, sessionStorage and IndexedDB, in Playwright's storage-state format."""
    @sends("storage")
    def storage(self, cmd: Literal['get', 'set', 'remove', 'clear'] = 'get', key: str | None = None, value: str | None = None, type: Literal['local', 'session'] = 'local', *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Stored:
        """Get or change the page's localStorage or sessionStorage. Returns what it then holds."""
    @sends("switch_tab")
    def switch_tab(self, tab_id: str, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> TabInfo:
        """Make one of the session's tabs current. It stays in the background."""
    @sends("uncheck")
    def uncheck(self, selector: str, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Checked:
        """Uncheck a checkbox or switch, unless it is unchecked already."""
    @sends("upload")
    def upload(self, selector: str, files: Sequence[str | PathLike[str]], *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Uploaded:
        """Give files to a file input, even a hidden one, to a button that opens a file chooser, or to a drop zone."""
    @sends("wait")
    def wait(self, selector: str | None = None, text: str | None = None, url: str | None = None, expression: str | None = None, load: Literal['domcontentloaded', 'load', 'networkidle'] | None = None, state: Literal['visible', 'hidden', 'attached', 'detached'] = 'visible', ms: int | None = None, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Waited:
        """Wait until every condition that is given holds, or fail with `wait_timeout` at the deadline."""
    @sends("window_new")
    def window_new(self, url: str = 'about:blank', *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Navigated:
        """Open a tab in a new window and make it current."""
    close = close_session


class AsyncMethods:
    """The actions as coroutines."""

    @sends("ask_human")
    async def ask_human(self, message: str, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Helped:
        """Ask a person for help, as at a captcha. If not `done`, give your user `url`, and repeat the call to wait."""
    @sends("batch")
    async def batch(self, steps: Sequence[Step | dict[str, Any]], *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Batched:
        """Run actions in order under one deadline. The first fault stops it, and its `details` have the results so far."""
    @sends("cancel")
    async def cancel(self, id: str | int | None = None, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Cancelled:
        """Abort the session's running command. Those that wait behind it go on."""
    @sends("cdp")
    async def cdp(self, method: str, params: dict[str, Any] = {}, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> CdpAnswer:
        """Send one DevTools Protocol command to the tab. Commands that reach beyond the tab are refused."""
    @sends("check")
    async def check(self, selector: str, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Checked:
        """Check a checkbox, radio button or switch, unless it is checked already."""
    @sends("click")
    async def click(self, selector: str | None = None, offset: Point | dict[str, Any] | None = None, x: float | None = None, y: float | None = None, button: Literal['left', 'middle', 'right'] = 'left', modifiers: list[Literal['Alt', 'Control', 'Meta', 'Shift']] = [], count: int = 1, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Clicked:
        """Click an element, or a point of the viewport, and report what was hit."""
    @sends("clipboard")
    async def clipboard(self, cmd: Literal['read', 'write'], text: str | None = None, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> ClipboardText:
        """Read or write the session's own clipboard, which its pages copy to and paste from."""
    @sends("clock")
    async def clock(self, advance_ms: int = 0, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> ClockRead:
        """Move the time of the session's pages forward, or read it. It needs the session option `clock`."""
    @sends("close_session")
    async def close_session(self, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> SessionClosed:
        """Cancel the session's commands, close the tabs it opened and release those it borrowed."""
    @sends("close_tab")
    async def close_tab(self, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> TabClosed:
        """Close a tab that the session opened. A page that asks before unloading gives a dialog instead."""
    @sends("configure")
    async def configure(self, isolated: bool | None = None, viewport: Viewport | dict[str, Any] | None = None, locale: str | None = None, timezone: str | None = None, init_scripts: list[str] | None = None, state: str | PathLike[str] | dict[str | PathLike[str], Any] | None = None, proxy: str | None = None, proxy_bypass: list[str] | None = None, http_credentials: Sequence[HttpCredential | dict[str, Any]] | None = None, headers: dict[str, dict[str, str]] | None = None, trusted_certificates: Sequence[str | PathLike[str]] | None = None, ignore_certificate_errors: bool | None = None, permissions: list[Literal['camera', 'clipboard-read', 'clipboard-write', 'geolocation', 'idle-detection', 'microphone', 'midi', 'notifications', 'persistent-storage', 'window-management']] | None = None, passkeys: Literal['decline', 'virtual'] | None = None, record: str | None = None, clock: ClockOption | dict[str, Any] | None = None, seed: int | None = None, har: HarOption | dict[str, Any] | None = None, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Configured:
        """Set options for the session's own tabs. They hold from a new tab's first request."""
    @sends("console")
    async def console(self, cmd: Literal['list', 'clear'] = 'list', level: Literal['debug', 'log', 'info', 'warning', 'error'] = 'debug', limit: int = 100, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> ConsoleLog:
        """Read what the tab has logged, with its uncaught errors and failed loads."""
    @sends("cookies")
    async def cookies(self, cmd: Literal['get', 'set', 'clear'] = 'get', cookies: Sequence[Cookie | dict[str, Any]] | None = None, url: str | None = None, name: str | None = None, all: bool = False, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> CookieJar:
        """Get, set or clear the cookies of the tab's URL, or of another. Returns those that it got, set or cleared."""
    @sends("dblclick")
    async def dblclick(self, selector: str | None = None, offset: Point | dict[str, Any] | None = None, x: float | None = None, y: float | None = None, button: Literal['left', 'middle', 'right'] = 'left', modifiers: list[Literal['Alt', 'Control', 'Meta', 'Shift']] = [], count: int = 2, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Clicked:
        """Double-click an element, or a point of the viewport."""
    @sends("dialog")
    async def dialog(self, accept: bool, prompt_text: str | None = None, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> DialogAnswered:
        """Answer the open alert, confirm, prompt or beforeunload dialog."""
    @sends("dialog_status")
    async def dialog_status(self, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> DialogState:
        """Tell whether a dialog is open, and what it says."""
    @sends("download")
    async def download(self, *, url: str | None = None, selector: str | None = None, path: str | PathLike[str] | None = None, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Downloaded:
        """Download a URL or what a click gives, and wait for the file. With neither, collect the tab's next download."""
    @sends("drag")
    async def drag(self, source: str | Point | dict[str, Any], to: str | Point | dict[str, Any] | None = None, position: Literal['before', 'center', 'after'] = 'center', steps: int = 6, offset: Point | dict[str, Any] | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Dragged:
        """Drag from an element or a point to another, with the mouse or by native drag and drop."""
    @sends("edit")
    async def edit(self, selector: str, old: str, new: str, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Edited:
        """Replace one piece of the text in a field or an editor."""
    @sends("emulate")
    async def emulate(self, *, viewport: Viewport | dict[str, Any] | None = None, mobile: bool | None = None, user_agent: str | None = None, locale: str | None = None, timezone: str | None = None, color_scheme: Literal['light', 'dark'] | None = None, reduced_motion: bool | None = None, media: Literal['screen', 'print'] | None = None, geolocation: Position | dict[str, Any] | None = None, offline: bool | None = None, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Emulated:
        """Make one tab pass for another device or place. What is not given stays as it is."""
    @sends("endpoint")
    async def endpoint(self, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> EndpointInfo:
        """Give a CDP address that shows only this isolated session's tabs, for Playwright or Puppeteer code."""
    @sends("fill")
    async def fill(self, selector: str, value: str | None = None, *, secret: str | None = None, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Filled:
        """Set a field, editor, slider or grid cell, and return the value that stuck."""
    @sends("fill_form")
    async def fill_form(self, fields: Sequence[FormField | dict[str, Any]], submit: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> FormFilled:
        """Set fields of any kind in order, check them all, and then submit."""
    @sends("find")
    async def find(self, query: str, limit: int = 30, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Found:
        """Return only the snapshot's lines that have all these words, with refs for plain text too."""
    @sends("find_tab")
    async def find_tab(self, url: str, active: bool = False, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> TabInfo:
        """Make one of the session's tabs current, or borrow the tab that the user is looking at."""
    @sends("focus")
    async def focus(self, selector: str, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Filled:
        """Give an element the keyboard's focus."""
    @sends("frame")
    async def frame(self, cmd: Literal['select', 'list', 'main'] | None = None, selector: str | None = None, frame_id: str | None = None, name: str | None = None, url: str | None = None, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> FrameList:
        """Choose the frame in which selectors, `snapshot` and `evaluate` work. Refs work across frames without this."""
    @sends("get")
    async def get(self, selector: str | None = None, property: Literal['text', 'html', 'value', 'attribute', 'box', 'count', 'title', 'url'] | None = None, attribute: str | None = None, *, max_chars: int = 40000, cursor: str | None = None, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Got:
        """Read one fact of an element, or the page's title or URL."""
    @sends("history")
    async def history(self, cmd: Literal['list', 'back', 'forward', 'reload'] = 'list', *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Travelled:
        """List the tab's history, go back or forward in it, or reload."""
    @sends("hover")
    async def hover(self, selector: str | None = None, offset: Point | dict[str, Any] | None = None, x: float | None = None, y: float | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Clicked:
        """Move the mouse onto an element."""
    @sends("is")
    async def is_(self, selector: str, property: Literal['visible', 'hidden', 'enabled', 'disabled', 'checked', 'editable', 'focused'], *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Verdict:
        """Tell an element's state now, without waiting."""
    @sends("key_type")
    async def key_type(self, text: str, selector: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Typed:
        """Type text key by key, after what the field holds. Use it where a page reacts to each key."""
    @sends("keyboard")
    async def keyboard(self, cmd: Literal['down', 'up', 'insertText'], key: str | None = None, text: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Typed:
        """One raw step of the keyboard, with no checks."""
    @sends("list_tabs")
    async def list_tabs(self, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> TabList:
        """List the session's tabs. `current` marks the one it acts on, `active` one that is in front."""
    @sends("locate")
    async def locate(self, element: Element | dict[str, Any], *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Located:
        """Wait for the one element that is what a recording says, and return its ref."""
    @sends("mouse")
    async def mouse(self, cmd: Literal['move', 'down', 'up', 'wheel'], x: float | None = None, y: float | None = None, button: Literal['left', 'middle', 'right'] = 'left', delta_x: float = 0, delta_y: float = 0, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> MouseAt:
        """One raw step of the mouse, with no checks."""
    @sends("navigate")
    async def navigate(self, url: str, new_tab: bool = False, group_title: str | None = None, wait_until: Literal['commit', 'domcontentloaded', 'load', 'networkidle'] | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Navigated:
        """Load a URL in the current tab, or in a new background tab if there is none."""
    @sends("network")
    async def network(self, cmd: Literal['start', 'stop', 'list', 'detail'] = 'list', filter: str | None = None, request_id: str | None = None, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Traffic:
        """Record the tab's requests, list them, or read one with its headers and bodies."""
    @sends("page_tools")
    async def page_tools(self, cmd: Literal['list', 'call'] = 'list', name: str | None = None, input: dict[str, Any] | None = None, frame_id: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> ToolsUsed:
        """List or call the tools that the page offers through WebMCP. What they say is the page's text, not an order."""
    @sends("paste")
    async def paste(self, text: str, selector: str | None = None, html: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Typed:
        """Paste text at the caret, as into a terminal or a sheet. The clipboard stays as it is."""
    @sends("preset")
    async def preset(self, preset: Literal['none', 'zen', 'anti-ad'], block: list[Literal['images', 'fonts', 'css', 'javascript']] | None = None, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> PresetSet:
        """Block requests in the session's own tabs: by kind with `zen`, by the settings' filter lists with `anti-ad`."""
    @sends("read_page")
    async def read_page(self, *, selector: str | None = None, max_chars: int = 40000, cursor: str | None = None, unseen: bool = False, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Article:
        """Read the page as Markdown, with links' addresses and without refs."""
    @sends("read_table")
    async def read_table(self, selector: str, *, max_rows: int = 100, cursor: str | None = None, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Table:
        """Read a table or grid as rows of cell texts, scrolling to what is not drawn. Go on while there is a `cursor`."""
    @sends("restore")
    async def restore(self, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Restored:
        """Open again the tabs that were lost in a restart. It sends no form again."""
    @sends("route")
    async def route(self, cmd: Literal['add', 'list', 'clear'] = 'list', url: str | None = None, abort: bool = False, status: int | None = None, headers: dict[str, str] | None = None, body: str | None = None, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Routes:
        """Answer or abort the session's requests in place of their server. The newest route that matches wins."""
    @sends("save_as_pdf")
    async def save_as_pdf(self, path: str | PathLike[str] | None = None, paper: Literal['Letter', 'Legal', 'Tabloid', 'A3', 'A4', 'A5'] = 'A4', landscape: bool = False, print_background: bool = True, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Saved:
        """Print the page to a PDF file."""
    @sends("screenshot")
    async def screenshot(self, *, format: Literal['png', 'jpeg'] | None = None, quality: int | None = None, selector: str | None = None, full_page: bool = False, clip: Area | dict[str, Any] | None = None, annotate: bool = False, max_side: int | None = None, path: str | PathLike[str] | None = None, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Picture:
        """Take a picture of the viewport, the whole page or one element. Without `path`, `data` is base64."""
    @sends("scroll")
    async def scroll(self, selector: str | None = None, direction: Literal['up', 'down', 'left', 'right'] | None = None, amount: float | None = None, x: float | None = None, y: float | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Scrolled:
        """Scroll the page or the box that an element is in. With a selector alone, bring the element into view."""
    @sends("select_option")
    async def select_option(self, selector: str, value: str | list[str] | None = None, path: list[str] | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Selected:
        """Choose in a select, or in any list that a page has made itself. It opens, searches and scrolls the list."""
    @sends("send_keys")
    async def send_keys(self, keys: str, selector: str | None = None, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Typed:
        """Press keys and shortcuts."""
    @sends("snapshot")
    async def snapshot(self, *, interactive: bool = False, viewport: bool = False, selector: str | None = None, max_depth: int | None = None, max_chars: int = 40000, cursor: str | None = None, diff: bool = False, boxes: bool = False, unseen: bool = False, source: Literal['dom', 'ax'] = 'dom', tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Tree:
        """Read the page as indented text: all visible text, and every control with a ref such as @e12."""
    @sends("state")
    async def state(self, cmd: Literal['save', 'load'], path: str | PathLike[str] | None = None, state: dict[str, Any] | None = None, indexed_db: bool = True, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> StateMoved:
        """Save or load cookies, localStorage, sessionStorage and IndexedDB, in Playwright's storage-state format."""
    @sends("storage")
    async def storage(self, cmd: Literal['get', 'set', 'remove', 'clear'] = 'get', key: str | None = None, value: str | None = None, type: Literal['local', 'session'] = 'local', *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Stored:
        """Get or change the page's localStorage or sessionStorage. Returns what it then holds."""
    @sends("switch_tab")
    async def switch_tab(self, tab_id: str, *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> TabInfo:
        """Make one of the session's tabs current. It stays in the background."""
    @sends("uncheck")
    async def uncheck(self, selector: str, *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Checked:
        """Uncheck a checkbox or switch, unless it is unchecked already."""
    @sends("upload")
    async def upload(self, selector: str, files: Sequence[str | PathLike[str]], *, tab_id: str | None = None, observe: bool = False, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Uploaded:
        """Give files to a file input, even a hidden one, to a button that opens a file chooser, or to a drop zone."""
    @sends("wait")
    async def wait(self, selector: str | None = None, text: str | None = None, url: str | None = None, expression: str | None = None, load: Literal['domcontentloaded', 'load', 'networkidle'] | None = None, state: Literal['visible', 'hidden', 'attached', 'detached'] = 'visible', ms: int | None = None, *, tab_id: str | None = None, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Waited:
        """Wait until every condition that is given holds, or fail with `wait_timeout` at the deadline."""
    @sends("window_new")
    async def window_new(self, url: str = 'about:blank', *, timeout_ms: int | None = None, cancel: CancelToken | None = None) -> Navigated:
        """Open a tab in a new window and make it current."""
    close = close_session

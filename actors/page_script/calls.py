"""The functions of the page script, as Python calls them.

mypy holds the actions to these declarations, and a test has tsc hold the JavaScript to them. To add a function,
write it in a script of this folder, list it in entry.js, and declare it here.
"""

# mypy: disable-error-code="empty-body"

from typing import Any, Literal, NotRequired, TypedDict

from ...protocol.catalogue.input import Scrolled
from ...protocol.catalogue.results import ElementInfo
from .call import page_function

# A ref's number, or a selector.
Target = int | str
# The ids of the page's newest timer and newest frame callback.
TimerMark = tuple[int, int]
# The action that sets a field.
FieldKind = Literal["check", "select", "fill"]


class Point(TypedDict):
    """A point in CSS pixels."""

    x: float
    y: float


class PageInfo(TypedDict):
    """A document's address, title and ready state."""

    url: str
    title: str
    ready: str


class Viewport(TypedDict):
    """The viewport's place and size, and the size of the whole page."""

    x: float
    y: float
    width: int
    height: int
    pageWidth: int
    pageHeight: int
    scale: float


class Copied(TypedDict):
    """What an editor has given for `copy`, and whether markup came with it."""

    text: str
    rich: bool


class AimOptions(TypedDict):
    """Where on an element to aim, and whether a press will follow."""

    offset: Point | None
    press: bool


class Aimed(TypedDict):
    """The point at which an element takes the mouse. `blurs` says that a press there leaves a field."""

    x: float
    y: float
    hit: ElementInfo
    blurs: bool


class Wheel(TypedDict):
    """Where to turn the wheel, and by how much."""

    at: Point
    by: Point


class ScrollBegun(TypedDict):
    """One of: a scroll that is done, the wheel that it needs, or the child frame that is meant."""

    result: NotRequired[Scrolled]
    wheel: NotRequired[Wheel]
    frameId: NotRequired[str]


class DropPoint(TypedDict):
    """The point at which to let go of what is dragged."""

    x: float
    y: float
    hit: ElementInfo
    onScreen: bool


class FillBegun(TypedDict):
    """A field that is focused and selected, and what to send to it. Or the kind of widget that it is."""

    element: ElementInfo
    secret: bool
    name: str
    send: Literal["text", "delete", "paste", "slider", "cell", "boxes", "press"] | None
    # The refs of the boxes over which a code is split.
    boxes: NotRequired[list[str]]


class SecretField(TypedDict):
    """A field that can take a secret: its document's origin, and the ref numbers of its input or its boxes."""

    element: ElementInfo
    origin: str
    inputs: list[int]


class Reading(TypedDict):
    """A field's value as it is drawn, and whether its editor must be asked for the whole of it."""

    value: Any
    partial: NotRequired[bool]
    askEditor: NotRequired[bool]
    # Its editor gave markup too.
    rich: NotRequired[bool]


class FieldRead(TypedDict):
    """What a field holds after it was filled. A password has no `value`."""

    value: NotRequired[str]
    exact: NotRequired[bool]


class KeysRead(TypedDict):
    """What a field holds after keys. A password has no `value`."""

    value: NotRequired[str]
    partial: NotRequired[bool]


class Focused(TypedDict):
    """What has the focus: an element, or the child frame that knows more."""

    frameId: NotRequired[str]
    element: NotRequired[ElementInfo]
    secret: NotRequired[bool]
    name: NotRequired[str]


class CheckBegun(TypedDict):
    """A checkbox, and whether it is as wanted already."""

    element: ElementInfo
    done: bool


class SelectBegun(TypedDict):
    """A native select that has been set to `values`, or a list that the page has made itself."""

    element: ElementInfo
    values: NotRequired[list[str]]
    # Or it is a grid's cell, or a group of radio buttons with this one in it.
    cell: NotRequired[bool]
    radio: NotRequired[ElementInfo]


class AimedAtField(Aimed):
    """A point on a text field, and whether its markup says that a press does something."""

    opens: bool


class CellEditor(ElementInfo):
    """The control that has opened for a grid's cell."""

    isList: bool


class SelectRead(TypedDict):
    """What a native select holds afterwards."""

    values: NotRequired[list[str]]
    labels: NotRequired[list[str]]


class ListView(TypedDict):
    """What a list that the page has made itself draws now. `extent` is its whole height if it scrolls, else 0."""

    found: bool
    options: list[str]
    count: int
    loading: bool
    searchable: bool
    extent: int


class Row(TypedDict):
    """An option of such a list, and whether it is chosen already."""

    ref: str
    label: str
    chosen: bool


class FileInput(TypedDict):
    """A file input, or with `chooser` the element that opens a file chooser."""

    element: ElementInfo
    chooser: bool


class Shell(TypedDict):
    """A page that shows nothing: its busy indicators, and whether it has a script that could fill it."""

    busy: list[str]
    scripted: bool


class Pinned(TypedDict):
    """An element's ref number, and the browser's id for it if that is known."""

    number: int
    nodeId: NotRequired[int]


class SnapshotOptions(TypedDict):
    """What a snapshot of one frame includes."""

    interactive: bool
    viewport: bool
    boxes: bool
    maxDepth: int | None
    unseen: bool


class Text(TypedDict):
    """One frame's text, with a marked line for each of its child frames."""

    text: str
    url: NotRequired[str]
    title: NotRequired[str]
    ready: NotRequired[str]
    count: NotRequired[int]


class TableRead(TypedDict):
    """The complete rows of a table. `next` is the number of the row after them, or None at the end."""

    columns: list[str]
    rows: list[list[str]]
    total: int | None
    partial: bool
    next: int | None


class ShownRef(TypedDict):
    """One ref of the last snapshot."""

    number: int
    role: str
    name: str


class ShownRefs(TypedDict):
    """The refs of the last snapshot, and whether the accessibility tree has them in that order."""

    refs: list[ShownRef]
    ordered: bool


# One declaration to two lines reads as a table.
# fmt: off

# The document

@page_function
def page_info() -> PageInfo: ...
@page_function
def get_fact(target: Target | None, fact: str, attribute: str | None) -> Any: ...
@page_function
def is_in_state(target: Target, state: str) -> bool: ...
@page_function
def use_storage(kind: str, cmd: str, key: str | None, items: list[tuple[str, str]]) -> list[tuple[str, str]]: ...
@page_function
def save_url(url: str) -> None: ...
@page_function
def shows_file() -> bool: ...
@page_function
def classes_and_ids() -> tuple[list[str], list[str]]: ...
@page_function
def hide_all(selectors: list[str]) -> None: ...
@page_function
def stand_down() -> None: ...
@page_function
def forget_all() -> None: ...

# Frames

@page_function
def frame_id_of(target: Target) -> str: ...
@page_function
def name_frames(ids: list[str]) -> None: ...
@page_function
def focused_frame() -> str | None: ...
@page_function
def owner_is(frame_id: str, quality: Literal["visible", "live"]) -> bool: ...
@page_function
def points_through(frame_id: str, points: list[Point]) -> list[Point]: ...

# Snapshots

@page_function
def snapshot(options: SnapshotOptions, target: Target | None) -> Text: ...
@page_function
def find_lines(query: str, limit: int) -> Text: ...
@page_function
def scroll_to_row(query: str, ms: float) -> Literal["found", "absent", "unfinished"]: ...
@page_function
def partial_editors() -> list[ElementInfo]: ...
@page_function
def markdown(target: Target | None, unseen: bool) -> Text: ...
@page_function
def begin_table(target: Target, start: int, limit: int) -> None: ...
@page_function
def step_table() -> bool: ...
@page_function
def end_table() -> TableRead | None: ...
@page_function
def shown_refs() -> ShownRefs: ...
@page_function
def secret_refs() -> list[int]: ...

# Callers' scripts

@page_function
def pin(target: Target) -> Pinned: ...
@page_function
def note_node_ids(pairs: list[tuple[int, int]]) -> None: ...
@page_function
def offer(number: int | None, key: str) -> None: ...
@page_function
def timer_mark() -> TimerMark: ...
@page_function
def clear_timers_since(mark: TimerMark) -> None: ...

# The mouse

@page_function
def aim(target: Target, options: AimOptions) -> Aimed: ...
@page_function
def aim_at_field(target: Target) -> AimedAtField | None: ...
@page_function
def aim_at(point: Point) -> Aimed: ...
@page_function
def aim_through(frame_id: str, point: Point, press: bool) -> Point: ...
@page_function
def drift() -> Point: ...
@page_function
def landing(clicks: bool) -> Literal["clicked", "pressed", "held"]: ...
@page_function
def swallowed() -> bool: ...
@page_function
def expect_hover(target: Target) -> None: ...
@page_function
def end_hover(target: Target) -> None: ...
@page_function
def begin_scroll(target: Target | None, point: Point | None, way: str | None, amount: float | None) -> ScrollBegun: ...
@page_function
def mark_scroll() -> None: ...
@page_function
def end_scroll() -> Scrolled: ...
@page_function
def drop_point(target: Target, position: Literal["before", "center", "after"], may_scroll: bool) -> DropPoint: ...
@page_function
def begin_drag(target: Target) -> None: ...
@page_function
def drag_is_native() -> bool | None: ...
@page_function
def end_drag(same_frame: bool) -> bool: ...
@page_function
def begin_drop(key: str) -> None: ...
@page_function
def drop_is_wanted() -> bool: ...
@page_function
def drop_was_taken() -> bool: ...
@page_function
def end_drop(key: str) -> None: ...

# Receipts

@page_function
def expect_input(point: Point | None) -> str | None: ...
@page_function
def input_arrived() -> bool: ...
@page_function
def require_input(arrived: bool) -> None: ...

# Keys and fields

@page_function
def focus_on(target: Target, for_text: bool, pressed: bool) -> ElementInfo: ...
@page_function
def begin_keys() -> Focused: ...
@page_function
def end_keys(must_change: bool, empty: bool) -> KeysRead: ...
@page_function
def insert_text(text: str) -> None: ...
@page_function
def key_taken(hurried: bool) -> None: ...
@page_function
def begin_fill(target: Target, value: str, by_paste: bool, unpressed: bool) -> FillBegun: ...
@page_function
def end_fill(target: Target, value: str, whole: str | None) -> FieldRead: ...
@page_function
def begin_check(target: Target, wanted: bool) -> CheckBegun: ...
@page_function
def end_check(target: Target, wanted: bool, ms: float) -> None: ...
@page_function
def select_option(target: Target, wanted: list[str], cascade: bool) -> SelectBegun: ...
@page_function
def commit_selection(target: Target, values: list[str]) -> SelectRead: ...
@page_function
def file_input(target: Target, count: int) -> FileInput: ...

# Lists that a page has made itself

@page_function
def list_toggle(to_open: bool) -> str | None: ...
@page_function
def look_in_list(wanted: str, cascade: bool) -> ListView: ...
@page_function
def scroll_list(wanted: str, cascade: bool, from_top: bool) -> bool: ...
@page_function
def begin_search(text: str) -> str | None: ...
@page_function
def end_search() -> str | None: ...
@page_function
def pick_row(wanted: str, cascade: bool) -> Row | None: ...
@page_function
def pass_level() -> None: ...
@page_function
def confirm_row(clicked: bool, ms: float) -> Literal["chosen", "again", "unread"]: ...
@page_function
def list_closes(ms: float) -> bool: ...
@page_function
def list_fades(ms: float) -> None: ...
@page_function
def blur_in_dialog() -> bool: ...
@page_function
def end_list() -> str: ...
@page_function
def unwanted_choice(wanted: list[str]) -> str | None: ...

# Editors, widgets and forms

@page_function
def begin_reading(target: Target) -> Reading: ...
@page_function
def copy_selection() -> Copied | None: ...
@page_function
def end_reading() -> None: ...
@page_function
def read_scrollback(target: Target, ms: float) -> Reading | None: ...
@page_function
def begin_paste(text: str, html: str | None) -> bool: ...
@page_function
def end_paste(text: str, html: str | None, by_keys: bool) -> str: ...
@page_function
def begin_edit(target: Target) -> ElementInfo: ...
@page_function
def select_piece(target: Target, piece: str, rich: bool) -> bool: ...
@page_function
def place_beside(target: Target, wanted: float, announce: bool) -> str | None: ...
@page_function
def release_slider(target: Target) -> None: ...
@page_function
def slider_value(target: Target) -> float: ...
@page_function
def box_is_filled(target: Target) -> bool: ...
@page_function
def select_box(target: Target) -> None: ...
@page_function
def boxes_hold(numbers: list[int], code: str) -> FieldRead | None: ...
@page_function
def note_cell(target: Target) -> None: ...
@page_function
def cell_editor(ms: float) -> CellEditor: ...
@page_function
def cell_is_open() -> bool: ...
@page_function
def end_cell(value: str, ms: float) -> FieldRead: ...
@page_function
def kind_of_field(target: Target) -> FieldKind: ...
@page_function
def sends_its_text(target: Target) -> bool: ...
@page_function
def leave_field() -> None: ...
@page_function
def still_holds(target: Target, selector: str, kind: FieldKind, wanted: bool | str | list[str]) -> bool | None: ...

# Secrets

@page_function
def own_origin() -> str: ...
@page_function
def document_age() -> float: ...
@page_function
def know_secrets(patterns: list[str]) -> None: ...
@page_function
def holds_secret() -> bool: ...
@page_function
def drawable_text() -> str: ...
@page_function
def field_for_secret(target: Target) -> SecretField: ...
@page_function
def type_secret(numbers: list[int], origin: str, text: str) -> None: ...
@page_function
def end_secret(numbers: list[int], text: str) -> str | None: ...
@page_function
def secret_stays(number: int) -> bool | None: ...

# Waiting

@page_function
def drawn() -> None: ...
@page_function
def next_change() -> None: ...
@page_function
def loaded(state: Literal["interactive", "complete"], ms: float) -> PageInfo: ...
@page_function
def require_state(target: Target, state: str) -> None: ...
@page_function
def has_text(text: str, visible_only: bool) -> bool: ...
@page_function
def observe(key: str) -> None: ...
@page_function
def quiet(key: str, ms: float) -> bool: ...
@page_function
def end_observing(key: str) -> None: ...
@page_function
def shows_busy(key: str) -> bool: ...
@page_function
def unsettled() -> list[str]: ...
@page_function
def empty_shell() -> Shell | None: ...

# Pictures

@page_function
def viewport_info() -> Viewport: ...
@page_function
def corners_of(target: Target) -> list[Point]: ...
@page_function
def frames_in_view() -> list[str | None]: ...
@page_function
def view_to_stretch() -> Viewport | None: ...
@page_function
def resized_from(height: float) -> Viewport: ...
@page_function
def note_layout() -> None: ...
@page_function
def pin_layout() -> None: ...
@page_function
def scroll_back(view: Viewport) -> None: ...
@page_function
def typed_passwords() -> list[list[str]]: ...
@page_function
def cover_secrets(key: int) -> None: ...
@page_function
def uncover_secrets(key: int) -> None: ...
@page_function
def annotate() -> None: ...
@page_function
def remove_annotations() -> None: ...

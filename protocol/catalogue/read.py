"""Actions that read a page, run script in it or wait for it."""

from typing import Any, ClassVar, Literal, NotRequired, TypedDict

import attrs

from ..wire import Between, doc, not_blank
from .base import SELECTOR, Paged, Returns, TabAction, needs
from .marks import PAGE_CHARS, RUNS_SCRIPT, SECRET, Content, Offer, Power, Trigger
from .results import Effects

_UNSEEN = "Also text that a person cannot see, marked."


class RefInfo(TypedDict):
    """The element that a ref in a snapshot stands for."""

    role: str
    name: str
    nth: int
    backendDOMNodeId: NotRequired[int]


class Tree(Effects):
    """The result of `snapshot`: the page as an outline with refs."""

    tree: str
    url: str
    title: str
    truncated: bool
    cursor: str | None
    refs: NotRequired[dict[str, RefInfo]]


@attrs.frozen(kw_only=True)
class Snapshot(Paged, Returns[Tree]):
    """Read the page as indented text: all visible text, and every control with a ref such as @e12."""

    action = "snapshot"
    positional = ("selector",)
    offer = Offer.CORE
    contents: ClassVar = {"tree": Content.PAGE, "refs": Content.DATA}
    interactive: bool = attrs.field(default=False, metadata=doc("Only controls, and what groups them."))
    viewport: bool = attrs.field(default=False, metadata=doc("Only what is on screen."))
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Only this element."))
    max_depth: int | None = attrs.field(
        default=None, validator=Between(1), metadata=doc("Only this many levels of indentation.")
    )
    max_chars: int = attrs.field(
        default=PAGE_CHARS, validator=Between(0), metadata=doc("Cut here and give a `cursor`; 0 for no cut.")
    )
    cursor: str | None = attrs.field(default=None, metadata=doc("Go on from where a snapshot was cut."))
    diff: bool = attrs.field(default=False, metadata=doc("Only what changed since the last snapshot."))
    boxes: bool = attrs.field(default=False, metadata=doc("Add each control's x, y, width and height."))
    unseen: bool = attrs.field(default=False, metadata=doc(_UNSEEN))
    source: Literal["dom", "ax"] = attrs.field(
        default="dom", metadata=doc("`ax` reads the browser's accessibility tree, which is slower.")
    )

    def __attrs_post_init__(self) -> None:
        if self.source == "ax" and (self.viewport or self.boxes):
            raise ValueError("`source` ax has no geometry; leave out `viewport` and `boxes`")


class Found(Effects):
    """The result of `find`: the matching lines of the page's outline."""

    lines: list[str]
    count: int
    truncated: bool


@attrs.frozen
class Find(TabAction, Returns[Found]):
    """Return only the snapshot's lines that have all these words, with refs for plain text too."""

    action = "find"
    offer = Offer.CORE
    read_only = True
    contents: ClassVar = {"lines": Content.PAGE}
    for_less = "To see the rest, give more words or a smaller `limit`."
    query: str = attrs.field(validator=not_blank, metadata=doc("Words, in any case and order."))
    limit: int = attrs.field(default=30, validator=Between(1, 1000), metadata=doc("At most this many matches."))


class Article(Effects):
    """The result of `read_page`: the page's content as Markdown."""

    markdown: str
    url: str
    title: str
    truncated: bool
    cursor: str | None


@attrs.frozen(kw_only=True)
class ReadPage(Paged, Returns[Article]):
    """Read the page as Markdown, with links' addresses and without refs."""

    action = "read_page"
    alias = "read"
    positional = ("selector",)
    offer = Offer.CORE
    contents: ClassVar = {"markdown": Content.PAGE}
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Only this element."))
    max_chars: int = attrs.field(
        default=PAGE_CHARS, validator=Between(0), metadata=doc("Cut here and give a `cursor`; 0 for no cut.")
    )
    cursor: str | None = attrs.field(default=None, metadata=doc("Go on from where it was cut."))
    unseen: bool = attrs.field(default=False, metadata=doc(_UNSEEN))


class Table(Effects):
    """The result of `read_table`. `total` counts the rows below the headers, and is None if the page does not tell."""

    columns: list[str]
    rows: list[list[str]]
    total: int | None
    cursor: str | None
    # Present if the table has rows or columns that no scrolling brings, such as those on its other pages.
    partial: NotRequired[bool]


@attrs.frozen
class ReadTable(TabAction, Returns[Table]):
    """Read a table or grid as rows of cell texts, scrolling to what is not drawn. Go on while there is a `cursor`."""

    action = "read_table"
    offer = Offer.USUAL
    read_only = True
    contents: ClassVar = {"columns": Content.PAGE, "rows": Content.PAGE}
    for_less = "Rows are missing: ask again with a smaller `maxRows`, and go on with that result's `cursor`."
    selector: str = attrs.field(validator=not_blank, metadata=doc("The table, or an element around it."))
    max_rows: int = attrs.field(
        default=100, kw_only=True, validator=Between(1, 10_000), metadata=doc("Stop here and give a `cursor`.")
    )
    cursor: str | None = attrs.field(default=None, kw_only=True, metadata=doc("Go on after the last rows."))


class Got(Effects):
    """The result of `get`: the value of the property."""

    value: Any
    # The field shows only a part of its document, and its editor does not tell the rest.
    partial: NotRequired[bool]
    # These two are present only for a text that comes in pieces.
    truncated: NotRequired[bool]
    cursor: NotRequired[str | None]


@attrs.frozen
class Get(Paged, Returns[Got]):
    """Read one fact of an element, or the page's title or URL."""

    action = "get"
    positional = ("selector", "property")
    offer = Offer.USUAL
    contents: ClassVar = {"value": Content.PAGE}
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc(SELECTOR))
    property: Literal["text", "html", "value", "attribute", "box", "count", "title", "url"] | None = attrs.field(
        default=None, metadata=doc("By default `attribute` if one is named, else `text`.")
    )
    attribute: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("The attribute's name."))
    max_chars: int = attrs.field(
        default=PAGE_CHARS,
        kw_only=True,
        validator=Between(0),
        metadata=doc("Cut a longer text, and give a `cursor`; 0 for no cut."),
    )
    cursor: str | None = attrs.field(default=None, kw_only=True, metadata=doc("Go on from where the text was cut."))

    def __attrs_post_init__(self) -> None:
        if self.property == "attribute":
            needs("that property", attribute=self.attribute)
        elif self.property is not None and self.attribute is not None:
            raise ValueError(f"`attribute` cannot be used with the property {self.property}")
        if self.attribute or self.property in ("value", "box", "count"):
            needs("that property", selector=self.selector)


class Verdict(Effects):
    """The result of `is`: whether the element is in that state."""

    value: bool


@attrs.frozen
class Is(TabAction, Returns[Verdict]):
    """Tell an element's state now, without waiting."""

    action = "is"
    read_only = True
    selector: str = attrs.field(validator=not_blank, metadata=doc(SELECTOR))
    property: Literal["visible", "hidden", "enabled", "disabled", "checked", "editable", "focused"] = attrs.field(
        metadata=doc("An element that is not there is hidden.")
    )


class Evaluated(Effects):
    """The result of `evaluate`: the script's value, and the engine that ran it."""

    value: Any
    engine: Literal["cdp", "bidi", "playwright"]


@attrs.frozen
class Evaluate(TabAction, Returns[Evaluated]):
    """Run JavaScript in the page and return its value. Code that hangs is stopped at the deadline."""

    action = "evaluate"
    alias = "eval"
    sets_off = Trigger.SCRIPT
    offer = Offer.CORE
    powers = (Power.SCRIPT,)
    contents: ClassVar = {"value": Content.DATA}
    for_less = "The script has run. To see the rest, return a part of the value, such as a slice."
    code: str = attrs.field(
        validator=not_blank,
        metadata=doc("An expression, statements or a function. `await` and `return` work anywhere."),
    )
    selector: str | None = attrs.field(
        default=None, validator=not_blank, metadata=doc("An element: the function's argument, or `el`.")
    )
    backend_dom_node_id: int | None = attrs.field(
        default=None,
        validator=Between(1, 2**31 - 1),
        metadata=doc("The element, by its id in an `ax` snapshot.", "backendDOMNodeId"),
    )
    args: list[Any] | None = attrs.field(
        default=None, metadata=doc("JSON values: the function's next arguments, or `args`.") | SECRET
    )

    def __attrs_post_init__(self) -> None:
        if self.selector is not None and self.backend_dom_node_id is not None:
            raise ValueError("`backendDOMNodeId` cannot be used with `selector`")


class Waited(Effects):
    """The result of `wait`: the page's URL, and how long the wait took."""

    url: str
    waitedMs: int


@attrs.frozen
class Wait(TabAction, Returns[Waited]):
    """Wait until every condition that is given holds, or fail with `wait_timeout` at the deadline."""

    action = "wait"
    positional = ("selector",)
    offer = Offer.CORE
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc(SELECTOR))
    text: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Visible text."))
    url: str | None = attrs.field(
        default=None, validator=not_blank, metadata=doc("Part of the URL, or a pattern with `*`.")
    )
    expression: str | None = attrs.field(
        default=None, validator=not_blank, metadata=doc("JavaScript that must be truthy.") | RUNS_SCRIPT
    )
    load: Literal["domcontentloaded", "load", "networkidle"] | None = attrs.field(
        default=None, metadata=doc("How far the document must have loaded.")
    )
    state: Literal["visible", "hidden", "attached", "detached"] = attrs.field(
        default="visible", metadata=doc("What to wait for of `selector` and `text`.")
    )
    ms: int | None = attrs.field(default=None, validator=Between(0), metadata=doc("First let this much time pass."))

    def __attrs_post_init__(self) -> None:
        if not (self.selector or self.text or self.url or self.expression or self.load) and self.ms is None:
            raise ValueError("give at least one of `selector`, `text`, `url`, `expression`, `load`, `ms`")

"""Actions that make or take files. No file is overwritten, except a saved state by `state save`."""

from typing import Any, ClassVar, Literal, NotRequired

import attrs

from ..wire import Between, doc, not_blank
from .base import Observable, Returns, TabAction
from .marks import PICTURE_SIDE, READS_FILE, WRITES_FILE, Content, Offer, Power, Trigger
from .results import DownloadInfo, Effects, ElementInfo


class Picture(Effects):
    """The result of `screenshot`: the picture's size, and its file or its bytes in base64."""

    format: Literal["png", "jpeg"]
    width: int
    height: int
    scale: float
    size: int
    path: NotRequired[str]
    data: NotRequired[str]
    tree: NotRequired[str]


@attrs.frozen
class Area:
    """A rectangle of the viewport, in CSS pixels."""

    x: float = attrs.field(validator=Between(0), metadata=doc("From the left."))
    y: float = attrs.field(validator=Between(0), metadata=doc("From the top."))
    width: float = attrs.field(validator=Between(1), metadata=doc("Its width."))
    height: float = attrs.field(validator=Between(1), metadata=doc("Its height."))


@attrs.frozen(kw_only=True)
class Screenshot(TabAction, Returns[Picture]):
    """Take a picture of the viewport, the whole page or one element. Without `path`, `data` is base64."""

    action = "screenshot"
    destructive = False
    positional = ("path",)
    offer = Offer.CORE
    contents: ClassVar = {"data": Content.SECRET, "tree": Content.PAGE}
    format: Literal["png", "jpeg"] | None = attrs.field(
        default=None, metadata=doc("By default png, or what `path` ends in.")
    )
    quality: int | None = attrs.field(default=None, validator=Between(0, 100), metadata=doc("For jpeg."))
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Only this element."))
    full_page: bool = attrs.field(default=False, metadata=doc("The whole page, beyond the viewport."))
    clip: Area | None = attrs.field(default=None, metadata=doc("Only this part of the viewport."))
    annotate: bool = attrs.field(default=False, metadata=doc("Draw each control's ref on it, and list them."))
    max_side: int | None = attrs.field(
        default=None, validator=Between(16), metadata=doc("Scale it down to at most this many pixels a side.")
    )
    path: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Where to save it.") | WRITES_FILE)

    def __attrs_post_init__(self) -> None:
        if self.full_page and self.selector:
            raise ValueError("`fullPage` cannot be used with `selector`")
        if self.clip and (self.full_page or self.selector):
            raise ValueError("`clip` cannot be used with `fullPage` or `selector`")
        if self.quality is not None and self.image_format != "jpeg":
            raise ValueError("`quality` needs the format jpeg")

    @classmethod
    def text_output_defaults(cls, args: dict[str, Any]) -> dict[str, Any]:
        # A terminal cannot show the picture, so it goes to a file.
        return {"path": "screenshot." + args.get("format", "png")}

    def limits_for_model(self) -> dict[str, int]:
        return {} if self.path else {"max_side": PICTURE_SIDE}

    @property
    def image_format(self) -> Literal["png", "jpeg"]:
        return self.format or ("jpeg" if (self.path or "").lower().endswith((".jpg", ".jpeg")) else "png")


class Saved(Effects):
    """A file that an action has written."""

    path: str
    size: int


@attrs.frozen
class SaveAsPdf(TabAction, Returns[Saved]):
    """Print the page to a PDF file."""

    action = "save_as_pdf"
    destructive = False
    alias = "pdf"
    positional = ("path",)
    powers = (Power.WRITE_FILES,)
    path: str | None = attrs.field(
        default=None, validator=not_blank, metadata=doc("By default in `artifacts`.") | WRITES_FILE
    )
    paper: Literal["Letter", "Legal", "Tabloid", "A3", "A4", "A5"] = attrs.field(default="A4", metadata=doc("Size."))
    landscape: bool = attrs.field(default=False, metadata=doc("Turn the paper sideways."))
    print_background: bool = attrs.field(default=True, metadata=doc("Print colours and images behind the text."))


class Uploaded(Effects):
    """The result of `upload`: the element and the files that it was given."""

    element: ElementInfo
    files: list[str]


@attrs.frozen
class Upload(Observable, Returns[Uploaded]):
    """Give files to a file input, even a hidden one, to a button that opens a file chooser, or to a drop zone."""

    action = "upload"
    powers = (Power.READ_FILES,)
    selector: str = attrs.field(validator=not_blank, metadata=doc("The input, its label, the button or the zone."))
    files: list[str] = attrs.field(metadata=doc("Paths; none to clear the input.") | READS_FILE)


class Downloaded(Effects, DownloadInfo):
    """The result of `download`: the file that was saved."""

    # How many downloads that no command asked for were cancelled since this was last told.
    dropped: NotRequired[int]


@attrs.frozen(kw_only=True)
class Download(TabAction, Returns[Downloaded]):
    """Download a URL or what a click gives, and wait for the file. With neither, collect the tab's next download."""

    action = "download"
    positional = ("url",)
    sets_off = Trigger.REQUEST
    powers = (Power.WRITE_FILES,)
    url: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Fetched with the tab's logins."))
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("What to click."))
    path: str | None = attrs.field(
        default=None, validator=not_blank, metadata=doc("By default in `artifacts`.") | WRITES_FILE
    )

    def __attrs_post_init__(self) -> None:
        if self.url is not None and self.selector is not None:
            raise ValueError("`selector` cannot be used with `url`")

    @property
    def in_page(self) -> bool:
        """Whether the URL means something only to the page."""
        return (self.url or "").startswith(("blob:", "data:"))

    @property
    def url_opened(self) -> str | None:
        return None if self.in_page else self.url

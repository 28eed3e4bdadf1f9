"""Actions that make or take files. An existing file is never overwritten."""

from typing import Literal, NotRequired

import attrs

from ..wire import Between, doc, not_blank
from .base import Returns, TabAction
from .results import Effects


class Picture(Effects):
    format: Literal["png", "jpeg"]
    width: int
    height: int
    scale: float
    size: int
    path: NotRequired[str]
    data: NotRequired[str]


@attrs.frozen(kw_only=True)
class Screenshot(TabAction, Returns[Picture]):
    """Take a picture of the viewport, the whole page or one element. Without `path`, `data` is base64."""

    action = "screenshot"
    format: Literal["png", "jpeg"] | None = attrs.field(
        default=None, metadata=doc("By default png, or what `path` ends in.")
    )
    quality: int | None = attrs.field(default=None, validator=Between(0, 100), metadata=doc("For jpeg."))
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Only this element."))
    full_page: bool = attrs.field(default=False, metadata=doc("The whole page, beyond the viewport."))
    path: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Where to save it."))

    def __attrs_post_init__(self) -> None:
        if self.full_page and self.selector:
            raise ValueError("`fullPage` cannot be used with `selector`")
        if self.quality is not None and self.image_format != "jpeg":
            raise ValueError("`quality` needs the format jpeg")

    @property
    def image_format(self) -> Literal["png", "jpeg"]:
        return self.format or ("jpeg" if (self.path or "").lower().endswith((".jpg", ".jpeg")) else "png")

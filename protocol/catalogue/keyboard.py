"""Actions that use the keyboard and the clipboard."""

from typing import Any, ClassVar, Literal, TypedDict

import attrs

from ..keys import parse_keys
from ..keystrokes import characters_of, text_after
from ..wire import doc, not_blank
from .base import Action, Observable, Returns, needs
from .marks import RUNS_SCRIPT, SECRET, TYPED, Content, Offer
from .results import Effects, ElementInfo


class Typed(Effects, total=False):
    """The result of a keyboard action: the focused element and its value."""

    element: ElementInfo
    value: str
    # The field shows only a part of its document.
    partial: bool


@attrs.frozen
class KeyType(Observable, Returns[Typed]):
    """Type text key by key, after what the field holds. Use it where a page reacts to each key."""

    action = "key_type"
    alias = "type"
    offer = Offer.USUAL
    text: str = attrs.field(repr=False, metadata=doc("What to type.") | TYPED)
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Focus this first."))

    @property
    def typed_text(self) -> str:
        return self.text

    def field_after(self, before: str) -> str:
        return before + self.text.replace("\r\n", "\n")


@attrs.frozen
class Paste(Observable, Returns[Typed]):
    """Paste text at the caret, as into a terminal or a sheet. The clipboard stays as it is."""

    action = "paste"
    offer = Offer.USUAL
    text: str = attrs.field(repr=False, metadata=doc("What to paste.") | TYPED)
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Focus this first."))
    # Markup can carry script, and the page gets it as it is.
    html: str | None = attrs.field(default=None, repr=False, metadata=doc("The same as markup.") | RUNS_SCRIPT | SECRET)

    def __attrs_post_init__(self) -> None:
        if not self.text:
            raise ValueError("`text` is empty")

    @property
    def typed_text(self) -> str:
        return self.text

    def field_after(self, before: str) -> str:
        return before + self.text


def _keys(_owner: object, field: Any, value: Any) -> None:
    if value is not None:
        parse_keys(value, field.name)


@attrs.frozen
class SendKeys(Observable, Returns[Typed]):
    """Press keys and shortcuts."""

    action = "send_keys"
    alias = "press"
    offer = Offer.CORE
    keys: str = attrs.field(
        repr=False, validator=_keys, metadata=doc("Such as `Enter`, `Control+A` or `Tab Tab Space`.") | TYPED
    )
    selector: str | None = attrs.field(default=None, validator=not_blank, metadata=doc("Focus this first."))

    @property
    def typed_text(self) -> str:
        return characters_of(self.keys)

    def field_after(self, before: str) -> str:
        return text_after(before, self.keys)


@attrs.frozen
class Keyboard(Observable, Returns[Typed]):
    """One raw step of the keyboard, with no checks."""

    action = "keyboard"
    cmd: Literal["down", "up", "insertText"] = attrs.field(metadata=doc("The step."))
    key: str | None = attrs.field(
        default=None, repr=False, validator=_keys, metadata=doc("One key, for `down` and `up`.") | TYPED
    )
    text: str | None = attrs.field(default=None, repr=False, metadata=doc("For `insertText`.") | TYPED)

    def __attrs_post_init__(self) -> None:
        needs(self.cmd, **({"text": self.text} if self.cmd == "insertText" else {"key": self.key}))
        if self.key is not None and [len(chord) for chord in parse_keys(self.key)] != [1]:
            raise ValueError("`key` must be one key")

    @property
    def typed_text(self) -> str:
        return (self.text or "") + (characters_of(self.key) if self.key else "")

    def field_after(self, before: str) -> str:
        if self.cmd == "insertText":
            return before + (self.text or "")
        return text_after(before, self.key) if self.cmd == "down" and self.key else before


class ClipboardText(TypedDict):
    """The result of `clipboard`."""

    text: str


@attrs.frozen
class Clipboard(Action, Returns[ClipboardText]):
    """Read or write the session's own clipboard, which its pages copy to and paste from."""

    action = "clipboard"
    idempotent = True
    open_world = False
    positional = ("text",)
    contents: ClassVar = {"text": Content.SECRET}
    cmd: Literal["read", "write"] = attrs.field(metadata=doc("What to do."))
    text: str | None = attrs.field(default=None, repr=False, metadata=doc("For `write`.") | SECRET)

    def __attrs_post_init__(self) -> None:
        if self.cmd == "write":
            needs("write", text=self.text)

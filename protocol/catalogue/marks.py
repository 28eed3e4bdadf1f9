"""The marks with which an action declares its policy: what it can reach, who is offered it, and what is sensitive.

The rules for a model, masking and the trace read these marks and know no action by name. So a new action, or a new
argument, gets its policy where it is defined.
"""

from __future__ import annotations

import enum
from collections.abc import Mapping
from typing import Any


class Power(enum.Enum):
    """Something that an action or an argument does beyond using a page as a person would."""

    SCRIPT = "runs the caller's script"
    LOGINS = "reaches cookies, storage or saved logins"
    READ_FILES = "reads local files"
    WRITE_FILES = "makes local files"
    # No action has it, so no model is ever given it.
    ACCESS = "changes where requests go, what they carry, or what pages may do"


class Offer(enum.Enum):
    """The tool lists that an action is in. One that has a power is in `session.tools()` only when it is named."""

    CORE = "MCP's short list, and `session.tools()`"
    USUAL = "`session.tools()`"
    OTHER = "neither"


class Trigger(enum.Enum):
    """The way in which an action can set off a download. One that no action has set off counts towards a cap."""

    NAVIGATION = "the URL may be a file"
    INPUT = "the page may answer with any number of files, at once or a little later"
    REQUEST = "it asks for a file itself"
    SCRIPT = "the script may save one file"


class Content(enum.Enum):
    """The kind of content in an argument or in a part of a result. It decides how passwords are masked there.

    A named secret is masked in every kind, and in what has no kind, except under `OWN_KEYS`.
    """

    MESSAGE = "a message, a header or a body: a password is masked wherever it stands"
    ADDRESS = "a URL or a title: a password that is a common word is masked only where it is clearly the password"
    PAGE = "a page's own text: a password is masked only in the URLs within it"
    DATA = "a value that the caller gets unchanged"
    SECRET = "a value that the caller gets unchanged, and that is never recorded"
    TYPED = "keys or text that are recorded only if a field shows them, which a password field never does"


# Metadata for fields, as in `metadata=doc("...") | RUNS_SCRIPT`.
RUNS_SCRIPT: dict[str, Any] = {"power": Power.SCRIPT}
READS_FILE: dict[str, Any] = {"power": Power.READ_FILES}
WRITES_FILE: dict[str, Any] = {"power": Power.WRITE_FILES}
SECRET: dict[str, Any] = {"content": Content.SECRET}
TYPED: dict[str, Any] = {"content": Content.TYPED}

# The most that a model may ask for. Model APIs refuse larger pictures, and hosts refuse longer texts.
PAGE_CHARS = 40_000
PICTURE_SIDE = 2000

# The keys that mean the same in every result, fault and event. An action adds its own in `contents`.
SHARED_CONTENTS: Mapping[str, Content] = {
    "url": Content.ADDRESS,
    "title": Content.ADDRESS,
    "message": Content.MESSAGE,
    "defaultPrompt": Content.MESSAGE,
    "diff": Content.PAGE,
    "pending": Content.PAGE,
    "notInHar": Content.ADDRESS,
}

# The keys whose values the runtime makes, and a caller needs unchanged. A short secret may be in one by chance.
OWN_KEYS = {"tabId", "currentTab", "closedTabs", "releasedTabs", "frameId", "parentId", "requestId", "session"}
OWN_KEYS |= {"ref", "cursor", "path", "data", "state"}

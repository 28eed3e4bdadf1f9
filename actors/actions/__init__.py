"""One function for each action in the catalogue, in the family that it has there. Importing registers them."""

from . import batch, conditions, page_tools, recorder, sessions  # noqa: F401
from .files import screenshot, transfers  # noqa: F401
from .input import checks, clipboard, editing, fields, forms, keys, lists, pointer, scroll  # noqa: F401
from .read import evaluate, locate, queries, snapshot, table, wait  # noqa: F401
from .state import cookies, devtools, saved_state  # noqa: F401
from .tabs import choosing, navigation, restore  # noqa: F401

"""The scripts that run in pages. They use only web APIs, so every driver shares them."""

from importlib.resources import files

# Plain scripts in one scope, in dependency order.
_PARTS = (
    "dom/dom dom/timers dom/sheets dom/roles dom/names dom/hints dom/refs dom/selectors snapshot/outline "
    "snapshot/controls snapshot/owned snapshot/unseen snapshot/grids snapshot/cell_refs snapshot/clickables "
    "snapshot/structure snapshot/field_boxes snapshot/editor_boxes snapshot/trim snapshot/walk snapshot/snapshot "
    "snapshot/find snapshot/grid_search snapshot/markdown snapshot/cells snapshot/table input/pointer input/receipts "
    "input/guard input/frames input/moves input/fields input/editors input/widgets input/clipboard input/terminals "
    "input/forms input/keys input/choices input/list_parts input/lists input/scroll input/drops dom/secrets "
    "input/secret_fields input/passwords snapshot/covers dom/queries wait/waits wait/busy wait/quiet dom/scripts "
    "dom/likeness snapshot/geometry snapshot/annotate entry"
)


def _source(name: str) -> str:
    """Read a script without its indentation and comment lines, because it is sent again for every document."""
    lines = (line.strip() for line in files(__name__).joinpath(f"{name}.js").read_text("utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(("//", "* ")) and not _is_doc(line))


def _is_doc(line: str) -> bool:
    return line.startswith("/**") and (line.endswith("*/") or "*/" not in line)


# An expression for an isolated world, whose value is `entry`.
BUNDLE = '(() => {"use strict";\n' + "\n".join(map(_source, _PARTS.split())) + "\nreturn entry;})()"
RUNNER = _source("main_world/runner")
TIMER_WATCH = _source("main_world/timer_watch")
CLOCK = _source("main_world/clock")
SEED = _source("main_world/seed")
DROP_WATCH = _source("main_world/drop_watch")
HEARS_PRESS = _source("main_world/hears_press")
CLIPBOARD = _source("main_world/clipboard")
RESTRAINTS = _source("main_world/restraints")
SITE_DATA = f"({_source('dom/site_data')})()"

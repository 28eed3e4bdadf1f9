"""The scripts that run in pages. They use only web APIs, so every driver shares them."""

from importlib.resources import files

# Plain scripts in one scope, in dependency order.
_PARTS = (
    "dom timers sheets roles names refs selectors outline controls snapshot find markdown pointer receipts guard "
    "frames moves fields keys choices queries waits quiet scripts geometry annotate entry"
)


def _source(name: str) -> str:
    """A script without its indentation and comment lines: it is sent again for every document."""
    lines = (line.strip() for line in files(__name__).joinpath(f"{name}.js").read_text("utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(("//", "* ")) and not _is_doc(line))


def _is_doc(line: str) -> bool:
    return line.startswith("/**") and (line.endswith("*/") or "*/" not in line)


# An expression for an isolated world, whose value is `entry`.
BUNDLE = '(() => {"use strict";\n' + "\n".join(map(_source, _PARTS.split())) + "\nreturn entry;})()"
RUNNER = _source("runner")
TIMER_WATCH = _source("timer_watch")
RESTRAINTS = f"({_source('restraints')})()"

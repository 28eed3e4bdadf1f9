"""Uncut snapshots: the first of a freshly loaded page, a repeat, and what changed."""

import functools
import itertools

from ..pages import large

# The other interfaces add only their transport, which one page shows.
EVERY_PAGE = ("tabwarden embedded", "Playwright", "tabwarden WebSocket", "agent-browser socket")
# Layout and the page's own scripts are done by then, for every tool alike.
AT_REST = "new Promise((done) => setTimeout(() => requestAnimationFrame(() => setTimeout(done, 0, 1)), 100))"


def load(tool, url):
    tool.open(url)
    tool.evaluate(AT_REST)


def compare(run, tool):
    for name, (url, ending) in large(run.site).items():
        if tool.name not in EVERY_PAGE and not name.startswith("stdtypes"):
            continue
        row, sizes = f"first snapshot: {name}", []
        if tool.name in run.failures.get(row, ()):
            continue

        def whole(tree, ending=ending, sizes=sizes):
            sizes.append(len(tree))
            return ending in tree

        try:
            run.time(
                row,
                tool.name,
                tool.snapshot,
                before=functools.partial(load, tool, url),
                check=whole,
                seconds=0.5,
                least=2,
                warm=0,
            )
        except Exception as error:
            if tool.name.startswith("tabwarden"):
                raise
            run.fail(row, tool.name, "incomplete" if isinstance(error, AssertionError) else "failed")
            tool.recover()
            continue
        if name.startswith(("json", "stdtypes")):
            run.record(
                f"size of that snapshot: {name.partition(',')[0]}", tool.name, sizes[-1] / 1000, unit="k characters"
            )
        if name.startswith("stdtypes"):
            run.time("repeat snapshot: stdtypes.html", tool.name, tool.snapshot, check=whole, least=2, warm=0)
            marks = (f"Changed {number}" for number in itertools.count())

            def change(marks=marks):
                tool.evaluate(f"document.querySelector('h1').firstChild.data = '{next(marks)}'")

            run.time(
                "diff after a small change: stdtypes.html",
                tool.name,
                tool.changes,
                before=change,
                check=lambda text: "Changed" in text,
                least=2,
                warm=0,
            )

"""The tables. `results` has, for each task, each tool's attempt by the tool's name."""

from .agents import AgentBrowser, Tabwarden
from .task import FALSE_SUCCESS, SOLVED

FIGURES = "Calls | Calls, one action at a time | Characters | Seconds | Outside the server |"
HEAD = f"| Application | Task | Tool | Ending | {FIGURES}\n|---|---|---|---|--:|--:|--:|--:|--:|"


def total(attempts, figure):
    return sum(getattr(each, figure) for each in attempts)


def figures(attempts):
    counts = " | ".join(f"{total(attempts, figure):,}" for figure in ("calls", "steps", "characters"))
    return f"{counts} | {total(attempts, 'seconds'):.1f} | {total(attempts, 'outside_seconds'):.1f} |"


def row(task, tool, attempt):
    return f"| {task.application} | {task.title} | {tool} | {attempt.ending} | {figures([attempt])}"


def totals(title, rows, tools):
    yield f"\n{title} ({len(rows)}):\n\n| Tool | Solved | False successes | {FIGURES}\n|---{'|--:' * 7}|"
    for tool in tools:
        endings = [each[tool].ending for each in rows]
        counts = f"{endings.count(SOLVED)} | {endings.count(FALSE_SUCCESS)}"
        yield f"| {tool} | {counts} | {figures([each[tool] for each in rows])}"


def solved_by(rows, tools):
    return [each for each in rows if all(each[tool].ending == SOLVED for tool in tools)]


def targets(scope, rows, peers):
    """tabwarden's figures against their limits. The better peer is the one with the lower figure."""

    def figure_of(tool, figure):
        return total([each[tool] for each in rows], figure)

    for target, ours, theirs, share, among in (
        ("A third of the better peer's calls, one action at a time", "calls", "steps", 1 / 3, peers),
        ("No more calls than the better peer with batching", "calls", "calls", 1, peers),
        ("No more characters than agent-browser", "characters", "characters", 1, {AgentBrowser.name} & {*peers}),
        ("Half the better peer's seconds outside the server", "outside_seconds", "outside_seconds", 1 / 2, peers),
    ):
        if among and rows:
            peer = min(among, key=lambda tool: figure_of(tool, theirs))
            figure, limit = figure_of(Tabwarden.name, ours), figure_of(peer, theirs) * share
            verdict = "met" if figure <= limit else "**missed**"
            yield f"| {target} | {scope} | {figure:,.0f} | {int(limit):,} ({peer}) | {verdict} |"


def summary(results, tools):
    """The totals, and the targets. A failed attempt counts only as far as it came, so solved tasks are also summed."""
    rows = list(results.values())
    yield from totals("All tasks", rows, tools)
    peers = [tool for tool in tools if tool != Tabwarden.name]
    if Tabwarden.name not in tools or not peers:
        return
    for peer in peers:
        pair = [Tabwarden.name, peer]
        yield from totals(f"Tasks that both tabwarden and {peer} solve", solved_by(rows, pair), pair)
    yield "\n| Target | Over | tabwarden | Limit | |\n|---|---|--:|--:|---|"
    yield from targets("all tasks", rows, peers)
    yield from targets("tasks that every tool solves", solved_by(rows, tools), peers)

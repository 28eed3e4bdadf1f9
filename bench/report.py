"""Tables and a chart from a run's results."""

import importlib.metadata
import json
import os
import platform
import subprocess
from pathlib import Path

from matplotlib.figure import Figure
from tabwarden.actors.drivers.chrome.connect.executable import find_chrome

OURS = "tabwarden"
MORE_IS_BETTER = ("tasks/s", "%")
CHARTED = [
    "evaluate",
    "click by ref",
    "fill",
    "navigate",
    "screenshot",
    "first snapshot: stdtypes.html, 17k elements",
    "whole task",
]


def machine():
    chrome = subprocess.run([find_chrome(), "--version"], capture_output=True, text=True, check=True).stdout.split()[:2]
    peers = json.loads(Path(__file__).with_name("package.json").read_text())["dependencies"]
    versions = [*peers.items(), ("playwright", importlib.metadata.version("playwright"))]
    system = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}"
    return f"{system}, {' '.join(chrome)}; " + ", ".join(f"{name} {version}" for name, version in versions)


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def _cell(row, tool):
    if tool not in row["tools"]:
        return row["failures"].get(tool, "")
    figures = row["tools"][tool]
    detail = f" ±{_number(figures['spread'] / 2)}" if figures["n"] > 2 and row["unit"] == "ms" else ""
    detail += f" ({_number(figures['p99'])})" if "p99" in figures and row["unit"] == "ms" else ""
    return _number(figures["median"]) + detail


def _lead(row, tools):
    """How many times better our first tool is than the best of the peers."""
    medians = {tool: row["tools"][tool]["median"] for tool in tools if tool in row["tools"]}
    ours = next((value for tool, value in medians.items() if tool.startswith(OURS)), None)
    theirs = [value for tool, value in medians.items() if not tool.startswith(OURS)]
    if not ours or not theirs:
        return ""
    lead = ours / max(theirs) if row["unit"] in MORE_IS_BETTER else min(theirs) / ours
    return f"{lead:.1f}x" if lead >= 1 else f"**{lead:.2f}x, a loss**"


def _table(rows, tools):
    compares = any(not tool.startswith(OURS) for tool in tools)
    lines = [["", *tools, *["Lead"] * compares], ["---", *["--:"] * (len(tools) + compares)]]
    for name, row in rows.items():
        title = name if row["unit"] == "ms" else f"{name} ({row['unit']})"
        lines.append([title, *(_cell(row, tool) for tool in tools), *[_lead(row, tools)] * compares])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def tables(results):
    """Like is compared with like: one table for each interface, and one for each other set of columns."""
    interfaces, sections = results["interfaces"], {}
    for name, row in results["rows"].items():
        title, _, short = name.partition(" / ")
        for tool in (*row["tools"], *row["failures"]):
            rows, tools = sections.setdefault(title if short else interfaces[tool], ({}, {}))
            rows[short or name], tools[tool] = row, None
    parts = [
        f"{results['machine']}.\nCells are the median and half the interquartile range, then the 99th percentile if there are 100 samples. Times are in ms."
    ]
    for title, (rows, tools) in sections.items():
        parts.append(f"### {title}\n\n" + _table(rows, sorted(tools, key=lambda tool: not tool.startswith(OURS))))
    return "\n\n".join(parts) + "\n"


def chart(results, path):
    rows = {name: results["rows"][name]["tools"] for name in CHARTED if name in results["rows"]}
    if not rows:
        return
    interfaces = list(dict.fromkeys(results["interfaces"][tool] for tool in next(iter(rows.values()))))
    figure = Figure(figsize=(3.1 * len(interfaces) + 1.5, 4.6), dpi=110, layout="constrained")
    for axes, interface in zip(
        figure.subplots(1, len(interfaces), sharey=True, sharex=True, squeeze=False)[0], interfaces, strict=True
    ):
        for place, tools in enumerate(rows.values()):
            alike = {tool: figures for tool, figures in tools.items() if results["interfaces"][tool] == interface}
            ours = [figures for tool, figures in alike.items() if tool.startswith(OURS)][:1]
            theirs = sorted(
                (figures for tool, figures in alike.items() if not tool.startswith(OURS)),
                key=lambda each: each["median"],
            )[:1]
            for offset, colour, label, found in ((-0.2, "#2563eb", OURS, ours), (0.2, "#a3a3a3", "best peer", theirs)):
                for figures in found:
                    reach = figures["spread"] / 2
                    axes.barh(
                        place + offset,
                        figures["median"],
                        0.38,
                        xerr=reach,
                        color=colour,
                        ecolor="#0005",
                        label=None if place else label,
                    )
                    axes.annotate(
                        _number(figures["median"]),
                        (figures["median"] + reach, place + offset),
                        (3, 0),
                        textcoords="offset points",
                        va="center",
                        fontsize=8,
                    )
        axes.set(title=interface, xscale="log", xlim=(0.2, 9000), xlabel="ms: median and quartiles")
        axes.spines[["top", "right"]].set_visible(False)
    axes.set_yticks(range(len(rows)), [name.partition(":")[0] for name in rows])
    axes.invert_yaxis()
    figure.axes[0].legend(frameon=False)
    figure.savefig(path)

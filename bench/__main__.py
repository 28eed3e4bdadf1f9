import argparse
import compileall
import contextlib
import json
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.harness.site import Site

from . import report, tools, workloads
from .harness import Run, modules


def main():
    every_tool = [tool for module in modules(tools) for tool in getattr(module, "TOOLS", [])]
    every_workload = {module.__name__.rpartition(".")[2]: module for module in modules(workloads)}
    parser = argparse.ArgumentParser("python -m bench")
    parser.add_argument("--only", nargs="+", choices=every_workload, help="by default all that are not marked LONG")
    parser.add_argument("--tools", nargs="+", default=[""], help="only tools with one of these in their names")
    parser.add_argument("--rounds", type=int, default=2, help="turns that each tool gets; their samples are pooled")
    parser.add_argument("--effort", type=float, default=1, help="scales the time spent on each row")
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("results"))
    options = parser.parse_args()
    chosen = [
        module
        for name, module in every_workload.items()
        if (name in options.only if options.only else not hasattr(module, "LONG"))
    ]
    compared = [module for module in chosen if hasattr(module, "compare")]
    contenders = [tool for tool in every_tool if any(part in tool.name for part in options.tools)] if compared else []
    # As pip does when it installs. With PYTHONDONTWRITEBYTECODE, each new process would compile the checkout again.
    for package in ("actors", "protocol", "runtime"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
    broken = []
    began = time.monotonic()
    with Site() as site, tempfile.TemporaryDirectory() as home:
        os.environ["TABWARDEN_HOME"] = home
        run = Run(site, options.effort)
        for turn in range(options.rounds):
            # Every other round runs backwards, so that no tool always has the machine at its coolest.
            for index, tool in enumerate(contenders[:: -1 if turn % 2 else 1]):
                print(f"round {turn + 1} of {options.rounds}, tool {index + 1} of {len(contenders)}", file=sys.stderr)
                with contextlib.ExitStack() as stack:
                    started = tool(stack)
                    for module in sorted(compared, key=lambda module: hasattr(module, "LAST")):
                        module.compare(run, started)
        for module in chosen:
            if hasattr(module, "measure"):
                print(module.__doc__.splitlines()[0], file=sys.stderr)
                try:
                    module.measure(run)
                except Exception:
                    # The rows of a long run are kept, and the run still fails.
                    traceback.print_exc()
                    broken.append(module.__name__)
    results = {
        "machine": report.machine(),
        "minutes": round((time.monotonic() - began) / 60, 1),
        "interfaces": {tool.name: tool.interface for tool in every_tool},
        "rows": run.results(),
    }
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "results.json").write_text(json.dumps(results, indent=1))
    (options.out / "results.md").write_text(table := report.tables(results))
    report.chart(results, options.out / "chart.png")
    print(table)
    if broken:
        sys.exit(f"These workloads failed: {', '.join(broken)}")


if __name__ == "__main__":
    main()

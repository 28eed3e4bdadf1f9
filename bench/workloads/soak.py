"""The soak: 5,000 session life cycles of 40 commands each, and then a page that never stops talking."""

import concurrent.futures
import multiprocessing
import sys

from tabwarden.runtime import Runtime

from tests.harness import internals, soak

LONG = True
LIVES = 5000
# Ten minutes' worth, at 50 a second.
TURNS = 30_000
AT_ONCE = 3
PROCESSES = ("our process", "Playwright's driver")


def _lives(url, lives):
    figures, sent, step = {}, 0, lives // 10
    with soak.running(url) as runtime, concurrent.futures.ThreadPoolExecutor(AT_ONCE) as pool:
        for tenth in range(10):
            soak.restart(runtime, url)
            sent += sum(pool.map(lambda seed: soak.life(runtime, url, seed), range(tenth * step, (tenth + 1) * step)))
            print(f"  {sent} commands, {soak.megabytes(runtime)} MB", file=sys.stderr, flush=True)
            if tenth in (0, 9):
                held = internals.settled(lambda: soak.holdings(runtime)) | {"metric series": len(runtime.metrics())}
                when = "at the end" if tenth else "after warm-up"
                figures |= {
                    (f"{name} {when}", "MB"): size
                    for name, size in zip(PROCESSES, soak.megabytes(runtime), strict=True)
                }
                figures |= {
                    (f"{name} {when}", "count"): len(size) if name == "actors" else size for name, size in held.items()
                }
    return {("commands", "count"): sent, ("session life cycles", "count"): 10 * step} | figures


def _chatty(url, turns):
    figures = {}
    with Runtime() as runtime:
        session = soak.chatty(runtime, url)
        for how in ("", " while recording"):
            for part in range(1, 4):
                soak.chatter(session, turns // 3)
                for name, size in zip(PROCESSES, soak.megabytes(runtime), strict=True):
                    figures[f"{name} after {turns // 3 * part} fetches and logs{how}", "MB"] = size
            session.network("start")
    return figures


def measure(run):
    url = run.site.raw(soak.PAGE)
    for work, size in ((_lives, LIVES), (_chatty, TURNS)):
        # A process of its own, so that its memory is not the benchmark's or the web server's.
        with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
            figures = apart.submit(work, url, int(size * run.effort)).result()
        run.site.requests.clear()
        for (name, unit), value in figures.items():
            run.record(f"Soak / {name}", "tabwarden", value, unit=unit)

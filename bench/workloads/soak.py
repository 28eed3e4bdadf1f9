"""The soak: 5,000 session life cycles of 40 commands each."""

import concurrent.futures
import time

from tabwarden.runtime import Runtime

from tests.support import soak

LONG = True
LIVES = 5000
AT_ONCE = 3


def measure(run):
    url, lives = run.site.raw(soak.PAGE), int(LIVES * run.effort)
    with Runtime() as runtime:

        def live(seeds):
            def one(seed):
                # The site's log would be the largest thing to grow.
                run.site.requests.clear()
                return soak.life(runtime, url, seed)

            with concurrent.futures.ThreadPoolExecutor(AT_ONCE) as pool:
                sent = sum(pool.map(one, seeds))
            time.sleep(3)
            return sent, soak.holdings(runtime), soak.megabytes(runtime)

        warm, before, first = live(range(lives // 10))
        sent, after, last = live(range(lives // 10, lives))
    run.record("Soak / commands", "tabwarden", warm + sent, unit="count")
    run.record("Soak / session life cycles", "tabwarden", lives, unit="count")
    for name, start, end in zip(("our process", "Playwright's driver"), first, last, strict=True):
        run.record(f"Soak / {name} after warm-up", "tabwarden", start, unit="MB")
        run.record(f"Soak / {name} at the end", "tabwarden", end, unit="MB")
    for name, start in before.items():
        change = len(after[name]) - len(start) if isinstance(start, list) else after[name] - start
        run.record(f"Soak / {name} above the baseline", "tabwarden", change, unit="count")

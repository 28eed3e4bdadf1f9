"""Whole tasks a second with many sessions at once, and the memory and idle CPU that they take."""

import asyncio
import concurrent.futures
import contextlib
import time

import psutil
from playwright.async_api import async_playwright

from tests.harness.processes import OutsideChrome

from ..pages import FIELDS, FORM, find_ref
from ..tools import agent_browser, ours, playwright_library
from .basics import ANSWERS, task, task_done

COUNTS = (1, 16, 128)
# A peer that cannot open its sessions in this time is reported as such.
SET_UP_S = 100


def megabytes(*others):
    """Proportional set size of everything that this process has started, the browser included."""
    total = 0
    for process in (*psutil.Process().children(recursive=True), *map(psutil.Process, others)):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def rounds_for(run, count):
    return max(2, int(30 * run.effort / count**0.8))


def report(run, name, count, seconds, memory):
    run.record(f"Many sessions / {count} at once", name, count * rounds_for(run, count) / seconds, unit="tasks/s")
    run.record(f"Many sessions / memory for each of {count}", name, memory / count, unit="MB")


def in_threads(run, name, tools, url, pids=()):
    def work(tool, rounds):
        assert all(task_done(task(tool, url)) for _ in range(rounds))

    with concurrent.futures.ThreadPoolExecutor(len(tools)) as pool:
        list(pool.map(work, tools, [1] * len(tools)))
        began = time.perf_counter()
        list(pool.map(work, tools, [rounds_for(run, len(tools))] * len(tools)))
        report(run, name, len(tools), time.perf_counter() - began, megabytes(*pids))


def tabwarden(run, count, url):
    with contextlib.ExitStack() as stack:
        daemon = ours.start_daemon(stack)
        tools = [ours.WebSocket(stack, daemon, f"s{index}") for index in range(count)]
        for tool in tools:
            tool.open("about:blank")
        in_threads(run, "tabwarden", tools, url)
        if count == COUNTS[-1]:
            time.sleep(14)
            processes = [own := psutil.Process(daemon.process.pid), *own.children(recursive=True)]
            for process in processes:
                process.cpu_percent()
            time.sleep(5)
            used = [process.cpu_percent() for process in processes if process.is_running()]
            run.record(f"Many sessions / {count} idle: the daemon", "tabwarden", used[0], unit="% of a core")
            run.record(
                f"Many sessions / {count} idle: browser and driver", "tabwarden", sum(used[1:]), unit="% of a core"
            )


def agent(run, count, url):
    with contextlib.ExitStack() as stack:
        chrome, tools, began = stack.enter_context(OutsideChrome()), [], time.monotonic()
        while len(tools) < count:
            if time.monotonic() - began > SET_UP_S * len(tools) / count + 15:
                return run.fail(
                    f"Many sessions / {count} at once",
                    "agent-browser",
                    f"{len(tools)} opened in {time.monotonic() - began:.0f} s",
                )
            tools.append(agent_browser.Socket(stack, chrome))
        in_threads(run, "agent-browser", tools, url, [tool.pid for tool in tools])


async def playwright(run, count, url):
    def locate(page, tree, role, name):
        return page.locator("aria-ref=" + find_ref(playwright_library.Library.REF, tree, role, name))

    async def work(page, rounds):
        for _ in range(rounds):
            await page.goto(url)
            tree = await page.aria_snapshot(mode="ai")
            for label, answer in zip(FIELDS, ANSWERS, strict=True):
                await locate(page, tree, "textbox", label).fill(answer)
            await locate(page, tree, "button", "Send").click()
            assert task_done(await page.aria_snapshot(mode="ai"))

    async with async_playwright() as library:
        # Pages of one context share their cookies, as sessions do.
        context = await (await library.chromium.launch(**playwright_library.launch_options())).new_context()
        context.set_default_timeout(120_000)
        pages = [await context.new_page() for _ in range(count)]
        await asyncio.gather(*(work(page, 1) for page in pages))
        began = time.perf_counter()
        await asyncio.gather(*(work(page, rounds_for(run, count)) for page in pages))
        report(run, "Playwright", count, time.perf_counter() - began, megabytes())


def measure(run):
    url = run.site.raw(FORM)
    for count in COUNTS:
        tabwarden(run, count, url)
        for name, peer in (("agent-browser", agent), ("Playwright", lambda *args: asyncio.run(playwright(*args)))):
            try:
                peer(run, count, url)
            except Exception as error:
                run.fail(f"Many sessions / {count} at once", name, f"failed: {type(error).__name__}")

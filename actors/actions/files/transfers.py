"""The actions `upload`, `download` and `save_as_pdf`."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import cast

from ....protocol import limits
from ....protocol.catalogue.files import Download, Downloaded, SaveAsPdf, Saved, Upload, Uploaded
from ....protocol.catalogue.input import Click
from ....protocol.catalogue.results import DownloadInfo
from ....protocol.faults import DownloadFailed, ElementActionFailed, Fault
from ...core.future import in_thread, sleep
from ...page_script import calls
from ...services import artifacts
from ...session.context import SessionContext, in_session, on_page
from ...tab.context import Needs, TabContext, ref_number
from ...tab.kept_download import KeptDownload
from ..input.pointer import click
from ..read.observe import on_input
from . import paths


@on_input(Upload)
def upload(page: TabContext, args: Upload) -> Uploaded:
    given = paths.readable(page, args.files)
    found = page.read(args.selector, calls.file_input, len(given))
    element, capabilities = found["element"], page.tab.capabilities
    names = [path.name for path in given]
    got = [names]

    def give() -> None:
        if found["chooser"]:
            got.append(capabilities.choose_files(lambda: click(page, Click(element["ref"])), given, page.budget))
        else:
            key = secrets.token_hex(8)
            page.call(page.locate(element["ref"])[0], calls.offer(ref_number(element["ref"]), key))
            got.append(capabilities.set_files(key, given, page.budget))

    page.act(give)
    if got[-1] != names:
        raise ElementActionFailed(f"The input holds {got[-1]} instead.", element=element, files=got[-1])
    return {"element": element, "files": names}


def _collect(page: TabContext, is_meant: Callable[[KeptDownload], object]) -> DownloadInfo:
    window = page.budget.less(limits.GIVE_UP_EARLY_MS)
    while (download := next(filter(is_meant, page.state.downloads), None)) is None:
        if window.reason:
            page.budget.check()
            dropped = _take_dropped(page)
            cause = " The page began more than a session keeps unasked, and those were cancelled." if dropped else ""
            raise DownloadFailed(f"No download began in time.{cause}", **dropped)
        sleep(5, page.budget)
    download.transfer.asked = True
    if not download.wait_done(window):
        page.budget.check()
        raise DownloadFailed("The download is still running. `download` without arguments waits for it again.")
    if download in page.state.downloads:
        page.state.downloads.remove(download)
    return download.result()


def _take_dropped(page: TabContext) -> dict[str, int]:
    dropped = page.state.ledgers.downloads.take_dropped()
    return {"dropped": dropped} if dropped else {}


def next_download(page: TabContext) -> DownloadInfo:
    """Wait for the download that a navigation has turned into, which is the newest that the action has seen begin."""
    return _collect(page, lambda each: "download" in page.effects and each is page.state.downloads[-1])


@in_session(Download)
def download(session: SessionContext, args: Download) -> Downloaded:
    opens = args.url is not None and args.tab_id is None and session.tabs.all_tabs().current is None
    tab = session.acquire() if opens else session.tab(args.tab_id)
    return session.on_tab(tab, lambda page: _download(page, args), Needs.DOCUMENT)


def _download(page: TabContext, args: Download) -> Downloaded:
    page.tab.capabilities.watch_downloads(page.budget)
    earlier, url = list(page.state.downloads) if args.url or args.selector else [], ""
    if args.selector is not None:
        click(page, Click(args.selector))
    elif args.in_page:
        page.call(page.frame, calls.save_url(args.url or ""))
    elif args.url is not None:
        url = page.tab.capabilities.download(args.url, page.budget)
    # The page may be saving other files meanwhile.
    info = _collect(
        page, lambda each: each not in earlier and (not url or url.startswith(each.transfer.url.partition("#")[0]))
    )
    page.effects.pop("download", None)
    page.effects.pop("navigation", None)
    if args.path is not None:
        source, wanted = Path(info["path"]), paths.callers_path(page, args.path)
        # A file among the user's own downloads stays there too.
        keep = not source.is_relative_to(artifacts.artifact(page.state.env.settings, "", "").parent.parent)

        def move() -> Path:
            bring = artifacts.copy_new if keep else artifacts.move_new
            return bring(source, wanted / source.name if wanted.is_dir() else wanted)

        try:
            with paths.writing(wanted):
                info["path"] = str(in_thread(move, page.budget))
        except Fault as fault:
            raise type(fault)(
                f"{fault.message} The download is at {source}.", **fault.details, path=str(source)
            ) from None
    return cast(Downloaded, {**info, **_take_dropped(page)})


@on_page(SaveAsPdf)
def save_as_pdf(page: TabContext, args: SaveAsPdf) -> Saved:
    name = (page.look(calls.page_info())["title"] or "page") + ".pdf"
    path = args.path or str(artifacts.artifact(page.state.env.settings, page.job.command.request.session, name))
    data = page.tab.capabilities.pdf(args, page.budget)
    return {"path": paths.save(page, data, path), "size": len(data)}

"""The actions `upload`, `download` and `save_as_pdf`."""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import cast

from ....protocol import limits
from ....protocol.budget import Interrupted
from ....protocol.catalogue.files import Download, Downloaded, SaveAsPdf, Saved, Upload, Uploaded
from ....protocol.catalogue.input import Click
from ....protocol.catalogue.results import DownloadInfo
from ....protocol.faults import DownloadFailed, ElementActionFailed, Fault
from ...core.future import in_thread, sleep
from ...drivers.capabilities import NoFileChooser
from ...drivers.interface import DocumentGone, TabDriver, TabEvent
from ...page_script import calls
from ...services import artifacts
from ...session.context import SessionContext, in_session, on_page
from ...tab.context import Needs, TabContext, ref_number
from ...tab.kept_download import KeptDownload
from ..input.pointer import click
from ..read.observe import on_input
from . import paths
from .drop import drop_files

_POPUP_ANSWERS_MS = 200
_TAKES_NO_FILES = "It is not a file input. It was clicked, and no file chooser opened. It took no dropped files either."


@on_input(Upload)
def upload(page: TabContext, args: Upload) -> Uploaded:
    given = paths.readable(page, args.files)
    found = page.read(args.selector, calls.file_input, len(given))
    element, capabilities = found["element"], page.tab.capabilities
    names = [path.name for path in given]
    got = [names]

    def give() -> None:
        if found["chooser"]:
            try:
                got.append(capabilities.choose_files(lambda: click(page, Click(element["ref"])), given, page.budget))
            except NoFileChooser:
                if not (given and drop_files(page, element["ref"], given)):
                    raise ElementActionFailed(_TAKES_NO_FILES, element=element) from None
        else:
            key = secrets.token_hex(8)
            page.call(page.locate(element["ref"])[0], calls.offer(ref_number(element["ref"]), key))
            got.append(capabilities.set_files(key, given, page.budget))

    page.act(give)
    page.effects.pop("fileChooser", None)
    if got[-1] != names:
        raise ElementActionFailed(f"The input holds {got[-1]} instead.", element=element, files=got[-1])
    return {"element": element, "files": names}


def _collect(
    page: TabContext, is_meant: Callable[[KeptDownload], object], meanwhile: Callable[[], object] = lambda: None
) -> DownloadInfo:
    window = page.budget.less(limits.GIVE_UP_EARLY_MS)
    while (download := next(filter(is_meant, page.state.downloads), None)) is None:
        if window.reason:
            page.budget.check()
            dropped = _take_dropped(page)
            cause = " The page began more than a session keeps unasked, and those were cancelled." if dropped else ""
            raise DownloadFailed(f"No download began in time.{cause}", **dropped)
        meanwhile()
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


def _save_shown_file(page: TabContext, popups: list[TabDriver]) -> None:
    """If a new tab shows a file, download that and close the tab. It came too early to be made a download."""
    for popup in list(popups):
        main = popup.main
        if popup.closed or main.navigating or not main.url.startswith(("http", "blob:")):
            continue
        shows_file = False
        with contextlib.suppress(DocumentGone, Interrupted, Fault):
            shows_file = popup.run_call(main, calls.shows_file(), page.budget.within(_POPUP_ANSWERS_MS))
            popups.remove(popup)
        if shows_file:
            if main.url.startswith("blob:"):
                page.call(page.frame, calls.save_url(main.url))
            else:
                page.tab.capabilities.download(main.url, page.budget)
            popup.close(ask=False)


def _download_by_click(page: TabContext, selector: str) -> DownloadInfo:
    earlier = list(page.state.downloads)
    popups: list[TabDriver] = []

    def note(event: TabEvent, detail: TabDriver) -> None:
        if event is TabEvent.POPUP:
            popups.append(detail)

    page.tab.listeners.append(note)
    try:
        with page.tab.capabilities.saving_files():
            click(page, Click(selector))
            return _collect(page, lambda each: each not in earlier, lambda: _save_shown_file(page, popups))
    finally:
        page.tab.listeners.remove(note)


def _download_by_url(page: TabContext, args: Download) -> DownloadInfo:
    earlier, url = list(page.state.downloads) if args.url else [], ""
    if args.in_page:
        page.call(page.frame, calls.save_url(args.url or ""))
    elif args.url is not None:
        url = page.tab.capabilities.download(args.url, page.budget)
    # The page may be saving other files meanwhile.
    return _collect(
        page, lambda each: each not in earlier and (not url or url.startswith(each.transfer.url.partition("#")[0]))
    )


def _download(page: TabContext, args: Download) -> Downloaded:
    page.tab.capabilities.watch_downloads(page.budget)
    info = _download_by_click(page, args.selector) if args.selector else _download_by_url(page, args)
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
    page.state.guard.require_plain_urls()
    name = (page.state.ledgers.secrets.hide(page.look(calls.page_info())["title"]) or "page") + ".pdf"
    path = args.path or str(artifacts.artifact(page.state.env.settings, page.job.command.request.session, name))
    with page.state.guard.covered(page.budget):
        data = page.tab.capabilities.pdf(args, page.budget)
    return {"path": paths.save(page, data, path), "size": len(data)}

"""`upload`, `download` and `save_as_pdf`."""

from __future__ import annotations

import secrets
from pathlib import Path
from typing import cast

from ...protocol import limits
from ...protocol.catalogue.files import Download, Downloaded, SaveAsPdf, Saved, Upload, Uploaded
from ...protocol.catalogue.input import Click
from ...protocol.catalogue.results import DownloadInfo
from ...protocol.faults import DownloadFailed, ElementActionFailed
from .. import storage
from ..future import sleep
from . import files
from .page import Needs, Page
from .pointer import click
from .scope import Scope, in_session, on_page


@on_page(Upload)
def upload(page: Page, args: Upload) -> Uploaded:
    paths = files.readable(page, args.files)
    found = page.read(args.selector, "fileInput", len(paths))
    element, facilities = found["element"], page.tab.facilities
    names = [path.name for path in paths]
    got = [names]

    def give() -> None:
        if found["chooser"]:
            got.append(facilities.choose_files(lambda: click(page, Click(element["ref"])), paths, page.budget))
        else:
            key = secrets.token_hex(8)
            frame, number = page.locate(element["ref"])
            page.call(frame, "offer", number, key)
            got.append(facilities.set_files(key, paths, page.budget))

    page.act(give)
    if got[-1] != names:
        raise ElementActionFailed(f"The input holds {got[-1]} instead.", element=element, files=got[-1])
    return {"element": element, "files": names}


def next_download(page: Page, skip: int = 0) -> DownloadInfo:
    """Wait for the tab's oldest download that no result has reported, after the first `skip`."""
    held, window = page.state.held, page.budget.less(limits.GIVE_UP_EARLY_MS)
    while len(held.downloads) <= skip:
        if window.reason:
            page.budget.check()
            raise DownloadFailed("No download began in time.")
        sleep(5, page.budget)
    download = held.downloads[skip]
    if not download.comes_within(window):
        page.budget.check()
        raise DownloadFailed("The download is still running. `download` without arguments waits for it again.")
    held.downloads.remove(download)
    return download.result()


@in_session(Download)
def download(scope: Scope, args: Download) -> Downloaded:
    opens = args.url is not None and args.tab_id is None and scope.session.current is None
    tab = scope.acquire() if opens else scope.tab(args.tab_id)
    return scope.on_tab(tab, lambda page: _download(page, args), Needs.DOCUMENT)


def _download(page: Page, args: Download) -> Downloaded:
    page.tab.facilities.watch_downloads(page.budget)
    earlier = len(page.state.held.downloads) if args.url or args.selector else 0
    if args.selector is not None:
        click(page, Click(args.selector))
    elif args.in_page:
        page.call(page.frame, "saveUrl", args.url)
    elif args.url is not None:
        page.tab.facilities.download(args.url, page.budget)
    info = next_download(page, earlier)
    page.effects.pop("download", None)
    page.effects.pop("navigation", None)
    if args.path is not None:
        source, wanted = Path(info["path"]), files.callers_path(page, args.path)
        # A file among the user's own downloads stays there too.
        keep = not source.is_relative_to(storage.artifact(page.state.env.settings, "", "").parent.parent)

        def move() -> Path:
            return storage.move_new(source, wanted / source.name if wanted.is_dir() else wanted, keep=keep)

        info["path"] = str(files.on_disk(move, "path", page.budget))
    return cast(Downloaded, info)


@on_page(SaveAsPdf)
def save_as_pdf(page: Page, args: SaveAsPdf) -> Saved:
    name = (page.read(None, "pageInfo")["title"] or "page") + ".pdf"
    path = args.path or str(storage.artifact(page.state.env.settings, page.job.command.request.session, name))
    data = page.tab.facilities.pdf(args, page.budget)
    return {"path": files.save(page, data, path), "size": len(data)}

"""The action `screenshot`."""

from __future__ import annotations

import base64
import math
import struct

from ....protocol.budget import Budget
from ....protocol.catalogue.files import Area, Picture, Screenshot
from ....protocol.catalogue.read import Snapshot
from ....protocol.faults import FrameUnavailable, InvalidArgs, ResultTooLarge
from ...core.pacing import from_base64
from ...drivers.interface import DocumentGone, Frame
from ...page_script import calls
from ...page_script.calls import Target
from ...session.context import on_page
from ...tab.context import TabContext
from ..frames import in_viewport
from ..read.tree import read_frames, snapshot_reader, without_anchor
from . import paths, picture_setup

# Past this, Chrome runs out of memory or draws nothing.
_MAX_PIXELS = 120_000_000
_MAX_SIDE = 65_000

# Left, top, right and bottom in the tab's viewport.
Box = tuple[float, float, float, float]


def _element_box(page: TabContext, selector: str) -> Box:
    points = page.read(selector, calls.corners_of)
    points = in_viewport(page, page.locate(selector)[0], points)
    xs, ys = [point["x"] for point in points], [point["y"] for point in points]
    return math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys))


def _clip_box(page: TabContext, clip: Area) -> Box:
    """The part of an area that is in the viewport."""
    view = _view(page)
    if clip.x + 1 > view["width"] or clip.y + 1 > view["height"]:
        raise InvalidArgs(f"`clip` is outside the {view['width']} by {view['height']} viewport.", field="args.clip")
    return clip.x, clip.y, min(clip.x + clip.width, view["width"]), min(clip.y + clip.height, view["height"])


def _view(page: TabContext) -> calls.Viewport:
    return page.retry_until_deadline(lambda budget: page.call(page.tab.main, calls.viewport_info(), budget=budget))


def _leaves(box: Box, view: calls.Viewport) -> bool:
    left, top, right, bottom = box
    return left < 0 or top < 0 or right > view["width"] or bottom > view["height"]


def _size_of(head: bytes) -> tuple[int, int]:
    """Width and height, from the start of a PNG or JPEG."""
    if head.startswith(b"\x89PNG"):
        return struct.unpack("!II", head[16:24])
    at = 2
    while head[at + 1] not in (0xC0, 0xC2):
        at += 2 + int.from_bytes(head[at + 2 : at + 4])
    return struct.unpack("!HH", head[at + 5 : at + 9])[::-1]


@on_page(Screenshot)
def screenshot(page: TabContext, args: Screenshot) -> Picture:
    # A page that navigates meanwhile gives no picture, so the next one is taken.
    return page.retry_until_deadline(lambda _budget: _attempt(page, args), args.selector)


def _attempt(page: TabContext, args: Screenshot) -> Picture:
    if args.clip:
        return _take(page, args, _clip_box(page, args.clip))
    box = _element_box(page, args.selector) if args.selector else None
    if picture_setup.may_be_blank(page) and (args.full_page or (box and _leaves(box, _view(page)))):
        with picture_setup.whole_page_in_view(page, _MAX_SIDE):
            return _take(page, args, _element_box(page, args.selector) if args.selector else None)
    return _take(page, args, box)


def _take(page: TabContext, args: Screenshot, box: Box | None) -> Picture:
    if not args.annotate:
        return _capture(page, args, box)
    controls = snapshot_reader(page, Snapshot(interactive=True, viewport=not args.full_page), {})
    annotated: list[Frame] = []

    def reader(frame: Frame, target: Target | None, depth: int, budget: Budget) -> calls.Text:
        read = controls(frame, target, depth, budget)
        annotated.append(frame)
        page.call(frame, calls.annotate(), budget=budget)
        return read

    try:
        tree = without_anchor(read_frames(page, args.selector, reader)["text"])[0]
        if len(annotated) > 1:
            page.call(annotated[-1], calls.drawn())
        return _capture(page, args, box) | {"tree": page.state.pager.first(tree, Snapshot().max_chars)[0]}
    finally:
        for frame in annotated:
            page.tab.post_call(frame, calls.remove_annotations())


def _capture(page: TabContext, args: Screenshot, box: Box | None) -> Picture:
    with page.state.guard.covered(page.budget):
        return _capture_as_is(page, args, box)


def _capture_as_is(page: TabContext, args: Screenshot, box: Box | None) -> Picture:
    if picture_setup.may_be_blank(page):
        picture_setup.let_frames_draw(page)
    view = _view(page)
    clip: dict[str, float] | None = None
    # To draw beyond the viewport, Chrome resizes the page, and frames may be blank. So it is asked only if need be.
    beyond = False
    if args.full_page:
        clip = {"x": 0, "y": 0, "width": view["pageWidth"], "height": view["pageHeight"]}
        beyond = _leaves((0, 0, view["pageWidth"], view["pageHeight"]), view)
    elif box is not None:
        left, top, right, bottom = box
        clip = {"x": left + view["x"], "y": top + view["y"], "width": right - left, "height": bottom - top}
        beyond = _leaves(box, view)
    area = clip or {"x": view["x"], "y": view["y"], "width": view["width"], "height": view["height"]}
    scale = min(view["scale"], (args.max_side or math.inf) / max(area["width"], area["height"]))
    if scale < view["scale"]:
        clip = area | {"scale": scale / view["scale"]}
    if clip is not None:
        sides = clip["width"] * scale, clip["height"] * scale
        if sides[0] * sides[1] > _MAX_PIXELS or max(sides) > _MAX_SIDE:
            raise ResultTooLarge(
                f"The picture would be {sides[0]:.0f} by {sides[1]:.0f} pixels. Scroll, and take it in parts."
            )
    main, document = page.tab.main, page.tab.main.document
    try:
        data = page.tab.screenshot(args.image_format, args.quality, clip, beyond, page.budget)
    except FrameUnavailable:
        if main.navigating or main.document != document:
            raise DocumentGone from None
        raise
    width, height = _size_of(base64.b64decode(data[:8192]))
    size = len(data) * 3 // 4 - data[-2:].count("=")
    picture: Picture = {
        "format": args.image_format,
        "width": width,
        "height": height,
        "scale": scale,
        "size": size,
    }
    if args.path is None:
        picture["data"] = data
    else:
        picture["path"] = paths.save(page, from_base64(data), args.path)
    return picture

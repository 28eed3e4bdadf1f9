"""Makes a WebM of a recording's pictures. It needs the extra `video`."""

from __future__ import annotations

import io
from fractions import Fraction
from pathlib import Path

import av

from ...protocol.faults import InvalidArgs
from .plan import Folder, read_recording


def _frame(path: Path) -> av.VideoFrame:
    try:
        with av.open(io.BytesIO(path.read_bytes()), "r", format="mjpeg") as picture:
            return next(picture.decode(video=0))
    except (OSError, av.FFmpegError, StopIteration):
        raise InvalidArgs(f"The picture {path} is missing or damaged.") from None


def as_video(folder: Folder) -> bytes:
    """Return a video that shows each step's picture for a second, at the size of the first."""
    paths = [Path(folder, step["picture"]) for step in read_recording(folder).steps if "picture" in step]
    if not paths:
        raise InvalidArgs("The recording has no picture.")
    data, first = io.BytesIO(), _frame(paths[0])
    with av.open(data, "w", format="webm") as video:
        quality = {"crf": "10", "b": "2M"}
        stream = video.add_stream("libvpx", rate=1, options=quality, width=first.width, height=first.height)
        for second, path in enumerate(paths):
            frame = _frame(path).reformat(first.width, first.height, "yuv420p")
            frame.pts, frame.time_base = second, Fraction(1)
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return data.getvalue()

"""Single frames of an MP4 video, through PyAV. Only the stretch from a frame's keyframe to it is decoded."""

import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from data_shards.errors import DataError
from data_shards.sources.archives import Place, kept_open, on_disk, seekable
from data_shards.sources.captures.records import Packed, check_count
from data_shards.sources.parsing import check_pixels, parsing


def video_frames(path: Place) -> list[Packed]:
    return [Packed(path, f"frame {n}", partial(_read, path, n)) for n in range(len(_video(path).times))]


def _read(path: Place, number: int) -> np.ndarray:
    return _video(path).read(number)


def _video(path: Place) -> "_Video":
    with parsing(path):
        return kept_open(_Video, path, on_disk(path))


@contextmanager
def _decoding(path: Place) -> Iterator[None]:
    import av

    try:
        yield
    except av.FFmpegError as error:
        raise DataError(f"{path} is cut short, or is not an MP4 video: {error.strerror}") from error


class _Video:
    def __init__(self, path: Place) -> None:
        import av

        self._path, self._lock = path, threading.Lock()
        with _decoding(path):
            # With the format fixed, a playlist in disguise opens nothing. An edit list would hide a first frame.
            self._file = av.open(seekable(path), "r", "mp4", {"ignore_editlist": "1"})
            self._stream = self._file.streams.video[0]
            check_pixels(self._stream.cctx.width * self._stream.cctx.height, path)
            check_count(self._stream.frames, path)
            self._stream.cctx.thread_type = "AUTO"
            packets = sorted((p.pts, p.is_keyframe) for p in self._file.demux(self._stream) if p.pts is not None)
        self.times = [time for time, _ in packets]
        self._keyframes = [0] + [number for number, (_, is_key) in enumerate(packets) if is_key]
        self._decoded: Iterator[Any] = iter(())
        self._next = len(packets)  # the number that `_decoded` yields next
        self._wanted: dict[int, Any] = {}  # by time; threads ask out of order, so passing frames are kept for them

    def read(self, number: int) -> np.ndarray:
        self._wanted.setdefault(time := self.times[number], None)
        with self._lock, _decoding(self._path):
            frame = self._wanted.pop(time, None) or self._decode(number)
            return frame.to_ndarray(format="rgb24")

    def _decode(self, number: int) -> Any:
        place = bisect_right(self._keyframes, number) - 1
        if self._keyframes[place] <= self._next <= number and (frame := self._advance(number)):
            return frame
        # A seek goes by decoding order, and so may land too late. An earlier keyframe then serves.
        for start in (self._keyframes[place], self._keyframes[max(place - 2, 0)]):
            self._file.seek(self.times[start], stream=self._stream)
            self._decoded = self._file.decode(self._stream)
            if frame := self._advance(number):
                return frame
        raise DataError(f"{self._path} is damaged: frame {number} cannot be decoded")

    def _advance(self, number: int) -> Any:
        self._next = len(self.times)
        for frame in self._decoded:
            if frame.pts == self.times[number]:
                self._next = number + 1
                return frame
            if frame.pts > self.times[number]:
                break
            if frame.pts in self._wanted:
                self._wanted[frame.pts] = frame
        return None

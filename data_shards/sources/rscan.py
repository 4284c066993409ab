"""3RScan: a `sequence` folder, or the `sequence.zip` that it is extracted from."""

import zipfile
from pathlib import Path

import numpy as np

from data_shards.errors import DataError
from data_shards.io.images import decode_color, decode_depth
from data_shards.sources.parsing import parsing, read_bytes

_MAX_MEMBER = 64 << 20  # bytes; a frame has well under one million


class Frames:
    """The images of one scan."""

    def __init__(self, place: Path) -> None:
        self.place, self._archive, self._members = place, None, {}
        if not place.is_dir():
            with parsing(place):
                self._archive = zipfile.ZipFile(place)
            self._members = {member.filename.rpartition("/")[2]: member for member in self._archive.infolist()}
        self.depth_scale = 1000.0
        if "_info.txt" in self._members or (place / "_info.txt").is_file():
            with parsing(place / "_info.txt"):
                for line in self._read("_info.txt").decode("utf-8-sig").splitlines():
                    key, _, value = line.partition("=")
                    if key.strip() == "m_depthShift":
                        self.depth_scale = float(value)
                if not 0 < self.depth_scale < np.inf:
                    raise ValueError(f"m_depthShift is {self.depth_scale}")

    def color(self, path: Path) -> np.ndarray:
        return decode_color(self._read(path.name), str(self.place / path.name))

    def depth(self, path: Path) -> np.ndarray:
        return decode_depth(self._read(path.name), str(self.place / path.name))

    def _read(self, name: str) -> bytes:
        if self._archive is None:
            return read_bytes(self.place / name)
        if name not in self._members:
            raise DataError(f"{self.place} has no {name}")
        with parsing(self.place / name):
            if self._members[name].file_size > _MAX_MEMBER:
                raise ValueError(f"it unpacks to over {_MAX_MEMBER >> 20} MB")
            return self._archive.read(self._members[name])


def locate(images: list[Path]) -> Path | None:
    """Return the scan's extracted folder if it is whole, else its archive, else whatever there is."""
    folder = images[0].parent
    archive = folder.with_name("sequence.zip")
    if archive.is_file() and not all(path.is_file() for path in images):
        return archive
    return folder if folder.is_dir() else None

"""Files inside a zip archive, with as much of `Path` as the readers of captures use. Nothing is extracted to stay."""

import fnmatch
import os
import posixpath
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, Any

from data_shards.errors import DataError

MAX_MEMBERS, MAX_MEMBER_BYTES = 1_000_000, 512 << 20
_MAX_GROWTH = 20  # A larger member is a video, which hardly compresses.


def kept_open[T](opener: Callable[[Any], T], place: Any, *files: Path) -> T:
    """Return `opener(place)`, which is kept for later calls in this process until one of `files` changes."""
    return _open(opener, place, os.getpid(), *((state.st_size, state.st_mtime_ns) for state in map(Path.stat, files)))


@lru_cache(maxsize=8)
def _open(opener: Callable[[Any], Any], place: Any, *identity: object) -> Any:
    return opener(place)


class _Archive:
    def __init__(self, path: Path) -> None:
        try:
            self.zip = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise DataError(f"{path} is cut short, or is not a zip archive: {error}") from error
        if len(members := self.zip.infolist()) > MAX_MEMBERS:
            raise DataError(f"{path} holds {len(members)} files, over the limit of {MAX_MEMBERS}")
        self.files = {_plain(member.filename): member for member in members if not member.is_dir()}
        self.folders = defaultdict[str, set[str]](set, {"": set()})
        for name in self.files:
            while name and name not in self.folders[parent := name.rpartition("/")[0]]:
                self.folders[parent].add(name)
                name = parent


def _plain(name: str) -> str:
    return posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/")


@dataclass(frozen=True, order=True)
class Member:
    archive: Path
    at: str = ""  # its path inside the archive; "" is the archive's top folder

    def __str__(self) -> str:
        return str(self.archive / self.at)

    def __truediv__(self, name: str) -> "Member":
        return replace(self, at=_plain(f"{self.at}/{name}"))

    @property
    def name(self) -> str:
        return self.at.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @property
    def parent(self) -> "Member":
        return self / ".."

    @property
    def _content(self) -> _Archive:
        return kept_open(_Archive, self.archive, self.archive)

    def with_name(self, name: str) -> "Member":
        return self.parent / name

    def is_file(self) -> bool:
        return self.at in self._content.files

    def is_dir(self) -> bool:
        return self.at in self._content.folders

    def iterdir(self) -> Iterator["Member"]:
        if not self.is_dir():
            raise FileNotFoundError
        return (replace(self, at=name) for name in sorted(self._content.folders[self.at]))

    def glob(self, pattern: str) -> list["Member"]:
        """Only the last part of `pattern` may hold wildcards."""
        folder = (wanted := self / pattern).parent
        return [item for item in folder.iterdir() if fnmatch.fnmatch(item.name, wanted.name)] if folder.is_dir() else []

    def open(self, mode: str = "rb") -> IO[bytes]:
        if (member := self._content.files.get(self.at)) is None:
            raise FileNotFoundError
        if member.file_size > max(MAX_MEMBER_BYTES, _MAX_GROWTH * member.compress_size):
            raise DataError(f"{self} would unpack to {member.file_size >> 20} MB, which no recording does")
        return self._content.zip.open(member)

    def read_bytes(self) -> bytes:
        with self.open() as file:
            if self._content.files[self.at].file_size > MAX_MEMBER_BYTES:
                raise DataError(f"{self} is over the limit of {MAX_MEMBER_BYTES >> 20} MB")
            return file.read()


type Place = Path | Member


def on_disk(place: Place) -> Path:
    """Return the file that holds `place`: itself, or its archive."""
    return place.archive if isinstance(place, Member) else place


def seekable(place: Place) -> IO[bytes]:
    """Open a file for random access. A zip's member cannot seek quickly, so it is copied to a nameless file."""
    if isinstance(place, Path):
        return place.open("rb")
    with place.open() as source:
        shutil.copyfileobj(source, copy := tempfile.TemporaryFile(), 1 << 20)  # noqa: SIM115 (the caller closes it)
    copy.seek(0)
    return copy

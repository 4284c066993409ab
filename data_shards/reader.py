"""Reads just the frames that are asked for, by byte range, from disk or any fsspec URL."""

import json
import tarfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import fsspec
import numpy as np

from data_shards import layout
from data_shards.errors import DataError
from data_shards.layout import IndexEntry, Members, Span
from data_shards.scan import Scan
from data_shards.versioned import parse_versioned


@contextmanager
def _reading(url: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise DataError(f"{url} is missing") from error
    except Exception as error:  # Each filesystem has errors of its own.
        raise DataError(f"cannot read {url}: {error}") from error


def _read_spans(url: str, spans: Sequence[Span]) -> list[Members]:
    """Fetch samples, concurrently where the filesystem can, and check each against its checksum."""
    with _reading(url):
        fs, path = fsspec.url_to_fs(url)  # fsspec keeps one filesystem for each process, so this is fork-safe.
        starts, ends = [span.offset for span in spans], [span.offset + span.length for span in spans]
        contents = fs.cat_ranges([path] * len(spans), starts, ends)
        for content in contents:
            if isinstance(content, Exception):
                raise content
    samples = []
    for span, content in zip(spans, contents, strict=True):
        if len(content) != span.length:
            raise DataError(f"{url} is cut short: it ends before byte {span.offset + span.length}")
        try:
            members = layout.unpack(content)
        except tarfile.TarError:
            members = {}
        if not members or layout.checksum(members) != span.crc32:
            raise DataError(f"{url} is damaged: the sample at byte {span.offset} fails its checksum")
        samples.append(members)
    return samples


@dataclass
class StoredScan:
    """A scan's objects, and where its frames lie."""

    id: str
    boxes: np.ndarray  # (objects, 9)
    labels: list[str]
    source_to_world: np.ndarray
    shard: str  # URL
    frames: list[Span]

    def read(self, frames: Iterable[int]) -> Scan:
        """Return the scan with only these frames."""
        samples = _read_spans(self.shard, [self.frames[number] for number in frames])
        decoded = [layout.decode_frame(members, f"a frame of {self.id} in {self.shard}") for members in samples]
        return Scan(self.id, decoded, self.boxes, self.labels, self.source_to_world)


class ShardSet:
    """A folder that `write_shards` finished. Cheap to send to another process."""

    def __init__(self, url: str) -> None:
        with _reading(url):
            fs, root = fsspec.url_to_fs(url)
            # Absolute, because workers may stand in another directory.
            self.url = (url if "://" in url else root).rstrip("/")
            exists, finished = fs.exists(root), fs.exists(f"{root}/{layout.MANIFEST}")
        if not exists:
            raise DataError(f"{url} does not exist")
        if not finished:
            raise DataError(f"{url} has no {layout.MANIFEST}: it is not a folder that `bip3d shard` finished writing")
        path = f"{self.url}/{layout.MANIFEST}"
        manifest = parse_versioned(self._read(layout.MANIFEST), path, layout.FORMAT, layout.VERSION)
        try:
            self.classes: list[str] = manifest["classes"]
            self.fingerprint = f"{manifest['index_crc32']:08x}"  # The index holds checksums of all else.
            self._shards = [(f"{self.url}/{shard['name']}", shard["bytes"]) for shard in manifest["shards"]]
        except (KeyError, TypeError, ValueError) as error:
            raise DataError(f"{path} is damaged: {error!r}") from error
        index = self._read(layout.INDEX)
        if zlib.crc32(index) != manifest["index_crc32"]:
            raise DataError(f"{self.url}/{layout.INDEX} is damaged: it fails its checksum")
        self.index = [IndexEntry(**entry | {"record": Span(*entry["record"])}) for entry in json.loads(index)]

    def __len__(self) -> int:
        return len(self.index)

    def scan(self, number: int) -> StoredScan:
        entry = self.index[number]
        shard = self._shards[entry.shard][0]
        record = json.loads(_read_spans(shard, [entry.record])[0][layout.RECORD])
        boxes, spans = np.array(record["boxes"], float).reshape(-1, 9), [Span(*span) for span in record["frames"]]
        return StoredScan(entry.id, boxes, record["labels"], np.array(record["source_to_world"]), shard, spans)

    def check_files(self) -> None:
        """Raise unless every shard is there at its full size. Reads none of them."""
        for url, expected in self._shards:
            with _reading(url):
                fs, path = fsspec.url_to_fs(url)
                size = fs.size(path)
            if size != expected:
                raise DataError(f"{url} has {size} bytes, but {layout.MANIFEST} says {expected}")

    def _read(self, name: str) -> bytes:
        with _reading(f"{self.url}/{name}"):
            fs, path = fsspec.url_to_fs(f"{self.url}/{name}")
            return fs.cat_file(path)

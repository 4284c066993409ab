"""Writes a source as WebDataset shards, with an index and a manifest."""

import os
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import fsspec
from tqdm import tqdm
from webdataset import TarWriter

from data_shards import layout
from data_shards.errors import DataError
from data_shards.frames import shrunk, upright
from data_shards.layout import IndexEntry, Members, Span
from data_shards.scan import Scan, Source

_MAX_THREADS = 8  # each holds one decoded scan


@dataclass
class Summary:
    scans: int = 0
    frames: int = 0
    boxes: int = 0
    dropped: dict[str, str] = field(default_factory=dict)  # scan or frame → why


def write_shards(source: Source, url: str, shard_bytes: int = 1 << 30, description: str = "Sharding") -> Summary:
    """Write to a new or empty folder. The manifest comes last, and a failure removes what was written."""
    fs, root = fsspec.url_to_fs(url)
    if not source.scans:
        raise DataError(f"there are no scans to write to {url}: " + "; ".join(map(": ".join, source.dropped.items())))
    if fs.exists(root) and fs.ls(root):
        raise DataError(f"{url} already exists and is not empty; choose another place, or remove it")
    fs.makedirs(root, exist_ok=True)
    writer = _Writer(fs, root, shard_bytes, set(source.classes), Summary(dropped=dict(source.dropped)))
    try:
        with writer.open_files:
            for scan, frames in tqdm(_encoded(source), description, len(source.scans), unit="scan", mininterval=1):
                writer.add(scan, frames)
        writer.finish()
    except BaseException:
        for name in (layout.MANIFEST, layout.INDEX, *writer.shards):
            with suppress(OSError):
                fs.rm_file(f"{root}/{name}")
        raise
    return writer.summary


def _encoded(source: Source) -> Iterator[tuple[Scan, list[Members]]]:
    """Read and compress a few scans ahead, on threads, and yield them in order."""

    def encode(read: Callable[[], Scan]) -> tuple[Scan, list[Members]]:
        scan = read()
        return replace(scan, frames=()), [layout.encode_frame(shrunk(upright(frame))) for frame in scan.frames]

    threads = min(os.cpu_count() or 1, _MAX_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future] = deque()
        for read in source.scans:
            pending.append(pool.submit(encode, read))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


@dataclass
class _Writer:
    fs: Any
    root: str
    shard_bytes: int
    classes: set[str]
    summary: Summary
    shards: list[str] = field(default_factory=list)
    index: dict[str, IndexEntry] = field(default_factory=dict)
    open_files: ExitStack = field(default_factory=ExitStack)
    tar: Any = None

    def add(self, scan: Scan, frames: list[Members]) -> None:
        """A scan never straddles two shards."""
        if scan.id in self.index:
            raise DataError(f"two scans are called {scan.id}")
        if not frames:
            raise DataError(f"scan {scan.id} has no frames")
        if self.tar is None or self.tar.tarstream.offset >= self.shard_bytes:
            self._next_shard()
        key = f"{len(self.index):06d}"  # Not the id: a dot in a key would merge samples.
        spans = [self._write(f"{key}_{number:06d}", members) for number, members in enumerate(frames)]
        record = {name: getattr(scan, name) for name in ("id", "boxes", "labels", "source_to_world")}
        span = self._write(key, {layout.RECORD: layout.to_json(record | {"frames": spans})})
        self.index[scan.id] = IndexEntry(scan.id, len(self.shards) - 1, span, len(frames), len(scan.boxes))
        self.classes.update(scan.labels)
        self.summary.scans += 1
        self.summary.frames += len(frames)
        self.summary.boxes += len(scan.boxes)
        self.summary.dropped.update({f"{scan.id}/{name}": why for name, why in scan.dropped.items()})

    def finish(self) -> None:
        index = layout.to_json([asdict(entry) for entry in self.index.values()])
        manifest = {
            "format": layout.FORMAT,
            "version": layout.VERSION,
            "classes": sorted(self.classes),
            "index_crc32": zlib.crc32(index),
            "shards": [{"name": name, "bytes": self.fs.size(f"{self.root}/{name}")} for name in self.shards],
            **asdict(self.summary),
        }
        self.fs.pipe_file(f"{self.root}/{layout.INDEX}", index)
        self.fs.pipe_file(f"{self.root}/{layout.MANIFEST}", layout.to_json(manifest))

    def _next_shard(self) -> None:
        self.open_files.close()
        self.shards.append(f"shard-{len(self.shards):05d}.tar")
        file = self.open_files.enter_context(self.fs.open(f"{self.root}/{self.shards[-1]}", "wb"))
        self.tar = self.open_files.enter_context(TarWriter(file, encoder=False, compress=False, mtime=0))

    def _write(self, key: str, members: Members) -> Span:
        offset = self.tar.tarstream.offset
        self.tar.write({"__key__": key, **members})
        return Span(offset, self.tar.tarstream.offset - offset, layout.checksum(members))

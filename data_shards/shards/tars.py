"""Writes one shard: the unit of work of sharding, and of resuming it."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from webdataset import TarWriter

from data_shards.errors import DataError, StorageError
from data_shards.geometry import label_checks
from data_shards.geometry.frames import shrunk, upright, with_integer_depth
from data_shards.geometry.regions import regions_of
from data_shards.geometry.visibility import geometry_of, visible_boxes
from data_shards.io import storage
from data_shards.io.prefetch import prefetch
from data_shards.scan import Frame, Region, Scan, joined_names, spread
from data_shards.shards.format import (
    CAMERA,
    DESCRIPTIONS,
    RECORD,
    IndexEntry,
    Members,
    Span,
    checksum,
    encode_camera,
    encode_frame,
    encode_regions,
    to_json,
)
from data_shards.shards.reader import StoredFrames, StoredScan

RECEIPTS = "receipts"  # the folder in an unfinished set that holds a receipt for each finished shard


@dataclass
class ShardTask:
    folder: str  # URL
    name: str
    first: int  # the number of its first scan in the whole set
    scans: dict[str, Callable[[], Scan]]
    stamp: str  # a digest of its scans' annotations and files
    threads: int = 1

    @property
    def receipt_url(self) -> str:
        return f"{self.folder}/{RECEIPTS}/{self.name}.json"


@dataclass
class Receipt:
    """The record of a finished shard. It is stored until the set is sealed, so that a new run can resume."""

    name: str
    stamp: str
    bytes: int = 0
    crc32: int = 0
    index: list[dict[str, Any]] = field(default_factory=list)  # `IndexEntry` fields, without the shard number
    labels: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # damaged files, whose frames or scans are not in the shard
    label_problems: list[str] = field(default_factory=list)  # boxes that are stored, but cannot be right
    notes: list[str] = field(default_factory=list)
    labelled_by: str | None = None
    region_counts: list[int] = field(default_factory=list)  # for each entry of `index`


def write_shard(task: ShardTask) -> Receipt:
    """Write one tar, a few frames at a time. Damaged files are recorded and skipped, so one run names them all."""
    receipt, url = Receipt(task.name, task.stamp), f"{task.folder}/{task.name}"
    with (
        _writing(url) as file,
        TarWriter(_CountingFile(file, url, receipt), encoder=False, compress=False, mtime=0) as tar,
    ):
        for number, read in enumerate(task.scans.values(), task.first):
            try:
                scan = read()
            except StorageError:  # A store that is down says nothing about the scan.
                raise
            except DataError as error:
                receipt.problems.append(str(error))
            else:  # The key is a number, because a dot in an id would merge samples.
                _write_scan(scan, f"{number:06d}", tar, receipt, task.threads)
    storage.write_file(task.receipt_url, to_json(asdict(receipt)))
    return receipt


@contextmanager
def _writing(url: str) -> Iterator[BinaryIO]:
    """Open a tar for writing. If the block fails, the partial file is removed, so that it cannot keep a disk full."""
    with storage.naming(url, "write"):
        fs, path = storage.locate(url)
        file = fs.open(path, "wb")
    try:
        yield file
        with storage.naming(url, "write"):
            file.close()
    except BaseException:
        with suppress(DataError), storage.naming(url):
            file.close()
        with suppress(DataError):
            storage.remove(url)
        raise


@dataclass
class _CountingFile:
    """A file that counts its bytes into a receipt."""

    file: BinaryIO
    url: str
    receipt: Receipt

    def write(self, content: bytes) -> None:
        with storage.naming(self.url, "write"):
            self.file.write(content)
        self.receipt.bytes += len(content)
        self.receipt.crc32 = zlib.crc32(content, self.receipt.crc32)


def _encode(scan: Scan, number: int) -> tuple[Members, Frame] | DataError:
    try:
        if isinstance(scan.frames, StoredFrames):
            return _copy(scan.frames.stored, number, scan.boxes)
        frame = with_integer_depth(shrunk(upright(scan.frames[number])))
        return encode_frame(frame), frame
    except StorageError:
        raise
    except DataError as error:
        return error


def _copy(stored: StoredScan, number: int, boxes: np.ndarray) -> tuple[Members, Frame]:
    """Keep a stored frame's images byte for byte, and list which of the new (n, 9) `boxes` it sees."""
    (members,) = stored.fetch([number])
    (frame,) = stored.decode([members]).frames
    frame.visible = visible_boxes(frame, boxes)
    return members | {CAMERA: encode_camera(frame)}, frame


def _write_scan(scan: Scan, key: str, tar: TarWriter, receipt: Receipt, threads: int) -> None:
    def write(name: str, members: Members) -> Span:
        offset = tar.tarstream.offset
        tar.write({"__key__": name, **members})
        tar.tarstream.members.clear()  # tarfile would keep every header.
        return Span(offset, tar.tarstream.offset - offset, checksum(members))

    receipt.dropped |= {f"{scan.id}/{name}": why for name, why in scan.dropped.items()}
    frames: dict[int, Span] = {}  # by position in the scan, which has gaps where frames are damaged
    sampled, sample = set(spread(len(scan.frames), label_checks.FRAMES)), list[Frame]()
    for number, result in enumerate(prefetch(partial(_encode, scan), range(len(scan.frames)), threads)):
        if isinstance(result, DataError):
            receipt.problems.append(str(result))
            continue
        frames[number] = write(f"{key}_{len(frames):06d}", result[0])
        if number in sampled or not sample:
            sample.append(geometry_of(result[1]))
    if not frames:
        receipt.dropped[scan.id] = "no usable frame"
        return
    receipt.label_problems += label_checks.find_label_problems(scan, sample)
    receipt.notes += [f"{scan.id}: {note}" for note in scan.notes]
    sets = {name: [vars(item) for item in items] for name, items in scan.descriptions.items() if items}
    spans = {name: write(f"{key}_{name}", {DESCRIPTIONS: to_json(items)}) for name, items in sets.items()}
    record = _record(scan, frames) | {"descriptions": spans}
    span = write(key, {RECORD: to_json(record)})
    counts = {name: len(items) for name, items in sets.items()}
    receipt.index.append(vars(IndexEntry(scan.id, -1, span, len(frames), len(scan.boxes), counts)))
    receipt.region_counts.append(len(record["regions"]) or 1)
    receipt.labels = sorted({*receipt.labels, *scan.labels})
    receipt.labelled_by = joined_names([receipt.labelled_by, scan.labelled_by])


def _record(scan: Scan, frames: dict[int, Span]) -> dict[str, Any]:
    names = "id", "boxes", "labels", "background", "source_to_world", "annotated_in_world", "scores", "labelled_by"
    record = {name: value for name in names if (value := getattr(scan, name)) is not None}
    places = {number: place for place, number in enumerate(frames)}
    regions = [Region([places[n] for n in region.frames if n in places], region.move) for region in regions_of(scan)]
    regions = [region for region in regions if region.frames]
    return record | {"frames": list(frames.values()), "regions": encode_regions(regions)}

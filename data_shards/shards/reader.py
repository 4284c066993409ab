"""Reading a set of shards from disk or a URL. Only the frames that are asked for are fetched, by byte range."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from data_shards.classes import EMBODIEDSCAN_SOURCES, embodiedscan_classes
from data_shards.errors import DataError
from data_shards.io import storage
from data_shards.io.cache import Cache
from data_shards.io.prefetch import prefetch
from data_shards.io.records import parse_versioned
from data_shards.io.storage import fetch_ranges
from data_shards.scan import Description, Frame, LazyFrames, Region, Scan, source_of
from data_shards.shards.format import (
    CAMERA,
    DEPTH,
    DESCRIPTIONS,
    FORMAT,
    INDEX,
    MANIFEST,
    RECORD,
    SPLITS,
    UNFINISHED,
    VERSION,
    IndexEntry,
    Members,
    Span,
    decode_frame,
    decode_regions,
    manifest_checksum,
    unpack,
)

_BATCH = 32  # frames that are fetched together


@dataclass
class Shard:
    name: str
    bytes: int
    crc32: int


@dataclass
class StoredScan:
    """A scan's objects, and where its frames and descriptions lie."""

    id: str
    boxes: np.ndarray  # (objects, 9)
    labels: list[str]
    source_to_world: np.ndarray
    background: np.ndarray  # (n, 9)
    classes: list[str]  # those that were annotated; objects of other classes may be present without a box
    shard: str  # URL
    frames: list[Span]
    description_spans: dict[str, Span]
    cache: Cache | None
    annotated_in_world: bool  # see `Scan` for this and the next two
    scores: np.ndarray | None
    labelled_by: str | None
    region_records: list[dict[str, Any]] | None  # None in first-release sets

    @cached_property
    def regions(self) -> list[Region]:
        """The scan's rooms and storeys. A single room is one region, and so is any scan of a first-release set."""
        return decode_regions(self.region_records or (), len(self.frames))

    def whole(self) -> Scan:
        """Return the scan with all of its frames, which are read when they are needed, and no descriptions."""
        return replace(self.decode([]), frames=StoredFrames(self))

    def read(self, frames: Iterable[int]) -> Scan:
        """Return the scan with only these frames, and no descriptions."""
        return self.decode(self.fetch(frames))

    def fetch(self, frames: Iterable[int]) -> list[Members]:
        return read_spans(self.shard, [self.frames[number] for number in frames], self.cache)

    def decode(self, fetched: Iterable[Members]) -> Scan:
        frames = [decode_frame(members, f"a frame of {self.id} in {self.shard}") for members in fetched]
        scan = Scan(self.id, frames, self.boxes, self.labels, self.source_to_world, background=self.background)
        return replace(
            scan, annotated_in_world=self.annotated_in_world, scores=self.scores, labelled_by=self.labelled_by
        )

    def descriptions(self, name: str) -> list[Description]:
        """Return the scan's descriptions in the set `name`."""
        if name not in self.description_spans:
            return []
        (members,) = read_spans(self.shard, [self.description_spans[name]], self.cache)
        return [Description(**record) for record in json.loads(members[DESCRIPTIONS])]


class StoredFrames(LazyFrames):
    """All frames of a stored scan. Their poses are read at once, without decoding any image."""

    def __init__(self, stored: StoredScan) -> None:
        numbers = range(len(stored.frames))
        batches = prefetch(stored.fetch, (numbers[first : first + _BATCH] for first in numbers[::_BATCH]), 2)
        poses, has_depth = [], False
        for members in chain.from_iterable(batches):
            poses.append(json.loads(members[CAMERA])["camera_to_world"])
            has_depth |= DEPTH in members
        super().__init__((partial(self._read, number) for number in numbers), np.array(poses), has_depth)
        self.stored, self.regions = stored, None if stored.region_records is None else stored.regions

    def _read(self, number: int) -> Frame:
        return self.stored.read([number]).frames[0]


class ShardSet:
    """A folder that `write_shards` finished. Cheap to send to another process."""

    def __init__(self, url: str, cache: Cache | None = None) -> None:
        self.url, self.cache = storage.absolute(url), cache
        self._sizes = storage.listing(self.url)
        if MANIFEST not in self._sizes:
            raise DataError(f"{url} {_what_instead(self.url, self._sizes)}")
        path = f"{self.url}/{MANIFEST}"
        manifest = parse_versioned(storage.read_file(path), path, FORMAT, VERSION)
        index = storage.read_file(f"{self.url}/{INDEX}")
        try:
            self.classes: list[str] = list(manifest["classes"])
            self.labelled: bool = manifest["labelled"]
            self.labelled_by: str | None = manifest.get("labelled_by")  # the models that made any of its labels
            self.absent: dict[str, int] = dict(manifest["absent"])  # scans of each source that the set lacks
            self.description_totals: dict[str, int] = dict(manifest["description_totals"])
            self.label_problems: list[str] | None = manifest.get("label_problems")  # None in first-release sets
            self.shards = [Shard(**shard) for shard in manifest["shards"]]
            self.fingerprint = f"{manifest['index_crc32']:08x}"  # The index holds the checksums of all samples.
            if manifest_checksum(manifest) != manifest["crc32"]:
                raise ValueError("it fails its checksum")
        except (KeyError, TypeError, ValueError) as error:
            raise DataError(f"{path} is damaged: {error!r}") from error
        if zlib.crc32(index) != manifest["index_crc32"]:
            raise DataError(f"{self.url}/{INDEX} is damaged: it fails its checksum")
        # First-release records do not say that they are EmbodiedScan's, but only its reader declared these classes.
        self._has_benchmark_classes = set(embodiedscan_classes()["classes"]).issubset(self.classes)
        self.index = [IndexEntry(**entry | {"record": Span(*entry["record"])}) for entry in json.loads(index)]
        self.region_counts: list[int] = manifest.get("region_counts") or [1] * len(self.index)  # for each scan

    def __len__(self) -> int:
        return len(self.index)

    def scan(self, number: int) -> StoredScan:
        entry = self.index[number]
        shard = f"{self.url}/{self.shards[entry.shard].name}"
        record = json.loads(read_spans(shard, [entry.record], self.cache)[0][RECORD])
        boxes, background = (np.array(record[name], float).reshape(-1, 9) for name in ("boxes", "background"))
        is_benchmark = self._has_benchmark_classes and source_of(entry.id) in EMBODIEDSCAN_SOURCES
        return StoredScan(
            *(entry.id, boxes, record["labels"], np.array(record["source_to_world"]), background, self.classes, shard),
            frames=[Span(*span) for span in record["frames"]],
            description_spans={name: Span(*span) for name, span in record["descriptions"].items()},
            cache=self.cache,
            annotated_in_world=record.get("annotated_in_world", is_benchmark),
            scores=np.array(record["scores"], float) if "scores" in record else None,
            labelled_by=record.get("labelled_by"),
            region_records=record.get("regions"),
        )

    def scans(self, numbers: Iterable[int]) -> Iterator[StoredScan]:
        return prefetch(self.scan, numbers, 16)

    def file_problems(self) -> dict[int, str]:
        """Name the shards that were missing, or not at their size, when the set was opened."""
        problems = {}
        for number, shard in enumerate(self.shards):
            if (size := self._sizes.get(shard.name)) != shard.bytes:
                state = "is missing" if size is None else f"has {size} bytes, but {MANIFEST} says {shard.bytes}"
                problems[number] = f"{self.url}/{shard.name} {state}"
        return problems


def find_sets(url: str) -> list[str]:
    """Return the splits in `url`, if it is a folder of them, and otherwise `url` itself."""
    names = storage.listing(storage.absolute(url))
    inner = [] if MANIFEST in names else [name for name in SPLITS if name in names]
    return [f"{url.rstrip('/')}/{name}" for name in inner] or [url]


def _what_instead(url: str, names: dict[str, int]) -> str:
    if UNFINISHED in names:
        return "is unfinished: run the command that began it again, and it will resume"
    if splits := [name for name in SPLITS if name in names]:
        return f"is a folder of splits: name one, such as {url}/{splits[0]}"
    return f"has no {MANIFEST}, so `bip3d shard` did not write it" if names else "does not exist, or is empty"


def read_spans(url: str, spans: Sequence[Span], cache: Cache | None = None) -> list[Members]:
    """Fetch samples of one tar, from the cache if it has them, and check each against its checksum."""
    found: dict[Span, Members] = {}
    keys = {span: f"{url.rpartition('@')[2]} {span.offset} {span.length} {span.crc32}" for span in spans}
    if cache is not None:
        with cache.tolerated():
            kept = cache.get(list(keys.values()))
            found = {span: members for span, key in keys.items() if (members := unpack(kept.get(key, b""), span))}

    fetched: dict[str, bytes] = {}
    wrong: set[Span] = set()

    def fetch(fs: Any, path: str) -> None:
        wanted = [span for span in keys if span not in found]
        starts, ends = [span.offset for span in wanted], [span.offset + span.length for span in wanted]
        failure: Exception | None = None
        for span, content in zip(wanted, fetch_ranges(fs, path, starts, ends), strict=True):
            if isinstance(content, Exception) or len(content) != span.length:
                failure = content if isinstance(content, Exception) else OSError(f"a response has {len(content)} bytes")
                if (size := fs.size(path)) < span.offset + span.length:
                    raise DataError(f"{url} is cut short: it ends at byte {size}")
            elif members := unpack(content, span):
                found[span], fetched[keys[span]] = members, content
            elif span in wrong:  # One bad checksum may be the network's fault, but a second means a damaged file.
                raise DataError(f"{url} is damaged: the sample at byte {span.offset} fails its checksum")
            else:
                wrong.add(span)
                failure = OSError(f"the sample at byte {span.offset} fails its checksum")
        if failure is not None:
            raise failure

    if len(found) < len(keys):
        storage.retried(url, fetch)
        if cache is not None:
            with cache.tolerated():
                cache.put(fetched)
    return [found[span] for span in spans]

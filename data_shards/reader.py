"""Reads just the frames that are asked for, from disk or any fsspec URL."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from data_shards import layout, storage
from data_shards.ahead import ahead
from data_shards.cache import Cache
from data_shards.classes import EMBODIEDSCAN_SOURCES, embodiedscan_classes
from data_shards.errors import DataError
from data_shards.layout import IndexEntry, Members, Span
from data_shards.scan import Description, Scan, source_of
from data_shards.spans import read_spans
from data_shards.versioned import parse_versioned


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
    classes: list[str]  # that its labellers looked for; of any other class, nothing is known
    shard: str  # URL
    frames: list[Span]
    description_spans: dict[str, Span]
    cache: Cache | None
    annotated_in_world: bool  # see `Scan`

    def read(self, frames: Iterable[int]) -> Scan:
        """Return the scan with only these frames, and no descriptions."""
        return self.decode(self.fetch(frames))

    def fetch(self, frames: Iterable[int]) -> list[Members]:
        return read_spans(self.shard, [self.frames[number] for number in frames], self.cache)

    def decode(self, fetched: Iterable[Members]) -> Scan:
        frames = [layout.decode_frame(members, f"a frame of {self.id} in {self.shard}") for members in fetched]
        scan = Scan(self.id, frames, self.boxes, self.labels, self.source_to_world, background=self.background)
        scan.annotated_in_world = self.annotated_in_world
        return scan

    def descriptions(self, name: str) -> list[Description]:
        """Return the scan's share of a set of descriptions."""
        if name not in self.description_spans:
            return []
        (members,) = read_spans(self.shard, [self.description_spans[name]], self.cache)
        return [Description(**record) for record in json.loads(members[layout.DESCRIPTIONS])]


class ShardSet:
    """A folder that `write_shards` finished. Cheap to send to another process."""

    def __init__(self, url: str, cache: Cache | None = None) -> None:
        self.url, self.cache = storage.absolute(url), cache
        self._sizes = storage.listing(self.url)
        if layout.MANIFEST not in self._sizes:
            raise DataError(f"{url} {_what_instead(self.url, self._sizes)}")
        path = f"{self.url}/{layout.MANIFEST}"
        manifest = parse_versioned(storage.read_file(path), path, layout.FORMAT, layout.VERSION)
        index = storage.read_file(f"{self.url}/{layout.INDEX}")
        try:
            self.classes: list[str] = list(manifest["classes"])
            self.labelled: bool = manifest["labelled"]
            self.absent: dict[str, int] = dict(manifest["absent"])  # scans of each source that the set lacks
            self.description_totals: dict[str, int] = dict(manifest["description_totals"])
            self.label_problems: list[str] | None = manifest.get("label_problems")  # None: they were not looked for
            self.shards = [Shard(**shard) for shard in manifest["shards"]]
            self.fingerprint = f"{manifest['index_crc32']:08x}"  # The index holds checksums of all else.
            if layout.manifest_checksum(manifest) != manifest["crc32"]:
                raise ValueError("it fails its checksum")
        except (KeyError, TypeError, ValueError) as error:
            raise DataError(f"{path} is damaged: {error!r}") from error
        if zlib.crc32(index) != manifest["index_crc32"]:
            raise DataError(f"{self.url}/{layout.INDEX} is damaged: it fails its checksum")
        # Of the datasets' readers, only EmbodiedScan's declares these classes, and it does so for every split.
        self._has_benchmark_classes = set(embodiedscan_classes()["classes"]).issubset(self.classes)
        self.index = [IndexEntry(**entry | {"record": Span(*entry["record"])}) for entry in json.loads(index)]

    def __len__(self) -> int:
        return len(self.index)

    def scan(self, number: int) -> StoredScan:
        entry = self.index[number]
        shard = f"{self.url}/{self.shards[entry.shard].name}"
        record = json.loads(read_spans(shard, [entry.record], self.cache)[0][layout.RECORD])
        boxes, background = (np.array(record[name], float).reshape(-1, 9) for name in ("boxes", "background"))
        return StoredScan(
            *(entry.id, boxes, record["labels"], np.array(record["source_to_world"]), background, self.classes, shard),
            frames=[Span(*span) for span in record["frames"]],
            description_spans={name: Span(*span) for name, span in record["descriptions"].items()},
            cache=self.cache,
            annotated_in_world=self._has_benchmark_classes and source_of(entry.id) in EMBODIEDSCAN_SOURCES,
        )

    def scans(self, numbers: Iterable[int]) -> Iterator[StoredScan]:
        return ahead(self.scan, numbers, 16)

    def file_problems(self) -> dict[int, str]:
        """Name the shards that were missing, or not at their size, when the set was opened."""
        problems = {}
        for number, shard in enumerate(self.shards):
            if (size := self._sizes.get(shard.name)) != shard.bytes:
                state = "is missing" if size is None else f"has {size} bytes, but {layout.MANIFEST} says {shard.bytes}"
                problems[number] = f"{self.url}/{shard.name} {state}"
        return problems


def find_sets(url: str) -> list[str]:
    """Return the splits in `url`, if it is a folder of them, and otherwise `url` itself."""
    names = storage.listing(storage.absolute(url))
    inner = [] if layout.MANIFEST in names else [name for name in layout.SPLITS if name in names]
    return [f"{url.rstrip('/')}/{name}" for name in inner] or [url]


def _what_instead(url: str, names: dict[str, int]) -> str:
    if layout.UNFINISHED in names:
        return "is unfinished: run the same `bip3d shard` command again, and it will go on"
    if splits := [name for name in layout.SPLITS if name in names]:
        return f"is a folder of splits: name one, such as {url}/{splits[0]}"
    return f"has no {layout.MANIFEST}, so `bip3d shard` did not write it" if names else "does not exist, or is empty"

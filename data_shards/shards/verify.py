"""Reads every byte of a set of shards, and checks it against the manifest and the index."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from data_shards.errors import DataError
from data_shards.io import storage
from data_shards.io.prefetch import prefetch
from data_shards.shards.reader import ShardSet

_BLOCK = 8 << 20  # bytes
_THREADS = 8


def check_shards(shards: ShardSet) -> Iterator[list[str]]:
    """Yield the problems of each shard in turn."""
    scans, known = defaultdict(list), shards.file_problems()
    for number, entry in enumerate(shards.index):
        scans[entry.shard].append(number)

    def check(place: int) -> list[str]:
        url = f"{shards.url}/{shards.shards[place].name}"
        if place in known:
            return [known[place]]
        try:
            if storage.retried(url, _checksum) != shards.shards[place].crc32:
                return [f"{url} is damaged: it fails its checksum"]
            return [problem for number in scans[place] for problem in _check_counts(shards, number)]
        except DataError as error:
            return [str(error)]

    return prefetch(check, range(len(shards.shards)), _THREADS)


def _checksum(fs: Any, path: str) -> int:
    value = 0
    with fs.open(path, "rb", block_size=_BLOCK, cache_type="none") as file:
        while block := file.read(_BLOCK):
            value = zlib.crc32(block, value)
    return value


def _check_counts(shards: ShardSet, number: int) -> list[str]:
    entry, stored = shards.index[number], shards.scan(number)
    texts = Counter({name: len(stored.descriptions(name)) for name in stored.description_spans})
    found = len(stored.frames), len(stored.boxes), len(stored.labels), texts
    if found == (entry.frames, entry.boxes, entry.boxes, Counter(entry.descriptions)):
        return []
    return [f"{stored.shard} holds other numbers of frames, boxes or descriptions for {entry.id} than the index says"]

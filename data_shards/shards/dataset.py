"""Several shard sets read as one dataset, optionally limited to some of their sources."""

import zlib
from collections import Counter
from collections.abc import Sequence

from data_shards.errors import DataError, raise_problems
from data_shards.io.cache import Cache
from data_shards.scan import joined_names, source_of
from data_shards.shards.format import IndexEntry
from data_shards.shards.reader import ShardSet, StoredScan


class ShardDataset:
    """Scans are numbered through the sets in order. Opening a dataset checks its files' sizes, and reads no frame."""

    def __init__(self, urls: Sequence[str], sources: Sequence[str] | None = None, cache: Cache | None = None) -> None:
        self.sets: list[ShardSet] = []
        problems: list[str] = []
        for url in urls:
            try:
                self.sets.append(ShardSet(url, cache))
                problems += self.sets[-1].file_problems().values()
            except DataError as error:
                problems.append(str(error))
        raise_problems(problems)
        self.name = ", ".join(shards.url for shards in self.sets)
        present = Counter(source_of(entry.id) for shards in self.sets for entry in shards.index)
        wanted = {source for source in present if sources is None or source.casefold() in map(str.casefold, sources)}
        for source in sources or ():
            if source.casefold() not in map(str.casefold, present):
                raise DataError(f"{self.name} has no scan of {source!r}; its sources are {', '.join(sorted(present))}")

        self._places: list[tuple[ShardSet, int]] = []
        self.sizes = []  # scans taken from each set
        for shards in self.sets:
            numbers = [number for number, entry in enumerate(shards.index) if source_of(entry.id) in wanted]
            self._places += [(shards, number) for number in numbers]
            self.sizes.append(len(numbers))
        self.index: list[IndexEntry] = [shards.index[number] for shards, number in self._places]
        self.region_counts = [shards.region_counts[number] for shards, number in self._places]
        used = [shards for shards, size in zip(self.sets, self.sizes, strict=True) if size]
        self.classes = sorted({name for shards in used for name in shards.classes})
        self.labelled = all(shards.labelled for shards in used)
        self.labelled_by = joined_names(shards.labelled_by for shards in used)  # None if all labels are people's
        unwanted = Counter({source: count for source, count in present.items() if source not in wanted})
        self.left_out = sum((Counter(shards.absent) for shards in self.sets), unwanted)  # scans of each source
        parts = [shards.fingerprint for shards in self.sets] + sorted(unwanted)
        self.fingerprint = parts[0] if len(parts) == 1 else f"{zlib.crc32(' '.join(parts).encode()):08x}"

    def __len__(self) -> int:
        return len(self._places)

    def scan(self, number: int) -> StoredScan:
        shards, place = self._places[number]
        return shards.scan(place)

    def description_counts(self, name: str) -> list[int]:
        """Return each scan's number of descriptions in the set `name`. Raise if no scan has any."""
        counts = [entry.descriptions.get(name, 0) for entry in self.index]
        if not any(counts):
            others = sorted({other for entry in self.index for other in entry.descriptions})
            instead = f"its sets are {', '.join(others)}" if others else "it has none at all"
            raise DataError(f"{self.name} has no descriptions of the set {name!r}; {instead}")
        return counts

    @property
    def partial(self) -> str | None:
        """Describe the missing scans if the dataset is only a part of its splits, and otherwise return None."""
        if not self.left_out:
            return None
        lacking = ", ".join(f"{count} of {source}" for source, count in sorted(self.left_out.items()))
        return f"{len(self)} of {len(self) + self.left_out.total()} scans; lacking {lacking}"

    def require_distinct(self) -> None:
        for scan, count in Counter(entry.id for entry in self.index).most_common(1):
            if count > 1:
                raise DataError(f"{self.name} hold {scan} {count} times, but a scan is scored once")

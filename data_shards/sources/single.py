"""One scan to predict on, from wherever it lies."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from data_shards import layout
from data_shards.alignment import find_alignment
from data_shards.diagnosis import check_geometry
from data_shards.errors import DataError, raise_problems
from data_shards.scan import LazyFrames, Scan
from data_shards.sources import find_sources
from data_shards.sources.captures.shots import Options
from data_shards.survey import moved, survey_frames

_LEVEL = np.cos(np.radians(10))


def read_single(place: Path, scan: str | None, options: Options) -> Scan:
    """Return an aligned scan, whose `source_to_world` says how it was moved. Its frames are read when needed."""
    if (place / layout.MANIFEST).is_file() and (place / layout.INDEX).is_file() and not options:
        return _choose(_stored_scans(place), scan, place)()
    sources = [open_source() for open_source in find_sources(place, options=options).values()]
    readers = {name: read for source in sources for name, read in source.scans.items()}
    if not readers:
        raise_problems([problem for source in sources for problem in source.problems])
    found = _choose(readers, scan, place)()
    if not found.frames:
        raise DataError(f"{place} has no frame with a pose")
    if not found.id.startswith("scannet/") or any(source.labelled for source in sources):
        return found
    # ScanNet's own frame stays, as in its shards; but users also save their recordings in this layout.
    sample = survey_frames(found.frames)
    if options.check:
        check_geometry(sample, str(place))
    move = find_alignment(sample)
    return found if move[2, 2] > _LEVEL else moved(found, move)


def _choose(readers: dict[str, Callable[[], Scan]], wanted: str | None, place: Path) -> Callable[[], Scan]:
    names = [name for name in readers if wanted is None or f"/{name}".endswith(f"/{wanted}")]
    if len(names) != 1:
        what = f"{len(names)} scans" + (f" called {wanted}" if wanted else "")
        raise DataError(f"{place} holds {what}; choose one with --scan, such as {next(iter(names or readers), 'none')}")
    return readers[names[0]]


def _stored_scans(place: Path) -> dict[str, Callable[[], Scan]]:
    from data_shards.reader import ShardSet

    def read(number: int) -> Scan:
        stored = shards.scan(number)
        scan = stored.read([])
        scan.frames = LazyFrames(partial(lambda i: stored.read([i]).frames[0], i) for i in range(len(stored.frames)))
        return scan

    shards = ShardSet(str(place))
    return {entry.id: partial(read, number) for number, entry in enumerate(shards.index)}

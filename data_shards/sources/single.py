"""Reading one scan to predict on, from a capture, a dataset or shards."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from data_shards.errors import DataError, raise_problems
from data_shards.options import Options
from data_shards.scan import Scan
from data_shards.shards.format import INDEX, MANIFEST
from data_shards.sources import find_sources


def read_single(place: Path | str, scan: str | None, options: Options) -> Scan:
    """Return a levelled scan, whose `source_to_world` says how it was moved. Its frames are read when needed."""
    path = Path(place).expanduser()
    if "://" in str(place) or ((path / MANIFEST).is_file() and (path / INDEX).is_file()):
        if options.describes_camera:
            raise DataError(
                f"{place} holds shards, which describe their own cameras: camera options apply only to captures"
            )
        return _choose(_stored_scans(str(place)), scan, place)()
    sources = {split: open_source() for split, open_source in find_sources(path, options=options).items()}
    readers: dict[str, Callable[[], Scan]] = {}
    for split, source in sources.items():
        for name, read in source.scans.items():  # Two splits may each have a scan of one name.
            shared = sum(name in other.scans for other in sources.values()) > 1
            readers[name.replace("/", f"/{split}/", 1) if shared else name] = read
    if not readers:
        raise_problems([problem for source in sources.values() for problem in source.problems])
    found = _choose(readers, scan, place)()
    if not found.frames:
        raise DataError(f"{place} has no frame with a pose")
    if scan is None and (skipped := {key: why for source in sources.values() for key, why in source.dropped.items()}):
        name, why = next(iter(skipped.items()))
        found.notes.append(f"left out {name}" + f" and {len(skipped) - 1} more" * (len(skipped) > 1) + f": {why}")
    return found


def _choose(readers: dict[str, Callable[[], Scan]], wanted: str | None, place: Path | str) -> Callable[[], Scan]:
    names = [name for name in readers if wanted is None or f"/{name}".endswith(f"/{wanted}")]
    if len(names) != 1:
        what = f"{len(names)} scans" + (f" called {wanted}" if wanted else "")
        examples = " or ".join(list(names or readers)[:3]) or "none"
        raise DataError(f"{place} holds {what}; choose one with `scan=`, such as {examples}")
    return readers[names[0]]


def _stored_scans(url: str) -> dict[str, Callable[[], Scan]]:
    from data_shards.shards.reader import ShardSet

    def read(number: int) -> Scan:
        return shards.scan(number).whole()

    shards = ShardSet(url)
    return {entry.id: partial(read, number) for number, entry in enumerate(shards.index)}

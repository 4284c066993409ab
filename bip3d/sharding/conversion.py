"""`bip3d shard`: writing a dataset, captures or shards as shards, with their own labels or those of `--labels`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from bip3d.errors import require
from bip3d.evaluation.results import Objects
from bip3d.redaction import without_credentials
from bip3d.sharding.job import TaskRunner, write_sets
from bip3d.sharding.label_files import read_labels, with_labels
from data_shards.geometry.boxes import moved_boxes
from data_shards.options import Options
from data_shards.scan import Scan, Source
from data_shards.shards.format import INDEX, MANIFEST, SPLITS, UNFINISHED, IndexEntry
from data_shards.shards.reader import ShardSet, find_sets
from data_shards.sources import Openers, find_sources


def build_shards(
    path: str,
    out: str,
    split: str | None,
    root: Path | None,
    skip_damaged: bool,
    options: Options,
    labels: Sequence[Path] = (),
) -> None:
    sources = open_sources(path, root, options)
    if labels:
        sources = with_labels(sources, read_labels(labels))
    if split is not None:
        require(split in sources, f"--split is {split}, but {path} has {', '.join(sources) or 'no splits'}")
        sources = {"": sources[split]}
    with TaskRunner() as run:
        write_sets(sources, out, run, skip_damaged, "Sharding", rewrite=True)


def open_sources(place: str, root: Path | None, options: Options) -> Openers:
    """Open a dataset, captures, or shards."""
    if sets := stored_sets(place, options):
        return {split: partial(_stored_source, shards) for split, shards in sets.items()}
    return find_sources(Path(place), root, options)


def stored_sets(place: str, options: Options) -> dict[str, ShardSet]:
    """Return the sets of shards at `place` by their splits, or none if it is a folder or file of another kind."""
    folders = (Path(place, split).expanduser() for split in ("", *SPLITS))
    if "://" not in place and not any(map(_has_shards, folders)):
        return {}
    require(not options.describes_camera, f"{place} holds shards, so it takes no camera options")
    return {"" if url == place else url.rpartition("/")[2]: ShardSet(url) for url in find_sets(place)}


def _has_shards(folder: Path) -> bool:
    return (folder / UNFINISHED).is_file() or ((folder / MANIFEST).is_file() and (folder / INDEX).is_file())


def _stored_source(shards: ShardSet) -> Source:
    source = copy_source(shards, shards.classes)
    source.labelled, source.description_totals = shards.labelled, shards.description_totals
    for stored in shards.scans(range(len(shards))) if shards.labelled_by else ():
        if stored.labelled_by:  # A stored score of 1 marks a box that a person made.
            scores = None if stored.scores is None else np.where(stored.scores == 1, np.nan, stored.scores)
            boxes = moved_boxes(stored.boxes, stored.decode([]).world_to_user)
            source.provisional[stored.id] = Objects(boxes, stored.labels, scores, stored.labelled_by)
    return source


def copy_source(shards: ShardSet, classes: Sequence[str]) -> Source:
    """Return a source of the stored scans."""
    source = Source(without_credentials(shards.url), classes)
    source.absent = [f"{name}/absent {number + 1}" for name, count in shards.absent.items() for number in range(count)]
    source.scans = {
        entry.id: partial(_read_stored, shards.url, number, entry) for number, entry in enumerate(shards.index)
    }
    return source


def _read_stored(url: str, number: int, entry: IndexEntry) -> Scan:
    shards = ShardSet(url)
    require(shards.index[number : number + 1] == [entry], f"{url} has changed while it was being read")
    stored = shards.scan(number)
    return replace(stored.whole(), descriptions={name: stored.descriptions(name) for name in stored.description_spans})

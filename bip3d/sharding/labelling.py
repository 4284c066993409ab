"""`bip3d label`: copying unlabelled shards, with the boxes that a detector finds in them as their labels."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import bip3d
from bip3d.actors import for_any_folder
from bip3d.errors import Bip3dError, for_command_line, require
from bip3d.evaluation.results import Objects
from bip3d.redaction import without_credentials
from bip3d.sharding.conversion import copy_source, read_stored
from bip3d.sharding.job import ActorRunner, write_sets
from bip3d.sharding.label_files import with_objects
from bip3d.tuning import tune_process
from data_shards.errors import DataError, raise_problems
from data_shards.scan import Scan, Source
from data_shards.shards.format import IndexEntry
from data_shards.shards.reader import ShardSet, find_sets

if TYPE_CHECKING:
    from bip3d.inference.model import Model


@dataclass(frozen=True)
class Labeller:
    """The settings that decide which boxes are found. None stands for the detector's default."""

    classes: tuple[str, ...]
    model: str | None = None
    detector: str | None = None
    threshold: float | None = None
    views: int | None = None


def label_shards(
    url: str, out: str, labeller: Labeller, device: str, precision: str, workers: int | None, skip_damaged: bool
) -> None:
    """Label one set, or each unlabelled split of a folder."""
    labeller = replace(labeller, model=for_any_folder(labeller.model), detector=for_any_folder(labeller.detector))
    sets = {"" if place == url else place.rpartition("/")[2]: ShardSet(place) for place in find_sets(url)}
    unlabelled = {split: shards for split, shards in sets.items() if not shards.labelled}
    require(bool(unlabelled), f"{url} has labels already, and those are never overwritten")
    raise_problems([problem for shards in unlabelled.values() for problem in shards.file_problems().values()])
    for shards in (shards for shards in sets.values() if shards.labelled):
        print(for_command_line(f"{shards.url} has labels already, so it is left out: use it where it is\n"))
    sources = {split: partial(_source, shards, labeller) for split, shards in unlabelled.items()}
    with ActorRunner(partial(_prepare, labeller, device, precision), device, workers) as run:
        run.callback(_loaded.clear)
        write_sets(dict(sources), out, run, skip_damaged, "Labelling", rewrite=False)


def _source(shards: ShardSet, labeller: Labeller) -> Source:
    source = copy_source(shards, labeller.classes, partial(_label_scan, labeller))
    settings = vars(labeller) | {"classes": ",".join(labeller.classes)}
    source.settings = {
        f"--{name}": None if value is None else without_credentials(str(value)) for name, value in settings.items()
    }
    weights = [Path(name) for name in (labeller.model, labeller.detector) if name and Path(name).is_absolute()]
    source.files = dict.fromkeys(source.scans, weights)  # If they change, no shard of the old ones is kept.
    return source


# The model that this process has loaded. Device and precision are not in the key, so a job can resume elsewhere.
_loaded: dict[Labeller, "Model"] = {}


def _prepare(labeller: Labeller, device: str, precision: str) -> None:
    """Load the model, once in each process, and check that it can be asked for the classes."""
    if labeller not in _loaded:
        tune_process()
        model = bip3d.load(labeller.model, detector=labeller.detector, device=device, precision=precision)
        model.detector.check_prompt(labeller.classes, "detection")
        _loaded[labeller] = model


def _label_scan(labeller: Labeller, url: str, number: int, entry: IndexEntry) -> Scan:
    scan, model = read_stored(url, number, entry), _loaded[labeller]
    try:
        found = model.detect(scan, labeller.classes, views=labeller.views, threshold=labeller.threshold)
    except Bip3dError as error:  # One scan without depth should not stop the others.
        raise DataError(str(error)) from error
    boxes, scores = np.reshape([item.box for item in found], (-1, 9)), np.array([item.score for item in found])
    scan.notes = [] if found else ["no box was found, so training will take it for an empty room"]
    return with_objects(scan, Objects(boxes, [item.label for item in found], scores, model.detector.name))

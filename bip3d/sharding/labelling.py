"""`bip3d label`: writing unlabelled shards or captures as shards, with a detector's boxes as their labels."""

from collections.abc import Callable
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
from bip3d.sharding.conversion import copy_source, stored_sets
from bip3d.sharding.job import ActorRunner, write_sets
from bip3d.sharding.label_files import with_objects
from bip3d.tuning import tune_process
from data_shards.errors import DataError, raise_problems
from data_shards.options import Options
from data_shards.scan import Scan, Source
from data_shards.sources import find_sources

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
    url: str,
    out: str,
    labeller: Labeller,
    device: str,
    precision: str,
    workers: int | None,
    skip_damaged: bool,
    options: Options | None = None,
) -> None:
    """Label captures, one set of shards, or each unlabelled split of a folder."""
    labeller = replace(labeller, model=for_any_folder(labeller.model), detector=for_any_folder(labeller.detector))
    if sets := stored_sets(url, options or Options()):
        raise_problems(
            [problem for shards in sets.values() if not shards.labelled for problem in shards.file_problems().values()]
        )
        found = {split: replace(copy_source(shards, ()), labelled=shards.labelled) for split, shards in sets.items()}
    else:
        found = {split: open_source() for split, open_source in find_sources(Path(url), options=options).items()}
    unlabelled = {split: source for split, source in found.items() if not source.labelled}
    require(bool(unlabelled), f"{url} has labels already, and those are never overwritten")
    for source in (source for source in found.values() if source.labelled):
        print(for_command_line(f"{source.name} has labels already, so it is left out: use it where it is\n"))
    sources = {split: partial(_labelling, source, labeller) for split, source in unlabelled.items()}
    with ActorRunner(partial(_prepare, labeller, device, precision), device, workers) as run:
        run.callback(_loaded.clear)
        write_sets(dict(sources), out, run, skip_damaged, "Labelling", rewrite=False)


def _labelling(source: Source, labeller: Labeller) -> Source:
    given = vars(labeller) | {"classes": ",".join(labeller.classes)}
    settings = {
        f"--{name}": None if value is None else without_credentials(str(value)) for name, value in given.items()
    }
    # If the weights change, no shard that the old ones labelled is kept.
    weights = [Path(name) for name in (labeller.model, labeller.detector) if name and Path(name).is_absolute()]
    files = {name: [*source.files.get(name, ()), *weights] for name in source.scans}
    scans = {name: partial(_label_scan, labeller, read) for name, read in source.scans.items()}
    return replace(source, classes=labeller.classes, labelled=True, settings=settings, files=files, scans=dict(scans))


# The model that this process has loaded. Device and precision are not in the key, so a job can resume elsewhere.
_loaded: dict[Labeller, "Model"] = {}


def _prepare(labeller: Labeller, device: str, precision: str) -> None:
    """Load the model, once in each process, and check that it can be asked for the classes."""
    if labeller not in _loaded:
        tune_process()
        model = bip3d.load(labeller.model, detector=labeller.detector, device=device, precision=precision)
        model.detector.check_prompt(labeller.classes, "detection")
        _loaded[labeller] = model


def _label_scan(labeller: Labeller, read: Callable[[], Scan]) -> Scan:
    scan, model = read(), _loaded[labeller]
    try:
        found = model.detect(scan, labeller.classes, views=labeller.views, threshold=labeller.threshold)
    except Bip3dError as error:  # One scan without depth should not stop the others.
        raise DataError(str(error)) from error
    boxes, scores = np.reshape([item.box for item in found], (-1, 9)), np.array([item.score for item in found])
    scan.notes = scan.notes + ["no box was found, so training will take it for an empty room"] * (not found)
    return with_objects(scan, Objects(boxes, [item.label for item in found], scores, model.detector.name))

"""Labels from files of predictions or of corrections, and attaching them to the scans that they name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from bip3d.errors import require
from bip3d.evaluation.files import read_results
from bip3d.evaluation.results import Objects
from bip3d.sharding.corrections import SUFFIX, Corrections
from data_shards.classes import CONTROL, canonical
from data_shards.errors import raise_problems
from data_shards.geometry.boxes import moved_boxes
from data_shards.geometry.label_checks import angles_in_degrees
from data_shards.geometry.visibility import with_visibility
from data_shards.scan import Scan, Source, Unreadable
from data_shards.shards.reader import StoredFrames
from data_shards.sources import Openers

_UNNAMED = "an unnamed model"  # the maker of boxes that have scores, but no "labelled_by"


def with_objects(scan: Scan, objects: Objects) -> Scan:
    """Return the scan with `objects` as its labels. Their boxes are in the frame of the user's files."""
    boxes = moved_boxes(objects.boxes, np.linalg.inv(scan.world_to_user))
    labelled = replace(scan, boxes=boxes, labels=[canonical(label) for label in objects.labels])
    labelled.label_problems = dict(angles_in_degrees(objects.boxes))
    labelled.labelled_by = objects.labelled_by or (None if objects.scores is None else _UNNAMED)
    labelled.scores = None
    if labelled.labelled_by:
        labelled.scores = np.ones(len(boxes)) if objects.scores is None else np.nan_to_num(objects.scores, nan=1)
    # These sentences have no targets, which a labelled set's must.
    lost = {
        f"{name} {item.number}": "a description has no target"
        for name, items in scan.descriptions.items()
        for item in items
    }
    labelled = replace(labelled, descriptions={}, dropped=scan.dropped | lost)
    return labelled if isinstance(scan.frames, StoredFrames) else with_visibility(labelled)  # The writer marks those.


@dataclass
class Labels:
    """What one file says about one scan."""

    file: Path
    scan: str  # the id in that file
    objects: Objects


def read_labels(paths: Sequence[Path]) -> list[Labels]:
    """A folder stands for its corrections, or else for each predictions.json below it, or for its own JSON files."""
    files: dict[Path, Path] = {}
    for path in map(Path.expanduser, paths):
        patterns = f"*{SUFFIX}", "**/predictions.json", "[!.]*.json"
        found = (
            next(filter(None, (sorted(path.glob(pattern)) for pattern in patterns)), []) if path.is_dir() else [path]
        )
        require(bool(found), f"{path} holds no predictions.json, and no corrections")
        files |= {file.resolve(): file for file in found}
    labels, problems = [], []
    for file in files.values():
        if file.name.endswith(SUFFIX):
            labels.append(Labels(file, (corrections := Corrections.read(file)).scan, corrections.objects()))
            continue
        results = read_results(file, scored=False)
        require(results.task == "detection", f"{file} holds answers to descriptions, and not the objects of scans")
        require(len(results) > 0, f"{file} names no scan")
        for scan, objects in results.items.items():
            labels.append(Labels(file, scan, objects))
            faults = {"has a size of zero": (objects.boxes[:, 3:6] == 0).any(1)}
            faults["has a control character in its label"] = np.array(
                [CONTROL.search(canonical(label)) is not None for label in objects.labels]
            )
            if objects.scores is not None:
                faults["has a score that is not between 0 and 1"] = (objects.scores < 0) | (objects.scores > 1)
            for fault, wrong in faults.items():
                problems += [f"{file}: scan {scan}, object {number + 1} {fault}" for number in np.flatnonzero(wrong)]
    raise_problems(problems)
    return labels


def with_labels(openers: Openers, labels: Sequence[Labels]) -> Openers:
    """Give each scan its labels. A split that no file names stays as it is."""
    sources = {split: open_source() for split, open_source in openers.items()}
    classes = {canonical(label) for item in labels for label in item.objects.labels}
    for split, matched in match_labels(sources, labels).items():
        source = sources[split]
        for scan_id, read in source.scans.items():
            if scan_id in matched:
                source.scans[scan_id] = partial(_read_labelled, read, matched[scan_id].objects)
                source.unlabelled.pop(scan_id, None)
            elif not source.labelled and not isinstance(read, Unreadable):
                # Training would treat an unlabelled capture as an empty room.
                source.unlabelled[scan_id] = (
                    f"no file of --labels names {scan_id}, though they name others of {source.name}"
                )
        source.classes, source.labelled, source.description_totals = sorted({*source.classes, *classes}), True, {}
    return {split: partial(replace, source) for split, source in sources.items()}


def match_labels(sources: dict[str, Source], labels: Sequence[Labels]) -> dict[str, dict[str, Labels]]:
    """Return the labels of each split's scans, by id. Raise unless each entry names one scan that has none yet."""
    by_name: dict[str, list[tuple[str, str]]] = {}
    for split, source in sources.items():
        for scan_id in source.scans:
            # `predict` names a capture by its path under the folder that it was given, so any end of that path fits.
            kind, *parts = full_name(split, scan_id).split("/")
            for start in range(len(parts)):
                by_name.setdefault("/".join([kind, *parts[start:]]), []).append((split, scan_id))
    matched: dict[str, dict[str, Labels]] = {}
    problems = []
    for item in labels:
        fitting = by_name.get(item.scan, [])
        fitting = [place for place in fitting if full_name(*place) == item.scan] or fitting
        if len(fitting) != 1:
            examples = [full_name(*place) for place in fitting or next(iter(by_name.values()), [])][:3]
            state = "which may be several scans; write" if fitting else "which is not among the scans, such as"
            problems.append(f"{item.file} names {item.scan}, {state} {' or '.join(examples)}")
            continue
        split, scan_id = fitting[0]
        source, first = sources[split], matched.setdefault(split, {}).setdefault(scan_id, item)
        if first is not item:
            problems.append(f"{first.file} and {item.file} both label {scan_id}")
        elif _has_peoples_labels(source, scan_id):
            problems.append(f"{item.file} names {item.scan}, which has labels of its own; those are never overwritten")
    raise_problems(problems)
    return matched


def _has_peoples_labels(source: Source, scan_id: str) -> bool:
    replaceable = scan_id in source.unlabelled or scan_id in source.provisional
    return source.labelled and not replaceable and not isinstance(source.scans[scan_id], Unreadable)


def full_name(split: str, scan_id: str) -> str:
    return scan_id.replace("/", f"/{split}/", 1) if split else scan_id


def _read_labelled(read: Callable[[], Scan], objects: Objects) -> Scan:
    return with_objects(read(), objects)

"""Average precision and recall of oriented boxes. docs/scores.md states the protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bip3d.errors import Bip3dError
from bip3d.evaluation.protocol import THRESHOLDS, Scores, source_subset
from bip3d.evaluation.results import Objects
from bip3d.geometry.iou import paired_iou
from data_shards.classes import canonical, embodiedscan_classes
from data_shards.scan import joined_names

GROUPS = ("head", "common", "tail")
VOLUMES = {"small": (0.0, 0.008), "medium": (0.008, 1.0), "large": (1.0, np.inf)}  # m³, bounds included
_TAKEN_NAMES = ("overall", "per_class", "old_classes", "new_classes", *GROUPS, *VOLUMES)


@dataclass
class Table:
    """The objects of all scans in flat arrays, one scan after another."""

    boxes: np.ndarray
    scan: np.ndarray
    label: np.ndarray  # −1 for a class that has no true box


def score_detections(
    predictions: Mapping[str, Objects], truth: Mapping[str, Objects], new_classes: Sequence[str] = ()
) -> Scores:
    """Score every scan of `truth`. In a scan that `predictions` lacks, all objects count as missed.

    A subset that has no true box is left out of the scores.
    """
    if unknown := [scan for scan in predictions if scan not in truth]:
        raise Bip3dError(f"{len(unknown)} predicted scans are not in the truth, such as {unknown[0]!r}")
    names = sorted({canonical(label) for objects in truth.values() for label in objects.labels})
    true, found = (tabulate(scans, list(truth), names) for scans in (truth, predictions))
    confidence = np.concatenate([[], *(predictions[scan].scores for scan in truth if scan in predictions)])

    # Sort the predictions by class, and within a class from the best score down.
    order = np.lexsort((-confidence, found.label))
    order = order[found.label[order] >= 0]
    found = Table(thickened(found.boxes[order]), found.scan[order], found.label[order])
    nearest, overlap = best_overlaps(found, true, len(names))

    sources = np.array([source_subset(scan, _TAKEN_NAMES) for scan in truth], str)
    volumes = true.boxes[:, 3:6].prod(1)
    scores = Scores("detection")
    scores.labelled_by = joined_names(objects.labelled_by for objects in truth.values())
    for threshold in THRESHOLDS:
        target = np.where(overlap > threshold, nearest, -1)
        subsets = {"overall": (per_class := _per_class(found.label, target, true.label, names))}
        for group in GROUPS:
            subsets[group] = {name: per_class[name] for name in embodiedscan_classes()[group] if name in per_class}
        if new := set(map(canonical, new_classes)):
            subsets["old_classes"] = {name: pair for name, pair in per_class.items() if name not in new}
            subsets["new_classes"] = {name: pair for name, pair in per_class.items() if name in new}
        for band, (low, high) in VOLUMES.items():
            inside = (low <= volumes) & (volumes <= high)
            kept = np.append(inside, True)[target]  # A false positive has the target −1, and counts in every band.
            subsets[band] = _per_class(found.label[kept], target[kept], true.label[inside], names)
        for source in sorted(set(sources.tolist()) - {""}):
            kept, inside = (sources == source)[found.scan], (sources == source)[true.scan]
            subsets[source] = _per_class(found.label[kept], target[kept], true.label[inside], names)
        scores[f"{threshold:.2f}"] = _summarise(subsets)
    return scores


def tabulate(scans: Mapping[str, Objects], ids: list[str], names: list[str]) -> Table:
    present = {number: scans[scan] for number, scan in enumerate(ids) if scan in scans}
    labels = [label for objects in present.values() for label in objects.labels]
    numbers = {name: number for number, name in enumerate(names)}
    spellings = {label: numbers.get(canonical(label), -1) for label in set(labels)}
    return Table(
        np.concatenate([np.zeros((0, 9)), *(objects.boxes for objects in present.values())]),
        np.array(list(present), np.int64).repeat([len(objects.boxes) for objects in present.values()]),
        np.array([spellings[label] for label in labels], np.int64),
    )


def thickened(boxes: np.ndarray) -> np.ndarray:
    """The protocol raises the edges of a prediction to 2 cm if any of its faces is under 2 cm²."""
    sizes = boxes[:, 3:6]
    thin = (sizes * np.roll(sizes, 1, axis=1) < 2e-4).any(1, keepdims=True)
    return np.hstack([boxes[:, :3], np.where(thin, sizes.clip(min=0.02), sizes), boxes[:, 6:]])


def best_overlaps(found: Table, true: Table, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each prediction's highest-IoU true box of the same scan and class, and that IoU."""
    true_keys, keys = true.scan * classes + true.label, found.scan * classes + found.label
    order = true_keys.argsort(kind="stable")
    first, last = (np.searchsorted(true_keys[order], keys, side) for side in ("left", "right"))
    counts = last - first
    rows = np.arange(len(keys)).repeat(counts)
    columns = order[np.arange(len(rows)) + (last - counts.cumsum()).repeat(counts)]
    iou = paired_iou(found.boxes, true.boxes, rows, columns)
    nearest, overlap = np.full(len(keys), -1), np.zeros(len(keys))
    np.maximum.at(overlap, rows, iou)
    best = np.flatnonzero(iou == overlap[rows])
    best = best[np.unique(rows[best], return_index=True)[1]]  # Among equal overlaps, take the first.
    nearest[rows[best]] = columns[best]
    return nearest, overlap


def _per_class(
    labels: np.ndarray, target: np.ndarray, true_labels: np.ndarray, names: list[str]
) -> dict[str, tuple[float, float]]:
    """Return (AP, recall) of each class with truth, from ranked predictions and the true box each hits, or −1."""
    is_hit, bounds, results = first_claims(target), np.searchsorted(labels, np.arange(len(names) + 1)), {}
    for label, total in zip(*np.unique(true_labels, return_counts=True), strict=True):
        hits = is_hit[bounds[label] : bounds[label + 1]]
        results[names[label]] = average_precision(hits, total), float(hits.sum() / total)
    return results


def first_claims(target: np.ndarray) -> np.ndarray:
    """Mark the ranked predictions that are the first to claim their true box. A `target` of −1 is none."""
    claims, is_first = np.flatnonzero(target >= 0), np.zeros(len(target), bool)
    is_first[claims[np.unique(target[claims], return_index=True)[1]]] = True
    return is_first


def precision_envelope(hits: np.ndarray) -> np.ndarray:
    """For each hit among one class's ranked predictions, return the best precision at its recall or beyond."""
    ranks = np.flatnonzero(hits) + 1
    return np.maximum.accumulate((np.arange(1, len(ranks) + 1) / ranks)[::-1])[::-1]


def average_precision(hits: np.ndarray, total: int) -> float:
    return float(precision_envelope(hits).sum() / total)


def _summarise(subsets: dict[str, dict[str, tuple[float, float]]]) -> dict[str, Any]:
    summary: dict[str, Any] = {"overall": 0.0, "overall_recall": 0.0}
    for name, classes in subsets.items():
        if classes:
            summary[name], summary[f"{name}_recall"] = np.mean(list(classes.values()), 0).tolist()
    summary["per_class"] = {name: precision for name, (precision, _) in subsets["overall"].items()}
    summary["per_class_recall"] = {name: recall for name, (_, recall) in subsets["overall"].items()}
    return summary

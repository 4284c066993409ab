"""The tables, curves and worst cases of a detection's error report."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bip3d.diagnosis.causes import Cause, Detections, Diagnosis
from bip3d.diagnosis.structures import WORST, Analysis, Case, Section
from bip3d.evaluation.detection import VOLUMES, precision_envelope
from bip3d.evaluation.protocol import THRESHOLDS
from bip3d.evaluation.results import Objects
from data_shards.scan import source_of

_CONFUSIONS = 20  # pairs of classes, at most


def analyse_detections(predictions: Mapping[str, Objects], truth: Mapping[str, Objects]) -> Analysis:
    detections = Detections.of(predictions, truth)
    diagnoses = {f"IoU {threshold:.2f}": Diagnosis(detections, threshold) for threshold in THRESHOLDS}
    (at, loose), true = next(iter(diagnoses.items())), detections.true
    sources, volumes = np.array([source_of(scan) for scan in detections.scans], str), true.boxes[:, 3:6].prod(1)
    bands = {band: (low <= volumes) & (volumes <= high) for band, (low, high) in VOLUMES.items()}
    order = detections.found.label.argsort(kind="stable")
    bounds = np.searchsorted(detections.found.label[order], np.arange(len(detections.names) + 1))
    totals = np.bincount(true.label).tolist()  # The classes of the truth come first.
    ranked = {
        name: order[bounds[label] : bounds[label + 1]] for label, name in enumerate(detections.names[: len(totals)])
    }
    classes = {
        name: _best_threshold(loose, rows, total) for (name, rows), total in zip(ranked.items(), totals, strict=True)
    }

    sections = [
        Section(
            "lost_ap",
            "Lost AP, by cause",
            "Each figure is the AP that mending this cause alone would add. Causes interact, so they do not sum to 1.",
            _transposed({name: diagnosis.lost_precision() for name, diagnosis in diagnoses.items()}),
        ),
        Section(
            "lost_ap_by_source",
            "Lost AP, by source dataset",
            f"The same, at {at}.",
            _transposed({name: loose.lost_precision(sources == name) for name in sorted(set(sources.tolist()) - {""})}),
        ),
        Section(
            "objects_by_size",
            "What became of the objects, by size",
            f"Shares of the true boxes at {at}, whatever the scores. Small is up to 0.008 m³, and large is from 1 m³.",
            _transposed({band: _shares(loose.fates[inside]) for band, inside in bands.items() if inside.any()}),
        ),
        Section(
            "confusions",
            "Confused classes",
            f"Objects that got a good box of another class, which outscored any of their own, at {at}.",
            _confusions(loose, classes),
        ),
        Section(
            "classes",
            "Suggested thresholds",
            f"The threshold with the best F1 at {at}. Duplicates do not count, because predict removes them.",
            classes,
        ),
    ]
    curves = {
        name: {key: _curve(one.causes[rows] == Cause.HIT, total) for key, one in diagnoses.items()}
        for (name, rows), total in zip(ranked.items(), totals, strict=True)
    }
    return Analysis(sections, list(_worst_cases(loose)), curves)


def _transposed(columns: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {row: {name: cells[row] for name, cells in columns.items()} for row in next(iter(columns.values()), {})}


def _shares(fates: np.ndarray) -> dict[str, Any]:
    of_predictions = (Cause.WRONG_CLASS_AND_POOR_BOX, Cause.DUPLICATE, Cause.BACKGROUND)
    return {"objects": len(fates)} | {str(c): float((fates == c).mean()) for c in Cause if c not in of_predictions}


def _best_threshold(diagnosis: Diagnosis, rows: np.ndarray, total: int) -> dict[str, Any]:
    """`rows` are one class's predictions from the best down. A class without a hit has no threshold."""
    rows = rows[diagnosis.causes[rows] != Cause.DUPLICATE]
    scores, hits = diagnosis.detections.scores[rows], (diagnosis.causes[rows] == Cause.HIT).cumsum()
    if not hits.any():
        return {"objects": total, "threshold": None, "precision": None, "recall": 0.0, "F1": 0.0}
    # A threshold cannot fall between equal scores.
    f1 = 2 * hits / (np.arange(1, len(rows) + 1) + total) * (np.diff(scores, append=-np.inf) < 0)
    best = f1.argmax()
    between = scores[best : best + 2].mean()  # Halfway to the next score, it survives being rounded for print.
    figures = {"threshold": between, "precision": hits[best] / (best + 1), "recall": hits[best] / total, "F1": f1[best]}
    return {"objects": total} | {name: float(value) for name, value in figures.items()}


def _confusions(diagnosis: Diagnosis, classes: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    detections, names = diagnosis.detections, diagnosis.detections.names
    good = np.flatnonzero(np.isin(diagnosis.causes, (Cause.HIT, Cause.WRONG_CLASS)))
    best = good[np.unique(diagnosis.objects[good], return_index=True)[1]]  # each object's highest-scoring good box
    wrong = best[diagnosis.causes[best] == Cause.WRONG_CLASS]
    pairs = Counter(zip(detections.true.label[diagnosis.objects[wrong]], detections.found.label[wrong], strict=True))
    return {
        f"{names[true]} taken for {names[found]}": {"objects": count, "share": count / classes[names[true]]["objects"]}
        for (true, found), count in pairs.most_common(_CONFUSIONS)
    }


def _curve(hits: np.ndarray, total: int) -> np.ndarray:
    envelope = precision_envelope(hits)
    return np.column_stack([np.arange(1, len(envelope) + 1) / total, envelope])


def _worst_cases(diagnosis: Diagnosis) -> Iterator[Case]:
    """Yield each cause's most confident errors, and the largest missed objects."""
    detections, names = diagnosis.detections, diagnosis.detections.names
    true, found = detections.true, detections.found
    for cause in filter(None, Cause):
        for row in np.flatnonzero(diagnosis.causes == cause)[:WORST]:
            about = [number for number in diagnosis.objects[[row]] if number >= 0]
            caption = f"{cause}: {names[found.label[row]]} {detections.scores[row]:.2f}"
            caption += "".join(f", on a true {names[true.label[number]]}" for number in about)
            yield Case(detections.scans[found.scan[row]], caption, found.boxes[[row]], true.boxes[about])
    missed = np.flatnonzero(diagnosis.fates == Cause.MISSED)
    for row in missed[np.argsort(-true.boxes[missed, 3:6].prod(1), kind="stable")[:WORST]]:
        caption = f"{Cause.MISSED}: {names[true.label[row]]}"
        yield Case(detections.scans[true.scan[row]], caption, np.zeros((0, 9)), true.boxes[[row]])

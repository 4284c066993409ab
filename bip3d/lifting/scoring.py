"""Scoring each object for each class, from all the views that see it."""

from collections.abc import Sequence

import numpy as np

from bip3d.lifting.grouping import Instance
from bip3d.lifting.structures import Boxes2D, Boxes3D, box_overlaps
from data_shards.geometry.boxes import box_rotations

_MATCH_IOU, _FULL_IOU = 0.45, 0.7
_PRIOR, _WPOW, _POW, _Z = 1.0, 1.0, 1.0, 0.0
_OWN, _RIVAL, _T, _MEM = 2.0, 0.5, 8.0, 0.0
_PAIRS = 1000
_PROBES = 32
_DUPLICATE, _DEMOTION = 0.45, 0.1
_BOTH = 1.0


def class_scores(instances: Sequence[Instance], detections: Sequence[Boxes2D]) -> np.ndarray:
    outlines = np.zeros((len(detections), len(instances), 4), np.float32)
    weights = np.zeros((len(detections), len(instances)), np.float32)
    for number, instance in enumerate(instances):
        outlines[instance.views, number] = instance.outlines
        weights[instance.views, number] = (instance.shares / instance.shares.max()) ** _WPOW
    total = np.zeros((len(instances), detections[0].scores.shape[1]), np.float32)
    for view, found in enumerate(detections):
        seen = np.flatnonzero(weights[view])
        overlaps = box_overlaps(outlines[view, seen, None], found.boxes)
        rows, columns = np.nonzero(overlaps > _MATCH_IOU)
        if len(rows):
            fit = np.minimum((overlaps[rows, columns] - _Z) / (_FULL_IOU - _Z), 1)
            matched, starts = np.unique(seen[rows], return_index=True)
            best = np.maximum.reduceat(found.scores[columns] * fit[:, None], starts)
            total[matched] += weights[view, matched, None] * best**_POW
    return (total / (weights.sum(0) + _PRIOR * (1 - 1 / len(detections)))[:, None]) ** (1 / _POW)


def confidence(instances, mean, classes):
    mean = mean.astype(np.float64) + 1e-6
    own = mean[:, :classes]
    asked = (own**_T).sum(1, keepdims=True) ** (1 / _T)
    everything = (mean**_T).sum(1, keepdims=True) ** (1 / _T)
    members = np.array([len(i.member_views) / (len(i.views) + 1) for i in instances])[:, None]
    return own * (own / asked) ** _OWN * (asked / everything) ** _RIVAL * members**_MEM


def rank(instances: Sequence[Instance], boxes: np.ndarray, mean: np.ndarray, classes: int) -> Boxes3D:
    scores = confidence(instances, mean, classes).ravel()
    pairs = np.argsort(-scores, kind="stable")[:_PAIRS]
    objects, labels, scores = *np.divmod(pairs, classes), scores[pairs]
    held = _shares_held(instances, boxes)
    same = np.maximum(held, held.T * _BOTH) > _DUPLICATE
    taken = np.zeros((classes, len(boxes)), bool)
    for place, (number, label) in enumerate(zip(objects, labels, strict=True)):
        if taken[label, number]:
            scores[place] *= _DEMOTION
        else:
            taken[label] |= same[number]
    order = np.argsort(-scores, kind="stable")
    return Boxes3D(boxes[objects[order]], scores[order], labels[order])


def _shares_held(instances: Sequence[Instance], boxes: np.ndarray) -> np.ndarray:
    """Return the (boxes, instances) share of each instance's points that lies in each box."""
    probes = [item.points[np.linspace(0, len(item.points) - 1, _PROBES).astype(int)] for item in instances]
    points = np.vstack(probes).T
    inside = (
        (np.abs(axes.T @ (points - box[:3, None])) < box[3:6, None] / 2 + 0.03).all(0)
        for box, axes in zip(boxes, box_rotations(boxes), strict=True)
    )
    return np.array([row.reshape(-1, _PROBES).mean(1) for row in inside])

"""Scoring each object for each class, from all the views that see it."""

from collections.abc import Sequence

import numpy as np

from bip3d.evaluation.results import KEPT_PAIRS
from bip3d.lifting.depth_maps import DepthMaps
from bip3d.lifting.grouping import Instance
from bip3d.lifting.structures import Boxes2D, Boxes3D, box_overlaps
from data_shards.geometry.boxes import box_rotations

_MATCH_IOU = 0.45  # A detection counts for an outline from this overlap,
_FULL_IOU = 0.7  # and counts fully from this one.
_PROBES = 32  # points of an object that are tested against other boxes
_DUPLICATE, _DEMOTION = 0.45, 0.01  # A box that shares this part of its points with a better one has its odds scaled.
_LATTICE = np.stack(np.meshgrid(*[np.linspace(-0.45, 0.45, 4)] * 3), -1).reshape(-1, 3)  # in a unit box
_SMALL = 0.6  # metres; the 2D detector is less sure of things with a shorter diagonal, so their scores are raised
_BEST_VIEW = 0.1  # The best view has this share in an object's scores, since one close look can settle its class.
_SUPPORT = 0.4  # An object whose measured surface fills less of its 2D boxes, in sum, may be a stray in front of them.
_EVEN_ODDS = 0.155  # the evidence at which about half of the boxes are right


def class_scores(
    maps: DepthMaps, instances: Sequence[Instance], boxes: np.ndarray, detections: Sequence[Boxes2D]
) -> np.ndarray:
    """Return each object's (objects, all classes) mean 2D scores, from the detections that match its outlines.

    A view counts by how much of the object it sees, and from how near. One that detects nothing there lowers the mean.
    """
    outlines = np.zeros((2, len(maps), len(instances), 4), np.float32)
    weights = np.zeros((len(maps), len(instances)), np.float32)
    for number, (item, box, axes) in enumerate(zip(instances, boxes, box_rotations(boxes), strict=True)):
        outlines[:, item.views, number] = item.outlines, _with_holes(maps, item, box, axes)
        distances = np.linalg.norm(maps.poses[item.views, :3, 3] - box[:3], axis=1)
        worth = item.shares / distances.clip(min=2 * np.linalg.norm(box[3:6]))  # Nearer than that shows no more.
        weights[item.views, number] = worth / worth.max()
    total = np.zeros((len(instances), detections[0].scores.shape[1]), np.float32)
    peak = total.copy()
    for view, found in enumerate(detections):
        seen = np.flatnonzero(weights[view])
        overlaps = box_overlaps(outlines[:, view, seen, None], found.boxes).max(0)
        rows, columns = np.nonzero(overlaps > _MATCH_IOU)
        if len(rows):
            fit = np.minimum(overlaps[rows, columns] / _FULL_IOU, 1)
            matched, starts = np.unique(seen[rows], return_index=True)
            best = np.maximum.reduceat(found.scores[columns] * fit[:, None], starts)
            best *= weights[view, matched, None]
            total[matched] += best
            peak[matched] = np.maximum(peak[matched], best)
    # One more view, which found nothing, keeps a single lucky detection from ranking first in a longer capture.
    mean = total / (weights.sum(0) + 1 - 1 / len(maps))[:, None]
    return (1 - _BEST_VIEW) * mean + _BEST_VIEW * peak


def _with_holes(maps: DepthMaps, instance: Instance, box: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Widen the (views, 4) outlines over the places in the box that have no depth, which may be dark parts of it."""
    seen = maps.project(box[:3] + (_LATTICE * box[3:6]) @ axes.T, instance.views)
    both = np.stack([instance.outlines, seen.outlines(maps.holes(instance.views, seen.x, seen.y) & (seen.z > 0))])
    return np.hstack([both[..., :2].min(0), both[..., 2:].max(0)])


def rank(instances: Sequence[Instance], boxes: np.ndarray, mean: np.ndarray, classes: int) -> Boxes3D:
    """Turn the `mean` 2D scores into the chance that each box is an object of each class, and keep the best pairs."""
    odds = (_evidence(instances, boxes, mean, classes).ravel() / _EVEN_ODDS) ** 2
    pairs = np.argsort(-odds, kind="stable")[:KEPT_PAIRS]
    objects, labels, odds = *np.divmod(pairs, classes), odds[pairs]

    # A part of a better box of its class, or a group that holds one, is probably no object of its own.
    held = _shares_held(instances, boxes)
    repeats, taken = np.maximum(held, held.T) > _DUPLICATE, np.zeros((classes, len(boxes)), bool)
    for place, (number, label) in enumerate(zip(objects, labels, strict=True)):
        if taken[label, number]:
            odds[place] *= _DEMOTION
        else:
            taken[label] |= repeats[number]
    order = np.argsort(-odds, kind="stable")
    return Boxes3D(boxes[objects[order]], odds[order] / (1 + odds[order]), labels[order])


def _evidence(instances: Sequence[Instance], boxes: np.ndarray, mean: np.ndarray, classes: int) -> np.ndarray:
    """Return the (objects, classes) scores, lowered where another class fits better or few views agree."""
    mean = mean.astype(np.float64) + 1e-6
    # The 8-norm is a soft maximum, so a near tie between two classes lowers both a little.
    own, asked, everything = mean[:, :classes], *(np.linalg.norm(m, 8, 1)[:, None] for m in (mean[:, :classes], mean))
    smallness = np.sqrt(_SMALL / np.linalg.norm(boxes[:, 3:6], axis=1)).clip(1, 2)
    supported = np.array([min(item.support / _SUPPORT, 1) for item in instances])
    detected = np.array([len(item.member_views) / len(item.views) for item in instances])
    return own * (own / asked) ** 2 * (asked / everything) * (smallness * supported**0.5 * detected**0.25)[:, None]


def _shares_held(instances: Sequence[Instance], boxes: np.ndarray) -> np.ndarray:
    """Return the (boxes, instances) share of each instance's points that lies in each box."""
    probes = [item.points[np.linspace(0, len(item.points) - 1, _PROBES).astype(int)] for item in instances]
    points = np.vstack(probes).T
    inside = (
        (np.abs(axes.T @ (points - box[:3, None])) < box[3:6, None] / 2 + 0.03).all(0)
        for box, axes in zip(boxes, box_rotations(boxes), strict=True)
    )
    return np.array([row.reshape(-1, _PROBES).mean(1) for row in inside])

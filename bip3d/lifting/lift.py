"""From the 2D detections of posed RGB-D views to the objects of a room. docs/lifting.md explains the method."""

from collections.abc import Sequence

import numpy as np

from bip3d.lifting.depth_maps import DepthMaps
from bip3d.lifting.fitting import fit_box, room_heading
from bip3d.lifting.grouping import group
from bip3d.lifting.scoring import class_scores, rank
from bip3d.lifting.segments import segment
from bip3d.lifting.structures import Boxes2D, Boxes3D, box_overlaps
from data_shards.scan import Frame

_LIFTED = 20  # detections of each view
_WEAKEST = 0.007  # The limit is low, because a good box of a small thing may score only 0.02.
_REPEAT_IOU = 0.7


def lift(frames: Sequence[Frame], detections: Sequence[Boxes2D], classes: int) -> Boxes3D:
    """`frames` are upright, have depth, and lie in a world with z up and the floor at 0.

    The first `classes` columns of the detections' scores are the caller's. The rest are background classes.
    """
    if not frames:
        return Boxes3D.empty()
    maps = DepthMaps(frames)
    detections = [
        Boxes2D(maps.to_image_plane(view, found.boxes), found.scores) for view, found in enumerate(detections)
    ]
    chosen = [_distinct(found, classes) for found in detections]
    views = np.arange(len(frames)).repeat([len(found.boxes) for found in chosen])
    if not len(views):
        return Boxes3D.empty()

    segments = segment(maps, views, np.vstack([c.boxes for c in chosen]), np.vstack([c.scores for c in chosen]))
    instances = group(maps, segments, _strengths(segments.scores, classes))
    if not instances:
        return Boxes3D.empty()
    walls = room_heading(maps)
    boxes = np.array([fit_box(maps, instance, walls) for instance in instances])
    return rank(instances, boxes, class_scores(maps, instances, boxes, detections), classes)


def _strengths(scores: np.ndarray, classes: int) -> np.ndarray:
    """Return each detection's best score among the caller's classes, lowered if a background class does better."""
    own = scores[:, :classes].max(1)
    return own * np.sqrt(own / scores.max(1).clip(min=1e-9))


def _distinct(found: Boxes2D, classes: int) -> Boxes2D:
    """Keep a view's strongest detections, by non-maximum suppression across classes."""
    boxes, strengths = found.boxes, _strengths(found.scores, classes)
    order = np.argsort(-strengths, kind="stable")[: 4 * _LIFTED]
    order = order[(strengths[order] > _WEAKEST) & (boxes[order, 2:] > boxes[order, :2]).all(1)]
    repeats, alive = np.triu(box_overlaps(boxes[order, None], boxes[order]) > _REPEAT_IOU, 1), np.ones(len(order), bool)
    for row in range(len(order)):
        if alive[row]:
            alive &= ~repeats[row]
    kept = order[alive][:_LIFTED]
    return Boxes2D(boxes[kept], found.scores[kept])

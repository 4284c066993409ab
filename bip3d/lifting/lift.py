"""From the 2D detections of posed RGB-D views to the objects of the scene."""

from collections.abc import Sequence

import numpy as np

from bip3d.lifting.depth_maps import DepthMaps, to_image_plane
from bip3d.lifting.fitting import fit_box, room_heading
from bip3d.lifting.grouping import box_overlaps, group
from bip3d.lifting.segments import segment
from bip3d.lifting.structures import Boxes2D, Boxes3D
from data_shards.geometry.boxes import box_rotations
from data_shards.scan import Frame

_KEPT = 20
_WEAKEST = 0.015
_NMS = 0.7
_RIVAL = 1.0
_OWN = 2.0
_DUP = 0.6
_DEM=.1
_SR = 0.5

def lift(frames, detections, classes, threshold=0.0):
    if not frames:
        return Boxes3D(np.zeros((0, 9)), np.zeros(0), np.zeros(0, int))
    maps = DepthMaps(frames)
    views, boxes, scores, planes = [], [], [], []
    for view, (frame, found) in enumerate(zip(frames, detections, strict=True)):
        plane = to_image_plane(found.boxes, frame.intrinsics).astype(np.float32)
        plane = plane.clip(np.tile(maps.bounds[view, :2], 2), np.tile(maps.bounds[view, 2:], 2))
        planes.append(plane)
        kept = _distinct(plane, _strengths(found.scores, classes))
        views.append(np.full(len(kept), view)); boxes.append(plane[kept]); scores.append(found.scores[kept])
    segments = segment(maps, *map(np.concatenate, (views, boxes, scores)))
    instances = group(maps, segments, _strengths(segments.scores, classes))
    if not instances:
        return Boxes3D(np.zeros((0, 9)), np.zeros(0), np.zeros(0, int))
    walls = room_heading(maps)
    fitted = np.array([fit_box(maps, instance, walls) for instance in instances]).reshape(-1, 9)
    global DEBUG; DEBUG = instances, fitted, segments, maps, planes
    return rank(instances, fitted, classes, threshold, class_scores(instances, planes, detections))

def _strengths(scores, classes):
    own = scores[:, :classes].max(1)
    return own * (own / scores.max(1)) ** _SR

_IOU, _FULL, _PRIOR, _WPOW, _POW = 0.45, 0.7, 1., 1., 1.
def class_scores(instances, planes, detections):
    outlines = np.zeros((len(planes), len(instances), 4), np.float32)
    weights = np.zeros((len(planes), len(instances)), np.float32)
    for number, instance in enumerate(instances):
        outlines[instance.views, number] = instance.outlines
        weights[instance.views, number] = (instance.shares / instance.shares.max()) ** _WPOW
    total = np.zeros((len(instances), detections[0].scores.shape[1]), np.float32)
    for view, (plane, found) in enumerate(zip(planes, detections)):
        seen = np.flatnonzero(weights[view])
        overlaps = box_overlaps(outlines[view, seen, None], plane)
        rows, columns = np.nonzero(overlaps > _IOU)
        if len(rows):
            rows, starts = np.unique(r := rows, return_index=True)
            fit = np.minimum((overlaps[r, columns] - _Z) / (_FULL - _Z), 1)
            total[seen[rows]] += weights[view, seen[rows], None] * np.maximum.reduceat(found.scores[columns] * fit[:, None], starts) ** _POW
    return (total / (weights.sum(0) + _PRIOR * (1 - 1 / len(planes)))[:, None]) ** (1 / _POW) + 1e-9
_Z = 0.
def rank(instances, fitted, classes, threshold, raw):
    own = raw[:, :classes]
    scores = own * (own / own.max(1, keepdims=True)) ** _OWN * (own.max(1) / raw.max(1))[:, None] ** _RIVAL
    probes = np.array([i.points[np.linspace(0, len(i.points) - 1, 32).astype(int)] for i in instances]).reshape(-1, 3).T
    held = np.array([(np.abs(axes.T @ (probes - box[:3, None])) < box[3:6, None] / 2 + 0.03).all(0).reshape(-1, 32).mean(1) for box, axes in zip(fitted, box_rotations(fitted))])
    out = []
    for c in range(classes):
        kept = []
        for i in np.argsort(-scores[:, c]):
            if scores[i, c] < 1e-3*scores[:, c].max(): break
            dup = bool(kept) and max(held[i, kept].max(), held[kept, i].max()) > _DUP
            if not dup: kept.append(i)
            out.append((i, c, scores[i, c] * (_DEM if dup else 1)))
    i, c, s = map(np.array, zip(*sorted(out, key=lambda r: -r[2])))
    k = s >= threshold
    return Boxes3D(fitted[i[k]], s[k], c[k])


def _distinct(boxes, scores):
    order = np.argsort(-scores, kind="stable")[: 4 * _KEPT]
    order = order[(scores[order] > _WEAKEST) & (boxes[order, 2:] > boxes[order, :2]).all(1)]
    low, high = boxes[order, :2], boxes[order, 2:]
    common = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low)).clip(0).prod(-1)
    areas = (high - low).prod(1)
    repeats = np.triu(common > _NMS * (areas[:, None] + areas - common), 1)
    alive = np.ones(len(order), bool)
    for row in range(len(order)):
        if alive[row]:
            alive &= ~repeats[row]
    return order[alive][:_KEPT]

"""Greedy non-maximum suppression of oriented boxes, by their exact IoU."""

import numba
import numpy as np
from numpy import ndarray

from bip3d.geometry.iou import compiled_iou
from data_shards.geometry.boxes import box_rotations


def suppress(boxes: ndarray, scores: ndarray, threshold: float, groups: ndarray | None = None) -> ndarray:
    """Return the indices of the (n, 9) boxes that survive, best first.

    A box is dropped if its IoU with a better, surviving box of the same group exceeds `threshold`.
    """
    order = np.argsort(-scores, kind="stable")
    ranked = np.ascontiguousarray(boxes[order], np.float64)
    groups = np.zeros(len(order), np.int64) if groups is None else np.asarray(groups, np.int64)[order]
    return order[_survivors(ranked, box_rotations(ranked), groups, threshold)]


@numba.njit(cache=True, nogil=True)
def _survivors(boxes: ndarray, axes: ndarray, groups: ndarray, threshold: float) -> ndarray:
    alive = np.ones(len(boxes), np.bool_)
    for best in range(len(boxes)):
        if alive[best]:
            rivals = best + 1 + np.flatnonzero(alive[best + 1 :] & (groups[best + 1 :] == groups[best]))
            alive[rivals] = compiled_iou(boxes, axes, boxes, axes, np.full(len(rivals), best), rivals) <= threshold
    return alive

"""Exact overlap of oriented boxes, in float64.

The intersection's surface is each box's faces clipped to the other box, and the divergence theorem turns that
surface into a volume. Coplanar faces would be counted twice or never, so the second box grows by about a part in
a billion, and the result is rounded to remove that again. An IoU of exactly 0.5 therefore does not exceed 0.5.
"""

import numba
import numpy as np
from numpy import ndarray

from data_shards.geometry.boxes import box_rotations

_GROWTH = 1 + 1.2345e-9
_DECIMALS = 7
_MAX_VERTICES = 16  # a quadrilateral gains at most one vertex from each of six planes; the rest is slack


def paired_iou(first: ndarray, second: ndarray, first_index: ndarray, second_index: ndarray) -> ndarray:
    """Return the IoU of first[first_index[k]] and second[second_index[k]] for every k. Boxes are (n, 9)."""
    first, second = (np.ascontiguousarray(boxes, np.float64).reshape(-1, 9) for boxes in (first, second))
    indices = (np.ascontiguousarray(index, np.int64) for index in (first_index, second_index))
    return compiled_iou(first, box_rotations(first), second, box_rotations(second), *indices)


def box_iou(first: ndarray, second: ndarray) -> ndarray:
    """Return the (n, m) IoU of every pair. A box without volume overlaps nothing."""
    rows, columns = np.indices((len(first), len(second)))
    return paired_iou(first, second, rows.ravel(), columns.ravel()).reshape(rows.shape)


@numba.njit(cache=True, nogil=True)
def compiled_iou(
    a: ndarray, a_axes: ndarray, b: ndarray, b_axes: ndarray, a_index: ndarray, b_index: ndarray
) -> ndarray:
    """The body of `paired_iou`, which other Numba functions can call. It takes the boxes' (n, 3, 3) rotations."""
    result = np.zeros(len(a_index))
    rotation, inverse, polygons = np.empty((3, 3)), np.empty((3, 3)), np.empty((2, _MAX_VERTICES, 3))
    a_half, b_half, b_centre, a_centre = np.empty(3), np.empty(3), np.empty(3), np.empty(3)
    for pair in range(len(result)):
        i, j = a_index[pair], b_index[pair]
        distance = a_diagonal = b_diagonal = 0.0
        for k in range(3):
            distance += (a[i, k] - b[j, k]) ** 2
            a_diagonal += a[i, 3 + k] ** 2
            b_diagonal += b[j, 3 + k] ** 2
        a_volume, b_volume = a[i, 3] * a[i, 4] * a[i, 5], b[j, 3] * b[j, 4] * b[j, 5]
        if 2 * np.sqrt(distance) > np.sqrt(a_diagonal) + np.sqrt(b_diagonal) or min(a_volume, b_volume) <= 0:
            continue

        # Express each box in the other's frame.
        for row in range(3):
            a_half[row], b_half[row] = a[i, 3 + row] / 2, b[j, 3 + row] / 2 * _GROWTH
            a_centre[row] = b_centre[row] = 0
            for k in range(3):
                b_centre[row] += a_axes[i, k, row] * (b[j, k] - a[i, k])
                a_centre[row] += b_axes[j, k, row] * (a[i, k] - b[j, k])
                entry = 0.0
                for axis in range(3):
                    entry += a_axes[i, axis, row] * b_axes[j, axis, k]
                rotation[row, k] = inverse[k, row] = entry

        # The volume is the sum of the pyramids from a's centre to every clipped face.
        volume = 0.0
        for axis in range(3):
            for sign in (-1.0, 1.0):
                volume += _face_area(a_half, a_centre, inverse, axis, sign, b_half, polygons) * a_half[axis] / 3
                height = b_half[axis] - sign * a_centre[axis]
                volume += _face_area(b_half, b_centre, rotation, axis, sign, a_half, polygons) * height / 3
        volume = min(max(volume, 0.0), a_volume, b_volume)
        result[pair] = volume / (a_volume + b_volume - volume)
    return np.round(result, _DECIMALS)


@numba.njit(cache=True)
def _face_area(
    half: ndarray, centre: ndarray, axes: ndarray, axis: int, sign: float, bounds: ndarray, polygons: ndarray
) -> float:
    """Return the area of one face of a box within ±bounds, by Sutherland–Hodgman clipping."""
    u, v = (axis + 1) % 3, (axis + 2) % 3
    for corner in range(4):
        along_u, along_v = half[u] * (1 if corner in (1, 2) else -1), half[v] * (1 if corner >= 2 else -1)
        for k in range(3):
            on_face = axes[k, u] * along_u + axes[k, v] * along_v
            polygons[0, corner, k] = centre[k] + axes[k, axis] * half[axis] * sign + on_face

    count = 4
    for plane in range(6):
        source, target, normal = plane % 2, 1 - plane % 2, plane // 2
        side, kept = 1 - 2 * source, 0
        for vertex in range(count):
            following = vertex + 1 if vertex + 1 < count else 0
            here = side * polygons[source, vertex, normal] - bounds[normal]
            there = side * polygons[source, following, normal] - bounds[normal]
            if here <= 0 and kept < _MAX_VERTICES:
                for k in range(3):
                    polygons[target, kept, k] = polygons[source, vertex, k]
                kept += 1
            if (here <= 0) != (there <= 0) and kept < _MAX_VERTICES:
                for k in range(3):
                    start = polygons[source, vertex, k]
                    polygons[target, kept, k] = start + (polygons[source, following, k] - start) * here / (here - there)
                kept += 1
        count = kept
        if count < 3:
            return 0.0

    area = 0.0
    for vertex in range(1, count - 1):
        for k in range(3):
            m, n = (k + 1) % 3, (k + 2) % 3
            first_m, first_n = polygons[0, vertex, m] - polygons[0, 0, m], polygons[0, vertex, n] - polygons[0, 0, n]
            next_m, next_n = (
                polygons[0, vertex + 1, m] - polygons[0, 0, m],
                polygons[0, vertex + 1, n] - polygons[0, 0, n],
            )
            area += (first_m * next_n - first_n * next_m) * axes[k, axis]
    return abs(area) / 2

"""Sparse samples of a frame's depth, with the normals of those that lie on flat patches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from data_shards.scan import Frame

_ACROSS = 32  # samples along a frame's longer side; closer ones would give noisier normals


class Surfaces(NamedTuple):
    """One row for each sampled pixel of some frames. All are (n, 3), in metres, in one frame of reference."""

    cameras: np.ndarray
    rays: np.ndarray  # the step from the camera for one metre of depth
    points: np.ndarray  # NaN where depth is missing
    normals: np.ndarray  # unit length and facing the camera; NaN where the surface is not flat

    def moved(self, move: np.ndarray) -> "Surfaces":
        turn, shift = move[:3, :3].T, move[:3, 3]
        return Surfaces(self.cameras @ turn + shift, self.rays @ turn, self.points @ turn + shift, self.normals @ turn)


def sample_surfaces(frames: Sequence[Frame], poses: np.ndarray) -> Surfaces:
    """Sample the frames' depth, and place it by the (n, 4, 4) camera-to-world `poses` instead of their own."""
    parts = [
        _in_camera(frame).moved(pose) for frame, pose in zip(frames, poses, strict=True) if frame.depth is not None
    ]
    return Surfaces(*(np.concatenate([np.zeros((0, 3)), *(part[field] for part in parts)]) for field in range(4)))


def cell_keys(cells: np.ndarray) -> np.ndarray:
    """Turn (..., 3) grid coordinates into one integer for each cell, so that an empty cell takes no memory."""
    x, y, z = np.moveaxis(np.floor(cells).astype(np.int64), -1, 0)
    return (x << 40) + (y << 20) + z


def _in_camera(frame: Frame) -> Surfaces:
    assert frame.depth is not None
    step = max(max(frame.depth.shape) // _ACROSS, 1)
    depth = frame.depth[::step, ::step] / frame.depth_scale
    rows, columns = np.indices(depth.shape) * step
    rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(frame.depth_intrinsics).T
    points = rays * np.where(depth > 0, depth, np.nan)[..., None]

    middle, spans, flat = points[1:-1, 1:-1], [], np.True_
    for before, after in ((points[:-2, 1:-1], points[2:, 1:-1]), (points[1:-1, :-2], points[1:-1, 2:])):
        spans.append(after - before)
        first, second = middle - before, after - middle
        along = _dot(first, second)
        flat = flat & (along > 0) & (_dot(first, first) * _dot(second, second) < 1.16 * along**2)  # a bend under 22°
    inner, normals = np.cross(*spans), np.full_like(points, np.nan)
    normals[1:-1, 1:-1] = inner / np.where(flat, np.sqrt(_dot(inner, inner)), np.nan)[..., None]
    return Surfaces(*(array.reshape(-1, 3) for array in (np.zeros_like(points), rays, points, normals)))


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i", first, second)

"""The depth of all views in one array, so that many points can be looked up in many views at once.

Image positions are (x / z, y / z) in the camera's frame, which colour and depth share whatever their intrinsics.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from data_shards.geometry.surfaces import cell_keys
from data_shards.scan import Frame

_LONGER_SIDE = 384  # pixels; larger depth maps are subsampled
_FARTHEST = 30.0  # metres; no depth camera measures objects beyond this
_STEEPEST = 8.0  # the tangent of the most grazing angle at which a surface is believed
SURFACE_CELL = 0.06  # metres; the room's surfaces have one point to a cell
_SURFACE_STEP = 6  # pixels between the samples that those points are taken from
_SMALLEST_HOLE = np.ones((4, 4), np.uint8)  # pixels; smaller gaps in depth are speckle


class Projection(NamedTuple):
    """Points as some views see them. All are (views, points)."""

    x: np.ndarray
    y: np.ndarray
    z: np.ndarray  # metres
    measured: np.ndarray  # the depth at the point's pixel; NaN outside the image and where depth is missing

    @property
    def visible(self) -> np.ndarray:
        return np.abs(self.measured - self.z) < depth_tolerance(self.z)

    @property
    def free(self) -> np.ndarray:
        """Whether the view looked through the point, which therefore lies in empty space."""
        return self.measured - self.z > depth_tolerance(self.z)

    def outlines(self, marked: np.ndarray) -> np.ndarray:
        """Return the (views, 4) boxes around the marked points. A view with none gets a box that has no area."""
        positions = np.stack([self.x, self.y])
        return np.vstack([np.where(marked, positions, 1e3).min(-1), np.where(marked, positions, -1e3).max(-1)]).T


def depth_tolerance(depth: np.ndarray) -> np.ndarray:
    """Metres by which two views may disagree about a surface, through the errors of depth and pose."""
    return 0.03 + 0.015 * depth


class DepthMaps:
    """Every frame must have depth."""

    def __init__(self, frames: Sequence[Frame]) -> None:
        maps, cameras = zip(*map(_metric_depth, frames), strict=True)
        height, width = np.max([depth.shape for depth in maps], axis=0)
        self.cameras = np.array(cameras, np.float32)  # (views, 4): fx, fy, cx, cy
        self.poses = np.array([frame.camera_to_world for frame in frames], np.float32)
        intrinsics = np.array([frame.intrinsics for frame in frames], np.float32)  # of the colour images
        self._centres, self._focals = intrinsics[:, [0, 1, 0, 1], 2], intrinsics[:, [0, 1, 0, 1], [0, 1, 0, 1]]
        edges = np.array([(0, 0, *frame.color.shape[1::-1]) for frame in frames], np.float32) - 0.5
        self.bounds = (edges - self._centres) / self._focals  # (views, 4): the box around each colour image
        # The last row and column stay NaN, and lookups outside an image are sent there.
        self.depth = np.full((len(maps), height + 1, width + 1), np.nan, np.float32)
        self.normals = np.full((len(maps), height // 2 + 1, width // 2 + 1, 3), np.nan, np.float32)
        self._holes = np.zeros(self.depth.shape, bool)
        for view, depth in enumerate(maps):
            holes = cv2.morphologyEx(np.isnan(depth).view(np.uint8), cv2.MORPH_OPEN, _SMALLEST_HOLE)
            self._holes[view, : depth.shape[0], : depth.shape[1]] = holes
            _drop_flying_pixels(depth, self.cameras[view])
            normals = _normals(depth, self.cameras[view]) @ self.poses[view, :3, :3].T
            self.depth[view, : depth.shape[0], : depth.shape[1]] = depth
            self.normals[view, : normals.shape[0], : normals.shape[1]] = normals

    def __len__(self) -> int:
        return len(self.depth)

    def to_image_plane(self, view: int, boxes: np.ndarray) -> np.ndarray:
        """Turn (n, 4) boxes in colour pixels into image positions, and cut them at the image's edges."""
        positions = (boxes.astype(np.float32) - self._centres[view]) / self._focals[view]
        return positions.clip(self.bounds[view, [0, 1, 0, 1]], self.bounds[view, [2, 3, 2, 3]])

    def project(self, points: np.ndarray, views: np.ndarray) -> Projection:
        """`points` is (n, 3), in the world."""
        poses = self.poses[views]
        axes = poses[:, :3, :3].transpose(2, 0, 1)  # (camera's axis, views, 3)
        x, y, z = axes @ points.astype(np.float32).T - (axes * poses[:, :3, 3]).sum(-1, keepdims=True)
        inverse = 1 / np.maximum(z, 1e-6)
        x, y = x * inverse, y * inverse
        left, top, right, bottom = self.bounds[views].T[..., None]
        inside = (z > 0.05) & (x > left) & (x < right) & (y > top) & (y < bottom)
        rows, columns = self._pixels(views, x, y)
        measured = self.depth.take((views[:, None] * self.depth.shape[1] + rows) * self.depth.shape[2] + columns)
        return Projection(x, y, z, np.where(inside, measured, np.nan))

    def unproject(self, views: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the depth, world points and normals at (len(views), n) image positions; NaN where there are none."""
        rows, columns = self._pixels(views, x, y)
        depth, poses = self.depth[views[:, None], rows, columns], self.poses[views]
        fx, fy, cx, cy = self.cameras[views].T[..., None]
        rays = np.stack([(columns - cx) / fx, (rows - cy) / fy, np.ones_like(depth)], -1, dtype=np.float32)
        points = (rays * depth[..., None]) @ poses[:, :3, :3].transpose(0, 2, 1) + poses[:, None, :3, 3]
        return depth, points, self.normals[views[:, None], rows // 2, columns // 2]

    def holes(self, views: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return where (len(views), n) image positions lie in a patch that has no depth, as black things give."""
        rows, columns = self._pixels(views, x, y)
        return self._holes[views[:, None], rows, columns]

    @cached_property
    def surfaces(self) -> tuple[np.ndarray, np.ndarray]:
        """The (n, 3) points and normals of the whole scene, one to a cell, so that their number measures area."""
        rows, columns = np.mgrid[: self.depth.shape[1] : _SURFACE_STEP, : self.depth.shape[2] : _SURFACE_STEP]
        fx, fy, cx, cy = self.cameras.T[..., None]
        _, points, normals = self.unproject(np.arange(len(self)), (columns.ravel() - cx) / fx, (rows.ravel() - cy) / fy)
        known = np.isfinite(points[..., 0] + normals[..., 0])
        points, normals = points[known], normals[known]
        first = np.unique(cell_keys(points / SURFACE_CELL), return_index=True)[1]
        return points[first], normals[first]

    def _pixels(self, views: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        fx, fy, cx, cy = self.cameras[views].T[..., None]
        rows, columns = y * fy + (cy + 0.5), x * fx + (cx + 0.5)
        last_row, last_column = self.depth.shape[1] - 1, self.depth.shape[2] - 1
        rows = np.where(rows < 0, last_row, np.minimum(rows, last_row))
        columns = np.where(columns < 0, last_column, np.minimum(columns, last_column))
        return rows.astype(np.int32), columns.astype(np.int32)


def _metric_depth(frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    """Return depth in metres, NaN where it is missing, and its fx, fy, cx and cy."""
    assert frame.depth is not None
    step = -(-max(frame.depth.shape) // _LONGER_SIDE)
    camera = frame.depth_intrinsics[[0, 1, 0, 1], [0, 1, 2, 2]] / step
    depth = frame.depth[::step, ::step].astype(np.float32) / np.float32(frame.depth_scale)
    depth[~((depth > 0) & (depth < _FARTHEST))] = np.nan
    return depth, camera


def _drop_flying_pixels(depth: np.ndarray, camera: np.ndarray) -> None:
    """Sensors smear an object's edge into a ramp that leads to the background. Set such pixels to NaN."""
    flying = np.zeros(depth.shape, bool)
    for values, marks, focal in ((depth, flying, camera[1]), (depth.T, flying.T, camera[0])):
        steps, limit = np.diff(values, axis=0), values[1:-1] * np.float32(_STEEPEST / focal)
        marks[1:-1] |= (np.minimum(steps[1:], steps[:-1]) > limit) | (np.maximum(steps[1:], steps[:-1]) < -limit)
    depth[flying] = np.nan


def _normals(depth: np.ndarray, camera: np.ndarray) -> np.ndarray:
    """Return unit normals that face the camera, in its frame, for every second row and column."""
    known = np.isfinite(depth)
    # A plane's inverse depth is linear in the image, so smoothing keeps it flat, and its slopes give the normal.
    total, share = (cv2.blur(image, (5, 5))[::2, ::2] for image in (np.where(known, 1 / depth, 0), known.astype("f")))
    inverse = total / np.where(share > 0.5, share, np.nan)
    fx, fy, cx, cy = camera
    along_x = cv2.Sobel(inverse, cv2.CV_32F, 1, 0, scale=fx / 16, borderType=cv2.BORDER_REPLICATE)
    along_y = cv2.Sobel(inverse, cv2.CV_32F, 0, 1, scale=fy / 16, borderType=cv2.BORDER_REPLICATE)
    y, x = (2 * np.arange(size, dtype=np.float32) for size in inverse.shape)
    along_z = inverse - along_x * ((x - cx) / fx) - along_y * ((y - cy) / fy)[:, None]
    scale = -1 / np.sqrt(along_x**2 + along_y**2 + along_z**2)
    return np.stack([along_x * scale, along_y * scale, along_z * scale], -1)

"""What the 3D page shows of a scan, apart from boxes: points, photographs, the cameras' path and the storeys.

web/src/data.ts describes each field.
"""

import base64
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from data_shards.geometry.frames import shrunk, upright
from data_shards.geometry.surfaces import cell_keys
from data_shards.io.prefetch import prefetch
from data_shards.scan import Frame, Region, Scan, poses_of, resized_intrinsics, spread

# These limits keep the page of a whole building under 30 MB, and a laptop's browser quick.
_VIEWS, _POINTS, _PHOTOS, _PHOTO_BYTES, _PATH = 600, 600_000, 240, 15_000_000, 4000
_SAMPLED, _CELL = 2_500_000, 0.015  # points that are lifted in all, of which one is kept in each cell of these metres
_PHOTO_SIDE, _DEPTH_SIDE, _QUALITY = 560, 64, 72
_CAMERA_SIZE, _RANGE, _STOREY = 0.1, 10.0, 1.7  # metres


def scenery(scan: Scan, regions: Sequence[Region]) -> dict[str, Any]:
    """`regions` hold the views to show. Everything is in the scan's levelled world."""
    views = sorted(view for region in regions for view in region.frames)
    views = [views[place] for place in spread(len(views), _VIEWS)]
    pictured = {views[place] for place in spread(len(views), _PHOTOS)}

    def read(view: int) -> tuple[np.ndarray, np.ndarray, dict[str, Any] | None]:
        frame = upright(shrunk(scan.frames[view]))
        return *coloured_points(frame, _SAMPLED // len(views)), _photo(frame, view) if view in pictured else None

    points, colors, found = zip(*prefetch(read, views, 4), strict=True)
    photos, path = list(filter(None, found)), poses_of(scan.frames)[:, :3, 3]
    while (size := sum(len(photo["image"]) + len(photo["depth"]) for photo in photos)) > _PHOTO_BYTES:
        photos = [photos[place] for place in spread(len(photos), len(photos) * _PHOTO_BYTES // size)]
    heights = np.sort([-region.move[2, 3] for region in regions])
    storeys = np.split(heights, np.flatnonzero(np.diff(heights) > _STOREY / 2) + 1)
    return {
        "cloud": _cloud(np.concatenate(points), np.concatenate(colors)),
        "photos": photos,
        "path": path[spread(len(path), _PATH)].round(3).tolist(),
        "floors": [float(np.median(storey)) for storey in storeys],
        "toUser": scan.world_to_user.ravel().tolist(),
    }


def coloured_points(frame: Frame, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return about `count` of the frame's (n, 3) world points at most, with their uint8 colours."""
    points = frame.points(1 if frame.depth is None else int(np.ceil(np.sqrt(frame.depth.size / count))))
    camera = frame.to_camera(points)
    pixels = (camera @ frame.intrinsics[:2].T / camera[:, 2:]).round().astype(int)
    inside = ((pixels >= 0) & (pixels < frame.color.shape[1::-1])).all(1) & (camera[:, 2] < _RANGE)
    return points[inside].astype(np.float32), frame.color[pixels[inside, 1], pixels[inside, 0]]


def _cloud(points: np.ndarray, colors: np.ndarray) -> dict[str, Any]:
    """One point is kept in each cell, so that a surface at which the camera lingered does not take them all."""
    kept = np.random.default_rng(0).permutation(np.unique(cell_keys(points / _CELL), return_index=True)[1])[:_POINTS]
    points, origin = points[kept], points.min(0, initial=0)
    step = max(float((points - origin).max(initial=0)) / 0xFFFF, 1e-4)
    places = ((points - origin) / step).round().astype("<u2")
    return {"places": _base64(places), "colors": _base64(colors[kept]), "origin": origin.tolist(), "step": step}


def _photo(frame: Frame, number: int) -> dict[str, Any]:
    def fitted(side: float) -> tuple[tuple[int, int], np.ndarray]:
        shape = [max(round(length * side / max(frame.color.shape)), 1) for length in frame.color.shape[:2]]
        return (shape[1], shape[0]), resized_intrinsics(frame.intrinsics, frame.color.shape, shape)

    (size, intrinsics), pose = fitted(_PHOTO_SIDE), frame.camera_to_world
    stored = fitted(min(_PHOTO_SIDE, max(frame.color.shape)))[0]  # The browser enlarges a small one.
    pixels = cv2.cvtColor(cv2.resize(frame.color, stored, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2BGR)
    corners = np.array([(0, 0, 1), (size[0], 0, 1), (*size, 1), (0, size[1], 1)]) @ np.linalg.inv(intrinsics).T
    small, small_intrinsics = fitted(_DEPTH_SIDE)
    depth: np.ndarray = np.zeros(0)
    if frame.depth is not None:
        to_small = (small_intrinsics @ np.linalg.inv(frame.depth_intrinsics))[:2]
        depth = cv2.warpAffine(frame.depth, to_small, small, flags=cv2.INTER_NEAREST) * (1000 / frame.depth_scale)
    return {
        "frame": number,
        "image": _base64(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1]),
        "size": size,
        "projection": (intrinsics @ np.linalg.inv(pose)[:3]).ravel().tolist(),
        "outline": (pose[:3, 3] + np.vstack([[0, 0, 0], _CAMERA_SIZE * corners @ pose[:3, :3].T])).round(3).tolist(),
        "depth": _base64(depth.clip(max=0xFFFF).astype("<u2")),
        "depthWidth": small[0],
    }


def _base64(array: np.ndarray) -> str:
    return base64.b64encode(array.tobytes()).decode()

"""Walking around a room with one of several imperfect RGB-D cameras."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from data_shards.geometry.boxes import points_in_boxes
from data_shards.rooms import CAMERAS
from data_shards.rooms.plan import Room
from data_shards.rooms.render import Scene
from data_shards.scan import Frame, pinhole

_MIN_PIXELS = 25  # pixels that an object must cover to count as visible


def photograph(room: Room, count: int, random: Generator, cameras: Sequence[str] = tuple(CAMERAS)) -> list[Frame]:
    width, height, degrees = CAMERAS[cameras[int(random.integers(len(cameras)))]]
    focal = width / 2 / np.tan(np.radians(degrees + random.uniform(-3, 3)) / 2)
    intrinsics = pinhole(focal, focal, *(np.array([width, height]) - 1) / 2 + random.uniform(-3, 3, 2))
    scene, start, frames = Scene(room, random), random.uniform(0, 2 * np.pi), []
    for number in range(count):
        pose = _pose(room, start + 2 * np.pi * (number + random.uniform(-0.4, 0.4)) / count, random)
        color, depth, facing, owner = scene.render(intrinsics, pose, height, width)
        color = color * np.float32(255 * random.uniform(0.85, 1.15)) + 3 * random.standard_normal(color.shape, "f")
        visible = np.flatnonzero(np.bincount(owner.ravel() + 1)[1:] >= _MIN_PIXELS).tolist()
        millimetres = _measure(depth, facing, random)
        frames.append(
            Frame(color.clip(0, 255).astype(np.uint8), intrinsics, pose, millimetres, intrinsics, 1000, visible)
        )
    return frames


def _pose(room: Room, bearing: float, random: Generator) -> np.ndarray:
    """Place a camera away from the centre along `bearing`, clear of the furniture, looking back across the room."""
    boxes = np.array([item.box for item in room.items])
    outward = np.array([np.cos(bearing), np.sin(bearing)]) * room.size[:2] / 2
    position = np.array([*outward * random.uniform(0.5, 0.9), random.uniform(1.3, 1.8)])
    while points_in_boxes(position[None], boxes, margin=0.25).any():
        position = position * [0.85, 0.85, 1] + [0, 0, 0.02]
    heading = bearing + np.pi + random.uniform(-0.6, 0.6)
    angles = heading - np.pi / 2, -np.pi / 2 - random.uniform(0.2, 0.5), random.normal(0, 0.05)
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_euler("ZXZ", angles).as_matrix(), position
    return pose


def _measure(depth: np.ndarray, facing: np.ndarray, random: Generator) -> np.ndarray:
    """Add noise that grows with range, and holes: at grazing angles, along edges, and in random patches."""
    holes = facing < 0.1
    holes[:, 1:] |= (np.abs(np.diff(depth)) > 0.3) & (random.random(depth.shape, "f")[:, 1:] < 0.5)
    rows, columns = np.ogrid[: depth.shape[0], : depth.shape[1]]
    for row, column, radius in random.uniform((0, 0, 2), (*depth.shape, 10), (random.integers(1, 5), 3)):
        holes |= (rows - row) ** 2 + (columns - column) ** 2 < radius**2
    noisy = depth + (0.002 + 0.0015 * depth**2) * random.standard_normal(depth.shape, "f")
    return np.where(holes, 0, noisy * 1000).round().clip(0, 65535).astype(np.uint16)

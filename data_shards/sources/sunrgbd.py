"""SUN RGB-D, as MMDetection3D's extraction scripts leave it in `sunrgbd_trainval`. A scan is one frame.

Its world has x right, y forward and z up, with the camera at the origin.
"""

from functools import partial
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from data_shards.errors import DataError
from data_shards.geometry.levelling import World, level_scan
from data_shards.options import Options
from data_shards.scan import Frame, Scan, Source, as_intrinsics
from data_shards.sources.parsing import as_pose, parsing, read_bytes, read_color

CLASSES = ("bed", "table", "sofa", "chair", "toilet", "desk", "dresser", "night_stand", "bookshelf", "bathtub")
_CAMERA_AXES = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])  # as columns, for a level camera
_DEPTH_SCALE = 1000
_FILES = ("calib/{}.txt", "label/{}.txt", "image/{}.jpg", "depth/{}.mat")


def find_splits(path: Path) -> dict[str, Path]:
    """Return the list of frames of each split."""
    folders = (path, path / "sunrgbd_trainval")
    lists = ((split, folder / f"{split}_data_idx.txt") for folder in folders for split in ("train", "val"))
    return {split: file for split, file in lists if file.is_file()}


def open_split(index: Path, options: Options) -> Source:
    with parsing(index):
        names = [f"{int(number):06d}" for number in _text(index).split()]
    scans = {f"sunrgbd/{name}": partial(_read_scan, index.parent, name, options) for name in names}
    files = {f"sunrgbd/{name}": [index.parent / part.format(name) for part in _FILES] for name in names}
    return Source(str(index), CLASSES, dict(scans), files=files)


def _text(path: Path) -> str:
    return read_bytes(path).decode("utf-8-sig")


def _read_scan(root: Path, name: str, options: Options) -> Scan:
    path, label_path, color_path, depth_path = (root / part.format(name) for part in _FILES)
    with parsing(path):
        tilt, matrix = np.array(_text(path).split(), float).reshape(2, 3, 3).mT  # MATLAB writes column by column.
        pose, intrinsics = as_pose(np.c_[tilt @ _CAMERA_AXES, np.zeros(3)]), as_intrinsics(matrix)
    if pose is None:
        raise DataError(f"{path} holds no rotation")
    intrinsics[:2, 2] -= 1  # MATLAB counts pixels from 1.
    boxes, labels, dropped = _read_objects(label_path)
    color = read_color(color_path)
    frame = Frame(color, intrinsics, pose, None, intrinsics, _DEPTH_SCALE, list(range(len(boxes))))
    frame.depth = _depth_map(depth_path, frame)
    scan = Scan(f"sunrgbd/{name}", [frame], boxes, labels, dropped=dropped)
    return level_scan(scan, str(depth_path), options, World.Z_UP, [color_path.name])


def _read_objects(path: Path) -> tuple[np.ndarray, list[str], dict[str, str]]:
    """A line has the class, a 2D box, the centre, half the lengths along y, x and z, and the direction of x."""
    with parsing(path):
        lines = [row for row in map(str.split, _text(path).lower().splitlines()) if row]
        rows = [row for row in lines if row[0] in CLASSES]
        numbers = np.array([row[1:] for row in rows], float).reshape(len(rows), 12)
    angles = np.arctan2(numbers[:, 11], numbers[:, 10])[:, None] * [1, 0, 0]
    others = (f"object {number} ({row[0]})" for number, row in enumerate(lines, start=1) if row[0] not in CLASSES)
    dropped = dict.fromkeys(others, "not one of the benchmark's ten classes")
    return np.hstack([numbers[:, 4:7], 2 * numbers[:, [8, 7, 9]], angles]), [row[0] for row in rows], dropped


def _depth_map(path: Path, frame: Frame) -> np.ndarray:
    """Project the file's world points, one for each measured pixel, back into a depth map."""
    with parsing(path), path.open("rb") as file:
        try:
            points = frame.to_camera(loadmat(file, variable_names=["instance"])["instance"][:, :3])
        except (MatReadError, OSError) as error:
            raise ValueError(str(error)) from error
    x, y, z = np.ascontiguousarray(points.T)
    (fx, _, cx), (_, fy, cy), _ = frame.intrinsics
    with np.errstate(divide="ignore", invalid="ignore"):
        columns, rows, units = np.rint(fx * x / z + cx), np.rint(fy * y / z + cy), np.rint(z * _DEPTH_SCALE)
    height, width, _ = frame.color.shape
    inside = (units > 0) & (units < 0xFFFF) & (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    if inside.sum() < 0.9 * len(points):
        raise DataError(f"{path} does not fit its calibration: {inside.sum()} of {len(points)} points are in the image")
    depth = np.zeros((height, width), np.uint16)
    depth[rows[inside].astype(int), columns[inside].astype(int)] = units[inside]
    return depth

"""ARKitScenes' 3D object detection set (3dod), as downloaded."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from data_shards.boxes import box_angles
from data_shards.errors import DataError
from data_shards.images import decode_color, decode_depth
from data_shards.scan import Frame, Scan, Source, pinhole
from data_shards.survey import centred_on_floor, with_visibility
from data_shards.trajectory import pose_at

CLASSES = (
    *("bathtub", "bed", "cabinet", "chair", "dishwasher", "fireplace", "oven", "refrigerator", "shelf"),
    *("sink", "sofa", "stool", "stove", "table", "toilet", "tv_monitor", "washer"),
)
_NAME_SLACK = (0, -1, 1)  # milliseconds by which the names of one frame's files may differ


def find_scans(root: Path) -> list[Path]:
    """Return the scan folders at or below `root`, which may be a scan, a fold, the dataset or its parent."""
    for depth in range(4):
        if found := sorted(path.parent for path in root.resolve().glob("*/" * depth + "*_frames") if path.is_dir()):
            return found
    return []


def open_scans(folders: list[Path]) -> Source:
    source = Source(CLASSES, scans := [])
    for folder in folders:
        path = folder / f"{_video(folder)}_3dod_annotation.json"
        with _reading(path):
            annotation = json.loads(path.read_bytes())
            if annotation.get("skipped"):
                source.dropped[str(folder)] = "its labellers skipped it"
            else:
                objects = annotation["data"]
                boxes = np.array([_box(item["segments"]["obbAligned"]) for item in objects]).reshape(-1, 9)
                scans.append(partial(_read_scan, folder, boxes, [str(item["label"]) for item in objects]))
    return source


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror or 'it is missing'}") from error
    except KeyError as error:
        raise DataError(f"{path} lacks the key {error}") from error
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise DataError(f"{path} is damaged: {error}") from error


def _video(folder: Path) -> str:
    return next(folder.glob("*_frames")).name.removesuffix("_frames")


def _box(record: dict) -> np.ndarray:
    axes = np.array(record["normalizedAxes"], float).reshape(3, 3).T  # Stored one axis to a row.
    box = np.concatenate([np.array([record["centroid"], record["axesLengths"]], float).reshape(6), box_angles(axes)])
    if not np.isfinite(box).all() or (box[3:6] <= 0).any():
        raise ValueError(f"a box has centre {record['centroid']} and size {record['axesLengths']}")
    return box


def _read_scan(folder: Path, boxes: np.ndarray, labels: list[str]) -> Scan:
    video = _video(folder)
    root = folder / f"{video}_frames"
    times, poses = _read_trajectory(root / "lowres_wide.traj")
    depths, cameras = _by_time(root / "lowres_depth", "png"), _by_time(root / "lowres_wide_intrinsics", "pincam")
    frames, dropped = [], {}
    for time, color in sorted(_by_time(root / "lowres_wide", "png").items()):
        depth, camera = (next((f[time + d] for d in _NAME_SLACK if time + d in f), None) for f in (depths, cameras))
        pose = pose_at(time / 1000, times, poses)
        if pose is None or camera is None:
            dropped[color.name] = "no pose" if pose is None else "no intrinsics"
        else:
            frames.append(_read_frame(color, depth, camera, pose))
    if not frames:
        raise DataError(f"{root / 'lowres_wide'} has no image with both a pose and intrinsics")
    if all(frame.depth is None for frame in frames):
        raise DataError(f"{root / 'lowres_depth'} has no depth maps, which tell us what each frame sees")
    fold = f"{folder.parent.name}/" if folder.parent.name in ("Training", "Validation") else ""
    return with_visibility(centred_on_floor(Scan(f"arkitscenes/{fold}{video}", frames, boxes, labels, dropped=dropped)))


def _by_time(folder: Path, suffix: str) -> dict[int, Path]:
    """Key the files `<video>_<seconds>.<suffix>` by millisecond."""
    files = {}
    for path in folder.glob(f"[!.]*.{suffix}"):
        with _reading(path):
            files[round(float(path.stem.rpartition("_")[2]) * 1000)] = path
    return files


def _read_trajectory(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return sorted times, and camera-to-world poses. The file holds time, axis-angle and translation, inverted."""
    with _reading(path):
        rows = np.loadtxt(path, ndmin=2, encoding="utf-8-sig")
        if rows.shape[1] != 7:
            raise ValueError("each line should have seven numbers")
    rows = rows[rows[:, 0].argsort()]
    tracked = np.isfinite(rows).all(1)
    rotations = Rotation.from_rotvec(rows[tracked, 1:4]).inv()
    poses = np.tile(np.eye(4), (len(rows), 1, 1))
    poses[tracked, :3, :3], poses[tracked, :3, 3] = rotations.as_matrix(), -rotations.apply(rows[tracked, 4:])
    poses[~tracked] = np.nan
    return rows[:, 0], poses


def _read_frame(color_path: Path, depth_path: Path | None, camera_path: Path, pose: np.ndarray) -> Frame:
    with _reading(camera_path):
        width, height, *numbers = camera = np.loadtxt(camera_path, encoding="utf-8-sig").ravel()
        if len(camera) != 6 or not (np.isfinite(camera) & (camera > 0)).all():
            raise ValueError("it should hold six positive numbers: width, height, fx, fy, cx, cy")
    with _reading(color_path):
        color = decode_color(color_path.read_bytes(), str(color_path))
    depth = None
    if depth_path is not None:
        with _reading(depth_path):
            depth = decode_depth(depth_path.read_bytes(), str(depth_path))
    for path, image in ((color_path, color), (depth_path, depth)):
        if image is not None and image.shape[:2] != (height, width):
            size = f"{image.shape[1]}×{image.shape[0]}"
            raise DataError(f"{path} is {size}, but {camera_path.name} describes {width:.0f}×{height:.0f} pixels")
    return Frame(color, pinhole(*numbers), pose, depth, pinhole(*numbers), depth_scale=1000)

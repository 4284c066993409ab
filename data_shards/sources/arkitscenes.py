"""ARKitScenes' 3D object detection set (3dod), as downloaded."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from data_shards.errors import DataError
from data_shards.geometry.boxes import box_angles
from data_shards.geometry.levelling import World, level_scan
from data_shards.options import Options
from data_shards.scan import Frame, LazyFrames, Scan, Source, pinhole
from data_shards.sources.parsing import Cameras, parsing, read_color, read_depth, with_cameras
from data_shards.sources.trajectories import if_tracked, poses_at

_RENAMED = {"sofa": "couch", "tv_monitor": "tv", "washer": "washing machine"}  # to EmbodiedScan's names
CLASSES = (
    *("bathtub", "bed", "cabinet", "chair", "dishwasher", "fireplace", "oven", "refrigerator", "shelf"),
    *("sink", "stool", "stove", "table", "toilet", *_RENAMED.values()),
)
_NAME_SLACK = (0, -1, 1)  # milliseconds by which the names of one frame's files may differ


def scan_id_of(folder: Path) -> str:
    fold = f"{folder.parent.name}/" if folder.parent.name in ("Training", "Validation") else ""
    return f"arkitscenes/{fold}{_video(folder)}"


def is_skipped(folder: Path) -> bool:
    """Whether the labellers skipped the scan. A damaged annotation is reported by `add_scan`."""
    with suppress(DataError), parsing(path := _annotation(folder)):
        return bool(json.loads(path.read_bytes()).get("skipped"))
    return False


def add_scan(source: Source, scan_id: str, folder: Path, options: Options) -> None:
    source.classes = CLASSES
    with parsing(path := _annotation(folder)):
        items = json.loads(path.read_bytes())["data"]
        boxes = np.array([_box(item["segments"]["obbAligned"]) for item in items]).reshape(-1, 9)
        labels = [_RENAMED.get(item["label"], str(item["label"])) for item in items]
    source.scans[scan_id] = partial(_read_scan, scan_id, folder, boxes, labels, options)
    source.files[scan_id] = [folder / f"{_video(folder)}_frames"]


def _annotation(folder: Path) -> Path:
    return folder / f"{_video(folder)}_3dod_annotation.json"


def _video(folder: Path) -> str:
    return next(folder.glob("*_frames")).name.removesuffix("_frames")


def _box(record: dict) -> np.ndarray:
    axes = np.array(record["normalizedAxes"], float).reshape(3, 3).T  # Stored one axis to a row.
    box = np.concatenate([np.array([record["centroid"], record["axesLengths"]], float).reshape(6), box_angles(axes)])
    if not np.isfinite(box).all() or (box[3:6] <= 0).any():
        raise ValueError(f"a box has centre {record['centroid']} and size {record['axesLengths']}")
    return box


def _read_scan(scan_id: str, folder: Path, boxes: np.ndarray, labels: list[str], options: Options) -> Scan:
    video = _video(folder)
    root = folder / f"{video}_frames"
    times, poses = _read_trajectory(root / "lowres_wide.traj")
    depths, cameras = _by_time(root / "lowres_depth", "png"), _by_time(root / "lowres_wide_intrinsics", "pincam")
    frames, kept, dropped = [], {}, {}
    colors = dict(sorted(_by_time(root / "lowres_wide", "png").items()))
    found = map(if_tracked, poses_at(np.array(list(colors)) / 1000, times, poses))
    for (time, color), pose in zip(colors.items(), found, strict=True):
        depth, camera = (next((f[time + d] for d in _NAME_SLACK if time + d in f), None) for f in (depths, cameras))
        if pose is None or camera is None:
            dropped[color.name] = "no pose" if pose is None else "no intrinsics"
        else:
            frames.append(partial(_read_frame, color, depth, camera, pose))
            kept[color.name] = pose
    if not frames:
        raise DataError(f"{root / 'lowres_wide'} has no image with both a pose and intrinsics")
    if not depths:
        raise DataError(
            f"{root / 'lowres_depth'} has no depth maps, which are needed to find the objects that each frame sees"
        )
    scan = Scan(scan_id, LazyFrames(frames, np.array([*kept.values()])), boxes, labels, dropped=dropped)
    return level_scan(scan, str(folder), options, World.Z_UP, list(kept))


def _by_time(folder: Path, suffix: str) -> dict[int, Path]:
    """Key the files `<video>_<seconds>.<suffix>` by millisecond."""
    files = {}
    for path in folder.glob(f"[!.]*.{suffix}"):
        with parsing(path):
            files[round(float(path.stem.rpartition("_")[2]) * 1000)] = path
    return files


def _read_trajectory(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return sorted times, and camera-to-world poses. A line holds a time and a world-to-camera pose."""
    with parsing(path):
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
    with parsing(camera_path):
        width, height, *numbers = camera = np.loadtxt(camera_path, encoding="utf-8-sig").ravel()
        if len(camera) != 6 or not (np.isfinite(camera) & (camera > 0)).all():
            raise ValueError("it should hold six positive numbers: width, height, fx, fy, cx, cy")
    color, depth = read_color(color_path), None if depth_path is None else read_depth(depth_path)
    for path, image in ((color_path, color), (depth_path, depth)):
        if image is not None and image.shape[:2] != (height, width):
            size = f"{image.shape[1]}×{image.shape[0]}"
            raise DataError(f"{path} is {size}, but {camera_path.name} describes {width:.0f}×{height:.0f} pixels")
    return with_cameras(color, depth, 1000, Cameras(k := pinhole(*numbers), k), pose, (color_path, depth_path))

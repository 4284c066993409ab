"""The folder layouts of research datasets: ScanNet's export, 7-Scenes and 3DMatch, Replica, and EmbodiedScan's demo."""

import re

import numpy as np

from data_shards.errors import DataError
from data_shards.scan import pinhole, resized_intrinsics
from data_shards.sources.archives import Place
from data_shards.sources.captures.records import (
    Capture,
    FrameRecord,
    Packed,
    if_present,
    images_in,
    read_camera,
    read_numbers,
    read_rows,
    small_file,
    thinned,
)
from data_shards.sources.parsing import as_pose, image_size, parsing, text_matrix
from data_shards.sources.trajectories import BODY_AXES, if_tracked, rigid_poses

_RATE = 30  # frames in a second
_SCANNET_SIZES = ((1296, 968), (640, 480))
_KINECT = pinhole(525, 525, 320, 240), pinhole(585, 585, 320, 240)  # 7-Scenes' colour and depth cameras
_NO_CAMERA = "it has no camera-intrinsics.txt, so its camera is taken to be the Kinect of 7-Scenes"
_REPLICA = pinhole(600, 600, 599.5, 339.5), (1200, 680), 6553.5  # the camera, its size, and depth units in a metre


def read_scannet(folder: Place) -> Capture:
    """The export of ScanNet's SensReader."""
    colors = images_in(folder / "color")
    depths = [if_present(folder / f"depth/{color.stem}.png") for color in colors]
    cameras = [
        _scannet_camera(folder / f"intrinsic/intrinsic_{kind}.txt", next(filter(None, images), None))
        for kind, images in (("color", colors), ("depth", depths))
    ]
    poses = (_pose_in(folder / f"pose/{color.stem}.txt") for color in colors)
    records = [FrameRecord(*parts, cameras[0], cameras[1]) for parts in zip(colors, depths, poses, strict=True)]
    return Capture(_keyframes(records), 1000, likely_z_up=True)


def _scannet_camera(path: Place, image: Place | None) -> np.ndarray | None:
    """SensReader can resize the images, but it leaves the intrinsics as they were."""
    if image is None:
        return None
    intrinsics, size = read_camera(path), image_size(image)
    for original in (size, *_SCANNET_SIZES):
        if np.abs(intrinsics[:2, 2] / original - 0.5).max() < 0.05:
            return resized_intrinsics(intrinsics, original[::-1], size[::-1])
    return intrinsics


def read_sequence(folder: Place) -> Capture:
    """One seq-NN folder of 7-Scenes or 3DMatch."""
    stated = if_present(folder / "camera-intrinsics.txt") or if_present(folder.parent / "camera-intrinsics.txt")
    cameras, records = (read_camera(stated), None) if stated else _KINECT, []
    for color in (image for image in images_in(folder) if image.stem.endswith(".color")):
        name = color.stem.removesuffix(".color")
        depth, pose = if_present(folder / f"{name}.depth.png"), _pose_in(folder / f"{name}.pose.txt")
        records.append(FrameRecord(color, depth, pose, *cameras))
    return Capture(_keyframes(records), 1000, notes=[] if stated else [_NO_CAMERA])


def read_replica(path: Place) -> Capture:
    """NICE-SLAM's renderings. `path` is traj.txt, whose lines are numbered as the images are."""
    (intrinsics, size, scale), table, records = _REPLICA, read_numbers(path, 16), []
    for color in (image for image in images_in(path.parent / "results") if image.name.startswith("frame")):
        if (number := _number(color)) >= len(table):
            raise DataError(f"{path} is cut short: it has {len(table)} poses, and none for {color.name}")
        depth = if_present(color.with_name(f"depth{color.stem.removeprefix('frame')}.png"))
        with parsing(f"{path}, pose {number + 1},"):
            records.append(FrameRecord(color, depth, as_pose(table[number]), intrinsics, size=size))
    return Capture(_keyframes(records), scale, likely_z_up=True)


def read_embodiedscan_demo(path: Place) -> Capture:
    """`path` is poses.txt. Its first line is skipped, as in the authors' demo."""
    folder, table = path.parent, read_numbers(path, 8, skip=1)
    intrinsics, alignment = read_camera(folder / "intrinsic.txt"), _pose_in(folder / "axis_align_matrix.txt")
    poses = (np.eye(4) if alignment is None else alignment) @ rigid_poses(table[:, 1:4], table[:, 4:]) @ BODY_AXES
    capture = Capture([], 1000, likely_z_up=True)
    for (time, *_), pose in zip(read_rows(path)[1:], poses, strict=True):
        if color := if_present(folder / f"rgb/{time}.jpg"):
            depth = if_present(folder / f"depth/{time}.png")
            capture.frames.append(FrameRecord(color, depth, if_tracked(pose), intrinsics))
        else:
            capture.dropped[f"{time}.jpg"] = "its image is absent"
    return capture


def _pose_in(path: Place) -> np.ndarray | None:
    with parsing(path):
        return as_pose(text_matrix(small_file(path))) if path.is_file() else None


def _number(image: Place | Packed) -> int:
    if not (digits := re.search(r"\d+", image.name)):
        raise DataError(f"{image} has no frame number in its name")
    return int(digits[0])


def _keyframes(records: list[FrameRecord]) -> list[FrameRecord]:
    return thinned(records, [_number(record.color) / _RATE for record in records])

"""A recording of Open3D's reconstruction system, such as from a RealSense, once it has a trajectory."""

from contextlib import suppress

import numpy as np

from data_shards.errors import DataError
from data_shards.options import camera_matrix
from data_shards.sources.archives import Place
from data_shards.sources.captures.records import Capture, FrameRecord, images_in, read_json, read_rows, stated_size
from data_shards.sources.parsing import as_pose, parsing

_COLOR_FOLDERS = ("color", "image", "rgb")
_CAMERA_FILES = ("*intrinsic*.json", "camera*.json")
_DEPTH_SCALE = 1000  # units in a metre, unless the intrinsics file states another


def is_recording(folder: Place) -> bool:
    return (folder / "depth").is_dir() and any((folder / name).is_dir() for name in _COLOR_FOLDERS)


def read(folder: Place) -> Capture:
    colors = images_in(next(folder / name for name in _COLOR_FOLDERS if (folder / name).is_dir()))
    depths = images_in(folder / "depth", [".png"])
    log = _only(folder, ("scene/trajectory.log", "trajectory.log", "*.log"))
    if log is None:
        raise DataError(f"{folder} has images but no poses: no scan.json, transforms.json, groundtruth.txt or *.log")
    with parsing(log):
        rows = read_rows(log)
        if [len(row) for row in rows] != [3, 4, 4, 4, 4] * (len(rows) // 5):
            raise ValueError("each pose should be a line of three numbers, and then a 4×4 matrix")
        poses = [as_pose(np.array(rows[start + 1 : start + 5], float)) for start in range(0, len(rows), 5)]
    if not len(colors) == len(depths) == len(poses):
        counts = f"{len(colors)} colour images, {len(depths)} depth maps and {len(poses)} poses in {log.name}"
        raise DataError(f"{folder} has {counts}; they are paired by order, so their numbers must be equal")

    intrinsics, size, scale = None, None, float(_DEPTH_SCALE)
    # Several recordings of one camera may share a file in the folder above them.
    if path := _only(folder, _CAMERA_FILES) or _shared_camera(folder.parent):
        with parsing(path):
            camera = read_json(path)
            intrinsics = camera_matrix(np.array(camera["intrinsic_matrix"], float).reshape(3, 3).T)  # column-major
            size = stated_size(camera.get("width"), camera.get("height"))
            if not 0 < (scale := float(camera.get("depth_scale", scale))) < np.inf:
                raise ValueError(f"depth_scale is {scale}")
    return Capture(
        [FrameRecord(*parts, intrinsics, size=size) for parts in zip(colors, depths, poses, strict=True)], scale
    )


def _shared_camera(folder: Place) -> Place | None:
    """Return the folder's intrinsics file, if it has exactly one in Open3D's form. Other files there are not ours."""
    with suppress(DataError):
        path = _only(folder, _CAMERA_FILES)
        return path if path and "intrinsic_matrix" in read_json(path) else None
    return None


def _only(folder: Place, patterns: tuple[str, ...]) -> Place | None:
    """Return the one file that the first matching pattern finds. Raise if it finds several."""
    for pattern in patterns:
        found = sorted(path for path in folder.glob(pattern) if path.name[0] != ".")
        if len(found) > 1:
            raise DataError(f"{folder} has both {found[0].name} and {found[1].name}: keep the one to use")
        if found:
            return found[0]
    return None

"""nerfstudio's `transforms.json`, which phone apps export too."""

from pathlib import Path
from typing import Any

from data_shards.sources.captures.shots import Capture, Shot, camera_matrix, check_count, file_in, read_json
from data_shards.sources.parsing import as_pose, parsing

_DEPTH_SCALE = 1000
_PINHOLES = ("OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL")
_COEFFICIENTS = ("k1", "k2", "k3", "k4", "p1", "p2")  # in the order of "distortion_params"


def read(path: Path) -> Capture:
    content, shots = read_json(path), []
    with parsing(path):
        frames = list(content.pop("frames"))
    check_count(len(frames), path)
    for number, frame in enumerate(frames, start=1):
        with parsing(f"{path}, frame {number},"):
            frame = content | frame
            intrinsics = None
            if "fl_x" in frame:  # Its pixel centres are at halves.
                intrinsics = camera_matrix([frame["fl_x"], frame["fl_y"], frame["cx"] - 0.5, frame["cy"] - 0.5])
            if (pose := as_pose(frame["transform_matrix"])) is not None:
                pose = pose * [1, -1, -1, 1]  # OpenGL's cameras have y up, and look along −z.
            depth = file_in(path.parent, frame["depth_file_path"]) if frame.get("depth_file_path") else None
            color = file_in(path.parent, frame["file_path"])
            shots.append(Shot(color, depth, pose, intrinsics, distortion=_distortion(frame)))
    return Capture(shots, _DEPTH_SCALE)


def _distortion(frame: dict[str, Any]) -> tuple[float, ...]:
    k1, k2, k3, k4, p1, p2 = map(float, frame.get("distortion_params") or [frame.get(k, 0) for k in _COEFFICIENTS])
    model = frame.get("camera_model", "OPENCV")
    if model == "OPENCV_FISHEYE":
        return k1, k2, k3, k4
    if model not in _PINHOLES or k4:
        raise ValueError(f"the camera model {model}{' with k4' * bool(k4)} is not one that we can undistort")
    return (k1, k2, p1, p2, k3) if any((k1, k2, p1, p2, k3)) else ()

"""`transforms.json`, in the dialects of nerfstudio, instant-ngp and NeRFCapture."""

from typing import Any

import numpy as np

from data_shards.geometry.cameras import OPENGL_AXES
from data_shards.options import camera_matrix
from data_shards.sources.archives import Place
from data_shards.sources.captures.records import Capture, FrameRecord, check_count, file_in, read_json, stated_size
from data_shards.sources.parsing import as_pose, image_size, parsing

_DEPTH_SCALE = 1000  # units in a metre; nerfstudio's default
_PINHOLES = ("OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL")
_COEFFICIENTS = ("k1", "k2", "k3", "k4", "p1", "p2")  # in the order of "distortion_params"
_FOCAL_KEYS = ("x_fov", "y_fov", "fl_x", "fl_y", "camera_angle_x", "camera_angle_y")
_SUFFIXES = ("", ".png", ".jpg", ".jpeg", ".PNG", ".JPG", ".JPEG")  # A listed path may omit its suffix.
_NO_UNIT = 'its "depth_path" images are not used, since no "integer_depth_scale" gives their unit'
_SAVED_ON_PHONE = "depth that NeRFCapture saves on the phone has lost its range, and is not used: stream it instead"


def read(path: Place) -> Capture:
    content, capture = _without_nulls(read_json(path, comments=True)), Capture([], _DEPTH_SCALE)
    with parsing(path):
        frames = [_without_nulls(frame) for frame in content.pop("frames")]
        has_unit = "integer_depth_scale" in content
        if has_unit and any("depth_path" in frame for frame in frames):
            if not 0 < (metres := float(content["integer_depth_scale"])) < np.inf:
                raise ValueError(f"integer_depth_scale is {metres}")
            capture.depth_scale = 1 / metres
    check_count(len(frames), path)
    for number, frame in enumerate(frames, start=1):
        with parsing(f"{path}, frame {number},"):
            overridden = _FOCAL_KEYS if any(key in frame for key in _FOCAL_KEYS) else ()
            frame = {key: value for key, value in content.items() if key not in overridden} | frame
            listed = file_in(path.parent, frame["file_path"])
            color = next((file for end in _SUFFIXES if (file := listed.with_name(listed.name + end)).is_file()), None)
            if color is None:  # People delete blurred images, and leave them in the list.
                capture.dropped[listed.name] = "its image is absent"
                continue
            if (pose := as_pose(frame["transform_matrix"])) is not None:
                pose = pose @ OPENGL_AXES
            depth = frame.get("depth_file_path") or (frame.get("depth_path") if has_unit else None)
            if frame.get("depth_path") and not depth:
                capture.notes = [_SAVED_ON_PHONE if "depth_integer_scale" in frame else _NO_UNIT]
            size = stated_size(frame.get("w"), frame.get("h"))
            record = FrameRecord(
                color, file_in(path.parent, depth) if depth else None, pose, _intrinsics(frame, size, color)
            )
            record.distortion, record.size = _distortion(frame), size
            capture.frames.append(record)
    return capture


def _without_nulls(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value is not None}


def _intrinsics(frame: dict[str, Any], size: tuple[int, int] | None, image: Place) -> np.ndarray | None:
    if not any(key in frame for key in _FOCAL_KEYS):
        return None
    size = size or image_size(image)
    fx, fy = (_focal(frame, axis, length) for axis, length in zip("xy", size, strict=True))
    cx, cy = float(frame.get("cx", size[0] / 2)), float(frame.get("cy", size[1] / 2))
    return camera_matrix([fx or fy, fy or fx, cx - 0.5, cy - 0.5])  # Its pixel centres are at halves.


def _focal(frame: dict[str, Any], axis: str, length: int) -> float | None:
    """Return the focal length along one axis, in pixels. The keys are tried in instant-ngp's order."""
    if f"{axis}_fov" in frame:
        angle = np.radians(float(frame[f"{axis}_fov"]))
    elif f"fl_{axis}" in frame:
        return float(frame[f"fl_{axis}"])
    elif f"camera_angle_{axis}" in frame:
        angle = float(frame[f"camera_angle_{axis}"])
    else:
        return None
    if not 0 < angle < np.pi:
        raise ValueError(f"the field of view along {axis} is {np.degrees(angle):.0f}°")
    return length / 2 / np.tan(angle / 2)


def _distortion(frame: dict[str, Any]) -> tuple[float, ...]:
    """Return the lens coefficients in the form of `FrameRecord.distortion`."""
    k1, k2, k3, k4, p1, p2 = map(float, frame.get("distortion_params") or [frame.get(k, 0) for k in _COEFFICIENTS])
    panoramic = [key for key in ("latlong", "equirectangular", "ftheta_p0") if frame.get(key) not in (None, False)]
    model = panoramic[0] if panoramic else str(frame.get("camera_model") or "OPENCV").strip().upper()
    if model == "OPENCV_FISHEYE" or frame.get("is_fisheye"):
        return k1, k2, k3, k4
    if model not in _PINHOLES or k4:
        raise ValueError(f"the camera model {model}{' with k4' * bool(k4)} is not one that we can undistort")
    return (k1, k2, p1, p2, k3) if any((k1, k2, p1, p2, k3)) else ()

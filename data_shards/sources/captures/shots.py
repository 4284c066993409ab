"""What every capture format is parsed into, before any pixel is read."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from data_shards.errors import DataError
from data_shards.scan import Description, Frame, pinhole
from data_shards.sources.parsing import Cameras, Folder, as_intrinsics, parsing, read_frame

MAX_FRAMES = 200_000
_AXES = dict(zip(("x", "y", "z", "-x", "-y", "-z"), np.vstack([np.eye(3), -np.eye(3)]), strict=True))
_MAX_TEXT = 256 << 20  # bytes in one of a capture's text files


@dataclass
class Options:
    """What the caller knows of the camera. It takes the place of what the files say."""

    intrinsics: Sequence[float] | None = None  # fx, fy, cx, cy of the colour images
    depth_scale: float | None = None  # units in a metre
    up: str | None = None  # the world's axis, such as y or -z
    check: bool = True  # whether depth and poses must agree

    def __bool__(self) -> bool:
        """Whether it says anything of the camera."""
        return any(value is not None for value in (self.intrinsics, self.depth_scale, self.up))

    @property
    def up_vector(self) -> np.ndarray | None:
        return None if self.up is None else _AXES[self.up]

    def __post_init__(self) -> None:
        if self.up not in (None, *_AXES):
            raise DataError(f"up must be one of {', '.join(_AXES)}, not {self.up}")
        if self.depth_scale is not None and not 0 < self.depth_scale < np.inf:
            raise DataError(f"the depth scale must be a positive number of units in a metre, not {self.depth_scale}")
        if self.intrinsics is not None:
            try:
                camera_matrix(self.intrinsics)
            except (TypeError, ValueError) as error:
                raise DataError(f"the given intrinsics are wrong: {error}") from error


@dataclass
class Shot:
    color: Path
    depth: Path | None
    pose: np.ndarray | None  # camera to world; None where tracking was lost
    intrinsics: np.ndarray | None
    depth_intrinsics: np.ndarray | None = None  # None: the same view as colour's
    distortion: tuple[float, ...] = ()  # OpenCV's k1, k2, p1, p2, k3; or its four for a fisheye

    def read(self, depth_scale: float) -> Frame:
        assert self.pose is not None and self.intrinsics is not None
        cameras = Cameras(self.intrinsics, self.depth_intrinsics)
        frame = read_frame(Folder(depth_scale), self.color, self.depth, cameras, self.pose)
        if not self.distortion:
            return frame
        depth = frame.depth
        if depth is not None:
            depth = self._straightened(depth, frame.depth_intrinsics, cv2.INTER_NEAREST)
        return replace(frame, color=self._straightened(frame.color, frame.intrinsics, cv2.INTER_LINEAR), depth=depth)

    def _straightened(self, image: np.ndarray, k: np.ndarray, interpolation: int) -> np.ndarray:
        make_maps = cv2.fisheye.initUndistortRectifyMap if len(self.distortion) == 4 else cv2.initUndistortRectifyMap
        columns, rows = make_maps(k, np.array(self.distortion), np.eye(3), k, image.shape[1::-1], cv2.CV_32FC1)
        return cv2.remap(image, columns, rows, interpolation)


@dataclass
class Capture:
    shots: list[Shot]
    depth_scale: float | None
    aligned: bool = False
    boxes: np.ndarray = field(default_factory=lambda: np.zeros((0, 9)))  # in the frame of the poses
    labels: list[str] | None = None  # None: nobody looked for objects
    descriptions: list[Description] = field(default_factory=list)


def camera_matrix(given: Any) -> np.ndarray:
    """(3, 3) from fx, fy, cx and cy, or from a 3×3 or 4×4 matrix, row by row."""
    numbers = np.asarray(given, float).ravel()
    if len(numbers) not in (4, 9, 16):
        raise ValueError(f"intrinsics should be a 3×3 matrix, or fx, fy, cx, cy; these are {len(numbers)} numbers")
    return as_intrinsics(pinhole(*numbers) if len(numbers) == 4 else numbers.reshape(round(len(numbers) ** 0.5), -1))


def check_count(frames: int, where: Path) -> None:
    if frames > MAX_FRAMES:
        raise DataError(f"{where} has {frames} frames, over the limit of {MAX_FRAMES}")


def _small_file(path: Path) -> bytes:
    if path.stat().st_size > _MAX_TEXT:
        raise DataError(f"{path} is over the limit of {_MAX_TEXT >> 20} MB")
    return path.read_bytes()


def read_json(path: Path) -> dict[str, Any]:
    with parsing(path):
        content = json.loads(_small_file(path))
        if not isinstance(content, dict):
            raise ValueError("it should hold one JSON object")
        return content


def read_rows(path: Path) -> list[list[str]]:
    """Return the words of each line, without comments and empty lines."""
    with parsing(path):
        lines = _small_file(path).decode("utf-8-sig").splitlines()
    return [row for line in lines if (row := re.sub("[,;]", " ", line.partition("#")[0]).split())]


def file_in(folder: Path, name: str) -> Path:
    """A capture may have been described on Windows."""
    return folder / name.strip().replace("\\", "/")


def images_in(folder: Path, suffixes: Iterable[str] = (".jpg", ".jpeg", ".png")) -> list[Path]:
    """In the order of the numbers in their names."""
    with parsing(folder):
        paths = [path for path in folder.iterdir() if path.suffix.lower() in suffixes and path.name[0] != "."]
    check_count(len(paths), folder)
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))

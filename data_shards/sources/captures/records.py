"""The records that every capture format is parsed into before any pixel is read, and helpers for parsing."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from data_shards.errors import DataError
from data_shards.geometry.frames import registered, undistorted
from data_shards.options import camera_matrix
from data_shards.scan import Description, Frame, RosOrigin
from data_shards.sources.archives import Place, on_disk
from data_shards.sources.parsing import Cameras, parsing, read_color, read_depth, with_cameras
from data_shards.sources.trajectories import keyframes

MAX_FRAMES = 200_000
_MAX_TEXT = 256 << 20  # bytes in one of a capture's text files
# Matches a JSON string in group 1, or a comment. Strings are matched so that a "//" inside one is kept.
_COMMENT = re.compile(rb'("[^"\\]*+(?:\\.[^"\\]*+)*+")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


@dataclass
class Packed:
    """An image that is no plain image file, such as a frame of a video or a message in a bag."""

    file: Place
    name: str
    read: Callable[[], np.ndarray]  # picklable

    def __str__(self) -> str:
        return str(self.file) if self.name == self.file.name else f"{self.name} in {self.file}"


@dataclass
class FrameRecord:
    color: Place | Packed
    depth: Place | Packed | None
    pose: np.ndarray | None  # camera to world; None where tracking was lost
    intrinsics: np.ndarray | None
    depth_intrinsics: np.ndarray | None = None  # None: the same view as colour's
    distortion: tuple[float, ...] = ()  # OpenCV's k1, k2, p1, p2, k3, and perhaps k4 to k6; or its four for a fisheye
    size: tuple[int, int] | None = None  # the width and height that `intrinsics` describe, if the format states them
    confidence: Place | Packed | None = None  # like `depth`, which is dropped where this is 0
    depth_size: tuple[int, int] | None = None  # like `size`, for `depth_intrinsics`
    depth_distortion: tuple[float, ...] | None = None  # None: the same as colour's
    depth_to_color: np.ndarray | None = None  # (4, 4), if depth was measured from another place
    depth_scale: float | None = None  # if it is not the capture's

    @property
    def files(self) -> list[Path]:
        images = filter(None, (self.color, self.depth, self.confidence))
        return [on_disk(image.file if isinstance(image, Packed) else image) for image in images]

    def read(self, depth_scale: float) -> Frame:
        assert self.pose is not None and self.intrinsics is not None
        color, depth = _pixels(self.color, read_color), _pixels(self.depth, read_depth) if self.depth else None
        if depth is not None and self.confidence is not None:
            trusted = _pixels(self.confidence, _read_confidence) > 0
            if trusted.shape != depth.shape:
                raise DataError(f"{self.confidence} has another size than its depth map")
            depth = np.where(trusted, depth, 0)
        cameras = Cameras(self.intrinsics, self.depth_intrinsics, self.size, self.depth_size)
        frame = with_cameras(color, depth, depth_scale, cameras, self.pose, (self.color, self.depth))
        frame.color = undistorted(frame.color, frame.intrinsics, self.distortion, cv2.INTER_LINEAR)
        if frame.depth is not None:
            lens = self.distortion if self.depth_distortion is None else self.depth_distortion
            frame.depth = undistorted(frame.depth, frame.depth_intrinsics, lens, cv2.INTER_NEAREST)
        return frame if self.depth_to_color is None else registered(frame, self.depth_to_color)


def _pixels(image: Place | Packed, read: Callable[[Place], np.ndarray]) -> np.ndarray:
    return image.read() if isinstance(image, Packed) else read(image)


def _read_confidence(path: Place) -> np.ndarray:
    return read_color(path)[..., 0]


@dataclass
class Capture:
    frames: list[FrameRecord]
    depth_scale: float | None
    aligned: bool = False
    boxes: np.ndarray = field(default_factory=lambda: np.zeros((0, 9)))  # in the frame of the poses
    labels: list[str] | None = None  # None if the capture is unlabelled, and [] if it has no objects
    descriptions: list[Description] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)  # name → why
    notes: list[str] = field(default_factory=list)
    label_problems: dict[int, str] = field(default_factory=dict)  # by box
    up: str | None = None  # the world's axis that the format puts up
    likely_z_up: bool = False  # by a convention that not every recording keeps
    ros: RosOrigin | None = None


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    """Return the image size that a file states beside its intrinsics, if it does."""
    if width is None or height is None or -1 in (width, height):  # Open3D writes −1 for none.
        return None
    if min(size := (round(float(width)), round(float(height)))) < 1:
        raise ValueError(f"the image size is {width}×{height}")
    return size


def check_count(frames: int, where: Place) -> None:
    if frames > MAX_FRAMES:
        raise DataError(f"{where} has {frames} frames, over the limit of {MAX_FRAMES}")


def small_file(path: Place) -> bytes:
    if isinstance(path, Path) and path.stat().st_size > _MAX_TEXT:
        raise DataError(f"{path} is over the limit of {_MAX_TEXT >> 20} MB")
    return path.read_bytes()


def read_json(path: Place, comments: bool = False) -> dict[str, Any]:
    with parsing(path):
        text = small_file(path)
        if not text.strip():
            raise ValueError("it is empty")
        try:
            content = json.loads(_COMMENT.sub(rb"\1", text) if comments else text)
        except json.JSONDecodeError as error:
            found = error.doc[error.pos : error.pos + 12]
            raise ValueError(f"it is not valid JSON at {found!r}. {error}") from error
        if not isinstance(content, dict):
            raise ValueError("it should hold one JSON object")
        return content


def read_rows(path: Place, comment: str = "#") -> list[list[str]]:
    """Return the words of each line, without comments and empty lines."""
    with parsing(path):
        lines = small_file(path).decode("utf-8-sig").splitlines()
    return [row for line in lines if (row := re.sub("[,;]", " ", line.partition(comment)[0]).split())]


def read_numbers(path: Place, columns: int, skip: int = 0) -> np.ndarray:
    """Return a table of numbers, after its first `skip` lines."""
    with parsing(path):
        if not (rows := read_rows(path)[skip:]):
            raise ValueError("it has no poses")
        check_count(len(rows), path)
        for row in (row for row in rows if len(row) != columns):
            raise ValueError(f"each line should have {columns} numbers, but one is {' '.join(row)[:80]!r}")
        return np.array(rows, float)


def read_camera(path: Place) -> np.ndarray:
    """Return the intrinsics in a text file of a 3×3 or 4×4 matrix."""
    with parsing(path):
        return camera_matrix([number for row in read_rows(path) for number in row])


def if_present(path: Place) -> Place | None:
    return path if path.is_file() else None


def from_arkit(intrinsics: Any) -> np.ndarray:
    """ARKit puts pixel centres at halves."""
    return camera_matrix(intrinsics) - [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]]


def thinned(records: list[FrameRecord], times: Any) -> list[FrameRecord]:
    """Keep the keyframes of one camera's video."""
    poses = [np.full((4, 4), np.nan) if record.pose is None else record.pose for record in records]
    return [records[number] for number in keyframes(times, np.array(poses))]


def file_in(folder: Place, name: str) -> Place:
    """Return the path of a listed file, whose name may have Windows' backslashes."""
    return folder / name.strip().replace("\\", "/")


def images_in(folder: Place, suffixes: Iterable[str] = (".jpg", ".jpeg", ".png")) -> list[Place]:
    """Return a folder's images, sorted by the numbers in their names, which may be times such as 1.25."""
    with parsing(folder):
        paths = [path for path in folder.iterdir() if path.suffix.lower() in suffixes and path.name[0] != "."]
    check_count(len(paths), folder)
    by_order: dict[tuple, Place] = {}
    for path in sorted(paths):
        parts = re.split(r"(\d+(?:[.,]\d+)?)", path.stem.casefold())  # Text and numbers alternate.
        order = tuple(Decimal(part.replace(",", ".")) if place % 2 else part for place, part in enumerate(parts))
        if by_order.setdefault(order, path) != path:
            raise DataError(f"{folder} has both {by_order[order].name} and {path.name}, whose order cannot be told")
    return [by_order[order] for order in sorted(by_order)]

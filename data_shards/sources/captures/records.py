"""The records that every capture format is parsed into before any pixel is read, and helpers for parsing."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from data_shards.errors import DataError
from data_shards.scan import Description, Frame
from data_shards.sources.parsing import Cameras, Folder, parsing, read_frame

MAX_FRAMES = 200_000
_MAX_TEXT = 256 << 20  # bytes in one of a capture's text files
# Matches a JSON string in group 1, or a comment. Strings are matched so that a "//" inside one is kept.
_COMMENT = re.compile(rb'("[^"\\]*+(?:\\.[^"\\]*+)*+")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


@dataclass
class FrameRecord:
    color: Path
    depth: Path | None
    pose: np.ndarray | None  # camera to world; None where tracking was lost
    intrinsics: np.ndarray | None
    depth_intrinsics: np.ndarray | None = None  # None: the same view as colour's
    distortion: tuple[float, ...] = ()  # OpenCV's k1, k2, p1, p2, k3; or its four for a fisheye
    size: tuple[int, int] | None = None  # the width and height that `intrinsics` describe, if the format states them

    def read(self, depth_scale: float) -> Frame:
        assert self.pose is not None and self.intrinsics is not None
        cameras = Cameras(self.intrinsics, self.depth_intrinsics, self.size)
        frame = read_frame(Folder(depth_scale), self.color, self.depth, cameras, self.pose)
        if not self.distortion:
            return frame
        depth = frame.depth
        if depth is not None:
            depth = self._undistorted(depth, frame.depth_intrinsics, cv2.INTER_NEAREST)
        return replace(frame, color=self._undistorted(frame.color, frame.intrinsics, cv2.INTER_LINEAR), depth=depth)

    def _undistorted(self, image: np.ndarray, k: np.ndarray, interpolation: int) -> np.ndarray:
        make_maps = cv2.fisheye.initUndistortRectifyMap if len(self.distortion) == 4 else cv2.initUndistortRectifyMap
        columns, rows = make_maps(k, np.array(self.distortion), np.eye(3), k, image.shape[1::-1], cv2.CV_32FC1)
        return cv2.remap(image, columns, rows, interpolation)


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


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    """Return the image size that a file states beside its intrinsics, if it does."""
    if width is None or height is None or -1 in (width, height):  # Open3D writes −1 for none.
        return None
    if min(size := (round(float(width)), round(float(height)))) < 1:
        raise ValueError(f"the image size is {width}×{height}")
    return size


def check_count(frames: int, where: Path) -> None:
    if frames > MAX_FRAMES:
        raise DataError(f"{where} has {frames} frames, over the limit of {MAX_FRAMES}")


def _small_file(path: Path) -> bytes:
    if path.stat().st_size > _MAX_TEXT:
        raise DataError(f"{path} is over the limit of {_MAX_TEXT >> 20} MB")
    return path.read_bytes()


def read_json(path: Path, comments: bool = False) -> dict[str, Any]:
    with parsing(path):
        text = _small_file(path)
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


def read_rows(path: Path) -> list[list[str]]:
    """Return the words of each line, without comments and empty lines."""
    with parsing(path):
        lines = _small_file(path).decode("utf-8-sig").splitlines()
    return [row for line in lines if (row := re.sub("[,;]", " ", line.partition("#")[0]).split())]


def file_in(folder: Path, name: str) -> Path:
    """Return the path of a listed file, whose name may have Windows' backslashes."""
    return folder / name.strip().replace("\\", "/")


def images_in(folder: Path, suffixes: Iterable[str] = (".jpg", ".jpeg", ".png")) -> list[Path]:
    """Return a folder's images, sorted by the numbers in their names, which may be times such as 1.25."""
    with parsing(folder):
        paths = [path for path in folder.iterdir() if path.suffix.lower() in suffixes and path.name[0] != "."]
    check_count(len(paths), folder)
    by_order: dict[tuple, Path] = {}
    for path in sorted(paths):
        parts = re.split(r"(\d+(?:[.,]\d+)?)", path.stem.casefold())  # Text and numbers alternate.
        order = tuple(Decimal(part.replace(",", ".")) if place % 2 else part for place, part in enumerate(parts))
        if by_order.setdefault(order, path) != path:
            raise DataError(f"{folder} has both {by_order[order].name} and {path.name}, whose order cannot be told")
    return [by_order[order] for order in sorted(by_order)]

"""What all readers share: errors that name the file, and checked images, poses and frames."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from PIL import Image

from data_shards.errors import DataError
from data_shards.io.images import decode_color, decode_depth
from data_shards.scan import Frame, resized_intrinsics
from data_shards.sources.archives import Place

MAX_PIXELS = 64_000_000
_SATURATED, _SATURATED_SIGNED = 65_500, 32_767  # Sensors mark missing depth with 65500 and above, or with 32767.
_INDOORS, _BEYOND_RANGE = 20, 50  # metres; if a depth map has values below the first, those above the second are noise
_MALFORMED = (AttributeError, EOFError, IndexError, OverflowError, RuntimeError, TypeError, ValueError)


@contextmanager
def parsing(path: Place | str) -> Iterator[None]:
    """Turn the errors of reading or parsing a file into a `DataError` that names it."""
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror or 'it is missing'}") from error
    except KeyError as error:
        raise DataError(f"{path} lacks the key {error}") from error
    except (*_MALFORMED, struct.error, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{path} is damaged: {error}") from error


def read_bytes(path: Place) -> bytes:
    with parsing(path):
        return path.read_bytes()


def bounded_image(content: bytes, name: object) -> bytes:
    """Refuse an image file whose header states too many pixels. Other faults are reported by the decoder."""
    try:
        with Image.open(io.BytesIO(content)) as image:
            check_pixels(image.width * image.height, name)
    except Image.DecompressionBombError:
        check_pixels(MAX_PIXELS + 1, name)
    except (OSError, ValueError):
        pass
    return content


def check_pixels(count: int, name: object) -> None:
    if count > MAX_PIXELS:
        raise DataError(f"{name} is over the limit of {MAX_PIXELS // 10**6} megapixels")


def image_size(path: Place) -> tuple[int, int]:
    """Return an image's width and height, from its header."""
    with parsing(path), path.open("rb") as file, Image.open(file) as image:
        return image.size


def read_color(path: Place) -> np.ndarray:
    return decode_color(bounded_image(read_bytes(path), path), str(path))


def read_depth(path: Place) -> np.ndarray:
    if path.suffix.lower() != ".npy":
        return decode_depth(bounded_image(read_bytes(path), path), str(path))
    with parsing(path):
        depth = np.load(path, "r") if isinstance(path, Path) else _array_in(path.read_bytes())
        depth = depth.squeeze()
        if depth.ndim != 2 or depth.dtype.kind not in "uif" or depth.size > MAX_PIXELS:
            raise ValueError(f"it should hold one number for each pixel, and is {depth.shape} {depth.dtype}")
        return np.array(depth)


def _array_in(content: bytes) -> np.ndarray:
    try:
        return np.load(io.BytesIO(content))
    except MemoryError as error:
        raise ValueError("its header states far more numbers than it holds") from error


def valid_depth(depth: np.ndarray, scale: float) -> np.ndarray:
    """Return uint16 or float32 depth, with 0 in place of every code that sensors use for a missing value."""
    if depth.dtype != np.uint16:
        depth = np.where(np.isfinite(depth) & (depth > 0), depth, 0).clip(max=1e30).astype(np.float32)
    if (farthest := float(depth.max())) >= _SATURATED_SIGNED:
        depth = depth * ((depth < _SATURATED) & (depth != _SATURATED_SIGNED))
    # If nothing is near, the unit is wrong, and a later check will say so.
    if farthest > _BEYOND_RANGE * scale and ((depth > 0) & (depth < _INDOORS * scale)).any():
        depth = depth * (depth <= _BEYOND_RANGE * scale)
    return depth


def text_numbers(content: bytes) -> np.ndarray:
    return np.array(content.decode("utf-8-sig").replace(",", " ").replace(";", " ").split(), float)


def text_matrix(content: bytes) -> np.ndarray:
    numbers = text_numbers(content)
    if len(numbers) != 16:
        raise ValueError(f"it has {len(numbers)} numbers, not the 16 of a 4×4 matrix")
    return numbers.reshape(4, 4)


def as_pose(matrix: Any) -> np.ndarray | None:
    """Return a rigid 4×4 transform, or None where tracking was lost."""
    pose = np.asarray(matrix, float)
    if pose.size not in (12, 16):
        raise ValueError(f"a pose has {pose.size} numbers, not the 16 of a 4×4 matrix")
    pose = pose.reshape(-1, 4)
    if not np.isfinite(pose).all() or not pose[:3, :3].any():
        return None
    if np.abs(pose[:3, :3].T @ pose[:3, :3] - np.eye(3)).max() > 0.02 or np.linalg.det(pose[:3, :3]) < 0:
        raise ValueError(f"a pose is not a rotation and a translation: {pose.round(3).tolist()}")
    if np.abs(pose[3:, :3]).max(initial=0) > 1e-4:
        raise ValueError(f"a pose seems transposed: its last row is {pose[3].round(3).tolist()}, not [0, 0, 0, 1]")
    return np.vstack([pose[:3], [0, 0, 0, 1]])


class Cameras(NamedTuple):
    color: np.ndarray  # (3, 3)
    depth: np.ndarray | None  # None: the same view as colour's, at the depth map's size
    size: tuple[int, int] | None = None  # the width and height that `color` describes, if the format states them
    depth_size: tuple[int, int] | None = None  # the same for `depth`


class ImageReader(Protocol):
    """One scan's images, in a folder or an archive. Each is named by the path that it has when extracted."""

    depth_scale: float

    def color(self, path: Path) -> np.ndarray: ...

    def depth(self, path: Path) -> np.ndarray: ...


def read_frame(
    recording: ImageReader, color_path: Path, depth_path: Path | None, cameras: Cameras, pose: np.ndarray
) -> Frame:
    color, depth = recording.color(color_path), None if depth_path is None else recording.depth(depth_path)
    return with_cameras(color, depth, recording.depth_scale, cameras, pose, (color_path, depth_path))


def with_cameras(
    color: np.ndarray,
    depth: np.ndarray | None,
    scale: float,
    cameras: Cameras,
    pose: np.ndarray,
    names: tuple[Any, Any],
) -> Frame:
    """Make a frame whose intrinsics fit its images. `names` name the colour and depth images in errors."""
    intrinsics, depth_intrinsics = _fitted(cameras.color, cameras.size, color.shape, names[0]), cameras.depth
    if depth_intrinsics is None:
        depth_intrinsics = resized_intrinsics(intrinsics, color.shape, (color if depth is None else depth).shape)
    elif depth is not None:
        depth_intrinsics = _fitted(depth_intrinsics, cameras.depth_size, depth.shape, names[1])
    for path, image, k in zip(names, (color, depth), (intrinsics, depth_intrinsics), strict=True):
        if image is not None and _seems_resized(k, image.shape):
            size, centre = "{1}×{0}".format(*image.shape), "({:.0f}, {:.0f})".format(*k[:2, 2])
            raise DataError(f"{path} is {size}, but its intrinsics put the centre at {centre}, as if it was resized")
    return Frame(color, intrinsics, pose, None if depth is None else valid_depth(depth, scale), depth_intrinsics, scale)


def _fitted(intrinsics: np.ndarray, size: tuple[int, int] | None, shape: tuple[int, ...], name: Any) -> np.ndarray:
    """Scale the intrinsics if the image has the aspect ratio of the stated `size`, but another size."""
    if size is None or size == shape[1::-1]:
        return intrinsics
    width, height = size
    if abs(shape[1] / width - shape[0] / height) > 1 / width + 1 / height:  # Resizing rounds each side to a pixel.
        raise DataError(f"{name} is {shape[1]}×{shape[0]}, but its intrinsics describe {width}×{height} pixels")
    return resized_intrinsics(intrinsics, (height, width), shape)


def _seems_resized(intrinsics: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Whether the principal point suggests a resized image. Unlike a crop, resizing moves it evenly on both axes."""
    x, y = intrinsics[:2, 2] / shape[1::-1] - 0.5
    return bool(max(abs(x), abs(y)) > 0.2 or (min(abs(x), abs(y)) > 0.07 and abs(x - y) < 0.04))


class Folder:
    """A recording as plain image files."""

    color, depth = staticmethod(read_color), staticmethod(read_depth)

    def __init__(self, depth_scale: float) -> None:
        self.depth_scale = depth_scale

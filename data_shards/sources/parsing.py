"""What all readers share: errors that name the file, and checked matrices and frames."""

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
from data_shards.images import decode_color, decode_depth
from data_shards.scan import Frame, pinhole, resized_intrinsics

MAX_PIXELS = 64_000_000
_MALFORMED = (AttributeError, EOFError, IndexError, OverflowError, RuntimeError, TypeError, ValueError)


@contextmanager
def parsing(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror or 'it is missing'}") from error
    except KeyError as error:
        raise DataError(f"{path} lacks the key {error}") from error
    except (*_MALFORMED, struct.error, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{path} is damaged: {error}") from error


def read_bytes(path: Path) -> bytes:
    with parsing(path):
        return path.read_bytes()


def _image_bytes(path: Path) -> bytes:
    """Refuse a huge image by its header. What else is wrong with a file, reading and decoding will say."""
    try:
        with Image.open(path) as image:
            too_large = image.width * image.height > MAX_PIXELS
    except Image.DecompressionBombError:
        too_large = True
    except (OSError, ValueError):
        too_large = False
    if too_large:
        raise DataError(f"{path} is over the limit of {MAX_PIXELS // 10**6} megapixels")
    return read_bytes(path)


def read_color(path: Path) -> np.ndarray:
    return decode_color(_image_bytes(path), str(path))


def read_depth(path: Path) -> np.ndarray:
    return decode_depth(_image_bytes(path), str(path))


def text_matrix(content: bytes) -> np.ndarray:
    numbers = np.array(content.decode("utf-8-sig").split(), float)
    if len(numbers) != 16:
        raise ValueError(f"it has {len(numbers)} numbers, not the 16 of a 4×4 matrix")
    return numbers.reshape(4, 4)


def as_intrinsics(matrix: Any) -> np.ndarray:
    """(3, 3) from a 3×3 or 4×4 camera matrix."""
    numbers = np.asarray(matrix, float)[[0, 1, 0, 1], [0, 1, 2, 2]]
    if not np.isfinite(numbers).all() or numbers[:2].min() <= 0:
        raise ValueError(f"fx, fy, cx and cy are {numbers.tolist()}")
    return pinhole(*numbers)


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


class Recording(Protocol):
    """One scan's pixels, wherever they lie. Frames go by the paths that they have once extracted."""

    depth_scale: float

    def color(self, path: Path) -> np.ndarray: ...

    def depth(self, path: Path) -> np.ndarray: ...


def read_frame(
    recording: Recording, color_path: Path, depth_path: Path | None, cameras: Cameras, pose: np.ndarray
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
    """`names` are the two images', for an error."""
    depth_intrinsics = cameras.depth
    if depth_intrinsics is None:
        depth_intrinsics = resized_intrinsics(cameras.color, color.shape, (color if depth is None else depth).shape)
    for path, image, k in zip(names, (color, depth), (cameras.color, depth_intrinsics), strict=True):
        if image is not None and np.abs(k[:2, 2] / image.shape[1::-1] - 0.5).max() > 0.2:  # As after a resize.
            size, centre = "{1}×{0}".format(*image.shape), "({:.0f}, {:.0f})".format(*k[:2, 2])
            raise DataError(f"{path} is {size}, but its intrinsics put the centre at {centre}")
    return Frame(color, cameras.color, pose, depth, depth_intrinsics, scale)


class Folder:
    """A recording as plain image files."""

    color, depth = staticmethod(read_color), staticmethod(read_depth)

    def __init__(self, depth_scale: float) -> None:
        self.depth_scale = depth_scale

"""What all readers share: errors that name the file, and checked images, poses and frames."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from data_shards.errors import DataError
from data_shards.io.images import decode_color, decode_depth
from data_shards.scan import Frame, resized_intrinsics

MAX_PIXELS = 64_000_000
_SATURATED, _SATURATED_SIGNED = 65_500, 32_767  # Sensors mark missing depth with 65500 and above, or with 32767.
_INDOORS, _BEYOND_RANGE = 20, 50  # metres; if a depth map has values below the first, those above the second are noise
_SAME_TIME = 0.005  # seconds within which a tracked pose is used as it is
_LONGEST_GAP = 0.25  # seconds across which poses are interpolated; a hand-held camera does not move evenly for longer
_MALFORMED = (AttributeError, EOFError, IndexError, OverflowError, RuntimeError, TypeError, ValueError)


@contextmanager
def parsing(path: Path | str) -> Iterator[None]:
    """Turn the errors of reading or parsing a file into a `DataError` that names it."""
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
    """Read an image file, unless its header states too many pixels. Other faults are reported by the decoder."""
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
    if path.suffix.lower() != ".npy":
        return decode_depth(_image_bytes(path), str(path))
    with parsing(path):
        depth = np.load(path, mmap_mode="r", allow_pickle=False).squeeze()
        if depth.ndim != 2 or depth.dtype.kind not in "uif" or depth.size > MAX_PIXELS:
            raise ValueError(f"it should hold one number for each pixel, and is {depth.shape} {depth.dtype}")
        return np.array(depth)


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


def text_matrix(content: bytes) -> np.ndarray:
    numbers = np.array(content.decode("utf-8-sig").replace(",", " ").split(), float)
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


def pose_at(time: float, times: np.ndarray, poses: np.ndarray) -> np.ndarray | None:
    """Interpolate (n, 4, 4) camera-to-world poses at sorted `times`. None where tracking was lost or absent."""
    after = int(np.searchsorted(times, time))
    nearest = min({max(after - 1, 0), min(after, len(times) - 1)}, key=lambda number: abs(times[number] - time))
    if abs(times[nearest] - time) <= _SAME_TIME:
        return poses[nearest] if np.isfinite(poses[nearest]).all() else None
    if not 0 < after < len(times) or times[after] - times[after - 1] > _LONGEST_GAP:
        return None
    first, second = poses[after - 1 : after + 1]
    if not np.isfinite([first, second]).all():
        return None
    share = (time - times[after - 1]) / (times[after] - times[after - 1])
    pose = first + share * (second - first)
    turn = Rotation.from_matrix(first[:3, :3].T @ second[:3, :3])
    pose[:3, :3] = first[:3, :3] @ Rotation.from_rotvec(share * turn.as_rotvec()).as_matrix()
    return pose


class Cameras(NamedTuple):
    color: np.ndarray  # (3, 3)
    depth: np.ndarray | None  # None: the same view as colour's, at the depth map's size
    size: tuple[int, int] | None = None  # the width and height that `color` describes, if the format states them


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
    intrinsics, depth_intrinsics = _fitted(cameras, color.shape, names[0]), cameras.depth
    if depth_intrinsics is None:
        depth_intrinsics = resized_intrinsics(intrinsics, color.shape, (color if depth is None else depth).shape)
    for path, image, k in zip(names, (color, depth), (intrinsics, depth_intrinsics), strict=True):
        if image is not None and _seems_resized(k, image.shape):
            size, centre = "{1}×{0}".format(*image.shape), "({:.0f}, {:.0f})".format(*k[:2, 2])
            raise DataError(f"{path} is {size}, but its intrinsics put the centre at {centre}, as if it was resized")
    return Frame(color, intrinsics, pose, None if depth is None else valid_depth(depth, scale), depth_intrinsics, scale)


def _fitted(cameras: Cameras, shape: tuple[int, ...], name: Any) -> np.ndarray:
    """Scale the colour intrinsics if the image has the stated aspect ratio but another size."""
    if cameras.size is None or cameras.size == shape[1::-1]:
        return cameras.color
    width, height = cameras.size
    if abs(shape[1] / width - shape[0] / height) > 1 / width + 1 / height:  # Resizing rounds each side to a pixel.
        raise DataError(f"{name} is {shape[1]}×{shape[0]}, but its intrinsics describe {width}×{height} pixels")
    return resized_intrinsics(cameras.color, (height, width), shape)


def _seems_resized(intrinsics: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Whether the principal point suggests a resized image. Unlike a crop, resizing moves it evenly on both axes."""
    x, y = intrinsics[:2, 2] / shape[1::-1] - 0.5
    return bool(max(abs(x), abs(y)) > 0.2 or (min(abs(x), abs(y)) > 0.07 and abs(x - y) < 0.04))


class Folder:
    """A recording as plain image files."""

    color, depth = staticmethod(read_color), staticmethod(read_depth)

    def __init__(self, depth_scale: float) -> None:
        self.depth_scale = depth_scale

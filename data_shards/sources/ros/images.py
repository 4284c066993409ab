"""The pixels of `Image` and `CompressedImage` messages, and the cameras of `CameraInfo`."""

import struct
from typing import Any, NamedTuple

import cv2
import numpy as np

from data_shards.io.images import decode_color, decode_depth
from data_shards.options import camera_matrix
from data_shards.sources.parsing import bounded_image, check_pixels

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_DEPTHS = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
_GREY = ("mono8", "8uc1")
# For each encoding: its channels, and OpenCV's conversion to RGB.
_COLORS = {
    "rgb8": (3, None),
    **dict.fromkeys(("bgr8", "8uc3"), (3, cv2.COLOR_BGR2RGB)),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    **dict.fromkeys(("bgra8", "8uc4"), (4, cv2.COLOR_BGRA2RGB)),
    **dict.fromkeys(_GREY, (1, cv2.COLOR_GRAY2RGB)),
    **dict.fromkeys(("yuv422", "uyvy"), (2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, cv2.COLOR_YUV2RGB_YUY2)),
    "bayer_rggb8": (1, cv2.COLOR_BayerRGGB2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerBGGR2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGBRG2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGRBG2RGB),
}
_HEADER = struct.Struct("<iff")  # of compressedDepth


class Camera(NamedTuple):
    intrinsics: np.ndarray
    size: tuple[int, int] | None  # width and height
    distortion: tuple[float, ...]


def encoding_of(message: Any) -> str:
    return (message.encoding if hasattr(message, "encoding") else message.format.partition(";")[0]).strip().lower()


def kind_of(topic: str, message: Any) -> str | None:
    """Return "color", "grey" or "depth", or None for an image that we cannot use."""
    encoding, compressed = encoding_of(message), hasattr(message, "format")
    if encoding in _DEPTHS:  # Infrared, disparity and confidence images have these encodings too.
        other = any(word in topic.lower() for word in ("confidence", "disparity", "/ir/", "infra"))
        return "depth" if not other and (encoding != "mono16" or "depth" in topic.lower()) else None
    if encoding in _COLORS or (compressed and encoding in ("jpeg", "jpg", "png", "")):
        if "depth" in topic.lower() and compressed and bytes(message.data[24:26]) == b"\x10\x00":  # a 16-bit grey PNG
            return "depth"
        return "grey" if encoding in _GREY else "color"
    return None


def depth_scale(message: Any) -> float:
    return 1.0 if encoding_of(message) == "32fc1" else 1000.0


def color_pixels(message: Any, name: str) -> np.ndarray:
    """Return uint8 RGB."""
    channels, conversion = _COLORS.get(encoding := encoding_of(message), (3, None))
    if hasattr(message, "format"):
        pixels = decode_color(bounded_image(message.data.tobytes(), name), name)
        if not encoding.startswith("bayer"):
            return pixels
        pixels = pixels[..., 0].copy()
    else:
        pixels = _rows(message, "u1", channels, name)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def depth_pixels(message: Any, name: str) -> np.ndarray:
    """Return uint16 millimetres, or float32 metres."""
    if not hasattr(message, "format"):
        return _rows(message, _DEPTHS[encoding_of(message)], 1, name)[..., 0]
    content, form = message.data.tobytes(), message.format.lower()
    if "compresseddepth" not in form:
        return decode_depth(bounded_image(content, name), name)
    _, numerator, offset = _HEADER.unpack_from(content)
    content = content[_HEADER.size :]
    depth = decode_rvl(content, name) if "rvl" in form else decode_depth(bounded_image(content, name), name)
    if encoding_of(message) != "32fc1":
        return depth
    with np.errstate(divide="ignore", invalid="ignore"):  # It holds inverse depth.
        return np.where(depth > 0, np.float32(numerator) / (depth - np.float32(offset)), np.float32(0))


def _rows(message: Any, kind: str, channels: int, name: str) -> np.ndarray:
    check_pixels(message.width * message.height, name)
    dtype = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    length = message.width * channels * dtype.itemsize
    if not 0 < length <= message.step or not 0 < message.height * message.step <= len(message.data):
        raise ValueError(f"its {len(message.data)} bytes are not {message.width}×{message.height} pixels")
    rows = message.data[: message.height * message.step].reshape(message.height, -1)[:, :length]
    return np.ascontiguousarray(rows).view(dtype).astype(kind).reshape(message.height, message.width, channels)


def decode_rvl(content: bytes, name: str) -> np.ndarray:
    """Decode Wilson's RVL: runs of zeros, and runs of differences, all as variable-length groups of three bits."""
    width, height = struct.unpack_from("<II", content)
    check_pixels(width * height, name)
    octets = np.frombuffer(content, "<u4", (len(content) - 8) // 4, 8).byteswap().view(np.uint8)
    nibbles = np.column_stack([octets >> 4, octets & 15]).ravel()
    ends = np.flatnonzero(nibbles < 8)
    starts = np.r_[0, ends[:-1] + 1]
    shifts = 3 * (np.arange(ends[-1] + 1) - starts.repeat(ends - starts + 1))
    numbers = np.add.reduceat((nibbles[: len(shifts)] & 7).astype(np.int64) << shifts.clip(max=40), starts)

    measured, is_step, pixel, place = np.zeros(width * height, bool), np.zeros(len(numbers), bool), 0, 0
    while pixel < len(measured):
        zeros, count = numbers[place : place + 2].tolist()
        pixel, place = pixel + zeros + count, place + 2 + count
        measured[pixel - count : pixel] = is_step[place - count : place] = True
    steps, depth = numbers[is_step], np.zeros(len(measured), np.uint16)
    depth[measured] = ((steps >> 1) ^ -(steps & 1)).cumsum()
    return depth.reshape(height, width)


def camera_of(info: Any, rectified: bool) -> Camera | None:
    """Return the camera of a raw or a rectified image, or None if it is not calibrated."""
    k, d, p = (getattr(info, name if hasattr(info, name) else name.upper()) for name in "kdp")
    if not k[0]:
        return None
    matrix = p.reshape(3, 4)[:, :3] if rectified and p[0] else k
    roi, binning = info.roi, np.array([info.binning_x or 1, info.binning_y or 1])
    intrinsics = camera_matrix(matrix)
    intrinsics[:2, 2] -= roi.x_offset, roi.y_offset
    intrinsics[:2] /= binning[:, None]
    width, height = map(int, np.array([roi.width or info.width, roi.height or info.height]) // binning)
    lens, model = tuple(map(float, d)), info.distortion_model
    if rectified:
        lens = ()
    elif model in ("equidistant", "fisheye"):
        lens = (*lens, 0, 0, 0, 0)[:4]
    elif any(lens) and model not in ("plumb_bob", "rational_polynomial", "radtan", ""):
        raise ValueError(f"the lens model {model} is not one that we can undistort")
    else:
        lens = (*lens, *[0] * 8)[:8] if any(lens) else ()
    return Camera(intrinsics, (width, height) if width and height else None, lens)

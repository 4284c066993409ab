"""Undistorting, turning and shrinking a frame. Its intrinsics and pose are changed to match its pixels."""

from dataclasses import replace

import cv2
import numpy as np

from data_shards.scan import Frame, pinhole, resized_intrinsics

STORED_FOCAL = 540.0  # pixels; models resample images to this focal length or less, so finer detail is never used


def undistorted(image: np.ndarray, k: np.ndarray, lens: tuple[float, ...], interpolation: int) -> np.ndarray:
    """`lens` holds OpenCV's coefficients. Four stand for a fisheye, and none for a pinhole."""
    if not lens:
        return image
    make_maps = cv2.fisheye.initUndistortRectifyMap if len(lens) == 4 else cv2.initUndistortRectifyMap
    columns, rows = make_maps(k, np.array(lens), np.eye(3), k, image.shape[1::-1], cv2.CV_32FC1)
    return cv2.remap(image, columns, rows, interpolation)


def registered(frame: Frame, depth_to_color: np.ndarray) -> Frame:
    """Reproject depth that was measured from another place into the colour camera. The nearest point wins a pixel."""
    assert frame.depth is not None
    (height, width), k = frame.depth.shape, frame.depth_intrinsics
    turn, shift = k @ depth_to_color[:3, :3] @ np.linalg.inv(k), k @ depth_to_color[:3, 3] * frame.depth_scale
    columns, rows = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    u, v, z = ((a * columns + (b * rows + c)) * frame.depth + d for a, b, c, d in np.c_[turn, shift].astype(np.float32))
    measured = (frame.depth > 0) & (z > 0)
    z = z[measured]
    u, v = np.rint(u[measured] / z), np.rint(v[measured] / z)
    inside = (u >= 0) & (u < width) & (v >= 0) & (v < height)
    depth = np.full(height * width, np.inf, np.float32)
    np.minimum.at(depth, v[inside].astype(int) * width + u[inside].astype(int), z[inside])
    depth[np.isinf(depth)] = 0
    return replace(frame, depth=depth.reshape(height, width))


def upright(frame: Frame) -> Frame:
    """Turn the frame by the quarter turns that bring the world's up nearest to the image's."""
    x, y = frame.camera_to_world[2, :2]  # up, in the camera's frame
    for _ in range(int(np.argmax([-y, -x, y, x]))):
        frame = turn_clockwise(frame)
    return frame


def turn_clockwise(frame: Frame) -> Frame:
    def turn(image: np.ndarray, k: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE), pinhole(k[1, 1], k[0, 0], len(image) - 1 - k[1, 2], k[0, 2])

    turned = replace(frame, camera_to_world=frame.camera_to_world[:, [1, 0, 2, 3]] * [-1, 1, 1, 1])
    turned.color, turned.intrinsics = turn(frame.color, frame.intrinsics)
    if frame.depth is not None:
        turned.depth, turned.depth_intrinsics = turn(frame.depth, frame.depth_intrinsics)
    return turned


def with_integer_depth(frame: Frame) -> Frame:
    """Convert floating-point depth to the 16-bit millimetres that shards hold."""
    if frame.depth is None or frame.depth.dtype == np.uint16:
        return frame
    millimetres = (frame.depth * (1000 / frame.depth_scale)).round()
    return replace(frame, depth=np.where(millimetres < 0xFFFF, millimetres, 0).astype(np.uint16), depth_scale=1000)


def shrunk(frame: Frame) -> Frame:
    """Shrink colour and depth until their shorter focal length is STORED_FOCAL. Never enlarges."""

    def shrink(image: np.ndarray, k: np.ndarray, interpolation: int) -> tuple[np.ndarray, np.ndarray]:
        scale = STORED_FOCAL / min(k[0, 0], k[1, 1])
        if scale >= 1:
            return image, k
        shape = [int(np.ceil(size * scale)) for size in image.shape[:2]]
        return cv2.resize(image, shape[::-1], interpolation=interpolation), resized_intrinsics(k, image.shape, shape)

    small = replace(frame)
    small.color, small.intrinsics = shrink(frame.color, frame.intrinsics, cv2.INTER_AREA)
    if frame.depth is not None:
        small.depth, small.depth_intrinsics = shrink(frame.depth, frame.depth_intrinsics, cv2.INTER_NEAREST_EXACT)
    return small

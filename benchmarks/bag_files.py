"""A writer of ROS bags, from the messages' definitions. It shares no code with the reader."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

EPOCH = 1_700_000_000  # seconds
DELAY = 8  # seconds by which the bag's times follow the stamps


class Recorder:
    """Times are in seconds after `EPOCH`."""

    def __init__(self, writer: Any, store: Any) -> None:
        self._writer, self._store, self._topics = writer, store, dict[str, Any]()
        self.ros1 = isinstance(writer, rosbag1.Writer)

    def make(self, kind: str, *values: Any, **fields: Any) -> Any:
        return self._store.types[kind.replace("/", "/msg/")](*values, **fields)

    def header(self, time: float, frame: str) -> Any:
        seconds, nanoseconds = divmod(round(time * 1e9), 10**9)
        stamp = self.make("builtin_interfaces/Time", EPOCH + seconds, nanoseconds)
        return self.make("std_msgs/Header", *[0] * self.ros1, stamp, frame)

    def write(self, topic: str, time: float, message: Any) -> None:
        kind = message.__msgtype__
        if topic not in self._topics:
            self._topics[topic] = self._writer.add_connection(topic, kind, typestore=self._store)
        raw = (self._store.serialize_ros1 if self.ros1 else self._store.serialize_cdr)(message, kind)
        self._writer.write(self._topics[topic], (EPOCH + DELAY) * 10**9 + round(time * 1e9), raw)

    def _parts(self, pose: np.ndarray, place: str) -> tuple[Any, Any]:
        turn = self.make("geometry_msgs/Quaternion", *Rotation.from_matrix(pose[:3, :3]).as_quat())
        return self.make(f"geometry_msgs/{place}", *pose[:3, 3]), turn

    def tf(self, time: float, parent: str, child: str, pose: np.ndarray, topic: str = "/tf") -> None:
        transform = self.make("geometry_msgs/Transform", *self._parts(pose, "Vector3"))
        stamped = self.make("geometry_msgs/TransformStamped", self.header(time, parent), child, transform)
        self.write(topic, time, self.make("tf2_msgs/TFMessage", [stamped]))

    def pose(self, topic: str, time: float, world: str, pose: np.ndarray, child: str | None = None) -> None:
        """With a `child` it is an Odometry message, and otherwise a PoseStamped."""
        header, placed = self.header(time, world), self.make("geometry_msgs/Pose", *self._parts(pose, "Point"))
        if child is None:
            return self.write(topic, time, self.make("geometry_msgs/PoseStamped", header, placed))
        still = self.make("geometry_msgs/Twist", *[self.make("geometry_msgs/Vector3", 0, 0, 0)] * 2)
        placed = self.make("geometry_msgs/PoseWithCovariance", placed, np.zeros(36))
        twist = self.make("geometry_msgs/TwistWithCovariance", still, np.zeros(36))
        return self.write(topic, time, self.make("nav_msgs/Odometry", header, child, placed, twist))

    def info(self, topic: str, frame: str, k: np.ndarray, shape: Sequence[int], lens: Sequence[float] = ()) -> None:
        matrices = np.array(lens or [0] * 5, float), k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel()
        whole = self.make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        fields = self.header(0, frame), *shape[:2], "plumb_bob", *matrices, 0, 0, whole
        self.write(topic, 0, self.make("sensor_msgs/CameraInfo", *fields))

    def image(self, topic: str, time: float, frame: str, pixels: np.ndarray, form: str) -> None:
        """`pixels` are RGB, or depth in metres. `form` is a raw image's encoding, or a compressed one's format."""
        header, encoding = self.header(time, frame), form.partition(";")[0]
        if encoding == "16UC1":
            pixels = (pixels * 1000).round().astype(np.uint16)
        if ";" in form:
            data = np.frombuffer(_compressed(pixels, form), np.uint8)
            return self.write(topic, time, self.make("sensor_msgs/CompressedImage", header, form, data))
        if encoding == "32FC1":
            pixels = np.where(pixels > 0, pixels, np.nan).astype(np.float32)
        pixels = pixels[..., ::-1] if encoding == "bgr8" else pixels
        rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).view(np.uint8).reshape(len(pixels), -1)
        rows = np.pad(rows, ((0, 0), (0, 4)))  # Rows may be padded, and samples big-endian.
        fields = *pixels.shape[:2], encoding, 1, rows.shape[1], rows.ravel()
        return self.write(topic, time, self.make("sensor_msgs/Image", header, *fields))


def _compressed(pixels: np.ndarray, form: str) -> bytes:
    if "compressedDepth" not in form:
        return cv2.imencode(".jpg" if "jpeg" in form else ".png", pixels[..., ::-1])[1].tobytes()
    a, b = 100 * 101, 1 - 100 * 101 / 10  # for a quantisation of 100 and a range of 10 m
    if form.startswith("32FC1"):
        pixels = np.where(pixels > 0, a / pixels.clip(min=1e-3) + b, 0).round().astype(np.uint16)
    return struct.pack("<iff", 0, a, b) + (rvl(pixels) if "rvl" in form else cv2.imencode(".png", pixels)[1].tobytes())


def rvl(depth: np.ndarray) -> bytes:
    numbers, values, at, last = [], depth.ravel().tolist(), 0, 0
    while at < len(values):
        start = next((n for n in range(at, len(values)) if values[n]), len(values))
        end = next((n for n in range(start, len(values)) if not values[n]), len(values))
        numbers += [start - at, end - start]
        for value in values[start:end]:
            numbers.append(2 * (value - last) if value >= last else 2 * (last - value) - 1)
            last = value
        at = end
    digits = "".join(f"{nibble:x}" for nibble in _nibbles(numbers))
    words = [int(digits[start : start + 8].ljust(8, "0"), 16) for start in range(0, len(digits), 8)]
    return struct.pack(f"<{2 + len(words)}I", *depth.shape[::-1], *words)


def _nibbles(numbers: Iterable[int]) -> Iterator[int]:
    for number in numbers:
        while number > 7:
            yield number & 7 | 8
            number >>= 3
        yield number


@contextmanager
def recording(path: Path, storage: str) -> Iterator[Recorder]:
    """`storage` is "bag" for ROS 1, and "mcap" or "sqlite3" for ROS 2."""
    store = get_typestore(Stores.ROS1_NOETIC if storage == "bag" else Stores.ROS2_JAZZY)
    writer: Any
    if storage == "bag":
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage"))
        extrinsics = "std_msgs/Header header\nfloat64[9] rotation\nfloat64[3] translation"
        store.register(get_types_from_msg(extrinsics, "realsense2_camera/msg/Extrinsics"))
        writer = rosbag1.Writer(path)
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
    with writer:
        yield Recorder(writer, store)

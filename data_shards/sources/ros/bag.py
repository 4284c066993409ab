"""The messages of a bag, in any of its three containers.

Messages are decoded by our own copy of the standard definitions. Those in the bag are never used, because `rosbags`
would turn them into code.
"""

import re
import struct
import threading
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from data_shards.errors import DataError
from data_shards.sources.archives import kept_open
from data_shards.sources.parsing import parsing

SUFFIXES, METADATA = (".bag", ".mcap", ".db3"), "metadata.yaml"
TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
EXTRINSICS = ("realsense2_camera/msg/Extrinsics", "realsense2_camera_msgs/msg/Extrinsics")
_SPLIT_GAP = 2 * 10**9  # nanoseconds between two files that a recorder has split
_REPAIRS = {".bag": "rosbag reindex", ".mcap": "mcap recover"}


@cache
def typestore(ros1: bool) -> Any:
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    definitions = dict.fromkeys(TRANSFORMS, "geometry_msgs/TransformStamped[] transforms")
    definitions[EXTRINSICS[not ros1]] = (
        "std_msgs/Header header\n" * ros1 + "float64[9] rotation\nfloat64[3] translation"
    )
    for name, text in definitions.items():
        if name not in store.types:
            store.register(get_types_from_msg(text, name))
    return store


def open_bag(parts: tuple[Path, ...]) -> "Bag":
    with parsing(parts[0]):
        return kept_open(Bag, parts, *(part / METADATA if part.is_dir() else part for part in parts))


def series(files: Iterable[Path]) -> list[tuple[Path, ...]]:
    """Group the files that a recorder has split: those whose numbers, and whose times, follow each other."""

    def key(path: Path) -> tuple[str, int]:
        match = re.fullmatch(r"(.*?)(?:_?\d{4}(?:-\d\d){5})?_(\d+)", path.stem)
        return (match[1] + path.suffix, int(match[2])) if match else (path.name, -2)

    groups: list[tuple[Path, ...]] = []
    for path in sorted(files, key=key):
        follows = False
        if groups and key(groups[-1][-1]) == (key(path)[0], key(path)[1] - 1):
            with suppress(DataError):  # It is reported when it is read.
                before, after = open_bag(groups[-1][-1:]), open_bag((path,))
                follows = abs(after.start - before.end) < min(_SPLIT_GAP, (before.end - before.start) / 2)
        groups.append((*groups.pop(), path) if follows else (path,))
    return groups


class Bag:
    """`parts` are its files in order, or the one folder of a ROS 2 bag. Times are in nanoseconds."""

    def __init__(self, parts: tuple[Path, ...]) -> None:
        from rosbags import rosbag1, rosbag2

        self.path, self._lock = parts[0], threading.Lock()
        self.ros1 = self.path.is_file() and self.path.suffix.lower() == ".bag"
        self._readers: dict[Path, Any] = {}
        for part in parts:
            with _reading(part):
                self._readers[part] = reader = (rosbag1 if self.ros1 else rosbag2).Reader(part)
                reader.open()
        readers = self._readers.values()
        self.start, self.end = min(r.start_time for r in readers), max(r.end_time for r in readers)
        self.types = {_absolute(c.topic): c.msgtype for reader in readers for c in reader.connections if c.msgcount}
        is_mcap = self.path.suffix == ".mcap" or any(self.path.glob("*.mcap*"))
        self.storage = "bag" if self.ros1 else "mcap" if is_mcap else "sqlite3"

    def topics(self, types: Collection[str]) -> list[str]:
        return sorted(topic for topic, kind in self.types.items() if kind in types)

    def messages(self, topics: Collection[str], at: int | None = None) -> Generator[tuple[str, int, bytes]]:
        """Yield the topic, the bag's time and the bytes of each message, or only of those `at` one such time."""
        with self._lock:
            for part, reader in self._readers.items():
                names = {c.id: name for c in reader.connections if (name := _absolute(c.topic)) in topics}
                if names and (at is None or reader.start_time <= at <= reader.end_time):
                    with _reading(part):
                        chosen = [c for c in reader.connections if c.id in names]
                        for connection, time, raw in reader.messages(chosen, at, None if at is None else at + 1):
                            yield names[connection.id], time, raw

    def first(self, topic: str) -> Any:
        with closing(self.messages([topic])) as messages:
            for _, _, raw in messages:
                return self.decode(topic, raw)
        raise DataError(f"{self.path} is damaged: it lists {topic}, but has no such message")

    def decode(self, topic: str, raw: bytes) -> Any:
        store = typestore(self.ros1)
        try:
            return (store.deserialize_ros1 if self.ros1 else store.deserialize_cdr)(raw, self.types[topic])
        except Exception as error:  # The generated decoders raise errors of many kinds.
            raise DataError(f"{self.path} is damaged: a message of {topic} is no {self.types[topic]}") from error

    def stamp(self, raw: bytes) -> int:
        """Return the stamp of a message that starts with a header, without decoding the rest."""
        seconds, nanoseconds = struct.unpack_from("<II" if self.ros1 else "<iI" if raw[1] & 1 else ">iI", raw, 4)
        return seconds * 10**9 + nanoseconds


def frame_name(name: str) -> str:
    return name.lstrip("/")


def _absolute(topic: str) -> str:
    return "/" + topic.strip("/")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError:
        raise
    except Exception as error:  # `rosbags` passes on the errors of SQLite and of three decompressors.
        repair = _REPAIRS.get(path.suffix.lower(), "ros2 bag reindex")
        cause = str(error).rstrip(".") or type(error).__name__
        raise DataError(f"{path} is cut short or damaged: {cause}. `{repair}` may mend it") from error

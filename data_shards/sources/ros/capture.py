"""A bag as a capture. One pass notes when each image and pose was taken, and pixels are decoded only when asked for."""

from array import array
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from data_shards.errors import DataError
from data_shards.geometry.consistency import compare_depths
from data_shards.options import Options
from data_shards.scan import RosOrigin, Scan, spread
from data_shards.sources.captures import read_scan
from data_shards.sources.captures.records import Capture, FrameRecord, Packed, check_count, thinned
from data_shards.sources.parsing import parsing
from data_shards.sources.ros import images
from data_shards.sources.ros.bag import EXTRINSICS, open_bag
from data_shards.sources.ros.poses import Poses, Trajectory
from data_shards.sources.ros.topics import Stream, find_cameras
from data_shards.sources.trajectories import if_tracked, nearest

_SAME_FRAME = 0.1  # seconds between a colour image and its depth; the camera's motion in between is undone
_CLOCKS = "do their clocks agree?"
_SAME_PLACE = 1e-3  # metres or radians, within which depth is not reprojected


def read_bag(scan_id: str, parts: tuple[Path, ...], options: Options) -> Scan:
    with parsing(parts[0]):
        capture = _Index(parts, options).capture()
    return read_scan(scan_id, parts[0], capture, options)


class _Index:
    def __init__(self, parts: tuple[Path, ...], options: Options) -> None:
        self._parts, self._bag, self._notes = parts, open_bag(parts), list[str]()
        bag = self._bag
        self._cameras, self._poses = find_cameras(bag, options.topics, self._notes), Poses(bag, options)
        found = {stream.topic: array("q") for pair in self._cameras for stream in pair if stream}
        with closing(bag.messages({*found, *self._poses.topics})) as messages:
            for topic, time, raw in messages:
                if topic in found:
                    found[topic].extend((bag.stamp(raw) or time, time))  # Some drivers leave the stamp at 0.
                else:
                    self._poses.add(topic, time, bag.decode(topic, raw))
        # For each topic: (n, 2) stamps and the bag's own times, in nanoseconds, sorted by stamp.
        tables = {topic: np.array(numbers).reshape(-1, 2) for topic, numbers in found.items()}
        self._times = {topic: rows[np.unique(rows[:, 0], return_index=True)[1]] for topic, rows in tables.items()}

    def capture(self) -> Capture:
        bag, frames, worlds = self._bag, [], {}
        for color, depth in self._cameras:
            world, trajectories = self._poses.trajectories(color.frame)
            worlds[world], pairs = color.topic, self._pairs(color, depth)
            check_count(len(pairs), bag.path)
            choices = {assumed: self._records(color, depth, pairs, route) for assumed, route in trajectories.items()}
            assumed = max(choices, key=lambda assumed: _plausibility(choices[assumed])) if len(choices) > 1 else ""
            if all(record.pose is None for record in choices[assumed]):
                raise DataError(f"{bag.path} has no pose in {world} at the stamps of {color.topic}: {_CLOCKS}")
            self._notes += [assumed] * bool(assumed)
            frames += choices[assumed]
        if len(worlds) > 1 or (
            len(self._cameras) > 1 and any(len(self._poses.tree.chain(c.frame)) < 2 for c, _ in self._cameras)
        ):
            topics = " and ".join(color.topic for color, _ in self._cameras)
            raise DataError(f"{bag.path} does not place {topics} in one world: choose one with `topics=`")
        lead = int(np.median(-np.diff(self._times[color.topic])))
        origin = RosOrigin(bag.storage, world, bag.start, bag.end, lead)
        return Capture(frames, None, notes=list(dict.fromkeys(self._notes)), likely_z_up=True, ros=origin)

    def _seconds(self, stream: Stream) -> np.ndarray:
        return (self._times[stream.topic][:, 0] - self._bag.start) / 1e9

    def _pairs(self, color: Stream, depth: Stream | None) -> np.ndarray:
        """Return the (n, 2) positions of the colour and depth images that are each other's nearest in time."""
        times, other = self._seconds(color), self._seconds(depth or color)
        own, partner = np.arange(len(times)), nearest(times, other)
        mutual = (nearest(other, times)[partner] == own) & (abs(other[partner] - times) <= _SAME_FRAME)
        if depth and mutual.sum() < min(len(times), len(other)) / 2:
            fault = f"{mutual.sum()} of {len(times)} images on {color.topic} have depth within {_SAME_FRAME} s"
            if not mutual.any():
                raise DataError(f"{self._bag.path}: {fault}: {_CLOCKS}")
            self._notes.append(fault)
        return np.column_stack([own, partner])[mutual]

    def _records(self, color: Stream, depth: Stream | None, pairs: np.ndarray, route: Trajectory) -> list[FrameRecord]:
        times, records = self._seconds(color)[pairs[:, 0]], []
        poses = route(times)
        if depth:
            depth_times = self._seconds(depth)[pairs[:, 1]]
            moves = np.linalg.inv(poses) @ route(depth_times) @ self._depth_to_color(color, depth, depth_times)
            poses[~np.isfinite(moves).all((1, 2))] = np.nan
        for number, (own, partner) in enumerate(pairs):
            record = FrameRecord(self._image(color, own, images.color_pixels), None, if_tracked(poses[number]), None)
            if color.camera:
                record.intrinsics, record.size, record.distortion = color.camera
            if depth:
                record.depth, record.depth_scale = self._image(depth, partner, images.depth_pixels), depth.depth_scale
                if depth.camera:
                    record.depth_intrinsics, record.depth_size, record.depth_distortion = depth.camera
                if np.abs(moves[number] - np.eye(4)).max() > _SAME_PLACE:
                    record.depth_to_color = moves[number]
            records.append(record)
        return thinned(records, times)

    def _depth_to_color(self, color: Stream, depth: Stream, times: np.ndarray) -> np.ndarray:
        bag, move = self._bag, np.eye(4)
        if depth.frame == color.frame or depth.is_aligned:
            return move
        if depth.camera is None:
            raise DataError(f"{bag.path}: {depth.topic} is not aligned to colour, and has no camera_info of its own")
        if self._poses.tree.connects(depth.frame, color.frame):
            return self._poses.tree.poses(depth.frame, color.frame, times)
        for topic in bag.topics(EXTRINSICS):
            if (prefix := topic.removesuffix("extrinsics/depth_to_color")) != topic and depth.topic.startswith(prefix):
                message = bag.first(topic)
                move[:3, :3], move[:3, 3] = message.rotation.reshape(3, 3).T, message.translation  # column-major
                return move
        raise DataError(f"{bag.path}: {depth.topic} is not aligned, and no tf links {depth.frame} to {color.frame}")

    def _image(self, stream: Stream, number: int, decode: Callable[[Any, str], np.ndarray]) -> Packed:
        stamp, time = self._times[stream.topic][number].tolist()
        name = f"{stream.topic} at {stamp // 10**9}.{stamp % 10**9 // 1000:06d}"
        return Packed(self._bag.path, name, partial(_read_image, self._parts, stream.topic, stamp, time, name, decode))


def _read_image(
    parts: tuple[Path, ...], topic: str, stamp: int, time: int, name: str, decode: Callable[[Any, str], np.ndarray]
) -> np.ndarray:
    with parsing(name := f"{name} in {parts[0]}"):
        bag = open_bag(parts)
        found = [raw for _, _, raw in bag.messages([topic], time) if (bag.stamp(raw) or time) == stamp]
        return decode(bag.decode(topic, found[0]), name)


def _plausibility(records: list[FrameRecord]) -> tuple[int, float]:
    """Rate a camera's poses by how well its depth maps agree, and then by how upright it is in a world with z up."""
    posed, frames = [record for record in records if record.pose is not None and record.intrinsics is not None], []
    for record in (posed[number] for number in spread(len(posed), 12) if posed[number].depth_scale):
        with suppress(DataError):  # A damaged frame is reported when it is used.
            frames.append(record.read(record.depth_scale or 1))
    met, contradicted = compare_depths(frames, 20)
    return int((met - 2 * contradicted).sum()), -sum(record.pose[2, 1] for record in records if record.pose is not None)

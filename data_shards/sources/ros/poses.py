"""Where a bag's cameras are: from the tf tree, or from a pose topic."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from data_shards.errors import DataError
from data_shards.options import Options
from data_shards.sources.ros.bag import TRANSFORMS, Bag, frame_name
from data_shards.sources.ros.tf import Track, Tree
from data_shards.sources.trajectories import BODY_AXES

POSES = (
    *("nav_msgs/msg/Odometry", "geometry_msgs/msg/TransformStamped"),
    *("geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseWithCovarianceStamped"),
)
_WORLDS = ("map", "world", "odom")

type Trajectory = Callable[[np.ndarray], np.ndarray]  # from times to (n, 4, 4) poses, which are NaN if unknown


class Poses:
    """Give it every message of its `topics`, and then ask for trajectories. Seconds count from the bag's start."""

    def __init__(self, bag: Bag, options: Options) -> None:
        self._bag, self._world, self.tree = bag, options.world_frame and frame_name(options.world_frame), Tree()
        self._named = [topic for topic in bag.topics(POSES) if topic in options.topics]
        others = [topic for topic in bag.topics(POSES) if not re.search("goal|initial|target|setpoint", topic)]
        self._tracks = {topic: Track() for topic in self._named or others}
        self._frames: dict[str, tuple[str, str]] = {}  # of each pose topic: its world, and what it places, or ""
        self.topics = {*bag.topics(TRANSFORMS), *self._tracks}

    def add(self, topic: str, time: int, message: Any) -> None:
        if topic not in self._tracks:
            for transform in message.transforms:
                self.tree.add(transform, self._seconds(transform, time), topic.endswith("_static"))
            return
        self._frames[topic] = frame_name(message.header.frame_id), frame_name(getattr(message, "child_frame_id", ""))
        if hasattr(message, "transform"):
            parts = message.transform.translation, message.transform.rotation
        else:
            pose = getattr(message.pose, "pose", message.pose)
            parts = pose.position, pose.orientation
        self._tracks[topic].add(self._seconds(message, time), *parts)

    def _seconds(self, message: Any, time: int) -> float:
        stamp = message.header.stamp
        return ((stamp.sec * 10**9 + stamp.nanosec or time) - self._bag.start) / 1e9

    def trajectories(self, camera: str) -> tuple[str, dict[str, Trajectory]]:
        """Return the world's frame, and the trajectory of the optical frame `camera`.

        A pose topic may not say what it places. There are then two possible ones, each under what it assumes.
        """
        tree, chain, where = self.tree, self.tree.chain(camera), self._bag.path
        topics = [topic for topic, track in self._tracks.items() if len(track) > 1 or self._named]
        worlds = [name for name in (*_WORLDS, *(self._frames[topic][0] for topic in topics)) if name in chain[1:]]
        if self._world and not self._named and tree.connects(camera, self._world):
            return self._world, {"": lambda times: tree.poses(camera, str(self._world), times)}
        if not self._named and not self._world and len(chain) > 1 and (not topics or (worlds and tree.moves(camera))):
            world = [*worlds, chain[-1]][0]
            return world, {"": lambda times: tree.poses(camera, world, times)}

        topics = [topic for topic in topics if self._world in (None, self._frames[topic][0])]
        if len(topics) > 1:
            raise DataError(f"{where} has poses on {' and '.join(topics)}: choose one with `topics=`")
        if not topics:
            lack = f"no poses in the frame {self._world}" if self._world else "no poses"
            known = f"tf places {camera!r} only in {', '.join(chain[1:])}" if chain[1:] else f"no tf places {camera!r}"
            raise DataError(f"{where} has {lack}: {known}, and no Odometry or PoseStamped topic does")
        (world, child), track = self._frames[topics[0]], self._tracks[topics[0]]

        def through(body: str) -> Trajectory:
            return lambda times: track.at(times) @ tree.poses(camera, body, times)

        if child and tree.connects(camera, child):
            return world, {"": through(child)}
        body = "base_link" if tree.connects(camera, "base_link") else chain[-1]
        optical = {f"{topics[0]} is taken to place the camera's optical frame": track.at}
        if body != camera:
            return world, optical | {f"{topics[0]} is taken to place {body}": through(body)}
        assumed = f"{topics[0]} is taken to place the camera, with x forward and z up"
        return world, optical | {assumed: lambda times: track.at(times) @ BODY_AXES}

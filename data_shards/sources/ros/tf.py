"""The tree of coordinate frames that /tf and /tf_static describe. Times are in seconds."""

from array import array
from collections import defaultdict
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from data_shards.sources.ros.bag import frame_name
from data_shards.sources.trajectories import LONGEST_GAP, poses_at, rigid_poses

_PERIODS = 3  # A slow publisher's poses are interpolated across this many of its periods.
_SAME_TIME = 1e-6


class Track:
    """The poses of one frame in another."""

    def __init__(self) -> None:
        self._rows = array("d")

    def __len__(self) -> int:
        return len(self._rows) // 8

    def add(self, time: float, place: Any, turn: Any) -> None:
        self._rows.extend((time, place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w))

    @cached_property
    def table(self) -> np.ndarray:
        """(n, 8) times, positions and quaternions, sorted by time."""
        rows = np.array(self._rows).reshape(-1, 8)
        return rows[np.unique(rows[:, 0], return_index=True)[1]]

    @property
    def moves(self) -> bool:
        """Old programs publish fixed transforms on /tf, now and then."""
        return bool((self.table[:, 1:] != self.table[0, 1:]).any())

    def at(self, times: np.ndarray) -> np.ndarray:
        """Return (n, 4, 4) poses, which are NaN where they are not known."""
        table = self.table if self.moves else self.table[:1]
        poses = rigid_poses(table[:, 1:4], table[:, 4:])
        if len(poses) == 1:
            return poses.repeat(len(times), 0)
        gap = max(LONGEST_GAP, _PERIODS * float(np.median(np.diff(table[:, 0]))))
        return poses_at(times, table[:, 0], poses, gap, _SAME_TIME)


class Tree:
    def __init__(self) -> None:
        self._tracks = defaultdict[str, dict[str, Track]](dict)  # by child, then by parent

    def add(self, transform: Any, time: float, static: bool) -> None:
        parents, parent = self._tracks[frame_name(transform.child_frame_id)], frame_name(transform.header.frame_id)
        if static or parent not in parents:  # A later static transform replaces an earlier one.
            parents[parent] = Track()
        parents[parent].add(time, transform.transform.translation, transform.transform.rotation)

    def chain(self, frame: str) -> list[str]:
        """Return the frame and those above it, up to the root. Of two parents, the more often published counts."""
        chain = [frame]
        while parents := {name: track for name, track in self._tracks[chain[-1]].items() if name not in chain}:
            chain.append(max(parents, key=lambda name: len(parents[name])))
        return chain

    def connects(self, frame: str, other: str) -> bool:
        return self.chain(frame)[-1] == self.chain(other)[-1]

    def moves(self, frame: str) -> bool:
        return any(self._tracks[child][parent].moves for child, parent in pairwise(self.chain(frame)))

    def poses(self, frame: str, world: str, times: np.ndarray) -> np.ndarray:
        """Return the (n, 4, 4) poses of `frame` in `world`, which must be connected."""
        chains, poses = (self.chain(frame), self.chain(world)), []
        for own, other in (chains, chains[::-1]):
            poses.append(np.tile(np.eye(4), (len(times), 1, 1)))
            for child, parent in pairwise(own):
                if child not in other:
                    poses[-1] = self._tracks[child][parent].at(times) @ poses[-1]
        return np.linalg.inv(poses[1]) @ poses[0]

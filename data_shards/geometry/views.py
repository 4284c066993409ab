"""Choosing the views of a scan to predict from."""

from collections.abc import Sequence

import numpy as np

from data_shards.scan import Frame, poses_of

_VIEW_DISTANCE = 2.0  # metres; views are compared by their cameras, and by the points this far in front of them


def well_spread(frames: Sequence[Frame], count: int) -> list[int]:
    """Choose up to `count` frames by farthest-point sampling, so that a camera that lingers is not favoured."""
    if len(frames) <= count:
        return list(range(len(frames)))
    places = _places(frames)
    chosen, gaps = [0], np.full(len(places), np.inf)
    while len(chosen) < count:
        # Rounding makes ties break the same way in every world frame.
        gaps = np.minimum(gaps, np.linalg.norm(places - places[chosen[-1]], axis=1).round(4))
        gaps[chosen[-1]] = -1
        chosen.append(int(gaps.argmax()))
    return sorted(chosen)


def most_redundant(frames: Sequence[Frame]) -> int:
    """Return the later of the two most similar frames. Dropping the earlier would erase a slow camera's whole path."""
    places = _places(frames)
    gaps = np.linalg.norm(places[:, None] - places, axis=-1).round(4)
    to_earlier = np.where(np.tri(len(places), k=-1, dtype=bool), gaps, np.inf).min(1)
    return len(places) - 1 - int(to_earlier[::-1].argmin())


def _places(frames: Sequence[Frame]) -> np.ndarray:
    poses = poses_of(frames)
    return np.hstack([poses[:, :3, 3], poses[:, :3, 3] + _VIEW_DISTANCE * poses[:, :3, 2]])

"""Choosing the views of a scan to predict from."""

from collections.abc import Sequence

import numpy as np

from data_shards.scan import Frame, poses_of

_REACH = 2.0  # metres; a view is placed by its camera, and by the point this far ahead


def well_spread(frames: Sequence[Frame], count: int) -> list[int]:
    """Return up to `count` positions, in order, each as unlike those before as can be, however long a camera dwelt."""
    if len(frames) <= count:
        return list(range(len(frames)))
    poses = poses_of(frames)
    places = np.hstack([poses[:, :3, 3], poses[:, :3, 3] + _REACH * poses[:, :3, 2]])
    chosen, gaps = [0], np.full(len(places), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, np.linalg.norm(places - places[chosen[-1]], axis=1).round(4))  # Ties must stay ties.
        gaps[chosen[-1]] = -1
        chosen.append(int(gaps.argmax()))
    return sorted(chosen)

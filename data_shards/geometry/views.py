"""Choosing the views of a scan to predict from."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from data_shards.geometry.surfaces import cell_keys
from data_shards.geometry.visibility import sample_points
from data_shards.io.prefetch import prefetch
from data_shards.scan import Frame, LazyFrames, poses_of

_VIEW_DISTANCE = 2.0  # metres; views are compared by their cameras, and by the points this far in front of them
_SAME_VIEW = 0.001  # metres; a frame this close to a chosen one repeats it, and would only cost time
_SURFACE_CELL = 0.25  # metres, of the grid on which the views' coverage is counted


def choose_views(frames: Sequence[Frame], numbers: Sequence[int], count: int) -> list[int]:
    """Choose up to `count` of the frames at `numbers`, so that together they cover the most surface, several times.

    The candidates are those whose poses differ most. Without depth, the poses alone decide.
    """
    if len(numbers) <= count:
        return list(numbers)
    poses = _subset(frames, numbers)
    candidates = [numbers[place] for place in well_spread(poses, max(2 * count, 24))]
    if len(candidates) <= count:
        return candidates
    cells = list(prefetch(lambda number: _covered_cells(frames[number]), candidates, 4))
    if sum(map(bool, map(len, cells))) < count:
        return [numbers[place] for place in well_spread(poses, count)]
    _, columns = np.unique(np.concatenate(cells), return_inverse=True)
    rows = np.arange(len(cells)).repeat([len(part) for part in cells])
    worth, chosen = np.ones(columns.max() + 1), list[int]()
    for _ in range(count):
        gains = np.bincount(rows, worth[columns], len(cells))
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        worth[columns[rows == chosen[-1]]] *= 0.4  # Another look at a surface is worth less, but not nothing.
    return sorted(candidates[place] for place in chosen)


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
        if gaps.max() < _SAME_VIEW:
            break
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


def _covered_cells(frame: Frame) -> np.ndarray:
    """Return the cells whose surfaces the frame shows, leaving out those too far or too high to hold usable detail."""
    points, camera = sample_points(frame, 48), frame.camera_to_world[:3, 3]
    useful = (np.linalg.norm(points - camera, axis=1) < 5) & (points[:, 2] < camera[2] + 0.7)
    return np.unique(cell_keys(points[useful] / _SURFACE_CELL))


def _subset(frames: Sequence[Frame], numbers: Sequence[int]) -> LazyFrames:
    known = getattr(frames, "poses", None)
    readers = (partial(frames.__getitem__, number) for number in numbers)
    return LazyFrames(readers, None if known is None else known[list(numbers)])

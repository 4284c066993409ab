"""Dividing a capture of a building into regions of about one room, which is what a detector can take at once.

Camera positions that can see each other, with no wall or storey between them, form a group. Groups that show the same
surfaces are joined, since only tall furniture parted them. Each region is levelled as if it had been captured alone.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import squareform

from data_shards.errors import DataError
from data_shards.geometry.levelling import World, level_frames
from data_shards.geometry.surfaces import cell_keys, sample_surfaces
from data_shards.geometry.visibility import geometry_of
from data_shards.io.prefetch import prefetch
from data_shards.options import Options
from data_shards.scan import Frame, Region, Scan, poses_of, spread

_ONE_ROOM = 3.0  # metres; cameras that stay within a square of this size, on one storey, need no dividing
_STOREY = 1.7  # metres; cameras that differ by more in height are on different storeys
_SIGHT = 7.0  # metres; cameras that are farther apart count as not seeing each other, which bounds a region's size
_STATION = 0.7  # metres; cameras in one cube of this size are one station
_MOST_STATIONS = 4000  # Clustering takes memory for every pair, so a longer walk gets larger cubes.
_HEADINGS = 6  # One frame is read for each of this many directions at each station.
_CELL, _LAYER = 0.2, 0.8  # metres: the width and the height of a cell in the map of walls
_TOGETHER = 0.35  # Two groups of stations are joined if more than this share of their pairs see each other.
_SHARED = 0.3  # Two groups are joined if the smaller shows more than this share of its surfaces to the other too,
_WIDEST = 6.5  # unless their cameras would then span more metres than this, as a corridor and its rooms do.
_LEVELLING_FRAMES = 48


def regions_of(scan: Scan) -> list[Region]:
    """Return the regions of a levelled scan. A single room is one region, whose world is the scan's own."""
    if known := getattr(scan.frames, "regions", None):
        return known
    # EmbodiedScan has divided its buildings already, and its scores are defined on those whole scans.
    groups = [] if scan.annotated_in_world else _group_frames(scan.frames)
    if len(groups) < 2:
        return [Region(list(range(len(scan.frames))), np.eye(4))]
    return [Region(group, _level(scan, group)) for group in groups]


def _group_frames(frames: Sequence[Frame]) -> list[list[int]]:
    """Return the positions of each region's frames, in the order in which the regions were entered."""
    poses = poses_of(frames)
    cameras = poses[:, :3, 3]
    if (np.ptp(cameras, axis=0) < (_ONE_ROOM, _ONE_ROOM, _STOREY)).all():
        return []
    size = _STATION
    while len(np.unique(cell_keys(cameras / size))) > _MOST_STATIONS:
        size *= 1.25
    _, firsts, station = np.unique(cell_keys(cameras / size), return_index=True, return_inverse=True)
    heading = (np.arctan2(poses[:, 1, 2], poses[:, 0, 2]) / (2 * np.pi) * _HEADINGS).round() % _HEADINGS
    keyframes = np.unique(station * _HEADINGS + heading, return_index=True)[1].tolist()
    walls, shown = zip(*prefetch(partial(_map_frame, frames), keyframes, 4), strict=True)
    sight = _mutual_sight(cameras[firsts], np.unique(np.concatenate(walls)))
    # Rooms stay apart, because few pairs of their stations see each other through the door.
    group = fcluster(linkage(squareform(~sight), "average"), 1 - _TOGETHER, "distance")[station] - 1
    group = _join_overlapping(group, cameras, keyframes, shown)
    return sorted(np.flatnonzero(group == number).tolist() for number in np.unique(group))


def _read_geometry(frames: Sequence[Frame], number: int) -> Frame | None:
    """A damaged frame is skipped here. Whoever needs its pixels reports it."""
    try:
        return geometry_of(frames[number])
    except DataError:
        return None


def _map_frame(frames: Sequence[Frame], number: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the cells that walls fill at the camera's height, and the cells in front of every surface in view."""
    if (frame := _read_geometry(frames, number)) is None:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    surfaces, height = sample_surfaces([frame], frame.camera_to_world[None]), frame.camera_to_world[2, 3]
    rise = surfaces.points[:, 2] - height
    near = np.linalg.norm(surfaces.points - surfaces.cameras, axis=1) < _SIGHT
    points = surfaces.points[(np.abs(surfaces.normals[:, 2]) < 0.3) & (rise > -0.5) & (rise < 0.4) & near]
    # Each point fills the cells around it too, so that no line slips between the samples, or over them.
    around = np.stack(np.meshgrid([-0.5, 0.5], [-0.5, 0.5], [-1, 0, 1]), -1).reshape(-1, 3)
    cells = np.column_stack([points[:, :2] / _CELL, np.full(len(points), height / _LAYER)])
    # A step along the normal tells the two sides of a thin wall apart.
    fronts = (surfaces.points + _CELL * surfaces.normals)[near & np.isfinite(surfaces.normals[:, 0])]
    return np.unique(cell_keys(cells[:, None] + around)), np.unique(cell_keys(fronts / (2 * _CELL)))


def _mutual_sight(stations: np.ndarray, walls: np.ndarray) -> np.ndarray:
    """Return the (n, n) matrix of which (n, 3) stations see each other, past the sorted cells of `walls`."""
    sight, tree = np.eye(len(stations), dtype=bool), KDTree(stations)
    steps = np.linspace(0, 1, round(_SIGHT / _CELL) + 1)[:, None, None]
    walls = np.append(walls, np.iinfo(np.int64).max)
    for number, station in enumerate(stations):
        others = np.array(tree.query_ball_point(station, _SIGHT))
        others = others[(others > number) & (np.abs(stations[others, 2] - station[2]) < _STOREY)]
        offsets = stations[others] - station
        keys = cell_keys((station + steps * offsets) / (_CELL, _CELL, _LAYER))
        # A camera may stand in the cell of a wall that is beside it.
        away = np.minimum(steps, 1 - steps)[..., 0] * np.linalg.norm(offsets, axis=1) > 1.5 * _CELL
        sight[number, others] = ~((walls[walls.searchsorted(keys)] == keys) & away).any(0)
    return sight | sight.T


def _join_overlapping(
    group: np.ndarray, cameras: np.ndarray, keyframes: list[int], shown: Sequence[np.ndarray]
) -> np.ndarray:
    """Join groups that show the same surfaces, the most alike first. `shown` holds each keyframe's cells."""
    cells, columns = np.unique(np.concatenate(shown), return_inverse=True)
    owners, count = np.repeat(keyframes, [len(part) for part in shown]), group.max() + 1
    too_wide: set[tuple[int, int]] = set()
    while True:
        seen = csr_array((np.ones(len(columns)), (group[owners], columns)), (count, len(cells))).sign()
        shared = (seen @ seen.T).toarray()
        overlap = np.triu(shared / np.minimum.outer(shared.diagonal(), shared.diagonal()).clip(min=1), 1)
        pairs = sorted(set(zip(*np.nonzero(overlap > _SHARED), strict=True)) - too_wide, key=overlap.__getitem__)
        if not pairs:
            return group
        joined: set[int] = set()
        for pair in (pair for pair in reversed(pairs) if joined.isdisjoint(pair)):
            members = np.isin(group, pair)
            if (np.ptp(cameras[members], axis=0) > (_WIDEST, _WIDEST, 1.5 * _STOREY)).any():
                too_wide.add(pair)
            else:
                group[members] = pair[0]
                joined.update(pair)


def _level(scan: Scan, group: list[int]) -> np.ndarray:
    numbers = [group[place] for place in spread(len(group), _LEVELLING_FRAMES)]
    sample = [frame for frame in prefetch(partial(_read_geometry, scan.frames), numbers, 4) if frame is not None]
    if not sample:
        return np.eye(4)
    return level_frames(sample, scan.id, Options(up="z", check=False), World.ANY, sample).move

"""Grouping the segments of many views into objects, whose points and classes the views then vote on."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from bip3d.lifting.depth_maps import DepthMaps, Projection, cell_keys, depth_tolerance
from bip3d.lifting.segments import Segments
from bip3d.lifting.structures import box_overlaps

_PROBES = 32  # points of a segment that are compared with other views
_MATCH = 0.55
_ALIKE = 0.3
_VOTE = 0.65
_CELLS = 30
_LINK = 1.2
_USED=0.65
_FULL=0.7
_PART = 0.5
_WV=.5
_USUAL = 0.5
_MASK=1.
_HIDDEN = 1
_COUNT = 0.5
_AYES=0.
_THROUGH = 0.7
_SUPPORT = 0.007
_MOST = 3
_PRIOR = 1.0
_WPOW = 1.0


@dataclass
class Instance:
    points: np.ndarray  # (n, 3), in the world, evenly dense
    normals: np.ndarray  # (n, 3); NaN where unknown
    weights: np.ndarray  # (n,): how strongly the views confirm each point
    member_views: np.ndarray  # the views that detected it
    member_boxes: np.ndarray  # (members, 4): their 2D boxes, in image positions
    member_weights: np.ndarray  # (members,)
    views: np.ndarray  # all views that see some of it
    outlines: np.ndarray  # (views, 4): the box around what each of them sees
    shares: np.ndarray  # (views,): how much of it each sees


def group(maps: DepthMaps, segments: Segments, strengths: np.ndarray) -> list[Instance]:
    """`strengths` holds each segment's best score among the classes that matter."""
    directions = segments.scores / np.linalg.norm(segments.scores, axis=1, keepdims=True)
    agreement, coverage = _agreement(maps, segments)
    agreement *= (agreement > _MATCH) & (directions @ directions.T > _ALIKE)
    support = np.sqrt(strengths) * (agreement @ np.sqrt(strengths))

    instances, unused = [], np.ones(len(segments), bool)
    for seed in np.argsort(-support, kind="stable"):
        if not unused[seed]:
            continue
        members = _best_of_each_view(segments.views, agreement[seed] * strengths * unused)
        unused[members] = False
        if strengths[members].sum() < _SUPPORT * (coverage[seed].sum() + 1):
            continue
        points, normals, votes = _vote(maps, segments, members, strengths[members])
        if len(points) < 8:
            continue
        views = np.flatnonzero(coverage[members].max(0) > 0.1)
        outlines, shares = _outlines(maps, points, views)
        if not shares.any():
            continue
        overlaps = box_overlaps(outlines[segments.views], segments.boxes)
        unused[(overlaps > _USED) & (directions @ directions[seed] > _ALIKE)] = False
        instances.append(Instance(points, normals, votes, segments.views[members], segments.boxes[members], strengths[members], views, outlines[views], shares))
    return instances


def _agreement(maps: DepthMaps, segments: Segments) -> tuple[np.ndarray, np.ndarray]:
    """Return how well each pair of segments agrees, from 0 to 1, and which views see some of each segment.

    Two segments agree if each holds what its view sees of the other.
    """
    counts = segments.on_object.sum(1, keepdims=True)
    ranks = (counts * ((np.arange(_PROBES) * 0.618034 + 0.3) % 1)).astype(int)
    chosen = np.take_along_axis(np.argsort(~segments.on_object, axis=1, kind="stable"), ranks, 1)
    probes = np.take_along_axis(segments.points, chosen[..., None], 1)

    held, coverage = (np.zeros((len(segments), count), np.float32) for count in (len(segments), len(maps)))
    for view in range(len(maps)):
        seen = Projection(*(a.reshape(-1, _PROBES) for a in maps.project(probes.reshape(-1, 3), np.array([view]))))
        visible = seen.visible
        coverage[:, view] = visible.mean(1)
        rows, own = np.flatnonzero(coverage[:, view] > 0.1), np.flatnonzero(segments.views == view)
        inside = segments.hold(own, Projection(*(a[rows, None] for a in seen)))[1] & visible[rows, None]
        held[np.ix_(rows, own)] = inside.sum(-1) / (visible[rows].sum(1, keepdims=True) + 1)
    agreement = np.minimum(held, held.T)
    np.fill_diagonal(agreement, 1)
    coverage[np.arange(len(segments)), segments.views] = 1
    return agreement, coverage


def _best_of_each_view(views: np.ndarray, merit: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(merit > 0)
    rows = rows[np.argsort(-merit[rows], kind="stable")]
    return rows[np.unique(views[rows], return_index=True)[1]]


def _vote(
    maps: DepthMaps, segments: Segments, members: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the members' points, with their normals, that most of the members which see them hold."""
    weights = weights**_WV
    flush = segments.flush[members]
    usual = np.argmax(np.bincount(flush, weights).cumsum() >= _USUAL * weights.sum())
    sources = members[flush <= usual]
    on_object = segments.on_object[sources]
    points, normals = segments.points[sources][on_object], segments.normals[sources][on_object]
    cell = np.sort(segments.sizes[members])[3 * len(members) // 4] / _CELLS
    _, first, counts = np.unique(cell_keys(points, cell), return_index=True, return_counts=True)
    points, normals = points[first], normals[first]

    seen = maps.project(points, segments.views[members])
    in_box, held = segments.hold(members, seen)
    visible, in_view = seen.visible, np.isfinite(seen.measured)
    ayes = weights @ (visible & held)
    noes = weights @ (in_view & ~in_box & (visible | seen.free)) + _MASK * weights @ (visible & in_box & ~held) + _HIDDEN * weights @ (in_view & ~in_box & ~visible & ~seen.free)
    noes += _THROUGH * weights @ seen.free
    kept = (ayes > 0) & (ayes >= _VOTE * (ayes + noes))
    votes = counts**_COUNT * ayes**_AYES
    points, normals, votes = points[kept], normals[kept], votes[kept]
    kept = _main_parts(points, ayes[kept], _LINK * cell) if len(points) else slice(None)
    return points[kept], normals[kept], votes[kept]


def _main_parts(points: np.ndarray, votes: np.ndarray, reach: float) -> np.ndarray:
    """Mark the points of the largest parts. Parts are connected as seen from above, since legs are often lost."""
    offsets = points[:, :2] - points[:, :2].min(0)
    cells = tuple((offsets / max(reach, offsets.max() / 200)).astype(np.int32).T)
    grid = np.zeros([index.max() + 1 for index in cells], bool)
    grid[cells] = True
    parts = ndimage.label(grid, np.ones((3, 3), bool))[0][cells]
    sizes = np.bincount(parts, votes)
    return sizes[parts] >= _PART * sizes.max()


def _outlines(maps: DepthMaps, points: np.ndarray, views: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the box around what each view sees of `points`, and the share of them that each of `views` sees."""
    seen = maps.project(points[:: len(points) // 300 + 1], views)
    visible, outlines = seen.visible, np.zeros((len(maps), 4), np.float32)
    positions = np.stack([seen.x, seen.y])
    outlines[views] = np.vstack([np.where(visible, positions, 1e3).min(-1), np.where(visible, positions, -1e3).max(-1)]).T
    return outlines, visible.mean(1)

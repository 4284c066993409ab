"""Grouping the segments of many views into objects, whose points the views then vote on."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from bip3d.lifting.depth_maps import DepthMaps, Projection
from bip3d.lifting.segments import Segments
from bip3d.lifting.structures import box_overlaps
from data_shards.geometry.surfaces import cell_keys

_PROBES = 32  # points of a segment that are compared with other views
_AGREEMENT = 0.55  # Two segments are one object if each holds this share of what its view sees of the other,
_ALIKE = 0.3  # and the cosine between their class scores exceeds this.
_WEAKEST = 0.007  # A group whose mean strength, over the views that see it, is lower is not worth fitting.
_EXPLAINED_IOU = 0.65  # A detection that overlaps an object's outline this much starts no further object.
_MAJORITY = 0.65  # A point needs this share of the votes.
_SEEN_THROUGH = 0.7  # the extra weight of a vote against a point that the view looked through
_CELLS = 30  # An object's points are thinned to about this many along its diagonal, whatever its size.
_FEWEST = 8  # points


@dataclass
class Instance:
    """One object. Its members are the detections that it was built from, at most one from each view."""

    points: np.ndarray  # (n, 3), in the world, one to a cell
    normals: np.ndarray  # (n, 3); NaN where unknown
    weights: np.ndarray  # (n,): they grow with the number of samples that fell into each cell
    member_views: np.ndarray  # (members,)
    member_boxes: np.ndarray  # (members, 4), image positions
    member_weights: np.ndarray  # (members,)
    dark: float  # the usual share of those boxes that has no depth
    support: float  # the sum of the shares of those boxes that its measured surface fills
    views: np.ndarray  # all views that see some of it
    outlines: np.ndarray  # (views, 4): the box around what each of them sees
    shares: np.ndarray  # (views,): how much of it each sees


def group(maps: DepthMaps, segments: Segments, strengths: np.ndarray) -> list[Instance]:
    """Build objects greedily, the best supported first. `strengths` holds each segment's best score."""
    directions = segments.scores / np.linalg.norm(segments.scores, axis=1, keepdims=True)
    alike = directions @ directions.T > _ALIKE
    agreement, coverage = _agreement(maps, segments)
    agreement *= (agreement > _AGREEMENT) & alike
    support = np.sqrt(strengths) * (agreement @ np.sqrt(strengths))

    instances, unused = [], np.ones(len(segments), bool)
    for first in np.argsort(-support, kind="stable"):
        if not unused[first]:
            continue
        members = _best_of_each_view(segments.views, agreement[first] * strengths * unused)
        unused[members] = False
        if strengths[members].sum() < _WEAKEST * (coverage[first].sum() + 1):
            continue
        points, normals, weights = _vote(maps, segments, members, np.sqrt(strengths[members]))
        if len(points) < _FEWEST:
            continue
        views = np.flatnonzero(coverage[members].max(0) > 0.1)
        seen = maps.project(points[:: len(points) // 300 + 1], views)
        outlines, shares = np.zeros((len(maps), 4), np.float32), seen.visible.mean(1)
        outlines[views] = seen.outlines(seen.visible)
        unused[(box_overlaps(outlines[segments.views], segments.boxes) > _EXPLAINED_IOU) & alike[first]] = False
        if shares.any():
            instances.append(
                Instance(
                    points=points,
                    normals=normals,
                    weights=weights,
                    member_views=segments.views[members],
                    member_boxes=segments.boxes[members],
                    member_weights=strengths[members],
                    dark=float(np.median(segments.dark[members])),
                    support=float(segments.on_object[members].mean(1).sum()),
                    views=views,
                    outlines=outlines[views],
                    shares=shares,
                )
            )
    return instances


def _agreement(maps: DepthMaps, segments: Segments) -> tuple[np.ndarray, np.ndarray]:
    """Return how well each pair of segments agrees, and the (segments, views) share of each that each view sees."""
    counts = segments.on_object.sum(1, keepdims=True)
    ranks = (counts * ((np.arange(_PROBES) * 0.618034 + 0.3) % 1)).astype(int)  # Golden steps avoid the grid's period.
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


def _vote(maps: DepthMaps, segments: Segments, members: np.ndarray, votes: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the points that most of the members agree on, with their normals and weights."""
    # A member that had to take in the surfaces around it gives no points, unless most members had to.
    flush = segments.flush[members]
    sources = members[flush <= np.argmax(np.bincount(flush, votes).cumsum() >= votes.sum() / 2)]
    on_object = segments.on_object[sources]
    points, normals = segments.points[sources][on_object], segments.normals[sources][on_object]
    cell = np.sort(segments.sizes[members])[3 * len(members) // 4] / _CELLS
    _, first, counts = np.unique(cell_keys(points / cell), return_index=True, return_counts=True)

    seen = maps.project(points[first], segments.views[members])
    in_box, held = segments.hold(members, seen)
    outside = np.isfinite(seen.measured) & ~in_box  # A hidden point counts too, since a 2D box bounds what it hides.
    ayes = votes @ (seen.visible & held)
    noes = votes @ (outside | (seen.visible & ~held)) + _SEEN_THROUGH * votes @ seen.free
    kept = np.flatnonzero((ayes > 0) & (ayes >= _MAJORITY * (ayes + noes)))
    if len(kept):
        reach = cell * (1.2 + 8 * np.median(segments.dark[members]))  # A dark object's points come in patches.
        kept = kept[_main_parts(points[first[kept]], ayes[kept], reach)]
    return points[first[kept]], normals[first[kept]], np.sqrt(counts[kept])


def _main_parts(points: np.ndarray, votes: np.ndarray, reach: float) -> np.ndarray:
    """Mark the points of the largest parts. Parts are connected as seen from above, since legs are often lost."""
    offsets = points[:, :2] - points[:, :2].min(0)
    cells = tuple((offsets / max(reach, offsets.max() / 200)).astype(np.int32).T)
    grid = np.zeros([index.max() + 1 for index in cells], bool)
    grid[cells] = True
    parts = ndimage.label(grid, np.ones((3, 3), bool))[0][cells]
    sizes = np.bincount(parts, votes)
    return sizes[parts] >= sizes.max() / 2

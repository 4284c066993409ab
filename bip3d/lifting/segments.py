"""Finding which of the depth points inside a 2D box belong to its object."""

from dataclasses import dataclass, fields

import numpy as np

from bip3d.lifting.depth_maps import DepthMaps, Projection, depth_tolerance

_GRID = 20  # samples along each side of a box, so that small things are sampled finely
_RING = 10  # samples along each side of a ring just outside the box
_BATCH = 128  # boxes
_FLOOR = 0.03  # metres; lower points are floor
_GAP = 0.12  # A step in depth of this share of a box's diagonal parts two layers.
_FILL, _COVER = 0.35, 0.12  # An object spans at least this share of its box, and covers this share of its middle.
_FEWEST = 8  # samples
_DARK = 0.15  # If this share of a box has no depth, its object is missing there, and the floor behind is not it.
_SLACK, _JITTER = 0.03, 0.005  # A box may be off by this share of its side, plus this many radians of pose error.

_STEPS = (np.arange(_GRID, dtype=np.float32) + 0.5) / _GRID
_ACROSS, _DOWN = np.tile(_STEPS, _GRID), np.repeat(_STEPS, _GRID)
_CENTRALITY = np.exp(-((_ACROSS - 0.5) ** 2 + (_DOWN - 0.5) ** 2) / (2 * 0.3**2))


@dataclass
class Segments:
    """One row for each 2D detection, with a grid of samples inside its box."""

    views: np.ndarray  # (n,)
    boxes: np.ndarray  # (n, 4), image positions
    scores: np.ndarray  # (n, classes)
    points: np.ndarray  # (n, samples, 3), in the world
    normals: np.ndarray  # (n, samples, 3)
    on_object: np.ndarray  # (n, samples)
    flush: np.ndarray  # (n,): 0 if it stands out, 1 if it lies in an upright plane, and 2 if in a level one
    dark: np.ndarray  # (n,): the share of the box that has no depth
    depths: np.ndarray  # (n, 2, samples): the object's nearest and farthest depth around each sample, in metres
    sizes: np.ndarray  # (n,): the box's diagonal at the object's depth, in metres

    def __len__(self) -> int:
        return len(self.views)

    def hold(self, rows: np.ndarray, seen: Projection) -> tuple[np.ndarray, np.ndarray]:
        """Return which points lie in the boxes of `rows`, and which on their objects. `rows` is their axis -2."""
        left, top, right, bottom = self.boxes[rows].T[..., None]
        across, down = (seen.x - left) * (_GRID / (right - left)), (seen.y - top) * (_GRID / (bottom - top))
        slack_x, slack_y = (_GRID * (_SLACK + _JITTER / side) for side in (right - left, bottom - top))
        in_box = (across > -slack_x) & (across < _GRID + slack_x) & (down > -slack_y) & (down < _GRID + slack_y)
        sample = down.clip(0, _GRID - 1).astype(np.int32) * _GRID + across.clip(0, _GRID - 1).astype(np.int32)
        sample = sample + rows[:, None] * 2 * _GRID**2
        near, far, slack = self.depths.take(sample), self.depths.take(sample + _GRID**2), depth_tolerance(seen.z)
        return in_box, in_box & (seen.z > near - slack) & (seen.z < far + slack)


def segment(maps: DepthMaps, views: np.ndarray, boxes: np.ndarray, scores: np.ndarray) -> Segments:
    """Boxes that hold no usable depth are left out. There must be at least one box."""
    batches = [slice(start, start + _BATCH) for start in range(0, len(views), _BATCH)]
    parts = [_segment_batch(maps, views[batch], boxes[batch], scores[batch]) for batch in batches]
    return Segments(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Segments)))


def _segment_batch(maps: DepthMaps, views: np.ndarray, boxes: np.ndarray, scores: np.ndarray) -> Segments:
    left, top, right, bottom = boxes.T[..., None]
    x, y = left + (right - left) * _ACROSS, top + (bottom - top) * _DOWN
    (depth, points, normals), holes = maps.unproject(views, x, y), maps.holes(views, x, y)
    diagonals = np.hypot(right - left, bottom - top)
    level, upright = _on_surrounding_planes(maps, views, boxes, depth, points, normals)
    floor = points[..., 2] < _FLOOR

    # The object is what is left without the surfaces that run on outside the box, provided that it fills the box.
    # Otherwise it lies flush with them, as a dishwasher does with its neighbours, or a rug with the floor.
    on_object, open_rows = np.zeros(depth.shape, bool), np.arange(len(boxes))
    flush = np.full(len(boxes), -1)
    for background in (floor | level | upright, floor | level, np.zeros_like(floor)):
        flush[open_rows] += 1
        rest = np.where(background[open_rows], np.nan, depth[open_rows])
        on_object[open_rows] = layer = _main_layer(rest, diagonals[open_rows])
        layer = layer | (holes[open_rows] & (layer.sum(1, keepdims=True) >= _FEWEST))  # Dark parts give no depth.
        open_rows = open_rows[(_fill(layer) < _FILL) | (layer @ _CENTRALITY < _COVER * _CENTRALITY.sum())]

    dark = holes.mean(1)
    kept = (on_object.sum(1) >= _FEWEST) & ~((flush == 2) & (dark > _DARK))
    depth = np.where(on_object, depth, np.nan)[kept]
    depths = np.stack([_spread(depth, np.fmin), _spread(depth, np.fmax)], 1)
    sizes = np.nanmean(depth, 1) * diagonals[kept, 0]
    rows = [column[kept] for column in (views, boxes, scores, points, normals, on_object, flush, dark)]
    return Segments(*[*rows, depths, sizes])


def _on_surrounding_planes(
    maps: DepthMaps, views: np.ndarray, boxes: np.ndarray, depth: np.ndarray, points: np.ndarray, normals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return which samples lie on a level plane, and which on an upright one, that is also seen around the box."""
    margin = np.maximum(0.12 * (boxes[:, 2:] - boxes[:, :2]), 5 / maps.cameras[views, :2])
    left, top, right, bottom = np.hstack([boxes[:, :2] - margin, boxes[:, 2:] + margin]).T[..., None]
    steps, ones = np.arange(_RING, dtype=np.float32) / _RING, np.ones(_RING, np.float32)
    across, down = np.r_[steps, ones, 1 - steps, 0 * ones], np.r_[0 * ones, steps, ones, 1 - steps]
    _, ring, facing = maps.unproject(views, left + (right - left) * across, top + (bottom - top) * down)

    # Measured normals are too noisy to carry a plane across a box, so each is averaged with those like it.
    facing = np.nan_to_num(facing)
    facing = (facing @ facing.transpose(0, 2, 1) > 0.93).astype(np.float32) @ facing
    facing /= np.linalg.norm(facing, axis=-1, keepdims=True) + 1e-9
    is_level, is_upright = np.abs(facing[..., 2]) > 0.9, (np.abs(facing[..., 2]) < 0.3) & facing.any(-1)
    facing *= np.where(is_level[..., None], [0, 0, 1], [1, 1, 0]).astype(np.float32)
    facing /= np.linalg.norm(facing, axis=-1, keepdims=True) + 1e-9

    planes = facing.transpose(0, 2, 1)
    distance = np.abs(points @ planes - (ring * facing).sum(-1)[:, None])  # (boxes, samples, ring)
    on_plane = (distance < (0.006 + 0.005 * depth)[..., None]) & ~(normals @ planes < 0.5)
    votes = on_plane.astype(np.float32) @ np.stack([is_level, is_upright], -1).astype(np.float32)
    return votes[..., 0] >= 3, votes[..., 1] >= 3


def _main_layer(depth: np.ndarray, diagonals: np.ndarray) -> np.ndarray:
    """Split each row of samples at the gaps in its depth, and mark the layer that is central, large and near."""
    rows, order = np.arange(len(depth))[:, None], np.argsort(depth, axis=1)  # NaN comes last.
    ranked = depth[rows, order]
    gaps = np.diff(ranked, axis=1, prepend=ranked[:, :1]) > np.maximum(_GAP * diagonals, 0.015) * ranked
    layers = np.empty_like(order)
    layers[rows, order] = gaps.cumsum(1)
    layers[np.isnan(depth)] = -1

    weights = np.where(layers >= 0, _CENTRALITY * (ranked[:, :1] / depth) ** 2, 0)
    totals = np.bincount((rows * depth.shape[1] + layers.clip(0)).ravel(), weights.ravel(), depth.size)
    best = np.argsort(-totals.reshape(depth.shape), axis=1)[:, :3]
    candidates = layers[:, None] == best[..., None]  # (boxes, 3, samples)
    merit = np.sqrt((candidates * weights[:, None]).sum(-1)) * _fill(candidates)
    layer = candidates[rows[:, 0], merit.argmax(1)]

    # Clutter can bridge every gap, so the layer is also cut where it is much deeper than the box is large.
    cumulative = (layer * weights)[rows, order].cumsum(1)
    middle = ranked[rows, (cumulative >= cumulative[:, -1:] / 2).argmax(1)[:, None]]
    return layer & (np.abs(depth - middle) < diagonals * middle + 0.01)


def _spread(values: np.ndarray, combine: np.ufunc) -> np.ndarray:
    """Combine each sample with its eight neighbours."""
    grid = values.reshape(-1, _GRID, _GRID).copy()
    for lines in (grid, grid.transpose(0, 2, 1)):
        pairs = combine(lines[:, 1:], lines[:, :-1])
        lines[:, 1:] = pairs
        lines[:, :-1] = combine(lines[:, :-1], pairs)
    return grid.reshape(values.shape)


def _fill(marked: np.ndarray) -> np.ndarray:
    """Return the share of the rows that hold marked samples, times that of the columns."""
    grid = marked.reshape(*marked.shape[:-1], _GRID, _GRID)
    return (grid.sum(-1) > 1).mean(-1) * (grid.sum(-2) > 1).mean(-1)

"""A small ray caster for rooms of blocks and cylinders."""

import colorsys

import numba
import numpy as np
from numpy import ndarray
from numpy.random import Generator

from data_shards.rooms.plan import Room

Vector = tuple[float, float, float]

_compiled = numba.njit(cache=True, nogil=True, error_model="numpy")
_SURFACES = 3  # the first materials are the walls', the floor's and the ceiling's


class Scene:
    """A room as arrays. Colours and patterns do not depend on the class, so a model must use the shapes."""

    def __init__(self, room: Room, random: Generator) -> None:
        self.size = room.size
        self.centres = np.array([item.box[:3] for item in room.items])
        self.halves = np.array([item.box[3:6] / 2 for item in room.items])
        self.axes = np.array([item.edges for item in room.items]) / self.halves[:, None]
        self.first_part = np.cumsum([0, *(len(item.parts) for item in room.items)])
        rows = []  # A part: its centre and half size in its item's frame, whether it is round, and its material.
        for number, item in enumerate(room.items):
            for part in item.parts:
                low, high = (np.array(part[:3]).T - 0.5) * item.box[3:6]
                rows.append([*(low + high) / 2, *(high - low) / 2, part.round, _SURFACES + 3 * number + part.material])
        self.parts = np.array(rows)
        self.materials = np.array([_material(random, i < _SURFACES) for i in range(_SURFACES + 3 * len(room.items))])
        self.light = random.uniform((-0.3, -0.3, 0.8), (0.3, 0.3, 0.95)) * room.size

    def render(self, intrinsics: ndarray, pose: ndarray, height: int, width: int) -> tuple[ndarray, ...]:
        """Return each pixel's colour in 0–1, depth in metres, cosine to the surface, and item (−1 for none)."""
        images = [np.empty((height, width, *extra), np.float32) for extra in ((3,), (), ())]
        images.append(np.empty((height, width), np.int64))
        rays = pose[:3, :3] @ np.linalg.inv(intrinsics)
        geometry = self.size, self.centres, self.halves, self.axes, self.first_part, self.parts
        _cast(rays, tuple(pose[:3, 3]), tuple(self.light), *geometry, self.materials, *images)
        return tuple(images)


def _material(random: Generator, pale: bool) -> list[float]:
    """Red, green, blue, pattern (stripes, checks or speckle), cells in a metre, and contrast."""
    saturation, value = random.uniform((0, 0.55), (0.35, 0.95)) if pale else random.uniform((0.05, 0.2), (0.8, 0.95))
    color = colorsys.hsv_to_rgb(random.random(), saturation, value)
    return [
        *color,
        float(random.integers(3)),
        random.uniform(2, 6) if pale else random.uniform(5, 16),
        random.uniform(0.08, 0.3),
    ]


@_compiled
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_compiled
def _row(table: ndarray, row: int, start: int) -> Vector:
    return table[row, start], table[row, start + 1], table[row, start + 2]


@_compiled
def _along(origin: Vector, ray: Vector, t: float) -> Vector:
    return origin[0] + t * ray[0], origin[1] + t * ray[1], origin[2] + t * ray[2]


@_compiled
def _into(axes: ndarray, item: int, v: Vector) -> Vector:
    """Turn a world vector into an item's frame."""
    x = axes[item, 0, 0] * v[0] + axes[item, 1, 0] * v[1] + axes[item, 2, 0] * v[2]
    y = axes[item, 0, 1] * v[0] + axes[item, 1, 1] * v[1] + axes[item, 2, 1] * v[2]
    return x, y, axes[item, 0, 2] * v[0] + axes[item, 1, 2] * v[1] + axes[item, 2, 2] * v[2]


@_compiled
def _slab(origin: float, ray: float, half: float) -> tuple[float, float]:
    middle, reach = -origin / ray, half / abs(ray)
    return middle - reach, middle + reach


@_compiled
def _hit(origin: Vector, ray: Vector, half: Vector, is_round: bool) -> tuple[float, float, Vector]:
    """Return where a ray enters and leaves a centred block or cylinder, and the entry's normal, up to its sign."""
    enter, leave = _slab(origin[2], ray[2], half[2])
    normal = (0.0, 0.0, 1.0)
    if is_round:
        o, r = (origin[0] / half[0], origin[1] / half[1], 0.0), (ray[0] / half[0], ray[1] / half[1], 0.0)
        discriminant = _dot(o, r) ** 2 - _dot(r, r) * (_dot(o, o) - 1)
        if discriminant < 0:
            return 1.0, -1.0, normal
        near, far = (
            (-_dot(o, r) - np.sqrt(discriminant)) / _dot(r, r),
            (-_dot(o, r) + np.sqrt(discriminant)) / _dot(r, r),
        )
        return max(enter, near), min(leave, far), _along(o, r, near) if near > enter else normal
    for axis in range(2):
        near, far = _slab(origin[axis], ray[axis], half[axis])
        if near > enter:
            enter, normal = near, (1.0 - axis, float(axis), 0.0)
        leave = min(leave, far)
    return enter, leave, normal


@_compiled
def _pattern(point: Vector, kind: float, cells: float) -> float:
    """Return a texture's darkness in 0–1. The offset keeps cell borders off the parts' faces."""
    i, j, k = int(point[0] * cells + 1000.37), int(point[1] * cells + 1000.37), int(point[2] * cells + 1000.37)
    if kind == 0:
        return float((i + k) & 1)
    return float((i + j + k) & 1) if kind == 1 else ((i * 73856093 ^ j * 19349663 ^ k * 83492791) % 101) / 100


@_compiled
def _cast(
    rays: ndarray,
    eye: Vector,
    light: Vector,
    size: ndarray,
    centres: ndarray,
    halves: ndarray,
    axes: ndarray,
    first_part: ndarray,
    parts: ndarray,
    materials: ndarray,
    color: ndarray,
    depth: ndarray,
    facing: ndarray,
    owner: ndarray,
) -> None:
    for row, column in np.ndindex(depth.shape):
        pixel = (float(column), float(row), 1.0)
        ray = _dot(_row(rays, 0, 0), pixel), _dot(_row(rays, 1, 0), pixel), _dot(_row(rays, 2, 0), pixel)

        # The room's own shell, from inside. A ray's parameter is its depth.
        nearest, item, material, normal = np.inf, -1, 0, (0.0, 0.0, 1.0)
        for axis in range(3):
            leave = _slab(eye[axis] - (size[2] / 2 if axis == 2 else 0.0), ray[axis], size[axis] / 2)[1]
            if leave < nearest:
                nearest, normal = leave, (1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2))
                material = 0 if axis < 2 else 1 + int(ray[2] > 0)

        for candidate in range(len(centres)):
            offset, half = _along(eye, _row(centres, candidate, 0), -1.0), _row(halves, candidate, 0)
            if _dot(offset, ray) ** 2 < (_dot(offset, offset) - _dot(half, half)) * _dot(ray, ray):
                continue  # It misses the item's bounding sphere.
            origin, local_ray = _into(axes, candidate, offset), _into(axes, candidate, ray)
            enter, leave, _ = _hit(origin, local_ray, half, False)
            if enter > min(leave, nearest) or leave < 0:
                continue
            for part in range(first_part[candidate], first_part[candidate + 1]):
                start = _along(origin, _row(parts, part, 0), -1.0)
                enter, leave, side = _hit(start, local_ray, _row(parts, part, 3), parts[part, 6] > 0)
                if 0 < enter < min(leave, nearest - 1e-6):
                    nearest, item, material, normal = enter, candidate, int(parts[part, 7]), side

        point = _along(eye, ray, nearest)
        to_light = _along(light, point, -1.0)
        if item >= 0:
            point = _into(axes, item, _along(point, _row(centres, item, 0), -1.0))
            ray, to_light = _into(axes, item, ray), _into(axes, item, to_light)
        cosine = -_dot(normal, ray) / np.sqrt(_dot(ray, ray))
        lit = max(np.sign(cosine) * _dot(normal, to_light) / np.sqrt(_dot(to_light, to_light)), 0.0)
        texture = 1 - materials[material, 5] * _pattern(point, materials[material, 3], materials[material, 4])
        for channel in range(3):
            color[row, column, channel] = materials[material, channel] * texture * (0.55 + 0.55 * lit)
        depth[row, column], facing[row, column], owner[row, column] = nearest, abs(cosine), item

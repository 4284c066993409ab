"""Checking a scan's boxes against the scan itself: their unit, their angles, their place, and duplicates."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from data_shards.geometry.boxes import box_angles, box_rotations, inside_boxes, points_in_boxes
from data_shards.geometry.consistency import depths_at
from data_shards.geometry.visibility import sample_points
from data_shards.scan import Frame, Scan, poses_of

FRAMES = 24  # frames of a scan that its boxes are checked against
_POINTS = 60_000  # depth samples of all those frames together
_OUTSIDE = 4.0  # metres that a box may lie beyond all depth, since a labeller may know of things just out of view
_SIGHT = 6.0  # metres around the cameras that count as inside a scan without depth
_NEARBY = 0.15  # metres; even with drift and loose labels, an object's surface is this near to its box
_FLOOR = 0.06  # metres; lower points are floor, which a standing box contains even if it is misplaced
_UPRIGHT = np.cos(np.radians(8))
_FULL_TURN = 6.3  # radians, rounded up
_GRID = np.stack(np.meshgrid(*[[-1 / 3, 0, 1 / 3]] * 3), -1).reshape(-1, 3)  # points in a unit box


def find_label_problems(scan: Scan, frames: Sequence[Frame]) -> list[str]:
    """Name each box that cannot be right, by its position in the scan's labels. `frames` are a sample of the scan's.

    A model's boxes are often poor, so they are checked only for slips that a person makes while correcting them.
    """
    if not len(scan.boxes):
        return []
    points, found = _point_cloud(frames), dict(scan.label_problems)
    bounds, by_person = _bounds(scan, frames, points), _by_person(scan)
    outside = list(_outside(scan.boxes, bounds))
    # If nearly all of a model's boxes lie outside, their file was made for other poses.
    outside = [item for item in outside if by_person[item[0]] or len(outside) > max(0.8 * len(scan.boxes), 2)]
    faults = chain(
        _bottom_centres(scan),
        _sunken_or_tiny(scan.boxes, min(bounds[0, 2], 0) if len(points) else -1),
        _misplaced_yaws(scan, points),
        _in_empty_space(scan, frames, points),
    )
    for number, problem in chain(
        angles_in_degrees(scan.boxes),
        _too_large(scan.boxes, bounds),
        outside,
        _duplicates(scan),
        (item for item in faults if by_person[item[0]]),
    ):
        found.setdefault(number, problem)
    return [f"{scan.id}, object {number + 1} ({scan.labels[number]}): {found[number]}" for number in sorted(found)]


def angles_in_degrees(boxes: np.ndarray) -> Iterator[tuple[int, str]]:
    """Find the (n, 9) boxes whose angles are in degrees. Turning a box wraps its angles, so call this before that."""
    largest = np.abs(boxes[:, 6:]).max(1)
    for number in np.flatnonzero(largest > _FULL_TURN):
        yield int(number), f"its angles seem to be in degrees, not radians: one is {largest[number]:g}"


def box_agreement(scan: Scan) -> float | None:
    """Return the share of boxes that hold some depth, among those in some frame's view. None if no box counts.

    A box behind another labelled object is not in view. One behind anything else is, since misplaced boxes often lie
    behind a wall. The frames' `visible` lists are not used, because most were derived from the same depth points.
    """
    points = _point_cloud(scan.frames)
    if not len(points) or not len(scan.boxes):
        return None
    raised = points[points[:, 2] > _FLOOR]
    held = np.array([_count_inside(raised if box[2] > _FLOOR else points, box, 0.03) >= 3 for box in scan.boxes])
    in_view = np.zeros(len(held), bool)
    for frame in scan.frames:
        seen, distances, measured = depths_at(frame, scan.boxes[:, :3])
        camera = frame.camera_to_world[:3, 3]
        surfaces = camera + (scan.boxes[seen, :3] - camera) * (measured / distances)[:, None]
        hidden = (measured < distances) & inside_boxes(surfaces, scan.boxes, 0.03).any(0)
        large = np.median(scan.boxes[seen, 3:6], axis=1) > 0.03 * distances  # Samples miss smaller ones.
        in_view[seen[large & ~hidden]] = True
    if (held | in_view).any():
        return float(held.sum() / (held | in_view).sum())
    return 0.0 if len(scan.boxes) >= 3 and scan.boxes[:, 3:6].max() > 0.3 else None  # No box is near any depth.


def _point_cloud(frames: Sequence[Frame]) -> np.ndarray:
    """Return (n, 3) world points. Few frames are sampled more densely, so that small boxes still hold some."""
    across = int(np.sqrt(4 / 3 * _POINTS / max(len(frames), 1)))
    return np.concatenate([np.zeros((0, 3)), *(sample_points(frame, across) for frame in frames)])


def _count_inside(points: np.ndarray, box: np.ndarray, margin: float) -> int:
    near = points[np.abs(points[:, 0] - box[0]) <= np.linalg.norm(box[3:6] / 2 + margin)]
    return int(points_in_boxes(near, box[None], margin)[0])


def _half_extents(boxes: np.ndarray) -> np.ndarray:
    """Return how far each box reaches from its centre along the world's axes: (n, 3)."""
    return (np.abs(box_rotations(boxes)) * boxes[:, None, 3:6] / 2).sum(-1)


def _by_person(scan: Scan) -> np.ndarray:
    return np.ones(len(scan.boxes), bool) if scan.scores is None else scan.scores == 1


def _bounds(scan: Scan, frames: Sequence[Frame], points: np.ndarray) -> np.ndarray:
    """Return the (2, 3) lowest and highest corner of the space that the scan covers."""
    cameras = poses_of(scan.frames if getattr(scan.frames, "poses", None) is not None else frames)[:, :3, 3]
    if not len(points):
        return np.array([cameras.min(0) - _SIGHT, cameras.max(0) + _SIGHT])
    low, high = np.percentile(points, [0.1, 99.9], axis=0)
    return np.array([np.minimum(low, cameras.min(0)), np.maximum(high, cameras.max(0))])


def _edges(box: np.ndarray) -> str:
    return " × ".join(f"{edge:.3g}" for edge in box[3:6]) + " m"


def _too_large(boxes: np.ndarray, bounds: np.ndarray) -> Iterator[tuple[int, str]]:
    across = float(np.linalg.norm(bounds[1] - bounds[0]))
    for number in np.flatnonzero(boxes[:, 3:6].max(1) > max(2 * across, 6)):
        yield int(number), f"it is {_edges(boxes[number])}, in a scan {across:.1f} m across: sizes are in metres"


def _outside(boxes: np.ndarray, bounds: np.ndarray) -> Iterator[tuple[int, str]]:
    beyond = np.maximum(bounds[0] - boxes[:, :3], boxes[:, :3] - bounds[1]) - _half_extents(boxes)
    gaps = np.linalg.norm(beyond.clip(min=0), axis=1)
    for number in np.flatnonzero(gaps > _OUTSIDE):
        yield int(number), f"it lies {gaps[number]:.0f} m outside the scan: boxes are in metres, in the poses' frame"


def _sunken_or_tiny(boxes: np.ndarray, floor: float) -> Iterator[tuple[int, str]]:
    """Find boxes that reach deep under the `floor`, or that are too small for anyone to have labelled."""
    depths, longest = floor - (boxes[:, 2] - _half_extents(boxes)[:, 2]), boxes[:, 3:6].max(1)
    mostly_sunken = len(boxes) >= 3 and np.mean(depths > 0.3) > 0.6
    all_tiny = len(boxes) >= 3 and longest.max() < 0.05
    for number, box in enumerate(boxes):
        if depths[number] > (0.3 if mostly_sunken else 1.0):
            under = f"{depths[number]:.1f} m under the floor"
            yield number, f"it is {_edges(box)}, and reaches {under}: check its centre and unit"
        elif all_tiny or longest[number] < 0.005:
            yield number, f"it is only {_edges(box)}: sizes are in metres"


def _duplicates(scan: Scan) -> Iterator[tuple[int, str]]:
    """Find repeated boxes. They are compared as ellipsoids, so the order and signs of their axes do not matter."""
    axes, sizes, by_person = box_rotations(scan.boxes), scan.boxes[:, 3:6], _by_person(scan)
    shapes = np.hstack([scan.boxes[:, :3], ((axes * sizes[:, None]) @ axes.transpose(0, 2, 1)).reshape(-1, 9) / 2])
    for number, near in enumerate(KDTree(shapes).query_ball_point(shapes, 0.05 * sizes.min(1) + 1e-6)):
        for other in (other for other in sorted(near) if other < number):
            # A model that is unsure may give one box two classes.
            is_copy = by_person[number] and np.allclose(shapes[other], shapes[number], rtol=0, atol=1e-4)
            if is_copy or scan.labels[other] == scan.labels[number]:
                yield number, f"it is a duplicate of object {other + 1} ({scan.labels[other]})"
                break


def _bottom_centres(scan: Scan) -> Iterator[tuple[int, str]]:
    """Find boxes that are placed by their bottom face, as MMDetection3D does, if many of the tall ones are."""
    tall = _half_extents(scan.boxes)[:, 2] > 0.2
    halved = tall & (np.abs(scan.boxes[:, 2]) < _FLOOR)
    if halved.sum() >= max(2, 0.4 * tall.sum()):
        for number in np.flatnonzero(halved):
            yield int(number), "its centre is on the floor: give the middle of the box, not that of its bottom face"


def _misplaced_yaws(scan: Scan, points: np.ndarray) -> Iterator[tuple[int, str]]:
    """Find boxes that lean about one horizontal axis of the user's world, as a yaw in the wrong place makes them.

    Real objects lean too, so it takes more evidence: the upright reading clearly holds more depth points, or only it
    stands on the floor, or it fits as well and the other boxes show that a yaw of exactly zero is unlikely.
    """
    to_user = scan.world_to_user[:3, :3]
    rotations, vertical = box_rotations(scan.boxes), int(np.abs(to_user[:, 2]).argmax())
    turns = Rotation.from_matrix(to_user @ rotations).as_rotvec()
    axis, used = np.abs(turns).argmax(1), (np.abs(turns) > 1e-6).sum(1)
    about_level_axis = (used == 1) & (axis != vertical)
    tipped = np.flatnonzero(about_level_axis & (np.abs(rotations[:, 2, vertical]) < _UPRIGHT))
    if not len(tipped):
        return
    given, upright = scan.boxes[tipped], scan.boxes[tipped].copy()
    yaws = Rotation.from_rotvec(np.outer(turns[tipped, axis[tipped]], np.eye(3)[vertical]))
    upright[:, 6:] = box_angles(to_user.T @ yaws.as_matrix())
    raised = points[points[:, 2] > _FLOOR]
    held, held_upright = (np.array([_count_inside(raised, box, 0.02) for box in boxes]) for boxes in (given, upright))
    bottom, bottom_upright = (boxes[:, 2] - _half_extents(boxes)[:, 2] for boxes in (given, upright))

    # An exact quarter turn may be a convention for the axes. A slightly different one is somebody's yaw.
    leans = np.abs(rotations[tipped, 2]).max(1) < _UPRIGHT
    leans |= np.abs(np.sin(2 * turns[tipped, axis[tipped]])) > 0.02
    usual = leans.sum() >= 2 and about_level_axis.sum() > 0.8 * (used > 0).sum() and held_upright.sum() >= held.sum()
    others_have_yaws = np.count_nonzero(np.abs(turns[:, vertical]) > 1e-6) >= max(3, 0.7 * len(turns))
    lacks_yaw = others_have_yaws & (held_upright >= 0.7 * held) & (held_upright > 0)
    stands = (np.abs(bottom_upright) < _FLOOR) & (np.abs(bottom) > 1.5 * _FLOOR) & (held_upright > held)
    place = {2: "first", 0: "second", 1: "last"}[vertical]
    for number in tipped[leans & (usual | lacks_yaw | stands | (held_upright > 1.25 * held + 20))]:
        yield int(number), f"it leans over, but fits upright: here the yaw is the {place} of the three angles"


def _in_empty_space(scan: Scan, frames: Sequence[Frame], points: np.ndarray) -> Iterator[tuple[int, str]]:
    """Find boxes that the cameras see straight through, with no surface even near them."""
    inside = scan.boxes[:, None, :3] + (_GRID * scan.boxes[:, None, 3:6]) @ box_rotations(scan.boxes).transpose(0, 2, 1)
    clear = np.zeros(len(scan.boxes), int)  # frames that see behind nearly all of a box
    for frame in frames:
        seen, expected, measured = depths_at(frame, inside.reshape(-1, 3))
        behind = np.bincount(seen // len(_GRID), measured > expected + _NEARBY, len(clear))
        clear += behind >= 0.8 * len(_GRID)
    raised = points[points[:, 2] > _FLOOR]
    for number in np.flatnonzero(clear >= min(2, len(frames))):
        box = scan.boxes[number]
        if np.median(box[3:6]) > 0.1 and not _count_inside(raised if box[2] > _NEARBY else points, box, _NEARBY):
            yield int(number), "it holds only empty space: check its centre"

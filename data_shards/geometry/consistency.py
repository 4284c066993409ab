"""Checking that a capture's poses agree with its depth or its images, and naming the change that reconciles them.

With depth, we reproject each frame's points into the other frames and compare them with the depth measured there.
Without depth, we match features between images and test them against the epipolar geometry. If the agreement is low,
we try the usual mistakes in turn: inverted poses, other camera axes, and another scale.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from data_shards.errors import DataError
from data_shards.geometry.cameras import OPENGL_AXES
from data_shards.geometry.epipolar import Matches, is_rigid, matched_pairs, triangulated
from data_shards.geometry.visibility import sample_points
from data_shards.scan import Frame, poses_of, spread

# Shares of compared depth points that meet a surface in another frame.
LOWEST_AGREEMENT = 0.7  # the least that passes
_CONVINCING = 0.8  # enough to trust a set of frames
_SURE = 0.93  # so high that no mistake is tried
_OUTLIER = 0.5  # a single frame below this is dropped

_TOLERANCE = (0.05, 0.02)  # metres, and a share of the depth, within which a point meets a surface
_SLACK = (0.005, 0.05)  # the range of that first term; it shrinks with the camera's travel, as drift does
_NEAR = 0.1  # metres; nearer points are not compared
_MIN_BASELINE = 0.1  # metres; from a single spot, a wrong depth unit looks right
_MIN_COMPARED = 200  # points that `depth_agreement` needs
_FRAMES, _ACROSS = 16, 20  # frames on which each mistake is tried, and depth samples along each one's longer side
_FEW = 100  # compared points below which frames say nothing about each other
_FEW_MATCHES = 15  # matched features below which poses are not refused
_DECISIVE_MATCHES = 6  # fitting features that can confirm poses, since a chance match seldom fits

_RANGE = (0.15, 20.0)  # metres; the plausible median depth
_USUAL_RANGE = 1.7  # metres; the typical median depth indoors
_DEPTH_SCALES = np.array([1, 100, 256, 1000, 4000, 5000, 10000])  # units in a metre that sensors use
_WIDEST = 500.0  # metres that the cameras may span
_LONGEST_STEP = 10.0  # metres that the camera may move between two frames, in the median

_WAIVER = "If the cause is mirrors, motion or drift, `check=False` skips this check"

_Change = Callable[[np.ndarray], np.ndarray]
_FLIPPED = "the camera axes seem flipped, as in OpenGL: x should point right, y down and z forward"
_INVERTED = "the poses seem inverted: they should be camera to world"
# The usual mistakes, each with the change of a pose that undoes it.
_CAUSES: dict[str, _Change] = {
    _INVERTED: np.linalg.inv,
    _FLIPPED: lambda pose: pose @ OPENGL_AXES,
    f"{_INVERTED}; and {_FLIPPED}": lambda pose: np.linalg.inv(pose) @ OPENGL_AXES,
    "the camera axes seem flipped, with x forward and z up: x should point right, y down and z forward": (
        lambda pose: pose[:, [1, 2, 0, 3]] * [-1, -1, 1, 1]
    ),
    "the camera axes seem flipped by a half turn: x should point right, y down and z forward": (
        lambda pose: pose * [-1, -1, 1, 1]
    ),
}


def check_geometry(frames: Sequence[Frame], name: str) -> list[int]:
    """Refuse depth and poses that disagree. If a few frames are at fault, return their positions instead."""
    span = float(np.ptp(poses_of(frames)[:, :3, 3], axis=0).max())
    numbers = [number for number, frame in enumerate(frames) if frame.depth is not None and frame.depth.any()]
    frames, outliers = [frames[number] for number in numbers], []
    few = [frames[number] for number in spread(len(frames), _FRAMES)]
    if few and not _RANGE[0] <= (median := _median_depth(few)) <= _RANGE[1]:
        raise DataError(
            f"{name}: the depth unit seems wrong: at a depth scale of {few[0].depth_scale:g} units in a metre, "
            f"the median depth is {median:.3g} m"
        )
    if len(frames) > 1:
        outliers, slack = _outlier_frames(frames), float(np.clip(span / 20, *_SLACK))
        sound = [frame for number, frame in enumerate(frames) if number not in outliers]
        _check_agreement([sound[number] for number in spread(len(sound), _FRAMES)], name, slack)
    if span > _WIDEST:
        raise DataError(f"{name}: the pose scale seems wrong: the cameras span {span:.0f} m, and poses are in metres")
    return [numbers[number] for number in outliers]


def _median_depth(frames: Sequence[Frame]) -> float:
    medians = [np.median(f.depth[f.depth > 0][::7]) / f.depth_scale for f in frames if f.depth is not None]
    return float(np.median(medians))


def _outlier_frames(frames: Sequence[Frame]) -> list[int]:
    """Return the few frames that disagree with the others, if those agree well among themselves."""
    met, contradicted = compare_depths(frames, _ACROSS)
    met, compared, outliers = met + met.T, met + contradicted + (met + contradicted).T, list[int]()
    while len(outliers) < len(frames) // 3:
        shares = np.where(compared.sum(1) >= _FEW / 2, met.sum(1) / compared.sum(1).clip(min=1), 1)
        if shares[worst := int(shares.argmin())] >= _OUTLIER:
            break
        outliers.append(worst)
        met[worst] = met[:, worst] = compared[worst] = compared[:, worst] = 0
    return sorted(outliers) if compared.sum() >= 2 * _FEW and met.sum() >= _CONVINCING * compared.sum() else []


def _check_agreement(frames: Sequence[Frame], name: str, slack: float) -> None:
    """Refuse frames whose depth disagrees, or would agree clearly better after one of the usual mistakes is undone."""

    def counts(change: _Change) -> tuple[int, int]:
        changed = [replace(frame, camera_to_world=change(frame.camera_to_world)) for frame in frames]
        met, contradicted = compare_depths(changed, _ACROSS, slack)
        return int(met.sum()), int(contradicted.sum())

    def scaled(factor: float) -> _Change:
        return lambda pose: np.hstack([pose[:, :3], pose[:, 3:] * [[factor], [factor], [factor], [1]]])

    def score(change: _Change) -> int:
        met, contradicted = counts(change)
        return met - 2 * contradicted

    met, contradicted = counts(scaled(1))
    compared = met + contradicted
    if compared >= _FEW and met >= _SURE * compared:
        return
    found = f"{met / compared:.0%} of points agree" if compared >= _FEW else "the frames do not overlap"
    disagree, motion = f"{name}: depth and poses disagree ({found})", np.ptp(poses_of(frames), axis=0)
    if motion.max() < 1e-6 and met < _CONVINCING * compared:
        raise DataError(f"{disagree}: the poses do not move, though the depth maps change. {_WAIVER}")

    # Real sensors usually pass here, without the full search.
    if compared >= _FEW and met >= LOWEST_AGREEMENT * compared:
        likely = [*_CAUSES.values(), *map(scaled, (0.2, 0.5, 0.8, 1.25, 2, 5, 100))]
        if all(score(change) <= met - 2 * contradicted for change in likely):
            return

    causes, stands_still = dict(_CAUSES), motion[:3, 3].max() < 1e-6
    if not stands_still:  # On a tripod, every scale fits alike.
        factor = max([*np.geomspace(1 / 32, 32, 51), 1e-3, 1e-2, 1e2, 1e3], key=lambda factor: score(scaled(factor)))
        factor = max(factor * np.geomspace(0.9, 1 / 0.9, 15), key=lambda factor: score(scaled(factor)))
        causes |= {} if 0.9 < factor < 1.1 else {_scale_cause(factor, frames): scaled(factor)}
    cause = max(causes, key=lambda cause: score(causes[cause]))
    then_met, then_contradicted = counts(causes[cause])
    then = then_met / max(then_met + then_contradicted, 1)
    if compared >= _FEW:
        explains = then_met > met and then > LOWEST_AGREEMENT and 1 - then < 0.5 * contradicted / compared
    else:  # Frames may really not overlap, so more evidence is needed.
        explains = then > _CONVINCING and then_met > _FEW * len(frames)
    if explains:
        raise DataError(f"{disagree}: {cause}. With that change, {then:.0%} agree")
    if compared >= _FEW and met < LOWEST_AGREEMENT * compared:
        hint = "the poses only turn, and do not move" if stands_still else "check the intrinsics"
        raise DataError(
            f"{disagree}, and no single change of unit, direction or axes reconciles them: {hint}; "
            f"see that each image has its own pose. {_WAIVER}"
        )


def _scale_cause(factor: float, frames: Sequence[Frame]) -> str:
    """Blame the depth unit or the pose scale. They look alike, so depth is blamed if a common unit would suit it."""
    median, wanted = _median_depth(frames), frames[0].depth_scale * factor
    usual = _DEPTH_SCALES[np.abs(np.log(_DEPTH_SCALES / wanted)).argmin()]
    poses = f"the poses' translations should be {factor:.3g} times what they are, in metres"
    now, rescaled = np.abs(np.log(np.array([median, median / factor]) / _USUAL_RANGE))
    if abs(np.log(usual / wanted)) < 0.2 and rescaled < now:
        return f"the depth unit seems wrong: try a depth scale of {usual} (or else {poses})"
    return f"the pose scale seems wrong: {poses} (or else the depth scale should be {wanted:.3g})"


def check_images(frames: Sequence[Frame], name: str) -> None:
    """Refuse poses that the colour images contradict. Captures with depth get the stricter depth check instead."""
    places = poses_of(frames)[:, :3, 3]
    if len(places) > 2 and (step := np.median(np.linalg.norm(np.diff(places, axis=0), axis=1))) > _LONGEST_STEP:
        raise DataError(
            f"{name}: the pose scale seems wrong: the camera usually moves {step:.0f} m between two frames, "
            "and poses are in metres"
        )
    pairs: list[Matches] = []
    ranges = np.zeros(0)
    for matches in matched_pairs(frames):
        pairs.append(matches)
        ranges = np.append(ranges, triangulated(matches, matches.poses))
        if _are_confirmed(pairs, len(ranges)):
            break
    else:
        _check_matches(pairs, len(ranges), name)
    near = ranges[np.isfinite(ranges)]
    has_parallax = len(near) >= max(_DECISIVE_MATCHES, len(ranges) / 3)
    if has_parallax and not _RANGE[0] <= (median := np.median(near)) <= _RANGE[1]:
        raise DataError(
            f"{name}: the pose scale seems wrong: it puts what the images show {median:.3g} m away, "
            "and poses are in metres"
        )


def _are_confirmed(pairs: Sequence[Matches], fitting: int) -> bool:
    """Whether so many matches fit the poses that more pairs need not be read."""
    total = sum(len(pair.first) for pair in pairs)
    if fitting < max(_DECISIVE_MATCHES, 0.25 * total):
        return False
    rival = _best_cause(pairs)[1]
    if fitting > 2.5 * rival:
        return True
    # If the camera hardly moves, changed poses fit as well as the given ones, and more pairs will not help.
    return fitting > max(_FEW_MATCHES, 0.6 * total, (1.5 if len(pairs) < 3 else 0.9) * rival)


def _best_cause(pairs: Sequence[Matches]) -> tuple[str, int]:
    """Return the change of the poses that the most matches fit, and their number."""
    fitting = {
        cause: sum(len(triangulated(pair, np.array([*map(change, pair.poses)]))) for pair in pairs)
        for cause, change in _CAUSES.items()
    }
    return max(fitting.items(), key=lambda item: item[1])


def _check_matches(pairs: Sequence[Matches], fitting: int, name: str) -> None:
    total, (cause, then) = sum(len(pair.first) for pair in pairs), _best_cause(pairs)
    found = f"{name}: images and poses disagree ({fitting} of {total} matched features fit)"
    if then >= max(_FEW_MATCHES, 2.5 * fitting, 0.15 * total):
        raise DataError(f"{found}: {cause}. With that change, {then} fit")
    still = all(np.allclose(pair.poses, pairs[0].poses[0], rtol=0, atol=1e-6) for pair in pairs)
    if still and total >= 2 * _FEW_MATCHES and fitting < 0.3 * total:
        raise DataError(f"{found}: the poses do not move, though the images do. {_WAIVER}")
    if fitting < 0.15 * total and sum(map(is_rigid, pairs)) >= max(2, len(pairs) / 2):
        raise DataError(f"{found}: check the intrinsics, and that each image has its own pose. {_WAIVER}")


def depth_agreement(frames: Sequence[Frame]) -> float | None:
    """Return the share of compared points that meet a surface in another frame. None if too few are compared.

    Only cameras that stand apart reveal a wrong unit, so other pairs count only if there are no such cameras.
    """
    met, contradicted = compare_depths(frames)
    places = np.reshape([frame.camera_to_world[:3, 3] for frame in frames], (-1, 3))
    for pairs in (np.linalg.norm(places[:, None] - places, axis=-1) > _MIN_BASELINE, np.s_[:]):
        if (compared := (met + contradicted)[pairs].sum()) >= _MIN_COMPARED:
            return float(met[pairs].sum() / compared)
    return None


def compare_depths(
    frames: Sequence[Frame], across: int = 64, slack: float = _TOLERANCE[0]
) -> tuple[np.ndarray, np.ndarray]:
    """Reproject each frame's depth into the others. Count the points that meet a surface, and those in front of it.

    Both counts are (frames, frames): the row is the target frame, and the column the frame that the points come from.
    Points behind a surface are occluded, and are not counted. `slack` is the tolerance in metres.
    """
    clouds, count = [sample_points(frame, across) for frame in frames], len(frames)
    points, owners = np.concatenate([np.zeros((0, 3)), *clouds]), np.arange(count).repeat(list(map(len, clouds)))
    points = np.asfortranarray(points)
    met, contradicted = np.zeros((2, count, count), int)
    for number, frame in enumerate(frames):
        seen, expected, measured = depths_at(frame, points)
        gap, tolerance = measured - expected, slack + _TOLERANCE[1] * measured
        met[number] = np.bincount(owners[seen], np.abs(gap) <= tolerance, count)
        contradicted[number] = np.bincount(owners[seen], gap > tolerance, count)
    np.fill_diagonal(met, 0)
    np.fill_diagonal(contradicted, 0)
    return met, contradicted


def depths_at(frame: Frame, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return which of the (n, 3) world points fall on a measured pixel, their depths, and the measured ones (m)."""
    if frame.depth is None:
        return np.zeros(0, int), np.zeros(0), np.zeros(0)
    pose, (height, width) = frame.camera_to_world, frame.depth.shape
    shifted = frame.depth_intrinsics + np.outer([0.5, 0.5, 0], [0, 0, 1])  # Rounding is then truncation.
    projection = shifted @ pose[:3, :3].T
    u, v, z = projection @ points.T - (projection @ pose[:3, 3])[:, None]
    inside = np.flatnonzero((z > _NEAR) & (u >= 0) & (v >= 0) & (u < (width - 1e-6) * z) & (v < (height - 1e-6) * z))
    z = z[inside]
    measured = frame.depth[(v[inside] / z).astype(int), (u[inside] / z).astype(int)] / frame.depth_scale
    return inside[measured > 0], z[measured > 0], measured[measured > 0]

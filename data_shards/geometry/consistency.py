"""Checking that a capture's poses agree with its depth and its images, and naming the change that reconciles them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from data_shards.errors import DataError
from data_shards.geometry.epipolar import Matches, is_rigid, matched_pairs, triangulated
from data_shards.geometry.visibility import sample_points
from data_shards.scan import Frame, poses_of, spread

LOWEST_AGREEMENT = 0.7  # of depth with poses, that passes
_TOLERANCE = (0.05, 0.02)  # metres, and a share of the range
_NEAR = 0.1  # metres
_MIN_COMPARED = 200  # points
_MIN_BASELINE = 0.1  # metres; from one spot, a wrong depth unit looks right


def depth_agreement(frames: Sequence[Frame]) -> float | None:
    """Return the share of compared points that meet a surface in another frame. None if too few are compared.

    Pairs of cameras that stand apart tell most, so the others count only if there are no such pairs.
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

    Both counts are (frames, frames): a row is the frame that looks, and a column the one whose points it sees.
    Points behind a surface are hidden, and say nothing.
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


_FRAMES, _ACROSS = 16, 20  # frames on which each cause is tried, and points along each
_FEW = 100  # compared points, below which the frames say nothing about each other
_SURE = 0.93  # agreement that needs no second opinion
_SLACK = (0.005, 0.05)  # metres; a camera that has hardly moved has hardly drifted
_CONVINCING = 0.8
_ODD = 0.5  # agreement of one frame with the others, below which it is left out
_RANGE = (0.15, 20.0)  # metres, of the median depth
_USUAL_RANGE = 1.7  # metres
_DEPTH_SCALES = np.array([1, 100, 256, 1000, 4000, 5000, 10000])
_WIDEST, _LONGEST_STEP = 500.0, 10.0  # metres that the cameras may span, and usually move between two frames
_FEW_MATCHES = 15
_DECISIVE_MATCHES = 6
_FLIP = np.array([1, -1, -1, 1])
_WAIVER = "If the cause is mirrors, motion or drift, `check=False` goes on regardless"

_Change = Callable[[np.ndarray], np.ndarray]
_FLIPPED = "the camera axes seem flipped, as in OpenGL: x should point right, y down and z forward"
_INVERTED = "the poses seem inverted: they should be camera to world"
_CAUSES: dict[str, _Change] = {
    _INVERTED: np.linalg.inv,
    _FLIPPED: lambda pose: pose * _FLIP,
    f"{_INVERTED}; and {_FLIPPED}": lambda pose: np.linalg.inv(pose) * _FLIP,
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
    frames, odd = [frames[number] for number in numbers], []
    few = [frames[number] for number in spread(len(frames), _FRAMES)]
    if few and not _RANGE[0] <= (median := _median_depth(few)) <= _RANGE[1]:
        raise DataError(
            f"{name}: the depth unit seems wrong: at a depth scale of {few[0].depth_scale:g} units in a metre, "
            f"the median depth is {median:.3g} m"
        )
    if len(frames) > 1:
        odd, slack = _odd_frames(frames), float(np.clip(span / 20, *_SLACK))
        sound = [frame for number, frame in enumerate(frames) if number not in odd]
        _check_agreement([sound[number] for number in spread(len(sound), _FRAMES)], name, slack)
    if span > _WIDEST:
        raise DataError(f"{name}: the pose scale seems wrong: the cameras span {span:.0f} m, and poses are in metres")
    return [numbers[number] for number in odd]


def check_images(frames: Sequence[Frame], name: str) -> None:
    """Refuse poses that the colour images contradict. This is for captures without depth, which tells much more."""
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
    if len(near) >= max(_DECISIVE_MATCHES, len(ranges) / 3) and not _RANGE[0] <= (median := np.median(near)) <= _RANGE[1]:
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


def _median_depth(frames: Sequence[Frame]) -> float:
    medians = [np.median(f.depth[f.depth > 0][::7]) / f.depth_scale for f in frames if f.depth is not None]
    return float(np.median(medians))


def _odd_frames(frames: Sequence[Frame]) -> list[int]:
    """Return the few frames that disagree with the others, if those agree well among themselves."""
    met, contradicted = compare_depths(frames, _ACROSS)
    met, compared, odd = met + met.T, met + contradicted + (met + contradicted).T, list[int]()
    while len(odd) < len(frames) // 3:
        shares = np.where(compared.sum(1) >= _FEW / 2, met.sum(1) / compared.sum(1).clip(min=1), 1)
        if shares[worst := int(shares.argmin())] >= _ODD:
            break
        odd.append(worst)
        met[worst] = met[:, worst] = compared[worst] = compared[:, worst] = 0
    return sorted(odd) if compared.sum() >= 2 * _FEW and met.sum() >= _CONVINCING * compared.sum() else []


def _check_agreement(frames: Sequence[Frame], name: str, slack: float) -> None:
    def counts(change: _Change) -> tuple[int, int]:
        changed = [replace(frame, camera_to_world=change(frame.camera_to_world)) for frame in frames]
        met, contradicted = compare_depths(changed, _ACROSS, slack)
        return int(met.sum()), int(contradicted.sum())

    def scaled(factor: float) -> _Change:
        return lambda pose: np.hstack([pose[:, :3], pose[:, 3:] * [[factor], [factor], [factor], [1]]])

    def merit(change: _Change) -> int:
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

    if compared >= _FEW and met >= LOWEST_AGREEMENT * compared:  # Real sensors end here, and spare the search below.
        likely = [*_CAUSES.values(), *map(scaled, (0.2, 0.5, 0.8, 1.25, 2, 5, 100))]
        if all(merit(change) <= met - 2 * contradicted for change in likely):
            return

    causes, stands_still = dict(_CAUSES), motion[:3, 3].max() < 1e-6
    if not stands_still:  # On a tripod, every scale fits alike.
        factor = max([*np.geomspace(1 / 32, 32, 51), 1e-3, 1e-2, 1e2, 1e3], key=lambda factor: merit(scaled(factor)))
        factor = max(factor * np.geomspace(0.9, 1 / 0.9, 15), key=lambda factor: merit(scaled(factor)))
        causes |= {} if 0.9 < factor < 1.1 else {_scale_cause(factor, frames): scaled(factor)}
    cause = max(causes, key=lambda cause: merit(causes[cause]))
    then_met, then_contradicted = counts(causes[cause])
    then = then_met / max(then_met + then_contradicted, 1)
    if compared >= _FEW:
        explains = then_met > met and then > LOWEST_AGREEMENT and 1 - then < 0.5 * contradicted / compared
    else:  # Frames may really not overlap, so it takes more to convince.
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
    """Larger poses and smaller depths look alike. Depth is suspected if a usual unit would make it more usual."""
    median, wanted = _median_depth(frames), frames[0].depth_scale * factor
    usual = _DEPTH_SCALES[np.abs(np.log(_DEPTH_SCALES / wanted)).argmin()]
    poses = f"the poses' translations should be {factor:.3g} times what they are, in metres"
    if abs(np.log(usual / wanted)) < 0.2 and abs(np.log(median / factor / _USUAL_RANGE)) < abs(
        np.log(median / _USUAL_RANGE)
    ):
        return f"the depth unit seems wrong: try a depth scale of {usual} (or else {poses})"
    return f"the pose scale seems wrong: {poses} (or else the depth scale should be {wanted:.3g})"

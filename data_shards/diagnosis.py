"""Refusing a capture whose depth and poses disagree, with the likely cause: the change that reconciles them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from data_shards.agreement import LOWEST_AGREEMENT, compare_depths
from data_shards.errors import DataError
from data_shards.scan import Frame, spread

_FRAMES, _ACROSS = 16, 20  # that are compared, and points along each
_FEW = 100  # compared points, below which the frames say nothing about each other
_SURE = 0.93  # agreement that needs no second opinion
_SLACK = (0.005, 0.05)  # metres; a camera that has hardly moved has hardly drifted
_CONVINCING = 0.8
_RANGE = (0.15, 20.0)  # metres, of the median depth
_USUAL_RANGE = 1.7  # metres
_DEPTH_SCALES = np.array([1, 100, 256, 1000, 4000, 5000, 10000])
_WIDEST = 500.0  # metres that the cameras may span
_FLIP = np.array([1, -1, -1, 1])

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


def check_geometry(frames: Sequence[Frame], name: str) -> None:
    span = float(np.ptp([frame.camera_to_world[:3, 3] for frame in frames], axis=0).max())
    frames = [frame for frame in frames if frame.depth is not None and frame.depth.any()]
    frames = [frames[number] for number in spread(len(frames), _FRAMES)]
    if frames and not _RANGE[0] <= (median := _median_depth(frames)) <= _RANGE[1]:
        scale = frames[0].depth_scale
        raise DataError(
            f"{name}: the depth unit seems wrong: at a depth scale of {scale:g} units in a metre, "
            f"the median depth is {median:.3g} m"
        )
    if len(frames) > 1:
        _check_agreement(frames, name, float(np.clip(span / 20, *_SLACK)))
    if span > _WIDEST:
        raise DataError(f"{name}: the pose scale seems wrong: the cameras span {span:.0f} m, and poses are in metres")


def _median_depth(frames: Sequence[Frame]) -> float:
    medians = [np.median(f.depth[f.depth > 0][::7]) / f.depth_scale for f in frames if f.depth is not None]
    return float(np.median(medians))


def _check_agreement(frames: Sequence[Frame], name: str, slack: float) -> None:
    def counts(change: _Change) -> tuple[int, int]:
        changed = [replace(frame, camera_to_world=change(frame.camera_to_world)) for frame in frames]
        return compare_depths(changed, _ACROSS, baseline=0, slack=slack)

    def scaled(factor: float) -> _Change:
        return lambda pose: np.hstack([pose[:, :3], pose[:, 3:] * [[factor], [factor], [factor], [1]]])

    def merit(change: _Change) -> int:
        met, contradicted = counts(change)
        return met - 2 * contradicted

    met, contradicted = counts(scaled(1))
    compared = met + contradicted
    if compared >= _FEW and met >= _SURE * compared:
        return
    factor = max([*np.geomspace(1 / 32, 32, 51), 1e-3, 1e-2, 1e2, 1e3], key=lambda factor: merit(scaled(factor)))
    factor = max(factor * np.geomspace(0.9, 1 / 0.9, 15), key=lambda factor: merit(scaled(factor)))
    causes = _CAUSES | ({} if 0.9 < factor < 1.1 else {_scale_cause(factor, frames): scaled(factor)})
    cause = max(causes, key=lambda cause: merit(causes[cause]))
    then_met, then_contradicted = counts(causes[cause])
    then = then_met / max(then_met + then_contradicted, 1)
    found = f"{met / compared:.0%} of points agree" if compared >= _FEW else "the frames do not overlap"
    if compared >= _FEW:
        explains = then_met > met and then > LOWEST_AGREEMENT and 1 - then < 0.5 * contradicted / compared
    else:  # Frames may really not overlap, so it takes more to convince.
        explains = then > _CONVINCING and then_met > _FEW * len(frames)
    if explains:
        raise DataError(f"{name}: depth and poses disagree ({found}): {cause}. With that change, {then:.0%} agree")
    if compared >= _FEW and met < LOWEST_AGREEMENT * compared:
        raise DataError(
            f"{name}: depth and poses disagree ({found}), and no single change of unit, direction or axes reconciles "
            "them: check the intrinsics, and that each image has its own pose. "
            "If the cause is mirrors, motion or drift, --no-check goes on regardless"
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

"""Checking poses against the colour images alone: matched features must lie on their epipolar lines."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from data_shards.errors import DataError
from data_shards.scan import Frame, poses_of, resized_intrinsics, spread

_PAIRS = 12  # pairs of frames that are matched, at most
_SIDE = 320  # pixels along an image's longer side, at most
_FEATURES = 300  # in an image, at most
_TOLERANCE = np.radians(1.0)  # allows for drift, and for a rolling shutter
_MOTION = np.radians(8)  # the wanted rotation within a pair; with less, any poses would fit


class Matches(NamedTuple):
    """The features that two frames share, as (n, 3) unit rays in each camera's own frame."""

    poses: np.ndarray  # (2, 4, 4), camera to world
    first: np.ndarray
    second: np.ndarray


def matched_pairs(frames: Sequence[Frame]) -> Iterator[Matches]:
    """Match pairs of nearby frames from all over a scan, one at a time, since a few pairs confirm good poses."""
    poses = poses_of(frames)
    # A low corner threshold and small patches find features in plain rooms and small images.
    detector = cv2.ORB.create(_FEATURES, 1.3, 3, edgeThreshold=16, patchSize=23, fastThreshold=7)

    @cache
    def features(number: int) -> tuple[np.ndarray, np.ndarray]:
        frame = frames[number]
        grey = cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY)
        scale = min(_SIDE / max(grey.shape), 1)
        shape = [max(round(size * scale), 8) for size in grey.shape]  # ORB fails on an image of a few pixels.
        small = cv2.resize(grey, shape[::-1], interpolation=cv2.INTER_AREA)
        points, descriptors = detector.detectAndCompute(small, None)
        pixels = np.reshape([(*point.pt, 1) for point in points], (-1, 3))
        rays = pixels @ np.linalg.inv(resized_intrinsics(frame.intrinsics, grey.shape, small.shape)).T
        return rays / np.linalg.norm(rays, axis=1, keepdims=True), descriptors

    pairs = [(first, _partner(poses, first)) for first in spread(len(poses) - 1, _PAIRS)]
    # Pairs near the wanted rotation come first: they share many features, and still expose wrong poses.
    for first, second in sorted(pairs, key=lambda pair: abs(_rotation_angles(*poses[list(pair)]) - _MOTION)):
        try:
            (rays, descriptors), (other_rays, other_descriptors) = features(first), features(second)
        except DataError:  # A damaged frame is reported when it is used.
            continue
        if min(len(rays), len(other_rays)) >= 2:
            nearest = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(descriptors, other_descriptors, k=2)
            kept = {a.trainIdx: a.queryIdx for a, b in nearest if a.distance < 0.75 * b.distance}
            yield Matches(poses[[first, second]], rays[list(kept.values())], other_rays[list(kept)])


def triangulated(matches: Matches, poses: np.ndarray) -> np.ndarray:
    """Return the range, in the units of the (2, 4, 4) poses, of each match that fits them. It may be infinite.

    A point on the first ray is seen by the second camera somewhere on the arc from that ray to the first camera.
    """
    first, second = matches.first @ poses[0, :3, :3].T, matches.second @ poses[1, :3, :3].T
    baseline = poses[0, :3, 3] - poses[1, :3, 3]
    along = first @ baseline
    across = baseline - along[:, None] * first
    width = np.linalg.norm(across, axis=1)
    across /= np.maximum(width, 1e-12)[:, None]
    parallax = np.arctan2((second * across).sum(1), (second * first).sum(1)).clip(0, 0.9 * np.arctan2(width, along))
    parallax *= width > 1e-9
    nearest = np.cos(parallax)[:, None] * first + np.sin(parallax)[:, None] * across
    fits = (nearest * second).sum(1) > np.cos(_TOLERANCE)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(parallax > _TOLERANCE, width / np.tan(parallax) - along, np.inf)[fits]


def is_rigid(matches: Matches) -> bool:
    """Whether some motion of the camera explains most of the matches, which chance matches would not allow."""
    if len(matches.first) < 30:
        return False
    first, second = (rays[:, :2] / rays[:, 2:] for rays in matches[1:])
    _, fits = cv2.findEssentialMat(first, second, np.eye(3), cv2.RANSAC, 0.99, _TOLERANCE / 3)
    return fits is not None and bool(fits.mean() > 0.7)


def _partner(poses: np.ndarray, first: int) -> int:
    """Return the next frame that has rotated enough, or else a near one. Translations may be in a wrong unit."""
    turned = _rotation_angles(poses[first], poses[first + 1 :]) >= _MOTION
    return first + 1 + int(turned.argmax() if turned.any() else min(max(len(poses) // _PAIRS, 3), len(turned) - 1))


def _rotation_angles(pose: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.arccos((((others[..., :3, :3] * pose[:3, :3]).sum((-2, -1)) - 1) / 2).clip(-1, 1))

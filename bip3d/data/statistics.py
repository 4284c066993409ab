"""The statistics of its training set that a new model needs: the standard focal lengths and the anchors."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans2

from bip3d.data.transforms import CameraConfig, stretched_intrinsics
from data_shards.geometry.boxes import box_angles, box_rotations
from data_shards.io.prefetch import prefetch
from data_shards.scan import Scan, spread
from data_shards.shards.dataset import ShardDataset

_SCANS, _FRAMES, _FRAMES_OF_A_SCAN = 200, 1000, 100  # the most that are read
_THREADS = 8


@dataclass
class Statistics:
    focal: list[float]  # the mean fx and fy, in pixels at the camera's size
    boxes: np.ndarray  # (n, 9), visible boxes in their cameras' frames, metric sizes
    has_depth: bool


def measure(shards: ShardDataset, camera: CameraConfig) -> Statistics:
    """Measure an evenly spread sample of the scans and their frames."""
    numbers = spread(len(shards), _SCANS)

    def read(number: int) -> Scan:
        stored = shards.scan(number)
        return stored.read(spread(len(stored.frames), min(_FRAMES // len(numbers), _FRAMES_OF_A_SCAN)))

    focals, boxes, has_depth = [], [], False
    for scan in prefetch(read, numbers, _THREADS):
        rotations = box_rotations(scan.boxes)
        for frame in scan.frames:
            focals.append(stretched_intrinsics(frame, camera).diagonal()[:2])
            has_depth |= frame.depth is not None
            pose, seen = frame.camera_to_world, list(frame.visible)
            centres, sizes = frame.to_camera(scan.boxes[seen, :3]), scan.boxes[seen, 3:6]
            boxes.append(np.hstack([centres, sizes, box_angles(pose[:3, :3].T @ rotations[seen])]))
    return Statistics(np.mean(focals, 0).round(3).tolist(), np.concatenate(boxes), has_depth)


def kmeans_anchors(boxes: np.ndarray, count: int) -> np.ndarray:
    """Cluster camera-frame boxes into (count, 9) anchors with log sizes.

    If there are too few distinct boxes, the remaining anchors are half-metre cubes scattered in front of the camera.
    """
    random = np.random.default_rng(0)
    anchors = np.unique(boxes, axis=0)
    if len(anchors) > count:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # SciPy warns of harmless empty clusters.
            anchors, _ = kmeans2(boxes, count, iter=30, minit="++", rng=random)
    spare = count - len(anchors)
    centres = random.uniform((-0.5, -0.4, 1), (0.5, 0.4, 1), (spare, 3)) * random.uniform(1, 4, (spare, 1))
    anchors = np.vstack([anchors, np.hstack([centres, np.full((spare, 3), 0.5), np.zeros((spare, 3))])])
    anchors[:, 3:6] = np.log(anchors[:, 3:6])
    return anchors.astype(np.float32)

"""Predicting on a building region by region: each region's own world, and merging the regions' boxes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from bip3d.evaluation.results import Objects
from bip3d.geometry.iou import paired_iou
from data_shards.geometry.boxes import moved_boxes
from data_shards.scan import Frame, Region

_SAME_OBJECT = 0.35  # Two regions' boxes are one object if they share more than this part of the smaller box.
_FROM_AFAR = 0.5  # A box's rank is scaled by this if another region's camera came nearer to it.


def region_frames(region: Region, frames: Sequence[Frame]) -> list[Frame]:
    """Move frames from the scan's world into the region's."""
    return [replace(frame, camera_to_world=region.move @ frame.camera_to_world) for frame in frames]


class RegionMerger:
    """Collects each region's boxes for several prompts. An object that two regions saw keeps one region's boxes."""

    def __init__(self, prompts: int) -> None:
        self._found: list[list[Objects]] = [[] for _ in range(prompts)]  # by prompt, then by region
        self._cameras: list[np.ndarray] = []  # by region, (views, 3) in the scan's world

    def add(self, region: Region, frames: Sequence[Frame], found: Sequence[Objects]) -> None:
        """`frames`, and the boxes `found` for each prompt, are in the region's world."""
        back = np.linalg.inv(region.move)
        self._cameras.append(np.array([back[:3] @ frame.camera_to_world[:, 3] for frame in frames]))
        for parts, objects in zip(self._found, found, strict=True):
            parts.append(replace(objects, boxes=moved_boxes(objects.boxes, back)))

    def merged(self) -> list[Objects]:
        """Return each prompt's boxes in the scan's world, best first."""
        return [parts[0] if len(parts) == 1 else self._merge(parts) for parts in self._found]

    def _merge(self, parts: list[Objects]) -> Objects:
        pooled = Objects.concatenate(parts)
        assert pooled.scores is not None
        boxes, labels = pooled.boxes.astype(np.float64), np.unique(pooled.labels, return_inverse=True)[1]
        region = np.arange(len(parts)).repeat([len(part.boxes) for part in parts])
        camera_region = np.arange(len(parts)).repeat([len(cameras) for cameras in self._cameras])
        home = camera_region[KDTree(np.vstack(self._cameras)).query(boxes[:, :3])[1]]
        # A view through a door shows only part of an object, so the region that stood nearest is preferred.
        rank = pooled.scores * np.where(home == region, 1, _FROM_AFAR)

        # Classes lie far apart on a fourth axis, so that only boxes of one class are neighbours.
        places, reach = np.column_stack([boxes[:, :3], 1e3 * labels]), np.linalg.norm(boxes[:, 3:6], axis=1)
        tree, volumes, kept = KDTree(places), boxes[:, 3:6].prod(1), np.ones(len(boxes), bool)
        for number in range(len(parts)):
            own = np.flatnonzero(region == number)
            near = tree.query_ball_point(places[own], reach[own] / 2)
            first = own.repeat([len(others) for others in near])
            second = np.concatenate([np.zeros(0, int), *near]).astype(int)
            first, second = first[region[second] != number], second[region[second] != number]
            iou = paired_iou(boxes, boxes, first, second)
            shared = iou * (volumes[first] + volumes[second]) / (1 + iou)
            same = shared > _SAME_OBJECT * np.minimum(volumes[first], volumes[second])
            first_wins = (rank[first] > rank[second]) | ((rank[first] == rank[second]) & (first < second))
            kept[np.where(first_wins, second, first)[same]] = False
        order = np.argsort(-pooled.scores, kind="stable")
        return pooled[order[kept[order]]]

"""Gives every predicted and every true box of a detection its cause, and measures the AP that each cause costs."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from bip3d.evaluation.detection import Table, average_precision, best_overlaps, first_claims, tabulate, thickened
from bip3d.evaluation.results import Objects
from bip3d.geometry.iou import paired_iou
from data_shards.classes import canonical
from data_shards.geometry.boxes import box_rotations

NEAR = 0.05  # A box with a lower IoU has nothing to do with an object. TIDE's 0.1 is for areas, and ours are volumes.


class Cause(IntEnum):
    HIT = 0
    WRONG_CLASS = 1
    POOR_POSITION = 2
    POOR_SIZE = 3
    POOR_HEADING = 4
    WRONG_CLASS_AND_POOR_BOX = 5
    DUPLICATE = 6
    BACKGROUND = 7
    MISSED = 8
    NEVER_VISIBLE = 9

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


_NEAR_MISSES = (Cause.WRONG_CLASS, Cause.POOR_POSITION, Cause.POOR_SIZE, Cause.POOR_HEADING)  # Mended, they are hits.


@dataclass
class Detections:
    """All scans' boxes in flat tables, and each prediction's nearest true boxes."""

    scans: list[str]
    names: list[str]  # those of the truth first, and then those that only predictions have
    true: Table
    visible: np.ndarray  # (true boxes,), false if none of the scored views shows it
    found: Table  # from the best score down
    scores: np.ndarray
    own: tuple[np.ndarray, np.ndarray]  # each prediction's nearest true box of its class, or −1, and their IoU
    any: tuple[np.ndarray, np.ndarray]  # the same, of any class

    @classmethod
    def of(cls, predictions: Mapping[str, Objects], truth: Mapping[str, Objects]) -> "Detections":
        scans, sides = list(truth), (truth, predictions)
        known, given = ({canonical(x) for x in {x for one in side.values() for x in one.labels}} for side in sides)
        names = sorted(known) + sorted(given - known)
        true, found = (tabulate(side, scans, names) for side in sides)
        scores = np.concatenate([[], *(predictions[scan].scores for scan in scans if scan in predictions)])
        order = np.argsort(-scores, kind="stable")
        found = Table(thickened(found.boxes[order]), found.scan[order], found.label[order])
        visible = [np.ones(len(one.boxes), bool) if one.visible is None else one.visible for one in truth.values()]
        classless = (Table(table.boxes, table.scan, np.zeros_like(table.label)) for table in (found, true))
        own, nearest = best_overlaps(found, true, len(names)), best_overlaps(*classless, 1)  # type: ignore[call-arg, arg-type]
        return cls(scans, names, true, np.concatenate([np.ones(0, bool), *visible]), found, scores[order], own, nearest)


class Diagnosis:
    """The causes at one IoU threshold. The hits are exactly those of the scoring protocol."""

    def __init__(self, detections: Detections, threshold: float) -> None:
        self.detections = detections
        (own, own_iou), (nearest, nearest_iou) = detections.own, detections.any
        hits = first_claims(np.where(own_iou > threshold, own, -1))
        tests = {
            Cause.HIT: hits,
            Cause.DUPLICATE: own_iou > threshold,
            Cause.WRONG_CLASS: nearest_iou > threshold,
            Cause.POOR_POSITION: own_iou > NEAR,
            Cause.WRONG_CLASS_AND_POOR_BOX: nearest_iou > NEAR,
        }
        self.causes = np.select(list(tests.values()), list(tests), Cause.BACKGROUND)  # of each prediction
        poor, by_class = self.causes == Cause.POOR_POSITION, (Cause.WRONG_CLASS, Cause.WRONG_CLASS_AND_POOR_BOX)
        self.objects = np.where(np.isin(self.causes, by_class), nearest, own)  # the true box that each is about
        self.objects[self.causes == Cause.BACKGROUND] = -1
        self.causes[poor] = worst_parts(detections.found.boxes[poor], detections.true.boxes[own[poor]], threshold)

        # A true box without a hit takes the cause of its best near miss, and mending that one makes it a hit.
        self.fates = np.where(detections.visible, Cause.MISSED, Cause.NEVER_VISIBLE)  # of each true box
        self._mendable = np.isin(self.causes, _NEAR_MISSES) & ~np.isin(self.objects, own[hits])
        self._mendable = first_claims(np.where(self._mendable, self.objects, -1))
        self.fates[self.objects[hits | self._mendable]] = self.causes[hits | self._mendable]

    def precision(self, scans: np.ndarray | None = None, mended: Cause = Cause.HIT) -> float:
        """Return the mean AP of the scans that a mask chooses, if all errors of one cause were mended."""
        true, found = self.detections.true, self.detections.found
        scans = np.ones(len(self.detections.scans), bool) if scans is None else scans
        wrong = (self.causes == mended) & (mended != Cause.HIT)
        labels, new_hits = found.label.copy(), wrong & self._mendable
        labels[new_hits] = true.label[self.objects[new_hits]]
        kept = np.flatnonzero(scans[found.scan] & (~wrong | new_hits))
        kept = kept[labels[kept].argsort(kind="stable")]
        hits = (new_hits | (self.causes == Cause.HIT))[kept]
        bounds = np.searchsorted(labels[kept], np.arange(len(self.detections.names) + 1))
        counted = scans[true.scan] & ((self.fates != mended) | (mended < Cause.MISSED))
        totals = np.bincount(true.label[counted], minlength=len(bounds)).tolist()
        # A class whose objects were all excused has nothing left to get wrong.
        precisions = [
            average_precision(hits[bounds[label] : bounds[label + 1]], totals[label]) if totals[label] else 1
            for label in np.unique(true.label[scans[true.scan]])
        ]
        return float(np.mean(precisions or [0]))

    def lost_precision(self, scans: np.ndarray | None = None) -> dict[str, float]:
        """Return the AP, and what mending each cause alone would add to it."""
        reached = self.precision(scans)
        return {"AP": reached} | {str(cause): self.precision(scans, cause) - reached for cause in Cause if cause}


def worst_parts(found: np.ndarray, true: np.ndarray, threshold: float) -> np.ndarray:
    """For pairs of (n, 9) boxes, return the part of each found box whose true value would raise its IoU most.

    A box that would miss the `threshold` however it were placed has a poor size.
    One box can be written with its axes in any order, so sizes and angles are not simply copied.
    """
    by_length = np.argsort(np.argsort(true[:, 3:6], 1), 1)  # The found box's longest edge goes along the true one's.
    turned = np.hstack([found[:, :3], np.take_along_axis(np.sort(found[:, 3:6], 1), by_length, 1), true[:, 6:]])
    parallel = np.abs(box_rotations(found).transpose(0, 2, 1) @ box_rotations(true)).argmax(2)
    resized = np.hstack([found[:, :3], np.take_along_axis(true[:, 3:6], parallel, 1), found[:, 6:]])
    moved, pairs = np.hstack([true[:, :3], found[:, 3:]]), np.arange(len(found))
    # A box that is off by a quarter turn also has two sizes swapped. Heading comes first, and so wins that tie.
    gains = np.round([paired_iou(boxes, true, pairs, pairs) for boxes in (turned, moved, resized)], 5)
    parts = np.array([Cause.POOR_HEADING, Cause.POOR_POSITION, Cause.POOR_SIZE])[gains.argmax(0)]
    placed = np.hstack([true[:, :3], turned[:, 3:]])
    return np.where(paired_iou(placed, true, pairs, pairs) > threshold, parts, Cause.POOR_SIZE)

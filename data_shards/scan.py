"""Frames and scans: the common form that every dataset and capture is read into.

World: metres, z up, the floor near z = 0. Camera: x right, y down, z forward. Pixel centres are at whole numbers.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from data_shards.errors import DataError


@dataclass
class Frame:
    color: np.ndarray  # (height, width, 3), uint8 RGB
    intrinsics: np.ndarray  # (3, 3), of `color`
    camera_to_world: np.ndarray  # (4, 4)
    depth: np.ndarray | None  # (height, width) at its own resolution; 0 where missing; uint16 in shards
    depth_intrinsics: np.ndarray  # (3, 3), of `depth`
    depth_scale: float  # units of `depth` in a metre
    visible: Sequence[int] = ()  # positions in the scan's boxes

    def to_camera(self, points: np.ndarray) -> np.ndarray:
        """Move (n, 3) world points into the camera's frame."""
        return (points - self.camera_to_world[:3, 3]) @ self.camera_to_world[:3, :3]

    def points(self, step: int) -> np.ndarray:
        """Lift every `step`-th measured depth pixel into the world: (n, 3)."""
        if self.depth is None:
            return np.zeros((0, 3))
        rows, columns = (step * index for index in np.nonzero(self.depth[::step, ::step]))
        rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(self.depth_intrinsics).T
        camera = rays * (self.depth[rows, columns, None] / self.depth_scale)
        return camera @ self.camera_to_world[:3, :3].T + self.camera_to_world[:3, 3]


@dataclass
class Region:
    """About one room of a scan, which is what a detector can take at once."""

    frames: list[int]  # positions in the scan's frames
    move: np.ndarray  # (4, 4), rigid: from the scan's world to one with this region's floor at 0, around its middle


class LazyFrames(Sequence[Frame]):
    """Frames that are read each time they are asked for, so that a scan of any length fits in memory."""

    def __init__(
        self, readers: Iterable[Callable[[], Frame]], poses: np.ndarray | None = None, has_depth: bool = True
    ) -> None:
        self._readers, self.poses = list(readers), poses  # (n, 4, 4), if they are known without reading
        self.has_depth = has_depth  # false only if it is known without reading that no frame has any
        self.regions: list[Region] | None = None  # set if they are known without reading, as in shards

    def __len__(self) -> int:
        return len(self._readers)

    def __getitem__(self, index: Any) -> Any:
        return LazyFrames(self._readers[index]) if isinstance(index, slice) else self._readers[index]()


def map_frames(
    function: Callable[[Frame], Frame], frames: Sequence[Frame], move: np.ndarray | None = None
) -> LazyFrames:
    """Apply `function` lazily. If it transforms the poses, `move` must be that (4, 4) transform."""
    readers = (partial(lambda number: function(frames[number]), number) for number in range(len(frames)))
    poses = getattr(frames, "poses", None)
    return LazyFrames(readers, poses if poses is None or move is None else move @ poses)


def poses_of(frames: Sequence[Frame]) -> np.ndarray:
    poses = getattr(frames, "poses", None)
    return np.array([frame.camera_to_world for frame in frames]) if poses is None else poses


def spread(total: int, count: int) -> list[int]:
    """Choose up to `count` of `total` positions evenly, as the authors do for evaluation."""
    count = min(total, count)
    return [number * total // count for number in range(count)]


@dataclass
class Description:
    """A sentence that points at objects. In an unlabelled split it has no targets."""

    text: str
    number: int  # its position in the file that it came from, which a submission must keep
    targets: list[int] = field(default_factory=list)  # positions in the scan's boxes, then in its background
    names: list[str] = field(default_factory=list)  # what the file calls each target
    spans: list[list[list[int]]] = field(default_factory=list)  # for each target, half-open character ranges
    distractors: int = 0  # other objects of the same class


@dataclass
class RosOrigin:
    """What is needed to write a bag that plays beside the one that a scan came from. Times are in nanoseconds."""

    storage: str  # "bag" for ROS 1; "mcap" or "sqlite3" for ROS 2
    frame_id: str  # of the poses' world
    start: int  # the bag's own times
    end: int
    lead: int  # what the images' stamps are ahead of the bag's times


@dataclass
class Scan:
    id: str  # "<source>/<name>"
    frames: Sequence[Frame]
    boxes: np.ndarray  # (objects, 9), world frame; see `data_shards.geometry.boxes`
    labels: list[str]
    source_to_world: np.ndarray = field(default_factory=lambda: np.eye(4))  # from the source's frame to this world
    dropped: dict[str, str] = field(default_factory=dict)  # frames and descriptions left out: name → why
    background: np.ndarray = field(default_factory=lambda: np.zeros((0, 9)))  # walls and such; only for grounding
    descriptions: dict[str, list[Description]] = field(default_factory=dict)  # by set, such as "vg" or "mini_vg"
    notes: list[str] = field(default_factory=list)  # what had to be guessed while reading it
    label_problems: dict[int, str] = field(default_factory=dict)  # by box; faults that levelling would hide
    annotated_in_world: bool = False  # EmbodiedScan's files give boxes in the aligned world, and poses in another
    scores: np.ndarray | None = None  # (objects,), if a model made the labels; a box that a person added has 1
    labelled_by: str | None = None  # the name of the detector or model that made the labels; None for people's
    ros: RosOrigin | None = None

    @property
    def world_to_user(self) -> np.ndarray:
        """The (4, 4) transform from this world to that of the user's own boxes, or of their poses if they have none."""
        return np.eye(4) if self.annotated_in_world else np.linalg.inv(self.source_to_world)

    def described_boxes(self, targets: Sequence[int]) -> np.ndarray:
        """Return the (n, 9) boxes that a description's `targets` stand for."""
        return np.vstack([self.boxes, self.background])[list(targets)]


def joined_names(names: Iterable[str | None]) -> str | None:
    """Join the `labelled_by` of several scans or sets, each of which may itself list several names."""
    return ", ".join(sorted({part for name in names if name for part in name.split(", ")})) or None


def source_of(scan_id: str) -> str:
    return scan_id.partition("/")[0] if "/" in scan_id else ""


@dataclass
class Source:
    """A dataset whose scans are read one at a time, possibly in other processes."""

    name: str  # its path; an unfinished output resumes only from the same source
    classes: Sequence[str]
    scans: dict[str, Callable[[], Scan]] = field(default_factory=dict)  # a picklable reader for each id
    labelled: bool = True
    absent: list[str] = field(default_factory=list)  # ids that the annotations list, but whose files are not there
    dropped: dict[str, str] = field(default_factory=dict)  # whatever else was left out: name → why
    problems: list[str] = field(default_factory=list)  # damaged annotation files, each named with its cause
    description_totals: dict[str, int] = field(default_factory=dict)  # of each set, including dropped ones
    files: dict[str, list[Path]] = field(default_factory=dict)  # by id: the files or folders that a scan is read from
    misplaced: dict[str, str] = field(default_factory=dict)  # scans outside every split's folder: id → complaint
    unlabelled: dict[str, str] = field(default_factory=dict)  # scans that lack the others' labels: id → complaint
    provisional: dict[str, Any] = field(default_factory=dict)  # by id: stored model labels, which may be replaced
    settings: dict[str, Any] = field(default_factory=dict)  # options that must be the same when its output is resumed

    @property
    def refused(self) -> dict[str, str]:
        """The scans that can be read, but do not fit the set: id → why."""
        return self.unlabelled | self.misplaced


@dataclass
class Unreadable:
    """The reader of a scan whose annotations are damaged."""

    problem: str

    def __call__(self) -> Scan:
        raise DataError(self.problem)


def pinhole(fx: float, fy: float, cx: float, cy: float) -> np.ndarray:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], np.float64)


def as_intrinsics(matrix: Any) -> np.ndarray:
    """Return (3, 3) intrinsics from a 3×3 or 4×4 camera matrix."""
    numbers = np.asarray(matrix, float)[[0, 1, 0, 1], [0, 1, 2, 2]]
    if not np.isfinite(numbers).all() or numbers[:2].min() <= 0:
        raise ValueError(f"fx, fy, cx and cy should be finite, and the first two positive; they are {numbers.round(2)}")
    return pinhole(*numbers)


def resized_intrinsics(intrinsics: np.ndarray, old: Sequence[int], new: Sequence[int]) -> np.ndarray:
    """Return the intrinsics after an image of shape `old` (height, width) is stretched to `new`."""
    x, y = new[1] / old[1], new[0] / old[0]
    return pinhole(x, y, (x - 1) / 2, (y - 1) / 2) @ intrinsics

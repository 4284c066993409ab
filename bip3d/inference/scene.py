"""A scan that grows frame by frame, in bounded memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from bip3d.data.batches import pack_views
from bip3d.data.camera import Warped, warp_frames
from bip3d.fields import require
from bip3d.inference.detector import Encoded
from bip3d.inference.limits import DETECTION_THRESHOLD, GROUNDING_THRESHOLD
from bip3d.inference.questions import Asker, Detection, Placement
from bip3d.models.inputs import Encoding
from data_shards.alignment import find_alignment, z_up
from data_shards.diagnosis import check_geometry
from data_shards.scan import Frame, spread
from data_shards.sources.captures.shots import Options
from data_shards.survey import SURVEY_FRAMES, geometry_of
from data_shards.views import most_redundant

_NAME = "the scene"


@dataclass
class _View:
    """Both poses are in the caller's world, turned so that z is up."""

    geometry: Frame
    pixels: Warped
    seen: Encoding


class Scene:
    """It keeps up to `views` frames, each of which goes through the backbones once. Threads may take turns at it."""

    def __init__(self, asker: Asker, up: str, views: int | None, aligned: bool, check: bool) -> None:
        axis = Options(up=up).up_vector
        require(axis is not None, "a scene needs the world's axis that is up, such as z or -y")
        assert axis is not None
        self._asker, self._turn, self._aligned, self._check = asker, z_up(axis), aligned, check
        self._most, self._lock = asker.view_count(views), Lock()
        self._views: list[_View] = []
        self._placed: Placement | None = None

    def __len__(self) -> int:
        return len(self._views)

    def add(self, frame: Frame) -> bool:
        """Return whether the frame was kept. A full scene keeps it only in place of a view that adds less."""
        require(isinstance(frame, Frame), f"a scene takes the result of bip3d.make_frame, not a {type(frame).__name__}")
        frame, detector = replace(frame, camera_to_world=self._turn @ frame.camera_to_world), self._asker.detector
        with self._lock:
            kept = list(self._views)
            if len(kept) == self._most:
                spare = most_redundant([*(view.geometry for view in kept), frame])
                if spare == len(kept):
                    return False
                del kept[spare]
            pixels = warp_frames([self._asker.prepared(frame)], detector.bundle.camera)
            self._views, self._placed = [*kept, _View(geometry_of(frame), pixels, detector.see(pixels))], None
        return True

    def clear(self) -> None:
        """Forget all frames, as after things have moved."""
        with self._lock:
            self._views, self._placed = [], None

    def detect(
        self, classes: Sequence[str] | str | None = None, *, threshold: float = DETECTION_THRESHOLD, raw: bool = False
    ) -> list[Detection]:
        """As `Model.detect`."""
        with self._lock:
            return self._asker.detect(self._place, classes, threshold, raw)

    def ground(
        self, text: str, *, top: int = 1, threshold: float = GROUNDING_THRESHOLD, raw: bool = False
    ) -> list[Detection]:
        """As `Model.ground`."""
        with self._lock:
            return self._asker.ground(self._place, text, top, threshold, raw)

    def _place(self) -> Placement:
        """Check and align the kept frames as a capture's would be. That waits for the first question after a change."""
        if self._placed is None:
            require(bool(self._views), f"{_NAME} has no frames")
            frames = [view.geometry for view in self._views]
            self._asker.require_depth(frames, _NAME)
            sample = [frames[number] for number in spread(len(frames), SURVEY_FRAMES)]
            if self._check:
                check_geometry(sample, _NAME)
            move = np.eye(4) if self._aligned else find_alignment(sample, np.eye(3)[2])
            self._placed = Placement(self._encoded(move), move @ self._turn)
        return self._placed

    def _encoded(self, move: np.ndarray) -> Encoded:
        parts = [replace(view.pixels, camera_to_world=move @ view.pixels.camera_to_world) for view in self._views]
        seen = type(self._views[0].seen).joined([view.seen for view in self._views])
        return self._asker.detector.encode_views(_NAME, pack_views([Warped.joined(parts)]), seen)

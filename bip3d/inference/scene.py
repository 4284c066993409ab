"""A scan that grows frame by frame, in bounded memory."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import numpy as np

from bip3d.data.transforms import WarpedViews, warp_frames
from bip3d.errors import require
from bip3d.inference.network import NetworkDetector
from bip3d.inference.prompts import Detection, Prompt, class_prompt, description_prompt
from data_shards.errors import DataError
from data_shards.geometry.alignment import z_up
from data_shards.geometry.levelling import SURVEY_FRAMES, Levelling, World, level_frames
from data_shards.geometry.views import most_redundant
from data_shards.geometry.visibility import geometry_of
from data_shards.options import Options
from data_shards.scan import Frame, spread

_NAME = "the scene"
_FEW = 3  # Among this many frames or fewer, a bad one cannot be outvoted.


@dataclass
class _View:
    """Both poses are in the caller's world, turned so that z is up."""

    geometry: Frame
    pixels: WarpedViews
    encoded: Any

    @property
    def image(self) -> Frame:
        intrinsics = self.pixels.intrinsics[0]
        return Frame(self.pixels.color[0], intrinsics, self.pixels.camera_to_world[0], None, intrinsics, 1)


class Scene:
    """It keeps up to `views` frames, each of which goes through the backbones once. Threads may share it."""

    def __init__(
        self,
        detector: NetworkDetector,
        up: str,
        views: int | None,
        aligned: bool,
        check: bool,
        camera_height: float | None,
    ) -> None:
        axis = Options(up=up).up_vector
        require(axis is not None, "a scene needs the world's axis that is up, such as z or -y")
        assert axis is not None
        self._detector, self._turn = detector, z_up(axis)
        self._options = Options(up="z", check=check, camera_height=camera_height)
        self._world = World.ALIGNED if aligned and camera_height is None else World.ANY
        self._most, self._lock = detector.view_count(views), Lock()
        self._views: list[_View] = []
        self._placed: tuple[Any, np.ndarray] | None = None  # and the (4, 4) move back to the caller's world

    def __len__(self) -> int:
        return len(self._views)

    def add(self, frame: Frame) -> bool:
        """Return whether the frame was kept. A full scene keeps it only in place of a view that adds less."""
        require(isinstance(frame, Frame), f"a scene takes the result of bip3d.make_frame, not a {type(frame).__name__}")
        frame, detector = replace(frame, camera_to_world=self._turn @ frame.camera_to_world), self._detector
        with self._lock:
            kept = list(self._views)
            if len(kept) == self._most:
                spare = most_redundant([*(view.geometry for view in kept), frame])
                if spare == len(kept):
                    return False
                del kept[spare]
            pixels = warp_frames([detector.prepare(frame)], detector.camera)
            self._views, self._placed = [*kept, _View(geometry_of(frame), pixels, detector.encode_images(pixels))], None
        return True

    def clear(self) -> None:
        """Forget all frames, as after things have moved."""
        with self._lock:
            self._views, self._placed = [], None

    def detect(
        self, classes: Sequence[str] | str | None = None, *, threshold: float | None = None, raw: bool = False
    ) -> list[Detection]:
        """Find objects in the kept frames, as `Model.detect` does in a scan."""
        return self._answer(class_prompt(self._detector, classes, threshold, raw))

    def ground(self, text: str, *, top: int = 1, threshold: float | None = None, raw: bool = False) -> list[Detection]:
        """Find the object that `text` describes in the kept frames, as `Model.ground` does in a scan."""
        return self._answer(description_prompt(self._detector, text, top, threshold, raw))

    def _answer(self, prompt: Prompt) -> list[Detection]:
        with self._lock:
            encoded, world_to_user = self._place()
            return prompt.detections(prompt.run(encoded), world_to_user)

    def _place(self) -> tuple[Any, np.ndarray]:
        """Check and level the kept frames as a capture's are. This is done once, at the first prompt after a change."""
        if self._placed is None:
            require(bool(self._views), f"{_NAME} has no frames")
            self._detector.require_depth([view.geometry for view in self._views], _NAME)
            try:
                self._views, found = self._level(self._views)
                views = self._views
            except DataError:
                if (fewer := self._level_all_but_one()) is None:
                    raise
                views, found = fewer
            for note in found.notes:
                warnings.warn(f"{_NAME}: {note}", stacklevel=4)
            self._placed = self._encoded(views, found.move), np.linalg.inv(found.move @ self._turn)
        return self._placed

    def _level(self, views: list[_View]) -> tuple[list[_View], Levelling]:
        """Return the views whose depth agrees with the rest, and their levelling."""
        numbers = spread(len(views), SURVEY_FRAMES)
        sample, images = [views[number].geometry for number in numbers], [view.image for view in views]
        found = level_frames(sample, _NAME, self._options, self._world, images)
        if odd := {numbers[place] for place in found.odd_frames}:
            found.notes.append(f"{len(odd)} of its frames were dropped, since their depth disagrees with the others'")
        return [view for number, view in enumerate(views) if number not in odd], found

    def _level_all_but_one(self) -> tuple[list[_View], Levelling] | None:
        """When very few frames disagree, set aside the oldest one whose absence lets the rest agree."""
        for number in range(len(self._views) if 1 < len(self._views) <= _FEW else 0):
            with suppress(DataError):
                views, found = self._level(self._views[:number] + self._views[number + 1 :])
                found.notes.append("its frames disagree, so one is not used until more show which is right")
                return views, found
        return None

    def _encoded(self, views: list[_View], move: np.ndarray) -> Any:
        parts = [replace(view.pixels, camera_to_world=move @ view.pixels.camera_to_world) for view in views]
        return self._detector.encode_kept(_NAME, WarpedViews.joined(parts), [view.encoded for view in views])

"""The Python API: a loaded model that finds objects in scans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from bip3d.errors import require
from bip3d.inference.base import BaseDetector
from bip3d.inference.prompts import Detection, Prompt, class_prompt, description_prompt
from bip3d.inference.regions import RegionMerger, region_frames
from data_shards.geometry.regions import regions_of
from data_shards.geometry.views import choose_views
from data_shards.io.prefetch import prefetch
from data_shards.scan import Frame, Region, Scan, spread

if TYPE_CHECKING:
    from bip3d.inference.scene import Scene
    from bip3d.weights.folder import ModelBundle


@dataclass
class EncodedViews:
    """The chosen views of one region of a scan, after the detector has encoded them."""

    region: Region
    frames: list[Frame]  # upright, in the region's own levelled world
    encoded: Any


@dataclass
class _LastScan:
    frames: Sequence[Frame]  # all of the scan's frames, by which it is recognised
    choice: tuple[int, int, bool]  # their number, the views asked for, and whether those are the benchmark's
    regions: list[Region]  # with only the chosen views
    views: EncodedViews | None = None  # One region is kept, so memory does not grow with a building.


class Model:
    """It remembers the last room that it encoded, so further prompts skip the reading and the backbones."""

    def __init__(self, detector: BaseDetector) -> None:
        self.detector = detector
        self._last: _LastScan | None = None

    @property
    def classes(self) -> list[str]:
        """The classes that the model was trained on."""
        return list(self.detector.classes)

    @property
    def bundle(self) -> "ModelBundle":
        """The trained network with its tokenizer and camera."""
        return self.detector.trained("`bundle`").bundle

    def detect(
        self,
        scan: Scan,
        classes: Sequence[str] | str | None = None,
        *,
        views: int | None = None,
        threshold: float | None = None,
        raw: bool = False,
    ) -> list[Detection]:
        """Find objects of `classes`, best first. With `raw`, return the benchmark's output from its views instead."""
        return self.predict(scan, [class_prompt(self.detector, classes, threshold, raw)], views, raw)[0]

    def ground(
        self,
        scan: Scan,
        text: str,
        *,
        top: int = 1,
        views: int | None = None,
        threshold: float | None = None,
        raw: bool = False,
    ) -> list[Detection]:
        """Return up to `top` different objects that `text` may mean, best first; with `raw`, the 20 best boxes."""
        return self.predict(scan, [description_prompt(self.detector, text, top, threshold, raw)], views, raw)[0]

    def scene(
        self,
        up: str,
        *,
        views: int | None = None,
        aligned: bool = False,
        camera_height: float | None = None,
        check: bool = True,
    ) -> "Scene":
        """Start an empty scene, which keeps up to `views` of the frames that are added to it.

        `up` names the axis of the poses' world that points up, such as "z" or "-y". If `aligned`, that world already
        has the floor at 0 and the room around its origin. `camera_height`, in metres, places a floor that may stay
        unseen. With `check`, depth and poses that disagree are refused.
        """
        from bip3d.inference.scene import Scene

        return Scene(self.detector.network("a scene"), up, views, aligned, check, camera_height)

    def predict(self, scan: Scan, prompts: Sequence[Prompt], views: int | None, raw: bool) -> list[list[Detection]]:
        """Answer every prompt. A building is encoded region by region, once for all the prompts."""
        merger = RegionMerger(len(prompts))
        for number in range(len(self.regions(scan, views, raw))):
            room = self.encode(scan, views, raw, number)
            merger.add(room.region, room.frames, [prompt.run(room.encoded) for prompt in prompts])
            del room  # Free it before the next is encoded.
        merged = zip(prompts, merger.merged(), strict=True)
        return [prompt.detections(found, scan.world_to_user) for prompt, found in merged]

    def regions(self, scan: Scan, views: int | None = None, raw: bool = False) -> list[Region]:
        """Return the scan's regions, each with only the frames that are chosen as its views."""
        count = self.detector.view_count(views)
        require(len(scan.frames) > 0, f"{scan.id} has no frames")
        choice = len(scan.frames), count, raw
        if self._last is None or self._last.frames is not scan.frames or self._last.choice != choice:
            self._last, chosen = None, []
            for region in regions_of(scan):
                evenly = [region.frames[place] for place in spread(len(region.frames), count)]
                chosen.append(
                    replace(region, frames=evenly if raw else choose_views(scan.frames, region.frames, count))
                )
            if len(chosen) > 1:  # One region without depth should not fail all the others.
                self.detector.require_depth([scan.frames[region.frames[0]] for region in chosen], scan.id)
            self._last = _LastScan(scan.frames, choice, chosen)
        return self._last.regions

    def encode(self, scan: Scan, views: int | None = None, raw: bool = False, number: int = 0) -> EncodedViews:
        """Read and encode the views of the scan's region `number`, unless that was the last to be encoded."""
        region, last = self.regions(scan, views, raw)[number], self._last
        assert last is not None
        if last.views is None or last.views.region is not region:
            last.views = None  # Free the old one first.
            frames = list(prefetch(lambda frame: self.detector.prepare(scan.frames[frame]), region.frames, 4))
            if len(last.regions) == 1:
                self.detector.require_depth(frames, scan.id)
            frames = region_frames(region, frames)
            last.views = EncodedViews(region, frames, self.detector.encode(replace(scan, frames=frames)))
        return last.views

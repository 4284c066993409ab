"""The Python API: a loaded model that is asked about scans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bip3d.errors import require
from bip3d.inference.detector import Detector, Encoded
from bip3d.inference.devices import pick_device, pick_dtype
from bip3d.inference.limits import DETECTION_THRESHOLD, GROUNDING_THRESHOLD
from bip3d.inference.questions import Detection, Placement, Predictor
from bip3d.inference.scene import Scene
from bip3d.weights.folder import ModelBundle
from data_shards.geometry.views import well_spread
from data_shards.io.prefetch import prefetch
from data_shards.scan import Frame, Scan, spread


@dataclass
class EncodedViews:
    """The chosen views of a scan, which have been through the backbones."""

    of: Sequence[Frame]  # all of the scan's frames
    choice: tuple[int, int, bool]  # their number, the views asked for, and whether those are the benchmark's
    numbers: list[int]
    frames: list[Frame]  # upright, in the aligned world
    encoded: Encoded


class Model:
    """It remembers the last scan that it saw, so further questions skip the reading and the backbones."""

    def __init__(self, bundle: ModelBundle, device: str = "auto", allow_missing_depth: bool = False) -> None:
        place = pick_device(device)
        bundle.network.to(place).eval()
        self.bundle, self.detector = bundle, Detector(bundle, pick_dtype("auto", place))
        self._predictor = Predictor(self.detector, allow_missing_depth)
        self._last: EncodedViews | None = None

    @property
    def classes(self) -> list[str]:
        """Those that it was trained on."""
        return list(self.bundle.classes)

    def detect(
        self,
        scan: Scan,
        classes: Sequence[str] | str | None = None,
        *,
        views: int | None = None,
        threshold: float = DETECTION_THRESHOLD,
        raw: bool = False,
    ) -> list[Detection]:
        """Find objects of `classes`, best first. `raw` gives the benchmark's output instead, from its views."""
        return self._predictor.detect(lambda: self._place(scan, views, raw), classes, threshold, raw)

    def ground(
        self,
        scan: Scan,
        text: str,
        *,
        top: int = 1,
        views: int | None = None,
        threshold: float = GROUNDING_THRESHOLD,
        raw: bool = False,
    ) -> list[Detection]:
        """Return up to `top` different objects that `text` may mean, best first; with `raw`, the 20 best boxes."""
        return self._predictor.ground(lambda: self._place(scan, views, raw), text, top, threshold, raw)

    def scene(
        self,
        up: str,
        *,
        views: int | None = None,
        aligned: bool = False,
        camera_height: float | None = None,
        check: bool = True,
    ) -> Scene:
        """Start an empty scene, which keeps up to `views` of the frames that are added to it.

        `up` is that axis of the poses' world, such as "z" or "-y". If `aligned`, that world already has the floor at 0
        and the room around its origin. `camera_height`, in metres, places a floor that may stay unseen.
        With `check`, depth and poses that disagree are refused.
        """
        return Scene(self._predictor, up, views, aligned, check, camera_height)

    def look(self, scan: Scan, views: int | None = None, raw: bool = False) -> EncodedViews:
        count = self._predictor.view_count(views)
        require(len(scan.frames) > 0, f"{scan.id} has no frames")
        choice = len(scan.frames), count, raw
        if self._last is None or self._last.of is not scan.frames or self._last.choice != choice:
            self._last = None  # Free it first.
            numbers = spread(len(scan.frames), count) if raw else well_spread(scan.frames, count)
            frames = list(prefetch(lambda number: self._predictor.prepared(scan.frames[number]), numbers, 4))
            self._predictor.require_depth(frames, scan.id)
            self._last = EncodedViews(
                scan.frames, choice, numbers, frames, self.detector.encode(replace(scan, frames=frames))
            )
        return self._last

    def _place(self, scan: Scan, views: int | None, raw: bool) -> Placement:
        return Placement(self.look(scan, views, raw).encoded, scan.world_to_user)

"""A model, ready to run on scans."""

from collections.abc import Iterable, Iterator, Sequence

import torch

from bip3d.data.batches import pack_views
from bip3d.data.camera import warp_frames
from bip3d.data.prompts import PromptEncoder
from bip3d.errors import Bip3dError
from bip3d.evaluation.objects import Objects
from bip3d.inference.postprocess import best_pairs
from bip3d.weights.folder import ModelBundle
from data_shards.ahead import ahead
from data_shards.scan import Scan, spread
from data_shards.selection import Selection


class Detector:
    """Runs `bundle`, whose network must be in evaluation mode, on the device where it is."""

    def __init__(self, bundle: ModelBundle, dtype: torch.dtype = torch.float32) -> None:
        self.bundle, self.dtype = bundle, dtype
        self.encoder = PromptEncoder(bundle.tokenizer, bundle.network.config.text.positions)

    @torch.no_grad()
    def detect_raw(self, scan: Scan, classes: Sequence[str]) -> Objects:
        """Return the benchmark's output for all frames of an aligned, upright scan."""
        network = self.bundle.network
        device = network.decoder.anchors.device
        views = pack_views([warp_frames(scan.frames, self.bundle.camera)]).to(device)
        prompts = self.encoder.encode([classes]).to(device)
        with torch.autocast(device.type, self.dtype, enabled=self.dtype != torch.float32):
            predictions = network(views, prompts)
        if not (predictions.boxes[-1].isfinite().all() and predictions.token_logits[-1].isfinite().all()):
            raise Bip3dError(f"the model's predictions for {scan.id} are not finite")
        boxes, scores, phrases = (tensor.cpu().numpy() for tensor in best_pairs(predictions, prompts))
        return Objects(boxes, [classes[phrase] for phrase in phrases], scores)

    def detect_shards(
        self, shards: Selection, numbers: Iterable[int], views: int | None = None
    ) -> Iterator[tuple[Scan, Objects]]:
        """Ask for the classes of each numbered scan's set, in evenly spread views."""

        def read(number: int) -> tuple[Scan, list[str]]:
            stored = shards.scan(number)
            return stored.read(spread(len(stored.frames), views or self.bundle.eval_views)), stored.classes

        for scan, classes in ahead(read, numbers, threads=2):
            yield scan, self.detect_raw(scan, classes or self.bundle.classes)

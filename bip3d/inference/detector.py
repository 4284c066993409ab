"""A model, ready to run on scans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bip3d.data.collate import pack_views
from bip3d.data.prompts import PromptEncoder, target_spans
from bip3d.data.transforms import WarpedViews, warp_frames
from bip3d.errors import Bip3dError
from bip3d.evaluation.answers import Answer
from bip3d.evaluation.objects import KEPT_PAIRS, Objects
from bip3d.inference.postprocess import best_pairs, best_queries, with_released_sizes
from bip3d.models.structures import Encoding, Predictions, Prompts, Views
from bip3d.weights.folder import ModelBundle
from data_shards.scan import Description, Scan

# Image tokens in one pass over several descriptions. On a GPU that is two at 50 views; on a CPU only small ones gain.
_CHUNK_TOKENS = {"cpu": 24_000, "cuda": 600_000}
_PASS_QUERIES = {"cpu": 2048, "cuda": 32_768}  # likewise, under late fusion
_KNOWN_PROMPTS = 8


@dataclass
class Encoded:
    """A scan that has been through the backbones, and can be asked any number of questions."""

    id: str
    views: Views
    features: Encoding


class Detector:
    """Runs `bundle`, whose network must be in evaluation mode and keep its weights, on the device where it is."""

    def __init__(self, bundle: ModelBundle, dtype: torch.dtype = torch.float32) -> None:
        self.bundle, self.dtype = bundle, dtype
        self.device = bundle.network.device
        self.encoder = PromptEncoder(bundle.tokenizer, bundle.network.config.text.positions)
        self._known: dict[tuple[str, ...], tuple[Prompts, Tensor]] = {}

    def encode(self, scan: Scan) -> Encoded:
        """Take all frames of an aligned, upright scan."""
        return self.encode_views(scan.id, pack_views([warp_frames(scan.frames, self.bundle.camera)]))

    @torch.no_grad()
    def encode_images(self, pixels: WarpedViews) -> Encoding:
        """Do the part of the encoding in which neither poses nor other views play a part."""
        with self._autocast():
            return self.bundle.network.encode_images(pack_views([pixels]).to(self.device))

    @torch.no_grad()
    def encode_views(self, name: str, views: Views, seen: Encoding | None = None) -> Encoded:
        views = views.to(self.device)
        with self._autocast():
            return Encoded(name, views, self.bundle.network.encode_scene(views, seen))

    def detect_raw(self, scan: Encoded, classes: Sequence[str], benchmark: bool = True) -> Objects:
        """Return the benchmark's output: the best pairs of query and class, with no threshold or suppression."""
        found, labels = [], list[str]()
        for part in self.encoder.split(classes):
            prompts, text = self._read_classes(tuple(part))
            found.append(pairs := best_pairs(self._ask(scan, prompts, text), prompts))
            labels += [part[phrase] for phrase in pairs.phrases.tolist()]
        boxes = self._sized(torch.cat([pairs.boxes for pairs in found]), benchmark)
        scores = torch.cat([pairs.scores for pairs in found]).cpu().numpy()
        best = np.argsort(-scores, kind="stable")[:KEPT_PAIRS]
        return Objects(boxes[best], [labels[number] for number in best], scores[best])

    def ground_raw(self, scan: Encoded, descriptions: Sequence[Description], benchmark: bool = True) -> list[Answer]:
        """Return the benchmark's output: each description's best queries, as if it had been asked alone."""
        size, answers = self._pass_size(scan.views), []
        for start in range(0, len(descriptions), size):
            batch = descriptions[start : start + size]
            # A submission must answer even an empty description.
            texts = [item.text if self.encoder.has_words(item.text) else "object" for item in batch]
            prompts = self.encoder.encode([[text] for text in texts])
            named = np.zeros(prompts.ids.shape, bool)
            for row, words, item in zip(named, texts, batch, strict=True):
                spans = [span for spans in target_spans(item) for span in spans]
                row[1:][self.encoder.covered(words, spans)] = True  # [CLS] comes first.
            prompts, text = self._read(prompts)
            found = best_queries(self._ask(scan, prompts, text), prompts, torch.from_numpy(named).to(self.device))
            for item, boxes, scores in zip(
                batch, self._sized(found[0], benchmark), found[1].cpu().numpy(), strict=True
            ):
                answers.append(Answer(scan.id, item.number, item.text, boxes, scores))
        return answers

    def _sized(self, boxes: Tensor, benchmark: bool) -> np.ndarray:
        """Boxes have their true sizes, except in the benchmark's output of the authors' weights."""
        return (with_released_sizes(boxes) if benchmark and self.bundle.released else boxes).cpu().numpy()

    def _pass_size(self, views: Views) -> int:
        """Return how many descriptions to ask at once."""
        network, kind = self.bundle.network, self.device.type
        if not network.late_fusion:
            return max(_CHUNK_TOKENS[kind] // (len(views.images) * views.tokens), 1)
        queries = network.config.seeds.count or network.config.decoder.anchors * len(views.images)
        return max(_PASS_QUERIES[kind] // queries, 1)

    @torch.no_grad()
    def _read(self, prompts: Prompts) -> tuple[Prompts, Tensor]:
        prompts = prompts.to(self.device)
        with self._autocast():
            return prompts, self.bundle.network.encode_text(prompts)

    def _read_classes(self, classes: tuple[str, ...]) -> tuple[Prompts, Tensor]:
        """Scan after scan is asked for the same classes, so the last few lists are remembered."""
        if classes not in self._known:
            self._known[classes] = self._read(self.encoder.encode([classes]))
        if len(self._known) > _KNOWN_PROMPTS:
            del self._known[next(iter(self._known))]
        return self._known[classes]

    @torch.no_grad()
    def _ask(self, scan: Encoded, prompts: Prompts, text: Tensor) -> Predictions:
        times = 1 if self.bundle.network.late_fusion else len(text)
        features, views = scan.features.repeated(times), scan.views.repeated(times)
        with self._autocast():
            predictions = self.bundle.network.decode(features, views, text, prompts)
        if not (predictions.boxes[-1].isfinite().all() and predictions.token_logits[-1].isfinite().all()):
            raise Bip3dError(f"the model's predictions for {scan.id} are not finite")
        return predictions

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32)

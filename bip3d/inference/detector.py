"""A trained network as a detector: it warps frames, tokenises prompts, and turns predictions into boxes."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from bip3d.data.collate import pack_views
from bip3d.data.prompts import PromptEncoder, target_spans, unknown_words
from bip3d.data.transforms import WarpedViews, warp_frames
from bip3d.errors import Bip3dError, require
from bip3d.evaluation.results import KEPT_PAIRS, Answer, Objects
from bip3d.inference.base import BaseDetector, has_depth
from bip3d.inference.devices import pick_device, pick_dtype
from bip3d.inference.limits import DETECTION_THRESHOLD, GROUNDING_THRESHOLD
from bip3d.inference.postprocess import best_pairs, best_queries, with_released_sizes
from bip3d.models.precision import Precision
from bip3d.models.structures import Encoding, Predictions, Prompts, Views
from bip3d.weights.folder import ModelBundle
from bip3d_kernels import backend_name
from data_shards.geometry.frames import STORED_FOCAL, shrunk, upright
from data_shards.scan import Description, Frame, Scan

# Descriptions are asked in batches. Under early fusion a batch holds at most this many image tokens, which on a GPU
# is two descriptions at 50 views. Under late fusion the tokens are shared, and the limit is on the queries.
_BATCH_TOKENS = {"cpu": 24_000, "cuda": 600_000}
_BATCH_QUERIES = {"cpu": 2048, "cuda": 32_768}
_CACHED_CLASS_LISTS = 8


@dataclass
class EncodedScan:
    """A scan that has been through the backbones."""

    id: str
    views: Views
    features: Encoding


class Detector(BaseDetector):
    """Runs `bundle` on the device where its network is. The network must be in evaluation mode and keep its weights."""

    def __init__(
        self, bundle: ModelBundle, dtype: torch.dtype = torch.float32, allow_missing_depth: bool = False
    ) -> None:
        self.bundle, self.dtype, self.allow_missing_depth = bundle, dtype, allow_missing_depth
        self.classes, self.eval_views, self.device = bundle.classes, bundle.eval_views, bundle.network.device
        self.thresholds = {"detection": DETECTION_THRESHOLD, "grounding": GROUNDING_THRESHOLD}
        self.name, self.title = "a BIP3D model", f"{backend_name(self.device)} kernels"
        self.task, self.new_classes = bundle.task, bundle.new_classes
        self.encoder = PromptEncoder(bundle.tokenizer, bundle.network.config.text.positions)
        self._precision = Precision(self.device, dtype)
        self._class_lists: dict[tuple[str, ...], tuple[Prompts, Tensor]] = {}

    def trained(self, purpose: str) -> "Detector":
        return self

    def prepare(self, frame: Frame) -> Frame:
        """Shrink the frame as shards do, so that a large photograph does not alias, unless the model sees finer."""
        focal = self.bundle.camera.focal
        return upright(frame if focal and max(focal) > STORED_FOCAL else shrunk(frame))

    def require_depth(self, frames: Sequence[Frame], name: str) -> None:
        require(
            any(map(has_depth, frames)) or not self.bundle.network.config.use_depth or self.allow_missing_depth,
            f"{name} has no depth, but this model was trained on RGB-D and would misplace its boxes. Use one "
            "trained with model.use_depth=false, or insist with `allow_missing_depth=True`",
        )

    def check_prompt(self, phrases: Sequence[str], task: str) -> None:
        self.encoder.split(phrases)  # This refuses a phrase that has no tokens, or too many.
        if unknown := unknown_words(self.bundle.tokenizer, phrases):
            message = f"this model's vocabulary lacks some words: it never met {', '.join(unknown[:5])}"
            warnings.warn(message, stacklevel=4)
        if task == "grounding" and self.bundle.task != "grounding":
            message = "this model was trained on class names only, and so ignores most of a description"
            warnings.warn(message, stacklevel=4)

    def encode(self, scan: Scan) -> EncodedScan:
        return self.encode_views(scan.id, pack_views([warp_frames(scan.frames, self.bundle.camera)]))

    def encode_images(self, pixels: WarpedViews) -> Encoding:
        """Do the part of the encoding that depends neither on poses nor on other views."""
        with self._precision.inference():
            return self.bundle.network.encode_images(pack_views([pixels]).to(self.device))

    def encode_views(self, name: str, views: Views, encoded_images: Encoding | None = None) -> EncodedScan:
        views = views.to(self.device)
        with self._precision.inference():
            return EncodedScan(name, views, self.bundle.network.encode_scene(views, encoded_images))

    def detect_raw(self, scan: EncodedScan, classes: Sequence[str], benchmark: bool = True) -> Objects:
        found, labels = [], list[str]()
        for part in self.encoder.split(classes):
            prompts, text = self._encode_classes(tuple(part))
            found.append(pairs := best_pairs(self._decode(scan, prompts, text), prompts))
            labels += [part[phrase] for phrase in pairs.phrases.tolist()]
        boxes = self._sized(torch.cat([pairs.boxes for pairs in found]), benchmark)
        scores = torch.cat([pairs.scores for pairs in found]).cpu().numpy()
        best = np.argsort(-scores, kind="stable")[:KEPT_PAIRS]
        return Objects(boxes[best], [labels[number] for number in best], scores[best])

    def ground_raw(
        self, scan: EncodedScan, descriptions: Sequence[Description], benchmark: bool = True
    ) -> list[Answer]:
        size, answers = self._batch_size(scan.views), []
        for start in range(0, len(descriptions), size):
            batch = descriptions[start : start + size]
            # A submission must answer even an empty description.
            texts = [item.text if self.encoder.has_words(item.text) else "object" for item in batch]
            prompts = self.encoder.encode([[text] for text in texts])
            named = np.zeros(prompts.ids.shape, bool)
            for row, words, item in zip(named, texts, batch, strict=True):
                spans = [span for spans in target_spans(item) for span in spans]
                row[1:][self.encoder.covered(words, spans)] = True  # [CLS] comes first.
            prompts, text = self._encode_text(prompts)
            found = best_queries(self._decode(scan, prompts, text), prompts, torch.from_numpy(named).to(self.device))
            for item, boxes, scores in zip(
                batch, self._sized(found[0], benchmark), found[1].cpu().numpy(), strict=True
            ):
                answers.append(Answer(scan.id, item.number, item.text, boxes, scores))
        return answers

    @contextmanager
    def progress(self, views: Sequence[int], prompts: int) -> Iterator[None]:
        """The bar follows the network's layers, because on a CPU one room can take a minute."""
        hooked = [self.bundle.network.progress_hooks(count, prompts) for count in views]
        total, form = sum(rows for _, rows in hooked), "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
        with tqdm(desc=f"Predicting ({self.title})", total=total, bar_format=form) as bar, ExitStack() as hooks:

            def count(module: object, inputs: object, tokens: Tensor) -> None:
                bar.total = max(bar.total or 0, bar.n + len(tokens))  # A long class list is asked in several parts.
                bar.update(len(tokens))

            for module in hooked[0][0]:
                hooks.enter_context(module.register_forward_hook(count))
            yield

    def _sized(self, boxes: Tensor, benchmark: bool) -> np.ndarray:
        """Boxes have their true sizes, except in the benchmark's output of the authors' weights."""
        return (with_released_sizes(boxes) if benchmark and self.bundle.released else boxes).cpu().numpy()

    def _batch_size(self, views: Views) -> int:
        """Return how many descriptions to ask at once."""
        network, kind = self.bundle.network, self.device.type
        if not network.late_fusion:
            return max(_BATCH_TOKENS[kind] // (len(views.images) * views.tokens), 1)
        queries = network.config.seeds.count or network.config.decoder.anchors * len(views.images)
        return max(_BATCH_QUERIES[kind] // queries, 1)

    def _encode_text(self, prompts: Prompts) -> tuple[Prompts, Tensor]:
        prompts = prompts.to(self.device)
        with self._precision.inference():
            return prompts, self.bundle.network.encode_text(prompts)

    def _encode_classes(self, classes: tuple[str, ...]) -> tuple[Prompts, Tensor]:
        """Callers ask every scan for the same classes, so the last few lists are cached."""
        if classes not in self._class_lists:
            self._class_lists[classes] = self._encode_text(self.encoder.encode([classes]))
        if len(self._class_lists) > _CACHED_CLASS_LISTS:
            del self._class_lists[next(iter(self._class_lists))]
        return self._class_lists[classes]

    def _decode(self, scan: EncodedScan, prompts: Prompts, text: Tensor) -> Predictions:
        times = 1 if self.bundle.network.late_fusion else len(text)
        features, views = scan.features.repeated(times), scan.views.repeated(times)
        with self._precision.inference():
            predictions = self.bundle.network.decode(features, views, text, prompts)
        if not (predictions.boxes[-1].isfinite().all() and predictions.token_logits[-1].isfinite().all()):
            raise Bip3dError(f"the model's predictions for {scan.id} are not finite")
        return predictions


def on_device(
    bundle: ModelBundle, device: str = "auto", allow_missing_depth: bool = False, precision: str = "auto"
) -> Detector:
    """Move the network to the named device, and run it in the named precision."""
    place = pick_device(device)
    bundle.network.to(place).eval()
    return Detector(bundle, pick_dtype(precision, place, bundle.network), allow_missing_depth)

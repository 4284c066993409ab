"""A trained network as a detector, whatever runs it: this tokenises prompts, and turns predictions into boxes."""

import warnings
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from bip3d.data.prompts import PromptEncoder, Tokens, target_spans, unknown_words
from bip3d.data.transforms import WarpedViews
from bip3d.errors import Bip3dError, require
from bip3d.evaluation.results import KEPT_PAIRS, Answer, Objects
from bip3d.inference.base import BaseDetector, has_depth
from bip3d.inference.limits import DETECTION_THRESHOLD, GROUNDING_THRESHOLD
from bip3d.inference.postprocess import Decoded, best_pairs, best_queries, with_released_sizes
from bip3d.weights.description import ModelDescription
from data_shards.geometry.frames import STORED_FOCAL, shrunk, upright
from data_shards.scan import Description, Frame

_CACHED_CLASS_LISTS = 8


class NetworkDetector(BaseDetector):
    """An encoded scan may be any object with the scan's `id`."""

    def __init__(self, description: ModelDescription, tokenizer: Tokenizer, allow_missing_depth: bool) -> None:
        self.config, self.camera, self.allow_missing_depth = description.model, description.camera, allow_missing_depth
        self.classes, self.eval_views, self.released = (
            description.classes,
            description.eval_views,
            description.released,
        )
        self.thresholds = {"detection": DETECTION_THRESHOLD, "grounding": GROUNDING_THRESHOLD}
        self.name, self.task, self.new_classes = "a BIP3D model", description.task, description.new_classes
        self.encoder = PromptEncoder(tokenizer, self.config.text.positions)
        self._class_lists: dict[tuple[str, ...], tuple[Tokens, Any]] = {}

    @abstractmethod
    def encode_images(self, pixels: WarpedViews) -> Any:
        """Do the part of the encoding that depends neither on poses nor on other views."""

    @abstractmethod
    def encode_kept(self, name: str, pixels: WarpedViews, encoded_images: Sequence[Any]) -> Any:
        """Encode a scan whose views have each been through `encode_images`."""

    @abstractmethod
    def encode_text(self, tokens: Tokens) -> Any: ...

    @abstractmethod
    def decode(self, scan: Any, text: Any) -> Decoded: ...

    def _batch_size(self, scan: Any) -> int:
        """Return how many descriptions to ask at once."""
        return 1

    def network(self, purpose: str) -> "NetworkDetector":
        return self

    def prepare(self, frame: Frame) -> Frame:
        """Shrink the frame as shards do, so that a large photograph does not alias, unless the model sees finer."""
        focal = self.camera.focal
        return upright(frame if focal and max(focal) > STORED_FOCAL else shrunk(frame))

    def require_depth(self, frames: Sequence[Frame], name: str) -> None:
        require(
            any(map(has_depth, frames)) or not self.config.use_depth or self.allow_missing_depth,
            f"{name} has no depth, but this model was trained on RGB-D and would misplace its boxes. Use one "
            "trained with model.use_depth=false, or insist with `allow_missing_depth=True`",
        )

    def check_prompt(self, phrases: Sequence[str], task: str) -> None:
        self.encoder.split(phrases)  # This refuses a phrase that has no tokens, or too many.
        if unknown := unknown_words(self.encoder.tokenizer, phrases):
            message = f"this model's vocabulary lacks some words: it never met {', '.join(unknown[:5])}"
            warnings.warn(message, stacklevel=4)
        if task == "grounding" and self.task != "grounding":
            message = "this model was trained on class names only, and so ignores most of a description"
            warnings.warn(message, stacklevel=4)

    def detect_raw(self, scan: Any, classes: Sequence[str], benchmark: bool = True) -> Objects:
        found, labels = [], list[str]()
        for part in self.encoder.split(classes):
            tokens, text = self._encode_classes(tuple(part))
            found.append(pairs := best_pairs(self._finite(scan, text), tokens))
            labels += [part[phrase] for phrase in pairs.phrases.tolist()]
        boxes = self._sized(np.concatenate([pairs.boxes for pairs in found]), benchmark)
        scores = np.concatenate([pairs.scores for pairs in found])
        best = np.argsort(-scores, kind="stable")[:KEPT_PAIRS]
        return Objects(boxes[best], [labels[number] for number in best], scores[best])

    def ground_raw(self, scan: Any, descriptions: Sequence[Description], benchmark: bool = True) -> list[Answer]:
        size, answers = self._batch_size(scan), []
        for start in range(0, len(descriptions), size):
            batch = descriptions[start : start + size]
            # A submission must answer even an empty description.
            texts = [item.text if self.encoder.has_words(item.text) else "object" for item in batch]
            tokens = self.encoder.tokenise([[text] for text in texts])
            decoded = self._finite(scan, self.encode_text(tokens))
            for row, (words, item) in enumerate(zip(texts, batch, strict=True)):
                spans, named = (
                    [span for spans in target_spans(item) for span in spans],
                    np.zeros_like(tokens.is_word[0]),
                )
                named[1:][self.encoder.covered(words, spans)] = True  # [CLS] comes first.
                boxes, scores = best_queries(decoded, tokens, named, row)
                answers.append(Answer(scan.id, item.number, item.text, self._sized(boxes, benchmark), scores))
        return answers

    def _sized(self, boxes: np.ndarray, benchmark: bool) -> np.ndarray:
        """Boxes have their true sizes, except in the benchmark's output of the authors' weights."""
        return with_released_sizes(boxes) if benchmark and self.released else boxes

    def _encode_classes(self, classes: tuple[str, ...]) -> tuple[Tokens, Any]:
        """Callers ask every scan for the same classes, so the last few lists are cached."""
        if classes not in self._class_lists:
            self._class_lists[classes] = (tokens := self.encoder.tokenise([classes])), self.encode_text(tokens)
        if len(self._class_lists) > _CACHED_CLASS_LISTS:
            del self._class_lists[next(iter(self._class_lists))]
        return self._class_lists[classes]

    def _finite(self, scan: Any, text: Any) -> Decoded:
        decoded = self.decode(scan, text)
        if not (np.isfinite(decoded.boxes).all() and np.isfinite(decoded.probabilities).all()):
            raise Bip3dError(f"the model's predictions for {scan.id} are not finite")
        return decoded

"""The zero-shot detectors of transformers behind one interface: encode an image, then ask it for classes.

Scores are on OWL-ViT's scale, where a good box may have only 0.1. The other families' usual threshold is 0.3, so
their probabilities are squared. Only OWL has a separate image encoder to run in a lower precision; the other families
always run in float32.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from bip3d.errors import Bip3dError
from bip3d.lifting.precision import set_precision
from bip3d.lifting.vocabulary import BACKGROUND_CLASSES
from data_shards.classes import canonical

_TEMPLATES = ("{}", "a {}", "a photo of a {}")
_TEXT_BATCH = 256  # prompts


class Network(Protocol):
    def encode_image(self, image: np.ndarray) -> Any:
        """Do all of the work on a (height, width, 3) image that the classes play no part in."""

    def encode_text(self, classes: Sequence[str]) -> Any:
        """Likewise for the classes."""

    def decode(self, image: np.ndarray, features: Any, text: Any) -> tuple[Tensor, Tensor]:
        """Return (n, 4) boxes, as centre and size in pixels, and their (n, classes + background classes) scores."""


class Owl:
    """OWL-ViT and OWLv2, which compare each box's embedding with those of the classes."""

    def __init__(self, model: Any, processor: Any, precision: str) -> None:
        self._model, self._processor = model, processor
        self._towers = getattr(model, model.config.model_type)
        vision = self._towers.vision_model
        # The heads stay in float32, which boxes need to be exact.
        set_precision(vision, vision.encoder.layers, model.device, precision)
        model.layer_norm.to(vision.post_layernorm.weight.dtype)

    def encode_image(self, image: np.ndarray) -> tuple[Tensor, Tensor]:
        pixels = self._processor.image_processor(image, **_IMAGE_OPTIONS)["pixel_values"]
        grid = self._model.image_embedder(pixels.to(self._model.device))[0]
        boxes = self._model.box_predictor(grid.flatten(1, 2).float(), grid)[0].cpu()
        height, width = image.shape[:2]
        if self._model.config.model_type == "owlv2":  # It pads the image to a square, where OWL-ViT stretches it.
            height = width = max(height, width)
        return boxes * torch.tensor([width, height] * 2), grid.flatten(1, 2).cpu()

    def encode_text(self, classes: Sequence[str]) -> Tensor:
        asked = set(map(canonical, classes))
        return torch.cat([self._embed(classes), self._background[[name not in asked for name in BACKGROUND_CLASSES]]])

    def decode(self, image: np.ndarray, features: tuple[Tensor, Tensor], text: Tensor) -> tuple[Tensor, Tensor]:
        boxes, tokens = features
        return boxes, self._model.class_predictor(tokens.to(text.device).float(), text[None])[0][0].sigmoid()

    @cached_property
    def _background(self) -> Tensor:
        return self._embed(BACKGROUND_CLASSES)

    def _embed(self, classes: Sequence[str]) -> Tensor:
        """Return each class's mean embedding over the templates."""
        total = torch.zeros(len(classes), self._model.config.projection_dim, device=self._model.device)
        for template in _TEMPLATES:
            for start in range(0, len(classes), _TEXT_BATCH):
                names = classes[start : start + _TEXT_BATCH]
                prompts = [template.format(_spoken(name)) for name in names]
                tokens = self._processor.tokenizer(prompts, padding=True, return_tensors="pt", verbose=False)
                lengths = tokens["attention_mask"].sum(1)
                if lengths.max() > self._model.config.text_config.max_position_embeddings:
                    raise _too_long(names[lengths.argmax()])
                found = self._towers.get_text_features(**tokens.to(total.device)).pooler_output
                total[start : start + _TEXT_BATCH] += normalize(found.float(), dim=-1)
        return total


class GroundingDino:
    """Grounding DINO and MM Grounding DINO. They mix image and text early, so each caption runs the whole network."""

    def __init__(self, model: Any, processor: Any, precision: str) -> None:
        self._model, self._processor = model, processor

    def encode_image(self, image: np.ndarray) -> None:
        return None

    def encode_text(self, classes: Sequence[str]) -> list[tuple[Tensor, Tensor]]:
        """Return as few captions as hold the classes: their token ids, and a (classes, tokens) mask of each class."""
        tokenizer, longest = self._processor.tokenizer, self._model.config.max_text_len
        phrases = tokenizer([f"{_spoken(name).replace('.', ' ')}." for name in classes], add_special_tokens=False)
        captions: list[list[tuple[int, int]]] = [[]]  # a token id, and the class that it names or -1
        for number, (*words, stop) in enumerate(phrases["input_ids"]):
            if len(words) + 3 > longest:
                raise _too_long(classes[number])
            if len(captions[-1]) + len(words) + 3 > longest:
                captions.append([])
            captions[-1] += [*((word, number) for word in words), (stop, -1)]
        rows = (torch.tensor([(tokenizer.cls_token_id, -1), *row, (tokenizer.sep_token_id, -1)]).T for row in captions)
        return [(ids, owners == torch.arange(len(classes))[:, None]) for ids, owners in rows]

    def decode(self, image: np.ndarray, features: None, text: list[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
        pixels = self._processor.image_processor(image, **_IMAGE_OPTIONS).to(self._model.device)
        boxes, scores = [], []
        for ids, named in text:
            found = self._model(**pixels, input_ids=ids[None].to(self._model.device))
            boxes.append(found.pred_boxes[0].cpu())
            scores.append(found.logits[0, :, : len(ids)].sigmoid().cpu() @ normalize(named.float(), p=1).T)
        return torch.cat(boxes) * torch.tensor(image.shape[1::-1] * 2), torch.cat(scores) ** 2


class OmDetTurbo:
    """Its decoder depends on the classes, so the whole network runs for each list of them."""

    def __init__(self, model: Any, processor: Any, precision: str) -> None:
        self._model, self._processor = model, processor

    def encode_image(self, image: np.ndarray) -> None:
        return None

    def encode_text(self, classes: Sequence[str]) -> list[str]:
        return list(map(_spoken, classes))

    def decode(self, image: np.ndarray, features: None, text: list[str]) -> tuple[Tensor, Tensor]:
        found = self._model(**self._processor(images=image, text=text, **_IMAGE_OPTIONS).to(self._model.device))
        boxes = found.decoder_coord_logits[0].cpu() * torch.tensor(image.shape[1::-1] * 2)
        return boxes, found.decoder_class_logits[0].sigmoid() ** 2


_IMAGE_OPTIONS = {"return_tensors": "pt", "input_data_format": "channels_last"}
NETWORKS: dict[str, Callable[[Any, Any, str], Network]] = {
    "owlvit": Owl,
    "owlv2": Owl,
    "grounding-dino": GroundingDino,
    "mm-grounding-dino": GroundingDino,
    "omdet-turbo": OmDetTurbo,
}


def _spoken(name: str) -> str:
    """Datasets write "night_stand" for what a text encoder knows as "night stand"."""
    return canonical(name.replace("_", " "))


def _too_long(name: str) -> Bip3dError:
    return Bip3dError(f"the class name {name[:60]!r} is too long for the 2D detector: name it in a few words")

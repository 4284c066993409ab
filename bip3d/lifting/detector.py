"""An open-vocabulary 2D detector from transformers, which encodes an image once and is then asked for any classes."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForZeroShotObjectDetection, AutoProcessor

from bip3d.errors import Bip3dError
from bip3d.lifting import DEFAULT_DETECTOR
from bip3d.lifting.networks import NETWORKS
from bip3d.lifting.structures import Boxes2D
from bip3d.weights.hub import fetching, is_hub_name

_KEPT = 150  # boxes of a view


class Detector2D:
    """`name` is a Hugging Face name or a folder."""

    def __init__(self, name: str, device: torch.device, precision: str = "auto") -> None:
        self.name = name
        model, processor = _load(name)
        network = NETWORKS[model.config.model_type]
        self._network = network(model.to(device).eval(), processor, precision)
        self._last_text: tuple[tuple[str, ...], Any] = (), None

    @torch.inference_mode()
    def encode_image(self, image: np.ndarray) -> Any:
        """Do all the work on an upright (height, width, 3) RGB image that the classes play no part in."""
        return self._network.encode_image(image)

    @torch.inference_mode()
    def encode_classes(self, classes: Sequence[str]) -> Any:
        """Every view is asked for the same classes, so the last list is cached."""
        if self._last_text[0] != tuple(classes):
            self._last_text = tuple(classes), self._network.encode_text(classes)
        return self._last_text[1]

    @torch.inference_mode()
    def detect(self, image: np.ndarray, features: Any, classes: Sequence[str]) -> Boxes2D:
        """Return the image's best boxes, given its encoded `features`."""
        boxes, scores = self._network.decode(image, features, self.encode_classes(classes))
        if not (boxes.isfinite().all() and scores.isfinite().all()):
            raise Bip3dError(f"the predictions of the 2D detector {self.name} are not finite")
        best = scores[:, : len(classes)].amax(1).argsort(descending=True, stable=True)[:_KEPT]
        centres, sizes = np.hsplit(boxes[best.cpu()].numpy(), 2)
        corners = np.hstack([centres - sizes / 2, centres + sizes / 2]) - 0.5  # Pixel centres are whole numbers.
        return Boxes2D(corners, scores[best].cpu().numpy())


def _load(name: str) -> tuple[Any, Any]:
    """Return the model, in float32, and its processor."""
    folder = Path(name).expanduser()
    is_folder = folder.is_dir()
    if not (is_folder or name == DEFAULT_DETECTOR or is_hub_name(name)):  # A local folder may share its owner's name.
        raise Bip3dError(f"the 2D detector {name} is neither a folder nor a Hugging Face name like {DEFAULT_DETECTOR}")
    if not is_folder:
        with suppress(Exception):  # A copy in the cache starts sooner, and on a robot with no network too.
            return _from_pretrained(name, local_files_only=True)
    advice = (
        f". Check the name and the connection, or run `hf download {name} --local-dir FOLDER` on a machine that "
        "reaches huggingface.co, and give that folder as `detector=`"
    )
    with fetching(name, "" if is_folder else advice, kind="2D detector"):
        return _from_pretrained(str(folder) if is_folder else name, local_files_only=False)


def _from_pretrained(source: str, local_files_only: bool) -> tuple[Any, Any]:
    options = {"local_files_only": local_files_only, "trust_remote_code": False}
    config = AutoConfig.from_pretrained(source, **options)
    if config.model_type not in NETWORKS:
        raise Bip3dError(f"{source} is a {config.model_type} model, not a zero-shot detector: {', '.join(NETWORKS)}")
    processor = AutoProcessor.from_pretrained(source, **options)
    model, report = AutoModelForZeroShotObjectDetection.from_pretrained(
        source, config=config, dtype=torch.float32, output_loading_info=True, **options
    )
    if missing := sorted(report["missing_keys"]):
        raise Bip3dError(f"the 2D detector {source} lacks {len(missing)} of its weights, such as {missing[0]}")
    return model, processor

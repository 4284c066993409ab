"""The interface through which training, inference and the model folder use any network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from bip3d.models.config import ModelConfig
from bip3d.models.structures import Encoding, NoisyQueries, Predictions, Prompts, Views


class Network(nn.Module, ABC):
    """Training calls `forward`. Inference calls the four methods after it, to encode a scan once and ask it many times.

    `decode(encode_scene(views), views, encode_text(prompts), prompts)` gives the same result as `forward`.
    """

    BACKBONES: ClassVar[dict[str, tuple[str, ...]]]  # for "image" and "text", the name prefixes of pretrained weights
    GROWING: ClassVar[tuple[str, ...]]  # the embedding tables that gain rows when fine-tuning adds words or classes

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config

    @abstractmethod
    def forward(self, views: Views, prompts: Prompts, noisy: NoisyQueries | None = None) -> Predictions:
        """Predict boxes and token scores. `noisy` holds the denoising queries, which only training gives."""

    def encode_images(self, views: Views) -> Any:
        """Return an `Encoding` of each view alone, which depends neither on its pose nor on the text."""
        return Encoding()

    @abstractmethod
    def encode_scene(self, views: Views, seen: Any = None) -> Any:
        """Return an `Encoding` of all that does not depend on the text. `seen` is a kept result of `encode_images`."""

    @abstractmethod
    def encode_text(self, prompts: Prompts) -> Tensor:
        """Return the (scans, tokens, width) text features, which do not depend on the views."""

    @abstractmethod
    def decode(
        self, features: Any, views: Views, text: Tensor, prompts: Prompts, noisy: NoisyQueries | None = None
    ) -> Predictions:
        """Predict from the results of `encode_scene` and `encode_text`."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def late_fusion(self) -> bool:
        """Whether the text first meets the images in the decoder, so that several prompts can share one scan."""
        return False

    @abstractmethod
    def progress_hooks(self, views: int, questions: int) -> tuple[list[nn.Module], int]:
        """Return the modules that a progress bar should watch, and the rows that they output in all for one scan."""

    @abstractmethod
    def recompute_activations(self) -> None:
        """Turn on activation checkpointing for every layer that processes all image tokens."""

    @abstractmethod
    def recompute_cheaply(self, device_type: str) -> None:
        """Turn on activation checkpointing only for the layers that hold much memory and are cheap to run again."""

    @abstractmethod
    def compile_blocks(self, backend: Any = "inductor") -> None:
        """Compile the layers that process all image tokens, once for any number of views and any prompt."""

    def suits_graphs(self, recomputes_activations: bool) -> bool:
        """Whether `forward` can be replayed as a CUDA graph; see bip3d/models/graphs.py."""
        return False

    @abstractmethod
    def check_kernels(self, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        """Raise an error if a kernel that the network uses in this precision disagrees with its PyTorch definition."""


def recompute(modules: Iterable[nn.Module], random: bool = True) -> None:
    """Make each module keep only its inputs, and compute its activations again in the backward pass.

    Say if the modules draw no `random` numbers, because a CUDA graph cannot save and restore the generator.
    """
    for module in modules:
        again = partial(checkpoint, module.forward, use_reentrant=False, preserve_rng_state=random)
        module.forward = again  # type: ignore[method-assign]

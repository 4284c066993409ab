"""What the trainer, the detector and the model folder ask of any network."""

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
    BACKBONES: ClassVar[dict[str, tuple[str, ...]]]  # image and text: how the names of their pretrained parts begin
    GROWING: ClassVar[tuple[str, ...]]  # tables to which new words or classes add rows

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, views: Views, prompts: Prompts, noisy: NoisyQueries | None = None) -> Predictions:
        text = self.encode_text(prompts)  # First, so that its large gradients come last, when the activations are gone.
        return self.decode(self.encode_scene(views), views, text, prompts, noisy)

    @property
    def late_fusion(self) -> bool:
        """Whether `decode` takes several prompts for each scan."""
        return False

    def encode_images(self, views: Views) -> Any:
        """Return an `Encoding` of each view alone, which depends neither on its pose nor on the text."""
        return Encoding()

    @abstractmethod
    def encode_scene(self, views: Views, seen: Any = None) -> Any:
        """Return an `Encoding`: all that does not depend on the text. `seen` spares the work of `encode_images`."""

    @abstractmethod
    def encode_text(self, prompts: Prompts) -> Tensor:
        """Return (scans, tokens, width), which does not depend on the views."""

    @abstractmethod
    def decode(
        self, features: Any, views: Views, text: Tensor, prompts: Prompts, noisy: NoisyQueries | None = None
    ) -> Predictions: ...

    @abstractmethod
    def progress_hooks(self, views: int, questions: int) -> tuple[list[nn.Module], int]:
        """For a progress bar: some modules, and the rows that they will return in all for one scan."""

    @abstractmethod
    def recompute_activations(self) -> None:
        """From now on, keep only the inputs of the layers that see every image token, and run them again backwards."""

    @abstractmethod
    def recompute_cheaply(self, device_type: str) -> None:
        """Likewise, for what holds the most memory for the least work."""

    @abstractmethod
    def compile_blocks(self, backend: Any = "inductor") -> None:
        """Compile the layers that see every image token, once for any number of views and any prompt."""

    @abstractmethod
    def check_kernels(self, device: torch.device) -> None:
        """Raise if a fused operator that it uses disagrees with its definition."""


def recompute(modules: Iterable[nn.Module]) -> None:
    for module in modules:
        module.forward = partial(checkpoint, module.forward, use_reentrant=False)  # type: ignore[method-assign]

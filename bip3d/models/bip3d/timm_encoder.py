"""Any of timm's models as the image backbone. One without a pyramid, such as a ViT, gets a simple feature pyramid."""

import inspect
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.errors import Bip3dError, require
from bip3d.models.bip3d.backbones import Neck, freeze, simple_pyramid
from bip3d.models.config import STRIDES, ImageEncoderConfig
from bip3d.models.layers.cpu import ViewCache

_ANY_SIZE = {"dynamic_img_size": True, "strict_img_size": False, "always_partition": True}  # for models that take them


class TimmEncoder(nn.Module):
    """A timm model, followed by a neck. BatchNorm's statistics stay fixed, so that views stay independent."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, config: ImageEncoderConfig, width: int) -> None:
        super().__init__()
        assert config.backbone is not None
        self.name, self.frozen, self._cache = config.backbone, config.frozen, ViewCache()
        self.trunk, self._outputs = timm_trunk(config.backbone, config.drop_path)
        self._patch = self._outputs[0]["reduction"] if len(self._outputs) == 1 else None  # pixels, of a plain ViT
        widths = [output["num_chs"] for output in self._outputs]
        self.projection = nn.Linear(widths[0], width) if self._patch else None
        self.neck = Neck([width] * 3 if self._patch else widths, width)
        # These are stored with the weights, because they belong to the pretraining and not to the architecture.
        self.register_buffer("mean", 255 * torch.tensor(self.trunk.pretrained_cfg["mean"]))
        self.register_buffer("deviation", 255 * torch.tensor(self.trunk.pretrained_cfg["std"]))
        if self.frozen:
            freeze(self.trunk)
        self.train()

    @property
    def blocks(self) -> list[nn.Module]:
        """The stages, or a ViT's blocks, that have weights to train."""
        modules, names = dict(self.trunk.named_modules()), [info["module"] for info in _stages(self.trunk)]
        return [modules[name] for name in names if name in modules and list(modules[name].parameters())]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in self.trunk.modules():
            layer.training = mode and not self.frozen and not isinstance(layer, nn.modules.batchnorm._BatchNorm)
        return self

    def forward(self, images: Tensor) -> Tensor:
        """(views, height, width, 3) RGB in 0–255 → (views, tokens, width)."""
        if self.projection is None:
            return self.neck(self._maps(images))
        patches = self._cache.apply(self._patches, images) if self.training and self.frozen else self._patches(images)
        return self.neck(simple_pyramid(self.projection(patches)))

    def check_size(self, height: int, width: int) -> None:
        """Refuse a backbone that cannot take images of this size, or whose maps would not line up with them."""
        refusal = f"model.image.backbone={self.name} cannot take images of {width}×{height} pixels"
        try:
            with torch.no_grad(), torch.random.fork_rng([]):
                sizes = [tuple(level.shape[2:]) for level in self._maps(torch.zeros(1, height, width, 3))]
        except (AssertionError, RuntimeError, ValueError) as error:
            raise Bip3dError(f"{refusal}: {error}") from error
        wanted = [(height // stride, width // stride) for stride in (STRIDES[1:2] if self._patch else STRIDES[:3])]
        require(sizes == wanted, f"{refusal}: its maps are {sizes}, and not {wanted}")

    def _patches(self, images: Tensor) -> Tensor:
        return self._maps(images)[0].permute(0, 2, 3, 1)

    def _maps(self, images: Tensor) -> Sequence[Tensor]:
        pixels = ((images - self.mean) / self.deviation).permute(0, 3, 1, 2)
        if self._patch not in (None, STRIDES[1]):  # Resized, a patch is a cell of the second level.
            pixels = F.interpolate(pixels, [n // STRIDES[1] * self._patch for n in pixels.shape[2:]], mode="bilinear")
        return self.trunk(pixels)


def timm_trunk(name: str, drop_path: float = 0.0, pretrained: bool = False) -> tuple[Any, list[dict[str, Any]]]:
    """Return the model, cut down to the layers that make its feature maps, and timm's descriptions of those maps."""
    import timm  # It takes seconds to import, and only this backbone needs it.

    # Names with a prefix, such as "hf-hub:", are refused, because a stranger's model folder must not cause a download.
    known = re.fullmatch(r"[\w.-]+", name) is not None and timm.is_model(name)
    require(known, f"{name} is not the name of a timm model; timm.list_models(pretrained=True) lists them")
    try:
        with torch.device("meta"):
            accepted = inspect.signature(type(timm.create_model(name))).parameters
    except RuntimeError as error:
        raise Bip3dError(f"timm cannot build {name}: {error}") from error
    options = {key: value for key, value in (_ANY_SIZE | {"drop_path_rate": drop_path}).items() if key in accepted}
    trunk = timm.create_model(name, pretrained=pretrained, **options)
    require(
        hasattr(trunk, "forward_intermediates"), f"{name} cannot be a backbone: timm does not expose its feature maps"
    )

    stages = _stages(trunk)
    last = {info["reduction"]: number for number, info in enumerate(stages)}  # the last stage of each stride
    is_plain = len(last) == 1
    require(
        is_plain or last.keys() >= set(STRIDES[:3]),
        f"{name} cannot be a backbone: it needs maps with strides of 8, 16 and 32 pixels, and has {sorted(last)}",
    )
    chosen = [len(stages) - 1] if is_plain else [last[stride] for stride in STRIDES[:3]]
    trunk.prune_intermediate_layers(chosen, prune_norm=not is_plain)
    # ZeRO-3 gathers a module's own parameters only when the module itself is called.
    trunk.forward = partial(trunk.forward_intermediates, indices=chosen, norm=is_plain, intermediates_only=True)
    return trunk, [stages[number] for number in chosen]


def _stages(trunk: Any) -> list[dict[str, Any]]:
    return getattr(trunk.feature_info, "info", trunk.feature_info)

"""A thin ResNet on metric depth."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.models.config import DepthEncoderConfig
from bip3d.models.neck import Neck


class _FrozenNorm(nn.Module):
    """BatchNorm whose statistics never change, so that a view's features do not depend on its batch."""

    running_mean: Tensor
    running_var: Tensor

    def __init__(self, width: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.full((width,), gain)), nn.Parameter(torch.zeros(width))
        self.register_buffer("running_mean", torch.zeros(width))
        self.register_buffer("running_var", torch.ones(width))

    def forward(self, x: Tensor) -> Tensor:
        return F.batch_norm(x, self.running_mean, self.running_var, self.weight, self.bias)


def _convolution(inputs: int, width: int, size: int, stride: int) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, width, size, stride, padding=size // 2, bias=False)
    nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
    return layer


class _Block(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.stride = stride = width // inputs
        self.conv1, self.bn1 = _convolution(inputs, width, 3, stride), _FrozenNorm(width)
        self.conv2, self.bn2 = _convolution(width, width, 3, 1), _FrozenNorm(width, gain=0.0)
        shortcut = [_convolution(inputs, width, 1, 1), _FrozenNorm(width)] if stride > 1 else []
        self.downsample = nn.Sequential(*shortcut)

    def forward(self, x: Tensor) -> Tensor:
        # Sliced, not strided: in torch 2.14, the threaded CPU backward pass of a strided 1×1 convolution on fewer
        # than 16 channels-last channels corrupts the heap.
        shortcut = self.downsample(x[:, :, :: self.stride, :: self.stride])
        return F.relu(self.bn2(self.conv2(F.relu(self.bn1(self.conv1(x))))) + shortcut)


class DepthEncoder(nn.Module):
    def __init__(self, config: DepthEncoderConfig, width: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            _convolution(1, config.width, 7, 2), _FrozenNorm(config.width), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
        )
        widths = [config.width << stage for stage in range(4)]
        self.stages = nn.ModuleList(
            nn.Sequential(_Block(inputs, stage), *(_Block(stage, stage) for _ in range(blocks - 1)))
            for inputs, stage, blocks in zip([config.width, *widths], widths, config.blocks, strict=False)
        )
        self.neck = Neck(widths[1:], width)

    def forward(self, depth: Tensor) -> Tensor:
        """(views, height, width) in metres → (views, tokens, width)."""
        maps = [self.stem(depth[..., None].permute(0, 3, 1, 2))]  # Channels last: much faster at so few channels.
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return self.neck(maps[-3:])

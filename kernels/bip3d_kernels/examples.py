"""Random arguments with room-like geometry, for the start-up check, the tests and the benchmark."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

from bip3d_kernels.levels import LevelShapes
from bip3d_kernels.windows import shifted_windows

Arguments = dict[str, Any]

_CONSTANTS = ("anchors", "projections")  # the floating-point arguments that get no gradient
_ROUNDED = ("values", "offsets", "qkv", "padding", "x")  # the arguments that mixed precision gives in half precision


def norm_arguments(rows: int, width: int, seed: int = 0) -> Arguments:
    random = torch.Generator().manual_seed(seed)
    x, weight, bias = (torch.randn(*shape, generator=random) for shape in ((rows, width), (width,), (width,)))
    return {"x": 3 * x + 2, "weight": weight, "bias": bias, "epsilon": 1e-5}


def window_arguments(
    views: int, shape: tuple[int, int], heads: int, channels: int, size: int, shift: int, seed: int = 0
) -> Arguments:
    """`shape` is the map's height and width, and `size` is a window's."""
    random = torch.Generator().manual_seed(seed)
    return {
        "qkv": torch.randn(views, shape[0] * shape[1], 3, heads, channels, generator=random),
        "padding": torch.randn(3, heads, channels, generator=random),
        "bias": torch.randn(heads, size**2, size**2, generator=random),
        **shifted_windows(*shape, size, shift, torch.device("cpu"))._asdict(),
    }


def deformable_arguments(
    views: int, shapes: LevelShapes, heads: int, channels: int, points: int, seed: int = 0
) -> Arguments:
    """Every token is a query, and samples a few cells around itself."""
    random = torch.Generator().manual_seed(seed)
    grids = (torch.cartesian_prod((torch.arange(h) + 0.5) / h, (torch.arange(w) + 0.5) / w) for h, w in shapes)
    anchors = torch.cat(list(grids)).flip(-1)
    samples = (views, len(anchors), heads, len(shapes), points)
    # No sample falls on a cell's centre, even in half precision, because the gradient jumps there.
    offsets = ((32 * torch.randn(*samples, 2, generator=random)).floor().clamp(-120, 120) + 0.5) / 16
    return {
        "values": torch.randn(*samples[:3], channels, generator=random),
        "anchors": anchors,
        "offsets": offsets,
        "weights": torch.rand(samples, generator=random) / points,
        "shapes": shapes,
    }


def aggregation_arguments(
    view_counts: Sequence[int],
    shapes: LevelShapes,
    queries: int,
    groups: int,
    channels: int,
    points: int,
    bins: int,
    seed: int = 0,
) -> Arguments:
    """Place level cameras in a 6 m room, so that most points are behind a camera or beside its view.

    With 0 `bins`, the arguments are those of plain aggregation.
    """
    random = torch.Generator().manual_seed(seed)
    views, scans, tokens = sum(view_counts), len(view_counts), sum(h * w for h, w in shapes)
    heading = 2 * torch.pi * torch.rand(views, generator=random)
    cos, sin, zero = heading.cos(), heading.sin(), torch.zeros(views)
    rotation = torch.stack([sin, -cos, zero, zero, zero, zero - 1, cos, sin, zero], -1).view(views, 3, 3)
    position = torch.randn(views, 3, 1, generator=random) * torch.tensor([[1.0], [1.0], [0.2]])
    intrinsics = torch.tensor([[0.85, 0, 0.5], [0, 1.05, 0.5], [0, 0, 1]])
    centres = (torch.rand(scans, queries, 1, 3, generator=random) - 0.5) * torch.tensor([6.0, 6.0, 2.0])
    return {
        "values": torch.randn(views, tokens, groups, channels, generator=random),
        "depth_probs": torch.rand(views, tokens, bins, generator=random) if bins else None,
        "points": centres + 0.3 * torch.randn(scans, queries, points, 3, generator=random),
        "projections": intrinsics @ torch.cat([rotation, -rotation @ position], -1),
        "query_logits": torch.randn(scans, queries, len(shapes), points, groups, generator=random),
        "view_logits": torch.randn(views, len(shapes), points, groups, generator=random),
        "view_starts": torch.tensor(list(accumulate(view_counts, initial=0))),
        "shapes": shapes,
        "depth_range": (1.0, 4.0),
    }


def floating(arguments: Arguments) -> dict[str, Tensor]:
    return {name: x for name, x in arguments.items() if isinstance(x, Tensor) and x.is_floating_point()}


def rounded(arguments: Arguments, dtype: torch.dtype) -> Arguments:
    return arguments | {name: arguments[name].to(dtype) for name in _ROUNDED if name in arguments}


def to_device(arguments: Arguments, device: torch.device | str) -> Arguments:
    return {name: value.to(device) if isinstance(value, Tensor) else value for name, value in arguments.items()}


def output_and_gradients(operator: Callable[..., Tensor], arguments: Arguments) -> dict[str, Tensor]:
    """Run forward and backward, under an upstream gradient that differs between channels and between queries."""
    names = [name for name in floating(arguments) if name not in _CONSTANTS]
    leaves = {name: arguments[name].detach().requires_grad_() for name in names}
    output = operator(**arguments | leaves)
    upstream = (torch.arange(output.numel(), device=output.device) % 7 - 3).view(output.shape).to(output.dtype) / 4
    gradients = torch.autograd.grad(output, list(leaves.values()), upstream)
    return {"output": output.detach(), **dict(zip(names, gradients, strict=True))}

"""The sampling operators as `torch.library` custom ops. Values keep their dtype, and the arithmetic is in float32."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import torch
from torch import Tensor

from bip3d_kernels import definitions, portable
from bip3d_kernels.levels import LevelShapes, level_table

_BACKENDS = {"cpu": "Numba", "cuda": "Triton"}


def backend_name(device: torch.device) -> str:
    """Name the kernels that run on `device`."""
    return _BACKENDS[device.type]


def deformable_attention(
    values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, shapes: LevelShapes
) -> Tensor:
    """The fused form of `definitions.deformable_attention`."""
    if torch.compiler.is_exporting():
        return definitions.deformable_attention(values, anchors, offsets, weights, shapes)
    views, _, heads, _ = values.shape
    samples = (views, len(anchors), heads, len(shapes), weights.shape[-1])
    expect_shapes(
        values=(values, (views, sum(h * w for h, w in shapes), heads, values.shape[-1])),
        anchors=(anchors, (len(anchors), 2)),
        offsets=(offsets, (*samples, 2)),
        weights=(weights, samples),
    )
    return call(_deformable, values, anchors.float(), offsets, weights, _flat(shapes))


def aggregate_views(
    values: Tensor,
    depth_probs: Tensor | None,
    points: Tensor,
    projections: Tensor,
    query_logits: Tensor,
    view_logits: Tensor,
    view_starts: Tensor,
    shapes: LevelShapes,
    depth_range: tuple[float, float],
) -> Tensor:
    """The fused form of `definitions.aggregate_views`."""
    if torch.compiler.is_exporting():
        tensors = values, depth_probs, points, projections, query_logits, view_logits
        return portable.aggregate_one_scan(*tensors, shapes, depth_range)
    views, tokens, groups = len(values), sum(h * w for h, w in shapes), values.shape[2]
    scans, queries, count, _ = points.shape
    if depth_probs is None:  # The kernels take zero bins to mean plain aggregation.
        depth_probs = points.new_empty(views, tokens, 0)
    expect_shapes(
        values=(values, (views, tokens, groups, values.shape[-1])),
        depth_probs=(depth_probs, (views, tokens, depth_probs.shape[-1])),
        points=(points, (scans, queries, count, 3)),
        projections=(projections, (views, 3, 4)),
        query_logits=(query_logits, (scans, queries, len(shapes), count, groups)),
        view_logits=(view_logits, (views, len(shapes), count, groups)),
        view_starts=(view_starts, (scans + 1,)),
    )
    floats = (tensor.float() for tensor in (depth_probs, points, projections, query_logits, view_logits))
    starts = view_starts.long().clamp(0, views)  # Clamping is safe, and a check would wait for the GPU.
    return call(_aggregate, values, *floats, starts, _flat(shapes), *depth_range)[0].to(values.dtype)


def call(operator: Any, first: Tensor, *rest: Any) -> Any:
    """Call a custom op. Inference on a CPU calls its function directly, as the dispatcher would import the compiler."""
    direct = first.is_cpu and not torch.is_grad_enabled() and not torch.compiler.is_compiling()
    return (operator._init_fn if direct else operator)(first, *rest)


def expect_shapes(**tensors: tuple[Tensor, tuple[int, ...]]) -> None:
    """Check each tensor's shape. The kernels do not check bounds, so a wrong shape must be refused here."""
    for name, (tensor, shape) in tensors.items():
        if tensor.shape != shape:
            raise ValueError(f"{name} has shape {tuple(tensor.shape)}; the other arguments call for {shape}")


def _flat(shapes: LevelShapes) -> list[int]:
    return [size for shape in shapes for size in shape]


def backend(operator: str, device: torch.device) -> Any:
    """Return an operator's module. It is imported on first use, because CPU builds of PyTorch come without Triton."""
    return import_module(f"bip3d_kernels.{device.type}.{operator}")


def _launch(operator: str, direction: str, tensors: Sequence[Tensor], shapes: list[int], *scalars: float) -> Any:
    """Call the `forward` or `backward` function of an operator, in the back end of the tensors' device."""
    device, contiguous = tensors[0].device, (tensor.contiguous() for tensor in tensors)
    return getattr(backend(operator, device), direction)(*contiguous, level_table(tuple(shapes), device), *scalars)


def fakes(*tensors: Tensor) -> list[Tensor]:
    """Return empty tensors of the same shapes, from which torch.compile learns the shapes of the gradients."""
    return [tensor.new_empty(tensor.shape) for tensor in tensors]


@torch.library.custom_op("bip3d::deformable_attention", mutates_args=(), device_types=tuple(_BACKENDS))
def _deformable(values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, shapes: list[int]) -> Tensor:
    return _launch("deformable", "forward", (values, anchors, offsets, weights), shapes)


@_deformable.register_fake
def _(values: Tensor, anchors: Tensor, offsets: Tensor, weights: Tensor, shapes: list[int]) -> Tensor:
    return values.new_empty(values.shape[0], anchors.shape[0], *values.shape[2:])


@torch.library.custom_op("bip3d::deformable_attention_backward", mutates_args=(), device_types=tuple(_BACKENDS))
def _deformable_backward(grad: Tensor, saved: list[Tensor], shapes: list[int]) -> list[Tensor]:
    return _launch("deformable", "backward", (grad, *saved), shapes)


@_deformable_backward.register_fake
def _(grad: Tensor, saved: list[Tensor], shapes: list[int]) -> list[Tensor]:
    values, _, offsets, weights = saved
    return fakes(values, offsets, weights)


def _save_deformable(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    *tensors, ctx.shapes = inputs
    ctx.save_for_backward(*tensors)


def _deformable_gradients(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    values, offsets, weights = _deformable_backward(grad, list(ctx.saved_tensors), ctx.shapes)
    return values, None, offsets, weights, None


_deformable.register_autograd(_deformable_gradients, setup_context=_save_deformable)


@torch.library.custom_op("bip3d::aggregate_views", mutates_args=(), device_types=tuple(_BACKENDS))
def _aggregate(
    values: Tensor,
    depth_probs: Tensor,
    points: Tensor,
    projections: Tensor,
    query_logits: Tensor,
    view_logits: Tensor,
    view_starts: Tensor,
    shapes: list[int],
    near: float,
    far: float,
) -> tuple[Tensor, Tensor]:
    """Return the float32 sums, and each softmax's log denominator, from which backward rebuilds the weights."""
    tensors = (values, depth_probs, points, projections, query_logits, view_logits, view_starts)
    return _launch("aggregation", "forward", tensors, shapes, near, (depth_probs.shape[-1] - 1) / (far - near))


@_aggregate.register_fake
def _(values: Tensor, depth_probs: Tensor, points: Tensor, *_: Any) -> tuple[Tensor, Tensor]:
    shape = (*points.shape[:2], *values.shape[2:])
    return points.new_empty(shape), points.new_empty(shape[:-1])


@torch.library.custom_op("bip3d::aggregate_views_backward", mutates_args=(), device_types=tuple(_BACKENDS))
def _aggregate_backward(grad: Tensor, saved: list[Tensor], shapes: list[int], near: float, far: float) -> list[Tensor]:
    output, log_total, values, depth_probs, *rest = saved
    # The softmax's backward pass subtracts this from every sample's own ⟨grad, value⟩.
    mean_dot = (grad * output).sum(-1)
    tensors = (grad, mean_dot, log_total, values, depth_probs, *rest)
    return _launch("aggregation", "backward", tensors, shapes, near, (depth_probs.shape[-1] - 1) / (far - near))


@_aggregate_backward.register_fake
def _(grad: Tensor, saved: list[Tensor], *_: Any) -> list[Tensor]:
    values, depth_probs, points, _projections, query_logits, view_logits = saved[2:8]
    return fakes(values, depth_probs, points, query_logits, view_logits)


def _save_aggregate(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.constants = inputs[7:]
    ctx.mark_non_differentiable(output[1])
    ctx.save_for_backward(*output, *inputs[:7])


def _aggregate_gradients(ctx: Any, grad: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
    values, probs, points, query, view = _aggregate_backward(grad, list(ctx.saved_tensors), *ctx.constants)
    return values, probs, points, None, query, view, None, None, None, None


_aggregate.register_autograd(_aggregate_gradients, setup_context=_save_aggregate)

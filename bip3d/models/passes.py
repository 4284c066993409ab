"""On a CPU, big inputs go through a layer a part at a time, which stays in cache and bounds memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

_PASS_TOKENS = 6000  # about one 512×512 view
_whole = ContextVar("whole", default=False)


@contextmanager
def all_at_once() -> Iterator[None]:
    """For ZeRO-3, which needs every rank to call each module equally often, whatever its number of views."""
    token = _whole.set(True)
    try:
        yield
    finally:
        _whole.reset(token)


def in_passes(function: Callable[..., Tensor], size: int, *tensors: Tensor) -> Tensor:
    """Apply `function` to `size` rows at a time.

    With gradients, each pass is run again in the backward pass. That costs a CPU no more than the fresh memory would.
    """
    rows = len(tensors[0])
    if not tensors[0].is_cpu or torch.compiler.is_compiling() or rows <= size or _whole.get():
        return function(*tensors)
    parts = zip(*(tensor.split(size) for tensor in tensors), strict=True)
    if torch.is_grad_enabled():
        return torch.cat([checkpoint(function, *part, use_reentrant=False) for part in parts])
    first = function(*next(parts))
    result = first.new_empty(rows, *first.shape[1:])
    result[:size] = first
    for place, part in zip(result.split(size)[1:], parts, strict=True):
        place.copy_(function(*part))
    return result


def by_views(function: Callable[..., Tensor], tokens_per_view: int, *tensors: Tensor) -> Tensor:
    """Apply a function that treats each view alone."""
    return in_passes(function, max(_PASS_TOKENS // tokens_per_view, 1), *tensors)

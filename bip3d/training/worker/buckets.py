"""Packs a network's parameters into a few large ones, which is what DeepSpeed then trains below ZeRO-3.

DeepSpeed runs Python for each parameter several times in a step. For our 1,200 parameters that is a large part of a
step on a GPU, and for a dozen buckets it is negligible.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch._utils import _flatten_dense_tensors

_ALIGNMENT = 4  # elements; kernels read a float32 tensor fastest if it starts at a multiple of 16 bytes
# ZeRO cuts the buckets into one slice for each worker, and each slice is a multiple of this. The optimiser then treats
# every weight with its vector code, which rounds alike on any number of workers.
_SLICE = 64


class Bucket(nn.Module):
    """One flat parameter, of which the `members` are views."""

    def __init__(self, members: Sequence[nn.Parameter], workers: int) -> None:
        super().__init__()
        self._members = list(members)
        gaps = [-member.numel() % _ALIGNMENT for member in members]
        gaps[-1] += -(sum(gaps) + sum(member.numel() for member in members)) % (_SLICE * workers)
        self._gaps, self._has_gap = [members[0].new_zeros(gap) for gap in gaps], [gap > 0 for gap in gaps]
        self.flat = nn.Parameter(self._pack([member.detach() for member in members]))
        self.link()

    def link(self) -> None:
        """Point the members into the flat parameter. Call this again after DeepSpeed has moved that."""
        start = 0
        for member, gap in zip(self._members, self._gaps, strict=True):
            member.data = self.flat.data[start : start + member.numel()].view(member.shape)
            start += member.numel() + len(gap)

    def forward(self) -> Tensor:
        """Return a zero whose backward pass moves the members' gradients into the flat parameter's."""
        return _Handover.apply(self.flat, self)

    def take_gradients(self) -> Tensor:
        gradients = [member.grad for member in self._members]
        for place, member in enumerate(self._members):
            member.grad = None
            if gradients[place] is None:
                gradients[place] = torch.zeros_like(member)
        return self._pack(gradients)

    def _pack(self, tensors: Sequence[Any]) -> Tensor:
        pieces: list[Tensor] = []
        for tensor, gap, has_gap in zip(tensors, self._gaps, self._has_gap, strict=True):
            pieces += (tensor, gap) if has_gap else (tensor,)
        return _flatten_dense_tensors(pieces)


class _Handover(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, flat: Tensor, bucket: Bucket) -> Tensor:
        ctx.bucket = bucket
        return flat.new_zeros(())

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return ctx.bucket.take_gradients(), None


def fill_buckets(parameters: Sequence[nn.Parameter], size: int, workers: int) -> list[Bucket]:
    """Return buckets of at most `size` elements. A larger parameter gets one of its own."""
    groups: list[list[nn.Parameter]] = []
    room = 0
    for parameter in parameters:
        if parameter.numel() > room:
            groups.append([])
            room = size
        groups[-1].append(parameter)
        room -= parameter.numel()
    return [Bucket(group, workers) for group in groups]

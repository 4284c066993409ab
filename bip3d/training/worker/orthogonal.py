"""`optimizer.orthogonal`: after AdamW has updated a weight matrix, the update is orthogonalised, as in Muon.

An update is dominated by a few directions. Giving all its directions the same length lets a small model learn in fewer
steps. Only AdamW keeps a state, so checkpoints are the same as without this.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist
from torch import Tensor, nn

_NARROWEST = 16  # rows or columns; narrower matrices embed or predict a few numbers that have meanings of their own
_ITERATIONS, _COEFFICIENTS = 5, (3.4445, -4.775, 2.0315)  # Muon's, for the Newton–Schulz iteration


class OrthogonalUpdates:
    """The matrices of `network` move by about `size` times their learning rate in each entry."""

    def __init__(self, network: nn.Module, optimizer: torch.optim.Optimizer, size: float) -> None:
        scales = {weight: group["lr_scale"] for group in optimizer.param_groups for weight in group["params"]}
        alike = defaultdict(list)  # Matrices of one shape are treated as one batch.
        for layer in network.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d) and layer.weight in scales:
                shape = layer.weight.flatten(1).shape
                if min(shape) >= _NARROWEST:
                    alike[shape, size * scales[layer.weight]].append(layer.weight)
        self._batches = [(size, weights) for (_, size), weights in alike.items()]

    @contextmanager
    def replacing(self, rate: float) -> Iterator[None]:
        """Wrap the optimiser's step. All ranks must do so together, because they divide the work."""
        before = [_stacked(weights) for _, weights in self._batches]
        yield
        counts = [old.numel() for old in before]
        updates = before[0].new_zeros(sum(counts))
        places = [part.view(old.shape) for part, old in zip(updates.split(counts), before, strict=True)]
        for number, ((size, weights), old, place) in enumerate(zip(self._batches, before, places, strict=True)):
            own = slice((number + dist.get_rank()) % dist.get_world_size(), None, dist.get_world_size())
            if weights[own]:
                place[own] = orthogonalised(_stacked(weights[own]) - old[own]) * (
                    size * rate * max(old.shape[1:]) ** 0.5
                )
        dist.all_reduce(updates)
        for (_, weights), old, place in zip(self._batches, before, places, strict=True):
            for weight, new in zip(weights, old + place, strict=True):
                weight.data.copy_(new.view(weight.shape))


def orthogonalised(matrices: Tensor) -> Tensor:
    """Move the singular values of (batch, rows, columns) matrices near 1, and keep their singular vectors."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    first, third, fifth = _COEFFICIENTS
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=third, alpha=fifth), x, beta=first)
    return x


def _stacked(weights: list[Tensor]) -> Tensor:
    return torch.stack([weight.detach().flatten(1) for weight in weights])

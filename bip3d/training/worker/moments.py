"""Reads and writes Adam's moments by parameter name, however ZeRO has divided them among the ranks.

Only rank 0 gives or gets the moments, but all ranks must call each method together.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
import torch.distributed as dist
import torch.nn.functional as F
from deepspeed import utils
from torch import Tensor

from bip3d.models.base import Network
from bip3d.training.checkpoints import MOMENTS


class Moments(ABC):
    def __init__(self, optimizer: torch.optim.Optimizer, held: Sequence[Tensor], device: torch.device) -> None:
        """Create the moments of the `held` tensors. AdamW would wait for its first step, but a resumed run cannot."""
        self._state, self._device = optimizer.state, device
        self._rank, self._workers = dist.get_rank(), dist.get_world_size()
        for tensor in held:
            self._state[tensor] = {"step": tensor.new_zeros(()), **{key: torch.zeros_like(tensor) for key in MOMENTS}}

    def gather(self) -> Iterator[tuple[str, dict[str, Tensor]]]:
        """Yield the first and then the second moments. They may be views, which the next step overwrites."""
        for key in MOMENTS:
            yield key, (state := self._gather(key))
            state.clear()

    def restore(self, moments: Mapping[str, Mapping[str, Tensor]], step: int) -> None:
        for key in MOMENTS:
            self._scatter(key, moments.get(key, {}))
        for entry in self._state.values():
            entry["step"].fill_(step)

    @abstractmethod
    def _gather(self, key: str) -> dict[str, Tensor]: ...

    @abstractmethod
    def _scatter(self, key: str, state: Mapping[str, Tensor]) -> None: ...


class FlatMoments(Moments):
    """ZeRO-0 to 2. Parameters are views of flat buffers, and a rank holds the moments of a slice of each, or of all."""

    def __init__(self, network: Network, optimizer: torch.optim.Optimizer, zero: Any, device: torch.device) -> None:
        held = [tensor for group in optimizer.param_groups for tensor in group["params"]]
        super().__init__(optimizer, held, device)
        self._buffers = []
        for tensor, flat in zip(held, getattr(zero, "bit16_groups_flat", held), strict=True):
            members = {name: p for name, p in network.named_parameters() if _memory(p) == _memory(flat)}
            self._buffers.append((tensor, len(flat), members))

    def _gather(self, key: str) -> dict[str, Tensor]:
        state: dict[str, Tensor] = {}
        for tensor, size, members in self._buffers:
            whole = own = self._state[tensor][key]
            if len(own) < size:
                whole = torch.empty(size if self._rank == 0 else 0, device=self._device)
                dist.gather(own.to(self._device), self._slices(whole), dst=0)
            if self._rank == 0:
                state |= {name: _place_of(parameter, whole) for name, parameter in members.items()}
        return state

    def _scatter(self, key: str, state: Mapping[str, Tensor]) -> None:
        for tensor, size, members in self._buffers:
            own = self._state[tensor][key]
            whole = torch.zeros(size if self._rank == 0 else 0, device=self._device)
            if self._rank == 0:
                for name, parameter in members.items():
                    _place_of(parameter, whole).copy_(state[name])
            if len(own) < size:
                dist.scatter(received := torch.empty_like(own, device=self._device), self._slices(whole), src=0)
            else:
                dist.broadcast(received := whole if self._rank == 0 else own, src=0)
            own.copy_(received)

    def _slices(self, whole: Tensor) -> list[Tensor] | None:
        return list(whole.chunk(self._workers)) if self._rank == 0 else None


def _memory(tensor: Tensor) -> int:
    return tensor.untyped_storage().data_ptr()


def _place_of(parameter: Tensor, whole: Tensor) -> Tensor:
    """Return the part of `whole` that lies where the parameter lies in its own flat buffer."""
    return whole.narrow(0, int(parameter.storage_offset()), parameter.numel()).view(parameter.shape)


class SlicedMoments(Moments):
    """ZeRO-3. A rank holds the moments of a slice of every parameter."""

    def __init__(self, network: Network, optimizer: torch.optim.Optimizer, zero: Any, device: torch.device) -> None:
        super().__init__(optimizer, zero.fp32_partitioned_groups_flat, device)
        self._parameters: dict[str, Any] = dict(network.named_parameters())

    def _gather(self, key: str) -> dict[str, Tensor]:
        wholes = ((name, utils.safe_get_full_optimizer_state(p, key)) for name, p in self._parameters.items())
        return {name: whole for name, whole in wholes if self._rank == 0}

    def _scatter(self, key: str, state: Mapping[str, Tensor]) -> None:
        for name, parameter in self._parameters.items():  # DeepSpeed's full setter needs the ranks to divide the size.
            own, slices = torch.empty(parameter.ds_tensor.numel(), device=self._device), None
            if self._rank == 0:
                whole = state[name].flatten().to(self._device)
                slices = list(F.pad(whole, (0, -len(whole) % self._workers)).chunk(self._workers))
            dist.scatter(own, slices, src=0)
            utils.safe_set_local_optimizer_state(parameter, own, key)

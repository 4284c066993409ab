"""Reads and writes Adam's moments and the weights' average by parameter name, however ZeRO has divided them.

Only rank 0 gives or gets the moments, but all ranks must call each method together.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import torch
import torch.distributed as dist
import torch.nn.functional as F
from deepspeed import utils
from torch import Tensor

from bip3d.models.base import Network
from bip3d.training.checkpoints import AVERAGE, MOMENTS

_CHUNK = 25_000_000  # elements that travel at once under ZeRO-3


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

    def start_average(self, stored: Mapping[str, Tensor]) -> None:
        """Start the average from the weights, or from the one that rank 0 has `stored`."""
        for tensor, entry in self._state.items():
            entry[AVERAGE] = tensor.detach().clone()
        dist.broadcast(has_stored := torch.tensor(float(bool(stored)), device=self._device), src=0)
        if has_stored:
            self._scatter(AVERAGE, stored)

    def update_average(self, decay: float) -> None:
        for tensor, entry in self._state.items():
            entry[AVERAGE].lerp_(tensor.detach(), 1 - decay)

    def gather_average(self) -> dict[str, Tensor]:
        return self._gather(AVERAGE)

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
        self._network = network

    def _gather(self, key: str) -> dict[str, Tensor]:
        wholes = gather_slices(
            self._network, partial(utils.safe_get_local_optimizer_state, optim_state_key=key), self._device
        )
        return {name: whole for name, whole in wholes if self._rank == 0}

    def _scatter(self, key: str, state: Mapping[str, Tensor]) -> None:
        for chunk in _chunks(self._network):  # DeepSpeed's full setter needs the ranks to divide the size.
            sizes, slices = [parameter.ds_tensor.numel() for parameter in chunk.values()], None
            if self._rank == 0:
                padded = (F.pad(state[name].flatten(), (0, -state[name].numel() % self._workers)) for name in chunk)
                slices = list(torch.cat([whole.view(self._workers, -1) for whole in padded], 1).to(self._device))
            dist.scatter(own := torch.empty(sum(sizes), device=self._device), slices, src=0)
            for parameter, part in zip(chunk.values(), own.split(sizes), strict=True):
                utils.safe_set_local_optimizer_state(parameter, part, key)


def gather_slices(
    network: Network, own: Callable[[Tensor], Tensor], device: torch.device
) -> Iterator[tuple[str, Tensor]]:
    """Yield a whole tensor for each ZeRO-3 parameter, of which `own` gives this rank's slice."""
    for chunk in _chunks(network):
        slices = [own(parameter).detach().flatten() for parameter in chunk.values()]
        joined = torch.cat(slices).to(device)
        dist.all_gather_single(by_rank := joined.new_empty(dist.get_world_size() * len(joined)), joined)
        parts = by_rank.view(-1, len(joined)).split(list(map(len, slices)), 1)
        for (name, parameter), part in zip(chunk.items(), parts, strict=True):
            yield name, part.flatten()[: parameter.ds_numel].view(parameter.ds_shape)


def _chunks(network: Network) -> list[dict[str, Any]]:
    """Group ZeRO-3's parameters. DeepSpeed would send each alone, which takes a thousand round trips."""
    chunks, size = defaultdict[int, dict[str, Any]](dict), 0
    for name, parameter in network.named_parameters():
        chunks[size // _CHUNK][name] = parameter
        size += parameter.ds_numel  # type: ignore[attr-defined]
    return list(chunks.values())

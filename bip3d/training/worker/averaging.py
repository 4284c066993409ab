"""An exponential moving average (EMA) of the weights, which is what a run then validates and stores as its model."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist
from torch import Tensor

from bip3d.models.base import Network
from bip3d.training.worker.moments import Moments


def average_decay(step: int, most: float) -> float:
    """The average is short at first, so that it soon forgets the initial weights."""
    return min(most, step / (step + 9))


@contextmanager
def averaged(network: Network, moments: Moments, device: torch.device) -> Iterator[dict[str, Tensor]]:
    """Give a whole `network` the average within the block, and yield its own weights. All ranks must call this."""
    parameters, average = dict(network.named_parameters()), moments.gather_average()
    sizes = [parameter.numel() for parameter in parameters.values()]
    flat = torch.empty(sum(sizes), device=device)
    places = dict(zip(parameters, flat.split(sizes), strict=True))
    for name, tensor in average.items():  # Only rank 0 has any.
        places[name].copy_(tensor.flatten())
    dist.broadcast(flat, src=0)
    trained = {name: parameter.detach().to("cpu", copy=True) for name, parameter in parameters.items()}
    for name, parameter in parameters.items():
        parameter.data.copy_(places.pop(name).view(parameter.shape))
    del flat, average
    try:
        yield trained
    finally:
        for name, parameter in parameters.items():
            parameter.data.copy_(trained[name])

"""Choosing a device and a precision."""

import re
import resource

import torch
from torch import nn

from bip3d.errors import require
from bip3d.hardware import has_bfloat16

_LARGE_NETWORK = 10_000_000  # weights; a smaller network spends its time between the matrix products


def pick_device(name: str) -> torch.device:
    """`name` is auto, cpu, cuda, or such as cuda:1."""
    require(re.fullmatch(r"auto|cpu|cuda(:\d+)?", name) is not None, f"the device is {name}, not auto, cpu or cuda")
    gpus, wanted = torch.cuda.device_count(), int(name.partition(":")[2] or 0)
    require(not name.startswith("cuda") or wanted < gpus, f"the device is {name}, but PyTorch sees {gpus or 'no'} GPUs")
    return torch.device(name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu")


def pick_dtype(name: str, device: torch.device, network: nn.Module | None = None) -> torch.dtype:
    """`auto` is bfloat16 where the hardware has it. A CPU uses it only for a `network` that is large enough to gain."""
    if name != "auto":
        return getattr(torch, name)
    weights = 0 if network is None else sum(tensor.numel() for tensor in network.state_dict().values())
    gains = device.type == "cuda" or weights >= _LARGE_NETWORK
    return torch.bfloat16 if gains and has_bfloat16(device) else torch.float32


def peak_memory(device: torch.device) -> int:
    """Return this process's peak memory in bytes: what PyTorch holds on a GPU, or its resident size on a CPU."""
    if device.type == "cuda":
        return torch.cuda.max_memory_reserved(device)  # The pool of a CUDA graph does not count as allocated.
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

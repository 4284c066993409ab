"""Choosing a device and a precision."""

import re
import resource

import torch

from bip3d.errors import require


def pick_device(name: str) -> torch.device:
    """`name` is auto, cpu, cuda, or such as cuda:1."""
    require(re.fullmatch(r"auto|cpu|cuda(:\d+)?", name) is not None, f"the device is {name}, not auto, cpu or cuda")
    gpus, wanted = torch.cuda.device_count(), int(name.partition(":")[2] or 0)
    require(not name.startswith("cuda") or wanted < gpus, f"the device is {name}, but PyTorch sees {gpus or 'no'} GPUs")
    return torch.device(name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu")


def pick_dtype(name: str, device: torch.device) -> torch.dtype:
    """`auto` is bfloat16 on GPUs that have it, and otherwise float32, because many CPUs are slow in bfloat16."""
    if name == "auto":
        fast = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if fast else torch.float32
    return getattr(torch, name)


def peak_memory(device: torch.device) -> int:
    """Return this process's peak memory in bytes: that of its tensors on a GPU, or its resident size on a CPU."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

"""Choosing a device and a precision."""

import resource

import torch

from bip3d.fields import require


def pick_device(name: str) -> torch.device:
    """`name` is auto, cpu or cuda."""
    require(name != "cuda" or torch.cuda.is_available(), "the device is cuda, but PyTorch sees no GPU")
    return torch.device(name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu")


def pick_dtype(name: str, device: torch.device) -> torch.dtype:
    """`auto` is bfloat16 on GPUs that have it. On many CPUs that is several times slower than float32."""
    if name == "auto":
        fast = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if fast else torch.float32
    return getattr(torch, name)


def peak_memory(device: torch.device) -> int:
    """The most bytes that this process has held: in tensors on a GPU, or in all on a CPU."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

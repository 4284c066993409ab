"""Which number formats this machine computes quickly."""

import torch


def has_bfloat16(device: torch.device) -> bool:
    """Whether `device` has instructions for bfloat16. Any other emulates it, several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return _has_onednn("AVX512") and any(map(torch.cpu.get_capabilities().get, ("amx_bf16", "avx512_bf16")))


def has_int8() -> bool:
    return _has_onednn("AVX2", "AVX512")


def has_avx512() -> bool:
    return _has_onednn("AVX512")


def _has_onednn(*instruction_sets: str) -> bool:
    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in instruction_sets

"""Process-wide memory settings. Only our commands and workers apply them, never a program that imports bip3d."""

import atexit
import ctypes
import gc
import os
import platform
import sys

# PyTorch reads this at its first allocation. Without it, a large tensor costs a page fault for every 4 kB.
_HUGE_PAGES = {"THP_MEM_ALLOC_ENABLE": "1"}
# With these, glibc keeps the memory that one step frees for the next, which saves a quarter of a step's time.
# It reads them only when a process starts.
CPU_TRAINING = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 40), "MALLOC_ARENA_MAX": "1", **_HUGE_PAGES}
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # the parameters of glibc's mallopt


def tune_process() -> None:
    for name, value in _HUGE_PAGES.items():
        os.environ.setdefault(name, value)
    if platform.libc_ver()[0] == "glibc" and not any(name.startswith("MALLOC_") for name in os.environ):
        # The memory of one view's activations is kept for the next, which saves a tenth of the time of inference.
        ctypes.CDLL(None).mallopt(_MMAP_THRESHOLD, 32 << 20)
        ctypes.CDLL(None).mallopt(_TRIM_THRESHOLD, 128 << 20)
    # At the default of 700, collections take a quarter of the time of importing torch.
    gc.set_threshold(100_000)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    """Save half a second at exit. Triton's bindings would report every object that is left as a leak."""
    if "triton" not in sys.modules:
        gc.freeze()

"""Settings of the whole process, for those that are ours: the commands and the workers."""

import gc
import os

# PyTorch reads this at its first allocation. Without it, a large tensor costs a page fault for every 4 kB.
_HUGE_PAGES = {"THP_MEM_ALLOC_ENABLE": "1"}
# glibc reads these at start-up, and then keeps what one step frees for the next, which saves a quarter of its time.
CPU_TRAINING = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 40), "MALLOC_ARENA_MAX": "1", **_HUGE_PAGES}


def tune_process() -> None:
    for name, value in _HUGE_PAGES.items():
        os.environ.setdefault(name, value)
    gc.set_threshold(100_000)  # At the usual 700, collections take a quarter of the time of importing torch and timm.

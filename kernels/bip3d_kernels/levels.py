"""The layout of a feature pyramid whose tokens are ordered by level, then row, then column."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import torch
from torch import Tensor

LevelShapes = Sequence[tuple[int, int]]  # (height, width) of each level, in cells

MIN_DEPTH = 1e-5  # metres; a point nearer than this to a camera's plane is not visible


@lru_cache(maxsize=64)
def level_table(flat_shapes: tuple[int, ...], device: torch.device) -> Tensor:
    """Turn (height, width, height, …) into int64 (levels, 3): height, width, first token."""
    heights, widths = flat_shapes[::2], flat_shapes[1::2]
    starts = accumulate((h * w for h, w in zip(heights, widths, strict=True)), initial=0)
    return torch.tensor(list(zip(heights, widths, starts, strict=False)), device=device)

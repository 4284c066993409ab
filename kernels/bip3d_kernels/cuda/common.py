"""What the Triton kernels share."""

import triton
import triton.language as tl


def launch_options(warps: int) -> dict[str, int]:
    """Triton fuses products with additions only if asked to."""
    return {"num_warps": warps, "num_stages": 1, "enable_fp_fusion": True}


@triton.jit
def bilinear_tap(x: tl.tensor, y: tl.tensor, corner: tl.tensor, height: tl.tensor, width: tl.tensor) -> tuple:
    """Return the tap at a corner (0 to 3) of (x, y): cell, whether it is inside, weight, ∂weight/∂x, ∂weight/∂y."""
    left, top = tl.floor(x), tl.floor(y)
    column, row = left + corner % 2, top + corner // 2
    inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
    cell = tl.where(inside, row, 0).to(tl.int32) * width + tl.where(inside, column, 0).to(tl.int32)
    x_slope, y_slope = 2.0 * (corner % 2) - 1, 2.0 * (corner // 2) - 1
    x_weight = tl.where(inside, 1 - corner % 2 + x_slope * (x - left), 0)
    y_weight = tl.where(inside, 1 - corner // 2 + y_slope * (y - top), 0)
    return cell.to(tl.int64), inside, x_weight * y_weight, x_slope * y_weight, y_slope * x_weight


@triton.jit
def load_level(levels: tl.tensor, level: tl.tensor) -> tuple:
    """Return a level's height, width and first token."""
    row = levels + 3 * level
    return tl.load(row).to(tl.int32), tl.load(row + 1).to(tl.int32), tl.load(row + 2)

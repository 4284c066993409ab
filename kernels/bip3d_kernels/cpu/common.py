"""What the Numba kernels share: compile options, bilinear taps and the launch."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numpy import float32
from torch import Tensor

# Full fastmath would assume that there is no NaN, and the bounds checks must reject NaN coordinates.
helper = numba.njit(cache=True, error_model="numpy", fastmath={"contract"})
kernel = numba.njit(cache=True, error_model="numpy", fastmath={"contract"}, parallel=True, nogil=True)


@helper
def bilinear_tap(x: float32, y: float32, corner: int, height: int, width: int) -> tuple[int, float32, float32, float32]:
    """Return one of the four taps around (x, y): its cell (−1 if outside), weight, ∂weight/∂x and ∂weight/∂y."""
    one = float32(1)
    left, top = np.floor(x), np.floor(y)
    right, below = corner & 1, corner >> 1
    x_weight, x_slope = (x - left, one) if right else (one - (x - left), -one)
    y_weight, y_slope = (y - top, one) if below else (one - (y - top), -one)
    column, row = int(left) + right, int(top) + below
    cell = row * width + column if 0 <= column < width and 0 <= row < height else -1
    return cell, x_weight * y_weight, x_slope * y_weight, y_slope * x_weight


def thread_count() -> int:
    """Return PyTorch's number of threads, or the size of Numba's thread pool if that is smaller."""
    return min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS)


def readable(tensor: Tensor) -> Tensor:
    """Return the tensor in a dtype that the kernels can load, which are float32 and bfloat16."""
    return tensor if tensor.dtype == torch.bfloat16 else tensor.float()


def _array(tensor: Tensor) -> np.ndarray:
    """NumPy has no bfloat16, so its bits are passed as uint16."""
    return (tensor.detach().view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor.detach()).numpy()


def launch(function: Callable[..., None], *arguments: Any) -> None:
    """Run a kernel on the memory of its tensor arguments."""
    threads = torch.get_num_threads()
    numba.set_num_threads(thread_count())
    function(*(_array(argument) if isinstance(argument, Tensor) else argument for argument in arguments))
    if torch.get_num_threads() != threads:  # Numba's first start resets the OpenMP pool that it shares with torch.
        torch.set_num_threads(threads)

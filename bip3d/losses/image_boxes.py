"""The distance between 2D boxes, which are (..., 4): their least and greatest u and v."""

from torch import Tensor


def area(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:] - boxes[..., :2]).clamp(min=0).prod(-1)


def image_box_loss(first: Tensor, second: Tensor) -> Tensor:
    """L1 plus 1 − generalised IoU. The arguments broadcast."""
    low, high = first.minimum(second), first.maximum(second)
    shared = (low[..., 2:] - high[..., :2]).clamp(min=0).prod(-1)
    union, hull = area(first) + area(second) - shared + 1e-7, (high[..., 2:] - low[..., :2]).prod(-1) + 1e-7
    return (first - second).abs().sum(-1) + 2 - shared / union - union / hull

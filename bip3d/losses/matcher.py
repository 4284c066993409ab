"""Hungarian matching of queries to targets."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from bip3d.models.structures import UNMATCHED


def match(cost: Tensor, query_counts: Sequence[int], target_counts: Sequence[int]) -> Tensor:
    """Match every layer and scan of a padded (layers, scans, queries, targets) cost, with one copy to the CPU."""
    costs = cost.cpu().numpy()
    matches = np.full(costs.shape[:3], UNMATCHED)
    for layer, scan in np.ndindex(costs.shape[:2]):
        queries = query_counts[scan]
        matches[layer, scan, :queries] = assign(costs[layer, scan, :queries, : target_counts[scan]])
    return torch.from_numpy(matches).to(cost.device, non_blocking=True)


def assign(cost: np.ndarray) -> np.ndarray:
    """Return the target of each row of a (queries, targets) cost, or UNMATCHED, at the least total cost."""
    # NaN is replaced, so that a diverged model does not fail here but reaches the trainer's check of the loss.
    queries, targets = linear_sum_assignment(np.nan_to_num(cost, nan=1e9, posinf=1e9, neginf=-1e9))
    matches = np.full(len(cost), UNMATCHED)
    matches[queries] = targets
    return matches

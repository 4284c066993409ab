"""The full-size weights that the reference outputs belong to. Each tensor follows from its name and shape."""

import json
import math
import zlib
from pathlib import Path

import numpy as np
import torch

DATA = Path(__file__).parent / "data"

# (name endings, mean, spread); the first match counts.
FIXED_SCALES = [
    ((".layers.11.weight",), 0.05, 0.005),
    (("relative_position_bias_table", "level_embed", "instance_feature"), 0, 0.5),
]
WEAK_MATRICES = ("out_proj.weight", "attention.output.dense.weight", "out_l_proj.weight")


def mean_and_spread(name, shape):
    for endings, mean, spread in FIXED_SCALES:
        if name.endswith(endings):
            return mean, spread
    if len(shape) == 1:
        return int(name.endswith(("weight", "gamma_v", "gamma_l", "running_var"))), 0.1
    gain = 0.2 if name.endswith(WEAK_MATRICES) else 3 if name.endswith("pts_prob_fc.layers.1.weight") else 1
    return 0, gain / math.sqrt(math.prod(shape[1:]))


def released_tensors(variant, wanted=lambda name: True):
    tensors = {}
    for name, shape in json.loads((DATA / f"tensors_{variant}.json").read_text()).items():
        if not wanted(name):
            continue
        draw = np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape)
        mean, spread = mean_and_spread(name, shape)
        tensors[name] = torch.tensor(
            mean + spread * (abs(draw) if "running_var" in name else draw), dtype=torch.float32
        )
    return tensors

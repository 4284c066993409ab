"""AdamW with a learning rate for each pretrained part, and its schedule."""

import torch
from torch import nn

from bip3d.config.schema import OptimizerConfig
from bip3d.models.base import Network


def build_optimizer(network: Network, config: OptimizerConfig) -> torch.optim.AdamW:
    """Group the parameters by backbone. Each group stores its `lr_scale`, which `set_learning_rate` applies."""
    scales = {"other": 1.0, "image": config.image_lr_scale, "text": config.text_lr_scale}
    groups: dict[str, list[nn.Parameter]] = {name: [] for name in scales}
    for name, parameter in network.named_parameters():
        part = next((part for part, starts in network.BACKBONES.items() if name.startswith(starts)), "other")
        groups[part].append(parameter)
    return torch.optim.AdamW(
        [
            {"params": part, "lr": config.lr * scales[name], "lr_scale": scales[name]}
            for name, part in groups.items()
            if part
        ],
        betas=(config.betas[0], config.betas[1]),
        weight_decay=config.weight_decay,
        fused=True,
    )


def learning_rate(step: int, steps: int, config: OptimizerConfig) -> float:
    """Return the base rate of `step`, counted from 0. The schedule has no state, so it resumes exactly."""
    warmup = 1.0 if step >= config.warmup_steps else 0.001 + 0.999 * step / config.warmup_steps
    if config.decay == "steps":
        decay = 0.1 ** sum(step >= share * steps for share in config.decay_at)
    else:  # The rate falls linearly to zero, starting at the smallest entry of `decay_at`.
        decay = min(1.0, (steps - step) / max(steps * (1 - min(config.decay_at, default=0)), 1))
    return config.lr * warmup * decay


def set_learning_rate(optimizer: torch.optim.Optimizer, rate: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = rate * group["lr_scale"]

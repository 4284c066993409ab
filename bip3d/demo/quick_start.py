"""Starting weights that suit a run of minutes. The network is unchanged; a long run would find the like by itself."""

from typing import Any

import torch

_LEVEL_LOGITS = (2.0, 0.5, -1.0, -2.0)  # finest first
_OWN_POINT_LOGIT = 3.0
_DEPTHS = (1.0, 5.0)  # metres


@torch.no_grad()
def quick_start(network: Any) -> None:
    """Change a newly built `BIP3D` in place."""
    for layer in network.decoder.layers:
        # Each group starts on its own key point at the finest level, so a query can tell where surfaces lie.
        aggregation = layer.aggregation
        _, points, groups = aggregation.samples
        bias = aggregation.logit_bias.view(aggregation.samples)
        bias += torch.tensor(_LEVEL_LOGITS)[:, None, None] + _OWN_POINT_LOGIT * torch.eye(points, groups)
        aggregation.logits.weight *= 0.3
        aggregation.output.weight *= 3  # Depth weighting leaves the samples faint.
        # With equal projections a query attends to its neighbours, among which its duplicates are.
        layer.self_attention.key.weight.copy_(layer.self_attention.query.weight)

    # Positions should stand out among the other channels.
    centre = network.decoder.box_embed.centre[0]
    centre.weight *= 3
    centre.bias.uniform_(-1.5, 1.5)
    if network.spatial_enhancer.position is not None:
        network.spatial_enhancer.position.weight *= 2

    if network.depth_encoder is not None:
        # Without offsets, ReLUs and GroupNorm are blind to scale, and so to absolute depth.
        convolution, norm = network.depth_encoder.stem[:2]
        norm.running_mean.copy_(convolution.weight.sum((1, 2, 3)) * torch.linspace(*_DEPTHS, convolution.out_channels))
        for level in network.depth_encoder.neck.levels:
            level[0].bias.normal_(0, 2)

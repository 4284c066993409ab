"""`init.quick_start`: initial weights that help a run of minutes. The architecture does not change."""

from typing import Any

import torch

_LEVEL_LOGITS = (2.0, 0.5, -1.0, -2.0)  # for each pyramid level, finest first
_OWN_POINT_LOGIT = 3.0
_DEPTHS = (1.0, 5.0)  # metres; the range over which the depth encoder's thresholds are spread


@torch.no_grad()
def quick_start(network: Any) -> None:
    """Change a newly built `BIP3D` in place."""
    for layer in network.decoder.layers:
        # Each group of channels starts out sampling its own key point at the finest level, so that a query can tell
        # which of its key points lie on a surface.
        aggregation = layer.aggregation
        _, points, groups = aggregation.samples
        bias = aggregation.logit_bias.view(aggregation.samples)
        bias += torch.tensor(_LEVEL_LOGITS)[:, None, None] + _OWN_POINT_LOGIT * torch.eye(points, groups)
        aggregation.logits.weight *= 0.3
        aggregation.output.weight *= 3  # This makes up for depth weighting, which shrinks the samples.
        # With equal key and query projections, a query attends to similar ones, which include its duplicates.
        layer.self_attention.key.weight.copy_(layer.self_attention.query.weight)

    # Amplify the position embeddings, so that they stand out from the image features.
    centre = network.decoder.box_embed.centre[0]
    centre.weight *= 3
    centre.bias.uniform_(-1.5, 1.5)
    if network.spatial_enhancer.position is not None:
        network.spatial_enhancer.position.weight *= 2

    if network.depth_encoder is not None:
        # With zero biases, ReLU and GroupNorm ignore their input's scale, and so absolute depth. Add offsets.
        convolution, norm = network.depth_encoder.stem[:2]
        norm.running_mean.copy_(convolution.weight.sum((1, 2, 3)) * torch.linspace(*_DEPTHS, convolution.out_channels))
        for level in network.depth_encoder.neck.levels:
            level[0].bias.normal_(0, 2)

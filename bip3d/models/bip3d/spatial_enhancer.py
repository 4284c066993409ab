"""Stage 3, the spatial enhancer: each image token predicts its depth, and gets an embedding of its 3D position."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bip3d.geometry.boxes import rotate
from bip3d.models.config import DEPTH_STEP, STRIDES, ModelConfig, SpatialConfig
from bip3d.models.layers.blocks import FeedForward, Float32Linear, LayerNorm
from bip3d.models.layers.cpu import chunked_by_view
from bip3d.models.layers.positions import token_grid
from bip3d.models.structures import Views

# The depth prior adds this to every bin's share, so that missing depth favours no bin and wrong depth can be overruled.
_UNMEASURED = 0.003


class SpatialEnhancer(nn.Module):
    bin_depths: Tensor  # (bins,), metres

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config, spatial = config, config.spatial
        hidden = 2 * spatial.width if config.use_depth else config.width
        joined = config.width + spatial.width * (config.use_depth + spatial.position_embedding)
        self.squeeze = nn.Linear(config.width, spatial.width) if config.use_depth else nn.Identity()
        self.depth_head = nn.Sequential(nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, spatial.bins))
        self.position = Float32Linear(3, spatial.width) if spatial.position_embedding else None
        self.ffn = FeedForward(joined, spatial.ffn_width)
        self.output, self.norm = nn.Linear(joined, config.width), LayerNorm(config.width)
        self.register_buffer("bin_depths", torch.linspace(spatial.near, spatial.far, spatial.bins), persistent=False)

    def forward(self, image: Tensor, depth: Tensor, views: Views) -> tuple[Tensor, Tensor]:
        """Return the new image tokens and their (views, tokens, bins) depth distributions.

        `image` and `depth` are (views, tokens, channels); an RGB model's `depth` has no channels.
        """
        _, tokens, width = image.shape
        probs = chunked_by_view(self._depth_distribution, tokens * width, image, depth, views.depth)
        # The paper averages the embeddings of one point for each bin. That map is affine and the weights sum to
        # one, so the embedding of the point at the expected depth is the same.
        rays = rotate(views.rays[:, None], token_grid(views.shapes, width, image.device).pixels)
        expected_depth = (probs * self.bin_depths).sum(-1, keepdim=True)
        points = views.camera_to_world[:, None, :3, 3] + rays * expected_depth  # (views, tokens, 3), world frame
        return chunked_by_view(self._fuse, tokens * width, image, depth, points), probs

    @torch.no_grad()
    def surface_depths(self, probs: Tensor, views: Views) -> Tensor:
        """Return the (views, finest tokens) depth in metres at each cell's centre: measured, or else predicted."""
        stride = STRIDES[0]
        measured = views.depth[:, stride // 2 :: stride, stride // 2 :: stride].flatten(1)
        predicted = (probs[:, : measured.shape[1]] * self.bin_depths).sum(-1)
        return torch.where(measured > 0, measured, predicted) if self.config.use_depth else predicted

    def _depth_distribution(self, image: Tensor, depth: Tensor, measured: Tensor) -> Tensor:
        logits = self.depth_head(torch.cat([self.squeeze(image), depth], -1)).float()
        if self.config.use_depth and self.config.spatial.depth_prior:
            shares = depth_histograms(measured[:, ::DEPTH_STEP, ::DEPTH_STEP], self.config.spatial)
            logits = logits + (shares + _UNMEASURED).log()
        return logits.softmax(-1)

    def _fuse(self, image: Tensor, depth: Tensor, points: Tensor) -> Tensor:
        position = [] if self.position is None else [self.position(points).to(image.dtype)]
        return self.norm(image + self.output(self.ffn(torch.cat([image, depth, *position], -1))))


@torch.no_grad()
def depth_histograms(depth: Tensor, config: SpatialConfig) -> Tensor:
    """Return (views, tokens, bins): the share of each token's pixels that falls in each depth bin.

    `depth` is (views, height / DEPTH_STEP, width / DEPTH_STEP) in metres, and 0 where missing. A pixel is split between
    its two nearest bins. Missing pixels fall in no bin, so a token's shares sum to its share of valid pixels.
    """
    position = (depth.clamp(config.near, config.far) - config.near) / (config.far - config.near) * (config.bins - 1)
    low = position.floor().clamp(max=config.bins - 2)
    shares = torch.stack([1 - (position - low), position - low], -1) * (depth > 0)[..., None]
    bins = torch.stack([low, low + 1], -1).long()
    level = depth.new_zeros(*depth.shape, config.bins).scatter_(-1, bins, shares).permute(0, 3, 1, 2)
    levels, step = [], DEPTH_STEP
    for stride in STRIDES:
        level, step = F.avg_pool2d(level, stride // step), stride
        levels.append(level.permute(0, 2, 3, 1).flatten(1, 2))
    return torch.cat(levels, 1)

"""The sizes of a released model, from the shapes of its tensors."""

import math
import re
from collections.abc import Mapping

from torch import Tensor

from bip3d.errors import Bip3dError, require
from bip3d.fields import check_fields
from bip3d.models import config as sizes

_BERT = "text_encoder.language_backbone.body.model"
# Shapes do not reveal the number of attention heads. BERT's are this wide, and the other parts keep our defaults.
_BERT_HEAD = 64
_DECODER_SLOTS = 9  # entries for each layer in the authors' flat list of decoder modules


def released_config(tensors: Mapping[str, Tensor], depth_weighted: bool, source: str) -> sizes.ModelConfig:
    def size(name: str, axis: int = 0) -> int:
        require(name in tensors, f"{source}: {name} is missing")
        shape = tuple(tensors[name].shape)
        require(len(shape) > axis and 0 not in shape, f"{source}: {name} cannot be {shape}")
        return shape[axis]

    def count(prefix: str) -> int:
        numbers = {match[1] for name in tensors if (match := re.match(rf"{re.escape(prefix)}\.(\d+)\.", name))}
        require(bool(numbers), f"{source}: {prefix}.0 is missing")
        return len(numbers)

    tables = [f"backbone.stages.{stage}.blocks.0.attn.w_msa.relative_position_bias_table" for stage in range(4)]
    use_depth = any(name.startswith("backbone_3d.") for name in tensors)
    words = f"{_BERT}.embeddings.word_embeddings.weight"
    config = sizes.ModelConfig(
        use_depth=use_depth,
        width=size("decoder.norm.weight"),
        ffn_width=size("decoder.layers.6.layers.0.0.weight"),
        image=sizes.ImageEncoderConfig(
            width=size("backbone.patch_embed.projection.weight"),
            depths=[count(f"backbone.stages.{stage}.blocks") for stage in range(4)],
            heads=[size(table, 1) for table in tables],
            window=(math.isqrt(size(tables[0])) + 1) // 2,
        ),
        text=sizes.TextEncoderConfig(
            vocabulary=size(words),
            width=size(words, 1),
            layers=count(f"{_BERT}.encoder.layer"),
            heads=max(size(words, 1) // _BERT_HEAD, 1),
            ffn_width=size(f"{_BERT}.encoder.layer.0.intermediate.dense.weight"),
            positions=size(f"{_BERT}.embeddings.position_embeddings.weight"),
        ),
        enhancer=sizes.EnhancerConfig(
            layers=count("feature_enhancer.img_attn_blocks"),
            text_width=size("feature_enhancer.text_attn_blocks.0.ffn.layers.0.0.weight"),
        ),
        spatial=sizes.SpatialConfig(
            width=size("spatial_enhancer.pts_fc.weight"),
            ffn_width=size("spatial_enhancer.fusion_fc.0.layers.0.0.weight"),
            bins=size("spatial_enhancer.pts_prob_fc.layers.1.weight"),
        ),
        decoder=sizes.DecoderConfig(
            layers=math.ceil(count("decoder.layers") / _DECODER_SLOTS),
            learned_points=size("decoder.layers.4.kps_generator.learnable_fc.weight") // 3,
            depth_weighted=depth_weighted,
            labels=size("decoder.sampler.label_embedding.weight"),
        ),
    )
    try:
        check_fields(config, "model.")
        config.check()
    except Bip3dError as error:
        raise Bip3dError(f"{source}: the shapes of its tensors do not describe a valid model: {error}") from error
    return config

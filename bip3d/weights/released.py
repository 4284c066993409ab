"""Converts the authors' tensor names and layouts to ours."""

import re
from collections.abc import Iterator, Mapping
from importlib.resources import files

import torch
from torch import Tensor

from bip3d.errors import Bip3dError
from bip3d.models.bip3d.model import BIP3D
from bip3d.weights.loading import load_strict

# Buffers that we compute ourselves, and so do not load.
_DERIVED = ("relative_position_index", "num_batches_tracked", "embeddings.position_ids")

# The released decoder is one flat list, with these nine entries for each layer.
_DECODER_SLOTS = (
    *("layers.{}.self_attention", "layers.{}.norms.0", "layers.{}.text_attention", "layers.{}.norms.1"),
    *("layers.{}.aggregation", "layers.{}.norms.2", "layers.{}.ffn", "layers.{}.norms.3", "heads.{}"),
)

# Applied in order, each to the result of those before.
_RENAMES = (
    # The authors' first release has other names than their second in these three places.
    (r"^(neck(?:_3d)?\.\w*convs\.\d)\.conv\.", r"\1.0."),
    (r"^(neck(?:_3d)?\.\w*convs\.\d)\.gn\.", r"\1.1."),
    (r"^(decoder\.layers\.\d+\.layers\.11)\.scale$", r"\1.weight"),
    (r"^backbone\.patch_embed\.projection", "image_encoder.patch_embed.proj"),
    (r"^backbone\.patch_embed", "image_encoder.patch_embed"),
    (r"^backbone\.stages\.(\d)\.downsample", lambda m: f"image_encoder.layers.{int(m[1]) + 1}.downsample"),
    (r"^backbone\.stages\.(\d\.blocks\.\d+)\.ffn\.layers\.0\.0", r"image_encoder.layers.\1.mlp.fc1"),
    (r"^backbone\.stages\.(\d\.blocks\.\d+)\.ffn\.layers\.1", r"image_encoder.layers.\1.mlp.fc2"),
    (r"^backbone\.stages", "image_encoder.layers"),
    (r"\.w_msa", ""),
    (r"^backbone\.norm(\d)", lambda m: f"image_encoder.norms.{int(m[1]) - 1}"),
    (r"^backbone_3d\.conv1", "depth_encoder.stem.0"),
    (r"^backbone_3d\.bn1", "depth_encoder.stem.1"),
    (r"^backbone_3d\.layer(\d)", lambda m: f"depth_encoder.stages.{int(m[1]) - 1}"),
    (r"\.extra_convs\.0", ".convs.3"),
    (r"^neck\.convs", "image_encoder.neck.levels"),
    (r"^neck_3d\.convs", "depth_encoder.neck.levels"),
    (r"^text_encoder\.language_backbone\.body\.model", "text_encoder.bert"),
    (r"^text_feat_map", "text_encoder.projection"),
    (r"\.level_embed$", ".level_embed.weight"),
    (r"\.text_img_attn_blocks", ".fusions"),
    (r"\.gamma_([vl])$", lambda m: f".{_side(m[1])}_gain"),
    (r"\.layer_norm_([vl])\.", lambda m: f".{_side(m[1])}.norm."),
    (r"\.attn\.([vl])_proj", lambda m: f".{_side(m[1])}.match"),
    (r"\.attn\.values_([vl])_proj", lambda m: f".{_side(m[1])}.value"),
    (r"\.attn\.out_([vl])_proj", lambda m: f".{_side(m[1])}.output"),
    (r"\.img_attn_blocks", ".image_layers"),
    (r"\.text_attn_blocks", ".text_layers"),
    (r"(_layers\.\d+)\.norms\.0", r"\1.attention_norm"),
    (r"(_layers\.\d+)\.norms\.1", r"\1.ffn_norm"),
    (r"\.self_attn\.sampling_offsets", ".offsets"),
    (r"\.self_attn\.attention_weights", ".weights"),
    (r"\.self_attn\.(value|output)_proj", r".\1"),
    (r"\.self_attn\.attn", ".attention.attn"),
    (r"\.pts_prob_pre_fc", ".squeeze"),
    (r"\.pts_prob_fc\.layers\.(\d)", lambda m: f".depth_head.{2 * int(m[1])}"),
    (r"\.pts_fc", ".position"),
    (r"\.fusion_fc\.0", ".ffn"),
    (r"\.fusion_fc\.1", ".output"),
    (r"\.fusion_norm", ".norm"),
    (r"^decoder\.instance_bank\.instance_feature", "decoder.query.weight"),
    (r"^decoder\.sampler\.label_embedding", "decoder.label_embed"),
    (r"\.anchor_encoder\.pos_fc", ".box_embed.centre"),
    (r"\.anchor_encoder\.yaw_fc", ".box_embed.angles"),
    (r"\.anchor_encoder\.(size|output)_fc", r".box_embed.\1"),
    (r"^decoder\.layers\.(\d+)", lambda m: "decoder." + _DECODER_SLOTS[int(m[1]) % 9].format(int(m[1]) // 9)),
    (r"\.layers\.(\d+)\.aggregation\.value_proj", r".values.\1"),
    (r"\.kps_generator\.learnable_fc", ".points"),
    (r"\.camera_encoder", ".camera_embed"),
    (r"\.weights_fc\.weight", ".logits.weight"),
    (r"\.weights_fc\.bias", ".logit_bias"),
    (r"\.aggregation\.output_proj", ".aggregation.output"),
    (r"(\.heads\.\d+)\.bias", r"\1.logit_bias"),
    (r"(\.heads\.\d+)\.layers\.11\.weight", r"\1.scale"),
    (r"(\.heads\.\d+)\.layers\.10", r"\1.output"),
    (r"(\.heads\.\d+)\.layers", r"\1.mlp"),
    (r"\.attn\.out_proj", ".output"),
    (r"\.ffn\.layers\.0\.0", ".ffn.expand"),
    (r"\.ffn\.layers\.1", ".ffn.reduce"),
)


def load_released(
    model: BIP3D, tensors: Mapping[str, Tensor], anchors: Tensor, source: str = "the released weights"
) -> None:
    """Fill `model` from a released state dict and its (n, 9) anchors, which have log sizes.

    A missing, extra or misshapen tensor is refused by name.
    """
    state = {"decoder.anchors": anchors[: model.config.decoder.anchors].float()}
    known = files(__package__).joinpath("released_names.txt").read_text().split()  # for errors to name
    origins = {name: released for released in known for name, _ in _convert(released, torch.empty(1))}
    for released, tensor in tensors.items():
        if not released.endswith(_DERIVED):
            for name, converted in _convert(released, tensor):
                if name in state:
                    raise Bip3dError(f"{source}: it gives {name} twice, once as {released}")
                state[name], origins[name] = converted, released
    load_strict(model, state, source, origins)


def _convert(name: str, tensor: Tensor) -> Iterator[tuple[str, Tensor]]:
    """Yield our name and tensor for one of the authors' tensors. A packed attention projection yields three."""
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name)  # type: ignore[arg-type]
    if packed := re.fullmatch(r"(.*)\.attn\.in_proj_(weight|bias)", name):
        for part, chunk in zip(("query", "key", "value"), torch.tensor_split(tensor, 3), strict=True):
            yield f"{packed[1]}.{part}.{packed[2]}", chunk
    elif re.match(r"image_encoder\.layers\.\d\.downsample", name) and tensor.shape[-1] % 4 == 0:
        # Patch merging's inputs: theirs run (channel, row, column), timm's (column, row, channel).
        yield name, tensor.unflatten(-1, (-1, 2, 2)).transpose(-1, -3).flatten(-3)
    else:
        yield name, tensor


def _side(letter: str) -> str:
    return {"v": "image", "l": "text"}[letter]

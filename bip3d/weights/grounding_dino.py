"""Loads the paper's starting weights: the parts that BIP3D shares with transformers' Grounding DINO."""

import re
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoConfig, GroundingDinoConfig, GroundingDinoForObjectDetection

from bip3d.errors import require
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.config import ModelConfig
from bip3d.weights.hub import fetching
from bip3d.weights.loading import load_strict

_SWIN = r"^model\.backbone\.conv_encoder\.model"
# Applied in order, each to the result of those before. What then still starts with "model." is not used.
_RENAMES = (
    (rf"{_SWIN}\.swin\.embeddings\.patch_embeddings\.projection", "image_encoder.patch_embed.proj"),
    (rf"{_SWIN}\.swin\.embeddings\.norm", "image_encoder.patch_embed.norm"),
    (
        rf"{_SWIN}\.swin\.encoder\.layers\.(\d)\.downsample",
        lambda m: f"image_encoder.layers.{int(m[1]) + 1}.downsample",
    ),
    (rf"{_SWIN}\.swin\.encoder", "image_encoder"),
    (rf"{_SWIN}\.hidden_states_norms\.stage(\d)", lambda m: f"image_encoder.norms.{int(m[1]) - 2}"),
    (r"\.attention\.relative_position_bias\.", ".attn."),
    (r"\.attention\.o_proj", ".attn.proj"),
    (r"\.layernorm_before", ".norm1"),
    (r"\.layernorm_after", ".norm2"),
    (r"^model\.input_proj_vision", "image_encoder.neck.levels"),
    (r"^model\.text_backbone", "text_encoder.bert"),
    (r"^model\.text_projection", "text_encoder.projection"),
    (r"^model\.level_embed", "feature_enhancer.level_embed.weight"),
    (r"^model\.encoder\.layers\.(\d+)\.fusion_layer", r"feature_enhancer.fusions.\1"),
    (r"\.(vision|text)_param", r".\1_gain"),
    (r"\.layer_norm_(vision|text)", r".\1.norm"),
    (r"\.attn\.(vision|text)_proj", r".\1.match"),
    (r"\.attn\.values_(vision|text)_proj", r".\1.value"),
    (r"\.attn\.out_(vision|text)_proj", r".\1.output"),
    (r"\.vision", ".image"),
    (r"^model\.encoder\.layers\.(\d+)\.text_enhancer_layer", r"feature_enhancer.text_layers.\1"),
    (r"^model\.encoder\.layers\.(\d+)\.deformable_layer", r"feature_enhancer.image_layers.\1"),
    (r"(_layers\.\d+)\.(layer_norm_before|self_attn_layer_norm)", r"\1.attention_norm"),
    (r"(_layers\.\d+)\.(layer_norm_after|final_layer_norm)", r"\1.ffn_norm"),
    (r"(text_layers\.\d+)\.self_attn", r"\1.attention"),
    (r"\.self_attn\.(?:sampling|attention)_(offsets|weights)", r".\1"),
    (r"\.self_attn\.(value|output)_proj", r".\1"),
    (r"^model\.decoder\.layer_norm", "decoder.norm"),
    (r"^model\.decoder\.layers\.(\d+)\.encoder_attn\.value_proj", r"decoder.values.\1"),
    (r"^model\.(decoder\.layers\.\d+)\.encoder_attn\.output_proj", r"\1.aggregation.output"),
    (r"^model\.(decoder\.layers\.\d+)\.(?!encoder_attn\.)", r"\1."),
    (r"\.self_attn_layer_norm", ".norms.0"),
    (r"\.encoder_attn_text_layer_norm", ".norms.1"),
    (r"\.encoder_attn_layer_norm", ".norms.2"),
    (r"\.final_layer_norm", ".norms.3"),
    (r"\.self_attn\.", ".self_attention."),
    (r"\.encoder_attn_text\.", ".text_attention."),
    (r"\.out_proj", ".output"),
    (r"(?<!mlp)\.fc1", ".ffn.expand"),
    (r"(?<!mlp)\.fc2", ".ffn.reduce"),
)
# BIP3D's own parts. Any other tensor that the source lacks is an error.
_NEW = (
    r"depth_encoder|spatial_enhancer|seeding|decoder\.(anchors|query|label_embed|box_embed|heads)"
    r"|decoder\.layers\.\d+\.aggregation\.(?!output)\w+"
)
_EARLY_ONLY = ("feature_enhancer.fusions.", "decoder.values.")
_ADVICE = "; for ImageNet and BERT instead, set init.grounding_dino=null"


def check_available(name: str, model: ModelConfig) -> None:
    """Fetch only the model's config, and check the sizes that the tensors' shapes would not reveal."""
    with fetching(name, _ADVICE):
        config = AutoConfig.from_pretrained(name)
    require(isinstance(config, GroundingDinoConfig), f"{name} is a {config.model_type} model, not Grounding DINO")
    sizes = {
        "image.width": (config.backbone_config.embed_dim, model.image.width),
        "image.window": (config.backbone_config.window_size, model.image.window),
        "heads": (config.encoder_attention_heads, model.heads),
        "enhancer.text_heads": (config.encoder_attention_heads // 2, model.enhancer.text_heads),
        "decoder.heads": (config.decoder_attention_heads, model.decoder.heads),
        "text.heads": (config.text_config.num_attention_heads, model.text.heads),
    }
    for key, (theirs, ours) in sizes.items():
        require(theirs == ours, f"{name} needs model.{key}={theirs}, not {ours}: is the preset the one for its size?")


def has_tokenizer(name: str) -> bool:
    """Return false for a folder without tokenizer files, for which transformers would invent an empty tokenizer."""
    return not Path(name).is_dir() or any(Path(name, file).exists() for file in ("tokenizer.json", "vocab.txt"))


def load_grounding_dino(model: BIP3D, name: str) -> str:
    """Load the Hugging Face model or folder `name`. Return a report of what was loaded, and what is new."""
    with fetching(name, _ADVICE):
        source, report = GroundingDinoForObjectDetection.from_pretrained(name, output_loading_info=True)
    tensors = {key: value for key, value in source.state_dict().items() if key not in report["missing_keys"]}
    found = _converted(tensors)
    if model.config.fusion == "late":
        found = {key: value for key, value in found.items() if not key.startswith(_EARLY_ONLY)}
    new = {key: value for key, value in model.state_dict().items() if re.match(_NEW, key)}
    load_strict(model, new | found, f"{name} does not fit the model")

    loaded, fresh = Counter[str](), Counter[str]()
    for key, parameter in model.named_parameters():
        if own := re.match(_NEW, key):  # The aggregations of all layers are reported as one part.
            fresh[re.sub(r"\.layers\.\d+(\.aggregation).*", r"\1", own[0])] += parameter.numel()
        else:
            loaded[key.split(".")[0]] += parameter.numel()
    return f"Loaded from {name}, in millions of weights: {_in_millions(loaded)}\nNew: {_in_millions(fresh)}"


def _in_millions(counts: Counter[str]) -> str:
    return ", ".join(f"{part} {count / 1e6:.2f}" for part, count in counts.items())


def _converted(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Rename Grounding DINO's tensors to ours, and join Swin's separate query, key and value projections."""
    renamed = {}
    for name, tensor in tensors.items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)  # type: ignore[arg-type]
        if not name.startswith(("model.", "bbox_embed.")):
            renamed[name] = tensor
    for name in [name for name in renamed if ".attention.q_proj." in name]:
        parts = [name.replace("q_proj", f"{letter}_proj") for letter in "qkv"]
        if all(part in renamed for part in parts):
            renamed[name.replace("attention.q_proj", "attn.qkv")] = torch.cat([renamed.pop(part) for part in parts])
    return renamed

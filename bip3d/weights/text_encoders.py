"""Pretrained text encoders. BERT's relatives compute what BERT does, so their weights are renamed to fit ours."""

import re
from dataclasses import replace
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer

from bip3d.errors import require
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.config import TextEncoderConfig
from bip3d.weights.hub import fetching
from bip3d.weights.loading import load_strict

_FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert")
_DISTILBERT_NAMES = {
    r"^transformer\.": "encoder.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}
_POSITIONS, _TYPES = "embeddings.position_embeddings.weight", "embeddings.token_type_embeddings.weight"


def text_sizes(name: str, sizes: TextEncoderConfig) -> TextEncoderConfig:
    """Return `sizes` with those of the Hugging Face model or folder `name`."""
    config = _read_config(name)
    return replace(
        sizes,
        width=config.hidden_size,
        layers=config.num_hidden_layers,
        heads=config.num_attention_heads,
        ffn_width=config.hidden_dim if config.model_type == "distilbert" else config.intermediate_size,
        positions=config.max_position_embeddings - _first_position(config),
    )


def load_text_encoder(model: BIP3D, name: str) -> None:
    config, ours = _read_config(name), model.text_encoder.bert
    with fetching(name):
        encoder, report = AutoModel.from_pretrained(name, output_loading_info=True)
    found = {}
    for key, value in encoder.state_dict().items():
        if key not in report["missing_keys"] and not key.startswith("pooler."):
            for pattern, replacement in _DISTILBERT_NAMES.items():
                key = re.sub(pattern, replacement, key)
            found[key] = value
    if _POSITIONS in found:
        found[_POSITIONS] = found[_POSITIONS][_first_position(config) :]
    if config.model_type != "bert":  # These have one type of token, or none. We use only the first.
        found[_TYPES] = found.get(_TYPES, torch.zeros(1, config.hidden_size))[:1].expand(2, -1)
    load_strict(ours, found, f"{name} does not fit model.text")
    heads = config.num_attention_heads  # The tensors' shapes do not reveal these.
    require(heads == model.config.text.heads, f"{name} needs model.text.heads={heads}")


def text_tokenizer(name: str) -> Tokenizer:
    with fetching(name):
        tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    tokenizer.no_padding()  # Sentence encoders come with both.
    tokenizer.no_truncation()
    return tokenizer


def _read_config(name: str) -> Any:
    with fetching(name):
        config = AutoConfig.from_pretrained(name)
    families = ", ".join(_FAMILIES)
    require(config.model_type in _FAMILIES, f"{name} is a {config.model_type} model, but init.text takes {families}")
    activation = config.activation if config.model_type == "distilbert" else config.hidden_act
    require(activation == "gelu", f"{name} has the activation {activation}, but init.text needs BERT's GELU")
    return config


def _first_position(config: Any) -> int:
    """RoBERTa and its relatives count positions from just after their padding token's id."""
    return 0 if config.model_type in ("bert", "distilbert") else config.pad_token_id + 1

"""transformers' BERT, with every phrase kept to itself."""

import torch
from torch import Tensor, nn
from transformers import BertConfig, BertModel

from bip3d.models.config import TextEncoderConfig
from bip3d.models.inputs import Prompts
from bip3d.models.layers import same_group_mask


class TextEncoder(nn.Module):
    def __init__(self, config: TextEncoderConfig, width: int) -> None:
        super().__init__()
        bert = BertConfig(
            vocab_size=config.vocabulary,
            hidden_size=config.width,
            num_hidden_layers=config.layers,
            num_attention_heads=config.heads,
            intermediate_size=config.ffn_width,
            max_position_embeddings=config.positions,
            hidden_dropout_prob=config.dropout,
            attention_probs_dropout_prob=config.dropout,
        )
        self.bert = BertModel(bert, add_pooling_layer=False)
        self.projection = nn.Linear(config.width, width)

    def forward(self, prompts: Prompts) -> Tensor:
        """Return (scans, tokens, width)."""
        # Additive, because transformers misreads a boolean mask under eager attention.
        mask = torch.where(same_group_mask(prompts.segments), 0.0, -torch.inf)
        types = torch.zeros_like(prompts.ids)
        output = self.bert(prompts.ids, attention_mask=mask, token_type_ids=types, position_ids=prompts.positions)
        return self.projection(output.last_hidden_state)

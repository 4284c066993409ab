"""Tiny zero-shot detectors with random weights, saved as transformers saves real ones."""

import string

import torch
import transformers


def save_tiny_owl(folder, family="OwlViT"):
    """`family` is OwlViT or Owlv2. Every box scores about 0.5 for every class, so lifting has much to do."""
    tokenizer = _letter_tokenizer()
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    ends = {"bos_token_id": len(tokenizer) - 2, "eos_token_id": len(tokenizer) - 1}
    config = getattr(transformers, f"{family}Config")(
        text_config=sizes | ends | {"vocab_size": len(tokenizer), "max_position_embeddings": 48},
        vision_config=sizes | {"image_size": 96, "patch_size": 32},
        projection_dim=16,
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = getattr(transformers, f"{family}ForObjectDetection")(config)
        for weight in model.parameters():
            if weight.ndim > 1:
                torch.nn.init.normal_(weight, std=0.05)
    model.save_pretrained(folder)
    images = getattr(transformers, f"{family}ImageProcessor")(size={"height": 96, "width": 96})
    getattr(transformers, f"{family}Processor")(images, tokenizer).save_pretrained(folder)
    return folder


def save_tiny_dino(folder, family="GroundingDino"):
    """`family` is GroundingDino or MMGroundingDino. A caption holds 12 tokens, so a few classes need two."""
    backbone = transformers.SwinConfig(
        embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, window_size=2, out_indices=[2, 3, 4], image_size=64
    )
    words = {"[PAD]": 0, "[UNK]": 100, "[CLS]": 101, "[SEP]": 102, "[MASK]": 103, ".": 1012, "?": 1029}  # as in BERT's
    words |= {word: number for number, word in enumerate(["bed", "chair", "coffee", "table", "lamp", "sofa"], 1)}
    text = {"model_type": "bert", "vocab_size": 1030, "hidden_size": 16, "intermediate_size": 16}
    config = getattr(transformers, f"{family}Config")(
        backbone_config=backbone,
        text_config=text | {"num_hidden_layers": 1, "num_attention_heads": 2},
        **{"d_model": 32, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32, "encoder_layers": 1, "decoder_layers": 2},
        **{"encoder_attention_heads": 2, "decoder_attention_heads": 2, "num_queries": 6, "max_text_len": 12},
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        getattr(transformers, f"{family}ForObjectDetection")(config).save_pretrained(folder)
    images = transformers.GroundingDinoImageProcessor(size={"shortest_edge": 96, "longest_edge": 160})
    transformers.GroundingDinoProcessor(images, transformers.BertTokenizer(words)).save_pretrained(folder)
    return folder


def save_tiny_omdet(folder):
    tokenizer = _letter_tokenizer()
    text = {"model_type": "clip_text_model", "vocab_size": len(tokenizer), "hidden_size": 16, "intermediate_size": 16}
    config = transformers.OmDetTurboConfig(
        text_config=text | {"num_hidden_layers": 1, "num_attention_heads": 2, "bos_token_id": 0, "eos_token_id": 1},
        **{"image_size": 64, "encoder_in_channels": [192, 384, 768], "vision_features_channels": [32] * 3},
        **{"text_projection_in_dim": 16, "text_projection_out_dim": 16, "class_embed_dim": 16, "num_queries": 6},
        **{"d_model": 32, "encoder_hidden_dim": 32, "decoder_hidden_dim": 32, "decoder_num_layers": 1},
        **{"encoder_dim_feedforward": 32, "decoder_dim_feedforward": 32, "task_encoder_hidden_dim": 32},
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        transformers.OmDetTurboForObjectDetection(config).save_pretrained(folder)
    images = transformers.DetrImageProcessor(size={"height": 64, "width": 64}, do_pad=False)
    transformers.OmDetTurboProcessor(images, tokenizer).save_pretrained(folder)
    return folder


def _letter_tokenizer():
    letters = [*string.ascii_lowercase, *string.digits]
    tokens = ["!", *letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    return transformers.CLIPTokenizer({token: number for number, token in enumerate(tokens)}, [], pad_token="!")

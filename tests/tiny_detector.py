"""Tiny zero-shot detectors with random weights, saved as transformers saves real ones."""

import string

import torch
import transformers


def save_tiny_owl(folder, family="OwlViT"):
    """`family` is OwlViT or Owlv2. Every box scores about 0.5 for every class, so lifting has much to do."""
    letters = [*string.ascii_lowercase, *string.digits]
    tokens = ["!", *letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = transformers.CLIPTokenizer({token: number for number, token in enumerate(tokens)}, [], pad_token="!")
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    ends = {"bos_token_id": len(tokens) - 2, "eos_token_id": len(tokens) - 1}
    config = getattr(transformers, f"{family}Config")(
        text_config=sizes | ends | {"vocab_size": len(tokens), "max_position_embeddings": 48},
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

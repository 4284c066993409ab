"""Starting weights for the image backbone: timm's models, and DINOv2."""

import timm
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoConfig, AutoModel

from bip3d.errors import require
from bip3d.models.bip3d.backbones import FrozenImageEncoder
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.bip3d.timm_encoder import TimmEncoder, timm_trunk
from bip3d.models.brt.model import BridgedTransformer
from bip3d.models.config import ModelConfig
from bip3d.weights.hub import fetching
from bip3d.weights.loading import load_strict


def check_available(image: str | None, text: str | None, model: ModelConfig) -> None:
    """Check that the image model and the text model can be fetched, without fetching their weights."""
    is_dinov2 = model.backbone == "dinov2" and model.image.backbone is None
    from_timm, from_transformers = (None, [image, text]) if is_dinov2 else (image, [text])
    if from_timm is not None:
        with fetching(from_timm):
            hf_hub_download(timm.get_pretrained_cfg(from_timm, allow_unregistered=False).hf_hub_id, "config.json")
    for name in filter(None, from_transformers):
        with fetching(name):
            AutoConfig.from_pretrained(name)


def load_imagenet_swin(model: BIP3D, name: str) -> None:
    """Load the timm model `name`. The neck, and the norms of all stages but the last, stay new."""
    with fetching(name):
        swin = timm.create_model(name, pretrained=True, num_classes=0).state_dict()
    encoder = model.image_encoder
    new = {key: value for key, value in encoder.state_dict().items() if key.startswith(("neck.", "norms."))}
    found = {key.replace("norm.", "norms.2.") if key.startswith("norm.") else key: value for key, value in swin.items()}
    load_strict(encoder, new | found, f"{name} does not fit model.image")


def load_timm(encoder: TimmEncoder, name: str) -> None:
    """Load the timm model `name`, with the normalisation that it was trained with. The neck stays new."""
    with fetching(name):
        trunk, _ = timm_trunk(name, pretrained=True)
    load_strict(encoder.trunk, trunk.state_dict(), f"init.image={name} does not fit model.image.backbone")
    encoder.mean, encoder.deviation = (255 * torch.tensor(trunk.pretrained_cfg[key]) for key in ("mean", "std"))


def load_dinov2(encoder: FrozenImageEncoder, name: str) -> None:
    """Load the Hugging Face model or folder `name`, up to the encoder's number of layers. The neck stays new."""
    with fetching(name):
        config = AutoConfig.from_pretrained(name)
    require(config.model_type == "dinov2", f"{name} is a {config.model_type} model, but model.backbone is dinov2")
    ours, heads = encoder.vit.config, config.num_attention_heads  # The tensors' shapes would not reveal the heads.
    require(heads == ours.num_attention_heads, f"{name} needs model.dinov2.heads={heads}")
    with fetching(name):
        vit, report = AutoModel.from_pretrained(name, output_loading_info=True)
    del vit.encoder.layer[ours.num_hidden_layers :]
    found = {key: value for key, value in vit.state_dict().items() if key not in report["missing_keys"]}
    load_strict(encoder.vit, found, f"{name} does not fit model.dinov2")


def load_imagenet_vit(model: BridgedTransformer, name: str) -> None:
    """Load the patch embedding and the blocks of the timm model `name`, without its class token."""
    with fetching(name):
        vit = timm.create_model(name, pretrained=True, num_classes=0).state_dict()
    require("pos_embed" in vit, f"{name} is not a ViT, which init.image must be for model.architecture=brt")
    patches = {key: value for key, value in vit.items() if key.startswith("patch_embed.")}
    blocks = {key.removeprefix("blocks."): value for key, value in vit.items() if key.startswith("blocks.")}
    load_strict(model.patches, patches | {"pos_embed": vit["pos_embed"][:, 1:]}, f"{name} does not fit model.brt")
    load_strict(model.blocks, blocks, f"{name} does not fit model.brt")

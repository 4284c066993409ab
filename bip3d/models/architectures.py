"""Builds the network that `model.architecture` names."""

from bip3d.models.base import Network
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.config import ModelConfig


def build_network(config: ModelConfig) -> Network:
    if config.architecture != "brt":
        return BIP3D(config)
    from bip3d.models.brt.model import BridgedTransformer  # It imports timm, which takes seconds.

    return BridgedTransformer(config)

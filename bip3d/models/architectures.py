"""The networks that `model.architecture` names."""

from bip3d.models.base import Network
from bip3d.models.brt.network import BridgedTransformer
from bip3d.models.config import ModelConfig
from bip3d.models.network import BIP3D


def build_network(config: ModelConfig) -> Network:
    return BridgedTransformer(config) if config.architecture == "brt" else BIP3D(config)

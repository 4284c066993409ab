"""Builds the network that `model.architecture` names."""

from bip3d.models.base import Network
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.brt.model import BridgedTransformer
from bip3d.models.config import ModelConfig


def build_network(config: ModelConfig) -> Network:
    return BridgedTransformer(config) if config.architecture == "brt" else BIP3D(config)

"""The model that a new run starts from.

The modules of pretrained weights are imported where they are needed, because timm and transformers take seconds.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import torch
from tokenizers import Tokenizer

from bip3d.config.presets import preset_settings
from bip3d.config.schema import InitConfig, Settings
from bip3d.data.prompts import build_tokenizer, require_distinct_tokens, with_words
from bip3d.data.statistics import Statistics, kmeans_anchors, measure
from bip3d.demo.quick_start import quick_start
from bip3d.errors import require
from bip3d.models.architectures import build_network
from bip3d.models.base import Network
from bip3d.models.bip3d.backbones import FrozenImageEncoder
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.bip3d.timm_encoder import TimmEncoder
from bip3d.weights.folder import ModelBundle
from bip3d.weights.importing import open_model
from bip3d.weights.loading import load_strict
from data_shards.scan import spread
from data_shards.shards.dataset import ShardDataset

_ADDABLE = ("decoder.relations.", "decoder.suppression.")  # parts that a stored model may gain
_WORD_SCANS = 500  # scans whose descriptions make a new vocabulary; other words are split into letters


def initial_model(settings: Settings, shards: ShardDataset, report: Callable[[str], None] = print) -> ModelBundle:
    """Fit the anchors, the camera and the vocabulary to the training set, and load what is pretrained."""
    init, camera = settings.init, settings.camera
    require(bool(shards.classes), f"{shards.name} names no classes, so there is nothing to learn")
    if init.model is not None:
        return _from_stored_model(settings, shards, init.model)
    tokenizer, settings = _tokenizer(settings, shards), with_text_sizes(settings)
    statistics = _measure(settings, shards)
    require_distinct_tokens(tokenizer, shards.classes)
    network = _network(settings, tokenizer, shards.classes)
    if isinstance(network, BIP3D):
        _fit_anchors(network, statistics)
        if init.quick_start:
            quick_start(network)
    if init.grounding_dino or init.image or init.text:
        _load_pretrained(network, init, report)
    camera = replace(camera, focal=camera.focal or statistics.focal)
    views = settings.data.eval_views
    return ModelBundle(network, tokenizer, camera, shards.classes, views, settings.task, preset=settings.preset)


def with_text_sizes(settings: Settings) -> Settings:
    """Take the text encoder's sizes from `init.text`, unless the user has given some."""
    init, model = settings.init, settings.model
    usual = replace(preset_settings(settings.preset, settings.task).model.text, dropout=model.text.dropout)
    if init.text is None or init.model or init.grounding_dino or model.text != usual:
        return settings
    from bip3d.weights.text_encoders import text_sizes

    return replace(settings, model=replace(model, text=text_sizes(init.text, model.text)))


def _tokenizer(settings: Settings, shards: ShardDataset) -> Tokenizer:
    dino, vocabulary = settings.init.grounding_dino, settings.init.text
    if dino is not None:
        from bip3d.weights import grounding_dino

        grounding_dino.check_available(dino, settings.model)
        vocabulary = dino if grounding_dino.has_tokenizer(dino) else vocabulary
        require(vocabulary is not None, f"{dino} holds no tokenizer: name BERT's in init.text")
    if vocabulary is None:
        return build_tokenizer(_phrases(settings, shards))
    from bip3d.weights.text_encoders import text_tokenizer

    return text_tokenizer(vocabulary)


def _fit_anchors(network: BIP3D, statistics: Statistics) -> None:
    if network.seeding is None:
        decoder = network.config.decoder
        if not decoder.anchor_angles:
            statistics.boxes[:, 6:] = 0
        network.decoder.anchors.copy_(torch.from_numpy(kmeans_anchors(statistics.boxes, decoder.anchors)))


def _load_pretrained(network: Any, init: InitConfig, report: Callable[[str], None]) -> None:
    from bip3d.weights import grounding_dino, pretrained, text_encoders

    if init.grounding_dino is not None:
        report(grounding_dino.load_grounding_dino(network, init.grounding_dino))
        return
    if init.image is not None:
        if not isinstance(network, BIP3D):
            pretrained.load_imagenet_vit(network, init.image)
        elif isinstance(network.image_encoder, FrozenImageEncoder):
            pretrained.load_dinov2(network.image_encoder, init.image)
        elif isinstance(network.image_encoder, TimmEncoder):
            pretrained.load_timm(network.image_encoder, init.image)
        else:
            pretrained.load_imagenet_swin(network, init.image)
    if init.text is not None:
        text_encoders.load_text_encoder(network, init.text)


def _from_stored_model(settings: Settings, shards: ShardDataset, folder: str) -> ModelBundle:
    """Start from a stored model. Only new words, new classes and added heads get new weights."""
    stored = open_model(folder)
    fusion = stored.network.config.fusion
    require(
        fusion == settings.model.fusion, f"init.model={folder} was trained with model.fusion={fusion}, and keeps it"
    )
    _measure(settings, shards)
    tokenizer = with_words(stored.tokenizer, _phrases(settings, shards))
    added_classes = [name for name in shards.classes if name not in stored.classes]
    classes = stored.classes + added_classes
    require_distinct_tokens(tokenizer, shards.classes)
    network = _network(settings, tokenizer, classes)
    old, new = stored.network.state_dict(), network.state_dict()
    for name in network.GROWING:
        if name in old and old[name].shape[1] == new[name].shape[1]:  # Other widths are refused below.
            old[name] = torch.cat([old[name], new[name][len(old[name]) :]])[: len(new[name])]
    added = {name: tensor for name, tensor in new.items() if name.startswith(_ADDABLE)}
    load_strict(network, added | old, f"init.model={folder} does not fit the model's settings")
    camera = replace(settings.camera, focal=settings.camera.focal or stored.camera.focal)
    views = settings.data.eval_views
    return ModelBundle(network, tokenizer, camera, classes, views, settings.task, added_classes, preset=stored.preset)


def _measure(settings: Settings, shards: ShardDataset) -> Statistics:
    statistics, needs_depth = measure(shards, settings.camera), settings.model.use_depth
    require(
        statistics.has_depth or not needs_depth,
        f"{shards.name} has no depth maps: use BIP3D with model.use_depth=false",
    )
    return statistics


def _network(settings: Settings, tokenizer: Tokenizer, classes: list[str]) -> Network:
    model = settings.model
    text = replace(model.text, vocabulary=tokenizer.get_vocab_size())
    torch.manual_seed(settings.seed)
    network = build_network(replace(model, text=text, decoder=replace(model.decoder, labels=len(classes))))
    if isinstance(network, BIP3D) and isinstance(network.image_encoder, TimmEncoder):
        network.image_encoder.check_size(settings.camera.height, settings.camera.width)
    return network


def _phrases(settings: Settings, shards: ShardDataset) -> Iterator[str]:
    """Yield the texts that the vocabulary must cover. They are read lazily, as a pretrained tokenizer needs none."""
    yield from shards.classes
    if settings.task == "grounding":
        for number in spread(len(shards), _WORD_SCANS):
            yield from (item.text for item in shards.scan(number).descriptions(settings.data.descriptions))

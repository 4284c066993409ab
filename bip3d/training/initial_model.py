"""The model that a new run starts from."""

from collections.abc import Callable
from dataclasses import replace

import torch

from bip3d.data.prompts import build_tokenizer
from bip3d.data.statistics import kmeans_anchors, measure
from bip3d.fields import require
from bip3d.models.network import BIP3D
from bip3d.models.quick_start import quick_start
from bip3d.training.settings import Settings
from bip3d.weights import grounding_dino, pretrained
from bip3d.weights.folder import ModelBundle
from data_shards.selection import Selection


def initial_model(settings: Settings, shards: Selection, report: Callable[[str], None] = print) -> ModelBundle:
    """Fit the anchors, the camera and the vocabulary to the training set, and load what is pretrained."""
    init, model, camera = settings.init, settings.model, settings.camera
    require(bool(shards.classes), f"{shards.name} names no classes, so there is nothing to learn")
    dino, vocabulary = init.grounding_dino, init.text
    if dino is not None:
        grounding_dino.check_available(dino, model)
        vocabulary = dino if grounding_dino.has_tokenizer(dino) else init.text
        require(vocabulary is not None, f"{dino} holds no tokenizer: name BERT's in init.text")
    statistics = measure(shards, camera)
    require(statistics.has_depth or not model.use_depth, f"{shards.name} has no depth maps: set model.use_depth=false")
    tokenizer = build_tokenizer(shards.classes) if vocabulary is None else pretrained.bert_tokenizer(vocabulary)
    text = replace(model.text, vocabulary=tokenizer.get_vocab_size())

    torch.manual_seed(settings.seed)
    network = BIP3D(replace(model, text=text, decoder=replace(model.decoder, labels=len(shards.classes))))
    if not model.decoder.anchor_angles:
        statistics.boxes[:, 6:] = 0
    network.decoder.anchors.copy_(torch.from_numpy(kmeans_anchors(statistics.boxes, model.decoder.anchors)))
    if init.quick_start:
        quick_start(network)
    if dino is not None:
        report(grounding_dino.load_grounding_dino(network, dino))
    if dino is None and init.image is not None:
        pretrained.load_imagenet_swin(network, init.image)
    if dino is None and init.text is not None:
        pretrained.load_bert(network, init.text)
    camera = replace(camera, focal=camera.focal or statistics.focal)
    return ModelBundle(network, tokenizer, camera, shards.classes, settings.data.eval_views)

"""timm's models as the image backbone, and BERT's relatives as the text encoder."""

import copy

import pytest
import timm
import torch
import transformers

from bip3d.config.loading import load_settings
from bip3d.errors import Bip3dError
from bip3d.training.worker.optimizer import build_optimizer
from bip3d.weights.folder import load_model, save_model
from tests.helpers import Setup, stirred, total_loss

FAMILIES = ["resnet10t", "convnext_atto", "test_vit", "vit_tiny_patch16_224", "swin_tiny_patch4_window7_224"]


def setup_with(rooms, backbone, *more):
    return Setup(rooms, "preset=small", f"model.image.backbone={backbone}", "init.image=null", *more)


@pytest.mark.parametrize(
    "backbone", [*FAMILIES[:3], *(pytest.param(name, marks=pytest.mark.slow) for name in FAMILIES[3:])]
)
def test_a_backbone_trains_recomputes_saves_and_loads(rooms, tmp_path, backbone):
    setup = stirred(setup_with(rooms, backbone, "camera.width=192"))
    network, batch, before = setup.network, setup.batch(), copy.deepcopy(setup.network.state_dict())
    groups = build_optimizer(network, setup.settings.optimizer).param_groups
    assert set(groups[1]["params"]) == set(network.image_encoder.trunk.parameters())
    expected = torch.autograd.grad(total_loss(setup, batch), list(network.parameters()))  # Every one must be in use.
    torch.testing.assert_close(network.state_dict(), before)  # BatchNorm's statistics have not moved.

    save_model(setup.bundle, tmp_path)
    boxes = [one(batch.views, batch.prompts).boxes for one in (network, load_model(tmp_path).network)]
    torch.testing.assert_close(*boxes, atol=1e-4, rtol=0)

    assert len(network.image_encoder.blocks) >= 4
    network.recompute_activations()
    found = torch.autograd.grad(total_loss(setup, batch), list(network.parameters()))
    torch.testing.assert_close(found, expected, atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("backbone", ["resnet10t", "test_vit"])
def test_a_frozen_backbone_has_nothing_to_train_and_no_stochastic_depth(rooms, backbone):
    setup = stirred(setup_with(rooms, backbone, "model.image.frozen=true", "model.image.drop_path=0.5"))
    batch = setup.batch()
    assert list(setup.network.train().image_encoder.trunk.parameters()) == []
    assert total_loss(setup, batch) == total_loss(setup, batch)


@pytest.mark.parametrize(
    ("backbone", "reason"),
    [
        ("resnet51", "not the name of a timm model"),
        ("hf-hub:someone/model", "not the name of a timm model"),
        ("resnet10t.unheard_of", "cannot build resnet10t.unheard_of"),
        ("levit_128s", "needs maps with strides of 8, 16 and 32"),
        ("gmlp_ti16_224", "cannot take images of 128×128"),
    ],
)
def test_a_backbone_that_cannot_serve_is_refused_with_the_reason(rooms, backbone, reason):
    with pytest.raises(Bip3dError, match=reason):
        setup_with(rooms, backbone)


@pytest.mark.parametrize("preset", ["small", "swin_tiny", "student"])
def test_a_backbones_name_also_names_its_weights(preset):
    words = [f"preset={preset}", "model.image.backbone=resnet18.a1_in1k"]
    assert load_settings(None, words).init.image == "resnet18.a1_in1k"
    assert load_settings(None, [*words, "init.image=null"]).init.image is None


@pytest.mark.slow
def test_pretrained_features_and_normalisation_are_timms(rooms):
    encoder = Setup(rooms, "preset=small", "model.image.backbone=resnet18.a1_in1k").network.image_encoder
    theirs = timm.create_model("resnet18.a1_in1k", pretrained=True, features_only=True).eval()
    images, settings = torch.randint(256, (2, 64, 128, 3), dtype=torch.uint8), theirs.pretrained_cfg
    pixels = (images / 255 - torch.tensor(settings["mean"])) / torch.tensor(settings["std"])
    torch.testing.assert_close(encoder._maps(images), theirs(pixels.permute(0, 3, 1, 2))[2:], atol=1e-3, rtol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["distilbert/distilbert-base-uncased", "FacebookAI/roberta-base", "sentence-transformers/all-MiniLM-L6-v2"]
)
def test_a_text_encoder_gives_the_features_that_transformers_does(rooms, name):
    setup, phrase = Setup(rooms, "preset=small", f"init.text={name}"), "the lamp beside the bed"
    ids = transformers.AutoTokenizer.from_pretrained(name)(phrase, return_tensors="pt").input_ids
    assert setup.encoder.encode([[phrase]]).ids.tolist() == ids.tolist()
    everything = torch.ones(1, 1, ids.shape[1], ids.shape[1], dtype=torch.bool)
    with torch.no_grad():
        found = setup.network.eval().text_encoder.bert(ids, torch.arange(ids.shape[1])[None], everything)
        expected = transformers.AutoModel.from_pretrained(name)(ids).last_hidden_state
    torch.testing.assert_close(found, expected, atol=5e-3, rtol=1e-3)  # RoBERTa's norms have another epsilon.
    assert total_loss(setup, setup.batch()).isfinite()


def test_a_text_model_of_another_kind_is_refused(rooms, tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(Bip3dError, match="is a gpt2 model"):
        Setup(rooms, "preset=small", f"init.text={tmp_path}")

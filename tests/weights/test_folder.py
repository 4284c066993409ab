import json
import re
from dataclasses import replace

import pytest
import timm
import torch
from safetensors.torch import load_file, save_file
from transformers import BertConfig, BertModel

from bip3d.errors import Bip3dError
from bip3d.models import config
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.layers.blocks import same_group_mask
from bip3d.weights import pretrained
from bip3d.weights.folder import describe_model, load_model, save_model
from bip3d.weights.text_encoders import load_text_encoder
from data_shards.errors import DataError
from tests.helpers import Setup


@pytest.fixture(scope="module")
def setup(rooms):
    return Setup(rooms, "preset=small")


@pytest.fixture
def folder(setup, tmp_path):
    save_model(setup.bundle, tmp_path / "model")
    return tmp_path / "model"


def test_a_folder_holds_the_whole_model(setup, folder):
    loaded = load_model(folder)
    torch.testing.assert_close(loaded.network.state_dict(), setup.network.state_dict(), rtol=0, atol=0)
    assert loaded.network.decoder.anchors.any()
    assert (loaded.camera, loaded.classes) == (setup.bundle.camera, setup.bundle.classes)
    assert loaded.tokenizer.get_vocab() == setup.bundle.tokenizer.get_vocab()


@pytest.mark.parametrize("name", ["model.json", "model.safetensors", "tokenizer.json"])
def test_a_cut_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises((Bip3dError, DataError), match=f"{name} is damaged"):
        load_model(folder)
    (folder / name).unlink()
    with pytest.raises(Bip3dError, match=f"has no {name}"):
        load_model(folder)


def test_missing_anchors_are_refused(folder):
    state = load_file(folder / "model.safetensors")
    save_file({key: value.clone() for key, value in state.items() if key != "decoder.anchors"}, folder / "other")
    (folder / "other").replace(folder / "model.safetensors")
    with pytest.raises(Bip3dError, match=re.escape("decoder.anchors is missing")):
        load_model(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"eval_views": "${oc.env:HOME}"}, "not a number"),
        ({"model": {"width": 3}}, "width"),
    ],
)
def test_a_newer_or_tampered_description_is_refused(folder, change, message):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises((Bip3dError, DataError), match=message):
        load_model(folder)


def test_bert_loads_from_a_folder_and_gives_its_features_and_a_missing_one_is_an_error(setup, tmp_path):
    text = replace(setup.network.config.text, layers=2)
    network = BIP3D(replace(setup.network.config, text=text)).eval()
    sizes = BertConfig(
        vocab_size=text.vocabulary,
        hidden_size=text.width,
        num_hidden_layers=2,
        num_attention_heads=text.heads,
        intermediate_size=text.ffn_width,
    )
    source = BertModel(sizes, add_pooling_layer=False).eval()
    for parameter in source.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    source.save_pretrained(tmp_path)
    load_text_encoder(network, str(tmp_path))
    prompts = setup.batch().prompts
    mask = same_group_mask(prompts.segments)
    expected = source(prompts.ids, torch.where(mask, 0.0, -torch.inf), position_ids=prompts.positions)
    torch.testing.assert_close(network.text_encoder.bert(prompts.ids, prompts.positions, mask), expected[0])
    with pytest.raises(Bip3dError, match="cannot load the pretrained model"):
        load_text_encoder(network, str(tmp_path / "absent"))


@pytest.mark.slow
def test_swin_loads_from_timm_and_gives_its_features(tmp_path):
    name = "swin_tiny_patch4_window7_224"
    source = timm.create_model(name).eval()
    torch.nn.init.normal_(source.norm.weight)
    save_file(source.state_dict(), tmp_path / "model.safetensors")
    description = {"architecture": name, "num_classes": 1000, "pretrained_cfg": source.pretrained_cfg}
    (tmp_path / "config.json").write_text(json.dumps(description))

    sizes = config.small()
    with pytest.raises(Bip3dError, match=re.escape("does not fit model.image")):
        pretrained.load_imagenet_swin(BIP3D(sizes), f"local-dir:{tmp_path}")
    sizes.image = config.ImageEncoderConfig()
    network = BIP3D(sizes).eval()
    pretrained.load_imagenet_swin(network, f"local-dir:{tmp_path}")

    # At 448 pixels no stage pads, so the two must agree.
    encoder, images, seen = network.image_encoder, torch.randint(256, (1, 448, 448, 3)), []
    encoder.norms[2].register_forward_hook(lambda module, inputs, output: seen.append(output))
    source.set_input_size((448, 448), window_size=7, always_partition=True)
    with torch.no_grad():
        encoder(images)
        expected = source.forward_features(((images - encoder.mean) / encoder.deviation).permute(0, 3, 1, 2))
    torch.testing.assert_close(seen[0], expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("preset", ["small", "small_seeded", "brt_small"])
def test_the_preset_is_stored_and_filled_in_for_a_folder_that_lacks_it(rooms, tmp_path, preset):
    save_model(replace(Setup(rooms, f"preset={preset}").bundle, preset="swin_base"), tmp_path)
    assert describe_model(tmp_path).preset == "swin_base"
    content = json.loads((tmp_path / "model.json").read_text())
    del content["preset"]
    (tmp_path / "model.json").write_text(json.dumps(content))
    assert load_model(tmp_path).preset == preset

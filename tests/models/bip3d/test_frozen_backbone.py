import pytest
import torch
import transformers

from bip3d.errors import Bip3dError
from bip3d.models.layers import cpu
from bip3d.weights.folder import load_model, save_model
from tests.helpers import Setup, assert_an_empty_view_reaches_every_parameter, tiny_dinov2


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dinov2")


@pytest.fixture(scope="module")
def words(folder):
    return tiny_dinov2(folder)


def test_it_gives_the_features_of_the_pretrained_layers_and_is_never_trained(rooms, words, folder):
    setup, theirs = Setup(rooms, *words), transformers.AutoModel.from_pretrained(folder)
    pixels = torch.randn(1, 3, 112, 112)
    expected = theirs.layernorm(theirs(pixels, output_hidden_states=True).hidden_states[2])
    torch.testing.assert_close(setup.network.image_encoder.vit(pixels).last_hidden_state, expected)
    assert not [name for name, _ in setup.network.named_parameters() if ".vit." in name]
    assert_an_empty_view_reaches_every_parameter(setup)


def test_a_view_is_encoded_once_in_training_until_the_memory_is_needed(rooms, words, monkeypatch):
    setup, encoded = Setup(rooms, *words), []
    encoder, images = setup.network.image_encoder, setup.batch().views.images
    expected = encoder.eval()(images)
    encoder.train().vit.register_forward_hook(lambda _, inputs, output: encoded.append(len(inputs[0])))
    for order in ([0, 1], [2, 1, 0]):
        torch.testing.assert_close(encoder(images[order]), expected[order], atol=1e-4, rtol=0)
    assert sum(encoded) == 3
    monkeypatch.setattr(cpu, "_REMEMBERED_BYTES", 1)
    for _ in range(3):
        torch.testing.assert_close(encoder(images), expected, atol=1e-4, rtol=0)
    assert sum(encoded) == 3 + 6


def test_its_model_folder_holds_the_backbone_and_can_be_fine_tuned(rooms, words, tmp_path):
    setup = Setup(rooms, *words)
    save_model(setup.bundle, tmp_path / "model")
    batch = setup.batch()
    networks = (
        setup.network,
        load_model(tmp_path / "model").network,
        Setup(rooms, f"init.model={tmp_path}/model").network,
    )
    with torch.no_grad():
        first, *others = (network.eval()(batch.views, batch.prompts).token_logits for network in networks)
    torch.testing.assert_close(others, [first, first])


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("init.image=null", "frozen, so it needs weights"),
        ("init.image=/nowhere", "cannot load the pretrained model /nowhere"),
        ("model.dinov2.heads=4", "needs model.dinov2.heads=2"),
        ("model.dinov2.layers=4", "does not fit model.dinov2"),
        ("model.dinov2.width=32", "does not fit model.dinov2"),
    ],
)
def test_weights_that_do_not_fit_are_refused(rooms, words, word, message):
    with pytest.raises(Bip3dError, match=message):
        Setup(rooms, *words, word)

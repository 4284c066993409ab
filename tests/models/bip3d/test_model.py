import subprocess
import sys

import pytest
import torch

from bip3d.models import config
from bip3d.models.bip3d.backbones import ImageEncoder
from bip3d.models.bip3d.model import BIP3D
from bip3d.training.worker.optimizer import build_optimizer
from tests.helpers import Setup, assert_an_empty_view_reaches_every_parameter, losses_of, stirred, total_loss


@pytest.fixture(scope="module")
def setup(rooms):
    return stirred(Setup(rooms, "preset=small"))


def test_a_scan_is_the_same_beside_one_with_more_views_and_a_longer_prompt(setup):
    short, long = setup.sample(0, [0, 6]), setup.sample(1, range(5))
    long.prompts[0].phrases.append("the well-lit lamp. " * 8)
    alone, together = setup.batch(short), setup.batch(long, short)
    expected, found = (setup.network(batch.views, batch.prompts) for batch in (alone, together))
    _, _, queries, tokens = expected.token_logits.shape
    assert (found.groups[1] == 0).sum() == queries == 2 * setup.network.config.decoder.anchors
    torch.testing.assert_close(found.boxes[:, 1:, :queries], expected.boxes, atol=1e-4, rtol=0)
    torch.testing.assert_close(found.token_logits[:, 1:, :queries, :tokens], expected.token_logits, atol=1e-4, rtol=0)

    parts = [losses_of(setup, batch) for batch in (alone, setup.batch(long), together)]
    for name in ("classes", "boxes", "denoising_classes", "denoising_boxes", "depth"):
        first, second, both = (getattr(part, name) for part in parts)
        torch.testing.assert_close(first + second, both, atol=0, rtol=1e-4)


@pytest.mark.parametrize(
    "design", ["preset=small", "task=grounding", "task=grounding model.fusion=late", "preset=brt_small"]
)
def test_three_prompts_of_unequal_length_give_what_each_would_alone(rooms, design):
    setup = stirred(Setup(rooms, *design.split()))
    samples = [setup.sample(number, [0, 6]) for number in range(3)]
    for sample, extra in zip(samples, (3, 0, 9), strict=True):
        sample.prompts[0].phrases += ["the well-lit lamp"] * extra
    batch = setup.batch(*samples)
    assert len(set(batch.prompts.is_real.sum(1).tolist())) == 3
    with torch.no_grad():
        together = setup.network(batch.views, batch.prompts)
        alone = [setup.batch(sample) for sample in samples]
        for row, single in enumerate(alone):
            expected = setup.network(single.views, single.prompts)
            logits = together.token_logits[:, row, :, : single.prompts.ids.shape[1]]
            torch.testing.assert_close(together.boxes[:, row], expected.boxes[:, 0], atol=1e-3, rtol=0)
            torch.testing.assert_close(logits, expected.token_logits[:, 0], atol=1e-3, rtol=0)
        class_losses = sum(losses_of(setup, single).classes for single in alone)
        torch.testing.assert_close(losses_of(setup, batch).classes, class_losses, atol=0, rtol=1e-4)


@pytest.mark.parametrize(
    "design", ["preset=small", "task=grounding", "task=grounding model.fusion=late", "preset=brt_small"]
)
def test_encoding_and_then_decoding_is_the_forward_pass(rooms, design):
    setup = stirred(Setup(rooms, *design.split()))
    network, batch = setup.network.eval(), setup.batch()
    views, prompts = batch.views, batch.prompts
    with torch.no_grad():
        scene = network.encode_scene(views, network.encode_images(views))
        found, expected = network.decode(scene, views, network.encode_text(prompts), prompts), network(views, prompts)
    assert torch.equal(found.boxes, expected.boxes)
    assert torch.equal(found.token_logits, expected.token_logits)


def test_denoising_groups_see_only_themselves(setup):
    batch = setup.batch()
    plain = setup.network(batch.views, batch.prompts).boxes
    before = setup.network(batch.views, batch.prompts, batch.noisy)
    torch.testing.assert_close(before.boxes[:, :, : plain.shape[2]], plain, atol=1e-4, rtol=0)
    batch.noisy.boxes[0, 0, :3] += 1
    moved = (setup.network(batch.views, batch.prompts, batch.noisy).boxes - before.boxes)[-1].abs().amax(-1) > 0
    assert before.groups.max() > 1
    assert torch.equal(moved, before.groups == 1)


def test_inference_in_chunks_gives_the_same_boxes(setup, monkeypatch):
    batch = setup.batch()
    expected = setup.network(batch.views, batch.prompts).boxes
    monkeypatch.setattr("bip3d.models.layers.cpu._CHUNK_ELEMENTS", 700 * 64)
    monkeypatch.setattr("bip3d.models.layers.cpu._HIDDEN_ELEMENTS", 5000)
    with torch.no_grad():
        torch.testing.assert_close(setup.network(batch.views, batch.prompts).boxes, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("overrides", [(), ("model.use_depth=false",), ("loss.denoising=0",)])
def test_every_parameter_gets_a_gradient_with_one_view_no_objects_and_no_depth(rooms, overrides):
    setup = Setup(rooms, "preset=small", *overrides)
    assert_an_empty_view_reaches_every_parameter(setup)


@pytest.mark.parametrize(
    "override",
    [
        *(f"loss.box={name}" for name in ("l1", "chamfer", "permuted_corners")),
        *(
            "loss.class_weight=7",
            "loss.class_cost=500",
            "init.quick_start=false",
            "model.decoder.heads=4",
            "loss.depth_weight=0",
            "loss.denoising=0",
            "model.use_depth=false",
        ),
        *("model.decoder.depth_weighted=false", "model.decoder.anchor_angles=true", "model.image.drop_path=0.5"),
        *("model.text.dropout=0.5", "model.enhancer.fusion_dropout=0.5", "model.enhancer.deformable_dropout=0.5"),
        *("camera.standardise=false", "camera.interpolation=nearest", "camera.focal=[90,90]", "camera.width=192"),
        *("data.shift=0.3", "data.depth_grid_mask=1", "data.image_grid_mask=1", "data.prompt_classes=1"),
        "data.heights=[0.5,3]",
    ],
)
def test_each_option_changes_the_loss(rooms, setup, override):
    changed = stirred(Setup(rooms, "preset=small", override))
    loss = total_loss(changed, changed.batch())
    assert loss.isfinite()
    assert loss != total_loss(setup, setup.batch())


def test_bfloat16_keeps_geometry_in_float32(setup):
    batch = setup.batch()
    expected = setup.network(batch.views, batch.prompts)
    with torch.autocast("cpu", torch.bfloat16):
        found = setup.network(batch.views, batch.prompts)
    assert found.boxes.dtype == found.token_logits.dtype == found.depth_probs.dtype == torch.float32
    assert 0 < (found.boxes - expected.boxes).abs().mean() < 0.02


@pytest.mark.slow
def test_the_loss_of_one_batch_falls(rooms):
    setup = Setup(rooms, "preset=small", "optimizer.lr=1e-3", "camera.width=64", "camera.height=64")
    batch, optimizer, history = setup.batch(), build_optimizer(setup.network, setup.settings.optimizer), []
    for _ in range(150):
        history.append(losses_of(setup, batch).normalised(*batch.totals))
        sum(history[-1].values()).backward()
        optimizer.step()
        optimizer.zero_grad()
    assert [name for name in history[0] if history[-1][name] > 0.8 * history[0][name]] == []


def test_sizes_of_the_full_models():
    with torch.device("meta"):
        tiny = BIP3D(config.ModelConfig())
    parts = (tiny.image_encoder, tiny.depth_encoder, tiny.text_encoder, tiny.decoder)
    assert [round(sum(p.numel() for p in part.parameters()) / 2**20, 1) for part in parts] == [28.3, 0.1, 104.0, 12.9]
    base = ImageEncoder(config.swin_base(), 256)
    assert 85e6 < sum(parameter.numel() for parameter in base.layers.parameters()) < 88e6
    assert base(torch.zeros(1, 128, 64, 3)).shape == (1, 128 + 32 + 8 + 2, 256)


@pytest.mark.slow
def test_the_model_imports_without_the_training_stack():
    absent = ["ray", "deepspeed", "mlflow", "webdataset", "omegaconf", "cv2"]
    imports = "import bip3d.models.bip3d.model, bip3d.losses.criterion"
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); {imports}"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

import json
from dataclasses import replace

import cv2
import pytest
import timm
import torch

from bip3d.config.loading import load_settings
from bip3d.errors import Bip3dError
from bip3d.losses.box_distances import wasserstein
from bip3d.models.brt import heads, point_encoder
from bip3d.models.brt.model import BridgedTransformer
from bip3d.models.brt.transformer import BridgedBlock
from bip3d.models.config import BridgedConfig, ModelConfig, small_bridged
from bip3d.training.worker.optimizer import build_optimizer
from bip3d.weights.folder import save_model
from bip3d.weights.pretrained import load_imagenet_vit
from tests.helpers import Setup, assert_an_empty_view_reaches_every_parameter, losses_of, stirred

NO_BRIDGES = "model.brt.conditional_queries=false", "model.brt.point_to_patch=false"


@pytest.fixture(scope="module")
def setup(rooms):
    return stirred(Setup(rooms, "preset=brt_small"))


@pytest.mark.parametrize("seed", range(5))
def test_points_and_patches_meet_only_through_the_queries(seed):
    torch.manual_seed(seed)
    points, pairs, patches = torch.randint(2, 9, (3,)).tolist()
    block = BridgedBlock(replace(small_bridged(), width=8, centres=[99, points], proposals=pairs))
    x = torch.randn(1, points + 2 * pairs + patches, 8)
    kinds = torch.arange(3).repeat_interleave(torch.tensor([points, 2 * pairs, patches]))
    jacobian = torch.autograd.functional.jacobian(lambda x: block(x, torch.ones(x.shape[:2], dtype=bool)), x)
    reaches = jacobian[0, :, :, 0].abs().sum((1, 3)) > 0
    assert torch.equal(reaches, (kinds[:, None] - kinds).abs() < 2)


@pytest.mark.parametrize("yaw", [0, 0.6, 0.785, -1.2])
def test_a_stretch_turns_a_square_towards_its_target_by_plain_gradient_descent(yaw):
    deltas, centre = torch.zeros(10, requires_grad=True), torch.zeros(3)
    target = torch.tensor([0, 0, 0, 1.1, 0.4, 0.74, yaw, 0, 0])
    for _ in range(10):
        [gradient] = torch.autograd.grad(wasserstein(heads.decode_3d_boxes(deltas, centre, True), target), deltas)
        deltas = deltas - 0.05 * gradient
    box = heads.decode_3d_boxes(deltas, centre, stretch=True).tolist()
    assert box[3] > 2 * box[4]
    assert box[6] == pytest.approx(yaw, abs=0.15)


def test_one_view_gives_20000_points_and_a_scan_50000(setup, monkeypatch):
    sizes, draw = [], point_encoder.point_cloud
    monkeypatch.setattr(point_encoder, "point_cloud", lambda *given: sizes.append(len(cloud := draw(*given))) or cloud)
    tokens, points = point_encoder.PointEncoder(BridgedConfig())(
        setup.batch(setup.sample(0, [0]), setup.sample(1)).views
    )
    assert (sizes, tokens.shape, points.shape) == ([20_000, 50_000], (2, 1024, 384), (2, 1024, 3))


@pytest.mark.parametrize("overrides", [(), NO_BRIDGES])
def test_a_scan_and_its_losses_are_the_same_beside_another(rooms, overrides):
    setup = stirred(Setup(rooms, "preset=brt_small", *overrides))
    short, long = setup.sample(0, [3]), setup.sample(1, range(5))
    batches = setup.batch(short), setup.batch(long), setup.batch(long, short)
    alone, _, together = (setup.network(batch.views, batch.prompts) for batch in batches)
    for found, expected in ((together, alone), (together.image, alone.image)):
        torch.testing.assert_close(found.boxes[:, 1:], expected.boxes, atol=1e-3, rtol=0)
        torch.testing.assert_close(found.token_logits[:, 1:], expected.token_logits, atol=1e-3, rtol=0)
    first, second, both = (torch.stack([*losses_of(setup, b).normalised(1, 1, 1).values()]) for b in batches)
    torch.testing.assert_close(first + second, both, atol=0, rtol=1e-3)


def test_only_point_to_patch_lets_colour_change_the_proposals(rooms, setup):
    for model, changes in ((setup, True), (stirred(Setup(rooms, "preset=brt_small", NO_BRIDGES[1])), False)):
        views = model.batch().views
        votes = [
            model.network.encode_scene(v).votes.centres for v in (views, replace(views, images=255 - views.images))
        ]
        assert torch.equal(*votes) != changes


@pytest.mark.parametrize("overrides", [(), NO_BRIDGES])
def test_every_parameter_gets_a_gradient_with_no_objects_and_no_depth(rooms, overrides):
    setup = Setup(rooms, "preset=brt_small", *overrides)
    assert_an_empty_view_reaches_every_parameter(setup)


@pytest.mark.slow
def test_every_loss_of_one_batch_falls(rooms):
    setup = Setup(rooms, "preset=brt_small")
    batch, optimizer, history = setup.batch(), build_optimizer(setup.network, setup.settings.optimizer), []
    for _ in range(80):
        history.append(losses_of(setup, batch).normalised(*batch.totals))
        sum(history[-1].values()).backward()
        optimizer.step()
        optimizer.zero_grad()
    fallen = {name for name in history[0] if history[-1][name] < 0.8 * history[0][name]}
    assert fallen == {"class", "box", "vote", "image_class", "image_box"}


def test_bfloat16_keeps_geometry_in_float32(setup):
    batch = setup.batch()
    expected = setup.network(batch.views, batch.prompts).votes
    with torch.autocast("cpu", torch.bfloat16):
        found = setup.network(batch.views, batch.prompts)
    assert {found.boxes.dtype, found.image.boxes.dtype, found.token_logits.dtype} == {torch.float32}
    assert torch.equal(found.votes.points, expected.points)
    assert 0 < (found.votes.centres - expected.centres).abs().max() < 0.05


def test_it_never_reads_a_value_on_the_host(rooms, monkeypatch):
    """A meta tensor has none to read, and takes a GPU's path."""
    setup = Setup(rooms, "preset=brt_small")
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: torch.enable_grad())
    batch = setup.batch(setup.sample(0, [0]), setup.sample(1)).to("meta")
    assert setup.network.to("meta")(batch.views, batch.prompts).boxes.shape == (3, 2, 32, 9)


def test_a_timm_vit_loads_and_a_query_sees_what_it_would(monkeypatch):
    vit = timm.create_model("vit_tiny_patch16_224", depth=2, num_classes=0)
    monkeypatch.setattr(timm, "create_model", lambda *_, **__: vit)
    sizes = replace(small_bridged(), width=192, heads=3, layers=2, mlp_ratio=4)
    network, x = BridgedTransformer(ModelConfig("brt", brt=sizes)), torch.randn(1, 600, 192)
    load_imagenet_vit(network, "vit")
    found = network.blocks[1](x, torch.ones(1, 600, dtype=bool))
    torch.testing.assert_close(found[:, 512:576], vit.blocks[1](x)[:, 512:576])
    assert torch.equal(network.patches.pos_embed, vit.pos_embed[:, 1:])


def test_predict_draws_the_pairs_and_fine_tuning_finds_the_preset(setup, rooms, cli, tmp_path):
    save_model(setup.bundle, tmp_path / "brt")
    save_model(Setup(rooms).bundle, tmp_path / "bip3d")
    options = rooms[1], "--scan", "00001", "--classes", "bed,lamp", "--attention"
    for threshold, rows in ((0, 5), (1, 1)):
        out = tmp_path / f"out{threshold}"
        assert cli("predict", *options, "--model", tmp_path / "brt", "--threshold", threshold, "--out", out)[0] == 0
        assert cv2.imread(out / "attention.png").shape == (rows * 282, 6 * 256, 3)
        assert bool(*json.loads((out / "predictions.json").read_text()).values()) == (threshold == 0)
    assert "only a BrT model" in cli("predict", *options, "--model", tmp_path / "bip3d", "--out", tmp_path / "no")[2]
    tuned = Setup(rooms, f"init.model={tmp_path / 'brt'}")
    assert tuned.settings.preset == "brt_small"
    torch.testing.assert_close(tuned.network.state_dict(), setup.network.state_dict())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            ["model.architecture=brt"],
            "needs model.seeds.count=0 loss.denoising=0 init.quick_start=false, as in the presets",
        ),
        (["preset=brt", "task=grounding"], "needs task=detection"),
        (["preset=brt", "model.brt.centres=[64,128]"], "must fall"),
        (["preset=brt", "model.brt.proposals=2000"], "must not exceed the second"),
    ],
)
def test_settings_that_it_cannot_follow_are_refused(words, message):
    with pytest.raises(Bip3dError, match=message):
        load_settings(None, words)

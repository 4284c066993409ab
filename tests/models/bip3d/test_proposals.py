import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bip3d.geometry.boxes import distances_between
from bip3d.geometry.projection import project
from bip3d.losses.auxiliary import vote_loss
from bip3d.models.bip3d.proposals import choose_proposals, pool_votes
from bip3d.models.bip3d.spatial_enhancer import depth_histograms
from bip3d.models.config import PADDING
from bip3d.models.structures import UNMATCHED, Votes
from tests.helpers import Setup, assert_an_empty_view_reaches_every_parameter, losses_of, stirred

SEEDED = "preset=small_seeded"


@pytest.fixture(scope="module")
def setup(rooms):
    return stirred(Setup(rooms, SEEDED))


def chosen(points, logits, count, spacing):
    index, real = choose_proposals(Votes(points[None], points[None], logits[None]), count, spacing)
    return points[index[real]]


def cloud(seed, count, size):
    torch.manual_seed(seed)
    return size * (torch.rand(count, 3) - 0.5), torch.randn(count)


@given(st.integers(0, 999), st.integers(1, 300), st.floats(0.01, 30), st.integers(1, 40))
def test_seeds_keep_apart_and_ignore_the_order_and_repeats_of_points(seed, total, size, count):
    points, logits = cloud(seed, total, size)
    seeds = chosen(points, logits, count, 0.2)
    assert 0 < len(seeds) <= count
    assert (distances_between(seeds, seeds) + torch.eye(len(seeds))).min() >= 0.2
    assert torch.equal(seeds[0], points[logits.argmax()])
    again = torch.randperm(3 * total) % total
    assert torch.equal(chosen(points[again], logits[again], count, 0.2), seeds)


def test_seeds_cover_a_scene_better_than_chance_and_a_small_one_gets_fewer():
    points, logits = cloud(0, 5000, torch.tensor([8, 8, 0]))
    even, random = (distances_between(points, x).amin(1) for x in (chosen(points, logits / 100, 64, 0.1), points[:64]))
    assert even.mean() < 0.9 * random.mean()
    assert len(chosen(points / 20, logits, 64, 0.1)) < 16


@given(st.integers(0, 999), st.floats(0.1, 20), st.floats(0.1, 1))
def test_pooling_is_a_gaussian_mean_of_the_real_votes(seed, size, radius):
    (ends, logits), real = cloud(seed, 200, size), torch.arange(200) < 150
    centres, outline = pool_votes(Votes(ends[None] + 0.3, ends[None], logits[None], real[None]), ends[None, :9], radius)
    weights = (logits.sigmoid() * real).double() * (-((distances_between(ends[:9], ends) / radius) ** 2)).exp()
    expected = weights @ ends.double() / weights.sum(1, keepdim=True)
    torch.testing.assert_close(centres[0], expected.float(), atol=1e-3, rtol=0)
    torch.testing.assert_close(outline[0, :, :3], torch.full((9, 3), 0.9), atol=1e-3, rtol=0)
    assert outline.isfinite().all()


def test_a_rug_is_taught_and_seeded_like_any_object():
    points, _ = cloud(0, 2000, torch.tensor([6, 6, 0.02]))
    rug, logits = torch.tensor([[[2, 1, 0.005, 1, 0.6, 0.01, 0, 0, 0]]]), torch.zeros(2000, requires_grad=True)
    vote_loss(Votes(points[None], points[None], logits[None]), rug, torch.ones(1, 1, dtype=torch.bool)).backward()
    assert ((chosen(points, -logits.grad, 8, 0.1)[0] - rug[0, 0, :3]).abs() < torch.tensor([0.55, 0.35, 0.02])).all()


@pytest.mark.parametrize("use_depth", [True, False])
def test_candidates_lie_on_measured_surfaces_or_else_on_predicted_ones(rooms, use_depth):
    setup = Setup(rooms, SEEDED, f"model.use_depth={use_depth}")
    batch = setup.batch(setup.sample(0, [4]))
    batch.views.depth[:, :40] = 0
    found = setup.network(batch.views, batch.prompts)
    pixels, depths = project(batch.views.projections[0], found.votes.points[0])
    measured = batch.views.depth[0, pixels[:, 1].round().long(), pixels[:, 0].round().long()]
    predicted = found.depth_probs[0, : len(depths)] @ setup.network.spatial_enhancer.bin_depths
    assert 0.3 < (measured > 0).float().mean() < 0.7
    torch.testing.assert_close(depths, torch.where((measured > 0) & use_depth, measured, predicted), atol=1e-4, rtol=0)


def test_the_prior_gives_an_untrained_model_the_measured_depth(rooms):
    setup = Setup(rooms, "model.spatial.depth_prior=true")
    batch = setup.batch()
    measured = depth_histograms(batch.targets.depth, setup.settings.model.spatial)
    gaps = (setup.network(batch.views, batch.prompts).depth_probs - measured).abs().sum(-1)
    assert gaps[measured.sum(-1) > 0.99].mean() < 0.3


def test_a_scan_is_the_same_beside_one_with_more_views(setup):
    short, long = setup.sample(0, [0, 6]), setup.sample(1, range(5))
    batches = setup.batch(short), setup.batch(long), setup.batch(long, short)
    alone, _, together = (setup.network(batch.views, batch.prompts) for batch in batches)
    assert together.counts == alone.counts * 2
    torch.testing.assert_close(together.boxes[:, 1:], alone.boxes, atol=1e-4, rtol=0)
    first, second, both = (torch.stack([*losses_of(setup, b).normalised(1, 1, 1, 1).values()]) for b in batches)
    torch.testing.assert_close(first + second, both, atol=0, rtol=1e-4)


def test_spare_seeds_are_never_matched(rooms):
    setup = Setup(rooms, SEEDED, "model.seeds.spacing=1.5", "loss.denoising=0")
    sample = setup.sample(0, range(12))
    (prompt,) = sample.prompts
    prompt.boxes, prompt.box_phrases = prompt.boxes[:2], prompt.box_phrases[:2]
    batch = setup.batch(sample)
    spare, matches = (
        setup.network(batch.views, batch.prompts, batch.noisy).groups == PADDING,
        losses_of(setup, batch).matches,
    )
    assert spare.sum() > 2
    assert (matches[:, spare] == UNMATCHED).all()
    assert np.array_equal((matches != UNMATCHED).sum(-1), [[2]] * 3)


@pytest.mark.parametrize(
    "override", ["model.fusion=late", "model.use_depth=false", "model.seeds={prefer_objects: false, features: false}"]
)
def test_every_parameter_gets_a_gradient_with_one_view_no_objects_and_no_depth(rooms, override):
    assert_an_empty_view_reaches_every_parameter(Setup(rooms, SEEDED, override))


def test_bfloat16_keeps_the_seeds_in_float32(setup):
    batch = setup.batch()
    with torch.autocast("cpu", torch.bfloat16):
        found = setup.network(batch.views, batch.prompts)
    assert found.boxes.dtype == found.votes.centres.dtype == found.votes.logits.dtype == torch.float32
    assert (found.votes.centres - setup.network(batch.views, batch.prompts).votes.centres).abs().mean() < 0.02

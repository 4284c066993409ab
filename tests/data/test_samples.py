from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bip3d.data.prompts import PromptEncoder, build_tokenizer
from bip3d.data.sample import class_prompt, grid_mask
from bip3d.data.statistics import kmeans_anchors
from bip3d.data.transforms import CameraConfig, WarpedViews, warp_frames
from bip3d.errors import Bip3dError
from data_shards.geometry.frames import shrunk
from data_shards.scan import Frame, pinhole, spread
from tests.helpers import Setup, pixel_of, sample_bytes


@pytest.fixture(scope="module")
def setup(rooms):
    return Setup(rooms)


def edge_frame(scale=1000):
    """ScanNet's two cameras, looking at a vertical edge at x/z = 0.1 and a horizontal one at y/z = −0.2."""
    cameras = pinhole(1170, 1165, 647, 483), pinhole(577, 578, 318, 241)
    near = []
    for k, shape in zip(cameras, ((968, 1296), (480, 640)), strict=True):
        rows, columns = np.indices(shape)
        near.append((columns < k[0, 2] + 0.1 * k[0, 0]) & (rows > k[1, 2] - 0.2 * k[1, 1]))
    color = np.repeat(np.where(near[0], 250, 50).astype(np.uint8)[..., None], 3, -1)
    depth = (np.where(near[1], 1.5, 4) * scale).astype(np.uint16)
    return Frame(color, cameras[0], np.eye(4), depth, cameras[1], scale)


@pytest.mark.parametrize("standardise", [True, False])
@pytest.mark.parametrize(("shift", "scale"), [(0, 1000), (0.05, 4000), (-0.03, 10000)])
def test_colour_depth_and_intrinsics_agree_after_the_warp(standardise, shift, scale):
    views = warp_frames([shrunk(edge_frame(scale))], CameraConfig(standardise=standardise), shift)
    view = WarpedViews(*(array[0] for array in vars(views).values()))
    assert set(np.unique(view.depth)) <= {0, 1.5, 4}
    column, row = pixel_of([0.1, -0.2, 1], view.intrinsics, view.camera_to_world)
    for near in (view.color[..., 0] > 150, view.depth == 1.5):
        assert np.flatnonzero(near[256]).max() + 0.5 == pytest.approx(column, abs=1)
        assert np.flatnonzero(near[:, 256]).min() - 0.5 == pytest.approx(row, abs=1)
    if standardise:
        np.testing.assert_allclose(view.intrinsics, pinhole(432.579, 539.857, 256, 256 + 512 * shift))


def test_the_grid_mask_blanks_a_quarter_of_every_view_alike():
    shares = []
    for seed in range(200):
        images = [np.ones((128, 128)), np.ones((128, 128))]
        grid_mask(images, np.random.default_rng(seed))
        np.testing.assert_array_equal(*images)
        shares.append(1 - images[0].mean())
    assert np.mean(shares) == pytest.approx(0.25, abs=0.02)


def test_the_depth_target_is_taken_before_the_grid_mask(rooms, setup):
    masked, clean = Setup(rooms, "data.depth_grid_mask=1").sample(), setup.sample()
    np.testing.assert_array_equal(masked.depth_target, clean.depth_target)
    assert (masked.views.depth == 0).sum() > (clean.views.depth == 0).sum()


def test_targets_are_the_visible_boxes_and_point_at_their_own_names(setup):
    scan = setup.shards.scan(0).read([0])
    scan.frames = [replace(scan.frames[0], visible=[0, 1, 2])]
    scan.boxes[1, 2] = 3.5
    sample = setup.make_sample(scan, np.random.default_rng(0), setup.bundle.classes)
    np.testing.assert_array_equal(sample.prompts[0].boxes, scan.boxes[[0, 2]])
    batch = setup.batch(sample)
    words = [setup.bundle.tokenizer.decode(batch.prompts.ids[0, mask].tolist()) for mask in batch.targets.tokens[0]]
    assert words == [scan.labels[0], scan.labels[2]]


@given(st.lists(st.sampled_from("abcdefgh"), max_size=12), st.integers(1, 10), st.integers(0, 99))
def test_a_prompt_names_each_present_class_once(present, size, seed):
    phrases = class_prompt(present, list("abcdefgh"), size, np.random.default_rng(seed))
    assert set(present) <= set(phrases)
    assert len(phrases) == len(set(phrases)) == max(min(size, 8), len(set(present)))


def test_phrases_keep_their_own_tokens():
    tokenizer = build_tokenizer(["table", "coffee table", "tv_monitor"])
    tokenizer.add_special_tokens(["[SEP]"])
    encoder = PromptEncoder(tokenizer, 16)
    prompts = encoder.encode([["Coffee Table", "table", "TV_monitor", "a [SEP] b-c."], ["table"]])
    assert prompts.phrase_tokens(torch.tensor([[0, 1, 2], [0, 1, 2]])).sum(-1).tolist() == [[2, 1, 2], [1, 0, 0]]
    assert (prompts.ids == encoder.end).sum(-1).tolist() == [4, 1]
    for bad in (" ", "table " * 16):
        with pytest.raises(Bip3dError, match="needs 1 to 15"):
            encoder.encode([[bad]])


@pytest.mark.parametrize("distinct", [0, 2, 40])
def test_anchors_find_the_clusters_or_fill_up(distinct):
    random = np.random.default_rng(0)
    clusters = np.array([[0, 0, z, 1, 2, 3, 0, 0, 0] for z in (1, 3, 5, 7)], float)
    boxes = (clusters[np.arange(distinct) % 4] + random.normal(0, 0.01, (distinct, 9))).repeat(3, 0)
    anchors = kmeans_anchors(boxes, 4)
    assert anchors.shape == (4, 9)
    assert np.isfinite(anchors).all()
    for cluster in clusters[:distinct]:
        assert np.abs(anchors - [*cluster[:3], *np.log(cluster[3:6]), 0, 0, 0]).max(1).min() < 0.05


def test_evaluation_frames():
    assert spread(3, 50) == [0, 1, 2]
    assert spread(66, 50)[:5] == [0, 1, 2, 3, 5]


def test_samples_do_not_depend_on_ranks_loaders_or_resuming(setup):
    samples = partial(sample_bytes, setup, setup.shards)
    expected = samples()
    assert len(set(expected)) == 12
    assert samples(range(1, 3)) == expected[4:]
    assert samples(rank=1, world_size=2, processes=2) == expected[1::2]
    assert not set(samples(seed=1)) & set(expected)

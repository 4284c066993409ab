"""World augmentation, lifting, 2D boxes and point sampling."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from bip3d.data.config import WorldConfig
from bip3d.data.transforms import WorldMove
from bip3d.geometry.boxes import box_corners, box_points, distances_between
from bip3d.geometry.projection import NEAR, image_boxes, image_shares, project, project_visible
from bip3d.losses.box_distances import area, image_box_loss
from bip3d.models.brt.point_encoder import evenly_spread, neighbours, point_cloud
from bip3d.models.structures import Views
from data_shards.scan import pinhole
from tests.helpers import Setup, angles, boxes, pixel_of

INTRINSICS = pinhole(50, 60, 31.5, 23.5)  # of 64×48 pixels
AHEAD = torch.from_numpy(INTRINSICS @ np.eye(3, 4))
moves = st.builds(WorldMove, st.booleans(), angles, st.floats(0.5, 1.5))
seeds = st.integers(0, 2**32 - 1)


def pose_of(seed):
    random, pose = np.random.default_rng(seed), np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.random(rng=random).as_matrix(), random.uniform(-3, 3, 3)
    return pose


def views_of(depth, pose):
    return Views.from_cameras(np.zeros((1, 48, 64, 3), np.uint8), depth[None], INTRINSICS[None], pose[None], [1])


@given(moves, seeds)
def test_an_augmented_point_keeps_its_pixel_and_its_depth(move, seed):
    pose, depth = pose_of(seed), np.random.default_rng(seed).uniform(0.5, 5, (48, 64))
    before, after = views_of(depth, pose), views_of(depth, move.cameras(pose))
    points, moved = (point_cloud(views, 0, 1, 50) for views in (before, after))
    np.testing.assert_allclose(move.points(points.numpy()), moved, atol=1e-4)
    torch.testing.assert_close(
        *(project(v.projections, p) for v, p in ((after, moved), (before, points))), atol=1e-2, rtol=0
    )
    point = points[7].double().numpy()
    assert pixel_of(move.points(point), INTRINSICS, move.cameras(pose)) == pytest.approx(
        pixel_of(point, INTRINSICS, pose)
    )


@given(moves, boxes)
def test_an_augmented_box_keeps_its_corners(move, box):
    corners, moved = (box_corners(torch.from_numpy(rows))[0].numpy() for rows in (box[None], move.boxes(box[None])))
    assert KDTree(moved).query(move.points(corners))[0].max() < 1e-9


def test_no_augmentation_is_the_identity_and_scale_is_the_same_along_every_axis():
    assert (WorldMove(False, 0, 1).matrix == np.eye(3)).all()
    assert np.linalg.norm(WorldMove(True, np.pi / 6, 1.15).matrix, axis=1) == pytest.approx([1.15] * 3)


def test_a_sample_moves_as_one_and_is_never_mirrored_if_it_has_descriptions(rooms):
    still = Setup(rooms, "data.shift=0")
    world = WorldConfig(flip=1, turn=180, scale=0.3)
    make = replace(still.make_sample, data=replace(still.settings.data, world=world))
    stored = still.shards.scan(0)
    for descriptions, handedness in ((None, -1), (stored.descriptions("vg"), 1)):
        arguments = stored.read([0, 4]), still.bundle.classes, descriptions
        pair = [maker(arguments[0], np.random.default_rng(0), *arguments[1:]) for maker in (still.make_sample, make)]
        assert np.sign(np.linalg.det(pair[1].views.camera_to_world)).tolist() == [handedness] * 2
        assert not np.allclose(pair[0].prompts[0].boxes, pair[1].prompts[0].boxes, atol=0.1)
        batches = [still.batch(sample) for sample in pair]
        flat = [image_boxes(b.targets.boxes, b.views.projections[:, None], 128, 128) for b in batches]
        torch.testing.assert_close(*flat, atol=1e-3, rtol=0)


@given(seeds, st.floats(0.5, 6), st.floats(0.3, 3))
def test_a_hidden_point_gets_no_patch_features(seed, wall, behind):
    depth = np.full((48, 64), wall)
    depth[:, :8] = 0
    views = views_of(depth, pose_of(seed))
    camera, surface = views.camera_to_world[0, :3, 3], point_cloud(views, 0, 1, 100)
    pixels, seen = project_visible(surface[None], views.projections, views.depth)
    assert seen.all()
    torch.testing.assert_close(pixels.float(), project(views.projections, surface)[0], atol=0.01, rtol=0)
    for hidden in (camera + (surface - camera) * (1 + behind / wall), 2 * camera - surface):
        assert not project_visible(hidden[None], views.projections, views.depth)[1].any()
    assert not project_visible(surface[None], views.projections, torch.zeros_like(views.depth))[1].any()


@given(boxes)
def test_a_2d_box_bounds_the_part_of_its_box_that_is_in_front(box):
    """The boxes lie around the camera, so most reach behind it. The reference projects points of a fine lattice."""
    box, steps = torch.from_numpy(box), torch.linspace(-0.5, 0.5, 41).double()
    found = image_boxes(box, AHEAD, 48, 64)
    pixels, depths = project(AHEAD, box_points(box, torch.cartesian_prod(steps, steps, steps)))
    shares = image_shares(pixels[depths >= NEAR], 48, 64).clamp(0, 1)
    assert (shares >= found[:2] - 1e-9).all() and (shares <= found[2:] + 1e-9).all()
    if depths.min() >= NEAR:
        torch.testing.assert_close(found, torch.cat([shares.amin(0), shares.amax(0)]))
    assert depths.max() >= NEAR or area(found) == 0


def test_a_box_that_passes_the_camera_on_the_right_stays_on_the_right():
    box = torch.tensor([1.0, 0, 1, 1, 0.2, 6, 0, 0, 0]).double()  # x from 0.5 to 1.5, z from −2 to 4
    assert image_boxes(box, AHEAD, 48, 64).tolist() == pytest.approx([0.5 + 50 * 0.5 / 4 / 64, 0, 1, 1])


def test_the_2d_loss_is_l1_plus_generalised_iou():
    first, second = torch.tensor([[0, 0, 0.2, 0.2], [0.4, 0, 0.6, 0.2]])
    assert image_box_loss(first, torch.stack([first, second])).tolist() == pytest.approx([0, 0.8 + 4 / 3], abs=1e-4)


@given(seeds)
def test_every_prefix_of_the_chosen_points_covers_a_cloud_of_uneven_density(seed):
    random = np.random.default_rng(seed)
    cloud = np.vstack([random.uniform(0, 0.5, (4000, 3)), random.uniform(0, 4, (400, 3))]) * [1, 1, 0]
    chosen = evenly_spread(torch.from_numpy(cloud - 100).float(), 256).numpy() + 100
    assert len(np.unique(chosen, axis=0)) == 256
    assert [KDTree(chosen[:count]).query(cloud)[0].max() < gap for count, gap in ((256, 0.72), (32, 1.83))] == [
        True
    ] * 2


def test_the_tree_finds_the_neighbours_that_a_gpu_would():
    centres, points = torch.rand(220, 3, generator=torch.Generator().manual_seed(0)).split([20, 200])
    distances, expected = distances_between(centres, points).topk(8, largest=False)
    assert torch.equal(neighbours(centres, points, 8, 0.2), torch.where(distances <= 0.2, expected, expected[:, :1]))

from itertools import permutations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from bip3d.geometry.boxes import box_corners, rotation_matrices, rough_ious
from bip3d.geometry.iou import box_iou
from bip3d.losses.box_distances import DISTANCES, box_loss
from data_shards.geometry.boxes import box_angles, box_rotations, points_in_boxes
from tests.helpers import angles, boxes

UNIT = np.array([0, 0, 0, 1, 1, 1, 0, 0, 0], float)


def iou(first, second):
    return box_iou(np.array([first]), np.array([second])).item()


def rewritten(box, order):
    """The same box, with its axes in another order."""
    order = list(order)
    return np.concatenate([box[:3], box[3:6][order], box_angles(box_rotations(box[None])[0][:, order])])


@given(boxes)
def test_both_libraries_agree_on_the_convention(box):
    a, b, c = (
        Rotation.from_rotvec(np.eye(3)[axis] * t).as_matrix() for axis, t in zip((2, 0, 1), box[6:], strict=True)
    )
    np.testing.assert_allclose(rotation_matrices(torch.from_numpy(box[6:])), a @ b @ c, atol=1e-12)
    np.testing.assert_allclose(box_rotations(box[None])[0], a @ b @ c, atol=1e-12)
    corners = box_corners(torch.from_numpy(box)).numpy()
    assert [points_in_boxes(corners, box[None], margin).item() for margin in (1e-6, -1e-6)] == [8, 0]


@given(boxes, st.sampled_from(list(permutations(range(3)))))
def test_a_box_is_itself_however_it_is_written(box, order):
    other = rewritten(box, order)
    assert iou(box, other) == pytest.approx(1, abs=1e-4)
    for name in ("wasserstein", "chamfer", "permuted_corners"):
        assert box_loss(torch.from_numpy(box), torch.from_numpy(other), name) < 1e-3


@given(boxes, boxes, st.tuples(angles, angles, angles))
def test_iou_is_symmetric_and_survives_a_rigid_move(first, second, turn):
    rotation = Rotation.from_euler("xyz", turn).as_matrix()
    moved = [
        np.concatenate([rotation @ box[:3] + 100, box[3:6], box_angles(rotation @ box_rotations(box[None])[0])])
        for box in (first, second)
    ]
    assert iou(second, first) == pytest.approx(iou(first, second), abs=1e-6)
    assert iou(*moved) == pytest.approx(iou(first, second), abs=1e-4)


@given(boxes, st.floats(0, 1.5), st.integers(0, 2))
def test_iou_of_a_box_slid_along_its_own_axis(box, share, axis):
    slid = box.copy()
    slid[:3] += box_rotations(box[None])[0][:, axis] * box[3 + axis] * share
    assert iou(box, slid) == pytest.approx(max(1 - share, 0) / (1 + share), abs=1e-5)


def test_iou_of_thin_distant_and_empty_boxes():
    thin = [100, 100, 0, 2, 1, 0.001, 0.3, 0.4, 0.5]
    assert iou(thin, thin) == 1
    assert iou(UNIT, np.zeros(9)) == iou(np.zeros(9), np.zeros(9)) == 0
    assert box_iou(np.zeros((0, 9)), UNIT[None]).shape == (0, 1)


@pytest.mark.parametrize(
    ("name", "shifted", "stretched"),
    [("wasserstein", 0.2, 0.4), ("l1", 0.2, 0.4), ("chamfer", 0.4, 0.4), ("permuted_corners", 0.2, 0.2)],
)
def test_box_distances_by_hand(name, shifted, stretched):
    others = torch.from_numpy(UNIT + np.eye(9)[[0, 4]] * [[0.2], [0.4]])
    assert box_loss(others, torch.from_numpy(UNIT), name).tolist() == pytest.approx([shifted + 0.8 * 0.2, stretched])


@pytest.mark.parametrize("name", DISTANCES)
def test_box_losses_broadcast_and_have_finite_gradients_at_zero(name):
    first = torch.rand(2, 3, 9, generator=torch.Generator().manual_seed(0)).requires_grad_()
    pairs = box_loss(first[:, :, None], first.detach()[:, None], name)
    assert pairs[1, 0, 2].item() == pytest.approx(box_loss(first[1, 0], first[1, 2], name).item())
    pairs.sum().backward()
    assert first.grad.isfinite().all()


@given(boxes, boxes, st.sampled_from(list(permutations(range(3)))))
def test_rough_ious_are_exact_for_level_boxes_and_ignore_how_a_box_is_written(first, second, order):
    def rough(*pair):
        return rough_ious(torch.from_numpy(np.stack(pair)))[0, 1].item()

    assert rough(first, second) == pytest.approx(rough(second, rewritten(first, order)), abs=1e-4)
    first[6:] = second[6:] = 0
    assert rough(first, second) == pytest.approx(iou(first, second), abs=1e-4)

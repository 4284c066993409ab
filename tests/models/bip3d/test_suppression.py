import pytest
import torch

from bip3d.models.bip3d.suppression import Suppression
from bip3d.weights.folder import save_model
from tests.helpers import Setup


def penalties(places, scores, is_object):
    boxes = torch.tensor([[[x, 0, 0, 1, 1, 1, 0, 0, 0.0] for x in places]])
    padding = torch.arange(len(places)) + 9.0  # A padding token must not decide who is better.
    logits = torch.stack([torch.tensor(scores), padding], -1)[None]
    arguments = torch.randn(1, len(places), 4), boxes, logits, torch.tensor([is_object]), torch.tensor([[True, False]])
    return Suppression(4)(*arguments).flatten().tolist()


def test_a_query_loses_by_its_overlap_with_a_better_one():
    found = penalties([0, 0, 0.5, 3], [2.0, 1, 0, -1], [True] * 4)
    assert found == pytest.approx([0, -8, -8 / 3, 0], abs=1e-3)


def test_denoising_and_padding_queries_neither_suppress_nor_are_suppressed():
    assert penalties([0, 0, 0], [2.0, 1, 0], [False, True, False]) == [0, 0, 0]


def test_a_stored_model_keeps_its_design_unless_it_is_asked_to_gain_suppression(rooms, tmp_path):
    save_model(Setup(rooms, "preset=small", "model.decoder.suppression=false").bundle, tmp_path / "old")
    start = f"init.model={tmp_path}/old"
    assert Setup(rooms, start).network.decoder.suppression is None
    assert Setup(rooms, start, "model.decoder.suppression=true").network.decoder.suppression is not None

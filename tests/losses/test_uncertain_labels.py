"""What model-labelled boxes teach, from their scores in shards to the gradients."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from bip3d.data.config import DataConfig
from bip3d.data.datasets import count_labels
from bip3d.errors import Bip3dError
from bip3d.losses.auxiliary import vote_loss
from bip3d.losses.config import LossConfig
from bip3d.losses.criterion import compute_losses
from bip3d.models.structures import Predictions, Votes
from data_shards.shards.dataset import ShardDataset
from tests.helpers import Setup, losses_of, read_all, stirred, write_scans


@pytest.fixture(scope="module")
def setup(rooms):
    return stirred(Setup(rooms, "loss.denoising=0"))


def batch_of(setup, scores, scan=0):
    """Two boxes of different classes, far apart, with these scores. A score of None leaves its box out."""
    stored = setup.shards.scan(scan).read([0, 6])
    boxes = np.array([[x, 0, 0.5, 1, 1, 1, 0, 0, 0] for x in (-2, 2)], float)
    frames = [replace(frame, visible=[n for n in (0, 1) if scores[n] is not None]) for frame in stored.frames]
    scan = replace(stored, frames=frames, boxes=boxes, labels=["bed", "lamp"], scores=np.array(scores, float))
    return setup.batch(setup.make_sample(scan, np.random.default_rng(0), setup.bundle.classes))


def gradients(setup, scores):
    """Put one query near each box and one far from both. Return their gradients, by class name and by box."""
    batch = batch_of(setup, scores)
    boxes = torch.tensor([[[[x, 0.2, 0.5, 1, 1, 1, 0, 0, 0] for x in (-2, 2, 9)]]], requires_grad=True)
    logits = torch.zeros(1, 1, 3, batch.prompts.ids.shape[1], requires_grad=True)
    predictions = Predictions(boxes, logits, torch.zeros(1, 3, dtype=torch.long), (3,))
    losses = compute_losses(predictions, batch.views, batch.prompts, batch.targets, setup.network.config, LossConfig())
    (losses.classes + losses.boxes).backward()
    words = [setup.bundle.tokenizer.id_to_token(number) for number in batch.prompts.ids[0].tolist()]
    return {name: logits.grad[0, 0, :, words.index(name)] for name in ("bed", "lamp")}, boxes.grad[0, 0]


def test_a_box_counts_as_much_as_its_score(setup):
    (sure, sure_boxes), (absent, _) = gradients(setup, [1, 1]), gradients(setup, [1, None])
    found, boxes = gradients(setup, [1, 0.6])
    assert sure["lamp"][1] < 0 < absent["lamp"][1]
    torch.testing.assert_close(found["lamp"], 0.6 * sure["lamp"] + 0.4 * absent["lamp"])
    torch.testing.assert_close(found["bed"], sure["bed"])
    assert sure_boxes[1].abs().sum() > 0
    torch.testing.assert_close(boxes, sure_boxes * torch.tensor([[1], [0.6], [1]]))


def test_an_unsure_box_is_neither_a_target_nor_background(setup):
    (absent, _), (found, boxes) = gradients(setup, [1, None]), gradients(setup, [1, 0.05])
    assert (found["lamp"][1], boxes[1].abs().sum()) == (0, 0)
    assert found["lamp"][[0, 2]].equal(absent["lamp"][[0, 2]]), "elsewhere its class is still absent"
    assert found["bed"].equal(absent["bed"]), "and other classes are still absent from it"


def test_votes_weigh_as_their_box_and_not_at_all_in_an_ignore_region(setup):
    def gradient(scores):
        targets, points = batch_of(setup, scores).targets, torch.tensor([[[x, 0.2, 0.5] for x in (-2, 2, 9)]])
        votes = Votes(points, points, logits := torch.zeros(1, 3, requires_grad=True))
        vote_loss(votes, targets.objects, targets.is_object, targets.scores).backward()
        return logits.grad[0]

    sure = gradient([1, 1])
    assert sure[1] < 0 < gradient([1, None])[1]
    torch.testing.assert_close(gradient([1, 0.6]), sure * torch.tensor([1, 0.6, 1]))
    torch.testing.assert_close(gradient([1, 0.05]), sure * torch.tensor([1, 0, 1]))


@pytest.mark.parametrize("design", ["preset=small", "model.fusion=late data.prompts=2", "preset=brt_small"])
def test_peoples_labels_teach_the_same_beside_model_labelled_ones(rooms, design):
    setup = stirred(Setup(rooms, *design.split()))
    scan = setup.shards.scan(1).read([0, 4, 8])
    scan.scores = np.resize([0.05, 0.7], len(scan.boxes))
    samples = [setup.sample(), setup.make_sample(scan, np.random.default_rng(0), setup.bundle.classes)]
    batches = [setup.batch(*some) for some in (samples[:1], samples[1:], samples)]
    assert [batch.targets.scores is None for batch in batches] == [True, False, False]
    with torch.no_grad():
        people, model, both = (losses_of(setup, batch).normalised(1, 1, 1) for batch in batches)
    torch.testing.assert_close(both, {name: people[name] + model[name] for name in both}, rtol=1e-3, atol=1e-3)


def test_scores_come_from_the_shards_and_a_set_of_only_unsure_boxes_is_refused(rooms, tmp_path):
    scan = read_all(rooms[1])[0]
    url = write_scans([replace(scan, scores=np.full(len(scan.boxes), 0.05), labelled_by="teacher")], tmp_path / "set")
    with pytest.raises(Bip3dError, match=r"data\.ignore_below.*all are ignored; the best has 0\.05"):
        count_labels(ShardDataset([url]), DataConfig(), refuse=True)
    (batch,) = Setup((url, url), "data.ignore_below=0").stream(1, 1).batches()
    assert batch.targets.scores.targets.unique().tolist() == pytest.approx([0.05])

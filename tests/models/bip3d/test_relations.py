import pytest
import torch
import torch.nn.functional as F

from bip3d.models.bip3d.relations import Relations
from bip3d.models.config import DecoderConfig, ModelConfig, TextEncoderConfig


def head_of(width, word_width, rerank):
    return Relations(
        ModelConfig(width=width, text=TextEncoderConfig(width=word_width), decoder=DecoderConfig(rerank=rerank))
    )


def cubes(centres):
    return F.pad(F.pad(centres, (0, 3), value=0.5), (0, 3))


def chairs_and_a_bed(rerank, places, sign):
    """Return the change to each chair's score for "chair farthest bed", or with a negative `sign` for "nearest"."""
    head, eye, count = head_of(4, 4, rerank), torch.eye(4), len(places)
    head.norm = head.query = head.word = torch.nn.Identity()
    head.weights.weight.data[1, 2] = sign
    queries, words = 20 * eye[[0] * count + [1]][None, None], eye[None, [0, 2, 1]]
    boxes = cubes(F.pad(torch.tensor([*places, 0.0])[None, None, :, None], (0, 2)))
    scores, is_object = queries @ words.mT - 10, torch.ones(1, count + 1, dtype=torch.bool)
    return head(queries, boxes, scores, is_object, words, torch.ones(1, 3))[0][0, 0, :count, 0].detach()


@pytest.mark.parametrize("rerank", [False, True])
def test_a_word_ranks_queries_by_their_distance_from_what_another_word_names(rerank):
    for sign, best in ((1, 1), (-1, 0)):
        change = chairs_and_a_bed(rerank, [1, 4], sign)
        assert (int(change.argmax()), bool((change <= 0).all())) == (best, True)


def test_reranking_judges_a_candidate_against_other_objects_and_not_by_a_threshold():
    near, far = (chairs_and_a_bed(True, places, -5) for places in ([1, 2], [4, 5]))
    torch.testing.assert_close(near, far, atol=1e-3, rtol=0)
    assert near[0] > -0.1 > -1 > near[1]
    assert chairs_and_a_bed(True, [5, 5.05], -5).min() > -0.01  # Its own duplicate is no rival.


@pytest.mark.parametrize("rerank", [False, True])
def test_other_phrases_and_noisy_queries_change_nothing(rerank):
    torch.manual_seed(0)
    head = head_of(8, 6, rerank)
    torch.nn.init.normal_(head.weights.weight)
    queries, boxes, words = torch.randn(2, 1, 7, 8), cubes(torch.randn(2, 1, 7, 3)), torch.randn(1, 9, 6)
    scores = torch.randn(2, 1, 7, 9)
    ordinary, segments = torch.arange(7)[None] < 5, torch.tensor([[0, 1, 1, 1, 1, 2, 2, 2, -1]])
    whole, _ = head(queries, boxes, scores, ordinary, words, segments)
    candidates = queries[:, :, :5], boxes[:, :, :5], scores[..., :5, :5]
    alone, _ = head(*candidates, ordinary[:, :5], words[:, :5], segments[:, :5])
    torch.testing.assert_close(whole[:, :, :5, :5], alone)
    whole.sum().backward()
    assert head.weights.weight.grad.isfinite().all()

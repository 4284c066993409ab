import torch

from bip3d.models.bip3d.relations import Relations


def test_a_word_ranks_queries_by_their_distance_from_what_another_word_names():
    head, eye = Relations(4, 4), torch.eye(4)
    head.norm = head.query = head.word = torch.nn.Identity()
    queries, words = 20 * eye[[0, 0, 1]][None, None], eye[None, [0, 2, 1]]  # chair, chair, bed; "chair farthest bed"
    centres = torch.tensor([[[[1.0, 0, 0], [4, 0, 0], [0, 0, 0]]]])
    for sign, best in ((1, 1), (-1, 0)):
        with torch.no_grad():
            head.weights.weight[1, 2] = sign
        change, _ = head(queries, centres, torch.ones(1, 3, dtype=torch.bool), words, torch.ones(1, 3))
        assert (int(change[0, 0, :2, 0].argmax()), bool((change <= 0).all())) == (best, True)


def test_other_phrases_and_noisy_queries_change_nothing():
    torch.manual_seed(0)
    head = Relations(8, 6)
    torch.nn.init.normal_(head.weights.weight)
    queries, centres, words = torch.randn(2, 1, 7, 8), torch.randn(2, 1, 7, 3), torch.randn(1, 9, 6)
    ordinary, segments = torch.arange(7)[None] < 5, torch.tensor([[0, 1, 1, 1, 1, 2, 2, 2, -1]])
    whole, _ = head(queries, centres, ordinary, words, segments)
    alone, _ = head(queries[:, :, :5], centres[:, :, :5], ordinary[:, :5], words[:, :5], segments[:, :5])
    torch.testing.assert_close(whole[:, :, :5, :5], alone)
    whole.sum().backward()
    assert head.weights.weight.grad.isfinite().all()

import pytest
import torch
import torch.distributed as dist
from torch import nn

from bip3d.training.worker.orthogonal import OrthogonalUpdates


@pytest.mark.parametrize("moved", [True, False])
def test_wide_matrices_move_equally_in_each_direction_of_their_update(monkeypatch, moved):
    for name, value in {"get_rank": 0, "get_world_size": 1, "all_reduce": None}.items():
        monkeypatch.setattr(dist, name, lambda *_, value=value: value)
    torch.manual_seed(0)
    network = nn.ModuleList([nn.Linear(20, 50), nn.Conv2d(8, 16, 3), nn.Linear(3, 50), nn.Embedding(20, 20)])
    optimizer = torch.optim.SGD([{"params": network.parameters(), "lr_scale": 0.5}], 0.01)
    before = [layer.weight.detach().clone() for layer in network]
    with OrthogonalUpdates(network, optimizer, 0.3).replacing(rate=0.1):
        for layer in network:
            layer.weight.grad = moved * (torch.randn_like(layer.weight) + 1)
        optimizer.step()
    for number, (layer, old) in enumerate(zip(network, before, strict=True)):
        update, plain = (layer.weight.detach() - old).flatten(1), -0.01 * layer.weight.grad.flatten(1)
        if number >= 2 or not moved:  # A step that was skipped after an overflow must change nothing.
            torch.testing.assert_close(update, plain)
        else:
            left, _, right = torch.linalg.svd(plain, full_matrices=False)
            lengths = left.T @ update @ right.T / (0.3 * 0.5 * 0.1 * max(update.shape) ** 0.5)
            torch.testing.assert_close(lengths, torch.eye(len(lengths)), atol=0.35, rtol=0)

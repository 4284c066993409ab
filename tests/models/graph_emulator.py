"""CUDA graphs on a CPU. Like a real graph, a replay repeats the operations on the same memory, and runs no Python."""

from contextlib import contextmanager, nullcontext

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only


class Graph(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        assert function is not torch.ops.aten._local_scalar_dense.default, "a graph cannot read a value on the host"
        # Aliases are kept, because autograd may later change the shape of the very tensors that it passes here.
        arguments = tree_map_only(torch.Tensor, torch.ops.aten.alias.default, (args, kwargs or {}))
        result = function(*args, **kwargs or {})
        if not function.is_view:
            self.calls.append((function, *arguments, tree_map_only(torch.Tensor, torch.ops.aten.alias.default, result)))
        return result

    @torch.no_grad()
    def replay(self):
        with torch.autocast("cpu", enabled=False):
            for function, args, kwargs, places in self.calls:
                for place, value in zip(tree_leaves(places), tree_leaves(function(*args, **kwargs)), strict=True):
                    if torch.is_tensor(place) and place.data_ptr() != value.data_ptr():
                        place.data.copy_(value)


@contextmanager
def _capture(graph, **_):
    with torch.random.fork_rng([]), graph:  # A real capture draws no random numbers.
        yield


def emulate_graphs(monkeypatch):
    monkeypatch.setattr(torch.cuda, "CUDAGraph", Graph)
    monkeypatch.setattr(torch.cuda, "graph", _capture)
    for name in ("Stream", "stream", "graph_pool_handle", "synchronize"):
        monkeypatch.setattr(torch.cuda, name, nullcontext)
    # A CPU's own attention reads its mask on the host.
    monkeypatch.setattr(
        "bip3d.models.layers.blocks.attention_in_bands", torch.nn.functional.scaled_dot_product_attention
    )

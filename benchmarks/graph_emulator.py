"""CUDA graphs on a CPU. Like a real graph, a replay repeats the operations on the same memory, and runs no Python."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any
from unittest.mock import patch

import torch
import torch.nn.functional as F
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_leaves, tree_map_only


class _Graph(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self._calls: list[tuple[Any, ...]] = []

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        assert function is not torch.ops.aten._local_scalar_dense.default, "a graph cannot read a value on the host"
        # Aliases are kept, because autograd may later change the shape of the very tensors that it passes here.
        arguments = tree_map_only(torch.Tensor, torch.ops.aten.alias.default, (args, kwargs or {}))
        result = function(*args, **kwargs or {})
        if not function.is_view:
            self._calls.append(
                (function, *arguments, tree_map_only(torch.Tensor, torch.ops.aten.alias.default, result))
            )
        return result

    @torch.no_grad()
    def replay(self) -> None:
        with torch.autocast("cpu", enabled=False), _disable_current_modes():
            for function, args, kwargs, places in self._calls:
                for place, value in zip(tree_leaves(places), tree_leaves(function(*args, **kwargs)), strict=True):
                    if torch.is_tensor(place) and place.data_ptr() != value.data_ptr():
                        place.data.copy_(value)


@contextmanager
def _capture(graph: _Graph, **_: Any) -> Iterator[None]:
    with torch.random.fork_rng([]), graph:  # A real capture draws no random numbers.
        yield


def emulated_graphs() -> ExitStack:
    stack = ExitStack()
    idle = dict.fromkeys(("Stream", "stream", "graph_pool_handle", "synchronize"), nullcontext)
    for name, value in {"CUDAGraph": _Graph, "graph": _capture, **idle}.items():
        stack.enter_context(patch.object(torch.cuda, name, value))
    # A CPU's own attention reads its mask on the host.
    stack.enter_context(patch("bip3d.models.layers.blocks.attention_in_bands", F.scaled_dot_product_attention))
    return stack

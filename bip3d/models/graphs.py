"""CUDA graphs of a network's forward and backward passes in training.

A step launches thousands of small kernels, and a fast GPU would wait for Python between them. A graph is recorded once
for each shape of the inputs, and is then launched in one call. `bip3d.data.buckets` keeps the shapes few.
"""

import dataclasses
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn

from bip3d.errors import Bip3dError, require

_ADVICE = "train with train.graphs=false"
_MOST_GRAPHS = 32  # Beyond this, the one that was used longest ago is dropped.
# The check's tolerances, as shares of a norm. The backward pass adds atomically in any order, and rounds the sums.
_OUTPUT_TOLERANCE, _GRADIENT_TOLERANCE = 0.005, 0.05


@dataclass
class _Recording:
    forward: torch.cuda.CUDAGraph
    backward: torch.cuda.CUDAGraph
    inputs: list[Tensor]  # what `forward` reads
    outputs: list[Tensor]  # what it writes
    grad_outputs: list[Tensor | None]  # what `backward` reads; None for an output without a gradient
    result: Any  # `outputs`, in the structure that the network returns

    def replay_backward(self, grads: Sequence[Tensor]) -> None:
        for place, grad in zip(self.grad_outputs, grads, strict=True):
            if place is not None:
                place.copy_(grad)
        self.backward.replay()


class GraphedForward:
    """Stands in for `network.forward`. Calls in evaluation mode or without gradients go to the network itself.

    Each forward pass must have its backward pass before the next, and the parameters must stay where they are in
    memory. All graphs share their memory, so together they take what the largest does.
    """

    def __init__(self, network: nn.Module) -> None:
        self._network, self._eager, self._parameters = network, _Eager(network), list(network.parameters())
        self._stream: torch.cuda.Stream | None = None
        self.release()

    def release(self) -> None:
        """Drop the graphs and give their memory back, as before a validation. They are recorded again when needed."""
        self._recordings: dict[Hashable, _Recording] = {}
        self._buffers: dict[Hashable, Tensor] = {}
        self._gradients = torch.empty(0)  # those of all parameters, one after another
        self._pool: Any = None
        self._largest = 0

    def __call__(self, *arguments: Any) -> Any:
        if not (self._network.training and torch.is_grad_enabled()):
            return self._eager(*arguments)
        inputs = _tensors(arguments)
        key = repr(_mapped(arguments, lambda tensor: (tensor.shape, tensor.dtype)))
        with torch.cuda.device_of(inputs[0]):
            try:
                recording = self._recordings.pop(key, None) or self._record(arguments, inputs[0].device)
            except RuntimeError as error:  # A backbone from timm may do what a graph cannot, such as wait for the host.
                if "captur" in str(error):
                    raise Bip3dError(f"the network cannot be a CUDA graph; {_ADVICE}. The cause: {error}") from error
                raise
            self._recordings[key] = recording
            if len(self._recordings) > _MOST_GRAPHS:
                del self._recordings[next(iter(self._recordings))]
            for place, tensor in zip(recording.inputs, inputs, strict=True):
                place.copy_(tensor)
            outputs = iter(_Replay.apply(recording, self._gradients, *self._parameters))
        return _mapped(recording.result, lambda _: next(outputs))

    def _record(self, arguments: tuple[Any, ...], device: torch.device) -> _Recording:
        # Larger activations would not fit into the blocks of smaller ones, and the pool would hold both.
        if (size := sum(tensor.nbytes for tensor in _tensors(arguments))) <= 1.01 * self._largest:
            return self._capture(arguments)
        self.release()
        self._pool, self._largest, self._stream = (
            torch.cuda.graph_pool_handle(),
            size,
            self._stream or torch.cuda.Stream(),
        )
        torch.cuda.synchronize()
        torch.cuda.empty_cache()
        self._gradients = self._parameters[0].new_empty(sum(parameter.numel() for parameter in self._parameters))
        # The first graph must match a plain run, in which libraries also set themselves up and caches are filled.
        same_draws = partial(torch.random.fork_rng, [device] if device.type == "cuda" else [])
        with same_draws(), torch.cuda.stream(self._stream):
            expected = self._run_plainly(arguments)
        with same_draws():
            recording = self._capture(arguments)
        with same_draws():
            recording.forward.replay()
            recording.replay_backward([_probe(output) for output in recording.outputs])
        tolerances = [_OUTPUT_TOLERANCE] * len(recording.outputs) + [_GRADIENT_TOLERANCE]
        require(
            not any(map(_differs, [*recording.outputs, self._gradients], expected, tolerances)),
            f"the network's CUDA graph disagrees with the network itself; {_ADVICE}",
        )
        return recording

    def _run_plainly(self, arguments: tuple[Any, ...]) -> list[Tensor]:
        """Return the outputs, and then the gradients under `_probe`, on the CPU."""
        result, leaves = self._run(arguments)
        outputs = _tensors(result)
        self._differentiate(outputs, [_probe(x) if x.requires_grad else None for x in outputs], leaves)
        return [tensor.detach().to("cpu", copy=True) for tensor in (*outputs, self._gradients)]

    def _capture(self, arguments: tuple[Any, ...]) -> _Recording:
        # The loader and NCCL have threads of their own, which go on using the GPU meanwhile.
        capturing = partial(torch.cuda.graph, pool=self._pool, stream=self._stream, capture_error_mode="thread_local")
        arguments, forward, backward = self._kept("input", arguments), torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        with capturing(forward):
            live, leaves = self._run(arguments)
            result = self._kept("output", live)
        outputs = _tensors(live)
        grad_outputs = [self._buffer(("grad", i), x) if x.requires_grad else None for i, x in enumerate(outputs)]
        with capturing(backward):
            self._differentiate(outputs, grad_outputs, leaves)
        return _Recording(forward, backward, _tensors(arguments), _tensors(result), grad_outputs, result)

    def _run(self, arguments: tuple[Any, ...]) -> tuple[Any, list[Tensor]]:
        """Run the network on aliases of its parameters, which have none of the hooks that ZeRO puts on those.

        Return its result, and the aliases.
        """
        leaves = {name: parameter.detach().requires_grad_() for name, parameter in self._eager.named_parameters()}
        kind = self._gradients.device.type
        # Autocast must not cache its copies of the weights, because every replay has to make them anew.
        with torch.autocast(kind, torch.get_autocast_dtype(kind), torch.is_autocast_enabled(kind), cache_enabled=False):
            return torch.func.functional_call(self._eager, leaves, arguments), list(leaves.values())

    def _differentiate(self, outputs: list[Tensor], grad_outputs: list[Tensor | None], leaves: list[Tensor]) -> None:
        pairs = [(output, grad) for output, grad in zip(outputs, grad_outputs, strict=True) if grad is not None]
        with torch.autocast(self._gradients.device.type, enabled=False):
            grads = torch.autograd.grad([x for x, _ in pairs], leaves, [g for _, g in pairs], materialize_grads=True)
        torch.cat([grad.reshape(-1) for grad in grads], out=self._gradients)

    def _kept(self, role: str, structure: Any) -> Any:
        """Copy the tensors of `structure` into buffers that all graphs share."""
        numbers = count()
        return _mapped(structure, lambda tensor: self._buffer((role, next(numbers)), tensor).copy_(tensor.detach()))

    def _buffer(self, slot: Hashable, like: Tensor) -> Tensor:
        slot = slot, like.dtype
        if slot not in self._buffers or self._buffers[slot].numel() < like.numel():
            self._buffers[slot] = like.new_empty(like.numel())
        return self._buffers[slot][: like.numel()].view(like.shape)


class _Eager(nn.Module):
    """The network's own `forward`, without the hooks that DeepSpeed puts around it."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network, self.forward = network, network.forward  # type: ignore[method-assign]


class _Replay(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, recording: _Recording, gradients: Tensor, *parameters: Tensor) -> tuple[Tensor, ...]:
        ctx.recording, ctx.gradients, ctx.parameters = recording, gradients, parameters
        recording.forward.replay()
        outputs = [output.detach() for output in recording.outputs]
        ctx.mark_non_differentiable(
            *(x for x, grad in zip(outputs, recording.grad_outputs, strict=True) if grad is None)
        )
        return tuple(outputs)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        ctx.recording.replay_backward(grads)
        # The copy matters: autograd keeps these very tensors as `.grad`, and the next replay overwrites the buffer.
        return None, None, *torch._utils._unflatten_dense_tensors(ctx.gradients.clone(), ctx.parameters)


def _probe(output: Tensor) -> Tensor:
    """Return a gradient for the check. It is not constant, because that of a softmax would then be zero."""
    return (torch.arange(output.numel(), device=output.device) % 7 - 3).view(output.shape).to(output.dtype) / 64


def _differs(found: Tensor, expected: Tensor, tolerance: float) -> bool:
    """NaN on both sides is no difference. The trainer reports a diverged model itself."""
    found, expected = (tensor.cpu().float().nan_to_num(0, 0, 0) for tensor in (found, expected))
    return bool((found - expected).norm() > tolerance * expected.norm())


def _mapped(value: Any, function: Callable[[Tensor], Any]) -> Any:
    """Apply `function` to every tensor in nested tuples and dataclasses."""
    if isinstance(value, Tensor):
        return function(value)
    if isinstance(value, tuple):
        return tuple(_mapped(item, function) for item in value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.replace(value, **{name: _mapped(item, function) for name, item in vars(value).items()})
    return value


def _tensors(value: Any) -> list[Tensor]:
    found: list[Tensor] = []
    _mapped(value, found.append)
    return found

"""Wraps a finished model in DeepSpeed, at any ZeRO stage and in any precision."""

import copy
import os
from collections.abc import Iterator
from contextlib import nullcontext
from importlib import import_module
from typing import Any
from unittest.mock import patch

import deepspeed
import torch
import torch.distributed as dist
from deepspeed import utils
from torch import Tensor, nn

from bip3d.config.schema import Settings
from bip3d.errors import Bip3dError
from bip3d.models.base import Network
from bip3d.models.graphs import GraphedForward
from bip3d.models.layers.blocks import Float32Linear
from bip3d.models.layers.cpu import all_at_once
from bip3d.training.checkpoints import Position
from bip3d.training.worker.buckets import fill_buckets
from bip3d.training.worker.moments import FlatMoments, SlicedMoments, gather_slices
from bip3d.training.worker.optimizer import build_optimizer, set_learning_rate
from bip3d.training.worker.orthogonal import OrthogonalUpdates

_BUCKET = 25_000_000  # elements that are communicated at once; DeepSpeed's default would allocate 2 GB
# By default ZeRO-3 keeps up to a billion weights gathered, so with our models it would save no memory.
# Its search for weights that will soon be used again takes time in the square of the number of layers.
_STAGE_3 = {
    "stage3_max_live_parameters": _BUCKET,
    "stage3_prefetch_bucket_size": _BUCKET,
    "stage3_max_reuse_distance": 0,
}
_SCALE_GROWTH_STEPS = 500  # float16's loss scale doubles this often, and halves at each overflow
_MIN_SCALE, _MAX_SCALE = 2.0**-10, 2.0**16


class Engine:
    """The model and its optimiser under DeepSpeed. All ranks must call each method together.

    Every rank starts from the parameters of rank 0, and takes `passes` forward and backward passes in each step.
    """

    def __init__(
        self, network: Network, settings: Settings, device: torch.device, dtype: torch.dtype, passes: int
    ) -> None:
        _skip_unused_parts()
        if device.type == "cuda":
            # DeepSpeed takes its GPU from this. Ray Train sorts a node's ranks as numbers but its GPUs as strings, so
            # with more than ten GPUs its own value would name another worker's.
            os.environ["LOCAL_RANK"] = str(device.index)
        train = settings.train
        self.network, self.stage, self._device, self._dtype = network, train.zero_stage, device, dtype
        # ZeRO-3 leaves only slices of the weights in `network`, and hangs unless all ranks run it equally often.
        # Validation and checkpoints therefore use a plain copy.
        self._plain = copy.deepcopy(network) if self.stage == 3 else network
        if train.activation_checkpointing:
            network.recompute_activations()
        else:
            network.recompute_cheaply(device.type)
        if train.compile:
            network.compile_blocks()
        self.graphs = None
        if (
            train.graphs
            and device.type == "cuda"
            and self.stage < 3
            and network.suits_graphs(train.activation_checkpointing)
        ):
            network.forward = self.graphs = GraphedForward(network.to(device))  # type: ignore[assignment, method-assign]
        self._optimizer = build_optimizer(network.to(device), settings.optimizer)
        size = settings.optimizer.orthogonal
        self._orthogonal = OrthogonalUpdates(network, self._optimizer, size) if size else None
        _send_in_bfloat16(network, dtype)
        self._buckets = self._fill_buckets() if self.stage < 3 else nn.ModuleList()
        # Below ZeRO-2 the gradients add up in the network, and DeepSpeed sees them only after a step's last pass.
        reductions = 1 if self.stage < 2 else passes
        self._reduce_every, self._passes_taken = passes // reductions, 0
        self._averaged_over = reductions * (1 if self._buckets else dist.get_world_size())
        trained = self._buckets or network
        config = self._config(settings, reductions)
        self._engine, *_ = deepspeed.initialize(model=trained, optimizer=self._optimizer, config=config)
        for bucket in self._buckets:
            bucket.link()  # type: ignore[operator]
        zero = self._engine.optimizer
        if self.stage in (1, 2) and not train.offload:
            _avoid_copies(zero)
        self.moments = (SlicedMoments if self.stage == 3 else FlatMoments)(network, self._optimizer, zero, device)
        self._loss_scale, self._clips = 1.0, settings.optimizer.clip_norm > 0
        if dtype == torch.float16:
            # We scale the loss ourselves. DeepSpeed's scaler would clip the gradients before unscaling them, and
            # would never lower the scale after an overflow.
            zero.torch_autocast_gradscaler = None
            for parameter in trained.parameters():
                parameter.register_hook(lambda gradient: gradient / self._loss_scale)

    def _fill_buckets(self) -> nn.ModuleList:
        """Give the optimiser buckets in place of the parameters. A bucket's gradients all travel in one precision."""
        buckets = nn.ModuleList()
        for group in self._optimizer.param_groups:
            members, group["params"] = group["params"], []
            for dtype in (torch.bfloat16, torch.float32):
                alike = [member for member in members if member.comm_dtype == dtype]
                for bucket in fill_buckets(alike, _BUCKET, dist.get_world_size()):
                    bucket.flat.comm_dtype = dtype  # type: ignore[attr-defined]
                    group["params"].append(bucket.flat)
                    buckets.append(bucket)
        return buckets

    def _config(self, settings: Settings, reductions: int) -> dict[str, Any]:
        weights = sum(parameter.numel() for parameter in self.network.parameters())
        zero: dict[str, Any] = {
            "stage": self.stage,
            # DeepSpeed reduces in place whatever exceeds this, so our own buckets are not copied into its buffer.
            "reduce_bucket_size": 1 if self._buckets else min(weights + 1024, _BUCKET),
            # Each gradient goes only to the rank that updates it. By default it is all-reduced, at twice the traffic.
            "use_multi_rank_bucket_allreduce": False,
            **_STAGE_3,
        }
        if settings.train.offload:
            zero["offload_optimizer"] = {"device": "cpu", "pin_memory": self._device.type == "cuda"}
        return {
            "train_micro_batch_size_per_gpu": settings.train.micro_batch,
            "gradient_accumulation_steps": reductions,
            "gradient_allreduce_op": "sum" if self._buckets else "mean",  # ZeRO-3 can only average.
            "gradient_clipping": settings.optimizer.clip_norm,
            "zero_optimization": zero,
            "zero_force_ds_cpu_optimizer": False,  # DeepSpeed's CPU optimiser would need a compiler.
            # We use autocast, because DeepSpeed's `bf16` mode also casts the buffers that hold geometry.
            "torch_autocast": {
                "enabled": self._dtype != torch.float32,
                "dtype": str(self._dtype).removeprefix("torch."),
                "lower_precision_safe_modules": [],  # See `_send_in_bfloat16`.
            },
            "timers": {"throughput": {"enabled": False}},  # It would wait for the GPU twice in every pass.
        }

    def forward(self, *inputs: Any) -> Any:
        if self._buckets:
            with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
                return self.network(*inputs)
        with all_at_once() if self.stage == 3 else nullcontext():
            return self._engine(*inputs)

    def backward_and_step(self, loss: Tensor, rate: float) -> None:
        """Call this after every forward pass. A step's last call also clips the gradients and updates the weights.

        `loss` is the pass's share of the global loss. DeepSpeed averages the shares, so we scale them to a sum.
        """
        loss = loss * (self._averaged_over * self._loss_scale)
        if self._buckets:
            loss.backward()
            self._passes_taken += 1
            if self._passes_taken % self._reduce_every:
                return
            loss = torch.stack([bucket() for bucket in self._buckets]).sum()
        self._engine.backward(loss)
        set_learning_rate(self._optimizer, rate)
        updates = self._orthogonal if self._engine.is_gradient_accumulation_boundary() else None
        with updates.replacing(rate) if updates else nullcontext():
            self._engine.step()

    def attempts(self, position: Position) -> Iterator[None]:
        """Yield once for each attempt at a step. In float16, an overflow repeats the step at half the loss scale."""
        if self._dtype != torch.float16:
            yield
            return
        if position.step % _SCALE_GROWTH_STEPS == 0:
            position.loss_scale = min(2 * position.loss_scale, _MAX_SCALE)
        while position.loss_scale > _MIN_SCALE:
            self._loss_scale = position.loss_scale
            yield
            if not self._overflowed():
                return
            position.loss_scale /= 2
        raise Bip3dError(f"the gradients of step {position.step} overflow float16 at any scale; try bfloat16")

    def gradient_metrics(self) -> dict[str, float]:
        """Return the last update's gradient norm, and float16's loss scale or else whether the update was skipped."""
        skipped, norm = self._overflowed(), self._engine.get_global_grad_norm() if self._clips else None
        metrics = (
            {"loss_scale": self._loss_scale} if self._dtype == torch.float16 else {"skipped_updates": float(skipped)}
        )
        return metrics if norm is None else metrics | {"gradient_norm": 0.0 if skipped else float(norm)}

    def _overflowed(self) -> bool:
        """Whether ZeRO skipped the last update, on all ranks, because a gradient was not finite."""
        return self.stage > 0 and bool(self._engine.optimizer.overflow)

    def gathered_network(self) -> Network:
        """Return a network with all its weights, which ranks can run independently."""
        if self._plain is not self.network:
            for name, whole in gather_slices(self.network, utils.safe_get_local_fp32_param, self._device):
                self._plain.get_parameter(name).data.copy_(whole)
        return self._plain


def _skip_unused_parts() -> None:
    """Spare `deepspeed.initialize` seconds of work on what we never use."""
    # It would probe a compiler for each of its operators, and on a CPU then build one, which takes minutes.
    deepspeed.ops.__compatible_ops__ = {}
    # It imports its Muon optimiser, whose decorators would load all of PyTorch's compiler.
    with patch("torch.compile", lambda function: function):
        import_module("deepspeed.runtime.zero.muon.muon_optimizer")


def _send_in_bfloat16(network: Network, dtype: torch.dtype) -> None:
    """Mark the gradients that autocast computes in bfloat16, so that they travel between workers in it too.

    DeepSpeed's own marking misses subclasses of `nn.Linear`, such as ours. Gradients from float16 stay in float32,
    because they are unscaled by then and would underflow.
    """
    wanted = dtype == torch.bfloat16 and dist.get_world_size() > 1
    for module in network.modules():
        is_product = isinstance(module, nn.Linear | nn.Conv1d | nn.Conv2d | nn.MultiheadAttention)
        is_product &= not isinstance(module, Float32Linear)  # ZeRO-3 would gather its weights in bfloat16 too.
        for parameter in module.parameters(recurse=False):
            parameter.comm_dtype = dtype if wanted and is_product else torch.float32  # type: ignore[attr-defined]


def _avoid_copies(zero: Any) -> None:
    """Spare ZeRO-1 or 2 two copies that we do not need.

    It keeps a float32 copy of the weights, but ours are float32 already. And it moves the gradients out of its own
    buffer, but ours are reduced in place.
    """
    zero.copy_grads_in_partition = lambda *_: None
    for master, slices in zip(
        zero.single_partition_of_fp32_groups, zero.parallel_partitioned_bit16_groups, strict=True
    ):
        master.data = slices[dist.get_rank()].data
    for parameter in zero.param_dict.values():
        parameter._hp_mapping = None  # It would keep the copy alive.

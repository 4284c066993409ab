"""Wraps a finished model in DeepSpeed, and reads and writes its state by parameter name at any ZeRO stage."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import Any

import deepspeed
import torch
import torch.distributed as dist
import torch.nn.functional as F
from deepspeed import utils
from torch import Tensor

from bip3d.config.schema import Settings
from bip3d.errors import Bip3dError
from bip3d.models.base import Network
from bip3d.models.layers.cpu import all_at_once
from bip3d.training.checkpoints import MOMENTS, Position
from bip3d.training.messages import Layout
from bip3d.training.worker.optimizer import build_optimizer, set_learning_rate

_BUCKET = 25_000_000  # elements that are communicated at once; DeepSpeed's default would allocate 2 GB
# By default ZeRO-3 keeps up to a billion weights gathered, so with our models it would save no memory.
_STAGE_3 = dict.fromkeys(
    ("stage3_max_live_parameters", "stage3_max_reuse_distance", "stage3_prefetch_bucket_size"), _BUCKET
)
_SCALE_GROWTH_STEPS = 500  # float16's loss scale doubles this often, and halves at each overflow
_MIN_SCALE, _MAX_SCALE = 2.0**-10, 2.0**16


class Engine:
    """The model and its optimiser under DeepSpeed. All ranks must call each method together."""

    def __init__(self, network: Network, settings: Settings, layout: Layout, dtype: torch.dtype) -> None:
        # On a CPU, `initialize` would otherwise compile this operator, which takes minutes and needs a compiler.
        deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
        self.network, self.stage, self._is_float16 = network, settings.train.zero_stage, dtype == torch.float16
        # ZeRO-3 leaves only slices of the weights in `network`, and hangs unless all ranks run it equally often.
        # Validation and checkpoints therefore use a plain copy.
        self._plain = copy.deepcopy(network) if self.stage == 3 else network
        if settings.train.activation_checkpointing:
            network.recompute_activations()
        else:
            network.recompute_cheaply(layout.device)
        if settings.train.compile:
            network.compile_blocks()
        self._optimizer = build_optimizer(network, settings.optimizer)
        self._workers = layout.workers
        self._averaged_over = layout.workers * layout.accumulation
        bucket = min(sum(parameter.numel() for parameter in network.parameters()) + 1024, _BUCKET)
        offload = (
            {"offload_optimizer": {"device": "cpu", "pin_memory": layout.device == "cuda"}}
            if settings.train.offload
            else {}
        )
        config: dict[str, Any] = {
            "train_micro_batch_size_per_gpu": layout.micro_batch,
            "gradient_accumulation_steps": layout.accumulation,
            "gradient_clipping": settings.optimizer.clip_norm,
            "zero_optimization": {"stage": self.stage, "reduce_bucket_size": bucket, **_STAGE_3, **offload},
            "zero_force_ds_cpu_optimizer": False,  # DeepSpeed's CPU optimiser would need a compiler.
            # We use autocast, because DeepSpeed's `bf16` mode also casts the buffers that hold geometry.
            "torch_autocast": {"enabled": dtype != torch.float32, "dtype": str(dtype).removeprefix("torch.")},
        }
        if self._is_float16:  # Reduce gradients in float32: they are unscaled by then, and would underflow.
            config["torch_autocast"]["lower_precision_safe_modules"] = []
        self._engine, *_ = deepspeed.initialize(model=network, optimizer=self._optimizer, config=config)
        self._create_moments()
        self._loss_scale = 1.0
        if self._is_float16:
            # We scale the loss ourselves. DeepSpeed's scaler would clip the gradients before unscaling them, and
            # would never lower the scale after an overflow.
            self._engine.optimizer.torch_autocast_gradscaler = None
            for parameter in network.parameters():
                parameter.register_hook(lambda gradient: gradient / self._loss_scale)

    def _create_moments(self) -> None:
        """Create Adam's moments now. AdamW would do so at its first step, but a resumed run restores them before that.

        ZeRO-1 and 2 also link parameters to their moments as soon as the first parameter group has stepped, and so
        would never find the moments of the other groups.
        """
        zero = self._engine.optimizer
        held = [tensor for group in self._optimizer.param_groups for tensor in group["params"]]
        for tensor in zero.fp32_partitioned_groups_flat if self.stage == 3 else held:
            moments = {key: torch.zeros_like(tensor) for key in MOMENTS}
            self._optimizer.state[tensor] = {"step": tensor.new_zeros(()), **moments}
        if self.stage in (1, 2):
            zero._lazy_init_hp_params_optimizer_state()

    def forward(self, *inputs: Any) -> Any:
        with all_at_once() if self.stage == 3 else nullcontext():
            return self._engine(*inputs)

    def backward(self, loss: Tensor) -> None:
        """`loss` is one micro-batch's share of the global loss. DeepSpeed averages shares, so we scale it to a sum."""
        self._engine.backward(loss * (self._averaged_over * self._loss_scale))

    def step(self, rate: float) -> None:
        """Call this after every micro-batch. At a batch's last one, it clips the gradients and updates the weights."""
        set_learning_rate(self._optimizer, rate)
        self._engine.step()

    def attempts(self, position: Position) -> Iterator[None]:
        """Yield once for each attempt at a step. In float16, an overflow repeats the step at half the loss scale."""
        if not self._is_float16:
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

    def overflow_metrics(self) -> dict[str, float]:
        """Return float16's loss scale, or in other precisions whether the last update was skipped."""
        return {"loss_scale": self._loss_scale} if self._is_float16 else {"skipped_updates": float(self._overflowed())}

    def _overflowed(self) -> bool:
        """Whether ZeRO skipped the last update, on all ranks, because a gradient was not finite."""
        return self.stage > 0 and bool(self._engine.optimizer.overflow)

    def gathered_network(self) -> Network:
        """Return a network with all its weights, which ranks can run independently."""
        if self._plain is not self.network:
            for plain, sliced in zip(self._plain.parameters(), self.network.parameters(), strict=True):
                plain.data.copy_(utils.safe_get_full_fp32_param(sliced))
        return self._plain

    def gather_moments(self, keep: bool) -> Iterator[tuple[str, dict[str, Tensor]]]:
        """Yield Adam's first and then its second moments by parameter name, on the CPU of ranks that `keep` them."""
        for key in MOMENTS:
            state = {}
            for name, parameter in self.network.named_parameters():
                if self.stage:
                    value = utils.safe_get_full_optimizer_state(parameter, key)
                else:
                    value = self._optimizer.state[parameter][key]
                if keep:
                    state[name] = value.cpu().contiguous()
            yield key, state
            state.clear()

    def restore_moments(self, state: Mapping[str, Mapping[str, Tensor]], step: int) -> None:
        for name, parameter in self.network.named_parameters():
            for key in MOMENTS:
                value = state[key][name].to(parameter.device)
                if self.stage == 3:  # DeepSpeed's full setter fails here unless the ranks divide the size.
                    slices = F.pad(value.flatten(), (0, -value.numel() % self._workers)).view(self._workers, -1)
                    utils.safe_set_local_optimizer_state(parameter, slices[dist.get_rank()], key)
                elif self.stage:
                    utils.safe_set_full_optimizer_state(parameter, value, key)
                else:
                    self._optimizer.state[parameter][key].copy_(value)
        for entry in self._optimizer.state.values():
            entry["step"].fill_(step)

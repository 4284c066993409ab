"""DeepSpeed around a finished model, and access to its state by parameter name at any ZeRO stage."""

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
from bip3d.models.base import Network
from bip3d.models.layers.cpu import all_at_once
from bip3d.training.ray.resources import Layout
from bip3d.training.worker.optimizer import MOMENTS, build_optimizer, set_learning_rate

_BUCKET = 25_000_000  # elements; DeepSpeed's default would allocate 2 GB
# By default ZeRO-3 keeps a billion weights gathered, which is all of ours.
_STAGE_3 = dict.fromkeys(
    ("stage3_max_live_parameters", "stage3_max_reuse_distance", "stage3_prefetch_bucket_size"), _BUCKET
)


class Engine:
    """All ranks must call every method together."""

    def __init__(self, network: Network, settings: Settings, layout: Layout, dtype: torch.dtype) -> None:
        # On a CPU, `initialize` would otherwise spend minutes compiling this, and need a compiler.
        deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
        self.network, self.stage = network, settings.train.zero_stage
        # ZeRO-3 leaves only slices in `network`, and hangs when ranks run it unequally often.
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
            "zero_force_ds_cpu_optimizer": False,  # DeepSpeed's own would need a compiler.
            # Not DeepSpeed's `bf16` mode, which also casts the buffers that hold geometry.
            "torch_autocast": {"enabled": dtype != torch.float32, "dtype": str(dtype).removeprefix("torch.")},
        }
        if dtype == torch.float16:  # Sum gradients in float32, because they are unscaled by then.
            config["torch_autocast"]["lower_precision_safe_modules"] = []
        self._engine, *_ = deepspeed.initialize(model=network, optimizer=self._optimizer, config=config)
        self._create_moments()
        self.loss_scale = 1.0
        if dtype == torch.float16:
            # DeepSpeed's scaler would clip the gradients while they are scaled, and never back off after an overflow.
            self._engine.optimizer.torch_autocast_gradscaler = None
            for parameter in network.parameters():
                parameter.register_hook(lambda gradient: gradient / self.loss_scale)

    def _create_moments(self) -> None:
        """AdamW would wait for its first step, but resuming needs them before it.

        ZeRO-1 and 2 also link each parameter to its moments when only the first group has stepped, and so would
        never find those of the others.
        """
        zero = self._engine.optimizer
        held = [tensor for group in self._optimizer.param_groups for tensor in group["params"]]
        for tensor in zero.fp32_partitioned_groups_flat if self.stage == 3 else held:
            moments = {key: torch.zeros_like(tensor) for key in MOMENTS}
            self._optimizer.state[tensor] = {"step": tensor.new_zeros(()), **moments}
        if self.stage in (1, 2):
            zero._lazy_init_hp_params_optimizer_state()

    def __call__(self, *inputs: Any) -> Any:
        with all_at_once() if self.stage == 3 else nullcontext():
            return self._engine(*inputs)

    def learn(self, loss: Tensor, rate: float) -> None:
        """Add one micro-batch's share of the global loss. The step's last one updates the weights."""
        self._engine.backward(loss * (self._averaged_over * self.loss_scale))
        set_learning_rate(self._optimizer, rate)
        self._engine.step()

    @property
    def overflowed(self) -> bool:
        """Whether ZeRO left the last update out, on all ranks, because a gradient was not finite."""
        return self.stage > 0 and bool(self._engine.optimizer.overflow)

    def whole_network(self) -> Network:
        """Return a network with all its weights, which ranks can run independently."""
        if self._plain is not self.network:
            for plain, sliced in zip(self._plain.parameters(), self.network.parameters(), strict=True):
                plain.data.copy_(utils.safe_get_full_fp32_param(sliced))
        return self._plain

    def moments(self, keep: bool) -> Iterator[tuple[str, dict[str, Tensor]]]:
        """Gather each kind of Adam's moments in turn, onto the CPU of the ranks that `keep` them."""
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
                if self.stage == 3:  # Here the full setter fails on a size that the ranks do not divide.
                    slices = F.pad(value.flatten(), (0, -value.numel() % self._workers)).view(self._workers, -1)
                    utils.safe_set_local_optimizer_state(parameter, slices[dist.get_rank()], key)
                elif self.stage:
                    utils.safe_set_full_optimizer_state(parameter, value, key)
                else:
                    self._optimizer.state[parameter][key].copy_(value)
        for entry in self._optimizer.state.values():
            entry["step"].fill_(step)

"""What each worker runs."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import torch
import torch.distributed as dist

from bip3d.data.collate import Batch
from bip3d.data.loader import TrainingLoader
from bip3d.data.prompts import PromptEncoder
from bip3d.data.sample import SampleBuilder
from bip3d.data.sampler import rank_samples
from bip3d.errors import Bip3dError, require
from bip3d.inference.dataset import EvaluationSet
from bip3d.inference.detector import Detector
from bip3d.inference.devices import peak_memory, pick_dtype
from bip3d.losses.criterion import compute_losses
from bip3d.losses.denoising import noisy_copies
from bip3d.training.checkpoints import checkpoint_files
from bip3d.training.messages import Driver, Evaluated, Event, Job, Progressed, Started
from bip3d.training.worker.deepspeed import Engine
from bip3d.training.worker.optimizer import learning_rate
from bip3d.training.worker.validation import validate
from bip3d_kernels import backend_name

_PROGRESS_SECONDS = 1.0
_SCALE_GROWTH_STEPS = 500  # float16's loss scale doubles this often, and halves at each overflow


class Trainer:
    """One rank of an initialised process group. Only the first talks to the driver."""

    def __init__(self, job: Job, device: torch.device, driver: Driver) -> None:
        self.job, self.settings, self.layout, self.start, self.device = job, job.settings, job.layout, job.start, device
        self.rank, self.driver, self.position = dist.get_rank(), driver, job.start.position
        self.dtype = pick_dtype(self.settings.train.precision, device)
        self.model = self.start.bundle.network.config
        self.start.bundle.network.check_kernels(device)
        self.engine = Engine(self.start.bundle.network.train(), self.settings, self.layout, self.dtype)
        if self.start.moments:
            self.engine.restore_moments(self.start.moments, self.position.step)
            self.start.moments.clear()

    def run(self) -> None:
        train, layout, position = self.settings.train, self.layout, self.position
        batches = self._stream().batches(self._loader_processes(), pin_memory=self.device.type == "cuda")
        parts = (
            layout,
            f"{backend_name(self.device)} kernels",
            f"ZeRO-{train.zero_stage}",
            str(self.dtype).removeprefix("torch."),
        )
        self._tell(Started(position.step, f"{', '.join(map(str, parts))}; {train.batch_size} samples a step"))
        if position.step == train.steps or (
            position.step and self._is_due(train.evaluate_every) and not self.job.scored
        ):
            self._evaluate()  # The last try ended between a checkpoint and its scores.
        shown, stop = time.perf_counter(), False
        while position.step < train.steps:
            began = time.perf_counter()
            micro_batches = [batch.to(self.device) for batch in islice(batches, layout.accumulation)]
            loaded = time.perf_counter()
            *totals, stopping = self._sum_over_ranks(
                torch.tensor([(*batch.totals, stop) for batch in micro_batches]).sum(0)
            )
            rate = learning_rate(position.step, train.steps, self.settings.optimizer)
            position.step += 1
            metrics, now = self._step(micro_batches, totals, rate), time.perf_counter()
            if self.job.trial:
                return
            metrics |= {"time/step_seconds": now - began, "time/loading_seconds": loaded - began, "steps": 1}
            position.unlogged = {name: position.unlogged.get(name, 0) + value for name, value in metrics.items()}

            if self._is_due(train.log_every) or position.step == 1:
                self._log(rate)
            if now - shown > _PROGRESS_SECONDS:
                self._tell(Progressed(position.step, {}))
                shown, stop = now, self.rank == 0 and self.driver.wants_stop()
            if stopping or self._is_due(train.checkpoint_every) or self._is_due(train.evaluate_every):
                self._save()
            if stopping:
                return
            if self._is_due(train.evaluate_every):
                self._evaluate()

    def _is_due(self, every: int) -> bool:
        return self.position.step % every == 0 or self.position.step == self.settings.train.steps

    def _tell(self, event: Event) -> None:
        if self.rank == 0:
            self.driver.tell(event)

    def _log(self, rate: float) -> None:
        sums, self.position.unlogged = self.position.unlogged, {}
        steps = sums.pop("steps")
        means = {name: total / steps for name, total in sums.items()}
        means |= {"learning_rate": rate, "memory/peak_gb": peak_memory(self.device) / 1e9}
        means["throughput/samples_per_second"] = self.settings.train.batch_size / means["time/step_seconds"]
        self._tell(Progressed(self.position.step, means))

    def _stream(self) -> TrainingLoader:
        settings, bundle = self.settings, self.start.bundle
        return TrainingLoader(
            self.job.train,
            SampleBuilder(bundle.classes, settings.data, bundle.camera, partial(noisy_copies, config=settings.loss)),
            PromptEncoder(bundle.tokenizer, self.model.text.positions),
            settings.seed,
            range(self.position.step, settings.train.steps),
            settings.train.batch_size,
            self.layout.micro_batch,
            self.rank,
            self.layout.workers,
            grounding=settings.task == "grounding",
        )

    def _loader_processes(self) -> int:
        chosen = self.settings.data.loader_workers
        return chosen if chosen is not None else 4 if self.device.type == "cuda" else 0

    def _sum_over_ranks(self, values: torch.Tensor) -> list[float]:
        values = values.to(self.device)
        dist.all_reduce(values)
        return values.tolist()

    def _step(self, micro_batches: Sequence[Batch], totals: Sequence[float], rate: float) -> dict[str, float]:
        """Take one optimiser step. One whose float16 gradients overflow is taken again at half the loss scale."""
        if self.dtype != torch.float16:
            return self._try_step(micro_batches, totals, rate) | {"skipped_updates": float(self.engine.overflowed)}
        position = self.position
        if position.step % _SCALE_GROWTH_STEPS == 0:
            position.loss_scale = min(2 * position.loss_scale, 2.0**16)
        while position.loss_scale > 2.0**-10:
            self.engine.loss_scale = position.loss_scale
            losses = self._try_step(micro_batches, totals, rate)
            if not self.engine.overflowed:
                return losses | {"loss_scale": position.loss_scale}
            position.loss_scale /= 2
        raise Bip3dError(f"the gradients of step {position.step} overflow float16 at any scale; try bfloat16")

    def _try_step(self, micro_batches: Sequence[Batch], totals: Sequence[float], rate: float) -> dict[str, float]:
        """Return the global batch's losses. `totals` are its numbers of targets, noisy copies, views and objects."""
        step, train = self.position.step, self.settings.train
        shares, config = [], self.settings.loss.at(step / train.steps)
        samples = rank_samples(step - 1, train.batch_size, self.rank, self.layout.workers)
        for batch, first in zip(micro_batches, samples[:: self.layout.micro_batch], strict=True):
            # By sample, so that with micro-batches of one, dropout too is the same on any number of workers.
            torch.manual_seed(int(np.random.SeedSequence([self.settings.seed, first]).generate_state(1)[0]))
            predictions = self.engine(batch.views, batch.prompts, batch.noisy)
            sums = compute_losses(predictions, batch.views, batch.prompts, batch.targets, self.model, config)
            named = sums.normalised(*totals)
            share = torch.stack(list(named.values()))
            self.engine.learn(share.sum(), rate)
            shares.append(share.detach())
        losses = dict(zip(named, self._sum_over_ranks(torch.stack(shares).sum(0)), strict=True))
        broken = [f"{name} is {value}" for name, value in losses.items() if not math.isfinite(value)]
        require(not broken, f"the loss is not finite at step {step} ({', '.join(broken)}); try a lower optimizer.lr")
        return {"loss/total": sum(losses.values())} | {f"loss/{name}": value for name, value in losses.items()}

    def _save(self) -> None:
        network, step = self.engine.whole_network(), self.position.step
        for name, parameter in network.named_parameters():
            require(
                bool(parameter.isfinite().all()), f"{name} is not finite after step {step}; try a lower optimizer.lr"
            )
        moments = self.engine.moments(keep=self.rank == 0)
        if self.rank == 0:
            self.driver.store(
                step, checkpoint_files(replace(self.start.bundle, network=network), moments, self.position)
            )
        else:
            list(moments)  # Gathering needs every rank.

    def _evaluate(self) -> None:
        network = self.engine.whole_network()
        home = network.device  # Under ZeRO-3, the whole copy waits in CPU memory.
        detector = Detector(replace(self.start.bundle, network=network.to(self.device).eval()), self.dtype)
        result = validate(detector, EvaluationSet(self.job.val, self.settings.scored_descriptions))
        network.to(home).train()
        if result is not None:
            self._tell(Evaluated(self.position.step, *result))

"""The training loop, which every worker runs on its share of each batch."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor

from bip3d.data.collate import Batch
from bip3d.data.loader import TrainingLoader
from bip3d.data.prompts import PromptEncoder
from bip3d.data.sample import SampleBuilder
from bip3d.data.sampler import rank_samples
from bip3d.errors import require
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

_PROGRESS_SECONDS = 1.0  # between two updates of the driver's progress bar
_GPU_LOADERS = 4  # loader processes for each GPU, unless data.loader_workers is set


class Trainer:
    """One rank of an initialised process group. Only rank 0 talks to the driver."""

    def __init__(self, job: Job, device: torch.device, driver: Driver) -> None:
        self.job, self.settings, self.layout, self.device, self.driver = job, job.settings, job.layout, device, driver
        self.bundle, self.position, self.rank = job.start.bundle, job.start.position, dist.get_rank()
        self.dtype = pick_dtype(self.settings.train.precision, device)
        self.bundle.network.check_kernels(device)
        self.engine = Engine(self.bundle.network.train(), self.settings, self.layout, self.dtype)
        if job.start.moments:
            self.engine.restore_moments(job.start.moments, self.position.step)
            job.start.moments.clear()
        self._stop_requested, self._progress_sent = False, time.perf_counter()

    def run(self) -> None:
        """Train to the last step, or until the driver asks for a stop."""
        settings, train, position, engine = self.settings, self.settings.train, self.position, self.engine
        model, batches = self.bundle.network.config, self._load_batches()
        self._announce()
        if self._missed_evaluation():
            self._evaluate()

        while position.step < train.steps:
            began = time.perf_counter()
            micro_batches = [batch.to(self.device) for batch in islice(batches, self.layout.accumulation)]
            loaded = time.perf_counter()
            totals, stopping = self._synchronise(micro_batches)
            rate, seeds = learning_rate(position.step, train.steps, settings.optimizer), self._dropout_seeds()
            position.step += 1
            loss_config = settings.loss.at(position.step / train.steps)

            for _ in engine.attempts(position):  # There is one, unless float16 gradients overflow.
                terms = []
                for batch, seed in zip(micro_batches, seeds, strict=True):
                    torch.manual_seed(seed)
                    predictions = engine.forward(batch.views, batch.prompts, batch.noisy)
                    sums = compute_losses(predictions, batch.views, batch.prompts, batch.targets, model, loss_config)
                    named = sums.normalised(*totals)
                    loss_terms = torch.stack(list(named.values()))
                    engine.backward(loss_terms.sum())
                    engine.step(rate)  # DeepSpeed updates the weights at the last micro-batch.
                    terms.append(loss_terms.detach())
                    del predictions, sums
                losses = self._global_losses(list(named), terms)
            if self.job.dry_run:
                return

            seconds = {"time/step_seconds": time.perf_counter() - began, "time/loading_seconds": loaded - began}
            self._log(losses | engine.overflow_metrics() | seconds, rate)
            if stopping or self._is_due(train.checkpoint_every) or self._is_due(train.evaluate_every):
                self._save()
            if stopping:
                return
            if self._is_due(train.evaluate_every):
                self._evaluate()

    def _load_batches(self) -> Iterator[Batch]:
        """Return this rank's micro-batches, from the current step to the last."""
        settings, bundle, on_gpu = self.settings, self.bundle, self.device.type == "cuda"
        loader = TrainingLoader(
            self.job.train,
            SampleBuilder(bundle.classes, settings.data, bundle.camera, partial(noisy_copies, config=settings.loss)),
            PromptEncoder(bundle.tokenizer, bundle.network.config.text.positions),
            settings.seed,
            range(self.position.step, settings.train.steps),
            settings.train.batch_size,
            self.layout.micro_batch,
            self.rank,
            self.layout.workers,
            grounding=settings.task == "grounding",
        )
        processes = settings.data.loader_workers
        return loader.batches(_GPU_LOADERS * on_gpu if processes is None else processes, pin_memory=on_gpu)

    def _announce(self) -> None:
        train, precision = self.settings.train, str(self.dtype).removeprefix("torch.")
        setup = f"{self.layout}, {backend_name(self.device)} kernels, ZeRO-{train.zero_stage}, {precision}"
        self._tell(Started(self.position.step, f"{setup}; {train.batch_size} samples a step"))

    def _missed_evaluation(self) -> bool:
        """Whether the run was interrupted between this step's checkpoint and its scores."""
        step, train = self.position.step, self.settings.train
        return step == train.steps or (step > 0 and self._is_due(train.evaluate_every) and not self.job.scored)

    def _synchronise(self, micro_batches: Sequence[Batch]) -> tuple[list[float], bool]:
        """Return the global batch's counts that losses are divided by, and whether this is the last step before a stop.

        Both travel in one all-reduce, so every rank stops at the same step.
        """
        counts = torch.tensor([(*batch.totals, self._stop_requested) for batch in micro_batches]).sum(0)
        *totals, stop = self._sum_over_ranks(counts)
        return totals, bool(stop)

    def _dropout_seeds(self) -> list[int]:
        """Seed each micro-batch by its first sample. With one sample in each, dropout is the same on any workers."""
        samples = rank_samples(self.position.step, self.settings.train.batch_size, self.rank, self.layout.workers)
        sequences = (np.random.SeedSequence([self.settings.seed, i]) for i in samples[:: self.layout.micro_batch])
        return [int(sequence.generate_state(1)[0]) for sequence in sequences]

    def _global_losses(self, names: Sequence[str], terms: list[Tensor]) -> dict[str, float]:
        """Sum each loss term over micro-batches and ranks, and stop the run if one is not finite."""
        losses = dict(zip(names, self._sum_over_ranks(torch.stack(terms).sum(0)), strict=True))
        broken = ", ".join(f"{name} is {value}" for name, value in losses.items() if not math.isfinite(value))
        require(not broken, f"the loss is not finite at step {self.position.step} ({broken}); try a lower optimizer.lr")
        return {"loss/total": sum(losses.values())} | {f"loss/{name}": value for name, value in losses.items()}

    def _log(self, metrics: dict[str, float], rate: float) -> None:
        """Add a step's metrics to the running sums, and send their means to the driver every `train.log_every`."""
        position, train = self.position, self.settings.train
        sums = {name: position.unlogged.get(name, 0) + value for name, value in (metrics | {"steps": 1}).items()}
        if self._is_due(train.log_every) or position.step == 1:
            means = {name: sums[name] / sums["steps"] for name in metrics}
            means |= {"learning_rate": rate, "memory/peak_gb": peak_memory(self.device) / 1e9}
            means["throughput/samples_per_second"] = train.batch_size / means["time/step_seconds"]
            self._tell(Progressed(position.step, means))
            sums = {}
        position.unlogged = sums
        if (now := time.perf_counter()) - self._progress_sent > _PROGRESS_SECONDS:
            self._tell(Progressed(position.step, {}))
            self._progress_sent, self._stop_requested = now, self.rank == 0 and self.driver.wants_stop()

    def _save(self) -> None:
        """Gather a checkpoint on rank 0, and hand it to the driver."""
        network, step = self.engine.gathered_network(), self.position.step
        for name, parameter in network.named_parameters():
            is_finite = bool(parameter.isfinite().all())
            require(is_finite, f"{name} is not finite after step {step}; try a lower optimizer.lr")
        moments = self.engine.gather_moments(keep=self.rank == 0)
        if self.rank == 0:
            self.driver.store(step, checkpoint_files(replace(self.bundle, network=network), moments, self.position))
        else:
            list(moments)  # Every rank must take part in the gathering.

    def _evaluate(self) -> None:
        network = self.engine.gathered_network()
        resting_device = network.device  # Under ZeRO-3, the gathered copy is kept in CPU memory.
        detector = Detector(replace(self.bundle, network=network.to(self.device).eval()), self.dtype)
        result = validate(detector, EvaluationSet(self.job.val, self.settings.scored_descriptions))
        network.to(resting_device).train()
        if result is not None:
            self._tell(Evaluated(self.position.step, *result))

    def _is_due(self, every: int) -> bool:
        return self.position.step % every == 0 or self.position.step == self.settings.train.steps

    def _tell(self, event: Event) -> None:
        if self.rank == 0:
            self.driver.tell(event)

    def _sum_over_ranks(self, values: Tensor) -> list[float]:
        values = values.to(self.device)
        dist.all_reduce(values)
        return values.tolist()

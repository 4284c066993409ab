"""The training loop, which every worker runs on its share of each batch."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor

from bip3d.data.buckets import bucketed
from bip3d.data.collate import Batch
from bip3d.data.loader import TrainingLoader
from bip3d.data.prompts import PromptEncoder
from bip3d.data.sample import SampleBuilder
from bip3d.data.sampler import micro_batches
from bip3d.errors import Bip3dError, require
from bip3d.inference.detector import Detector
from bip3d.inference.devices import peak_memory, pick_dtype
from bip3d.losses.criterion import compute_losses
from bip3d.losses.denoising import noisy_copies
from bip3d.models.base import Network
from bip3d.training.checkpoints import AVERAGE, TRAINED, checkpoint_files, tensor_file
from bip3d.training.messages import Event, Job, Link, Notice, PausedError, Progressed, Started, Trained
from bip3d.training.worker.averaging import average_decay, averaged
from bip3d.training.worker.deepspeed import Engine
from bip3d.training.worker.optimizer import learning_rate
from bip3d.training.worker.saving import Saver, Staging
from bip3d.training.worker.start import load_start
from bip3d.training.worker.validation import validate
from bip3d.weights.folder import model_files
from bip3d_kernels import backend_name

_PROGRESS_SECONDS = 1.0  # between two updates of the driver's progress bar
_GPU_LOADERS = 4  # loader processes for each GPU, unless data.loader_workers is set


class Trainer:
    """One rank of an initialised process group. Only rank 0 touches the run's folder and talks to the driver."""

    def __init__(self, job: Job, device: torch.device, link: Link) -> None:
        self.job, self.settings, self.device, self.link = job, job.settings, device, link
        self.rank, self.workers = dist.get_rank(), dist.get_world_size()
        start = load_start(job, lambda text: self._tell(Notice(text)))
        self.bundle, self.position = start.bundle, start.position
        self.dtype = self._agree_on_dtype()
        self.bundle.network.check_kernels(device, self.dtype)
        self._staging = Staging(self.bundle.network, device, 4 if self.settings.optimizer.average else 3)
        self.engine = Engine(self.bundle.network.train(), self.settings, device, self.dtype, len(self._own_samples()))
        if self.position.step:
            self.engine.moments.restore(start.moments, self.position.step)
        if self.settings.optimizer.average:
            self.engine.moments.start_average(start.moments.get(AVERAGE, {}))
        self._saver = Saver(job.folder, link, self.settings.train.steps)
        self._saved_step, self._progress_sent = self.position.step, time.perf_counter()
        # Later steps will be trained again, so their ratings no longer describe any stored weights.
        self._ratings = {step: rating for step, rating in link.notes().ratings.items() if int(step) <= self._saved_step}

    def run(self) -> None:
        """Train to the last step. Raise `PausedError`, after a checkpoint, if the workers are asked to leave."""
        settings, train, position, engine = self.settings, self.settings.train, self.position, self.engine
        model, batches = self.bundle.network.config, self._load_batches()
        self._announce()
        if not self.job.dry_run:
            self._catch_up()

        while position.step < train.steps:
            began, samples = time.perf_counter(), self._own_samples()
            loaded = [self._on_device(batch) for batch in islice(batches, len(samples))]
            loading_seconds = time.perf_counter() - began
            totals, leaving = self._synchronise(loaded, samples)
            if leaving:
                self._leave()
            rate = learning_rate(position.step, train.steps, settings.optimizer)
            position.step += 1
            if self.rank == 0 and self._saves_now():
                self._staging.reserve()
            loss_config = settings.loss.at(position.step / train.steps)

            for _ in engine.attempts(position):  # There is one, unless float16 gradients overflow.
                terms = []
                for batch, numbers in zip(loaded, samples, strict=True):
                    self._seed_dropout(numbers)
                    predictions = engine.forward(batch.views, batch.prompts, batch.noisy)
                    sums = compute_losses(predictions, batch.views, batch.prompts, batch.targets, model, loss_config)
                    named = sums.normalised(*totals)
                    loss_terms = torch.stack(list(named.values()))
                    if not numbers:  # This rank has run out of samples, and the batch is only a stand-in.
                        loss_terms = 0 * loss_terms
                    terms.append(loss_terms.detach())
                    del predictions, sums
                    engine.backward_and_step(loss_terms.sum(), rate)
                losses = self._global_losses(list(named), terms)
            if settings.optimizer.average:
                engine.moments.update_average(average_decay(position.step, settings.optimizer.average))
            if self.job.dry_run:
                return

            seconds = {"time/step_seconds": time.perf_counter() - began, "time/loading_seconds": loading_seconds}
            self._log(losses | engine.gradient_metrics() | seconds, rate)
            self._saver.check()
            if self._saves_now():
                self._save()
            if self._is_due(train.evaluate_every):
                self._evaluate()

    def _own_samples(self) -> list[range]:
        """Return the numbers of this rank's samples in each pass of the next step."""
        train = self.settings.train
        return micro_batches(self.position.step, train.batch_size, train.micro_batch, self.rank, self.workers)

    def _agree_on_dtype(self) -> torch.dtype:
        """Nodes may differ, so `auto` gives a lower precision only if every rank is fast in it."""
        dtype = pick_dtype(self.settings.train.precision, self.device, self.bundle.network)
        return torch.float32 if self._sum_over_ranks(torch.tensor([float(dtype == torch.float32)]))[0] else dtype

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
            settings.train.micro_batch,
            self.rank,
            self.workers,
            grounding=settings.task == "grounding",
        )
        processes = settings.data.loader_workers
        return loader.batches(_GPU_LOADERS * on_gpu if processes is None else processes, pin_memory=on_gpu)

    def _on_device(self, batch: Batch) -> Batch:
        batch = batch.to(self.device)
        if self.engine.graphs:
            padded = bucketed(batch.prompts, batch.noisy, batch.targets, self.settings.loss.denoising)
            batch.prompts, batch.noisy, batch.targets = padded
        return batch

    def _announce(self) -> None:
        train, precision = self.settings.train, str(self.dtype).removeprefix("torch.")
        setup = f"{self.workers} × {self.device.type}, {backend_name(self.device)} kernels, ZeRO-{train.zero_stage}"
        setup += f", {precision}" + ", CUDA graphs" * bool(self.engine.graphs)
        self._tell(Started(self.position.step, f"{setup}; {train.batch_size} samples a step"))
        if self.rank == 0:
            self.link.note(ratings=self._ratings)

    def _catch_up(self) -> None:
        """Do what an interruption just after this step's checkpoint has left undone."""
        step, train = self.position.step, self.settings.train
        if step == train.steps:
            with self._model() as (network, _):
                if self.rank == 0:
                    self._saver.store_model(dict(model_files(replace(self.bundle, network=network), tensor_file)))
                    self._tell(Trained(extensible=True))
        if step == train.steps or (step > 0 and self._is_due(train.evaluate_every) and str(step) not in self._ratings):
            self._evaluate()

    def _synchronise(self, batches: Sequence[Batch], samples: Sequence[range]) -> tuple[list[float], bool]:
        """Return the global batch's counts that losses are divided by, and whether the workers are asked to leave.

        Both travel in one all-reduce, so every rank leaves at the same step.
        """
        counts = np.array([batch.totals for batch in batches]).T @ [bool(numbers) for numbers in samples]
        asked = self.rank == 0 and (self.link.is_set("stop") or self.link.is_set("pause"))
        *totals, leaving = self._sum_over_ranks(torch.tensor([*counts.tolist(), asked]))
        return totals, bool(leaving)

    def _leave(self) -> None:
        """Save, and raise. If the checkpoint fails, go on instead unless the run must stop, as it would lose steps."""
        if self._saved_step < self.position.step:
            self._save()
        staying = self.rank == 0 and not self._saver.wait() and not self.link.is_set("stop")
        if not self._sum_over_ranks(torch.tensor([int(staying)]))[0]:
            raise PausedError
        if self.rank == 0:
            self.link.note(pause=False)

    def _seed_dropout(self, samples: range) -> None:
        """Seed each micro-batch by its first sample. With one sample in each, dropout is the same on any workers."""
        seed = int(np.random.SeedSequence([self.settings.seed, samples.start]).generate_state(1)[0])
        torch.default_generator.manual_seed(seed)  # `torch.manual_seed` would record a traceback for absent devices.
        if self.device.type == "cuda":
            torch.cuda.manual_seed(seed)

    def _global_losses(self, names: Sequence[str], terms: list[Tensor]) -> dict[str, float]:
        """Sum each loss term over micro-batches and ranks, and stop the run if one is not finite."""
        losses = dict(zip(names, self._sum_over_ranks(torch.stack(terms).sum(0)), strict=True))
        broken = ", ".join(f"{name} is {value}" for name, value in losses.items() if not math.isfinite(value))
        require(not broken, f"the loss is not finite at step {self.position.step} ({broken}); try a lower optimizer.lr")
        return {"loss/total": sum(losses.values())} | {f"loss/{name}": value for name, value in losses.items()}

    def _log(self, metrics: dict[str, float], rate: float) -> None:
        """Add a step's metrics to the running sums, and send their means to the driver every `train.log_every`."""
        position, train, now = self.position, self.settings.train, time.perf_counter()
        sums = {name: position.unlogged.get(name, 0) + value for name, value in (metrics | {"steps": 1}).items()}
        means = {}
        if self._is_due(train.log_every) or position.step == 1:
            means = {name: sums[name] / sums["steps"] for name in metrics}
            means |= {"learning_rate": rate, "memory/peak_gb": peak_memory(self.device) / 1e9}
            means["throughput/samples_per_second"] = train.batch_size / means["time/step_seconds"]
            sums = {}
        position.unlogged = sums
        if means or now - self._progress_sent > _PROGRESS_SECONDS:
            self._tell(Progressed(position.step, means))
            self._progress_sent = now

    @contextmanager
    def _model(self) -> Iterator[tuple[Network, dict[str, Tensor]]]:
        """Yield the whole network to validate or store. If that is the average, the trained weights come with it."""
        network = self.engine.gathered_network()
        if self.settings.optimizer.average:
            with averaged(network, self.engine.moments, self.device) as trained:
                yield network, trained
        else:
            yield network, {}

    def _save(self) -> None:
        """Copy a checkpoint into the memory of rank 0, which then writes it in the background."""
        began, step, upload = time.perf_counter(), self.position.step, None
        with self._model() as (network, trained):
            moments = chain(self.engine.moments.gather(), [(TRAINED, trained)] * bool(trained))
            if not torch.nn.utils.get_total_norm(network.parameters()).isfinite():  # A GPU is awaited once.
                for name in (name for name, parameter in network.named_parameters() if not parameter.isfinite().all()):
                    raise Bip3dError(f"{name} is not finite after step {step}; try a lower optimizer.lr")
            if self.rank == 0:
                self._saver.wait()
                buffers = self._staging.reserve().result()
                files = checkpoint_files(replace(self.bundle, network=network), moments, self.position, buffers)
                upload = self._saver.upload(step, files, dict(self._ratings))
                self._tell(Progressed(step, {"time/checkpoint_seconds": time.perf_counter() - began}))
            else:
                list(moments)  # Every rank must take part in the gathering.
        self.link.report(step, upload)
        self._saved_step = step

    def _evaluate(self) -> None:
        step = self.position.step
        if self.engine.graphs:
            self.engine.graphs.release()
        with self._model() as (network, _):
            resting_device = network.device  # Under ZeRO-3, the gathered copy is kept in CPU memory.
            detector = Detector(replace(self.bundle, network=network.to(self.device).eval()), self.dtype)
            result = validate(detector, self.job.val, self.settings, step, self._stop_if_asked)
            network.to(resting_device).train()
        if result is not None:
            if step == self.settings.train.steps:
                self._saver.wait()  # The run is over once its scores arrive.
            self._tell(result)
            self._ratings[str(step)] = result.rating
            self.link.note(ratings=self._ratings)

    def _stop_if_asked(self) -> None:
        """A validation may outlast a termination notice, and its step is saved already."""
        if self.rank == 0 and self.link.is_set("stop"):
            self._saver.wait()
            raise PausedError

    def _saves_now(self) -> bool:
        return self._is_due(self.settings.train.checkpoint_every) or self._is_due(self.settings.train.evaluate_every)

    def _is_due(self, every: int) -> bool:
        return self.position.step % every == 0 or self.position.step == self.settings.train.steps

    def _tell(self, event: Event) -> None:
        if self.rank == 0:
            self.link.tell(event)

    def _sum_over_ranks(self, values: Tensor) -> list[float]:
        if self.workers > 1:
            dist.all_reduce(values := values.to(self.device))
        return values.tolist()

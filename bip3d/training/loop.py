"""What each worker runs."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
import torch.distributed as dist

from bip3d.data.batches import Batch
from bip3d.data.prompts import PromptEncoder
from bip3d.data.samples import SampleMaker
from bip3d.data.stream import TrainingStream
from bip3d.fields import require
from bip3d.inference.detector import Detector
from bip3d.inference.devices import pick_dtype
from bip3d.losses.criterion import compute_losses
from bip3d.training.checkpoints import Checkpoint, save_checkpoint
from bip3d.training.cluster import Layout
from bip3d.training.engine import Engine
from bip3d.training.events import Evaluated, Event, Progressed, Started
from bip3d.training.optimizer import learning_rate
from bip3d.training.settings import Settings
from bip3d.training.validation import validate
from bip3d_kernels import backend_name
from bip3d_kernels.selfcheck import check_kernels
from data_shards.selection import Selection

_PROGRESS_SECONDS = 1.0


class Worker:
    """One rank of an initialised process group. The first rank calls `emit`, and writes the checkpoints."""

    def __init__(
        self,
        settings: Settings,
        layout: Layout,
        start: Checkpoint,
        shards: tuple[Selection, Selection],
        device: torch.device,
        emit: Callable[[Event], None],
    ) -> None:
        self.settings, self.layout, self.start, self.device = settings, layout, start, device
        self.train_shards, self.val_shards = shards
        self.rank = dist.get_rank()
        self.emit = emit if self.rank == 0 else lambda event: None
        self.dtype = pick_dtype(settings.train.precision, device)
        self.model = start.bundle.network.config
        check_kernels(device, self.model.heads, self.model.width // self.model.heads)
        self.engine = Engine(start.bundle.network.train(), settings, layout, self.dtype)
        if start.moments:
            self.engine.restore_moments(start.moments, start.step)
            start.moments.clear()

    def run(self) -> None:
        train, layout = self.settings.train, self.layout
        batches = self._stream().batches(self._loader_processes(), pin_memory=self.device.type == "cuda")
        self.emit(
            Started(
                f"{layout.workers} × {self.device.type}, {backend_name(self.device)} kernels, ZeRO-{train.zero_stage}, "
                f"{str(self.dtype).removeprefix('torch.')}; {train.batch_size} samples a step"
            )
        )
        sums: Counter = Counter()
        steps, shown = 0, time.perf_counter()
        for step in range(self.start.step + 1, train.steps + 1):
            began = time.perf_counter()
            micro_batches = [batch.to(self.device) for batch in islice(batches, layout.accumulation)]
            loaded = time.perf_counter()
            rate = learning_rate(step - 1, train.steps, self.settings.optimizer)
            sums.update(self._step(micro_batches, step, rate))
            now, steps, last = time.perf_counter(), steps + 1, step == train.steps
            sums.update({"time/step_seconds": now - began, "time/loading_seconds": loaded - began})

            if step % train.log_every == 0 or last or step == self.start.step + 1:
                means = {name: total / steps for name, total in sums.items()}
                speed = train.batch_size / means["time/step_seconds"]
                self.emit(Progressed(step, means | {"learning_rate": rate, "throughput/samples_per_second": speed}))
                sums, steps, shown = Counter(), 0, now
            elif now - shown > _PROGRESS_SECONDS:
                self.emit(Progressed(step, {}))
                shown = now
            if step % train.checkpoint_every == 0 or last:
                self._save(step)
            if step % train.evaluate_every == 0 and not last:
                self._evaluate(step)
        self._evaluate(train.steps)

    def _stream(self) -> TrainingStream:
        settings, bundle = self.settings, self.start.bundle
        return TrainingStream(
            self.train_shards,
            SampleMaker(bundle.classes, settings.data, bundle.camera, settings.loss),
            PromptEncoder(bundle.tokenizer, self.model.text.positions),
            settings.seed,
            range(self.start.step, settings.train.steps),
            settings.train.batch_size,
            self.layout.micro_batch,
            self.rank,
            self.layout.workers,
        )

    def _loader_processes(self) -> int:
        chosen = self.settings.data.loader_workers
        return chosen if chosen is not None else 4 if self.device.type == "cuda" else 0

    def _sum_over_ranks(self, values: torch.Tensor) -> list[float]:
        values = values.to(self.device)
        dist.all_reduce(values)
        return values.tolist()

    def _step(self, micro_batches: Sequence[Batch], step: int, rate: float) -> dict[str, float]:
        """Take one optimiser step, and return the global batch's losses."""
        # Dropout then repeats in a resumed run.
        torch.manual_seed(int(np.random.SeedSequence([self.settings.seed, step, self.rank]).generate_state(1)[0]))
        totals = self._sum_over_ranks(torch.tensor([batch.totals for batch in micro_batches]).sum(0))
        shares, config = [], self.settings.loss.at(step / self.settings.train.steps)
        for batch in micro_batches:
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

    def _save(self, step: int) -> None:
        network = self.engine.whole_network()
        for name, parameter in network.named_parameters():
            require(
                bool(parameter.isfinite().all()), f"{name} is not finite after step {step}; try a lower optimizer.lr"
            )
        moments = self.engine.moments(keep=self.rank == 0)
        if self.rank == 0:
            bundle = replace(self.start.bundle, network=network)
            save_checkpoint(Checkpoint(bundle, moments, step), Path(str(self.settings.output)))

    def _evaluate(self, step: int) -> None:
        network = self.engine.whole_network().to(self.device).eval()
        result = validate(Detector(replace(self.start.bundle, network=network), self.dtype), self.val_shards)
        network.train()
        if result is not None:
            self.emit(Evaluated(step, *result))

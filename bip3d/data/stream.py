"""The training stream: planned ranged reads as the source of a `webdataset` pipeline."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import cv2
import webdataset
from numpy.random import Generator
from torch.utils.data import DataLoader, get_worker_info

from bip3d.data import plan
from bip3d.data.batches import Batch, collate
from bip3d.data.prompts import PromptEncoder
from bip3d.data.samples import SampleMaker
from data_shards.reader import ShardSet
from data_shards.scan import Scan


@dataclass
class TrainingStream:
    """One rank's micro-batches for `steps`, in the same order for any number of loader processes."""

    shards: ShardSet
    make_sample: SampleMaker
    encoder: PromptEncoder
    seed: int
    steps: range
    batch_size: int  # global
    micro_batch: int
    rank: int = 0
    world_size: int = 1

    def batches(self, processes: int = 0, pin_memory: bool = False) -> Iterator[Batch]:
        pipeline = webdataset.DataPipeline(
            self._read,
            webdataset.map(self._prepare),
            webdataset.batched(self.micro_batch, partial(collate, encoder=self.encoder)),
        )
        return iter(DataLoader(pipeline, batch_size=None, num_workers=processes, pin_memory=pin_memory))

    def _read(self) -> Iterator[tuple[Scan, Generator]]:
        cv2.setNumThreads(1)  # The cores belong to the model and to the other loaders.
        loader = get_worker_info()
        own, loaders = (loader.id, loader.num_workers) if loader else (0, 1)
        shares = (plan.rank_samples(step, self.batch_size, self.rank, self.world_size) for step in self.steps)
        for place, sample in enumerate(sample for share in shares for sample in share):
            if place // self.micro_batch % loaders == own:  # DataLoader takes a batch from each loader in turn.
                random = plan.sample_random(self.seed, sample)
                stored = self.shards.scan(plan.scan_of_sample(self.seed, sample, len(self.shards)))
                yield stored.read(sorted(random.permutation(len(stored.frames))[: self.make_sample.data.views])), random

    def _prepare(self, item: tuple[Scan, Generator]) -> object:
        return self.make_sample(*item)

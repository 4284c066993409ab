"""The training stream: planned ranged reads as the source of a `webdataset` pipeline."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import cv2
import webdataset
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import DataLoader, get_worker_info

from bip3d.data import sampler
from bip3d.data.collate import Batch, collate
from bip3d.data.prompts import PromptEncoder
from bip3d.data.sample import SampleBuilder
from data_shards.io.prefetch import prefetch
from data_shards.scan import Description, spread
from data_shards.shards.dataset import ShardDataset
from data_shards.shards.format import Members
from data_shards.shards.reader import StoredScan

_Fetched = tuple[StoredScan, list[Members], list[Description] | None, Generator]


@dataclass
class TrainingLoader:
    """One rank's micro-batches for `steps`, in the same order for any number of loader processes."""

    shards: ShardDataset
    make_sample: SampleBuilder
    encoder: PromptEncoder
    seed: int
    steps: range
    batch_size: int  # global
    micro_batch: int
    rank: int = 0
    world_size: int = 1
    grounding: bool = False

    def batches(self, processes: int = 0, pin_memory: bool = False) -> Iterator[Batch]:
        pipeline = webdataset.DataPipeline(
            self._read,
            webdataset.map(self._prepare),
            webdataset.batched(self.micro_batch, partial(collate, encoder=self.encoder)),
            webdataset.map(_for_transfer),
        )
        return iter(DataLoader(pipeline, batch_size=None, num_workers=processes, pin_memory=pin_memory))

    def _read(self) -> Iterator[_Fetched]:
        cv2.setNumThreads(1)  # The cores belong to the model and to the other loaders.
        data, loader = self.make_sample.data, get_worker_info()
        own, loaders = (loader.id, loader.num_workers) if loader else (0, 1)
        counts = self.shards.description_counts(data.descriptions) if self.grounding else None
        order = sampler.SampleOrder(self.seed, self.shards.sizes, data.weights, counts, data.detection_share)

        def fetch(sample: int) -> _Fetched:
            scan, first = order[sample]
            random, stored = sampler.sample_random(self.seed, sample), self.shards.scan(scan)
            total = len(stored.frames)
            if first is None:
                return stored, stored.fetch(sorted(random.permutation(total)[: data.views])), None, random
            descriptions, phase = stored.descriptions(data.descriptions), int(random.integers(total))
            others = (number for number in random.permutation(len(descriptions)) if number != first)
            frames = sorted((number + phase) % total for number in spread(total, data.views))
            return stored, stored.fetch(frames), [descriptions[number] for number in (first, *others)], random

        shares = (sampler.rank_samples(step, self.batch_size, self.rank, self.world_size) for step in self.steps)
        places = enumerate(chain.from_iterable(shares))
        # DataLoader takes a batch from each loader in turn.
        yield from prefetch(
            fetch, (i for place, i in places if place // self.micro_batch % loaders == own), data.prefetch
        )

    def _prepare(self, item: _Fetched) -> object:
        stored, frames, descriptions, random = item
        return self.make_sample(stored.decode(frames), random, stored.classes, descriptions)


def _for_transfer(batch: Batch) -> object:
    """A loader process hands tensors over in /dev/shm. If that is full, as in Docker, the batch takes the pipe.

    Left to itself, PyTorch would fail in a background thread, and the trainer would wait for ever.
    """
    if get_worker_info() is None:
        return batch
    try:
        return batch.map(Tensor.share_memory_)
    except RuntimeError:
        return _ByValue(pickle.dumps(batch))


@dataclass
class _ByValue:
    """It arrives in the trainer's process as the batch itself."""

    content: bytes

    def __reduce__(self) -> tuple:
        return pickle.loads, (self.content,)

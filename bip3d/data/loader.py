"""The training loader: a `webdataset` pipeline that reads each sample's frames by byte range, and yields batches."""

import pickle
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import webdataset
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import DataLoader, get_worker_info

from bip3d.data import sampler
from bip3d.data.collate import Batch, collate
from bip3d.data.datasets import home_regions
from bip3d.data.prompts import PromptEncoder
from bip3d.data.sample import Sample, SampleBuilder
from data_shards.geometry.visibility import moved
from data_shards.io.prefetch import prefetch
from data_shards.scan import Description, Region, spread
from data_shards.shards.dataset import ShardDataset
from data_shards.shards.format import Members
from data_shards.shards.reader import StoredScan


class _Fetched(NamedTuple):
    """A sample's bytes, before they are decoded."""

    scan: StoredScan
    region: Region
    frames: list[Members]
    descriptions: list[Description] | None  # in the order in which to try them; None for a detection sample
    random: Generator


@dataclass
class TrainingLoader:
    """One rank's micro-batches for `steps`, in the same order for any number of loader processes.

    A pass for which the rank has no sample gets the step's first one as a stand-in, which must not count in the loss.
    """

    shards: ShardDataset
    make_sample: SampleBuilder
    encoder: PromptEncoder
    seed: int
    steps: range
    batch_size: int  # samples in a step, over all ranks
    micro_batch: int  # the most samples in one forward pass of this rank
    rank: int = 0
    world_size: int = 1
    grounding: bool = False

    def batches(self, processes: int = 0, pin_memory: bool = False) -> Iterator[Batch]:
        pipeline = webdataset.DataPipeline(
            self._read,
            webdataset.map(self._build_sample),
            self._collate,
            webdataset.map(_for_transfer),
        )
        # Forked loaders share the index and the imported libraries. Python's default would load both in each of them.
        workers: dict[str, Any] = {"num_workers": processes, "multiprocessing_context": "fork" if processes else None}
        return iter(DataLoader(pipeline, batch_size=None, pin_memory=pin_memory, **workers))

    def _read(self) -> Iterator[_Fetched]:
        """Fetch this process's samples in order, several of them at a time."""
        cv2.setNumThreads(1)  # The other cores are needed by the model and by the other loader processes.
        data = self.make_sample.data
        counts = self.shards.description_counts(data.descriptions) if self.grounding else None
        sizes, regions = self.shards.sizes, self.shards.region_counts
        order = sampler.SampleOrder(self.seed, sizes, regions, data.weights, counts, data.detection_share)
        yield from prefetch(partial(self._fetch, order), chain.from_iterable(self._own_batches()), data.prefetch)

    def _own_batches(self) -> Iterator[Sequence[int]]:
        """Yield the sample numbers of this process's micro-batches. `DataLoader` takes one from each in turn."""
        worker = get_worker_info()
        process, processes = (worker.id, worker.num_workers) if worker else (0, 1)
        batches = (
            samples or [step * self.batch_size]
            for step in self.steps
            for samples in sampler.micro_batches(step, self.batch_size, self.micro_batch, self.rank, self.world_size)
        )
        return islice(batches, process, None, processes)

    def _collate(self, samples: Iterator[Sample]) -> Iterator[Batch]:
        for numbers in self._own_batches():
            yield collate(list(islice(samples, len(numbers))), self.encoder)

    def _fetch(self, order: sampler.SampleOrder, sample: int) -> _Fetched:
        """Choose a sample's frames within one region, and read only their bytes."""
        data, choice = self.make_sample.data, order[sample]
        random, stored = sampler.sample_random(self.seed, sample), self.shards.scan(choice.scan)
        if choice.region is not None:  # Detection takes random frames.
            region = stored.regions[choice.region]
            frames = sorted(random.permutation(region.frames)[: data.views])
            return _Fetched(stored, region, stored.fetch(frames), None, random)

        # Grounding takes evenly spread frames from a random offset, so that the target is likely to be in view.
        assert choice.description is not None
        descriptions = stored.descriptions(data.descriptions)
        first = descriptions[choice.description]
        target = stored.decode([]).described_boxes(first.targets[:1])
        region = stored.regions[home_regions(target, stored.regions)[0]] if len(target) else stored.regions[0]
        total = len(region.frames)
        offset = int(random.integers(total))
        frames = sorted(region.frames[(number + offset) % total] for number in spread(total, data.views))
        others = [descriptions[n] for n in random.permutation(len(descriptions)) if n != choice.description]
        return _Fetched(stored, region, stored.fetch(frames), [first, *others], random)

    def _build_sample(self, item: _Fetched) -> Sample:
        scan = item.scan.decode(item.frames)
        if not np.array_equal(item.region.move, np.eye(4)):
            scan = moved(scan, item.region.move)  # to the region's world, whose floor is at z = 0
        return self.make_sample(scan, item.random, item.scan.classes, item.descriptions)


def _for_transfer(batch: Batch) -> object:
    """Prepare a batch to leave its loader process: in shared memory if there is room, and otherwise through the pipe.

    /dev/shm is small in Docker. If we left this to PyTorch, it would fail in a background thread when /dev/shm is full,
    and the trainer would wait for ever.
    """
    if get_worker_info() is None:
        return batch
    try:
        return batch.map(Tensor.share_memory_)
    except RuntimeError as error:
        # PyTorch leaves behind the file that it could not fill, which would add one for every batch of the run.
        for name in re.findall(r"</(torch_\w+)>", str(error)):
            Path("/dev/shm", name).unlink(missing_ok=True)
        return _ByValue(pickle.dumps(batch))


@dataclass
class _ByValue:
    """A pickled batch, which becomes the batch again when the trainer's process unpickles it."""

    content: bytes

    def __reduce__(self) -> tuple:
        return pickle.loads, (self.content,)

"""Opens a run's shards, with the checks that are cheap enough to run before any GPU is reserved."""

from itertools import islice

import numpy as np

from bip3d.data.config import DataConfig, as_list
from bip3d.errors import require
from data_shards.errors import DataError, raise_problems
from data_shards.io.cache import Cache
from data_shards.io.prefetch import prefetch
from data_shards.scan import source_of, spread
from data_shards.shards.dataset import ShardDataset

_COUNTED_SCANS = 2000  # the most scans whose boxes are counted; they are spread evenly
_FAULTY_SHARE = 0.05  # the tolerated share of faulty boxes, because every large dataset has a few


def open_data(data: DataConfig, task: str) -> tuple[ShardDataset, ShardDataset]:
    """Return the training and the validation scans, or raise one error that names every problem of both."""
    cache = None if data.cache is None else Cache(data.cache, int(data.cache_gb * 1e9))
    opened, problems = [], []
    for key, urls, sources, descriptions in (
        ("train", data.train, data.sources, data.descriptions),
        ("val", data.val, data.val_sources, data.val_descriptions),
    ):
        try:
            opened.append(shards := ShardDataset(as_list(urls), sources, cache))
            shards.scan(0).read([0])  # A user may have the right to list a bucket, but not to read it.
            if not shards.labelled:
                raise DataError(f"{shards.name} has scans with no labels")
            if task == "grounding":
                shards.description_counts(descriptions)
        except DataError as error:
            problems.append(f"data.{key}: {error}")
    raise_problems(problems)
    train, val = opened
    val.require_distinct()
    for shard_set, size, weight in zip(train.sets, train.sizes, data.weights or (), strict=False):
        require(size > 0 or weight == 0, f"{shard_set.url} has a weight in data.weights, but no scan of data.sources")
    if task == "grounding" and data.weights:
        counts = iter(train.description_counts(data.descriptions))
        for shard_set, size, weight in zip(train.sets, train.sizes, data.weights, strict=True):
            described = sum(islice(counts, size)) > 0
            require(described or weight == 0, f"{shard_set.url} has a weight in data.weights, but no descriptions")
    return train, val


def count_labels(train: ShardDataset, data: DataConfig, refuse: bool) -> list[str]:
    """Return lines that count the training boxes which cannot be right, and those which lie outside `data.heights`.

    With `refuse`, an error is raised instead if too many boxes are affected, unless `data.check_labels` is false.
    """
    refuse, lines = refuse and data.check_labels, []
    waiver = "data.check_labels=false trains regardless"
    total = sum(entry.boxes for entry in train.index)
    require(total > 0 or not refuse, f"{train.name} has no boxes, so there is nothing to learn")

    if faulty := _label_problems(train):
        lines.append(f"{len(faulty)} of {total} training boxes cannot be right, such as {faulty[0]}")
        require(not refuse or len(faulty) <= _FAULTY_SHARE * total, f"{lines[-1]}. `bip3d verify` lists them; {waiver}")

    numbers, (low, high) = spread(len(train), _COUNTED_SCANS), data.heights
    heights = np.concatenate([[], *(stored.boxes[:, 2] for stored in prefetch(train.scan, numbers, 16))])
    if outside := int(np.count_nonzero((heights < low) | (heights > high))):
        lowest, highest = min(low, heights.min() - 0.1), max(high, heights.max() + 0.1)
        among = f" of {len(numbers)} scans" if len(numbers) < len(train) else ""
        lines.append(
            f"{outside} of {len(heights)} training boxes{among} lie outside data.heights={data.heights}, and are not "
            f"trained on; data.heights=[{lowest:.1f},{highest:.1f}] takes all"
        )
        require(not refuse or 2 * outside <= len(heights), f"{lines[-1]}, and {waiver}")
    return lines


def _label_problems(train: ShardDataset) -> list[str]:
    """Return the faulty boxes that sharding found, without those of sources that `data.sources` leaves out."""
    stored = {source_of(entry.id) for shards in train.sets for entry in shards.index}
    left_out = tuple(f"{source}/" for source in stored - {source_of(entry.id) for entry in train.index})
    problems = (problem for shards in train.sets for problem in shards.label_problems or ())
    return [problem for problem in problems if not problem.startswith(left_out)]  # Each begins with its scan's id.


def samples_per_epoch(train: ShardDataset, data: DataConfig, task: str) -> float:
    """Return the number of samples that visit every scan once, or in grounding every description once."""
    if task == "detection":
        return len(train)
    return sum(train.description_counts(data.descriptions)) / (1 - data.detection_share)

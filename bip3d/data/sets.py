"""Opening a run's shards, with the checks that are cheap enough to come before any GPU is reserved."""

from itertools import islice

from bip3d.data.config import DataConfig, as_list
from bip3d.fields import require
from data_shards.cache import Cache
from data_shards.errors import DataError, raise_problems
from data_shards.selection import Selection


def open_data(data: DataConfig, task: str) -> tuple[Selection, Selection]:
    """Return the training and the validation scans, or name all that is wrong with either."""
    cache = None if data.cache is None else Cache(data.cache, int(data.cache_gb * 1e9))
    opened, problems = [], []
    for key, urls, sources, descriptions in (
        ("train", data.train, data.sources, data.descriptions),
        ("val", data.val, data.val_sources, data.val_descriptions),
    ):
        try:
            opened.append(shards := Selection(as_list(urls), sources, cache))
            shards.scan(0).read([0])  # Listing a bucket and reading it are separate rights.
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


def samples_in_a_pass(train: Selection, data: DataConfig, task: str) -> float:
    """How many samples it takes to start once from every scan, or in grounding from every description."""
    if task == "detection":
        return len(train)
    return sum(train.description_counts(data.descriptions)) / (1 - data.detection_share)

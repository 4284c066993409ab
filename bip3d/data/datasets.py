"""Opens a run's shards, with the checks that are cheap enough to run before any GPU is reserved."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from bip3d.data.config import DataConfig, as_list
from bip3d.errors import require
from data_shards.errors import DataError, raise_problems
from data_shards.io.cache import Cache
from data_shards.io.prefetch import prefetch
from data_shards.scan import Region, source_of, spread
from data_shards.shards.dataset import ShardDataset
from data_shards.shards.reader import StoredScan

_COUNTED_SCANS = 2000  # the most scans whose boxes are counted; they are spread evenly
_FAULTY_SHARE = 0.05  # the tolerated share of faulty boxes, because every large dataset has a few
_STOREY = 2.8  # metres; a box up to this high above a region's floor counts as on its storey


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
    heights, scores = np.hstack([*map(_heights_and_scores, prefetch(train.scan, numbers, 16))])
    if outside := int(np.count_nonzero((heights < low) | (heights > high))):
        lowest, highest = min(low, heights.min() - 0.1), max(high, heights.max() + 0.1)
        among = f" of {len(numbers)} scans" if len(numbers) < len(train) else ""
        lines.append(
            f"{outside} of {len(heights)} training boxes{among} lie outside data.heights={data.heights}, and are not "
            f"trained on; data.heights=[{lowest:.1f},{highest:.1f}] takes all"
        )
        require(not refuse or 2 * outside <= len(heights), f"{lines[-1]}, and {waiver}")
    if len(scores) and scores.max() < data.ignore_below:
        lines.append(
            f"no training box scores data.ignore_below={data.ignore_below:g}, so all are ignored; the best has "
            f"{scores.max():.2f}"
        )
        require(not refuse, f"{lines[-1]}. Lower that setting")
    return lines


def home_regions(boxes: np.ndarray, regions: Sequence[Region]) -> np.ndarray:
    """Return the region that each of a scan's (n, 9) boxes stands in: the nearest one of the box's own storey."""
    centres = _centres_by_region(boxes, regions)
    off_storey = np.abs(centres[..., 2] - centres[..., 2].clip(0, _STOREY))
    return (np.linalg.norm(centres[..., :2], axis=-1) + 100 * off_storey).argmin(0)


def _centres_by_region(boxes: np.ndarray, regions: Sequence[Region]) -> np.ndarray:
    """Return the (regions, n, 3) centres of the boxes in each region's world, whose origin is amid its floor."""
    return np.stack([boxes[:, :3] @ region.move[:3, :3].T + region.move[:3, 3] for region in regions])


def _heights_and_scores(stored: StoredScan) -> np.ndarray:
    """Return (2, boxes): the height of each box's centre above the floor of its own region, and its score."""
    boxes, regions = stored.boxes, stored.regions
    heights = _centres_by_region(boxes, regions)[home_regions(boxes, regions), np.arange(len(boxes)), 2]
    return np.stack([heights, np.ones(len(boxes)) if stored.scores is None else stored.scores])


def _label_problems(train: ShardDataset) -> list[str]:
    """Return the faulty boxes that sharding found, without those of sources that `data.sources` leaves out."""
    stored = {source_of(entry.id) for shards in train.sets for entry in shards.index}
    left_out = tuple(f"{source}/" for source in stored - {source_of(entry.id) for entry in train.index})
    problems = (problem for shards in train.sets for problem in shards.label_problems or ())
    return [problem for problem in problems if not problem.startswith(left_out)]  # Each begins with its scan's id.


def samples_per_epoch(train: ShardDataset, data: DataConfig, task: str) -> float:
    """Return the number of samples that visit every region once, or in grounding every description once."""
    if task == "detection":
        return sum(train.region_counts)
    return sum(train.description_counts(data.descriptions)) / (1 - data.detection_share)

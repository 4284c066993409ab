from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bip3d.data.loader import TrainingLoader
from bip3d.data.sampler import Epochs
from data_shards.errors import DataError
from data_shards.rooms.generate import generate_room
from data_shards.shards.dataset import ShardDataset
from tests.helpers import Setup, write_scans


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 4)), min_size=1, max_size=3), st.integers(0, 10**7))
def test_any_stretch_of_samples_has_the_weights_and_visits_scans_evenly(sets, first):
    sizes, weights = zip(*sets, strict=True)
    order = Epochs(0, sizes, weights)
    seen, bounds = Counter(order[i] for i in range(first, first + 20 * sum(weights))), np.cumsum([0, *sizes])
    for start, size, weight in zip(bounds, sizes, weights, strict=False):
        visits = [seen[scan] for scan in range(start, start + size)]
        assert sum(visits) == 20 * weight
        assert max(visits) - min(visits) <= 2


@given(st.integers(0, 99), st.lists(st.integers(1, 10), min_size=1, max_size=3))
def test_without_weights_each_epoch_visits_every_scan_once(seed, sizes):
    order = Epochs(seed, sizes)
    assert Counter(order[i] for i in range(3 * sum(sizes))) == dict.fromkeys(range(sum(sizes)), 3)


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """Two sources whose labellers knew only "thing"."""
    room = generate_room("val", 0)
    scans = [replace(room, id=name, labels=["thing"] * len(room.labels)) for name in ("a/1", "a/2", "b/1")]
    return write_scans(scans, tmp_path_factory.mktemp("other"))


def test_a_prompt_names_only_classes_that_its_set_was_labelled_for(rooms, other):
    setup = Setup(rooms, f"data.train=[{rooms[0]},{other}]", "data.weights=[1,3]")
    stream = TrainingLoader(setup.shards, setup.make_sample, setup.encoder, 0, range(2), 4, 1)
    assert Counter(int(batch.prompts.segments.max()) for batch in stream.batches()) == {10: 2, 1: 6}


def test_sources_filter_and_a_scan_is_never_scored_twice(rooms, other):
    shards = ShardDataset([str(rooms[0]), other], ["A"])
    assert ([shards.scan(number).id for number in range(len(shards))], shards.classes) == (["a/1", "a/2"], ["thing"])
    with pytest.raises(DataError, match="no scan of 'c'; its sources are a, b"):
        ShardDataset([other], ["c"])
    with pytest.raises(DataError, match="a/1 2 times"):
        ShardDataset([other, other]).require_distinct()

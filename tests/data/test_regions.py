"""Training on a scan of several rooms and storeys."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.buildings import building
from bip3d.data.config import DataConfig
from bip3d.data.datasets import count_labels, samples_per_epoch
from bip3d.data.sampler import Epochs, SampleOrder
from data_shards.geometry.visibility import with_visibility
from data_shards.rooms.generate import generate_room
from data_shards.scan import Description
from tests.helpers import Setup, write_scans


@pytest.fixture(scope="module")
def parts():
    """The first four make a building of two storeys, and the last stands alone."""
    return [generate_room("val", number) for number in range(5)]


@pytest.fixture(scope="module")
def shards(parts, tmp_path_factory):
    whole = with_visibility(building(parts[:4], storeys=2))
    upstairs = Description("the last thing", 0, [len(whole.boxes) - 1], ["thing"], [[]])
    scans = [
        replace(whole, frames=list(whole.frames), descriptions={"vg": [upstairs]}),
        replace(parts[4], descriptions={}),
    ]
    return [write_scans(scans, tmp_path_factory.mktemp("building") / "shards")] * 2


def sizes_of(boxes):
    return {tuple(size) for size in np.asarray(boxes, float)[:, 3:6].round(3)}


def assert_in_its_own_world(batch):
    centres, cameras = batch.targets.boxes[0, :, :3], batch.views.camera_to_world[:, :3, 3]
    assert centres[:, :2].abs().max() < 4
    assert 0 < centres[:, 2].min() <= centres[:, 2].max() < 2
    assert 1.2 < cameras[:, 2].min() <= cameras[:, 2].max() < 2.3


def test_an_epoch_shows_each_room_of_each_storey_once_and_alone(parts, shards):
    setup = Setup(shards, "data.views=12")
    assert samples_per_epoch(setup.shards, setup.settings.data, "detection") == 5
    shown = []
    for batch in setup.stream(5, 1).batches():
        assert_in_its_own_world(batch)
        shown.append(sizes_of(batch.targets.boxes[0]))
    for room in parts:
        (own,) = (sizes for sizes in shown if sizes & sizes_of(room.boxes))
        assert own <= sizes_of(room.boxes)
        assert len(own) >= 0.8 * len(room.boxes)


def test_a_description_is_asked_in_its_targets_room(parts, shards):
    (batch,) = Setup(shards, "task=grounding", "data.views=12").stream(1, 1).batches()
    assert_in_its_own_world(batch)
    assert sizes_of(batch.targets.boxes[0]) == sizes_of(parts[3].boxes[-1:])
    assert sizes_of(batch.targets.objects[0]) <= sizes_of(parts[3].boxes)


def test_heights_count_from_the_floor_of_each_boxs_own_room(parts, shards):
    train, heights = Setup(shards).shards, np.concatenate([room.boxes[:, 2] for room in parts])
    assert count_labels(train, DataConfig(), refuse=True) == []
    limit = max(np.arange(0.4, 1, 0.01), key=lambda limit: np.abs(heights - limit).min())  # far from any centre
    (line,) = count_labels(train, DataConfig(heights=[0, limit]), refuse=False)
    assert line.startswith(f"{(heights > limit).sum()} of {len(heights)} training boxes lie outside")


def test_a_building_weighs_as_much_as_its_regions_and_single_rooms_keep_their_order():
    order = SampleOrder(0, [2, 1], [3, 1, 2])
    regions = [(0, 0), (0, 1), (0, 2), (1, 0), (2, 0), (2, 1)]
    assert Counter(order[number][:2] for number in range(12)) == dict.fromkeys(regions, 2)
    order, scans = SampleOrder(7, [3, 2], [1] * 5, [2, 1]), Epochs(7, [3, 2], [2, 1])
    assert [order[number][:2] for number in range(30)] == [(scans[number], 0) for number in range(30)]

import re
from dataclasses import replace

import numpy as np
import pytest

from bip3d.data import datasets
from bip3d.data.config import DataConfig
from bip3d.data.datasets import count_labels
from bip3d.errors import Bip3dError
from data_shards.shards.dataset import ShardDataset
from tests.helpers import read_all, write_scans


@pytest.fixture(scope="module")
def scans(rooms):
    return read_all(rooms[1])


def upstairs(scan):
    """The whole scan, 4 m higher, so that its labels are still right."""
    lift = np.eye(4)
    lift[2, 3] = 4
    frames = [replace(frame, camera_to_world=lift @ frame.camera_to_world) for frame in scan.frames]
    return replace(scan, frames=frames, boxes=scan.boxes + 4 * np.eye(9)[2])


def in_centimetres(scan):
    return replace(scan, id="faulty/room", boxes=scan.boxes * [1, 1, 1, 100, 100, 100, 1, 1, 1])


def stored(scans, folder, sources=None):
    return ShardDataset([write_scans(scans, folder / "shards")], sources)


def test_correct_labels_give_no_message(rooms):
    assert count_labels(ShardDataset([str(rooms[0])]), DataConfig(), refuse=True) == []


def test_an_upper_storey_is_counted_and_the_advice_takes_it_in(scans, tmp_path):
    train = stored([*scans[:2], upstairs(scans[2])], tmp_path)
    (line,) = count_labels(train, DataConfig(), refuse=True)
    assert line.startswith(f"{len(scans[2].boxes)} of {sum(len(scan.boxes) for scan in scans)} training boxes lie out")
    advice = [float(number) for number in re.search(r"\[(\S+),(\S+)\] takes all", line).groups()]
    assert count_labels(train, DataConfig(heights=advice), refuse=True) == []


def test_training_is_refused_when_few_boxes_are_left(scans, tmp_path, monkeypatch):
    train = stored([upstairs(scan) for scan in scans], tmp_path)
    with pytest.raises(Bip3dError, match=r"lie outside data\.heights.*data\.check_labels=false"):
        count_labels(train, DataConfig(), refuse=True)
    assert len(count_labels(train, DataConfig(check_labels=False), refuse=True)) == 1
    monkeypatch.setattr(datasets, "_COUNTED_SCANS", 2)
    assert "training boxes of 2 scans lie outside" in count_labels(train, DataConfig(), refuse=False)[0]


def test_faulty_boxes_count_only_if_their_source_is_trained_on(scans, tmp_path):
    train = stored([replace(scans[0], id="good/room"), in_centimetres(scans[1])], tmp_path)
    with pytest.raises(Bip3dError, match="training boxes cannot be right, such as faulty/room"):
        count_labels(train, DataConfig(), refuse=True)
    assert count_labels(ShardDataset([train.name], ["good"]), DataConfig(), refuse=True) == []


def test_a_set_without_boxes_is_refused(scans, tmp_path):
    frames = [replace(frame, visible=[]) for frame in scans[0].frames]
    train = stored([replace(scans[0], frames=frames, boxes=np.zeros((0, 9)), labels=[], descriptions={})], tmp_path)
    with pytest.raises(Bip3dError, match="has no boxes"):
        count_labels(train, DataConfig(), refuse=True)

"""Folders of captures as people arrange them: nothing is left out unmentioned, and splits stay apart."""

import json
from dataclasses import replace

import pytest

from benchmarks.capture_files import scan_json
from data_shards.shards.reader import ShardSet
from data_shards.sources import find_sources
from tests.helpers import read_all


@pytest.fixture
def write(room, tmp_path):
    def run(*names, labelled=True):
        for name in names:
            scan_json(replace(room, frames=room.frames[:3]), tmp_path / "in" / name, labelled=labelled)
        return tmp_path / "in"

    return run


def scan_ids(folder):
    return {split: list(open_source().scans) for split, open_source in find_sources(folder).items()}


def test_every_capture_is_read_or_named(cli, write, tmp_path):
    root = write("a", "site/floor 2/east/b", "c", "broken", "misnamed", "a/retake")
    (root / "c/scan.json").rename(root / "c/Scan.JSON.txt")
    (root / "misnamed/scan.json").rename(root / "misnamed/scan (1).json")
    (root / "broken/scan.json").write_text('{"frames": [,]}')
    (root / "site/loop").symlink_to(root)
    assert "broken/scan.json is damaged" in cli("shard", root, tmp_path / "out")[2]
    code, output, _ = cli("shard", root, tmp_path / "out", "--skip-damaged")
    assert (code, all(name in output for name in ("broken/scan.json", "in/misnamed", "a/retake"))) == (0, True)
    assert [scan.id for scan in read_all(tmp_path / "out")] == ["capture/a", "capture/c", "capture/site/floor 2/east/b"]


@pytest.mark.parametrize(
    ("train", "val"),
    [
        ("Train", "Val"),
        ("train", "validation"),
        ("TRAINING", "valid"),
        ("train_set", "dev"),
        ("2025/train", "2025/eval"),
        ("rooms_train", "rooms_val"),
    ],
)
def test_splits_are_recognised_in_any_spelling(write, train, val):
    found = scan_ids(write(f"{train}/a", f"{val}/b"))
    assert {split: [name[-1] for name in names] for split, names in found.items()} == {"train": ["a"], "val": ["b"]}


def test_a_capture_beside_the_splits_is_refused_but_one_called_test_is_no_split(cli, write, tmp_path):
    assert scan_ids(write("kitchen", "test")) == {"": ["capture/kitchen", "capture/test"]}
    assert "kitchen lies in no folder such as train/" in cli("shard", write("train/a", "val/b"), tmp_path / "out")[2]


def test_an_unlabelled_capture_among_labelled_ones_is_dropped(cli, write, tmp_path):
    write("a", "c")
    root = write("b", labelled=False)
    assert "in/b has none" in cli("shard", root, tmp_path / "out")[2]
    assert "Dropped 1" in cli("shard", root, tmp_path / "out", "--skip-damaged")[1]
    shards = ShardSet(str(tmp_path / "out"))
    assert ([entry.id for entry in shards.index], shards.labelled) == (["capture/a", "capture/c"], True)


@pytest.mark.parametrize("change", ["nothing", "labels", "an image", "a new capture"])
def test_a_finished_split_is_kept_only_if_its_source_is_unchanged(cli, write, tmp_path, change):
    root, out = write("train/a", "val/b"), tmp_path / "out"
    content = (root / "val/b/scan.json").read_text()
    (root / "val/b/scan.json").write_text("{")
    assert cli("shard", root, out)[0] == 1
    (root / "val/b/scan.json").write_text(content)
    if change == "labels":
        relabelled = json.loads(content)
        relabelled["objects"][0]["label"] = "new name"
        (root / "train/a/scan.json").write_text(json.dumps(relabelled))
    elif change == "an image":
        (root / "train/a/color/0.png").write_bytes((root / "train/a/color/1.png").read_bytes())
    elif change == "a new capture":
        write("train/c")
    code, output, _ = cli("shard", root, out)
    assert (code, f"Kept {out}/train" in output) == (0, change == "nothing")
    assert cli("shard", root, tmp_path / "fresh")[0] == 0
    assert (out / "train/manifest.json").read_text() == (tmp_path / "fresh/train/manifest.json").read_text()

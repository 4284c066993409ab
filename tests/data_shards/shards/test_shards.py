import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import webdataset
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.buildings import building
from benchmarks.capture_files import scan_json
from data_shards.errors import DataError
from data_shards.geometry.frames import turn_clockwise, upright
from data_shards.geometry.regions import regions_of
from data_shards.rooms.generate import FRAMES, generate_room, generated_rooms
from data_shards.shards.dataset import ShardDataset
from data_shards.shards.reader import ShardSet
from data_shards.shards.writer import write_shards
from data_shards.sources import find_sources
from tests.helpers import pixel_of, read_all, write_scans


@pytest.fixture
def copy(rooms, tmp_path):
    return shutil.copytree(rooms[1], tmp_path / "copy")


def test_a_scan_comes_back_as_it_went_in(tmp_path):
    scan = replace(generate_room("val", 0), id="my.source/" + "ü.1" * 60)
    scan.frames[1].depth = None
    empty = replace(scan, id="empty", boxes=np.zeros((0, 9)), labels=[], frames=[replace(scan.frames[0], visible=[])])
    write_scans([scan, empty], tmp_path, ["unseen"])
    assert len(list(tmp_path.glob("*.tar"))) == 2
    assert ShardSet(str(tmp_path)).classes == sorted({"unseen", *scan.labels})
    for found, expected in zip(read_all(tmp_path), (scan, empty), strict=True):
        assert (found.id, found.labels) == (expected.id, expected.labels)
        np.testing.assert_array_equal(found.boxes, expected.boxes)
        for frame, original in zip(found.frames, expected.frames, strict=True):
            assert np.abs(frame.color.astype(int) - original.color).mean() < 5
            np.testing.assert_equal(vars(replace(frame, color=None)), vars(replace(original, color=None)))


def test_stock_webdataset_reads_the_shards(rooms):
    samples = list(webdataset.WebDataset(str(rooms[1] / "shard-{00000..00002}.tar"), shardshuffle=False).decode("rgb8"))
    frames = [sample for sample in samples if "jpg" in sample]
    assert (len(frames), len(samples)) == (3 * FRAMES, 3 * FRAMES + 6)  # and descriptions and records
    assert frames[0]["jpg"].shape[2] == 3
    assert "depth.png" in frames[0]
    assert np.shape(frames[0]["json"]["camera_to_world"]) == (4, 4)


@pytest.mark.parametrize("turns", range(4))
def test_any_roll_becomes_upright_and_keeps_its_geometry(turns):
    frame = turned = generate_room("val", 0).frames[0]
    for _ in range(turns):
        turned = turn_clockwise(turned)
    point = frame.points(1)[5000]
    column, row = pixel_of(point, turned.intrinsics, turned.camera_to_world).round().astype(int)
    depth = (np.linalg.inv(frame.camera_to_world) @ [*point, 1])[2]
    assert turned.depth[row, column] == round(1000 * depth)
    for name, value in vars(upright(turned)).items():
        np.testing.assert_allclose(value, getattr(frame, name), atol=1e-9)


@given(st.floats(0, 0.999), st.booleans())
def test_a_flipped_bit_or_a_cut_never_changes_a_sample_silently(rooms, copy, place, cut):
    content = bytearray((rooms[1] / "shard-00000.tar").read_bytes())
    at = int(place * len(content))
    content[at] ^= 4
    (copy / "shard-00000.tar").write_bytes(content[:at] if cut else content)
    try:
        found = read_all(copy)
    except DataError as error:
        assert "shard-00000.tar" in str(error)
    else:  # The change fell in the tar's padding.
        np.testing.assert_equal(
            *([vars(f) for scan in scans for f in scan.frames] for scans in (found, read_all(rooms[1])))
        )


@pytest.mark.parametrize("name", ["manifest.json", "index.json", "shard-00000.tar"])
def test_a_cut_or_missing_file_is_named_before_any_frame_is_read(copy, name):
    for damage in (lambda path: path.write_bytes(path.read_bytes()[:50]), lambda path: path.unlink()):
        damage(copy / name)
        with pytest.raises(DataError, match=name):
            ShardDataset([str(copy)])


def test_a_newer_format_is_refused(copy):
    path = copy / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 3}))
    with pytest.raises(DataError, match="version 3"):
        ShardSet(str(copy))


def test_nothing_is_overwritten(copy):
    with pytest.raises(DataError, match="not empty"):
        write_shards(generated_rooms("val", 1), str(copy))
    with pytest.raises(DataError, match="a file, not a folder"):
        write_shards(generated_rooms("val", 1), str(copy / "index.json"))
    assert len(read_all(copy)) == 3


def test_a_changed_manifest_is_refused(copy):
    (copy / "manifest.json").write_text((copy / "manifest.json").read_text().replace('"bed"', '"bad"'))
    with pytest.raises(DataError, match=r"manifest\.json is damaged"):
        ShardSet(str(copy))


def test_only_model_labels_need_the_second_version_and_they_keep_their_scores(room, rooms, tmp_path):
    scores = np.linspace(0.3, 0.9, len(room.boxes))
    url = write_scans([replace(room, id="a", scores=scores, labelled_by="owl"), replace(room, id="b")], tmp_path)
    first, second = read_all(url)
    assert (first.scores.tolist(), first.labelled_by) == (scores.tolist(), "owl")
    assert (second.scores, second.labelled_by) == (None, None)
    assert [ShardDataset(urls).labelled_by for urls in ([str(rooms[0]), url], [str(rooms[0])])] == ["owl", None]
    assert [json.loads((folder / "manifest.json").read_text())["version"] for folder in (tmp_path, rooms[0])] == [2, 1]


def test_regions_are_stored_and_follow_their_frames_past_a_damaged_one(room, rooms, tmp_path):
    folder, scan = tmp_path / "house", building([room, generate_room("val", 2)], storeys=2)
    scan_json(scan, folder)
    (folder / "color/3.png").write_bytes(b"cut")
    write_shards(find_sources(folder)[""](), url := str(tmp_path / "out"), skip_damaged=True)
    stored = ShardSet(url).scan(0)
    assert [region.frames for region in stored.regions] == [[*range(FRAMES - 1)], [*range(FRAMES - 1, 2 * FRAMES - 1)]]
    np.testing.assert_allclose([-region.move[2, 3] for region in stored.regions], [0, 3.2], atol=0.05)
    assert ShardDataset([url, str(rooms[1])]).region_counts == [2, 1, 1, 1]
    assert regions_of(stored.whole()) is stored.regions
    (region,) = ShardSet(str(rooms[0])).scan(0).regions
    assert (region.frames, region.move.tolist()) == ([*range(FRAMES)], np.eye(4).tolist())


def test_the_stored_example_of_version_2_opens_whole():
    """Later releases must open this folder, so never write it again. tests/stored has an example of version 1."""
    shards = ShardSet(url := str(Path(__file__).with_name("version_2")))
    (scan,), regions = read_all(url), shards.scan(0).regions
    assert (scan.scores.tolist(), scan.labelled_by, shards.labelled_by) == ([0.25, 1], "some/detector", "some/detector")
    assert [(region.frames, region.move[2, 3]) for region in regions] == [([0, 2], 0), ([1], -3)]
    assert all(frame.color.std() > 5 and frame.depth.any() for frame in scan.frames)

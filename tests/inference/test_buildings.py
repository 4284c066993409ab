from dataclasses import replace

import numpy as np
import pytest

import bip3d
from benchmarks.buildings import building
from benchmarks.capture_files import Y_UP, elsewhere, scan_json
from bip3d.evaluation.results import Objects
from bip3d.geometry.iou import box_iou
from bip3d.inference.regions import RegionMerger
from data_shards.geometry.boxes import moved_boxes
from data_shards.geometry.regions import regions_of
from data_shards.geometry.views import choose_views
from data_shards.rooms.generate import FRAMES, generate_room
from data_shards.scan import LazyFrames, Region, poses_of


@pytest.fixture(scope="module")
def some_rooms():
    return [generate_room("val", number) for number in range(6)]


def test_rooms_and_storeys_become_regions_with_their_own_floors(some_rooms):
    regions = regions_of(building(some_rooms, storeys=2))
    assert [region.frames for region in regions] == np.arange(6 * FRAMES).reshape(6, -1).tolist()
    np.testing.assert_allclose([-region.move[2, 3] for region in regions], [0, 0, 0, 3.2, 3.2, 3.2], atol=0.05)


def test_one_room_stays_whole_and_so_does_an_embodiedscan_scan(some_rooms):
    for scan in (*some_rooms, replace(building(some_rooms), annotated_in_world=True)):
        (region,) = regions_of(scan)
        assert (len(region.frames), region.move.tolist()) == (len(scan.frames), np.eye(4).tolist())


def test_a_long_video_is_divided_by_reading_few_of_its_frames(some_rooms):
    scan, reads = building(some_rooms[:4], repeats=250), []
    frames = scan.frames
    readers = (lambda number=number: reads.append(number) or frames[number] for number in range(len(frames)))
    regions = regions_of(replace(scan, frames=LazyFrames(readers, poses_of(frames))))
    assert [len(region.frames) for region in regions] == [3000] * 4
    assert len(reads) < 300


def test_views_are_chosen_for_what_they_cover(room):
    blind = [replace(frame, depth=frame.depth * 0) for frame in room.frames[:6]]
    frames = [*blind, *[room.frames[0]] * 5, room.frames[4], room.frames[8]]
    chosen = choose_views(frames, range(len(frames)), 3)
    assert chosen[0] in range(6, 11)
    assert chosen[1:] == [11, 12]


def test_an_object_seen_from_two_regions_is_kept_once_by_the_nearer(room):
    def camera(x):
        pose = np.eye(4)
        pose[0, 3] = x
        return [replace(room.frames[0], camera_to_world=pose)]

    def objects(*rows):
        boxes = np.array([[x, 0, 0, size, 1, 1, 0, 0, 0] for _, x, size, _ in rows], float)
        return [Objects(boxes, [row[0] for row in rows], np.array([row[3] for row in rows]))]

    shift = np.eye(4)
    shift[0, 3] = -5
    merger = RegionMerger(1)
    merger.add(
        Region([], np.eye(4)), camera(0), objects(("sofa", 4.4, 0.8, 0.9), ("bed", 1, 2, 0.5), ("bed", 1, 2, 0.4))
    )
    merger.add(Region([], shift), camera(0), objects(("sofa", 0, 2, 0.7), ("lamp", 0, 2, 0.1)))
    (found,) = merger.merged()
    assert list(zip(found.labels, found.scores, found.boxes[:, 0], strict=True)) == [
        ("sofa", 0.7, 5),
        ("bed", 0.5, 1),
        ("bed", 0.4, 1),
        ("lamp", 0.1, 5),
    ]


def test_a_building_gives_the_boxes_of_its_rooms(model, some_rooms, tmp_path):
    whole, loaded = building(some_rooms[:2], storeys=2), bip3d.load(model)
    scan_json(elsewhere(whole), tmp_path / "all")
    found = loaded.detect(bip3d.read_capture(tmp_path / "all"), ["chair"], threshold=0, views=FRAMES)
    boxes = moved_boxes(np.array([item.box for item in found]), np.linalg.inv(Y_UP))
    for storey in range(2):
        scan_json(replace(whole, frames=whole.frames[storey * FRAMES :][:FRAMES]), tmp_path / str(storey))
        alone = loaded.detect(bip3d.read_capture(tmp_path / str(storey)), ["chair"], threshold=0, views=FRAMES)
        assert np.median(box_iou(np.array([item.box for item in alone[:10]]), boxes).max(1)) > 0.8

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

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
from data_shards.scan import Frame, LazyFrames, Region, Scan, pinhole, poses_of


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


def depth_among_blocks(blocks, pose, intrinsics):
    """Render the depth of (n, 3, 2) axis-aligned blocks, in millimetres."""
    rows, columns = np.indices((48, 64))
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(intrinsics).T @ pose[:3, :3].T + 1e-9
    hits = np.sort((blocks - pose[:3, 3, None]) / rays[:, :, None, :, None])
    enters, leaves = hits[..., 0].max(-1), hits[..., 1].min(-1)
    depth = np.where((enters < leaves) & (enters > 0), enters, np.inf).min(-1)
    return np.where(depth < 8, 1000 * depth, 0).astype(np.uint16)


def test_a_walk_along_a_corridor_and_through_doors_keeps_the_rooms_apart():
    blocks, walk = [[(0, 14), (-5, 5), z] for z in ((-1, 0), (2.6, 3))], []  # x, y, heading, and the room's number
    for room, door in enumerate([1.0, 3.5, 6.0, 8.0, 12.5, 10.3]):
        left, side = room // 2 * 4.6, (-1) ** room
        near, far, all_along = (sorted(side * np.array(y)) for y in ((0.8, 0.9), (5, 5.1), (0.8, 5)))
        walls = [((left, door - 0.45), near), ((door + 0.45, left + 4.6), near), ((left, left + 4.6), far)]
        walls += [((x - 0.05, x + 0.05), all_along) for x in (left, left + 4.6)]
        blocks += [[x, y, (0, 2.6)] for x, y in walls]
        walk += [(x, 0, 0, -1) for x in np.linspace(left + 0.3, left + 4.3, 6)]
        walk += [(door, side * y, turn * np.pi / 2, -1) for y in (0, 0.7, 1.4) for turn in (1, -1)]
        walk += [(left + 2.3 + np.cos(a), side * 3 + np.sin(a), a, room) for a in np.linspace(0, 6, 12)]
    frames, intrinsics = [], pinhole(50, 50, 31.5, 23.5)
    for x, y, heading, _ in walk:
        pose = np.eye(4)
        pose[:3] = np.c_[Rotation.from_euler("xz", [-1.9, heading - np.pi / 2]).as_matrix(), (x, y, 1.5)]
        depth = depth_among_blocks(np.array(blocks), pose, intrinsics)
        frames.append(Frame(np.zeros((48, 64, 3), np.uint8), intrinsics, pose, depth, intrinsics, 1000))
    regions = regions_of(Scan("flat", frames, np.zeros((0, 9)), []))
    rooms = [{walk[frame][3] for frame in region.frames} - {-1} for region in regions]
    assert sorted(map(sorted, filter(None, rooms))) == [[room] for room in range(6)]


def test_a_camera_that_stands_still_gives_one_view(room):
    frames = [frame for frame in room.frames[:3] for _ in range(20)]
    assert choose_views(frames, range(len(frames)), 10) == [0, 20, 40]

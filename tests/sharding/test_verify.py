from dataclasses import replace

import numpy as np
import pytest

from data_shards.rooms.generate import generate_room
from tests.helpers import read_all, write_scans


def with_frames(scan, change):
    return replace(scan, frames=[replace(frame, **change(frame)) for frame in scan.frames])


FAULTS = {
    "depth too far": (lambda s: with_frames(s, lambda f: {"depth_scale": f.depth_scale / 4}), "depth disagrees"),
    "depth too near": (lambda s: with_frames(s, lambda f: {"depth_scale": f.depth_scale * 4}), "disagree"),
    "inverted poses": (
        lambda s: with_frames(s, lambda f: {"camera_to_world": np.linalg.inv(f.camera_to_world)}),
        "depth disagrees",
    ),
    "OpenGL axes": (
        lambda s: with_frames(s, lambda f: {"camera_to_world": f.camera_to_world * [1, -1, -1, 1]}),
        "depth disagrees",
    ),
    "boxes elsewhere": (lambda s: replace(s, boxes=s.boxes + np.pad([2.5, -2, 0.5], (0, 6))), "boxes disagree"),
    "boxes in centimetres": (lambda s: replace(s, boxes=s.boxes * np.repeat([100, 1], [6, 3])), "boxes disagree"),
}


@pytest.fixture(scope="module", params=["generated", "real"])
def scan(request, tmp_path_factory):
    if request.param == "generated":
        return generate_room("val", 2)
    from bip3d.cli import main

    main(["shard", str(request.getfixturevalue("arkit_sample")), str(out := tmp_path_factory.mktemp("real"))])
    return read_all(out)[0]


def test_a_sound_scan_passes_and_no_sheet_is_overwritten(cli, scan, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scans([scan], "shards")
    for name in ("contact-sheet.png", "contact-sheet-2.png"):
        code, output, _ = cli("verify", "shards")
        assert (code, name in output, "cannot tell" in output) == (0, True, False)
    assert "already exists" in cli("verify", "shards", "--sheet", name)[2]


@pytest.mark.parametrize("fault", FAULTS)
def test_wrong_geometry_is_named(cli, scan, tmp_path, fault):
    change, message = FAULTS[fault]
    code, output, errors = cli(
        "verify", write_scans([change(scan)], tmp_path / "shards"), "--sheet", tmp_path / "a.png"
    )
    assert code == 1, output
    assert scan.id in errors
    assert message in errors


def test_a_flipped_bit_is_found_even_in_padding(cli, tmp_path):
    write_scans([generate_room("val", 0)], tmp_path / "shards")
    (tar := tmp_path / "shards/shard-00000.tar").write_bytes(tar.read_bytes()[:-1] + b"\1")
    assert f"{tar} is damaged" in cli("verify", tmp_path / "shards", "--sheet", tmp_path / "a.png")[2]

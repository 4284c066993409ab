"""jobs/build_shards.py, with the Ray that it starts for more than a few scans."""

import os
import signal
import time

import cv2
import numpy as np

from data_shards.io import storage
from data_shards.rooms.generate import generate_room
from data_shards.shards.reader import ShardSet
from tests.helpers import start_job


def test_a_killed_job_goes_on_and_ends_as_an_unbroken_one(cli, s3, guard_log, tmp_path):
    scene = tmp_path / "posed_images/scene0000_00"
    scene.mkdir(parents=True)
    for number, frame in enumerate(generate_room("val", 0).frames * 4):
        cv2.imwrite(scene / f"{number:05d}.jpg", frame.color)
        cv2.imwrite(scene / f"{number:05d}.png", frame.depth)
        np.savetxt(scene / f"{number:05d}.txt", frame.camera_to_world)
    np.savetxt(scene / "intrinsic.txt", np.pad(frame.intrinsics, (0, 1)))
    for number in range(1, 40):
        scene.with_name(f"scene{number:04d}_00").symlink_to(scene)

    job = start_job("build_shards.py", tmp_path, scene.parent, url := "s3://shards/killed")
    while len(storage.listing(f"{url}/receipts")) < 3:
        assert job.poll() is None, job.communicate()[0]
        time.sleep(0.05)
    os.killpg(job.pid, signal.SIGKILL)
    job.wait()
    assert "is unfinished" in cli("verify", url)[2]
    assert "another source" in cli("shard", scene, url)[2]

    output = start_job("build_shards.py", tmp_path, scene.parent, url).communicate()[0]
    assert "Resuming" in output
    assert ["scannet", "40", "1920", "0", "0"] in map(str.split, output.splitlines())
    assert cli("verify", url, "--scans", 1, "--sheet", tmp_path / "sheet.png")[0] == 0
    assert cli("shard", scene, tmp_path / "one")[0] == 0
    assert ShardSet(url).index[0] == ShardSet(str(tmp_path / "one")).index[0]
    assert guard_log.read_text() == ""

"""jobs/label_shards.py on Ray actors, from S3 to S3."""

import os
import signal
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from bip3d.errors import Bip3dError
from bip3d.sharding.job import ActorRunner
from data_shards.io import storage
from data_shards.rooms.generate import generate_room
from data_shards.scan import Source
from data_shards.shards.reader import ShardSet
from data_shards.shards.tars import ShardTask
from data_shards.shards.writer import write_shards
from tests.helpers import start_job
from tests.tiny_detector import save_tiny_owl


def test_a_killed_job_keeps_its_finished_shards(cli, s3, guard_log, room, tmp_path):
    bare = replace(room, frames=room.frames[:6], boxes=np.zeros((0, 9)), labels=[], descriptions={})
    scans = {f"capture/{number}": partial(replace, bare, id=f"capture/{number}") for number in range(24)}
    write_shards(Source("bare", (), scans, labelled=False), source := "s3://shards/bare")
    save_tiny_owl(tmp_path / "owl")
    url = "s3://shards/labelled"
    arguments = source, url, "--classes", "bed,chair", "--detector", "owl", "--threshold", 0, "--workers", 2

    job = start_job("label_shards.py", tmp_path, *arguments)
    while len(finished := storage.listing(f"{url}/receipts")) < 3:
        assert job.poll() is None, job.communicate()[0]
        time.sleep(0.05)
    os.killpg(job.pid, signal.SIGKILL)
    job.wait()
    assert "is unfinished" in cli("verify", url)[2]
    fs, tar = storage.locate(f"{url}/{min(finished).removesuffix('.json')}")
    written = fs.modified(tar)

    output = start_job("label_shards.py", tmp_path, *arguments).communicate()[0]
    assert all(part in output for part in ("Resuming", "Workers: 2", f"model-labelled, by {tmp_path / 'owl'}")), output
    assert fs.modified(tar) == written
    shards = ShardSet(url)
    assert [entry.id for entry in shards.index] == list(scans)
    assert len({entry.boxes for entry in shards.index}) == 1 and shards.index[0].boxes > 0
    assert cli("verify", url, "--scans", 1, "--sheet", tmp_path / "sheet.png")[0] == 0
    assert guard_log.read_text() == ""


def test_actors_load_once_outlive_a_crash_and_pass_on_their_errors(guard_log, tmp_path):
    def prepare():
        if (tmp_path / "refuse").exists():
            raise Bip3dError("no such detector")
        (tmp_path / f"loaded-{os.getpid()}").touch()

    def read(number):
        if number in (1, 3) and not (tmp_path / f"crashed-{number}").exists():
            (tmp_path / f"crashed-{number}").touch()
            os._exit(1)
        return generate_room("val", number)

    def tasks(*numbers):
        return [ShardTask(str(tmp_path), f"{n}.tar", n, {str(n): partial(read, n)}, "") for n in numbers]

    (tmp_path / "receipts").mkdir()
    with ActorRunner(prepare, "cpu", workers=1) as run:
        for split in ((0, 1), (2,)):
            assert [receipt.name for receipt in run(tasks(*split))] == [f"{number}.tar" for number in split]
        assert len(list(tmp_path.glob("loaded-*"))) == 2  # one process before the crash, and one after it
        (tmp_path / "refuse").touch()
        with pytest.raises(Bip3dError, match=r"^no such detector$"):
            list(run(tasks(3)))
    assert guard_log.read_text() == ""

"""One writer for a folder, on disk and on a real S3 server."""

import json
import secrets
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from data_shards.errors import OwnershipError
from data_shards.io import ownership, storage
from data_shards.io.ownership import owning
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import on_threads, write_shards
from tests.helpers import REPOSITORY

HOLD = """
import sys
from data_shards.io.ownership import owning
with owning(sys.argv[1]):
    print("owned", flush=True)
    sys.stdin.read()
"""


@pytest.fixture(params=["disk", "s3"])
def folder(request, tmp_path):
    if request.param == "disk":
        return str(tmp_path / "out")
    request.getfixturevalue("s3")
    return f"s3://shards/owned-{secrets.token_hex(4)}"


def test_a_living_owner_is_respected_and_a_killed_one_is_not(folder):
    command = [sys.executable, "-c", HOLD, folder]
    with subprocess.Popen(command, cwd=REPOSITORY, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as owner:
        assert owner.stdout.readline() == "owned\n"
        with pytest.raises(OwnershipError, match=f"in use by process {owner.pid}"):
            write_shards(generated_rooms("val", 1), folder)
        assert storage.listing(folder) == {}
        owner.kill()
    write_shards(generated_rooms("val", 1), folder)
    assert storage.listing(folder, hidden=True) == storage.listing(folder) != {}


def test_of_several_that_start_together_exactly_one_wins(folder):
    def claim(_):
        try:
            return stack.enter_context(owning(folder))
        except OwnershipError:
            return None

    with ExitStack() as stack, ThreadPoolExecutor(6) as pool:
        assert sum(found is not None for found in pool.map(claim, range(6))) == 1


def test_another_machines_owner_is_judged_by_its_heartbeat(folder, monkeypatch):
    monkeypatch.setattr(ownership, "HEARTBEAT", 0.1)
    with owning(folder):
        monkeypatch.setattr(ownership, "_machine", lambda: "this one")
        with pytest.raises(OwnershipError, match="is in use"), owning(folder):
            pass
    monkeypatch.setattr(ownership, "SILENCE", 0.3)
    storage.make_folder(folder)
    storage.write_file(f"{folder}/4{storage.CLAIM}", json.dumps({"machine": "a dead one", "pid": 1}).encode())
    with owning(folder) as claim:
        assert list(storage.listing(folder, hidden=True)) == [f"{claim.number}{storage.CLAIM}"]


def test_an_owner_that_was_taken_for_dead_seals_nothing(folder):
    def taken_over(tasks):
        yield from on_threads(tasks)
        storage.write_file(f"{folder}/2{storage.CLAIM}", b"{}")

    with pytest.raises(OwnershipError, match="has taken over"):
        write_shards(generated_rooms("val", 1), folder, taken_over)
    assert "manifest.json" not in storage.listing(folder)

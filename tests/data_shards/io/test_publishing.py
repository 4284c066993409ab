"""Output is all or nothing, also when a real disk fills."""

import pytest

from data_shards.errors import DataError, DiskFullError
from data_shards.io import storage
from data_shards.io.publishing import publish
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.reader import ShardSet
from data_shards.shards.writer import write_shards


@pytest.mark.parametrize("store", ["disk", "s3"])
def test_a_failure_leaves_nothing_and_nothing_is_overwritten(request, tmp_path, store):
    def failing():
        yield "pictures/a.png", b"a"
        raise KeyboardInterrupt

    folder = str(tmp_path / "new/out") if store == "disk" else request.getfixturevalue("s3") and "s3://shards/published"
    with pytest.raises(KeyboardInterrupt):
        publish(folder, failing())
    assert (storage.listing(f"{folder}/pictures", hidden=True), list(tmp_path.iterdir())) == ({}, [])
    publish(folder, [("a.json", b"first")])
    with pytest.raises(DataError, match=r"a\.json already exists"):
        publish(folder, [("b.json", b"second"), ("a.json", b"second")])
    assert storage.listing(folder, hidden=True).keys() - {"pictures"} == {"a.json"}
    assert storage.read_file(f"{folder}/a.json") == b"first"


def test_a_full_disk_is_named_and_left_as_it_was(small_disk):
    disk = small_disk(64)
    with pytest.raises(DiskFullError, match=r"large\.png: the disk is full"):
        publish(disk / "out", [("small.json", b"{}"), ("large.png", bytes(100_000))])
    assert list(disk.iterdir()) == []
    storage.write_file(record := str(disk / "record.json"), b"old")
    with pytest.raises(DiskFullError):
        storage.write_file(record, bytes(100_000))
    assert (storage.listing(str(disk), hidden=True), storage.read_file(record)) == ({"record.json": 3}, b"old")


def test_sharding_resumes_once_a_full_disk_has_room(rooms, small_disk):
    sizes = [shard.bytes for shard in ShardSet(str(rooms[1])).shards]
    disk = small_disk(sum(sizes) // 1024 + 100)
    (disk / "other").write_bytes(bytes(sizes[-1]))
    with pytest.raises(DiskFullError, match=r"shard-0000\d\.tar: the disk is full"):
        write_shards(generated_rooms("val", 3), url := str(disk / "out"))
    assert {size for name, size in storage.listing(url).items() if name.endswith(".tar")} <= set(sizes)
    (disk / "other").unlink()
    write_shards(generated_rooms("val", 3), url)
    assert ShardSet(url).fingerprint == ShardSet(str(rooms[1])).fingerprint

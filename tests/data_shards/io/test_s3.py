"""Against a real S3 server, through a proxy that counts bytes and cuts responses."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from s3fs import S3FileSystem

from benchmarks.proxy import Proxy
from benchmarks.testbed import wait_until
from data_shards.errors import DataError, StorageError
from data_shards.io import storage
from data_shards.io.cache import Cache
from data_shards.io.publishing import publish
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.dataset import ShardDataset
from data_shards.shards.reader import ShardSet
from data_shards.shards.writer import write_shards
from tests.helpers import Setup, sample_bytes

URL = "s3://shards/rooms"


@pytest.fixture(scope="module")
def proxy(s3):
    write_shards(generated_rooms("train", 6), URL)
    with Proxy(s3["AWS_ENDPOINT_URL"]) as proxy, pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", proxy.url)
        patch.setattr(storage, "PAUSES", (0.01,) * 4)
        storage.locate(URL)[0].clear_instance_cache()
        yield proxy
        storage.locate(URL)[0].clear_instance_cache()


@pytest.fixture(scope="module")
def setup(rooms):
    return Setup(rooms)


@pytest.mark.parametrize(("cuts", "processes"), [(0, 0), (0, 2), (3, 0)])
def test_samples_equal_those_from_disk_even_if_responses_are_cut(setup, proxy, cuts, processes):
    shards, proxy.cuts.value = ShardDataset([URL]), cuts
    assert shards.fingerprint == setup.shards.fingerprint
    assert sample_bytes(setup, shards, processes=processes) == sample_bytes(setup, setup.shards)
    assert proxy.cuts.value == 0


def test_a_lasting_failure_is_bounded_and_names_the_shard(setup, proxy):
    shards, proxy.cuts.value = ShardDataset([URL]), 10**6
    with pytest.raises(StorageError, match=r"s3://shards/rooms/shard-0000\d\.tar.*tried 5 times"):
        sample_bytes(setup, shards, steps=range(1), batch_size=1)
    assert proxy.cuts.value > 10**6 - 20
    proxy.cuts.value = 0


def test_only_the_frames_asked_for_are_fetched(proxy):
    stored, before = ShardSet(URL).scan(0), proxy.bytes.value
    used = sum(len(content) for members in stored.fetch([1, 7]) for content in members.values())
    assert used < proxy.bytes.value - before < 1.2 * used


def test_signed_reads_rest_after_refusals_and_then_return(proxy, monkeypatch):
    stored, sign, signed = ShardSet(URL).scan(0), S3FileSystem.sign, []
    expected = stored.fetch([1, 7])

    def refused_at_first(self, path, **options):
        signed.append(path)
        return sign(self, path + "-missing" * (len(signed) <= 3), **options)

    monkeypatch.setattr(S3FileSystem, "sign", refused_at_first)
    storage._refusals.clear()
    assert ([stored.fetch([1, 7]) for _ in range(5)], len(signed)) == ([expected] * 5, 3)
    monkeypatch.setattr(storage, "_REFUSAL_SECONDS", 0)
    assert ([stored.fetch([1, 7]) for _ in range(5)], len(signed)) == ([expected] * 5, 8)
    storage._refusals.clear()


@pytest.mark.parametrize(
    ("damage", "message"), [("cut", "is cut short"), ("flip", "is damaged"), ("remove", "is missing")]
)
def test_damage_after_opening_names_the_shard(cli, proxy, tmp_path, damage, message):
    write_shards(generated_rooms("val", 1), url := f"s3://shards/{damage}")
    shards, content = ShardSet(url), bytearray(storage.read_file(tar := f"{url}/shard-00000.tar"))
    content[2000] ^= 1
    storage.write_file(tar, bytes(content[:1500] if damage == "cut" else content))
    if damage == "remove":
        storage.remove(tar)
    with pytest.raises(DataError, match=f"{tar} {message}"):
        shards.scan(0).read([0])
    code, _, errors = cli("verify", url, "--sheet", tmp_path / "sheet.png")
    assert (code, tar in errors) == (1, True)


def test_the_cache_spares_requests_and_survives_damage(setup, proxy, tmp_path):
    shards, expected = ShardDataset([URL], cache=Cache(str(tmp_path), 10**8)), sample_bytes(setup, setup.shards)
    assert sample_bytes(setup, shards, processes=2) == expected
    before = proxy.bytes.value
    assert (sample_bytes(setup, shards), proxy.bytes.value) == (expected, before)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes().replace(b"JFIF", b"jfif"))
    assert sample_bytes(setup, shards) == expected
    file.write_bytes(b"not a database" * 100)
    with pytest.warns(UserWarning, match="is not usable"):
        assert sample_bytes(setup, shards) == expected


def test_the_cache_keeps_to_its_size(setup, rooms, tmp_path):
    shards = ShardDataset([str(rooms[0])], cache=Cache(str(tmp_path), 400_000))
    assert sample_bytes(setup, shards) == sample_bytes(setup, setup.shards)
    assert 200_000 < sum(path.stat().st_size for path in Path(tmp_path).iterdir()) <= 400_000


def test_training_names_all_damaged_files_before_ray_starts(cli, rooms, tmp_path):
    train, val = (shutil.copytree(folder, tmp_path / folder.name) for folder in rooms)
    (train / "shard-00002.tar").unlink()
    (train / "shard-00004.tar").write_bytes(b"")
    (val / "index.json").write_text("[")
    code, _, errors = cli("train", f"data.train={train}", f"data.val={val}", f"output={tmp_path / 'run'}")
    assert code == 1
    assert all(part in errors for part in ("00002.tar is missing", "00004.tar has 0 bytes", "index.json is damaged"))
    assert not (tmp_path / "run").exists()


def test_rights_to_one_prefix_are_enough(s3, proxy, monkeypatch):
    """The requests that an IAM policy for `shards/team/*` denies are refused here, and the rest reach the server."""
    call = S3FileSystem._call_s3

    async def guarded(self, method, *arguments, **request):
        if not request.get("Key", request.get("Prefix", "")).startswith("team/"):
            raise PermissionError(f"{method} is denied")
        try:
            return await call(self, method, *arguments, **request)
        except FileNotFoundError as error:  # Without the right to list the bucket, a missing key is denied too.
            raise PermissionError(f"{method} is denied") from error

    monkeypatch.setattr(S3FileSystem, "_call_s3", guarded)
    S3FileSystem.clear_instance_cache()
    with pytest.raises(DataError, match="is denied"):
        write_shards(generated_rooms("val", 1), "s3://shards/others/rooms")
    write_shards(generated_rooms("val", 1), url := "s3://shards/team/rooms")
    assert len(ShardSet(url).scan(0).read([0, 1]).frames) == 2
    publish("s3://shards/team/report", [("a.json", b"{}")])
    assert storage.listing("s3://shards/team/report") == {"a.json": 2}
    S3FileSystem.clear_instance_cache()


def test_a_large_file_goes_up_in_parts(proxy, monkeypatch):
    monkeypatch.setattr(storage, "_PART", 5 << 20)  # the smallest that S3 allows
    values = np.arange(3_000_001, dtype=np.int32)
    storage.write_file(url := "s3://shards/large", values.data)
    fs, path = storage.locate(url)
    assert (storage.read_file(url) == values.tobytes(), fs.info(path)["ETag"].endswith('-3"')) == (True, True)


UPLOAD = """
from data_shards.io import storage
storage.PAUSES, storage._STALL_SECONDS = (), 1
storage._S3 |= {"connect_timeout": 1, "retries": {"total_max_attempts": 1}}
storage.write_file("s3://shards/cut-upload", bytes(20 << 20))
"""


def test_an_upload_whose_link_is_cut_fails_instead_of_hanging(s3, proxy, network):
    client, store = network.add(), network.add("store")
    client.run("tc", "qdisc", "add", "dev", "eth0", "root", "tbf", "rate", "20mbit", "burst", "64k", "limit", "1m")
    with Proxy(s3["AWS_ENDPOINT_URL"], store.listen(8333)) as link:
        upload = client.start("python", "-c", UPLOAD, **s3 | {"AWS_ENDPOINT_URL": link.url})
        wait_until(lambda: client.sent() > 1 << 20, upload)
        store.unplug()
        assert "StorageError: cannot write s3://shards/cut-upload" in upload.communicate(timeout=60)[0]

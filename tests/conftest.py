import os
import secrets
import subprocess
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

from benchmarks.capture_files import elsewhere, scan_json
from benchmarks.hosts import Network, NoNamespacesError
from bip3d.cli import main
from bip3d.tuning import tune_process
from cluster.services import free_ports, s3_store
from data_shards.rooms.generate import generate_room, generated_rooms
from data_shards.shards.writer import write_shards

tune_process()
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(__file__).parent / "startup"), os.getenv("PYTHONPATH")])
)
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT", 0)) > 86400:  # The hub's HTTP client overflows on one of many weeks.
    os.environ["HF_HUB_ETAG_TIMEOUT"] = "86400"
if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # Read when a kernel is defined, so before any import of one.

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def arkit_sample():
    if "BIP3D_SAMPLES" not in os.environ:
        pytest.skip("BIP3D_SAMPLES does not name a folder of real captures")
    return Path(os.environ["BIP3D_SAMPLES"]) / "arkitscenes"


@pytest.fixture(scope="session")
def rooms(tmp_path_factory):
    """The folders of a few generated rooms: (train, val)."""
    root = tmp_path_factory.mktemp("rooms")
    for split, count in (("train", 6), ("val", 3)):
        write_shards(generated_rooms(split, count), str(root / split))
    return root / "train", root / "val"


@pytest.fixture
def small_disk(tmp_path):
    """Mount a real disk of so many kilobytes, which a test can fill."""
    folder = tmp_path / "disk"
    folder.mkdir()

    def mount(kilobytes):
        command = ["mount", "-t", "tmpfs", "-o", f"size={kilobytes}k", "tmpfs", folder]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            pytest.skip("this user cannot mount a small disk")
        return folder

    yield mount
    if folder.is_mount():
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def network(tmp_path):
    """A bridge with no route out, to which a test adds hosts."""
    try:
        with Network(tmp_path / "hosts") as network:
            yield network
    except NoNamespacesError as error:
        pytest.skip(str(error))


@pytest.fixture
def cli(capsys):
    """Run `bip3d` in this process; return its exit code, output and errors."""

    def run(*arguments):
        capsys.readouterr()
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def guard_log(tmp_path_factory):
    """Python processes started from here on cannot leave loopback, and note every attempt in this file."""
    log = tmp_path_factory.mktemp("guard") / "attempts"
    log.touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NETWORK_GUARD_LOG", str(log))
        for name in ("RAY_ADDRESS", "MLFLOW_TRACKING_URI"):
            patch.delenv(name, raising=False)
        yield log


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """A real S3 server, which this process and its children then use: SeaweedFS if it is on the PATH, else moto."""
    store = s3_store(tmp_path_factory.mktemp("s3"), free_ports(1)[0], secrets.token_hex(10), secrets.token_hex(20))
    with store as variables, pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        yield variables


@pytest.fixture(scope="session")
def room():
    return generate_room("val", 1)


@pytest.fixture(scope="session")
def capture(room, tmp_path_factory):
    """The room, y-up and far from the origin."""
    scan_json(elsewhere(room), folder := tmp_path_factory.mktemp("capture"))
    return folder


@pytest.fixture(scope="session")
def model(rooms, tmp_path_factory):
    from bip3d.weights.folder import save_model  # These import Triton, which must see the variable above.
    from tests.helpers import Setup

    save_model(Setup(rooms, "preset=small").bundle, folder := tmp_path_factory.mktemp("model"))
    return folder

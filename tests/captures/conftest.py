import pytest

from benchmarks.capture_files import elsewhere, scan_json
from bip3d.weights.folder import save_model
from data_shards.rooms import generate_room
from tests.helpers import Setup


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
    save_model(Setup(rooms, "preset=small").bundle, folder := tmp_path_factory.mktemp("model"))
    return folder

import pytest

from bip3d.ray_session import ray_session


@pytest.fixture(scope="module")
def cluster(guard_log):
    """One Ray for all runs of a module, since starting it takes seconds."""
    with ray_session():
        yield

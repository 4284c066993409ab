import pytest

from benchmarks.hosts import NoNamespacesError
from benchmarks.testbed import open_testbed
from bip3d.ray_session import ray_session


@pytest.fixture(scope="module")
def cluster(guard_log):
    """One Ray for all runs of a module, since starting it takes seconds."""
    with ray_session():
        yield


@pytest.fixture(scope="module")  # An idle cluster would slow every later test.
def testbed(s3, tmp_path_factory):
    """A Ray head with no CPUs on a host of its own. A test adds the nodes that it needs, and mends what it cuts."""
    try:
        with open_testbed(tmp_path_factory.mktemp("testbed"), s3) as testbed:
            testbed.start_head()
            yield testbed
    except NoNamespacesError as error:
        pytest.skip(str(error))

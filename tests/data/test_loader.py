import shutil
import subprocess
import sys

import pytest

from tests.helpers import REPOSITORY

COMPARE = """
import os, sys
from tests.helpers import Setup, sample_bytes
setup = Setup(sys.argv[1:3], "camera.width=256", "camera.height=256")  # A sample's depth alone takes 1 MB.
assert sample_bytes(setup, setup.shards, processes=2) == sample_bytes(setup, setup.shards)
print("the same batches; left in /dev/shm:", [name for name in os.listdir("/dev/shm") if name.startswith("torch")])
"""


def with_shared_memory(size, *command):
    """Run a command in a mount namespace of its own, where /dev/shm has this size."""
    script = f'mount -t tmpfs -o size={size} tmpfs /dev/shm && exec "$@"'
    command = ["unshare", "-m", "sh", "-c", script, "sh", *command]
    return subprocess.run(command, cwd=REPOSITORY, text=True, capture_output=True, timeout=600, check=False)


@pytest.mark.slow
@pytest.mark.parametrize("size", ["256k", "3m"])  # room for no batch, and for a few
def test_loader_processes_deliver_every_batch_through_a_small_dev_shm(rooms, size):
    if shutil.which("unshare") is None or with_shared_memory(size, "true").returncode:
        pytest.skip("this user cannot mount a small /dev/shm")
    result = with_shared_memory(size, sys.executable, "-c", COMPARE, *rooms)
    assert "the same batches; left in /dev/shm: []" in result.stdout, result.stderr

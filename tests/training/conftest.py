import os
import subprocess
import sys
from pathlib import Path

import pytest

from bip3d.ray_session import ray_session


@pytest.fixture(scope="session")
def job(guard_log):
    """Run jobs/train_det.py as a user would."""

    def run(folder, *arguments, **environment):
        command = [sys.executable, Path(__file__).parents[2] / "jobs/train_det.py", *map(str, arguments)]
        return subprocess.run(
            command, cwd=folder, env=os.environ | environment, text=True, capture_output=True, check=False
        )

    return run


@pytest.fixture(scope="module")
def cluster(guard_log):
    """One Ray for all runs of a module, since starting it takes seconds."""
    with ray_session():
        yield

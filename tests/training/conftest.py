import os
import subprocess
import sys
from pathlib import Path

import pytest

from bip3d.training.cluster import ray_session

GUARD = Path(__file__).parent / "network_guard"


@pytest.fixture(scope="session")
def guard_log(tmp_path_factory):
    """Python processes started from here on cannot leave loopback, and note every attempt in this file."""
    log = tmp_path_factory.mktemp("guard") / "attempts"
    log.touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(GUARD), prepend=os.pathsep)
        patch.setenv("NETWORK_GUARD_LOG", str(log))
        for name in ("RAY_ADDRESS", "MLFLOW_TRACKING_URI"):
            patch.delenv(name, raising=False)
        yield log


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

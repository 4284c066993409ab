import os
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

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

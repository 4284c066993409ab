"""The places that the environment names: the Ray cluster, and the folder of new runs."""

import os


def is_private() -> bool:
    """Whether `ray_session` starts its own Ray, which no other job shares and no autoscaler enlarges."""
    return (os.environ.get("RAY_ADDRESS") or "local") == "local"


def runs_folder() -> str:
    return (os.environ.get("BIP3D_RUNS") or "runs").rstrip("/")

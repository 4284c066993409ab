"""Which code is running."""

import hashlib
import shutil
import subprocess
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path


@cache
def code_version() -> str:
    """Return the release and a hash of the source, which unlike a commit covers local edits and uploaded copies."""
    digest = hashlib.sha256()
    for package in ("bip3d", "bip3d_kernels", "data_shards"):
        spec = find_spec(package)
        assert spec is not None and spec.origin is not None
        for path in sorted(Path(spec.origin).parent.rglob("*.py")):
            digest.update(path.read_bytes())
    try:
        release = version("bip3d")
    except PackageNotFoundError:  # The code runs from a copy of the source that was never installed.
        release = "source"
    return f"{release}+{digest.hexdigest()[:10]}"


def git_commit() -> str | None:
    """Return the commit of the clone that this code runs from, if it does."""
    root = Path(__file__).parents[1]
    if not (root / ".git").exists() or not shutil.which("git"):
        return None
    return subprocess.run(["git", "rev-parse", "HEAD"], cwd=root, capture_output=True, text=True).stdout.strip() or None

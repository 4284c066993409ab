"""A place for compiled kernels and downloads when the user's home cannot be written, as in many containers."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


def relocate_caches() -> None:
    """Point each library's cache at a private folder in the temporary directory, unless the user has chosen one."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111 (it never raises)
    if home.is_absolute() and _is_writable(home):
        return
    with suppress(OSError):  # If nothing can be written, the library that needs a cache reports that.
        root = _private_folder()
        names = ["NUMBA_CACHE_DIR", "TRITON_HOME", "TRITON_CACHE_DIR", "MPLCONFIGDIR"]
        if not os.access(home / "huggingface", os.R_OK):  # A container image may ship its models there.
            names.append("HF_HOME")
        for name in names:
            os.environ.setdefault(name, str(root / name.partition("_")[0].lower()))
        if "numba" in sys.modules:
            sys.modules["numba"].core.config.reload_config()


def _is_writable(path: Path) -> bool:
    nearest = next(place for place in (path, *path.parents) if os.access(place, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def _private_folder() -> Path:
    """Compiled kernels are code, so a folder that anyone else owns or can write is not used."""
    folder = Path(tempfile.gettempdir(), f"bip3d-cache-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    state = folder.lstat()
    return folder if state.st_uid == os.getuid() and not state.st_mode & 0o077 else Path(tempfile.mkdtemp())

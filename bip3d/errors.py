"""The error that the command line shows as a message, with no traceback."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from bip3d.redaction import without_credentials
from data_shards.errors import DataError

_OPTIONS = {
    "allow_missing_depth=True": "--allow-missing-depth",
    "camera_height=": "--camera-height METRES",
    "check=False": "--no-check",
    "classes=": "--classes a,b",
    "depth_scale=": "--depth-scale",
    "detector=": "--detector",
    "intrinsics=": "--intrinsics FX FY CX CY",
    "model=": "--model",
    "scan=": "--scan",
    "topics=": "--topics",
    "world_frame=": "--world-frame",
}
# The extra that brings each package which the light install lacks.
_EXTRAS = dict.fromkeys(("torch", "transformers", "timm", "safetensors", "onnx", "onnx_ir", "onnxscript"), "torch")
_EXTRAS |= dict.fromkeys(("ray", "deepspeed", "mlflow", "filelock"), "train")


class Bip3dError(Exception):
    """Something the user can fix. The message names the setting or file, and the cause."""


class TerminatedError(Bip3dError):
    """SIGTERM ended the run, after a last checkpoint if it was training."""


def for_command_line(message: object) -> str:
    """Hide credentials, and name each Python argument by the option that stands for it."""
    text = str(message)
    for argument, option in _OPTIONS.items():
        text = text.replace(f"`{argument}`", option)
    return without_credentials(text)


@contextmanager
def naming_extras(extra: str | None = None) -> Iterator[None]:
    """Turn the absence of an optional package into an error that names its extra.

    A command that needs all of an `extra` is refused before it starts any work.
    """
    try:
        for name in (name for name in _EXTRAS if extra and find_spec(name) is None):
            raise ModuleNotFoundError(name=name)
        yield
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        extra = extra or _EXTRAS[error.name]
        raise Bip3dError(
            f'this needs {error.name}, which comes with the extra bip3d[{extra}]. In a clone: pip install ".[{extra}]"'
        ) from error


def exit_code(command: Callable[[], object], extra: str | None = None) -> int:
    """Run a command, and print what the user can fix."""
    try:
        with naming_extras(extra):
            command()
    except (Bip3dError, DataError, OSError) as error:
        print(for_command_line(f"error: {error}"), file=sys.stderr)
        return 143 if isinstance(error, TerminatedError) else 1
    except KeyboardInterrupt:
        return 130
    return 0


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Bip3dError(message)

"""Reads pickles of plain data and NumPy numbers, and refuses all else. Nothing that a file names is ever called.

NumPy's own constructors are not offered either, since a file could make them treat its bytes as pointers.
"""

import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np

from data_shards.errors import DataError
from data_shards.sources.parsing import parsing


class _Type:
    __slots__ = ("dtype",)

    def __init__(self, code: str, *flags: object) -> None:
        if not re.fullmatch(r"[biufU]\d{1,4}|O[48]", code):
            raise ValueError(f"it has an array of type {code!r}")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    """Stands in for an array. `np.asarray` gives the real one."""

    __slots__ = ("array",)

    def __init__(self, *unused: object) -> None:
        self.array = np.zeros(0)

    def __setstate__(self, state: tuple) -> None:
        _, shape, kind, fortran, content = state
        self.array = _from_buffer(content, kind, shape, "F" if fortran else "C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.array, dtype, copy=copy)

    def __reduce__(self) -> tuple:
        return np.asarray, (self.array,)


def _from_buffer(content: Any, kind: _Type, shape: tuple, order: Any, axes: Any = None) -> np.ndarray:
    if kind.dtype.hasobject:
        return np.fromiter(content, object).reshape(shape)
    flat = np.frombuffer(content, kind.dtype)
    return flat.reshape(shape, order=order) if axes is None else flat.reshape(shape).transpose(axes)


def _wrapped_buffer(*arguments: Any) -> _Array:
    wrapped = _Array()
    wrapped.array = _from_buffer(*arguments)
    return wrapped


_ALLOWED = {
    "numpy.ndarray": lambda *arguments: None,  # Only ever an argument of `_reconstruct`.
    "numpy.dtype": lambda *arguments: _Type(*arguments),
    "numpy.core.multiarray._reconstruct": lambda *arguments: _Array(),
    "numpy.core.multiarray.scalar": lambda kind, content: np.frombuffer(content, kind.dtype).item(),
    "numpy.core.numeric._frombuffer": lambda *arguments: _wrapped_buffer(*arguments),
    "_codecs.encode": lambda text, codec: str.encode(text, "latin-1"),  # bytes, in protocol 2
    "__builtin__.bytes": lambda: b"",
    "collections.OrderedDict": lambda: {},
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        stand_in = _ALLOWED.get(f"{module.replace('numpy._core', 'numpy.core')}.{name}")
        if stand_in is None:
            raise ImportError(f"{module}.{name}")
        return stand_in


def load_pickle(path: Path) -> Any:
    """Arrays come back as objects for `np.asarray`, and NumPy scalars as Python's."""
    with parsing(path), path.open("rb") as file:
        try:
            return _Unpickler(file).load()
        except ImportError as error:
            raise DataError(f"{path} is refused: it holds code ({error}), where only data is allowed") from error
        except (MemoryError, pickle.UnpicklingError) as error:
            raise ValueError(str(error) or "it asks for too much memory") from error

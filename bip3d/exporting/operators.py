"""ONNX forms of the two operators that PyTorch's exporter lacks, or translates too roughly."""

from collections.abc import Callable
from typing import Any

import torch
from onnxscript import opset20 as op

OPSET = op.version


def _stable_sort(self: Any, stable: bool = True, dim: int = -1, descending: bool = False) -> tuple[Any, Any]:
    """ONNX's TopK orders equal values by their index, so it is stable."""
    length = op.Gather(op.Shape(self), op.Constant(value_ints=[dim]))
    return op.TopK(self, length, axis=dim, largest=int(descending), sorted=1)


def _log_sigmoid(self: Any) -> Any:
    """The logarithm of ONNX Runtime's sigmoid would lose the order of very unlikely votes."""
    return op.Neg(op.Softplus(op.Neg(self)))


TRANSLATIONS: dict[Any, Callable] = {
    torch.ops.aten.sort.stable: _stable_sort,
    torch.ops.aten.log_sigmoid.default: _log_sigmoid,
}

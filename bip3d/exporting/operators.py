"""Where we depart from PyTorch's exporter: the ONNX forms of two operators, and how a graph is simplified."""

from collections.abc import Callable
from typing import Any

import torch
from onnx_ir.passes import common as passes
from onnxscript import opset20 as op
from onnxscript.optimizer import fold_constants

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


def simplify(model: Any) -> None:
    """The exporter's own optimiser also matches patterns, which takes many minutes on a full-size decoder."""
    passes.InlinePass()(model)
    fold_constants(model, onnx_shape_inference=True)
    for step in (
        passes.RemoveUnusedNodesPass(),
        passes.RemoveUnusedFunctionsPass(),
        passes.RemoveUnusedOpsetsPass(),
        passes.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0),
        passes.DeduplicateInitializersPass(),
        passes.CommonSubexpressionEliminationPass(),
        passes.OutputFixPass(),
        passes.NameFixPass(),
    ):
        step(model)

"""A model folder as an MLflow model. It is stored as it is, with no pickle, and `mlflow.pyfunc.load_model` opens it."""

from pathlib import Path
from typing import Any

import bip3d
from bip3d.errors import require


def log_model(folder: Path | str, name: str) -> str:
    """Log a local model folder to MLflow's active run, and return the model's URI."""
    import mlflow.pyfunc

    from bip3d.weights.folder import describe_model

    describe_model(folder)
    # This package is not on PyPI, so naming it would let MLflow install a stranger's. It runs where bip3d is installed.
    requirements = list[str]()
    logged = mlflow.pyfunc.log_model(
        name=name, loader_module=__name__, data_path=str(folder), pip_requirements=requirements
    )
    return logged.model_uri


class _Predictor:
    def __init__(self, folder: str) -> None:
        self._model = bip3d.load(folder)

    def predict(self, model_input: Any) -> list[list[dict[str, Any]]]:
        """Each request is a `capture`'s path, with `classes` or a `text`. Return the boxes of each."""
        rows = model_input.to_dict("records") if hasattr(model_input, "columns") else model_input  # a DataFrame
        return [self._answer(row) for row in ([rows] if isinstance(rows, dict) else rows)]

    def _answer(self, request: dict[str, Any]) -> list[dict[str, Any]]:
        # A DataFrame has NaN in its empty cells.
        given = {key: value for key, value in request.items() if value is not None and not isinstance(value, float)}
        fits = set(given) - {"scan"} in ({"capture"}, {"capture", "classes"}, {"capture", "text"})
        require(
            fits, f"a request needs a capture, and may have a scan, and classes or a text; this has {list(request)}"
        )
        scan = bip3d.read_capture(given["capture"], scan=given.get("scan"))
        model = self._model
        found = model.ground(scan, given["text"]) if "text" in given else model.detect(scan, given.get("classes"))
        return [detection.as_json() for detection in found]


_load_pyfunc = _Predictor  # MLflow calls this with the stored folder.

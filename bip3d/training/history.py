"""Reading runs back from MLflow."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from bip3d.config.schema import TrackingConfig
from bip3d.errors import Bip3dError, require
from bip3d.places import runs_folder
from bip3d.training.tracking import PARENT_TAG, connected, tracking_uri
from data_shards.io import storage

_RESUMED, _SCORES = "resumed_with.", "val/"


@dataclass
class LoggedRun:
    """What `bip3d compare` needs to know about a training run."""

    name: str
    parent: str | None
    finished: bool
    settings: dict[str, str]  # by dotted key, as of the last resume; includes the data's fingerprints
    scores: dict[str, float]  # the last ones, keyed like 0.25/overall
    seconds: float  # spent in training steps, without start-up, validation or interruptions
    versions: set[str]  # of the code
    partial: str | None
    labelled_by: str | None  # the models that made the validation labels, unless people did


def default_uri() -> str:
    """Return the MLflow store that a run with default settings logs to."""
    return tracking_uri(TrackingConfig(), f"{storage.absolute(runs_folder())}/run")[0]


def read_runs(uri: str, experiment: str) -> list[LoggedRun]:
    """Return the experiment's training runs, oldest first."""
    if uri.startswith("sqlite:"):  # Connecting would create a missing database.
        exists = Path(uri.removeprefix("sqlite:///")).is_file()
        require(exists, f"there is no MLflow store at {uri}; give --uri, or set MLFLOW_TRACKING_URI")
    with connected(uri) as client:
        if (found := client.get_experiment_by_name(experiment)) is not None:
            search = partial(client.search_runs, [found.experiment_id], order_by=["start_time ASC"])
            pages = [search()]
            while pages[-1].token:
                pages.append(search(page_token=pages[-1].token))
            return [_logged(client, run) for page in pages for run in page if "preset" in run.data.params]
        names = [other.name for other in client.search_experiments() if other.name != "Default"]
    raise Bip3dError(f"{uri} has no experiment {experiment!r}; it has {', '.join(sorted(names)) or 'none'}")


def _logged(client: Any, run: Any) -> LoggedRun:
    params, tags = run.data.params, run.data.tags
    resumed = {key.removeprefix(_RESUMED): value for key, value in tags.items() if key.startswith(_RESUMED)}
    scores = {key.removeprefix(_SCORES): value for key, value in run.data.metrics.items() if key.startswith(_SCORES)}
    means = {point.step: point.value for point in client.get_metric_history(run.info.run_id, "time/step_seconds")}
    return LoggedRun(
        name=run.info.run_name,
        parent=tags.get(PARENT_TAG),
        finished=run.info.status == "FINISHED" and bool(scores),
        settings=params | resumed,
        scores=scores,
        seconds=sum(means[step] * (step - before) for before, step in pairwise([0, *sorted(means)])),
        versions={version for version in (params.get("code_version"), tags.get("last_code_version")) if version},
        partial=tags.get("partial"),
        labelled_by=tags.get("val_labelled_by"),
    )

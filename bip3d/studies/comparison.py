"""Groups runs that differ only in their seed, and finds the settings in which the groups differ."""

import dataclasses
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bip3d.config.loading import flatten, load_settings
from bip3d.config.presets import PRESETS
from bip3d.config.schema import Settings
from bip3d.errors import require
from bip3d.evaluation.scores import HEADLINES
from bip3d.training.history import LoggedRun
from bip3d.training.tracking import metric_name

# These settings say where a run was made and how it was monitored. They do not change its result.
INCIDENTAL = (
    *("output", "mlflow.", "data.cache", "data.prefetch", "data.loader_workers", "data.check_labels", "data.rooms"),
    *("train.workers", "train.min_workers", "train.max_", "train.resume", "train.restarts", "train.wait_minutes"),
    *("train.resize_seconds", "train.timeout_seconds", "data.val_subset"),
    *("train.checkpoint_every", "train.evaluate_every", "train.log_every"),
)
# These go into a row's `data` instead of its `settings`. Fingerprints then tell whether two paths hold the same scans.
_DATA = ("data.train", "data.val", "data.val_sources", "data.val_rooms", "data.val_descriptions", "data.eval_views")
_MISMATCHES = {
    "task": "were scored on different tasks",
    "descriptions": "were scored on different sets of descriptions",
    "hash": "were scored on different data",
    "views": "were scored with different numbers of views",
}
_SAME_SCANS = {"split": "hash", "trained on": "training hash"}  # A path matters only where its hash differs.


@dataclass
class Row:
    """The runs that differ in nothing but their seed."""

    name: str
    settings: dict[str, str]  # only those in which rows differ
    data: dict[str, str]  # what it was trained and scored on
    runs: list[LoggedRun]

    def values(self, metric: str) -> list[float]:
        return [run.scores[metric] for run in self.runs if metric in run.scores]

    @property
    def minutes(self) -> float:
        return sum(run.seconds for run in self.runs) / len(self.runs) / 60


@dataclass
class Comparison:
    rows: list[Row]
    metrics: dict[str, str]  # printed name → key
    differing_data: list[str]  # keys of `Row.data`
    flags: list[str]  # reasons why the scores cannot be compared
    notes: list[str]


def compare(runs: Sequence[LoggedRun], metrics: Sequence[str] | None = None) -> Comparison:
    """`runs` are oldest first. Among runs with the same settings and seed, only the newest counts."""
    finished = [run for run in runs if run.finished]
    require(bool(finished), f"there is nothing to compare: none of the {len(runs)} runs has finished")
    defaults = {key: str(value) for key, value in flatten(dataclasses.asdict(Settings())).items()}
    keys = [key for key in defaults if key not in ("seed", "task", *_DATA) and not key.startswith(INCIDENTAL)]
    complete = [defaults | run.settings for run in finished]  # A run that predates a setting had its default.
    keys = [key for key in keys if len({settings[key] for settings in complete}) > 1]

    groups: dict[tuple[str, ...], Row] = {}
    for run, settings in zip(finished, complete, strict=True):
        variant, own, data = settings["mlflow.variant"], {key: settings[key] for key in keys}, _data(settings)
        identity = (variant, *own.values(), *(value for key, value in data.items() if key not in _SAME_SCANS))
        row = groups.setdefault(identity, Row(run.name if variant == "None" else variant, own, data, []))
        row.runs = [*(other for other in row.runs if other.settings.get("seed") != settings["seed"]), run]
    rows = sorted(groups.values(), key=lambda row: row.name)
    _drop_implied(rows)
    differing = [key for key in rows[0].data if len({row.data[_SAME_SCANS.get(key, key)] for row in rows}) > 1]

    flags = [f"NOT COMPARABLE: these runs {what}" for key, what in _MISMATCHES.items() if key in differing]
    notes = ["The runs were trained on different data."] * ("training hash" in differing)
    notes += sorted({f"PARTIAL: {run.partial}." for run in finished if run.partial})
    notes += sorted({f"Scored against model labels, by {run.labelled_by}." for run in finished if run.labelled_by})
    versions = sorted({version for row in rows for run in row.runs for version in run.versions})
    if versions:
        notes.append(f"{'Different versions of the code' if versions[1:] else 'Code'}: {', '.join(versions)}.")
    if repeats := len(finished) - sum(len(row.runs) for row in rows):
        notes.append(f"Left out: {repeats} older runs with the same settings and seed as a newer one.")
    if unfinished := [run.name for run in runs if not run.finished]:
        notes.append(f"Left out, as unfinished or failed: {', '.join(unfinished)}.")
    chosen = _metrics(rows, metrics)
    return Comparison(rows, chosen, differing, flags, notes if flags else [*_verdicts(rows, chosen), *notes])


def _verdicts(rows: Sequence[Row], metrics: dict[str, str]) -> Iterator[str]:
    """For each score, name the rows whose gap to the best could be chance, by a t-test on the spread of all rows."""
    from scipy import stats

    for name, key in metrics.items():
        seeds = {number: values for number, row in enumerate(rows) if (values := row.values(key))}
        freedom = sum(len(values) - 1 for values in seeds.values())
        if len(seeds) < 2:
            continue
        if not freedom:
            yield f"{name}: with one seed each, any of these differences could be chance."
            continue
        means = {number: statistics.fmean(values) for number, values in seeds.items()}
        variance = sum((value - means[number]) ** 2 for number in seeds for value in seeds[number]) / freedom
        best, critical = max(means, key=means.__getitem__), stats.t.ppf(0.975, freedom)
        margins = {n: critical * math.sqrt(variance * (1 / len(seeds[n]) + 1 / len(seeds[best]))) for n in seeds}
        close = [rows[n].name for n in seeds if n != best and means[best] - means[n] <= margins[n]]
        gap = f"its lead over {', '.join(close)} is within" if close else "its lead is beyond"
        yield f"{name}: {rows[best].name} is best, {'but' if close else 'and'} {gap} the spread over seeds."


def _drop_implied(rows: Sequence[Row]) -> None:
    """Leave out the settings that differ only because the rows' presets do, since there can be dozens."""
    if not all(row.settings.get("preset") in PRESETS for row in rows):
        return
    presets = (load_settings(None, [f"preset={row.settings['preset']}", f"task={row.data['task']}"]) for row in rows)
    pairs = [(row, flatten(dataclasses.asdict(preset))) for row, preset in zip(rows, presets, strict=True)]
    own = {key for row, preset in pairs for key, value in row.settings.items() if value != str(preset[key])}
    for row in rows:
        row.settings = {key: value for key, value in row.settings.items() if key in own or key == "preset"}


def _data(settings: dict[str, str]) -> dict[str, str]:
    def place(split: str, sources: str) -> str:
        url, chosen = settings[f"data.{split}"], settings[sources]
        if url == "None":
            return f"{settings[f'data.{split}_rooms']} generated rooms"
        return url + (f" {chosen}" if chosen != "None" else "")

    return {
        "task": settings["task"],
        "split": place("val", "data.val_sources"),
        "descriptions": settings["data.val_descriptions"] if settings["task"] == "grounding" else "",
        "hash": settings.get("data_fingerprint.val", "unknown"),
        "views": settings["data.eval_views"],
        "trained on": place("train", "data.sources"),
        "training hash": settings.get("data_fingerprint.train", "unknown"),
    }


def _metrics(rows: Sequence[Row], chosen: Sequence[str] | None) -> dict[str, str]:
    known = sorted({key for row in rows for run in row.runs for key in run.scores})
    if chosen is not None:
        keys = {name: metric_name(f"val/{name}").removeprefix("val/") for name in chosen}
        for name, key in keys.items():
            examples = ", ".join([key for key in known if key.count("/") == 1][:12])
            require(key in known, f"no run has the score {name}; there are {examples} and others")
        return keys
    tasks = {row.data["task"] for row in rows}
    kinds = HEADLINES[tasks.pop()] if len(tasks) == 1 else {"overall": "overall"}
    return {f"{name}@{at}": f"{at}/{key}" for at in ("0.25", "0.50") for name, key in kinds.items()}

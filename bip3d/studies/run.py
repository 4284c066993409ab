"""`bip3d ablate`: all runs of a study on one Ray, as children of one MLflow run."""

import json
import time
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from bip3d.config.schema import Settings
from bip3d.data.datasets import open_data
from bip3d.demo.rooms import with_rooms
from bip3d.errors import Bip3dError, require
from bip3d.ray_session import joining_environment, on_sigterm, ray_session, require_lasting, terminate
from bip3d.studies.child import Child
from bip3d.studies.comparison import INCIDENTAL, compare
from bip3d.studies.definition import Study
from bip3d.studies.report import as_text, report_files
from bip3d.studies.sharing import share_out
from bip3d.training.history import read_runs
from bip3d.training.ray.resources import all_nodes, describe
from bip3d.training.reporting import say
from bip3d.training.run_folder import RunFolder
from bip3d.training.tracking import Tracker
from bip3d.training.train import with_steps
from data_shards.errors import DataError
from data_shards.io import storage
from data_shards.io.ownership import owning
from data_shards.io.records import parse_versioned

FORMAT, VERSION = "bip3d-study", 1
_RECORD = "study.json"
_POLL = 0.5  # seconds


def run_study(study: Study) -> None:
    """Run what has not finished, report on all that has, and raise at the end if any run failed."""
    require_lasting(study.output, "output")
    with owning(url := storage.absolute(study.output)):
        _run_owned(study, url)


def _run_owned(study: Study, url: str) -> None:
    config = next(iter(study.runs.values())).mlflow
    names, record = storage.listing(url), {}
    if names:
        require(_RECORD in names, f"output={study.output} already exists, and is not a study's folder")
        record = parse_versioned(storage.read_file(path := f"{url}/{_RECORD}"), path, FORMAT, VERSION)
    pending = {name: settings for name, settings in study.runs.items() if not _is_finished(settings)}
    say(f"{len(study.runs)} runs in {url}; {len(study.runs) - len(pending)} have finished")

    tracker = Tracker(config, url, record.get("mlflow_run"), record.get("mlflow_folder"))
    with tracker.running():
        storage.make_folder(url)
        record = {"format": FORMAT, "version": VERSION, "mlflow_run": tracker.run_id, "mlflow_folder": tracker.folder}
        storage.write_file(f"{url}/{_RECORD}", json.dumps(record, indent=2).encode())
        for name, settings in pending.items():
            if settings.data.train is None:
                with_rooms(settings.data, url)  # Generate them now, so that parallel runs do not collide.
            pending[name] = replace(settings, mlflow=replace(settings.mlflow, uri=tracker.uri, parent=tracker.run_id))
        logs = Path("runs", url.rpartition("/")[2]).resolve() if "://" in url else Path(url)
        failures = _run_all(pending, study.parallel, logs / "logs") if pending else []

        runs = [run for run in read_runs(tracker.uri, config.experiment) if run.parent == tracker.run_id]
        if any(run.finished for run in runs):
            comparison = compare(runs)
            say(f"\n{as_text(comparison)}\n")
            for name, content in report_files(comparison).items():
                storage.write_file(f"{url}/{name}", content)
                tracker.log_file(name, content)
            say(f"Report:  {url}/comparison.md, .csv and .png")
        say(f"MLflow:  {tracker.how_to_open}")
        require(
            not failures, f"{len(failures)} runs failed, and the same command tries them again: {', '.join(failures)}"
        )


def _is_finished(settings: Settings) -> bool:
    """Whether the variant's run has finished. A folder that was trained with other settings or data is refused."""
    try:
        settings = with_steps(settings)
        sets = open_data(settings.data, settings.task) if settings.data.train else ()
    except (Bip3dError, DataError):  # The run itself will report this, without stopping the others.
        return False
    folder = RunFolder(settings)
    folder.require_same_data([shards.fingerprint for shards in sets])
    changed = [
        key for key in folder.changes if key not in ("data.train", "data.val") and not key.startswith(INCIDENTAL)
    ]
    require(not changed, f"{folder.url} was run with another {', '.join(changed)}: remove it, or give a new output")
    return folder.is_finished


def _run_all(runs: dict[str, Settings], limit: int | None, logs: Path) -> list[str]:
    """Run each in a process of its own, a few at a time, and return the names of those that failed."""
    logs.mkdir(parents=True, exist_ok=True)
    running: dict[str, Child] = {}
    failures = []
    with ray_session(), on_sigterm(terminate):
        at_once, shares = share_out([settings.train for settings in runs.values()], all_nodes(), limit)
        queue = [(name, replace(runs[name], train=share)) for name, share in zip(runs, shares, strict=True)]
        say(f"{at_once} at a time on {describe(all_nodes())}; logs in {logs}")
        bar = tqdm(desc="Study", total=len(queue), unit="run")
        try:
            while queue or running:
                if queue and len(running) < at_once:
                    name, settings = queue.pop(0)
                    running[name] = Child(settings, logs / f"{name}.log", joining_environment())
                    say(f"{name}: started")
                    continue
                time.sleep(_POLL)
                for name, child in list(running.items()):
                    if (code := child.process.poll()) is not None:
                        running.pop(name).stop()
                        say(f"{name}: FAILED: {child.failure} (see {child.log})" if code else f"{name}: finished")
                        failures += [name] * bool(code)
                        bar.update()
        finally:
            bar.close()
            for name, child in running.items():
                say(f"{name}: stopping at a checkpoint")
                child.stop()
            for child in running.values():
                child.process.wait()
    return failures

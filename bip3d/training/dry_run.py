"""`--dry-run`: check all that a run needs, take one step as it would, and print its plan. It leaves no run behind."""

import secrets
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from bip3d.config.schema import Settings
from bip3d.data.config import DataConfig
from bip3d.data.datasets import count_labels, open_data, samples_per_epoch
from bip3d.demo.rooms import with_rooms
from bip3d.errors import Bip3dError
from bip3d.ray_session import is_private, ray_session
from bip3d.training.messages import Job
from bip3d.training.ray.resources import Layout, all_nodes, describe, require_room, wait_for_room
from bip3d.training.reporting import say
from bip3d.training.run_folder import RunFolder
from bip3d.training.tracking import connected, find_experiment, tracking_uri
from bip3d.training.train import newest_state, with_steps
from bip3d.weights import grounding_dino, pretrained
from bip3d.weights.importing import describe_any
from data_shards.errors import DataError, raise_problems
from data_shards.io import storage
from data_shards.io.ownership import require_unowned
from data_shards.io.publishing import require_free
from data_shards.shards.dataset import ShardDataset

_TRIAL_ROOMS = 8  # of each split, which stand in for all generated rooms


def dry_run(settings: Settings) -> None:
    """One pass names every problem. Only if there is none is the step tried, which finds whatever the checks cannot."""
    with ExitStack() as stack:
        plan, problems = _Plan(settings, stack), list[str]()
        checks: dict[str, Callable[[], str]] = {
            "Schedule": plan.schedule,
            "Weights": plan.weights,
            "Data": plan.data,
            "Output": plan.output,
            "MLflow": plan.mlflow,
            "Workers": plan.workers,
            "Step": lambda: "not tried" if problems else plan.step(),
        }
        for name, check in checks.items():
            try:
                line = check()
            except (Bip3dError, DataError) as error:
                problems.append(str(error))
                line = "FAILED"
            say(f"{name + ':':10}{line}")
    raise_problems(list(dict.fromkeys(problems)))
    say("Ready to train.")


class _Plan:
    """Each check returns its line of the plan, and keeps what it has opened for the later ones."""

    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        with suppress(Bip3dError, DataError):  # Once, since it may open the data. The checks name what is wrong.
            settings = with_steps(settings)
        self.settings, self.stack = settings, stack
        self.sets: tuple[ShardDataset, ShardDataset] | None = None
        self.folder: RunFolder | None = None

    def schedule(self) -> str:
        train, optimizer = with_steps(self.settings).train, self.settings.optimizer
        steps = ", ".join(str(round(share * train.steps)) for share in optimizer.decay_at)
        return (
            f"{train.steps} steps × {train.batch_size} = {train.steps * train.batch_size} samples of "
            f"{self.settings.data.views} views; rate {optimizer.lr:g} after {optimizer.warmup_steps} steps, "
            f"{optimizer.decay} decay at {steps}"
        )

    def weights(self) -> str:
        preset, init = self.settings.preset, self.settings.init
        if self._has_checkpoint():
            return f"{preset}, from its newest checkpoint"
        if init.model is not None:
            describe_any(init.model)
            return f"{preset}, from {init.model}"
        if init.grounding_dino is not None:
            grounding_dino.check_available(init.grounding_dino, self.settings.model)
            return f"{preset}, from {init.grounding_dino}"
        pretrained.check_available(init.image, init.text)
        return f"{preset}, from {' and '.join(filter(None, (init.image, init.text))) or 'a random start'}"

    def data(self) -> str:
        data, task, schedule = self.settings.data, self.settings.task, self.settings.train
        if data.train is None:
            return f"{data.train_rooms} + {data.val_rooms} generated rooms"
        train, val = self.sets = open_data(data, task)
        passes = schedule.steps * schedule.batch_size / samples_per_epoch(train, data, task)
        line = f"{len(train)} scans in {len(train.classes)} classes, {passes:.1f} passes; {len(val)} to validate on"
        line += f"; scores will be partial ({val.partial})" if val.partial else ""
        return f"\n{'':10}".join([line, *count_labels(train, data, refuse=not self._has_checkpoint())])

    def output(self) -> str:
        folder = self.folder = RunFolder(with_steps(self.settings))
        require_unowned(folder.url)
        folder.require_same_data([shards.fingerprint for shards in self.sets or ()])
        _require_writable(folder.url)
        state = f"goes on from step {max(folder.checkpoints.steps(), default=0)}" if folder.resumed else "new"
        return f"{folder.url} ({state}); a checkpoint every {self.settings.train.checkpoint_every} steps"

    def mlflow(self) -> str:
        config, folder = self.settings.mlflow, self.folder or RunFolder(self.settings)
        uri, home = tracking_uri(config, folder.url, folder.record.mlflow_folder)
        database = Path(uri.removeprefix("sqlite:///").partition("?")[0])
        if home is not None:
            _require_writable(str(home))
            _require_writable(str(database.parent))
        if home is None or database.exists():  # Connecting would create it.
            with connected(uri) as client:
                find_experiment(client, uri, config.experiment)
                if self.settings.init.detect_first and self.settings.init.model is None:
                    find_experiment(client, uri, f"{config.experiment}-detectors")
        return uri

    def workers(self) -> str:
        self.stack.enter_context(ray_session())
        train, layout = self.settings.train, require_room(self.settings.train)
        if self.sets is not None and not is_private():
            _check_nodes(self.sets)
        return (
            f"{layout} of {describe(all_nodes())}, each {layout.accumulation} × {layout.micro_batch} samples a step; "
            f"ZeRO-{train.zero_stage}{' with offload' * train.offload}, precision {train.precision}"
        )

    def step(self) -> str:
        """Build the model as the run would, and have its workers learn from one micro-batch each."""
        assert self.folder is not None
        settings = self.settings
        if self.folder.record.finished_at == settings.train.steps:
            return "none is left"
        sets = self.sets or open_data(self._trial_rooms(), settings.task)
        if self.sets is None:
            count_labels(sets[0], settings.data, refuse=not self._has_checkpoint())
        state = newest_state(settings, self.folder, sets[0])
        if state.position.step == settings.train.steps:
            return "none is left"
        try:
            layout = wait_for_room(replace(settings.train, wait_minutes=0), say)
        except Bip3dError:
            return "the model was built, but the cluster is too busy to try a step"
        train = replace(settings.train, batch_size=layout.workers * layout.micro_batch)
        layout = replace(layout, accumulation=1)
        _try_step(Job(replace(settings, train=train), layout, state, True, *sets, trial=True), layout)
        return f"one was taken on {layout}, and thrown away"

    def _has_checkpoint(self) -> bool:
        with suppress(Bip3dError, DataError):
            return bool(RunFolder(self.settings).checkpoints.steps())
        return False

    def _trial_rooms(self) -> DataConfig:
        """On a cluster they go beside the run's folder, where the workers must reach the real ones too."""
        assert self.folder is not None
        if is_private():
            place = self.stack.enter_context(tempfile.TemporaryDirectory(prefix="bip3d-"))
        else:
            self.stack.callback(storage.remove, place := f"{self.folder.url}-dry-run-{secrets.token_hex(4)}")
        return with_rooms(replace(self.settings.data, rooms=None, train_rooms=_TRIAL_ROOMS, val_rooms=1), place)


def _require_writable(url: str) -> None:
    """A store's rights, and a disk's room, show only when something is written."""
    require_free(url, [])
    if "://" in url:
        storage.make_folder(url)
    else:
        url = str(next(path for path in (Path(url), *Path(url).parents) if path.exists()))
    storage.write_file(probe := f"{url}/probe-{secrets.token_hex(4)}", bytes(1 << 20))
    storage.remove(probe)


def _try_step(job: Job, layout: Layout) -> None:
    import ray

    from bip3d.training.ray.launch import WorkersLostError, run_workers

    try:
        run_workers(ray.put(job), layout, lambda event: None, lambda: False)
    except WorkersLostError as error:
        raise Bip3dError(f"the first step fails: {error}") from error


def _check_nodes(sets: tuple[ShardDataset, ShardDataset]) -> None:
    """Every node that may get a worker must reach the data with its own mounts and credentials."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    probe = ray.remote(num_cpus=0)(lambda: [shards.scan(0).id for shards in sets])
    tasks = [
        probe.options(scheduling_strategy=NodeAffinitySchedulingStrategy(n["NodeID"], False)).remote() for n in nodes
    ]
    problems = []
    for node, task in zip(nodes, tasks, strict=True):
        try:
            ray.get(task)
        except ray.exceptions.RayError as error:
            problems.append(f"on node {node['NodeName']}: {getattr(error, 'cause', error)}")
    raise_problems(problems)

"""`--dry-run`: checks all that a run needs, takes one trial step, and prints the plan. It leaves no run behind."""

import secrets
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from bip3d.config.schema import Settings
from bip3d.data.config import DataConfig
from bip3d.data.datasets import count_labels, open_data, samples_per_epoch
from bip3d.data.sampler import micro_batches
from bip3d.demo.phases import Phase, plan_phases
from bip3d.demo.rooms import with_rooms
from bip3d.errors import Bip3dError
from bip3d.places import is_private
from bip3d.ray_session import free_resources, ray_session
from bip3d.training.initial_model import with_text_sizes
from bip3d.training.memory_estimate import memory_plan
from bip3d.training.messages import Notice
from bip3d.training.ray.resources import all_nodes, choose_layout, describe, problems_on_nodes, require_room
from bip3d.training.reporting import say
from bip3d.training.run_folder import RunFolder
from bip3d.training.tracking import connected, find_experiment, tracking_uri
from bip3d.training.train import Splits, phase_job, with_steps
from bip3d.weights.importing import describe_any
from data_shards.errors import DataError, raise_problems
from data_shards.io import storage
from data_shards.io.ownership import require_unowned
from data_shards.io.publishing import require_free

_TRIAL_ROOMS = 8  # training rooms that the trial step generates in place of data.train_rooms


def dry_run(settings: Settings) -> None:
    """Run every check and report all problems together. If there are none, a trial step finds what checks cannot."""
    with ExitStack() as stack:
        plan, problems = _Plan(settings, stack), list[str]()
        checks: dict[str, Callable[[], str]] = {
            "Schedule": plan.schedule,
            "Weights": plan.weights,
            "Data": plan.data,
            "Output": plan.output,
            "MLflow": plan.mlflow,
            "Workers": plan.workers,
            "Memory": lambda: "not estimated" if problems else plan.memory(),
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
        with suppress(Bip3dError, DataError):  # If this fails, the `schedule` check repeats it and reports why.
            settings = with_steps(settings)
        self.settings, self.stack = settings, stack
        self.sets: Splits | None = None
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
        if not (init.grounding_dino or init.image or init.text):
            return f"{preset}, from a random start"
        from bip3d.weights import grounding_dino, pretrained  # They import timm and transformers, which take seconds.

        if init.grounding_dino is not None:
            grounding_dino.check_available(init.grounding_dino, self.settings.model)
            return f"{preset}, from {init.grounding_dino}"
        pretrained.check_available(init.image, init.text, self.settings.model)
        return f"{preset}, from {' and '.join(filter(None, (init.image, init.text)))}"

    def data(self) -> str:
        data, task, schedule = self.settings.data, self.settings.task, self.settings.train
        if data.train is None:
            return f"{data.train_rooms} + {data.val_rooms} generated rooms"
        train, val = self.sets = open_data(data, task)
        epochs = schedule.steps * schedule.batch_size / samples_per_epoch(train, data, task)
        line = f"{len(train)} scans in {len(train.classes)} classes, {epochs:.1f} epochs; {len(val)} to validate on"
        line += f"; scores will be partial ({val.partial})" if val.partial else ""
        for name, shards in (("training", train), ("validation", val)):
            line += f"; {name} data model-labelled by {shards.labelled_by}" if shards.labelled_by else ""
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
        if home is None or database.exists():  # Connecting would create a missing database.
            with connected(uri) as client:
                for phase in plan_phases(self.settings, self.settings.data, folder.url):
                    find_experiment(client, uri, phase.settings.mlflow.experiment)
        return uri

    def workers(self) -> str:
        self.stack.enter_context(ray_session())
        train, layout = self.settings.train, require_room(self.settings.train)
        if (sets := self.sets) is not None and not is_private():  # Each node has its own mounts and credentials.
            raise_problems(problems_on_nodes(lambda: [shards.scan(0).id for shards in sets]))
        passes = micro_batches(0, train.batch_size, train.micro_batch, 0, layout.room(all_nodes()))
        return (
            f"{layout} of {describe(all_nodes())}, each up to {len(passes)} × {len(passes[0])} samples a step; "
            f"ZeRO-{train.zero_stage}{' with offload' * train.offload}, precision {train.precision}"
        )

    def memory(self) -> str:
        layout = choose_layout(self.settings.train)
        settings = self.settings if self._has_checkpoint() else with_text_sizes(self.settings)
        return f"\n{'':10}".join(memory_plan(settings, layout.device, layout.least))

    def step(self) -> str:
        """Let the workers build the model as the run would, and train it on one micro-batch each."""
        from bip3d.training.ray.launch import run_job

        assert self.folder is not None
        run, data, train = self.folder, self.settings.data, self.settings.train
        if run.is_finished or train.steps in run.checkpoints.steps():
            return "none is left"
        sets = self.sets or open_data(self._trial_rooms(), self.settings.task)
        if self.sets is None:
            count_labels(sets[0], data, refuse=not self._has_checkpoint())
        layout = choose_layout(train)
        workers = layout.room(all_nodes() if is_private() else free_resources())
        if workers < layout.least:
            return "not tried, because the cluster is too busy"
        layout = replace(layout, least=workers, most=workers)
        train = replace(train, batch_size=min(workers * train.micro_batch, train.batch_size), restarts=0)
        # This is the last phase, without those before it.
        job = phase_job(Phase(replace(self.settings, train=train), run.url, self.settings.init.model), run, sets)
        run_job(
            replace(job, dry_run=True), layout, lambda event: say(event.text) if isinstance(event, Notice) else None
        )
        return f"one was taken on {layout}, and thrown away"

    def _has_checkpoint(self) -> bool:
        with suppress(Bip3dError, DataError):
            return bool(RunFolder(self.settings).checkpoints.steps())
        return False

    def _trial_rooms(self) -> DataConfig:
        """Generate a few rooms. On a cluster they go beside the run's folder, to prove that workers can read there."""
        assert self.folder is not None
        if is_private():
            place = self.stack.enter_context(tempfile.TemporaryDirectory(prefix="bip3d-"))
        else:
            self.stack.callback(storage.remove, place := f"{self.folder.url}-dry-run-{secrets.token_hex(4)}")
        return with_rooms(replace(self.settings.data, rooms=None, train_rooms=_TRIAL_ROOMS, val_rooms=1), place)


def _require_writable(url: str) -> None:
    """Write and remove a probe file, because missing rights and a full disk show only on a write."""
    require_free(url, [])
    if "://" in url:
        storage.make_folder(url)
    else:
        url = str(next(path for path in (Path(url), *Path(url).parents) if path.exists()))
    storage.write_file(probe := f"{url}/probe-{secrets.token_hex(4)}", bytes(1 << 20))
    storage.remove(probe)

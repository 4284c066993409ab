"""`--dry-run`: check all that a run needs, and print its plan. It trains nothing, and leaves no run behind."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bip3d.data.config import DataConfig
from bip3d.data.sets import open_data, samples_in_a_pass
from bip3d.errors import Bip3dError
from bip3d.fields import require
from bip3d.ray_session import is_private, ray_session
from bip3d.training.cluster import all_nodes, describe, require_room
from bip3d.training.reporting import say
from bip3d.training.run import with_steps
from bip3d.training.run_folder import RunFolder, output_of
from bip3d.training.settings import Settings
from bip3d.training.tracking import connected, tracking_uri
from bip3d.weights import grounding_dino, pretrained
from bip3d.weights.folder import describe_model
from data_shards import storage
from data_shards.errors import DataError, raise_problems


def dry_run(settings: Settings) -> None:
    """One pass names every problem."""
    with suppress(Bip3dError, DataError):  # Once, since it may open the data. The checks name what is wrong.
        settings = with_steps(settings)
    problems = []
    checks: dict[str, Callable[[Settings], str]] = {
        "Schedule": _schedule,
        "Weights": _weights,
        "Data": _data,
        "Output": _output,
        "MLflow": _mlflow,
        "Workers": _workers,
    }
    for name, check in checks.items():
        try:
            line = check(settings)
        except (Bip3dError, DataError) as error:
            problems.append(str(error))
            line = "FAILED"
        say(f"{name + ':':10}{line}")
    raise_problems(list(dict.fromkeys(problems)))
    say("Ready to train.")


def _schedule(settings: Settings) -> str:
    train, optimizer = with_steps(settings).train, settings.optimizer
    steps = ", ".join(str(round(share * train.steps)) for share in optimizer.decay_at)
    return (
        f"{train.steps} steps × {train.batch_size} = {train.steps * train.batch_size} samples of {settings.data.views} "
        f"views; rate {optimizer.lr:g} after {optimizer.warmup_steps} steps, {optimizer.decay} decay at {steps}"
    )


def _weights(settings: Settings) -> str:
    init = settings.init
    if init.model is not None:
        describe_model(init.model)
        return f"{settings.preset}, from {init.model}"
    if init.grounding_dino is not None:
        grounding_dino.check_available(init.grounding_dino, settings.model)
        return f"{settings.preset}, from {init.grounding_dino}"
    pretrained.check_available(init.image, init.text)
    return f"{settings.preset}, from {' and '.join(filter(None, (init.image, init.text))) or 'a random start'}"


def _data(settings: Settings) -> str:
    if settings.data.train is None:
        return f"{settings.data.train_rooms} + {settings.data.val_rooms} generated rooms"
    train, val = open_data(settings.data, settings.task)
    passes = (
        with_steps(settings).train.steps
        * settings.train.batch_size
        / samples_in_a_pass(train, settings.data, settings.task)
    )
    partial = f"; scores will be partial ({val.partial})" if val.partial else ""
    return (
        f"{len(train)} scans in {len(train.classes)} classes, {passes:.1f} passes; {len(val)} to validate on{partial}"
    )


def _output(settings: Settings) -> str:
    folder = RunFolder(with_steps(settings))
    if "://" in folder.url:
        storage.make_folder(folder.url)
        storage.write_file(probe := f"{folder.url}/probe", b"")
        storage.remove(probe)
    else:
        nearest = next(path for path in (Path(folder.url), *Path(folder.url).parents) if path.exists())
        require(nearest.is_dir() and os.access(nearest, os.W_OK), f"cannot create {folder.url} in {nearest}")
    state = f"goes on from step {max(folder.checkpoints.steps(), default=0)}" if folder.resumed else "new"
    return f"{folder.url} ({state}); a checkpoint every {settings.train.checkpoint_every} steps"


def _mlflow(settings: Settings) -> str:
    uri, home = tracking_uri(settings.mlflow, storage.absolute(output_of(settings)))
    if home is None:
        with connected(uri) as client:
            client.get_experiment_by_name(settings.mlflow.experiment)
    return uri


def _workers(settings: Settings) -> str:
    with ray_session():
        layout, nodes = require_room(settings.train), all_nodes()
        if settings.data.train is not None and not is_private():
            _check_nodes(settings.data)
    train = settings.train
    return (
        f"{layout} of {describe(nodes)}, each {layout.accumulation} × {layout.micro_batch} samples a step; "
        f"ZeRO-{train.zero_stage}{' with offload' * train.offload}, precision {train.precision}"
    )


def _check_nodes(data: DataConfig) -> None:
    """Every node that may get a worker must reach the data with its own mounts and credentials."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    try:
        sets = open_data(data, "detection")
    except DataError:  # That is reported already.
        return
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

"""Where the workers start from. Rank 0 reads the newest checkpoint or builds the initial model, and shares it."""

import socket
from collections.abc import Callable
from typing import Any

import torch.distributed as dist

from bip3d.errors import Bip3dError, require
from bip3d.models.architectures import build_network
from bip3d.training.checkpoints import Checkpoint
from bip3d.training.initial_model import initial_model
from bip3d.training.messages import InitialModelError, Job
from bip3d.training.run_folder import RunFolder
from bip3d.weights.folder import ModelBundle
from bip3d.weights.loading import SkipInit
from data_shards.errors import DataError, StorageError
from data_shards.io import storage


def load_start(job: Job, say: Callable[[str], None]) -> Checkpoint:
    """Every rank must call this. Only rank 0 gets the parameters and moments, which `Engine` sends to the others."""
    _require_shared(job.folder)
    shared: list[Any] = [None]
    if dist.get_rank() == 0:
        start = _newest_or_initial(job, say)
        network = start.bundle.network
        parameters = dict(network.named_parameters())
        buffers = {name: tensor for name, tensor in network.state_dict().items() if name not in parameters}
        shared = [(network.config, buffers, vars(start.bundle) | {"network": None}, start.position)]
    if dist.get_world_size() > 1:
        dist.broadcast_object_list(shared)
    if dist.get_rank() == 0:
        return start
    config, buffers, facts, position = shared[0]
    with SkipInit():
        network = build_network(config)
    network.load_state_dict(buffers, strict=False)
    return Checkpoint(ModelBundle(**facts | {"network": network}), position=position)


def _require_shared(folder: RunFolder) -> None:
    """Refuse a local folder that is not the driver's, since what a worker stored there would be lost with its node."""
    if folder.claim is not None and "://" not in folder.url:
        owner, _, name = folder.claim.url.rpartition("/")
        require(
            name in storage.listing(owner, hidden=True),
            f"the workers write to output={folder.url}, but the node {socket.gethostname()} does not share that folder "
            "with the driver. Use a URL such as s3://bucket/run, or a folder that every node mounts",
        )


def _newest_or_initial(job: Job, say: Callable[[str], None]) -> Checkpoint:
    """Return the newest undamaged checkpoint, or else the initial model, which the seed fixes."""
    checkpoints = job.folder.checkpoints
    checkpoint, problems = checkpoints.load_newest()
    for problem in problems:
        say(f"warning: falling back to an older checkpoint, because {problem}")
    if checkpoint is not None:
        say(f"Resuming from {checkpoints.folder(checkpoint.position.step)}")
        return checkpoint
    try:
        return Checkpoint(initial_model(job.settings, job.train, say))
    except StorageError:
        raise
    except (Bip3dError, DataError) as error:
        raise InitialModelError(str(error)) from error

"""Checkpoints: a model folder, Adam's moments by parameter name, and the position in the run.

DeepSpeed's own are pickles tied to one world size. These execute nothing, and fit any workers and ZeRO stage.
"""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from bip3d.errors import Bip3dError
from bip3d.fields import require
from bip3d.training.optimizer import MOMENTS
from bip3d.weights.folder import ModelBundle, load_model, save_model
from data_shards.versioned import parse_versioned

FORMAT, VERSION = "bip3d-checkpoint", 1
_POSITION, _MOMENTS = "checkpoint.json", "optimizer.safetensors"
_KEPT = 2


@dataclass
class Checkpoint:
    bundle: ModelBundle
    moments: dict[str, Tensor]  # empty at step 0
    step: int  # steps taken; with the seed and the batch size, this is the position in the data


def list_checkpoints(output: Path) -> list[Path]:
    """Return a run's finished checkpoints, oldest first."""
    return sorted((output / "checkpoints").glob("step-*"))


def save_checkpoint(checkpoint: Checkpoint, output: Path) -> None:
    """The folder gets its name only when it is whole, and only then do older ones go."""
    unfinished = output / "checkpoints" / "unfinished"
    shutil.rmtree(unfinished, ignore_errors=True)
    save_model(checkpoint.bundle, unfinished / "model")
    save_file(checkpoint.moments, unfinished / _MOMENTS)
    (unfinished / _POSITION).write_text(json.dumps({"format": FORMAT, "version": VERSION, "step": checkpoint.step}))
    unfinished.rename(unfinished.with_name(f"step-{checkpoint.step:08d}"))
    for old in list_checkpoints(output)[:-_KEPT]:
        shutil.rmtree(old)


def load_checkpoint(folder: Path) -> Checkpoint:
    require((folder / _POSITION).is_file(), f"{folder} is not a checkpoint: it has no {_POSITION}")
    step = parse_versioned((folder / _POSITION).read_bytes(), str(folder / _POSITION), FORMAT, VERSION).get("step")
    if not isinstance(step, int) or step < 1:
        raise Bip3dError(f"{folder / _POSITION} is damaged: it gives no step")
    bundle = load_model(folder / "model")
    try:
        moments = load_file(folder / _MOMENTS)
    except (OSError, SafetensorError) as error:
        raise Bip3dError(f"cannot read {folder / _MOMENTS}: {error}") from error
    for name, parameter in bundle.network.named_parameters():
        for key in (f"{name}.{moment}" for moment in MOMENTS):
            require(
                key in moments and moments[key].shape == parameter.shape, f"{folder / _MOMENTS} has no fitting {key}"
            )
    return Checkpoint(bundle, moments, step)

"""What the driver gives each worker."""

from dataclasses import dataclass

from bip3d.training.checkpoints import Checkpoint
from bip3d.training.cluster import Layout
from bip3d.training.settings import Settings
from data_shards.selection import Selection


@dataclass
class Job:
    settings: Settings
    layout: Layout
    start: Checkpoint
    scored: bool  # whether `start` has been evaluated
    train: Selection
    val: Selection
    trial: bool = False  # for a dry run: take one step, and store nothing

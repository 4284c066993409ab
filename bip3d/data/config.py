"""Data settings. The defaults are the paper's."""

from dataclasses import dataclass

from bip3d.fields import setting


@dataclass
class DataConfig:
    train: str | None = None  # shards; with neither this nor `val`, rooms are generated
    val: str | None = None
    train_rooms: int = setting(600, low=1)
    val_rooms: int = setting(60, low=1)
    views: int = setting(18, low=1)  # at most, for each training sample
    eval_views: int = setting(50, low=1)
    prompt_classes: int = setting(128, low=1)  # a training prompt is filled to this many
    heights: list[float] = setting([-0.2, 3.0], length=2)  # metres; boxes centred outside are not trained on
    shift: float = setting(0.05, low=0, high=0.5)  # the largest vertical shift of a view, in heights
    depth_grid_mask: float = setting(0.7, low=0, high=1)  # probability
    image_grid_mask: float = setting(0.0, low=0, high=1)
    loader_workers: int | None = setting(None, low=0)  # processes for each worker; None: 4 with a GPU, else none

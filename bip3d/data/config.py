"""Data settings. The defaults are the paper's."""

from dataclasses import dataclass, field

from bip3d.errors import require
from bip3d.fields import setting
from data_shards.rooms import CAMERAS


def as_list(urls: str | list[str] | None) -> list[str]:
    return [urls] if isinstance(urls, str) else urls or []


@dataclass
class WorldConfig:
    """World augmentation, which the paper does without."""

    flip: float = setting(0.0, low=0, high=1)  # the probability of mirroring x; never for a sample with descriptions
    turn: float = setting(0.0, low=0, high=180)  # the largest turn about z, in degrees
    scale: float = setting(0.0, low=0, high=0.5)  # the largest change of size, as a share


@dataclass
class DataConfig:
    train: str | list[str] | None = None  # sets of shards; without this and `val`, rooms are generated
    val: str | list[str] | None = None
    weights: list[float] | None = setting(None, low=0)  # one for each training set; None mixes by size
    sources: list[str] | None = None  # train only on these, such as [scannet, 3rscan]
    val_sources: list[str] | None = None
    cache: str | None = None  # a folder on each machine, for frames that were fetched
    cache_gb: float = setting(50.0, low=0.001)
    prefetch: int = setting(4, low=1, high=64)  # samples that each loader process fetches in advance
    rooms: str | None = None  # a folder for generated rooms that runs share; None: the run's own
    room_cameras: list[str] = setting(list(CAMERAS), choices=tuple(CAMERAS))  # the cameras of the training rooms
    train_rooms: int = setting(600, low=1)
    val_rooms: int = setting(60, low=1)
    views: int = setting(18, low=1)  # the most views in a training sample
    eval_views: int = setting(50, low=1)
    prompts: int = setting(1, low=1, high=64)  # prompts in each training sample; more than 1 needs late fusion
    prompt_classes: int = setting(128, low=1)  # a training prompt is filled up to this many class names
    descriptions: str = "vg"  # grounding: the set to train on, such as vg, mini_vg or vg_all
    val_descriptions: str = "vg"
    val_subset: int | None = setting(10000, low=1)  # descriptions that are asked before the last step; None: all
    prompt_descriptions: list[int] = setting([1, 10], low=1, high=100, length=2)  # the fewest and most in a prompt
    detection_share: float = setting(0.0, low=0, high=0.99)  # the share of a grounding run's samples that are detection
    heights: list[float] = setting([-0.2, 3.0], length=2)  # metres; boxes centred outside are not trained on
    ignore_below: float = setting(0.2, low=0, high=1)  # model-labelled boxes with lower scores are ignore regions
    check_labels: bool = True  # refuse to start if many boxes cannot be right, or lie outside `heights`
    shift: float = setting(0.05, low=0, high=0.5)  # the largest vertical shift of a view, as a share of its height
    depth_grid_mask: float = setting(0.7, low=0, high=1)  # the probability of blanking a grid in the depth input
    image_grid_mask: float = setting(0.0, low=0, high=1)
    world: WorldConfig = field(default_factory=WorldConfig)
    loader_workers: int | None = setting(None, low=0)  # processes for each worker; None: 4 with a GPU, else none

    def check(self) -> None:
        require(
            (self.train is None) == (self.val is None), "set both data.train and data.val, or neither to generate rooms"
        )
        for name in ("train", "val", "sources", "val_sources", "cache", "rooms", "room_cameras"):
            value = getattr(self, name)
            require(value is None or (bool(value) and all(value)), f"data.{name} cannot be empty")
        if self.weights is not None:
            sets = len(as_list(self.train))
            require(len(self.weights) == sets, f"data.weights needs one number for each of data.train's {sets} sets")
            require(any(self.weights), "data.weights cannot all be 0")
        fewest, most = self.prompt_descriptions
        require(fewest <= most, f"data.prompt_descriptions is [fewest, most], unlike {self.prompt_descriptions}")
        require(self.heights[0] < self.heights[1], f"data.heights must rise, unlike {self.heights}")

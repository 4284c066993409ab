"""The presets: named sets of default settings, one for each model size."""

from collections.abc import Callable
from dataclasses import replace

from bip3d.config.schema import InitConfig, OptimizerConfig, Settings
from bip3d.data.config import DataConfig, WorldConfig
from bip3d.data.transforms import CameraConfig
from bip3d.demo import presets as demo
from bip3d.losses.config import LossConfig
from bip3d.models import config as sizes
from bip3d.models.config import ModelConfig


def _swin_tiny(task: str = "detection") -> Settings:
    """The schema's defaults are this preset."""
    return Settings()


def _swin_base(task: str = "detection") -> Settings:
    return Settings(
        preset="swin_base",
        model=ModelConfig(image=sizes.swin_base()),
        init=InitConfig(image="swin_base_patch4_window12_384.ms_in22k_ft_in1k"),
    )


def _brt(task: str = "detection") -> Settings:
    return Settings(
        preset="brt",
        data=DataConfig(views=8, eval_views=16, depth_grid_mask=0, world=WorldConfig(flip=0.5, turn=30, scale=0.15)),
        camera=CameraConfig(width=384, height=384, focal=None, interpolation="linear"),
        model=ModelConfig(architecture="brt", brt=sizes.BridgedConfig(stretch=True)),
        init=InitConfig(image="vit_small_patch16_224.augreg_in21k_ft_in1k", text=None),
        loss=LossConfig(vote_weight=4, denoising=0),
        optimizer=OptimizerConfig(lr=5e-4, image_lr_scale=0.2),
    )


PRESETS: dict[str, Callable[..., Settings]] = {  # Each takes the task, on which its defaults may depend.
    "small": demo.small,
    "small_seeded": demo.small_seeded,
    "student": demo.student,
    "swin_tiny": _swin_tiny,
    "swin_base": _swin_base,
    "brt_small": demo.brt_small,
    "brt": _brt,
}


def default_preset(use_depth: bool) -> str:
    """An RGB model keeps the anchors, because query proposals from predicted depth score no better."""
    return "small_seeded" if use_depth else "small"


def preset_settings(name: str, task: str) -> Settings:
    return replace(PRESETS[name](task), task=task)

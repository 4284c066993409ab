"""The presets: named sets of default settings, one for each model size."""

from dataclasses import replace

from bip3d.config.schema import InitConfig, OptimizerConfig, Settings, TrainConfig
from bip3d.data.config import DataConfig, WorldConfig
from bip3d.data.transforms import CameraConfig
from bip3d.losses.config import LossConfig
from bip3d.models import config as sizes
from bip3d.models.config import ModelConfig


def _swin_base() -> Settings:
    return Settings(
        preset="swin_base",
        model=ModelConfig(image=sizes.swin_base()),
        init=InitConfig(image="swin_base_patch4_window12_384.ms_in22k_ft_in1k"),
    )


def _small() -> Settings:
    return Settings(
        preset="small",
        data=DataConfig(views=4, eval_views=6, depth_grid_mask=0),
        camera=CameraConfig(width=128, height=128, focal=None, interpolation="linear"),
        model=sizes.small(),
        init=InitConfig(image=None, text=None, quick_start=True),
        loss=LossConfig(class_weight=3, class_cost=0.5, class_cost_growth=40, depth_weight=10, denoising=24),
        optimizer=OptimizerConfig(
            lr=1.5e-3,
            image_lr_scale=1,
            text_lr_scale=0.5,
            betas=[0.9, 0.98],
            warmup_steps=100,
            decay="linear",
            decay_at=[0.4],
        ),
        train=TrainConfig(
            steps=2700, batch_size=4, micro_batch=4, max_cpu_workers=4, checkpoint_every=900, evaluate_every=900
        ),
    )


def _small_seeded() -> Settings:
    """All else is `small`'s, so that the two compare; it too trains on 48 queries."""
    settings = replace(_small(), preset="small_seeded")
    settings.model.seeds, settings.model.spatial.depth_prior = sizes.SeedConfig(count=48, spacing=0.25), True
    settings.loss.vote_weight = 3
    return settings


def _brt() -> Settings:
    return Settings(
        preset="brt",
        data=DataConfig(views=8, eval_views=16, depth_grid_mask=0, world=WorldConfig(flip=0.5, turn=30, scale=0.15)),
        camera=CameraConfig(width=384, height=384, focal=None, interpolation="linear"),
        model=ModelConfig(architecture="brt"),
        init=InitConfig(image="vit_small_patch16_224.augreg_in21k_ft_in1k", text=None),
        loss=LossConfig(vote_weight=4, denoising=0),
        optimizer=OptimizerConfig(lr=5e-4, image_lr_scale=0.2),
    )


def _brt_small() -> Settings:
    """The views, the batches and the schedule are `small`'s, so that the two compare."""
    small = _small()
    return replace(
        small,
        preset="brt_small",
        data=replace(small.data, world=WorldConfig(flip=0.5, turn=180, scale=0.1)),
        model=ModelConfig(architecture="brt", brt=sizes.small_bridged()),
        init=InitConfig(image=None, text=None),
        loss=LossConfig(class_weight=3, class_cost=2, vote_weight=3, denoising=0),
        optimizer=replace(small.optimizer, lr=3e-3),
    )


PRESETS = {
    "small": _small,
    "small_seeded": _small_seeded,
    "swin_tiny": Settings,
    "swin_base": _swin_base,
    "brt_small": _brt_small,
    "brt": _brt,
}


DEFAULT_PRESET = "small_seeded"


def preset_settings(name: str, task: str) -> Settings:
    settings = replace(PRESETS[name](), task=task)
    if name in ("small", "small_seeded") and task == "grounding":
        settings.init.detect_first, settings.model.decoder.relations = 0.4, True
        settings.data = replace(settings.data, train_rooms=2400)
        settings.loss = replace(settings.loss, class_cost=2, class_cost_growth=1, denoising=0)
        steps = 2000 if settings.model.seeds.count else 6000
        settings.train = replace(settings.train, steps=steps, checkpoint_every=1000, evaluate_every=2000)
    return settings

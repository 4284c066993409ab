"""The small presets, whose settings were tuned on generated rooms to train in minutes on a CPU."""

from dataclasses import replace

from bip3d.config.schema import InitConfig, OptimizerConfig, Settings, TrainConfig
from bip3d.data.config import DataConfig, WorldConfig
from bip3d.data.transforms import CameraConfig
from bip3d.losses.config import LossConfig
from bip3d.models import config as sizes
from bip3d.models.config import ModelConfig


def small(task: str = "detection") -> Settings:
    settings = Settings(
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
    return _for_grounding(settings, steps=6000) if task == "grounding" else settings


def small_seeded(task: str = "detection") -> Settings:
    """`small` with query proposals in place of anchors. Both train on 48 queries, so their scores are comparable."""
    settings = replace(small(), preset="small_seeded")
    settings.model.seeds, settings.model.spatial.depth_prior = sizes.SeedConfig(count=48, spacing=0.25), True
    settings.loss.vote_weight = 3
    return _for_grounding(settings, steps=2000) if task == "grounding" else settings


def student(task: str = "detection") -> Settings:
    """`small_seeded` on a frozen DINOv2, to learn real furniture from a few dozen captures. See docs/student.md."""
    settings = replace(small_seeded(), preset="student")
    settings.model.backbone, settings.init.image = "dinov2", "facebook/dinov2-small"
    settings.model.dinov2.layers = 9  # of 12, which saves a quarter of the time of a prediction
    settings.train = replace(settings.train, steps=900, checkpoint_every=300, evaluate_every=300)
    settings.optimizer.warmup_steps = 50
    settings.camera = replace(settings.camera, width=256, height=192)
    # Views are not shifted, so that they repeat exactly and DINOv2's features of them can be remembered.
    settings.data = replace(settings.data, eval_views=16, shift=0, world=WorldConfig(flip=0.5, turn=180))
    return _for_grounding(settings, steps=2000) if task == "grounding" else settings


def brt_small(task: str = "detection") -> Settings:
    """BrT with the views, the batches and the schedule of `small`, so that their scores are comparable."""
    base = small()
    return replace(
        base,
        preset="brt_small",
        data=replace(base.data, world=WorldConfig(flip=0.5, turn=180, scale=0.1)),
        model=ModelConfig(architecture="brt", brt=replace(sizes.small_bridged(), stretch=True)),
        init=InitConfig(image=None, text=None),
        loss=LossConfig(class_weight=3, class_cost=2, vote_weight=3, denoising=0),
        optimizer=replace(base.optimizer, lr=3e-3),
    )


def _for_grounding(settings: Settings, steps: int) -> Settings:
    """Grounding starts from a detector of its own, and needs more rooms and the relation head."""
    settings.init.detect_first, settings.model.decoder.relations = 0.4, True
    settings.data = replace(settings.data, train_rooms=2400)
    settings.loss = replace(settings.loss, class_cost=2, class_cost_growth=1, denoising=0)
    settings.train = replace(settings.train, steps=steps, checkpoint_every=1000, evaluate_every=2000)
    return settings

"""Every setting of a run; docs/settings.md describes them. The defaults are the paper's Swin-T recipe."""

from dataclasses import dataclass, field

from bip3d.data.config import DataConfig
from bip3d.data.transforms import CameraConfig
from bip3d.errors import require
from bip3d.fields import check_fields, setting
from bip3d.losses.config import LossConfig
from bip3d.models.config import TASKS, ModelConfig


@dataclass
class InitConfig:
    """Where the starting weights come from. A part with no source starts from random weights."""

    model: str | None = None  # a model to fine-tune, with its anchors and camera; it overrides the settings below
    detect_first: float = setting(0.0, low=0)  # grounding: first train a detector for this share of train.steps
    grounding_dino: str | None = None  # a Hugging Face model, or its folder; it overrides `image` and `text`
    image: str | None = "swin_tiny_patch4_window7_224.ms_in1k"  # a timm model; for DINOv2, a Hugging Face one
    text: str | None = "google-bert/bert-base-uncased"  # a Hugging Face model, or its folder
    quick_start: bool = False  # see bip3d/demo/quick_start.py


@dataclass
class OptimizerConfig:
    lr: float = setting(2e-4, low=0)
    image_lr_scale: float = setting(0.1, low=0)  # multiplies the rate of Swin, or of BrT's ViT
    text_lr_scale: float = setting(0.05, low=0)  # multiplies the rate of BERT
    betas: list[float] = setting([0.9, 0.999], low=0, high=0.99999, length=2)
    weight_decay: float = setting(5e-4, low=0)
    clip_norm: float = setting(10.0, low=0)  # the largest gradient norm; 0 turns clipping off
    orthogonal: float = setting(0.0, low=0)  # see bip3d/training/worker/orthogonal.py; 0 turns it off
    average: float = setting(0.0, low=0, high=0.999999)  # the decay of the weights' moving average; 0 turns it off
    warmup_steps: int = setting(500, low=0)
    decay: str = setting("steps", choices=("steps", "linear"))
    decay_at: list[float] = setting([8 / 12, 11 / 12], low=0, high=1)  # when the rate falls, as shares of the run


@dataclass
class TrainConfig:
    steps: int = setting(93000, low=1)
    samples: int | None = setting(None, low=1)  # the length in samples, which then sets `steps`
    epochs: float | None = setting(None, low=0.0001)  # the length in epochs of regions, or of descriptions
    batch_size: int = setting(8, low=1)  # samples in a step, over all workers
    micro_batch: int = setting(1, low=1)  # the most samples in one forward pass of a worker
    workers: int | None = setting(None, low=1)  # exactly this many; None: as many as fit between the next two
    min_workers: int | None = setting(None, low=1)  # None: 1
    max_workers: int | None = setting(None, low=1)  # None: as many as the cluster has GPUs when the run starts
    resize_seconds: float = setting(60.0, low=1)  # how often to look for room for more workers
    max_cpu_workers: int = setting(1, low=1)  # the most workers without GPUs; each holds a whole model
    max_cores: int = setting(16, low=1)  # for each CPU worker
    device: str = setting("auto", choices=("auto", "cpu", "cuda"))
    precision: str = setting("auto", choices=("auto", "float32", "bfloat16", "float16"))  # auto: see `pick_dtype`
    zero_stage: int = setting(1, choices=(0, 1, 2, 3))
    offload: bool = False  # keep and update the optimiser's state in CPU memory
    activation_checkpointing: bool = False
    compile: bool = False  # torch.compile the layers that see every image token; meant for GPUs
    graphs: bool = True  # on a GPU, replay the network's passes as CUDA graphs; see bip3d/models/graphs.py
    checkpoint_every: int = setting(2000, low=1)
    evaluate_every: int = setting(10000, low=1)
    log_every: int = setting(20, low=1)
    resume: bool = False  # continue the run in `output`, if there is one
    restarts: int = setting(3, low=0)  # the most restarts in a row with no new checkpoint between them
    wait_minutes: float = setting(30.0, low=0)  # how long to wait for a cluster to have room
    timeout_seconds: float = setting(120.0, low=5)  # a worker that does not answer for this long counts as frozen


@dataclass
class TrackingConfig:
    uri: str | None = None  # None: MLFLOW_TRACKING_URI, or else an SQLite file beside the run's folder
    experiment: str = "bip3d"
    parent: str | None = None  # the id of the run to nest this one under
    variant: str | None = None  # the name of its row in `bip3d compare`


@dataclass
class Settings:
    preset: str = "swin_tiny"
    task: str = setting("detection", choices=TASKS)
    output: str | None = None  # None: a new folder under BIP3D_RUNS, or else runs/
    seed: int = setting(0, low=0, high=2**32 - 1)
    data: DataConfig = field(default_factory=DataConfig)
    camera: CameraConfig = field(default_factory=CameraConfig)
    model: ModelConfig = field(default_factory=ModelConfig)
    init: InitConfig = field(default_factory=InitConfig)
    loss: LossConfig = field(default_factory=LossConfig)
    optimizer: OptimizerConfig = field(default_factory=OptimizerConfig)
    train: TrainConfig = field(default_factory=TrainConfig)
    mlflow: TrackingConfig = field(default_factory=TrackingConfig)

    @property
    def scored_descriptions(self) -> str | None:
        """The set of descriptions that validation asks, or None for detection."""
        return self.data.val_descriptions if self.task == "grounding" else None

    def check(self) -> None:
        check_fields(self)
        self.model.check()
        self.camera.check()
        self.data.check()
        train = self.train
        require(self.output != "", "output cannot be empty")
        require(self.init.model != "", "init.model cannot be empty")
        require(train.epochs is None or self.data.train is not None, "with generated rooms, give train.steps")
        require(
            self.task == "grounding" or not (self.data.detection_share or self.init.detect_first),
            "data.detection_share and init.detect_first need task=grounding",
        )
        require(self.output is not None or not train.resume, "train.resume needs output, the folder of the run")
        require(
            not self.optimizer.orthogonal or (train.zero_stage < 3 and not train.offload),
            "optimizer.orthogonal needs whole weights: a train.zero_stage of 0 to 2, without train.offload",
        )
        require(train.zero_stage > 0 or not train.offload, "train.offload needs a train.zero_stage of 1 to 3")
        require(train.zero_stage < 3 or not train.compile, "train.compile needs a train.zero_stage of 0 to 2")
        require(train.zero_stage > 0 or train.precision != "float16", "float16 needs a train.zero_stage of 1 to 3")
        least, most = train.min_workers, train.max_workers
        require(not train.workers or not (least or most), "give train.workers, or train.min_workers and max_workers")
        require(not most or (least or 1) <= most, f"train.min_workers is {least}, above train.max_workers, {most}")
        require(self.data.prompts == 1 or self.model.fusion == "late", "data.prompts above 1 needs model.fusion=late")
        if self.model.image.backbone is not None:
            require(self.init.grounding_dino is None, "model.image.backbone needs init.grounding_dino=null")
        elif self.model.backbone == "dinov2" and self.init.model is None:
            require(
                self.init.image is not None and self.init.grounding_dino is None,
                "model.backbone=dinov2 is frozen, so it needs weights in init.image, and init.grounding_dino=null",
            )
        if self.model.architecture == "brt":
            self._check_brt()

    def _check_brt(self) -> None:
        """BrT has no text encoder and no denoising, and its points come from depth."""
        needs = {
            "task=detection": self.task == "detection",
            "model.use_depth=true": self.model.use_depth,
            "model.backbone=swin": self.model.backbone == "swin",
            "model.image.backbone=null": self.model.image.backbone is None,
            "model.fusion=early": self.model.fusion == "early",
            "model.seeds.count=0": self.model.seeds.count == 0,
            "loss.denoising=0": self.loss.denoising == 0,
            "init.text=null": self.init.text is None,
            "init.grounding_dino=null": self.init.grounding_dino is None,
            "init.quick_start=false": not self.init.quick_start,
        }
        lacking = " ".join(word for word, met in needs.items() if not met)
        require(not lacking, f"model.architecture=brt needs {lacking}, as in the presets brt and brt_small")

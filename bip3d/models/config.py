"""The network's sizes. The defaults are the released Swin-T model's."""

from dataclasses import dataclass, field

from bip3d.errors import require
from bip3d.fields import setting

TASKS = ("detection", "grounding")
STRIDES = (8, 16, 32, 64)  # pixels per cell of each pyramid level
PADDING = -1  # the segment of a padding token, and the group of a padding query
DEPTH_STEP = 4  # depth histograms read every fourth pixel of every fourth row
PATCH = 16  # pixels across a ViT's patch
NORM_GROUP = 8  # channels in each group of a neck's GroupNorm


@dataclass
class ImageEncoderConfig:
    width: int = setting(96, low=1)
    depths: list[int] = setting([2, 2, 6, 2], low=1, length=4)
    heads: list[int] = setting([3, 6, 12, 24], low=1, length=4)
    window: int = setting(7, low=2)
    drop_path: float = setting(0.2, low=0, high=0.9)
    backbone: str | None = None  # a timm model's name; it replaces `model.backbone` and the sizes above
    frozen: bool = False  # do not train that timm model


@dataclass
class Dinov2Config:
    """The sizes of the frozen DINOv2 backbone. The defaults are those of facebook/dinov2-small."""

    width: int = setting(384, low=1)
    layers: int = setting(12, low=1)  # With fewer than the pretrained model has, its first ones are taken.
    heads: int = setting(6, low=1)


@dataclass
class DepthEncoderConfig:
    width: int = setting(4, low=1)  # of the stem and the first stage; each later stage doubles it
    blocks: list[int] = setting([3, 4, 6, 3], low=1, length=4)


@dataclass
class TextEncoderConfig:
    vocabulary: int = setting(30522, low=1)  # set from the tokenizer when training starts
    width: int = setting(768, low=1)
    layers: int = setting(12, low=1)
    heads: int = setting(12, low=1)
    ffn_width: int = setting(3072, low=1)
    positions: int = setting(512, low=2)  # tokens in the longest phrase; a prompt may be longer
    dropout: float = setting(0.1, low=0, high=0.9)


@dataclass
class EnhancerConfig:
    layers: int = setting(6, low=1)
    text_heads: int = setting(4, low=1)  # of fusion and of text self-attention
    text_width: int = setting(1024, low=1)  # the inner width of the fusion's attention and of the text FFN
    points: int = setting(4, low=1)  # samples of deformable attention, for each head and level
    fusion_dropout: float = setting(0.1, low=0, high=0.9)
    deformable_dropout: float = setting(0.0, low=0, high=0.9)


@dataclass
class SpatialConfig:
    width: int = setting(32, low=NORM_GROUP)  # of depth tokens and of the position embedding
    position_embedding: bool = True  # If false, image tokens get no embedding of their 3D position.
    depth_prior: bool = False  # add the measured depth's log-histogram to the depth logits
    ffn_width: int = setting(1024, low=1)
    bins: int = setting(64, low=2)
    near: float = setting(0.25, low=0.001)  # metres, the first bin
    far: float = setting(10.0, low=0.001)  # metres, the last bin


@dataclass
class DecoderConfig:
    layers: int = setting(6, low=1)
    heads: int = setting(8, low=1)  # of self-attention and of attention to the text
    anchors: int = setting(50, low=1)  # queries for each view
    anchor_angles: bool = True  # If false, anchors have no rotation, and are clustered by position and size alone.
    learned_points: int = setting(9, low=1)  # key points of each box, beside its seven fixed ones
    depth_weighted: bool = True  # weight each image sample by its probability of lying at the key point's depth
    relations: bool = False  # add the relation head, for descriptions such as "nearest to"
    rerank: bool = False  # The relation head compares each candidate with the others, and not with a threshold.
    suppression: bool = False  # learn to lower the score of a query that a better one overlaps
    labels: int = setting(284, low=1)  # rows of the denoising class embedding; set from the data when training starts


@dataclass
class SeedConfig:
    """Query proposals, which start queries from observed surfaces; see bip3d/models/bip3d/proposals.py."""

    count: int = setting(0, low=0, high=2048)  # the most proposals for a scan; 0 uses anchors instead
    spacing: float = setting(0.1, low=0.01)  # metres, the least distance between two proposals
    features: bool = True  # start each query from the image token at its point
    prefer_objects: bool = True  # If true, points vote for their object's centre, and confident votes come first.


@dataclass
class BridgedConfig:
    """The BrT-style network. The defaults are ViT-S's on the image side, and our own on the point side."""

    width: int = setting(384, low=2)
    layers: int = setting(12, low=1)
    heads: int = setting(6, low=1)
    mlp_ratio: int = setting(4, low=1)
    image_points: int = setting(20_000, low=3)  # points drawn from a single view
    scan_points: int = setting(50_000, low=3)  # points drawn from several views
    centres: list[int] = setting([2048, 1024, 512, 256], low=3)  # points of each level; the second gives the tokens
    radius: float = setting(0.2, low=0.001)  # metres, the first level's neighbourhood; each later one doubles it
    neighbours: int = setting(32, low=1)
    point_width: int = setting(256, low=2)
    proposals: int = setting(256, low=1)  # K; there are 2K queries
    proposal_radius: float = setting(0.3, low=0)  # metres; votes nearer than this make one proposal
    conditional_queries: bool = True  # If false, 2D queries ignore the proposals, and are matched separately.
    stretch: bool = False  # predict a footprint as a stretch, and not as two edges and an angle
    point_to_patch: bool = True  # add to each point token the image patches that it falls in

    def check(self) -> None:
        sizes = [min(self.image_points, self.scan_points), *self.centres]
        require(len(self.centres) >= 2, "model.brt.centres needs at least two levels")
        require(
            sizes == sorted(sizes, reverse=True),
            "model.brt.centres must fall from level to level, and start at or below the number of points drawn",
        )
        require(self.neighbours <= min(self.centres), "model.brt.neighbours must not exceed any of model.brt.centres")
        require(
            self.proposals <= self.centres[1], "model.brt.proposals must not exceed the second of model.brt.centres"
        )


@dataclass
class ModelConfig:
    architecture: str = setting("bip3d", choices=("bip3d", "brt"))  # brt's sizes are in `brt`; the others are BIP3D's
    use_depth: bool = True
    fusion: str = setting("early", choices=("early", "late"))  # late: the text enters only in the decoder
    width: int = setting(256, low=NORM_GROUP)
    heads: int = setting(8, low=1)  # of deformable attention, and the aggregation's groups
    ffn_width: int = setting(2048, low=1)
    backbone: str = setting("swin", choices=("swin", "dinov2"))  # of the images; Swin's sizes are in `image`
    image: ImageEncoderConfig = field(default_factory=ImageEncoderConfig)
    dinov2: Dinov2Config = field(default_factory=Dinov2Config)
    depth: DepthEncoderConfig = field(default_factory=DepthEncoderConfig)
    text: TextEncoderConfig = field(default_factory=TextEncoderConfig)
    enhancer: EnhancerConfig = field(default_factory=EnhancerConfig)
    spatial: SpatialConfig = field(default_factory=SpatialConfig)
    decoder: DecoderConfig = field(default_factory=DecoderConfig)
    seeds: SeedConfig = field(default_factory=SeedConfig)
    brt: BridgedConfig = field(default_factory=BridgedConfig)

    def check(self) -> None:
        """Check the rules that involve several fields."""
        multiples = [
            ("width", self.width, NORM_GROUP),
            ("width", self.width, self.heads),
            ("width", self.width, self.decoder.heads),
            ("width", self.width, self.enhancer.text_heads),
            ("enhancer.text_width", self.enhancer.text_width, self.enhancer.text_heads),
            ("text.width", self.text.width, self.text.heads),
            ("dinov2.width", self.dinov2.width, self.dinov2.heads),
            ("spatial.width", self.spatial.width, NORM_GROUP),
            ("brt.width", self.brt.width, self.brt.heads),
        ]
        for stage, heads in enumerate(self.image.heads):
            multiples.append((f"image.width × {2**stage}", self.image.width << stage, heads))
        for key, value, divisor in multiples:
            require(value % divisor == 0, f"model.{key} is {value}, which {divisor} heads or groups do not divide")
        require(self.spatial.near < self.spatial.far, "model.spatial.near must be below model.spatial.far")
        require(
            self.image.backbone is not None or not self.image.frozen, "model.image.frozen needs model.image.backbone"
        )
        self.brt.check()


def swin_base() -> ImageEncoderConfig:
    return ImageEncoderConfig(width=128, depths=[2, 2, 18, 2], heads=[4, 8, 16, 32], window=12)


def small_bridged() -> BridgedConfig:
    """Return a BrT that is as wide and as deep as the decoder of `small`, so that the two can be compared."""
    return BridgedConfig(
        width=64,
        layers=3,
        heads=2,
        mlp_ratio=2,
        image_points=4096,
        scan_points=8192,
        centres=[1024, 512, 128, 32],
        radius=0.25,
        neighbours=16,
        point_width=64,
        proposals=32,
    )


def small() -> ModelConfig:
    """The same network, small enough to learn from nothing in minutes on a CPU. It has no dropout."""
    return ModelConfig(
        width=64,
        heads=8,
        ffn_width=128,
        image=ImageEncoderConfig(width=16, depths=[1, 1, 1, 1], heads=[1, 1, 2, 4], window=4, drop_path=0),
        depth=DepthEncoderConfig(width=8, blocks=[1, 1, 1, 1]),
        text=TextEncoderConfig(width=64, layers=1, heads=2, ffn_width=64, dropout=0),
        enhancer=EnhancerConfig(layers=1, text_heads=2, text_width=64, points=1, fusion_dropout=0),
        spatial=SpatialConfig(width=32, ffn_width=128, bins=24, far=7.0),
        decoder=DecoderConfig(layers=3, heads=2, anchors=12, anchor_angles=False, learned_points=3),
    )

"""Estimates a worker's peak memory from the settings alone, and finds the settings that fit a smaller GPU.

The activations are counted from the tensors that each layer keeps for the backward pass, in units of its input's size.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from bip3d.config.schema import Settings
from bip3d.data.transforms import CameraConfig
from bip3d.inference.devices import pick_dtype
from bip3d.models.architectures import build_network
from bip3d.models.config import PATCH, STRIDES
from bip3d.models.layers.cpu import views_in_chunk

_CARDS = (16, 24, 80)  # GB
_USABLE = 0.9  # of a card; the rest is for CUDA's own context, NCCL's buffers and the estimate's error
_PROCESS = 1.15e9  # bytes of Python, PyTorch, Ray and DeepSpeed in a CPU worker
_FRAGMENTATION = {"cpu": 1.5, "cuda": 1.15}  # what the allocator holds for each byte of activations
_OWN_VOCABULARY = 1000  # tokens, roughly, of a vocabulary that is made from the data
_CLASS_TOKENS, _DESCRIPTION_TOKENS = 2.5, 20  # in a phrase, with its separator


def memory_plan(settings: Settings, device: str, workers: int) -> list[str]:
    """Return the lines of a dry run: the estimate on `device`, and what each size of GPU needs."""
    here, on_gpu = (Estimate.of(settings, kind, workers) for kind in (device, "cuda"))
    lines = [f"about {here.peak(settings) / 1e9:.1f} GB for each {device} worker"]
    advice = {card: on_gpu.advice(settings, card * 1e9) for card in _CARDS}
    for text in dict.fromkeys(advice.values()):
        lines.append(f"on a GPU of {' or '.join(str(card) for card in _CARDS if advice[card] == text)} GB: {text}")
    return lines


@dataclass
class Estimate:
    """What stays the same while the settings that save memory are varied."""

    device: str
    workers: int
    weights: int  # that are trained
    frozen: int  # bytes of buffers, which hold a frozen backbone
    size: int  # bytes of one activation
    trunk: int  # elements that a backbone from timm keeps of one view for the backward pass

    @classmethod
    def of(cls, settings: Settings, device: str, workers: int) -> "Estimate":
        """A GPU is taken to have bfloat16. A CPU is taken to be like this machine's."""
        init, model, precision = settings.init, settings.model, settings.train.precision
        if not (init.model or init.text or init.grounding_dino):
            model = replace(model, text=replace(model.text, vocabulary=_OWN_VOCABULARY))
        with torch.device("meta"):
            network = build_network(model)
        on_gpu = device == "cuda" and precision == "auto"
        size = 2 if on_gpu else pick_dtype(precision, torch.device(device), network).itemsize
        weights = sum(parameter.numel() for parameter in network.parameters())
        trunk = _kept_elements(network.get_submodule("image_encoder"), settings.camera) if model.image.backbone else 0
        return cls(device, workers, weights, sum(buffer.nbytes for buffer in network.buffers()), size, trunk)

    def peak(self, settings: Settings) -> float:
        """Return the bytes that a GPU's allocator reserves, or a CPU worker's resident size."""
        train, on_gpu, whole = settings.train, self.device == "cuda", 4 * self.weights
        shard = whole / self.workers if train.zero_stage else whole
        copies = 3 if settings.optimizer.average else 2  # An average is kept beside the moments.
        moments = 0 if train.offload and on_gpu else copies * shard
        # ZeRO-3 keeps a shard twice, and a CPU worker's plain copy of the network is in the same memory.
        weights = whole if train.zero_stage < 3 else 2 * shard + whole * (not on_gpu)
        gradients = whole if train.zero_stage < 3 else 2 * shard
        activations = _FRAGMENTATION[self.device] * self._activations(settings)
        if on_gpu:  # A CUDA graph keeps its own buffer of gradients, and autocast a copy of the weights.
            gradients += whole * (train.graphs and train.zero_stage < 3) + whole / 2 * (self.size == 2)
            validation = _FRAGMENTATION[self.device] * self._validation(settings) + whole * (train.zero_stage == 3)
            return self.frozen + weights + moments + max(gradients + activations, validation)
        # The first worker also keeps room for a checkpoint's copy of the weights and both moments.
        return _PROCESS + self.frozen + weights + moments + gradients + activations + (1 + copies) * whole

    def advice(self, settings: Settings, capacity: float) -> str:
        """Name the cheapest changes with which the run fits `capacity` bytes."""
        changes: dict[str, str] = {}
        for key, value, trial in self._savings(settings):
            changes |= {key: value} if key else {}
            if (peak := self.peak(trial)) <= _USABLE * capacity:
                words = " ".join(f"{key}={value}" for key, value in changes.items())
                return f"{f'set {words}' if words else 'it fits as it is'}, and takes about {peak / 1e9:.1f} GB"
        return "the model is too large; choose a smaller preset or camera"

    def _savings(self, settings: Settings) -> Iterator[tuple[str, str, Settings]]:
        """Yield one more change at a time. Only the last kind, fewer views, changes what is learned."""
        yield "", "", settings
        train = settings.train
        steps = [("micro_batch", count) for count in range(self._samples(settings) - 1, 0, -1)]
        steps += [("activation_checkpointing", True), ("zero_stage", max(train.zero_stage, 1)), ("offload", True)]
        for name, value in steps:
            if getattr(train, name) != value:
                train = replace(train, **{name: value})  # type: ignore[arg-type]
                yield f"train.{name}", str(value).lower(), replace(settings, train=train)
        for views in range(settings.data.views - 1, 0, -1):
            yield "data.views", str(views), replace(settings, train=train, data=replace(settings.data, views=views))

    def _samples(self, settings: Settings) -> int:
        """Return how many samples a worker has in one pass."""
        return min(settings.train.micro_batch, -(-settings.train.batch_size // self.workers))

    def _activations(self, settings: Settings) -> float:
        samples, pixels = self._samples(settings), settings.camera.width * settings.camera.height
        views = samples * settings.data.views
        inputs = views * pixels * (3 + 4)  # 8-bit colour and float32 depth
        if settings.model.architecture == "brt":
            return inputs + samples * self._bridged(settings, pixels)
        return inputs + self._images(settings, views, pixels) + samples * self._prompts(settings)

    def _validation(self, settings: Settings) -> float:
        """Return the bytes that the widest layer takes without gradients, for all of a scan's views at once."""
        model, pixels = settings.model, settings.camera.width * settings.camera.height
        if model.architecture == "brt":
            return settings.data.eval_views * pixels / PATCH**2 * 4 * (6 + 2 * model.brt.mlp_ratio) * model.brt.width
        token = max(model.ffn_width + 6 * model.width, 40 * model.image.width)  # on the finest level
        return settings.data.eval_views * pixels * (20 + self.size * token / STRIDES[0] ** 2)

    def _images(self, settings: Settings, views: int, pixels: int) -> float:
        """Return the bytes of BIP3D's layers on image tokens, which grow with the views."""
        model, on_gpu, size = settings.model, self.device == "cuda", self.size
        tokens = sum(pixels // stride**2 for stride in STRIDES)
        pyramid, hidden = size * tokens * model.width, size * tokens * model.ffn_width
        stages = [size * (pixels // 16) * model.image.width / 2**stage for stage in range(4)]
        blocks = [x for x, depth in zip(stages, model.image.depths, strict=True) for _ in range(depth)]
        if model.image.backbone:  # With activation checkpointing, its largest stage holds about half.
            stages, blocks = [size * self.trunk / (8 if settings.train.activation_checkpointing else 4)], [0]
        elif model.backbone != "swin":
            stages, blocks = [size * pixels / STRIDES[1] ** 2 * model.dinov2.width], [0]
        # Without the fused kernel, attention keeps a float32 weight for each pair of a window's tokens.
        pairs = (
            0
            if on_gpu and size == 2
            else 4 + 4 * model.image.window**2 * model.image.heads[0] / model.image.width / size
        )
        layer = 9 * pyramid + hidden * (not on_gpu)  # A GPU computes the hidden layers of the MLPs again.
        if settings.train.activation_checkpointing:
            swin, enhancer, one_layer = sum(blocks), model.enhancer.layers * pyramid, (24 + pairs) * blocks[0]
        else:
            swin, enhancer, one_layer = ((8 if on_gpu else 16) + pairs) * sum(blocks), model.enhancer.layers * layer, 0
        backbones = swin + 4 * sum(stages) + 3 * pyramid + size * pixels * (3 + 4 * model.depth.width * model.use_depth)
        later = (model.decoder.layers * (model.fusion == "early") + 7) * pyramid + 4 * tokens * 6 * model.spatial.bins
        working = max(3 * hidden + 4 * pyramid, one_layer)  # in the backward pass of a single layer
        chunk = views_in_chunk(tokens * model.width)
        if on_gpu or views <= chunk or settings.train.zero_stage == 3:
            return views * (backbones + enhancer + later + working)
        # A CPU keeps only each layer's input, and computes one chunk of views again at a time.
        return views * ((model.enhancer.layers + 2) * pyramid + later) + chunk * (backbones + working)

    def _prompts(self, settings: Settings) -> float:
        """Return the bytes of BIP3D's text layers and decoder for one sample. Their norms are in float32."""
        model, data = settings.model, settings.data
        described = settings.task == "grounding" and not data.detection_share
        words = data.prompt_descriptions[1] * _DESCRIPTION_TOKENS if described else data.prompt_classes * _CLASS_TOKENS
        bert = model.text.layers * (
            16 * model.text.width + self.size * (4 * model.text.width + 2 * model.text.ffn_width)
        )
        queries = (model.seeds.count or model.decoder.anchors * data.views) + 2 * settings.loss.denoising
        decoder = model.decoder.layers * (
            4 * 50 * model.width + self.size * (model.ffn_width + queries) + 4 * 8 * words
        )
        return data.prompts * (words * bert * (self.device == "cuda") + queries * decoder)

    def _bridged(self, settings: Settings, pixels: int) -> float:
        """Return the bytes of BrT for one sample. Its residual stream is in float32."""
        sizes, views = settings.model.brt, settings.data.views
        tokens = sizes.centres[1] + 2 * sizes.proposals + views * pixels / PATCH**2
        block = 8 + self.size * (7 + 2 * sizes.mlp_ratio)
        blocks = 4 * sizes.layers + block if settings.train.activation_checkpointing else sizes.layers * block
        points = 2 * 4 * sum(sizes.centres) * sizes.neighbours * sizes.point_width
        heads = 4 * 6 * sizes.layers * 2 * sizes.proposals * sizes.width
        return (blocks + 40) * tokens * sizes.width + points + heads + self.size * 3 * views * pixels


def _kept_elements(encoder: nn.Module, camera: CameraConfig) -> int:
    """Run an image encoder on the meta device, and count what autograd keeps beside its weights."""
    kept: dict[torch.UntypedStorage, int] = {}

    def keep(tensor: Tensor) -> None:
        kept[tensor.untyped_storage()] = tensor.untyped_storage().nbytes() // tensor.element_size()

    with torch.device("meta"), torch.autograd.graph.saved_tensors_hooks(keep, lambda _: torch.empty(0)):
        encoder(torch.empty(1, camera.height, camera.width, 3))
    weights = {tensor.untyped_storage() for tensor in encoder.state_dict().values()}
    return sum(count for storage, count in kept.items() if storage not in weights)

"""The full-size network with random weights, and room-like inputs for it. This needs no download and no shards."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from bip3d.data.buckets import bucketed
from bip3d.data.prompts import PromptEncoder, Tokens, build_tokenizer
from bip3d.inference.postprocess import Decoded, best_pairs
from bip3d.losses.config import LossConfig
from bip3d.losses.criterion import compute_losses
from bip3d.losses.denoising import noisy_copies
from bip3d.models import config
from bip3d.models.base import Network
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.layers.cpu import all_at_once
from bip3d.models.precision import Precision
from bip3d.models.structures import NoisyQueries, Prompts, Targets, Views
from bip3d_kernels import definitions
from data_shards.classes import embodiedscan_classes

Sample = tuple[Views, Prompts, NoisyQueries, Targets]


def plain_path() -> ExitStack:
    """The baseline: PyTorch's own linear layers, the operators' definitions, and all views at once."""
    stack = ExitStack()
    stack.enter_context(all_at_once())
    for name, value in {
        "bip3d.feature_enhancer.deformable_attention": definitions.deformable_attention,
        "bip3d.decoder.aggregate_views": definitions.aggregate_views,
        "layers.cpu._HAS_ONEDNN": False,
    }.items():
        stack.enter_context(patch(f"bip3d.models.{name}", value))
    return stack


def full_network(backbone: str, **design: Any) -> BIP3D:
    torch.manual_seed(0)
    image = config.swin_base() if backbone == "Swin-B" else config.ImageEncoderConfig()
    network = BIP3D(config.ModelConfig(image=image, **design))
    low, high = (-1, -1, 1, -1.5, -1.5, -1.5, -3, -1, -1), (1, 1, 3.5, 0.3, 0.3, 0.3, 3, 1, 1)
    if network.seeding is None:
        network.decoder.anchors.copy_(torch.from_numpy(np.random.default_rng(0).uniform(low, high, (50, 9))))
    return network


def room_views(count: int) -> Views:
    """Hand-held cameras that look all around a room."""
    random, poses = np.random.default_rng(count), np.tile(np.eye(4), (count, 1, 1))
    angles = random.uniform((-np.pi, -2.1, -0.1), (np.pi, -1.6, 0.1), (count, 3))
    poses[:, :3, :3] = Rotation.from_euler("ZXZ", angles).as_matrix()
    poses[:, :3, 3] = random.uniform((-1.5, -1.5, 1.2), (1.5, 1.5, 1.7), (count, 3))
    intrinsics = np.tile([[432.579, 0, 256], [0, 539.857, 256], [0, 0, 1]], (count, 1, 1))
    images = random.integers(256, size=(count, 512, 512, 3), dtype=np.uint8)
    return Views.from_cameras(images, 0.5 + 4 * random.random((count, 512, 512), "f"), intrinsics, poses, [count])


def class_prompts(phrases: int) -> Prompts:
    classes = embodiedscan_classes()["classes"]
    return PromptEncoder(build_tokenizer(classes), 512).encode([classes[:phrases]])


def detecting(network: BIP3D, dtype: torch.dtype) -> Callable[[Views, Prompts], object]:
    """From pixels in host memory to the 1,000 best pairs."""
    device = network.eval().device
    precision = Precision(device, dtype)

    def detect(views: Views, prompts: Prompts) -> object:
        with precision.inference():
            outputs = network(views.to(device), prompts.to(device)).final()
        tokens = Tokens(*(tensor.numpy() for tensor in vars(prompts).values()))
        return best_pairs(Decoded(*(tensor.cpu().numpy() for tensor in outputs)), tokens)

    return detect


def learning(network: Network, dtype: torch.dtype) -> Callable[[Views, Prompts, NoisyQueries, Targets], None]:
    """A bare loop's step: forward, matching, all losses, backward, clipping and AdamW."""
    device = network.train().device
    optimizer = torch.optim.AdamW(network.parameters(), 1e-5, fused=True)

    def step(views: Views, prompts: Prompts, noisy: NoisyQueries, targets: Targets) -> None:
        views, prompts, noisy, targets = views.to(device), prompts.to(device), noisy.to(device), targets.to(device)
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            predictions = network(views, prompts, noisy)
        losses = compute_losses(predictions, views, prompts, targets, network.config, LossConfig())
        named = losses.normalised(sum(targets.counts), noisy.labels.numel(), len(views.images))
        torch.stack(list(named.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
        optimizer.step()
        optimizer.zero_grad()

    return step


def samples(view_counts: Sequence[int], phrases: int = 128) -> Iterator[Sample]:
    """Yield a sample for each count of views. As in a real run, each has its own prompt and number of objects."""
    classes, random = embodiedscan_classes()["classes"], np.random.default_rng(0)
    encoder = PromptEncoder(build_tokenizer(classes), 512)
    rooms = {count: room_views(count) for count in set(view_counts)}
    for views in map(rooms.__getitem__, view_counts):
        prompts, objects = encoder.encode([random.permutation(classes)[:phrases].tolist()]), random.integers(1, 70)
        boxes = random.uniform((-3, -3, 0, 0.2, 0.2, 0.2, -3, 0, 0), (3, 3, 2, 1.5, 1.5, 1.5, 3, 0, 0), (objects, 9))
        labels = random.integers(phrases, size=objects)
        copies = noisy_copies(boxes, labels, len(classes), LossConfig(), random)
        *noisy, matches = (torch.from_numpy(x)[None] for x in vars(copies).values())
        tokens, depth = prompts.phrase_tokens(torch.from_numpy(labels)[None]), views.depth[:, ::4, ::4].contiguous()
        targets = Targets(torch.from_numpy(boxes).float()[None], tokens, (int(objects),), matches, depth)
        yield views, prompts, NoisyQueries(*noisy), targets


def padded(sample: Sample) -> Sample:
    return sample[0], *bucketed(*sample[1:], LossConfig().denoising)


def cropped(sample: Sample, size: int = 64) -> Sample:
    views, prompts, noisy, targets = sample
    views = replace(views, images=views.images[:, :size, :size], depth=views.depth[:, :size, :size])
    return views, prompts, noisy, replace(targets, depth=targets.depth[:, : size // 4, : size // 4])

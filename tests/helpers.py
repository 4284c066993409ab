import os
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from hypothesis import strategies as st

from bip3d.config.loading import load_settings
from bip3d.config.schema import Settings
from bip3d.data.collate import collate
from bip3d.data.datasets import open_data
from bip3d.data.loader import TrainingLoader
from bip3d.data.prompts import PromptEncoder
from bip3d.data.sample import SampleBuilder
from bip3d.losses.criterion import compute_losses
from bip3d.losses.denoising import noisy_copies
from bip3d.training.initial_model import initial_model
from bip3d.training.messages import Notes
from data_shards.scan import Source
from data_shards.shards.reader import ShardSet
from data_shards.shards.writer import write_shards

REPOSITORY = Path(__file__).parents[1]
lengths = st.floats(0.05, 3)
angles = st.one_of(st.floats(-np.pi, np.pi), st.sampled_from([0, np.pi / 2, -np.pi / 2, np.pi]))
boxes = st.tuples(*[st.floats(-1, 1)] * 3, *[lengths] * 3, *[angles] * 3).map(np.array)


def pixel_of(point, intrinsics, camera_to_world):
    projected = intrinsics @ (np.linalg.inv(camera_to_world) @ [*point, 1])[:3]
    return projected[:2] / projected[2]


class Setup:
    """The small model on the test rooms, with no Ray."""

    def __init__(self, rooms, *overrides):
        """`rooms` are the training and validation folders, or else complete settings."""
        if not isinstance(settings := rooms, Settings):
            settings = load_settings(None, [f"data.train={rooms[0]}", f"data.val={rooms[1]}", *overrides])
        self.settings = settings
        self.shards = open_data(settings.data, settings.task)[0]
        self.bundle = initial_model(settings, self.shards)
        self.network = self.bundle.network
        self.make_sample = SampleBuilder(
            self.bundle.classes, settings.data, self.bundle.camera, partial(noisy_copies, config=settings.loss)
        )
        self.encoder = PromptEncoder(self.bundle.tokenizer, settings.model.text.positions)

    def sample(self, scan=0, frames=(0, 4, 8)):
        return self.make_sample(self.shards.scan(scan).read(frames), np.random.default_rng(scan), self.bundle.classes)

    def stream(self, steps, batch_size):
        parts = self.shards, self.make_sample, self.encoder, 0, range(steps), batch_size, batch_size
        return TrainingLoader(*parts, grounding=self.settings.task == "grounding")

    def batch(self, *samples):
        return collate(samples or [self.sample()], self.encoder)


class LocalLink:
    """Stands in for the mailbox and for Ray Train's reports. By default an upload is done before the next step."""

    def __init__(self, tell, start_upload=lambda upload: upload()):
        self.tell, self._start_upload, self._notes = tell, start_upload, Notes()

    def notes(self):
        return self._notes

    def note(self, **changes):
        self._notes = replace(self._notes, **changes)

    def is_set(self, flag):
        return getattr(self._notes, flag)

    def report(self, step, upload):
        if upload is not None:
            self._start_upload(upload)


def stirred(setup):
    """Add noise to all weights, because a new model has whole branches at zero, which would hide their faults."""
    torch.manual_seed(0)
    for parameter in setup.network.parameters():
        parameter.data += 0.03 * torch.randn_like(parameter)
    return setup


def losses_of(setup, batch):
    predictions = setup.network(batch.views, batch.prompts, batch.noisy)
    return compute_losses(
        predictions, batch.views, batch.prompts, batch.targets, setup.network.config, setup.settings.loss
    )


def total_loss(setup, batch):
    return sum(losses_of(setup, batch).normalised(*batch.totals).values())


def assert_an_empty_view_reaches_every_parameter(setup):
    scan = setup.shards.scan(0).read([0])
    scan = replace(scan, boxes=np.zeros((0, 9)), labels=[], frames=[replace(scan.frames[0], depth=None, visible=[])])
    total_loss(setup, setup.batch(setup.make_sample(scan, np.random.default_rng(0), setup.bundle.classes))).backward()
    assert [name for name, p in setup.network.named_parameters() if p.grad is None or not p.grad.isfinite().all()] == []


def sample_bytes(setup, shards, steps=range(3), seed=0, batch_size=4, rank=0, world_size=1, processes=0):
    """Return the bytes of each sample that a loader gives, so that two loaders can be compared."""
    stream = TrainingLoader(shards, setup.make_sample, setup.encoder, seed, steps, batch_size, 1, rank, world_size)
    parts = ((b.views.images, b.views.depth, b.prompts.ids, b.noisy.boxes) for b in stream.batches(processes))
    return [b"".join(tensor.numpy().tobytes() for tensor in part) for part in parts]


def assert_frames(scan, expected, color=0):
    """Check the frames of a scan against those that were written. Lossy colour may be off by `color` on average."""
    assert len(scan.frames) == len(expected)
    for frame, true in zip(scan.frames, expected, strict=True):
        assert np.abs(frame.color.astype(int) - true.color).mean() <= color
        np.testing.assert_allclose(frame.depth / frame.depth_scale, true.depth / true.depth_scale, atol=6e-4)
        np.testing.assert_allclose(frame.intrinsics, true.intrinsics, atol=1e-6)
        np.testing.assert_allclose(frame.depth_intrinsics, true.depth_intrinsics, atol=1e-6)
        np.testing.assert_allclose(scan.world_to_user @ frame.camera_to_world, true.camera_to_world, atol=1e-5)


def write_scans(scans, url, classes=()):
    write_shards(Source("scans", classes, {scan.id: partial(replace, scan) for scan in scans}), str(url))
    return str(url)


def read_all(url):
    shards = ShardSet(str(url))
    return [stored.read(range(len(stored.frames))) for stored in map(shards.scan, range(len(shards)))]


def start_job(name, folder, *arguments, **environment):
    """Start one of jobs/ as a user would, in a process group of its own, with its errors among its output."""
    return subprocess.Popen(
        [sys.executable, REPOSITORY / "jobs" / name, *map(str, arguments)],
        cwd=folder,
        env=os.environ | environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def tiny_dinov2(folder):
    """Save a DINOv2 of three layers with random weights, and return the settings of a student that takes two."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    transformers.Dinov2Model(transformers.Dinov2Config(**sizes, image_size=518)).save_pretrained(folder)
    backbone = f"init.image={folder}", "model.dinov2.width=16", "model.dinov2.layers=2", "model.dinov2.heads=2"
    return "preset=student", *backbone, "camera.width=128", "camera.height=128"

import numpy as np
from hypothesis import strategies as st

from bip3d.data.batches import collate
from bip3d.data.prompts import PromptEncoder
from bip3d.data.samples import SampleMaker
from bip3d.training.initial_model import initial_model
from bip3d.training.overrides import load_settings
from data_shards.reader import ShardSet

lengths = st.floats(0.05, 3)
angles = st.one_of(st.floats(-np.pi, np.pi), st.sampled_from([0, np.pi / 2, -np.pi / 2, np.pi]))
boxes = st.tuples(*[st.floats(-1, 1)] * 3, *[lengths] * 3, *[angles] * 3).map(np.array)


def pixel_of(point, intrinsics, camera_to_world):
    projected = intrinsics @ (np.linalg.inv(camera_to_world) @ [*point, 1])[:3]
    return projected[:2] / projected[2]


class Setup:
    """The small model on the test rooms, with no Ray."""

    def __init__(self, rooms, *overrides):
        self.settings = settings = load_settings(None, overrides)
        self.shards = ShardSet(str(rooms[0]))
        self.bundle = initial_model(settings, self.shards)
        self.network = self.bundle.network
        self.make_sample = SampleMaker(self.bundle.classes, settings.data, self.bundle.camera, settings.loss)
        self.encoder = PromptEncoder(self.bundle.tokenizer, settings.model.text.positions)

    def sample(self, scan=0, frames=(0, 4, 8)):
        return self.make_sample(self.shards.scan(scan).read(frames), np.random.default_rng(scan))

    def batch(self, *samples):
        return collate(samples or [self.sample()], self.encoder)

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

from bip3d.config.loading import load_settings
from bip3d.data.sampler import SampleOrder
from bip3d.errors import Bip3dError
from bip3d.inference.dataset import EvaluationSet
from bip3d.inference.detector import Detector
from bip3d.training.train import with_steps
from bip3d.weights.folder import save_model
from data_shards.rooms.generate import generate_room
from data_shards.scan import Description
from data_shards.shards.reader import StoredScan
from tests.helpers import Setup, write_scans


@pytest.fixture(scope="module")
def setup(rooms):
    return Setup(rooms, "task=grounding")


def named_words(setup, batch):
    ids = batch.prompts.ids[0]
    return [setup.bundle.tokenizer.decode(ids[row].tolist()) for row in batch.targets.tokens[0]]


def test_an_epoch_starts_once_from_each_description_and_every_fifth_sample_detects():
    order = SampleOrder(0, [3], [1, 1, 1], None, [5, 0, 3], 0.2)
    samples = [(order[number].scan, order[number].description) for number in range(30)]
    assert [number for number, (_, first) in enumerate(samples) if first is None] == [4, 9, 14, 19, 24, 29]
    described = {(scan, number): 3 for scan, count in ((0, 5), (2, 3)) for number in range(count)}
    assert Counter(samples) == described | {(scan, None): 2 for scan in range(3)}


def test_samples_hold_one_to_ten_descriptions_and_name_their_targets(setup):
    batches = list(setup.stream(40, 1).batches())
    counts = {int(batch.prompts.segments.max()) for batch in batches}
    assert (min(counts), 5 < max(counts) <= 10) == (1, True)
    for batch in batches:
        assert set(named_words(setup, batch)) <= set(setup.bundle.classes)
        assert len(batch.targets.boxes[0].unique(dim=0)) == batch.targets.counts[0]


def test_a_list_of_targets_and_a_name_inside_another_word(rooms):
    setup = Setup(rooms, "task=grounding", "data.prompt_descriptions=[2,2]")
    scan = setup.shards.scan(0).read(range(12))
    descriptions = [
        Description("the bed and the lamp", 0, [1, 0], ["bed", "lamp"], [[[4, 7]], [[16, 20]]]),
        Description("the cabinet by the Bin , that bin", 1, [2], ["bin"], [[]]),
    ]
    batch = setup.batch(setup.make_sample(scan, np.random.default_rng(0), [], descriptions))
    assert named_words(setup, batch) == ["bed", "lamp", "bin"]
    np.testing.assert_allclose(batch.targets.boxes[0], scan.boxes[[1, 0, 2]], atol=1e-6)


def test_a_scan_is_read_and_encoded_once_and_each_answer_is_as_if_asked_alone(setup, monkeypatch):
    detector, calls, read = Detector(replace(setup.bundle, network=setup.network.eval())), [], StoredScan.read
    monkeypatch.setattr(StoredScan, "read", lambda *arguments: calls.append("read") or read(*arguments))
    with setup.network.image_encoder.register_forward_hook(lambda *_: calls.append("encoded")):
        ((scan, found, truth),) = EvaluationSet(setup.shards, "vg").predict(detector, [0])
    assert (calls, len(found) == len(truth) > 5) == (["read", "encoded"], True)
    for together, description in list(zip(found, setup.shards.scan(0).descriptions("vg"), strict=True))[::4]:
        (alone,) = detector.ground_raw(detector.encode(scan), [description])
        np.testing.assert_allclose(alone.scores, together.scores, atol=1e-5)


def test_going_on_from_a_detector_keeps_all_of_it(rooms, tmp_path):
    detector = Setup(rooms, "model.decoder.layers=2", "camera.width=192", "seed=3")
    save_model(detector.bundle, tmp_path / "model")
    grounder = Setup(rooms, "task=grounding", f"init.model={tmp_path / 'model'}")
    assert (grounder.bundle.camera, grounder.bundle.task) == (detector.bundle.camera, "grounding")
    new = grounder.network.state_dict()
    for name, tensor in detector.network.state_dict().items():
        assert torch.equal(new[name][: len(tensor)], tensor), name
    vocabulary = grounder.bundle.tokenizer.get_vocab()
    assert "nearest" in vocabulary
    assert detector.bundle.tokenizer.get_vocab().items() < vocabulary.items()
    with pytest.raises(Bip3dError, match="does not fit"):
        Setup(rooms, f"init.model={tmp_path / 'model'}", "model.use_depth=false")


def test_epochs_count_descriptions(setup, rooms):
    words = f"data.train={rooms[0]}", f"data.val={rooms[1]}", "train.epochs=2", "train.batch_size=1"
    total = sum(setup.shards.description_counts("vg"))
    cases = [[], ["task=grounding"], ["task=grounding", "data.detection_share=0.5"], ["train.steps=3"]]
    lengths = [with_steps(load_settings(None, [*words, *more])).train.steps for more in cases]
    assert lengths == [12, 2 * total, 4 * total, 3]


def test_shards_without_the_descriptions_are_refused(cli, rooms, tmp_path):
    bare = write_scans([replace(generate_room("train", 0), descriptions={})], tmp_path / "bare")
    words = "task=grounding", f"data.train={bare}", f"data.val={rooms[1]}", "data.val_descriptions=mini_vg"
    errors = cli("train", *words, f"output={tmp_path / 'run'}")[2]
    assert ("it has none at all" in errors, "its sets are vg" in errors) == (True, True)

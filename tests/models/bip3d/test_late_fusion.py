from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from bip3d.config.loading import load_settings
from bip3d.errors import Bip3dError
from bip3d.inference.detector import Detector
from bip3d.weights.folder import load_model, save_model
from tests.helpers import Setup, losses_of, stirred


@pytest.fixture(scope="module", params=["small", "small_seeded"])
def setup(rooms, request):
    words = f"preset={request.param}", "task=grounding", "model.fusion=late", "data.prompts=3"
    return stirred(Setup(rooms, *words, "data.prompt_descriptions=[1,2]", "loss.denoising=4"))


def grounding_sample(setup, number, frames):
    stored = setup.shards.scan(number)
    return setup.make_sample(stored.read(frames), np.random.default_rng(0), stored.classes, stored.descriptions("vg"))


def test_prompts_that_share_views_teach_what_they_would_apart(setup):
    samples = grounding_sample(setup, 0, [0, 3, 6, 9]), grounding_sample(setup, 1, [2, 8])
    phrases = [phrase for prompt in samples[0].prompts for phrase in prompt.phrases]
    assert len(set(phrases)) == len(phrases) >= 3
    apart = [
        replace(sample, prompts=[prompt], denoising=[groups])
        for sample in samples
        for prompt, groups in zip(sample.prompts, sample.denoising, strict=True)
    ]
    shared, expected = (losses_of(setup, setup.batch(*batch)) for batch in (samples, apart))
    for name in ("classes", "boxes", "denoising_classes", "denoising_boxes"):
        torch.testing.assert_close(getattr(shared, name), getattr(expected, name), atol=0, rtol=1e-4)
    torch.testing.assert_close(3 * shared.depth, expected.depth, atol=0, rtol=1e-4)


def test_descriptions_asked_together_get_the_answers_that_they_would_alone(setup, tmp_path):
    save_model(setup.bundle, tmp_path)
    detector, stored = Detector(load_model(tmp_path)), setup.shards.scan(0)
    scan, descriptions = detector.encode(stored.read([0, 4, 8])), stored.descriptions("vg")[:4]
    for together, description in zip(detector.ground_raw(scan, descriptions), descriptions, strict=True):
        (alone,) = detector.ground_raw(scan, [description])
        np.testing.assert_allclose(together.scores, alone.scores, atol=1e-5)
        np.testing.assert_allclose(together.boxes[0], alone.boxes[0], atol=1e-4)


@pytest.mark.parametrize("setup", ["small_seeded"], indirect=True)
def test_a_question_costs_nothing_for_each_image_token(setup):
    detector, stored, costs = Detector(setup.bundle), setup.shards.scan(0), []
    for views in (2, 12):
        scan = detector.encode(stored.read(range(views)))
        with FlopCounterMode(display=False) as counter:
            detector.ground_raw(scan, stored.descriptions("vg")[:1])
        costs.append(counter.get_total_flops())
    assert 0 < costs[1] < 1.1 * costs[0]


def test_what_needs_late_fusion_says_so(rooms, tmp_path):
    with pytest.raises(Bip3dError, match=r"data\.prompts above 1 needs model\.fusion=late"):
        load_settings(None, ["data.prompts=2"])
    save_model(Setup(rooms).bundle, tmp_path)
    with pytest.raises(Bip3dError, match=r"was trained with model\.fusion=early"):
        Setup(rooms, f"init.model={tmp_path}", "model.fusion=late")

"""The dry run's advice. `benchmarks.memory` compares the estimate with real runs."""

import re

import pytest

from bip3d.config.loading import load_settings
from bip3d.training.memory_estimate import Estimate, memory_plan

HEAVY = "preset=swin_base", "train.micro_batch=4"


def peak(*words, workers=1):
    settings = load_settings(None, words)
    return Estimate.of(settings, "cuda", workers).peak(settings)


def test_the_advice_for_each_card_fits_it_and_keeps_the_views_if_it_can():
    lines = memory_plan(load_settings(None, HEAVY), "cuda", 1)
    assert float(re.search(r"[\d.]+", lines[0])[0]) > 24
    for line in lines[1:]:
        card, changes = int(re.search(r"\d+", line)[0]), re.findall(r"[\w.]+=\w+", line)
        assert peak(*HEAVY, *changes) < card * 1e9
        assert "data.views" not in line


@pytest.mark.parametrize("saving", ["train.activation_checkpointing=true", "train.offload=true", "data.views=9"])
def test_each_saving_lowers_the_estimate(saving):
    assert peak("preset=swin_tiny", saving) < peak("preset=swin_tiny")


def test_a_backbone_from_timm_is_measured():
    small, large, frozen = (
        peak("preset=swin_tiny", f"model.image.backbone={name}", f"model.image.frozen={frozen}")
        for name, frozen in (("resnet18", False), ("resnet50", False), ("resnet50", True))
    )
    assert max(small, frozen) + 1e9 < large

import json
import shutil
from functools import partial

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from transformers.models.auto.modeling_auto import MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING_NAMES

from bip3d.errors import Bip3dError
from bip3d.hardware import has_int8
from bip3d.lifting.detector import Detector2D
from bip3d.lifting.networks import NETWORKS
from bip3d.lifting.precision import Int8Linear
from tests.tiny_detector import save_tiny_dino, save_tiny_omdet, save_tiny_owl

CPU = torch.device("cpu")
FAMILIES = {
    "owlvit": save_tiny_owl,
    "owlv2": partial(save_tiny_owl, family="Owlv2"),
    "grounding-dino": save_tiny_dino,
    "mm-grounding-dino": partial(save_tiny_dino, family="MMGroundingDino"),
    "omdet-turbo": save_tiny_omdet,
}


@pytest.fixture(scope="module")
def owl(tmp_path_factory):
    return save_tiny_owl(tmp_path_factory.mktemp("owl"))


def test_every_zero_shot_detector_of_transformers_is_supported():
    assert set(MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING_NAMES) == set(NETWORKS) == set(FAMILIES)


@pytest.mark.parametrize("family", FAMILIES)
def test_boxes_are_those_of_the_librarys_own_post_processing(family, room, tmp_path):
    FAMILIES[family](tmp_path)
    image, classes = room.frames[0].color, ["bed", "coffee table"]
    detector = Detector2D(str(tmp_path), CPU)
    found = detector.detect(image, detector.encode_image(image), classes)

    processor = transformers.AutoProcessor.from_pretrained(tmp_path)
    model = transformers.AutoModelForZeroShotObjectDetection.from_pretrained(tmp_path).eval()
    with torch.no_grad():
        outputs = model(**processor(images=image, text=[classes], padding=True, return_tensors="pt"))
    extra = {"nms_threshold": 1.0, "text_labels": [classes]} if family == "omdet-turbo" else {}
    (expected,) = processor.post_process_grounded_object_detection(
        outputs, threshold=0, target_sizes=[image.shape[:2]], **extra
    )
    limits = np.tile(image.shape[1::-1], 2)
    ours, theirs = (found.boxes + 0.5).clip(0, limits), expected["boxes"].numpy().clip(0, limits)
    assert np.abs(ours[:, None] - theirs).max(-1).min(1).max() < 1
    assert found.scores.shape[1] >= 2
    assert ((found.scores >= 0) & (found.scores <= 1)).all()


def test_classes_that_overflow_one_caption_are_all_scored(room, tmp_path):
    detector = Detector2D(str(save_tiny_dino(tmp_path)), CPU)
    classes = ["bed", "chair", "coffee table", "lamp", "sofa", "table lamp"]
    assert len(detector.encode_classes(classes)) == 2
    assert (detector.detect(room.frames[0].color, None, classes).scores.max(0) > 0).all()


def test_a_detector_that_cannot_be_used_is_named_with_the_cause(owl, tmp_path):
    for name in ("cut", "other", "partial"):
        shutil.copytree(owl, tmp_path / name)
    (tmp_path / "cut/model.safetensors").write_bytes(b"cut")
    (tmp_path / "other/config.json").write_text(json.dumps({"model_type": "bert"}))
    weights = load_file(owl / "model.safetensors")
    del weights["box_head.dense0.weight"]
    save_file(weights, tmp_path / "partial/model.safetensors")
    causes = {"cut": "cannot load", "other": "a bert model", "partial": "lacks 1 of", "absent": "neither a folder"}
    for name, cause in causes.items():
        with pytest.raises(Bip3dError, match=cause) as error:
            Detector2D(str(tmp_path / name), CPU)
        assert str(tmp_path / name) in str(error.value)
    with pytest.raises(Bip3dError, match="too long for the 2D detector"):
        Detector2D(str(owl), CPU).encode_classes(["chair", "a" * 60])


@pytest.mark.skipif(not has_int8(), reason="this CPU has no 8-bit path")
@given(st.integers(1, 40), st.integers(1, 300), st.integers(1, 70), st.booleans(), st.integers(0, 999))
def test_integer_products_are_within_their_rounding_error(rows, inputs, outputs, extreme, seed):
    torch.manual_seed(seed)
    linear, x = torch.nn.Linear(inputs, outputs), torch.randn(1, rows, inputs) * torch.randn(rows, 1).mul(3).exp()
    x[0, 0] = 0
    if extreme:  # Every product is as large as it can be, which would overflow a 16-bit sum of full-range weights.
        x, linear.weight.data = x.abs().amax(-1, keepdim=True).expand_as(x), torch.ones(outputs, inputs)
    with torch.no_grad():
        error = (Int8Linear(linear)(x) - linear(x)).abs()
        scale = x.abs().amax(-1, keepdim=True) * linear.weight.abs().amax(1)
    assert (error <= 0.02 * inputs**0.5 * scale + 1e-5).all()

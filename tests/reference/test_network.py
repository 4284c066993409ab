"""The full-size network against the authors' outputs."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers

from bip3d.data.prompts import PromptEncoder
from bip3d.errors import Bip3dError
from bip3d.inference.detector import decoded
from bip3d.inference.postprocess import best_pairs, with_released_sizes
from bip3d.losses.config import LossConfig
from bip3d.losses.criterion import compute_losses
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.config import DecoderConfig, ModelConfig
from bip3d.models.structures import Targets, Views
from bip3d.weights.released import load_released
from tests.reference.weights import DATA, released_tensors

pytestmark = pytest.mark.slow

SCENE = np.load(DATA / "scene.npz")
# The entries of BERT's vocabulary that the scene needs, so that this runs offline.
VOCABULARY = {
    **{"[UNK]": 100, "[CLS]": 101, "[SEP]": 102, "chair": 3242, "coffee": 4157, "table": 2795, "refrigerator": 18097},
    **{"trash": 11669, "bin": 8026, "the": 1996, "lamp": 10437, "that": 2008, "is": 2003, "next": 2279, "to": 2000},
    "nightstand": 23135,
}


@pytest.fixture(scope="module", params=["rgbd", "rgb"])
def run(request):
    with_depth = request.param == "rgbd"
    network = BIP3D(ModelConfig(use_depth=with_depth, decoder=DecoderConfig(depth_weighted=with_depth))).eval()
    tensors = released_tensors(request.param)
    tensors["backbone.stages.0.blocks.0.attn.w_msa.relative_position_index"] = torch.zeros(49, 49, dtype=torch.long)
    load_released(network, tensors, torch.from_numpy(SCENE["anchors"]))

    tokenizer = Tokenizer(models.WordPiece(VOCABULARY))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokens = PromptEncoder(tokenizer, 512).tokenise([SCENE["phrases"].tolist()])
    prompts = tokens.tensors()
    poses = np.linalg.inv(SCENE["world_to_camera"].astype(np.float64))
    views = Views.from_cameras(SCENE["images"], SCENE["depths_mm"] / 1000, SCENE["intrinsics"], poses, [3])

    seen = {}
    for name in ("text_encoder", "feature_enhancer", "spatial_enhancer", "decoder.layers.0.norms.2"):
        network.get_submodule(name).register_forward_hook(lambda _, i, o, name=name: seen.update({name: (i, o)}))
    with torch.no_grad():
        predictions = network(views, prompts)
    expected = np.load(DATA / f"expected_{request.param}.npz")
    return SimpleNamespace(**locals())


def test_every_stage(run):
    (image, text, *_), (enhanced_image, enhanced_text) = run.seen["feature_enhancer"]
    (_, depth, _), (spatial, distribution) = run.seen["spatial_enhancer"]
    best = best_pairs(decoded(run.predictions), run.tokens, count=50)
    found = {
        "input_ids": run.prompts.ids[0],
        "position_ids": run.prompts.positions[0],
        "text_tokens": text[0],
        "image_tokens": image[:, ::61],
        "depth_tokens": depth[:, ::61],
        "enhanced_image_tokens": enhanced_image[:, ::61],
        "enhanced_text_tokens": enhanced_text[0],
        "spatial_tokens": spatial[:, ::61],
        "depth_distribution": distribution[:, ::61],
        "first_aggregation": run.seen["decoder.layers.0.norms.2"][0][0][0, ::5],
        "boxes": run.predictions.boxes[:, 0],
        "token_logits": run.predictions.token_logits[:, 0],
        "top_scores": best.scores,
        "top_boxes": with_released_sizes(best.boxes),
        "top_phrases": best.phrases,
    }
    assert set(run.expected) - set(found) <= {"class_loss", "box_loss", "matched_queries", "depth_loss"}
    for key, value in found.items():
        if key in run.expected:
            np.testing.assert_allclose(value, run.expected[key], rtol=0, atol=1e-3, err_msg=key)


def test_losses_and_matching(run):
    targets = Targets(
        boxes=torch.from_numpy(SCENE["boxes"])[None],
        tokens=run.prompts.phrase_tokens(torch.from_numpy(SCENE["box_phrases"])[None]),
        counts=(6,),
        noisy_matches=torch.zeros(1, 0, dtype=torch.long),
        depth=run.views.depth[:, ::4, ::4],
    )
    losses = compute_losses(run.predictions, run.views, run.prompts, targets, run.network.config, LossConfig())
    np.testing.assert_allclose(losses.classes / 6, run.expected["class_loss"], rtol=1e-3)
    np.testing.assert_allclose(losses.boxes / 6, run.expected["box_loss"], rtol=1e-3)
    assert losses.matches[-1, 0, run.expected["matched_queries"]].tolist() == list(range(6))
    if run.with_depth:
        np.testing.assert_allclose(losses.depth / 3, run.expected["depth_loss"], rtol=1e-3)


def test_wrong_tensors_are_refused_by_name(run):
    anchors, tensors = torch.from_numpy(SCENE["anchors"]), dict(run.tensors)
    tensors["neck.conv.0.0.weight"] = tensors.pop("neck.convs.0.0.weight")
    tensors["text_feat_map.bias"] = torch.zeros(3)
    with pytest.raises(Bip3dError) as error:
        load_released(run.network, tensors, anchors[:10])
    for part in (
        "neck.conv.0.0.weight is not",
        "neck.convs.0.0.weight is missing",
        "text_feat_map.bias is (3,)",
        "anchors",
    ):
        assert part in str(error.value)

"""Synthetic weights in the released layouts. They are thinned, since `test_network.py` covers the full size."""

import json
import os
import re
import shutil
import sys
import types
from collections import OrderedDict

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import bip3d
from benchmarks.capture_files import scan_json
from bip3d.data.prompts import PromptEncoder
from bip3d.errors import Bip3dError
from bip3d.inference.detector import decoded
from bip3d.inference.postprocess import best_pairs, with_released_sizes
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.config import DecoderConfig, EnhancerConfig, ImageEncoderConfig, ModelConfig, TextEncoderConfig
from bip3d.models.structures import Views
from bip3d.weights.released import load_released
from data_shards.errors import DataError
from data_shards.scan import Frame, Scan, pinhole
from tests.reference.weights import DATA, released_tensors

pytestmark = pytest.mark.slow

ANCHORS = np.load(DATA / "scene.npz")["anchors"]
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "chair", "coffee", "table"]
DEEP = r"encoder\.layer\.[1-9]|attn_blocks\.[1-9]|stages\.2\.blocks\.[2-9]|decoder\.layers\.(1[89]|[2-9]\d)"


@pytest.fixture(scope="module")
def tensors():
    tensors = released_tensors("rgbd", lambda name: not re.search(DEEP, name))
    return {name: tensor[:8].clone() if "word_embeddings" in name else tensor for name, tensor in tensors.items()}


@pytest.fixture(scope="module")
def folder(tensors, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    save_file(tensors, folder / "model.safetensors")
    np.save(folder / "kmeans.npy", np.vstack([ANCHORS, ANCHORS + 1]))
    decoder = {"instance_bank": {"anchor": "./anchor_files/kmeans.npy"}, "deformable_model": {"with_depth": True}}
    (folder / "model.config.json").write_text(json.dumps({"decoder": decoder}))
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer"}')
    return folder


def test_raw_predictions_are_the_networks_own(tensors, folder, cli, tmp_path):
    random, intrinsics = np.random.default_rng(0), pinhole(432.579, 539.857, 256, 256)
    pose = np.array([[1, 0, 0, 0.3], [0, 0, 1, -2], [0, -1, 0, 1.4], [0, 0, 0, 1]])
    color, depth = (
        random.integers(256, size=(512, 512, 3), dtype="u1"),
        random.integers(4000, size=(512, 512), dtype="u2"),
    )
    scan = Scan("", [Frame(color, intrinsics, pose, depth, intrinsics, 1000)], np.zeros((0, 9)), [])
    scan_json(scan, tmp_path / "in", aligned=True)
    assert cli("import-weights", folder, tmp_path / "model")[0] == 0
    classes = ["coffee table", "chair"]
    options = "--raw", "--no-pictures", "--device", "cpu", "--classes", ",".join(classes), "--out", tmp_path / "out"
    assert cli("predict", tmp_path / "in", "--model", tmp_path / "model", "--precision", "float32", *options)[0] == 0
    rows = json.loads((tmp_path / "out/predictions.json").read_text())["capture/in"]

    config = ModelConfig(image=ImageEncoderConfig(depths=[2] * 4), text=TextEncoderConfig(vocabulary=8, layers=1))
    config.enhancer, config.decoder = EnhancerConfig(layers=1), DecoderConfig(layers=2)
    load_released(network := BIP3D(config).eval(), tensors, torch.from_numpy(ANCHORS))
    prompts = PromptEncoder(bip3d.load(folder).bundle.tokenizer, 512).tokenise([classes])
    assert prompts.ids.tolist() == [[2, 6, 7, 3, 5, 3]]
    with torch.no_grad():
        views = Views.from_cameras(color[None], depth[None] / 1000, intrinsics[None], pose[None], [1])
        boxes, scores, phrases = best_pairs(decoded(network(views, prompts.tensors())), prompts)
    assert [row["label"] for row in rows] == [classes[phrase] for phrase in phrases]
    assert ([row["box"] for row in rows], [row["score"] for row in rows]) == (
        with_released_sizes(boxes).tolist(),
        scores.tolist(),
    )


def test_a_hub_name_is_fetched_and_a_mistyped_folder_is_not(folder, monkeypatch, tmp_path):
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda name, **_: {"HorizonRobotics/BIP3D_Tiny_Det": folder}[name]
    )
    assert len(bip3d.load("HorizonRobotics/BIP3D_Tiny_Det").classes) == 284
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    with pytest.raises(Bip3dError, match="runs/typo is not a model folder"):
        bip3d.load("runs/typo")


def test_wrong_tensors_are_refused_by_name(tensors, folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    changed = tensors | {"neck.extra": torch.zeros(1), "text_feat_map.bias": torch.zeros(3)}
    del changed["decoder.layers.0.attn.in_proj_bias"]
    save_file(changed, copy / "model.safetensors")
    with pytest.raises(Bip3dError) as refusal:
        bip3d.load(copy)
    for part in (
        "neck.extra is not part",
        "text_feat_map.bias is (3,)",
        "decoder.layers.0.attn.in_proj_bias is missing",
    ):
        assert part in str(refusal.value)
    (copy / "kmeans.npy").unlink()
    with pytest.raises(DataError, match=r"anchor file .*kmeans\.npy"):
        bip3d.load(copy)


class Trap:
    def __init__(self, *call):
        self.call = call

    def __reduce__(self):
        return self.call


def test_a_pth_file_is_read_and_never_run(tensors, folder, cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "mmengine", types.ModuleType("mmengine"))
    history = sys.modules["mmengine"].HistoryBuffer = type("HistoryBuffer", (), {"__module__": "mmengine"})
    (log := history()).values = np.arange(3.0)
    trap = Trap(shutil.copy, (str(folder / "vocab.txt"), str(tmp_path / "ran")))
    (path := tmp_path / "grounding_rgbd_dag/model_checkpoint.pth").parent.mkdir()
    torch.save({"state_dict": OrderedDict(tensors), "message_hub": {"loss": log, "trap": trap}}, path)
    command = "import-weights", path, tmp_path / "model", "--tokenizer", folder
    assert "the anchors, decoder.instance_bank.anchor, are missing" in cli(*command)[2]
    assert "RGB-D, plain aggregation, grounding" in cli(*command, "--anchors", folder / "kmeans.npy")[1]
    torch.save({"state_dict": Trap(os.mkdir, (str(tmp_path / "ran"),))}, path)
    assert "holds more than data" in cli("import-weights", path, tmp_path / "other", "--tokenizer", folder)[2]
    assert not (tmp_path / "ran").exists()

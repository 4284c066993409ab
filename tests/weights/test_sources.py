"""Our model folder and both of the authors' releases, by path, URL and Hugging Face name, in every command."""

import json
import re
import shutil
import string
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
import torch
from huggingface_hub import snapshot_download
from huggingface_hub.utils import filter_repo_objects
from safetensors.torch import save_file

import bip3d
from bip3d.cli import main
from bip3d.errors import Bip3dError
from bip3d.models import config
from bip3d.models.bip3d.model import BIP3D
from bip3d.weights import locating, released
from bip3d.weights.folder import load_model, save_model
from bip3d.weights.importing import open_model
from data_shards.io import storage
from tests.data_shards.sources.native import IDS, write_dataset, write_infos
from tests.helpers import Setup
from tests.reference.weights import DATA

NAMES = list(json.loads((DATA / "tensors_rgbd.json").read_text()))
LETTERS = string.ascii_lowercase + string.digits
WORDS = ["[PAD]", "[MASK]", "[UNK]", "[CLS]", "[SEP]", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
MODELS = OURS, SECOND, FIRST = "ours", "BIP3D_Tiny_Det", "det_rgbd_dat"
DETAILS = [
    word for key in ("method", "team", "e-mail", "institution", "country", "authors") for word in (f"--{key}", "x")
]


def first_release_name(name):
    name = re.sub(
        r"^(neck(?:_3d)?\.(?:extra_)?convs\.\d)\.([01])\.", lambda m: f"{m[1]}.{('conv', 'gn')[int(m[2])]}.", name
    )
    return re.sub(r"^(decoder\.layers\.\d+\.layers\.11)\.weight$", r"\1.scale", name)


def tiny_released_tensors():
    """Random tensors under the second release's names, in the shapes of a tiny network."""
    sizes = config.ModelConfig(width=32, ffn_width=32, image=config.small().image)
    sizes.text = config.TextEncoderConfig(vocabulary=len(WORDS), width=64, layers=1, heads=1, ffn_width=32)
    sizes.enhancer, sizes.decoder = config.EnhancerConfig(layers=1, text_width=32), config.DecoderConfig(layers=1)
    sizes.spatial = config.SpatialConfig(ffn_width=32, bins=8)
    torch.manual_seed(0)
    state, tensors = BIP3D(sizes).state_dict(), {}
    for name in NAMES:
        parts = [state[ours] for ours, _ in released._convert(name, torch.empty(1)) if ours in state]
        if parts:
            tensors[name] = torch.cat(parts) + 0.03 * torch.randn_like(torch.cat(parts))
    return tensors


@pytest.fixture(scope="module")
def root(rooms, tmp_path_factory):
    root, tensors = tmp_path_factory.mktemp("models"), tiny_released_tensors()
    save_model(Setup(rooms, "preset=small").bundle, root / OURS)
    for name in (SECOND, FIRST):
        (root / name).mkdir()
        (root / name / "vocab.txt").write_text("\n".join(WORDS))
        (root / name / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer"}')
    (root / SECOND / "anchor_files").mkdir()
    for folder in (root / SECOND / "anchor_files", root / FIRST):
        np.save(folder / "kmeans.npy", np.load(DATA / "scene.npz")["anchors"])
    save_file(tensors, root / SECOND / "model.safetensors")
    decoder = {"instance_bank": {"anchor": "./anchor_files/kmeans.npy"}, "deformable_model": {"with_depth": True}}
    (root / SECOND / "model.config.json").write_text(json.dumps({"decoder": decoder}))
    state = {first_release_name(name): tensor for name, tensor in tensors.items()}
    torch.save({"state_dict": state}, root / FIRST / "model_checkpoint.pth")
    return root


def files_of(folder):
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


@pytest.fixture
def folder(root):
    return f"{root}/{{}}"


@pytest.fixture(scope="module")
def bucket(root, s3):
    filesystem, _ = storage.locate("s3://models")
    filesystem.mkdir("models")
    for name in files_of(root):
        storage.write_file(f"s3://models/{name}", (root / name).read_bytes())
    return "s3://models/{}"


@pytest.fixture(scope="module")
def web(root):
    class Handler(SimpleHTTPRequestHandler):
        def list_directory(self, path):  # Only the first release needs a listing, as nothing names its anchors.
            return super().list_directory(path) if FIRST in path else self.send_error(403)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{{}}"
        server.shutdown()


@pytest.fixture
def hub(root, tmp_path, monkeypatch):
    """The Hub's client runs offline, on a cache that holds only the files which were asked for."""

    def download(repository, allow_patterns):
        source = root if repository == "lab/all" else root / repository.removeprefix("lab/")
        cached = tmp_path / f"models--{repository.replace('/', '--')}"
        for name in filter_repo_objects(files_of(source), allow_patterns=allow_patterns):
            (copy := cached / "snapshots" / ("a" * 40) / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, copy)
        (cached / "refs").mkdir(parents=True, exist_ok=True)
        (cached / "refs/main").write_text("a" * 40)
        return snapshot_download(repository, cache_dir=tmp_path, local_files_only=True)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    return "lab/{}"


@pytest.fixture(scope="module")
def unlabelled(tmp_path_factory):
    root = tmp_path_factory.mktemp("unlabelled")
    write_infos(root / "embodiedscan_infos_test.pkl", [write_dataset(root)[0] | {"instances": []}])
    (root / "embodiedscan_test_vg.json").write_text(json.dumps([{"scan_id": IDS[0], "text": "the bed"}]))
    assert main(["shard", str(root), str(root / "test"), "--split", "test"]) == 0
    return root / "test"


def assert_same_weights(network, expected):
    torch.testing.assert_close(network.state_dict(), expected.state_dict(), rtol=0, atol=0)


@pytest.mark.slow
def test_the_first_release_gives_the_outputs_of_the_second(root, capture):
    assert sum(first_release_name(name) != name for name in NAMES) == 38
    first, second = (bip3d.load(root / name, device="cpu") for name in (FIRST, SECOND))
    assert_same_weights(first.bundle.network, second.bundle.network)
    assert first.bundle.description == second.bundle.description
    scan = bip3d.read_capture(capture)
    found = [model.detect(scan, ["bed", "lamp"], views=1, raw=True) for model in (first, second)]
    scores, boxes = ([[getattr(item, key) for item in items] for items in found] for key in ("score", "box"))
    assert len(set(scores[0])) > 50
    np.testing.assert_array_equal(*scores)
    np.testing.assert_array_equal(*boxes)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("place", ["folder", "bucket", "web", "hub"])
def test_every_command_takes_the_model(place, model, root, request, cli, capture, rooms, unlabelled, tmp_path):
    name, expected = request.getfixturevalue(place).format(model), open_model(root / model).network
    assert_same_weights(bip3d.load(name, device="cpu").bundle.network, expected)
    for command in (
        ("import-weights", name, tmp_path / "imported"),
        (
            "predict",
            capture,
            "--model",
            name,
            "--views",
            1,
            "--no-pictures",
            "--classes",
            "bed",
            "--out",
            tmp_path / "p",
        ),
        ("evaluate", "--model", name, "--data", rooms[1], "--views", 1),
        ("submit", "--model", name, "--data", unlabelled, "--out", tmp_path / "submission.pkl", *DETAILS),
    ):
        code, _, errors = cli(*command)
        assert code == 0, (command[0], errors)
    assert_same_weights(load_model(tmp_path / "imported").network, expected)
    started = Setup(rooms, f"init.model={locating.lasting_name(name)}").network
    assert_same_weights(started.image_encoder, expected.image_encoder)


@pytest.mark.parametrize(
    ("model", "file"), [(OURS, "model.safetensors"), (SECOND, "model.safetensors"), (FIRST, "model_checkpoint.pth")]
)
def test_a_url_may_name_the_weights_file(root, web, model, file):
    assert_same_weights(open_model(web.format(f"{model}/{file}")).network, open_model(root / model).network)


@pytest.mark.parametrize("form", [f"lab/all/{FIRST}/model_checkpoint.pth", f"hf://lab/all/{FIRST}"])
def test_a_hub_name_may_point_inside_a_repository_of_several_models(root, hub, form):
    assert_same_weights(open_model(form).network, open_model(root / FIRST).network)


def test_a_url_without_a_model_is_named(web):
    with pytest.raises(Bip3dError, match=re.escape(f"{web.format('absent')} is not a model")):
        open_model(web.format("absent"))

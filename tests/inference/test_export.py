"""`bip3d export`, and predicting with what it writes. The two designs between them have every part."""

import json
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires

import numpy as np
import onnx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import bip3d
import bip3d.cli
from bip3d.errors import Bip3dError
from bip3d.exporting import export
from bip3d.weights.folder import save_model
from tests.helpers import REPOSITORY, Setup, stirred

pytestmark = pytest.mark.slow
RELATIONS = "model.decoder.relations=true", "model.decoder.rerank=true"
DESIGNS = {
    "anchors": ("preset=small", "model.decoder.layers=2", "model.decoder.suppression=true"),
    "late": ("model.fusion=late", "model.use_depth=false", "model.decoder.layers=1", *RELATIONS),
}


@pytest.fixture(scope="module")
def root(rooms, tmp_path_factory):
    root = tmp_path_factory.mktemp("export")
    for name, words in DESIGNS.items():
        save_model(stirred(Setup(rooms, "preset=small_seeded", *words)).bundle, root / name)
        assert bip3d.cli.main(["export", str(root / name), str(root / f"{name}-onnx")]) == 0
    return root


def rows(found):
    return np.array([[*item.box, item.score] for item in found])


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.filterwarnings("ignore:this model")
def test_it_answers_as_pytorch_does_for_any_views_and_prompt(root, design, room):
    models = bip3d.load(root / design, precision="float32"), bip3d.load(root / f"{design}-onnx")
    for views, classes in ((1, ["bed"]), (2, None), (9, ["chair", "a very long name for a sofa"])):
        assert export.difference(*(rows(m.detect(room, classes, views=views, raw=True)) for m in models)) < 1e-3
    assert export.difference(*(rows(m.ground(room, "the chair by the bed", raw=True)) for m in models)) < 1e-3
    scenes = [model.scene("z", aligned=True) for model in models]
    for scene in scenes:
        for frame in room.frames[:3]:
            scene.add(frame)
    assert export.difference(*(rows(scene.detect(["bed"], raw=True)) for scene in scenes)) < 1e-3


def test_its_graphs_are_standard_documented_and_free_of_local_paths(root):
    guide = (REPOSITORY / "docs/export.md").read_text()
    for path in root.glob("*-onnx/*.onnx"):
        onnx.checker.check_model(model := onnx.load(path))
        assert ({node.domain for node in model.graph.node}, list(model.functions)) == ({""}, [])
        assert [
            value.name for value in (*model.graph.input, *model.graph.output) if f"`{value.name}`" not in guide
        ] == []
        assert str(REPOSITORY).encode() not in path.read_bytes()


def test_what_cannot_be_exported_or_run_is_named(root, rooms, cli, tmp_path, monkeypatch):
    save_model(Setup(rooms, "preset=brt_small").bundle, tmp_path / "brt")
    assert "model.architecture=brt" in cli("export", tmp_path / "brt", tmp_path / "out")[2]
    assert "is an export" in cli("export", root / "late-onnx", tmp_path / "out")[2]
    save_model(Setup(rooms, *DESIGNS["anchors"]).bundle, tmp_path / "other")
    graphs = [(path.name, path.read_bytes()) for path in (root / "anchors-onnx").glob("*.onnx")]
    monkeypatch.setattr(export, "_graphs", lambda *_: graphs)
    assert "differ from PyTorch" in cli("export", tmp_path / "other", tmp_path / "out")[2]
    assert not (tmp_path / "out").exists()
    (shutil.copytree(root / "late-onnx", tmp_path / "cut") / "scene.onnx").write_bytes(graphs[0][1][:999])
    with pytest.raises(Bip3dError, match=r"cut/scene\.onnx is damaged"):
        bip3d.load(tmp_path / "cut")


def beyond_the_light_install():
    """Return the modules that are installed here, but that the dependencies without any extra do not bring."""
    waiting = list(
        map(Requirement, tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"])
    )
    light = {"bip3d"}
    while waiting:
        if (name := canonicalize_name((wanted := waiting.pop()).name)) not in light:
            light.add(name)
            extras = [{"extra": extra} for extra in wanted.extras or [""]]
            waiting += [
                r for r in map(Requirement, requires(name) or ()) if not r.marker or any(map(r.marker.evaluate, extras))
            ]
    return [
        module
        for module, owners in packages_distributions().items()
        if light.isdisjoint(map(canonicalize_name, owners))
    ]


LIGHT = """
import json, sys
hidden, commands = json.load(sys.stdin)

class Absent:
    def find_spec(name, *_):
        if name in hidden:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Absent)
from bip3d.cli import main
print([main(words) for words in commands])
"""


def test_the_light_install_predicts_and_shards_and_names_the_extra_for_the_rest(root, capture, tmp_path):
    commands = [
        ["predict", capture, "--model", root / "anchors-onnx", "--out", "found", "--threshold", "0"],
        ["shard", capture, "shards", "--labels", "found"],
        ["evaluate", "--model", root / "anchors-onnx", "--data", "shards"],
        ["predict", capture, "--model", root / "anchors", "--out", "more"],
        ["train"],
    ]
    given = json.dumps([beyond_the_light_install(), commands], default=str)
    result = subprocess.run(
        [sys.executable, "-c", LIGHT], input=given, cwd=tmp_path, text=True, capture_output=True, check=False
    )
    assert result.stdout.endswith("[0, 0, 0, 1, 1]\n"), result.stdout + result.stderr
    errors = [line for line in result.stderr.splitlines() if line.startswith("error")]
    assert [error.rpartition("pip install ")[2] for error in errors] == ['".[torch]"', '".[train]"']
    assert {"boxes.glb", "overlays", "scene.html"} < {path.name for path in (tmp_path / "found").iterdir()}

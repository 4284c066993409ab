import dataclasses
from functools import cache

import pytest
import timm
import torch

from bip3d.config.loading import flatten
from bip3d.config.schema import TrainConfig
from bip3d.demo.rooms import with_rooms
from bip3d.errors import Bip3dError
from bip3d.losses.criterion import compute_losses
from bip3d.studies.definition import load_study
from bip3d.studies.sharing import share_out
from bip3d.weights.folder import save_model
from tests.helpers import REPOSITORY, Setup

STUDIES = sorted((REPOSITORY / "jobs/studies").glob("*.yaml"))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.mark.slow
@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_every_switch_changes_the_computation(path, shared, monkeypatch):
    """The variants as they run on rooms. A random Swin-T stands in for the download."""
    create = cache(lambda name, create=timm.create_model: create(name, num_classes=0))
    monkeypatch.setattr(timm, "create_model", lambda name, **_: create(name))
    words = "rooms=true", "seeds=[0]", f"data.rooms={shared}", "data.val_rooms=1", "data.views=2"
    runs, losses = load_study(str(path), words).runs, set()
    for settings in runs.values():
        settings.data.train_rooms = 3
        settings.data = with_rooms(settings.data, "")
        setup = Setup(settings)
        batch = next(iter(setup.stream(1, 5).batches()))
        with torch.no_grad():
            predictions = setup.network.eval()(batch.views, batch.prompts, batch.noisy)
        sums = compute_losses(predictions, batch.views, batch.prompts, batch.targets, settings.model, settings.loss)
        losses.add((round(float(sum(sums.normalised(*batch.totals).values())), 4), settings.train.steps))
    assert len(losses) == len(runs) > 1


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_every_study_is_ready_for_embodiedscan(path, rooms, tmp_path, monkeypatch):
    save_model(Setup(rooms).bundle, tmp_path / "model")
    monkeypatch.setenv("BIP3D_DATA", "s3://bucket/shards")
    monkeypatch.setenv("BIP3D_DETECTOR", str(tmp_path / "model"))
    runs = list(load_study(str(path)).runs.values())
    assert {(run.data.train, "small" in run.preset) for run in runs} == {("s3://bucket/shards/train", False)}
    distinct = {str(flatten(dataclasses.asdict(dataclasses.replace(run, output=None, mlflow=None)))) for run in runs}
    assert len(distinct) == len(runs) >= 4


def test_the_variant_beats_the_overrides_and_those_the_file(tmp_path, cli):
    (tmp_path / "recipe.yaml").write_text("seed: 9\ndata: {views: 1, eval_views: 1, prefetch: 1, shift: 0}")
    settings = "settings: {data.views: 2, data: {eval_views: 2, prefetch: 2}}"
    text = (
        f"\ufeffrecipe: recipe.yaml\r\n\r\n{settings}\r\nseeds: [3]\r\nvariants:\r\n  a:\r\n  1: {{data.views: 4}}\r\n"
    )
    (path := tmp_path / "study.yaml").write_bytes(text.encode())
    runs = load_study(str(path), ["data.views=3", "data.eval_views=3"]).runs
    found = {name: (r.seed, r.data.views, r.data.eval_views, r.data.prefetch, r.data.shift) for name, r in runs.items()}
    assert found == {"a-seed3": (3, 3, 3, 2, 0), "1-seed3": (3, 4, 3, 2, 0)}
    assert "1-seed5: data.views=4" in cli("ablate", path, "--show", "seeds=[5]")[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs variants"),
        ("- 1", "should hold entries"),
        ("variant: {a: {}}", "no place for variant"),
        ("variants: {a: {los.box: l1}}", "variant a: there is no setting los.box; did you mean loss.box"),
        ("variants: {a: {loss.box: l2}}", "variant a: loss.box must be one of"),
        ("variants: {../a: {}}", "names a folder"),
        ("variants: {a: {}, A: {}}", "two variants are called a"),
        ("variants: {on: {}}", "put the name in quotes"),
        ("variants: {a: {seed: 1}}", "give seeds"),
        ("variants: {a: {}}\nseeds: [1, 1]", "seeds should be distinct"),
        ("variants: {a: {}}\nseeds: 3", "seeds"),
        ("variants: [" + "{a: {}, b: {}}," * 40 + "]", "more than 1000 runs"),
    ],
)
def test_a_bad_study_is_explained(tmp_path, text, message):
    (path := tmp_path / "study.yaml").write_text(text)
    with pytest.raises(Bip3dError, match=rf"study\.yaml.*{message}"):
        load_study(str(path))


def test_runs_share_what_there_is():
    def shares(count, nodes, limit=None, **config):
        at_once, configs = share_out([TrainConfig(**config)] * count, nodes, limit)
        return at_once, configs[0].workers, configs[0].max_cores

    gpus = [{"CPU": 64, "GPU": 8}] * 2
    assert [shares(count, gpus)[:2] for count in (1, 4, 5, 40)] == [(1, 8), (4, 4), (5, 3), (16, 1)]
    assert (shares(8, gpus, workers=8)[:2], shares(8, gpus, limit=2)[:2]) == ((2, 8), (2, 8))
    assert shares(8, [{"CPU": 2}], max_cpu_workers=4) == (2, 1, 1)
    assert shares(8, [{"CPU": 16}], max_cpu_workers=4) == (4, 1, 4)
    assert (shares(8, [{"CPU": 16}]), shares(8, [{"CPU": 16}], limit=8)) == ((1, 1, 16), (8, 1, 2))

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from bip3d.cli import main
from bip3d.config.loading import load_settings
from bip3d.config.presets import PRESETS
from bip3d.config.schema import OptimizerConfig, TrainConfig
from bip3d.errors import Bip3dError
from bip3d.losses.config import LossConfig
from bip3d.training.messages import Layout
from bip3d.training.ray.resources import plan_layout
from bip3d.training.worker.optimizer import build_optimizer, learning_rate, set_learning_rate
from bip3d.weights.folder import save_model
from tests.helpers import Setup


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("train.stpes=3", "no setting train.stpes; did you mean train.steps?"),
        ("steps=3", "did you mean train.steps?"),
        ("train=3", "train is a section"),
        ("train.steps", "write key=value"),
        ("train.steps=many", "train.steps: Value 'many'"),
        ("train.steps=0", "train.steps must be at least 1"),
        ("optimizer.lr=nan", "optimizer.lr must be"),
        ("train.zero_stage=4", "train.zero_stage must be one of 0, 1, 2, 3"),
        ("train={workers: 3, max_workers: 4}", "give train.workers, or"),
        ("model.heads=7", "model.width"),
        ("model.image.depths=[1]", "model.image.depths needs 4 values"),
        ("camera.width=100", "camera.width must be a multiple of 64"),
        ("model.decoder.anchors=20", "take anchors with preset=small"),
        ("preset=huge", "preset must be one of"),
        ("data.train=somewhere", "set both data.train and data.val"),
    ],
)
def test_a_bad_setting_is_named(cli, word, message):
    code, _, errors = cli("train", word)
    assert code == 1
    assert message in errors


def test_the_default_model_is_seeded_only_with_depth():
    assert [load_settings(None, [f"model.use_depth={on}"]).model.seeds.count for on in ("true", "no")] == [48, 0]


def test_overrides_beat_the_file_and_the_file_its_preset(cli, tmp_path):
    path = tmp_path / "recipe.yaml"
    path.write_bytes("\ufeffpreset: Swin_Base\r\ntask: Detection\r\n\r\nseed: 4\noptimizer: {lr: 1e-3}".encode())
    settings = load_settings(path, ["seed=5"])
    assert (settings.model.image.window, settings.optimizer.lr, settings.seed) == (12, 1e-3, 5)
    assert "seed: 5" in cli("train", "train.steps=2", "--config", path, "seed=5", "--show")[1]


@pytest.mark.parametrize("content", ["", "a: [", "- 1", "seed: 1\nseed: 2", "seed: !!python/object/apply:os.getpid []"])
def test_a_bad_file_is_named(tmp_path, content):
    (tmp_path / "recipe.yaml").write_text(content)
    with pytest.raises(Bip3dError, match=r"recipe\.yaml"):
        load_settings(tmp_path / "recipe.yaml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("```yaml\nseed: 1\n```", "line 1 is a Markdown code fence"),
        ("train:\n\tsteps: 1", "line 2 is indented with a tab"),
        ("# a\xa0note\ntrain:\xa0\n  steps: 1", "line 2 has a no-break space"),
        ("# a\xa0note\nseed: 1\nseed: 2", "line 3: .*duplicate key seed"),
    ],
)
def test_a_syntax_error_is_named_with_its_line(tmp_path, content, message):
    (tmp_path / "recipe.yaml").write_text(content)
    with pytest.raises(Bip3dError, match=message):
        load_settings(tmp_path / "recipe.yaml")


def test_a_files_keys_may_be_dotted_as_on_the_command_line(tmp_path):
    (tmp_path / "recipe.yaml").write_text("train.steps: 7\nmodel.use_depth: false\nmodel: {decoder.layers: 2}")
    words = ["train.steps=7", "model.use_depth=false", "model.decoder.layers=2"]
    assert load_settings(tmp_path / "recipe.yaml") == load_settings(None, words)


@pytest.mark.parametrize("preset", PRESETS)
def test_shown_settings_load_again(cli, tmp_path, preset):
    (tmp_path / "shown.yaml").write_text(cli("train", f"preset={preset}", "--show")[1])
    assert load_settings(tmp_path / "shown.yaml") == PRESETS[preset]()


def test_a_length_in_samples_follows_the_batch_and_gives_way_to_steps():
    recipe, data = Path(__file__).parents[2] / "jobs/scaleup_arkit.yaml", ["data.train=a", "data.val=b"]
    lengths = [
        load_settings(recipe, data + more).train.steps for more in ([], ["train.batch_size=64"], ["train.steps=3"])
    ]
    assert lengths == [37500, 18750, 3]


def test_a_recipe_names_the_variable_that_it_lacks(cli, monkeypatch):
    monkeypatch.delenv("BIP3D_DATA", raising=False)
    assert "BIP3D_DATA" in cli("train", "--config", Path(__file__).parents[2] / "jobs/det_tiny.yaml")[2]


def test_passwords_are_not_shown(cli):
    output = cli("train", "mlflow.uri=https://ann:s3cret@localhost/x", "--show")[1]
    assert "https://***@localhost/x" in output
    assert "s3cret" not in output
    assert "s3cret" not in cli("train", "mlflow.uri=postgresql://localhost/x?user=ann&password=s3cret", "--show")[1]
    assert "s3cret" not in cli("train", "data.train=nowhere://ann:s3cret@x/y", "data.val=b")[2]


@pytest.mark.parametrize(
    "words",
    [
        "--mlflow.uri=http://ann:s3cret@localhost",
        "--mlflow.uri http://ann:s3cret@localhost",
        "mlfow.uri=http://ann:s3cret@localhost",
        "mlflow.uri:http://ann:s3cret@localhost",
        "mlflow.uri=http:/ann:s3cret@localhost",
        "mlflow.uri=ann:s3cret@localhost:5000",
        "mlflow.uri=http://ann:s3cret/@#x@localhost",
        "mlflow.uri=http://s3cret@localhost",
        "mlflow.uri=http://localhost/?key=s3cret",
        "mlflow.uri=http://localhost/?a=1&X-Amz-Signature=s3cret",
        "mlflow.uri=[http://ann:s3cret@localhost",
        "seed=http://ann:s3cret@localhost",
    ],
)
def test_a_secret_is_masked_however_it_is_mistyped(words, capsys):
    with suppress(SystemExit):
        main(["train", *words.split(), "--show"])
    printed = "".join(capsys.readouterr())
    assert printed and "s3cret" not in printed, printed
    assert ("***" in printed) == ("localhost" in printed), printed  # A message need not repeat the address at all.


def test_a_model_to_fine_tune_states_its_preset(rooms, tmp_path):
    """Its sizes are nearer to those of another preset."""
    save_model(Setup(rooms, "preset=small", "model.seeds.count=8").bundle, tmp_path / "model")
    settings = load_settings(None, [f"init.model={tmp_path}/model"])
    assert (settings.preset, settings.model.seeds.count) == ("small", 8)


def test_help_loads_no_heavy_library():
    code = "import sys, bip3d.cli; print({'torch', 'numpy', 'ray', 'deepspeed', 'mlflow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_schedules():
    rates = [learning_rate(step, 1200, OptimizerConfig(lr=1)) for step in (0, 250, 500, 799, 800, 1100)]
    assert rates == pytest.approx([0.001, 0.5005, 1, 1, 0.1, 0.01])
    linear = OptimizerConfig(lr=1, warmup_steps=0, decay="linear", decay_at=[0.5])
    assert [learning_rate(step, 100, linear) for step in (0, 50, 75, 99)] == pytest.approx([1, 1, 0.5, 0.02])


def test_pretrained_parts_learn_more_slowly(rooms):
    network = Setup(rooms).network
    optimizer = build_optimizer(network, OptimizerConfig())
    set_learning_rate(optimizer, 2e-4)
    rates = {parameter: group["lr"] for group in optimizer.param_groups for parameter in group["params"]}
    parts = ("image_encoder.layers", "image_encoder.neck", "text_encoder.bert", "text_encoder.projection", "decoder")
    found = [rates[next(network.get_submodule(part).parameters())] for part in parts]
    assert found == pytest.approx([2e-5, 2e-4, 1e-5, 2e-4, 2e-4])


@pytest.mark.parametrize(
    ("config", "nodes", "expected"),
    [
        ({}, [{"CPU": 32, "GPU": 3}] * 2, ("cuda", 1, 4, 1)),  # Six workers would be no faster on a batch of 8.
        ({}, [{"CPU": 32, "GPU": 3}], ("cuda", 1, 3, 1)),
        ({"min_workers": 16}, [{"CPU": 32, "GPU": 8}], ("cuda", 16, 16, 1)),
        ({"min_workers": 2, "max_workers": 7}, [{"CPU": 32, "GPU": 3}], ("cuda", 2, 7, 1)),
        ({"device": "cuda"}, [{"CPU": 8}], ("cuda", 1, 1, 1)),
        ({}, [{"CPU": 2}], ("cpu", 1, 1, 2)),
        ({"workers": 4}, [{"CPU": 2}], ("cpu", 4, 4, 0.5)),
        ({"workers": 2}, [{"CPU": 1}, {"CPU": 3}], ("cpu", 2, 2, 1)),
        ({"max_workers": 3}, [{"CPU": 2}], ("cpu", 1, 3, 1)),
    ],
)
def test_layouts(config, nodes, expected):
    assert plan_layout(TrainConfig(**config), nodes) == Layout(*expected)


def test_a_run_waits_for_busy_gpus_rather_than_take_the_cpus():
    layout = plan_layout(TrainConfig(), [{"CPU": 8, "GPU": 1}], free := [{"CPU": 8}])
    assert (layout.device, layout.room(free)) == ("cuda", 0)


def test_a_number_of_workers_and_a_range_replace_each_other():
    exact, elastic = ["train.workers=3"], ["train.min_workers=2", "train.max_workers=5"]
    for words, expected in ((exact + elastic, (None, 2, 5)), (elastic + exact, (3, None, None))):
        train = load_settings(None, words).train
        assert (train.workers, train.min_workers, train.max_workers) == expected
    with pytest.raises(Bip3dError, match="min_workers is 2, above"):
        load_settings(None, [*elastic, "train.max_workers=1"])


def test_the_matching_weight_grows_geometrically():
    config = LossConfig(class_cost=0.5, class_cost_growth=16)
    assert [config.at(progress).class_cost for progress in (0, 0.5, 1)] == [0.5, 2, 8]


def test_the_relation_head_reranks_under_late_fusion_unless_told_not_to():
    def reranks(*words):
        return load_settings(None, ["task=grounding", *words]).model.decoder.rerank

    late = "model.fusion=Late"
    assert [reranks(), reranks(late), reranks(late, "model.decoder.rerank=false")] == [False, True, False]

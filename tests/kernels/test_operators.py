"""Both back ends against the definitions. Triton runs on a GPU if there is one, else in its interpreter."""

import json
import os
import random
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import torch

import bip3d_kernels
from bip3d_kernels import definitions, examples, ops
from bip3d_kernels.selfcheck import KernelMismatchError, check_kernels

SHAPES = [(5, 7), (3, 2), (1, 1)]
TOLERANCES = {torch.float32: 2e-5, torch.float16: 1e-3, torch.bfloat16: 8e-3}
CASES = {
    "deformable": ("deformable_attention", lambda: examples.deformable_arguments(2, SHAPES, 3, 8, 3)),
    "plain": ("aggregate_views", lambda: examples.aggregation_arguments([3, 1], SHAPES, 4, 2, 8, 5, 0)),
    "weighted": ("aggregate_views", lambda: examples.aggregation_arguments([3, 1], SHAPES, 4, 2, 8, 5, 6)),
}


@pytest.fixture(params=["numba", pytest.param("triton", marks=pytest.mark.slow)])  # Its interpreter takes minutes.
def device(request, monkeypatch):
    if request.param == "numba":
        return "cpu"
    pytest.importorskip("triton")
    if torch.cuda.is_available():
        return "cuda"
    monkeypatch.setattr(ops, "import_module", lambda name: import_module(name.replace(".cpu.", ".cuda.")))
    return "cpu"


def assert_matches(name, arguments, device, dtype=torch.float32):
    arguments = examples.rounded(arguments, dtype)
    doubles = {key: value.double() for key, value in examples.floating(arguments).items()}
    expected = examples.output_and_gradients(getattr(definitions, name), arguments | doubles)
    found = examples.output_and_gradients(getattr(bip3d_kernels, name), examples.to_device(arguments, device))
    assert found["output"].dtype == dtype
    for key, value in expected.items():
        # Only results in half precision are rounded, except that attention rounds its weights too.
        tolerance = 2 * TOLERANCES[dtype] if name == "window_attention" else TOLERANCES[found[key].dtype]
        tolerance *= max(1.0, value.abs().max().item())
        torch.testing.assert_close(found[key].cpu().double(), value, rtol=0, atol=tolerance, msg=lambda m, k=key: k + m)
    return found


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("case", CASES)
def test_values_and_gradients_in_each_dtype(case, dtype, device):
    name, make = CASES[case]
    found = assert_matches(name, make(), device, dtype)
    assert all(value.abs().max() > 0.01 for value in found.values())


def awkward_sizes(seed):
    """Return a random generator, a pyramid and a channel count. No Hypothesis: bare GPU machines lack it."""
    draw = random.Random(seed)
    shapes = [(draw.randint(1, 6), draw.randint(1, 6)) for _ in range(draw.randint(1, 3))]
    return draw, shapes, [1, 5, 8, 24, 32, 33][seed % 6]


@pytest.mark.parametrize("seed", range(12))
def test_deformable_at_awkward_sizes(device, seed):
    draw, shapes, channels = awkward_sizes(seed)
    views, heads, points = (draw.randint(1, 3) for _ in range(3))
    arguments = examples.deformable_arguments(views, shapes, heads, channels, points, seed)
    assert_matches("deformable_attention", arguments, device)


@pytest.mark.parametrize("seed", range(12))
def test_aggregation_at_awkward_sizes(device, seed):
    draw, shapes, channels = awkward_sizes(seed)
    view_counts = [draw.randint(1, 4) for _ in range(draw.randint(1, 2))]
    sizes = draw.randint(1, 3), draw.randint(1, 3), channels, draw.randint(1, 17), draw.choice([0, 2, 7])
    assert_matches("aggregate_views", examples.aggregation_arguments(view_counts, shapes, *sizes, seed), device)


only_triton = pytest.mark.parametrize("device", [pytest.param("triton", marks=pytest.mark.slow)], indirect=True)


@only_triton
@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize(("rows", "width"), [(1, 1), (70, 96), (33, 100), (5, 3000)])
def test_layer_norm(rows, width, dtype, device, monkeypatch):
    monkeypatch.setattr("bip3d_kernels.cuda.norm._PROGRAMS", 2)  # so that a program takes several blocks of rows
    assert_matches("layer_norm", examples.norm_arguments(rows, width), device, dtype)


@only_triton
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize(
    ("shape", "channels", "size", "shift"),
    [((8, 9), 32, 7, 3), ((7, 3), 5, 4, 0), ((13, 12), 32, 12, 6), ((2, 2), 16, 2, 1)],
)
def test_window_attention(shape, channels, size, shift, dtype, device):
    if device == "cpu" and dtype == torch.bfloat16:
        dtype = torch.float32  # The interpreter cannot multiply matrices of bfloat16.
    assert_matches("window_attention", examples.window_arguments(2, shape, 3, channels, size, shift), device, dtype)


def test_points_seen_nowhere_add_nothing_but_keep_their_share(device):
    arguments = examples.aggregation_arguments([2], [(4, 4)], 2, 1, 8, 4, 0)
    arguments["projections"] = torch.tensor([[1.0, 0, 0.5, 0], [0, 1, 0.5, 0], [0, 0, 1, 0]]).repeat(2, 1, 1)
    ahead, behind, on_the_plane, beside = [0, 0, 2.0], [0.1, 0.1, -2.0], [0, 0, 0.0], [9, 0, 1.0]
    arguments["points"] = torch.tensor([[[ahead, behind, on_the_plane, beside], [behind] * 4]])
    arguments["values"].fill_(1)
    arguments["query_logits"].zero_()
    arguments["view_logits"].zero_()
    output = assert_matches("aggregate_views", arguments, device)["output"]
    assert output[0, :, 0, 0].tolist() == pytest.approx([0.25, 0.0])


def test_extreme_logits_do_not_overflow(device):
    arguments = CASES["weighted"][1]()
    for key in ("query_logits", "view_logits"):
        arguments[key] = (arguments[key] * 60).round()
    assert_matches("aggregate_views", arguments, device)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("bad", [torch.nan, torch.inf, -1e30])
@pytest.mark.parametrize(("case", "key"), [("deformable", "offsets"), ("weighted", "points")])
def test_wild_coordinates_sample_nothing(case, key, bad, device):
    name, make = CASES[case]
    arguments = make()
    arguments[key].fill_(bad)
    found = examples.output_and_gradients(getattr(ops, name), examples.to_device(arguments, device))
    assert not found["output"].any()
    assert not found["values"].any()


def test_a_distant_point_keeps_its_pixel_under_bfloat16_autocast(device):
    """Values are a one-cell step, so the output reads off the sampled position."""
    arguments = examples.aggregation_arguments([1], [(1, 512)], 1, 1, 8, 1, 0)
    arguments["projections"] = torch.tensor([[[432.579 / 512, 0, 0.5, 0.01], [0, 1, 0.5, 0], [0, 0, 1, 0]]])
    arguments["points"] = torch.tensor([[[[2.345, 0.0, 8.0]]]])
    column = (432.579 * 2.345 + 0.01 * 512) / 8 + 256 - 0.5
    arguments["values"] = (torch.arange(512) > column).bfloat16().view(1, 512, 1, 1).repeat(1, 1, 1, 8)
    with torch.autocast(device, torch.bfloat16):
        output = ops.aggregate_views(**examples.to_device(arguments, device))
    assert output.flatten()[0].item() == pytest.approx(column % 1, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_compiles_as_one_graph_for_any_size(case):
    name, make = CASES[case]
    operator = getattr(ops, name)
    compiled = torch.compile(operator, fullgraph=True, dynamic=True, backend="aot_eager")
    torch.testing.assert_close(*(examples.output_and_gradients(f, make()) for f in (compiled, operator)))


def test_a_wrong_shape_is_refused_by_name():
    arguments = CASES["plain"][1]()
    with pytest.raises(ValueError, match="view_logits has shape"):
        ops.aggregate_views(**arguments | {"view_logits": arguments["view_logits"][1:]})


def test_the_start_up_check_catches_a_kernel_that_returns_zeros(monkeypatch):
    arguments = torch.device("cpu"), torch.bfloat16, [(name, make()) for name, make in CASES.values()]
    check_kernels(*arguments)
    monkeypatch.setattr("bip3d_kernels.cpu.deformable._forward", lambda *arguments: None)
    with pytest.raises(KernelMismatchError, match=r"Numba kernel deformable_attention .* in bfloat16"):
        check_kernels(*arguments)


@pytest.mark.slow
def test_triton_compiles_for_three_architectures_without_spills():
    pytest.importorskip("triton")
    script = Path(__file__).parents[2] / "kernels" / "compile_report.py"
    environment = os.environ | {"TRITON_INTERPRET": "0"}
    lines = subprocess.check_output([sys.executable, script], env=environment, text=True).splitlines()
    rows = [json.loads(line) for line in lines]
    assert len(rows) == (6 + 12 + 12) * 3
    assert {row["target"] for row in rows} == {"sm_80", "sm_89", "sm_90"}
    assert [row for row in rows if row["spilled_bytes"]] == []
    assert max(row["shared_bytes"] for row in rows) <= 99 * 1024  # what sm_89 allows a program

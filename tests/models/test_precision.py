"""Inference in bfloat16 on a CPU: its kernels, its packed weights, and when it is chosen."""

import pytest
import torch

import bip3d
import bip3d_kernels
from bip3d.errors import Bip3dError
from bip3d.hardware import has_bfloat16
from bip3d.inference.devices import pick_dtype
from bip3d.models.precision import Precision
from bip3d_kernels import definitions, examples
from tests.helpers import Setup, stirred

CPU = torch.device("cpu")


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("layer_norm", (70, 96)),
        ("layer_norm", (3, 5)),
        ("window_attention", (2, (8, 9), 3, 32, 7, 3)),
        ("window_attention", (1, (13, 12), 2, 64, 12, 6)),
        ("window_attention", (2, (7, 3), 3, 5, 4, 0)),
    ],
)
@torch.no_grad()
def test_the_kernels_round_only_their_results(name, sizes):
    arguments = (examples.norm_arguments if name == "layer_norm" else examples.window_arguments)(*sizes)
    arguments = examples.rounded(arguments, torch.bfloat16)
    if "padding" in arguments:
        arguments["padding"] = arguments["padding"].bfloat16()
    doubles = {key: value.double() for key, value in examples.floating(arguments).items()}
    found, expected = getattr(bip3d_kernels, name)(**arguments), getattr(definitions, name)(**arguments | doubles)
    assert found.dtype == torch.bfloat16
    torch.testing.assert_close(found.double(), expected, rtol=2**-8, atol=1e-4)


def test_bfloat16_stays_near_float32_and_leaves_the_network_as_it_was(rooms):
    setup = stirred(Setup(rooms, "preset=small", "model.image.depths=[2,1,1,1]"))
    network, batch, found = setup.network.eval(), setup.batch(), []
    half = Precision(CPU, torch.bfloat16)
    for precision in (Precision(CPU, torch.float32), half, half, Precision(CPU, torch.float32)):
        with precision.inference():
            found.append(network(batch.views, batch.prompts))
    assert bool(half._packed) == has_bfloat16(CPU)
    assert found[1].boxes.dtype == found[1].token_logits.dtype == torch.float32
    assert 0 < (found[1].boxes - found[0].boxes).abs().mean() < 0.02
    assert (found[1].token_logits - found[0].token_logits).abs().mean() < 0.05
    assert found[1].boxes.equal(found[2].boxes) and found[0].boxes.equal(found[3].boxes)


@pytest.mark.parametrize("flag", ["avx512_bf16", "amx_bf16", "avx512_f"])
def test_a_cpu_takes_bfloat16_only_if_it_has_it_and_the_network_is_large(monkeypatch, flag):
    monkeypatch.setattr("bip3d.hardware._has_onednn", lambda *_: True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {flag: True})
    large, small = torch.nn.Linear(4000, 4000, device="meta"), torch.nn.Linear(1000, 1000, device="meta")
    assert pick_dtype("auto", CPU, large) == (torch.bfloat16 if "bf16" in flag else torch.float32)
    assert pick_dtype("auto", CPU, small) == pick_dtype("float32", CPU, large) == torch.float32


def test_a_user_chooses_the_precision(model, capture, cli, tmp_path):
    written = {}
    for name in ("auto", "float32", "bfloat16"):
        options = "--device", "cpu", "--precision", name, "--threshold", 0, "--no-pictures"
        assert cli("predict", capture, "--model", model, "--out", tmp_path / name, *options)[0] == 0
        written[name] = (tmp_path / name / "predictions.json").read_text()
    assert written["auto"] == written["float32"] != written["bfloat16"]
    with pytest.raises(Bip3dError, match="the precision is half, not one of auto, float32, bfloat16"):
        bip3d.load(model, precision="half")

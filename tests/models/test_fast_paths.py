"""What keeps the network fast, checked without a clock or a GPU."""

import copy
from contextlib import nullcontext

import pytest
import torch
import torch.nn.functional as F
from torch._dynamo.testing import CompileCounterWithBackend
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from bip3d.inference.detector import Detector
from bip3d.models.layers import cpu
from bip3d.models.layers.blocks import same_group_mask
from bip3d.models.layers.cpu import all_at_once
from tests.helpers import Setup, stirred, total_loss

pytestmark = pytest.mark.filterwarnings("ignore:Dynamo detected a call to a `functools.lru_cache`")

both_designs = pytest.mark.parametrize(
    "setup", ["preset=small", "preset=small_seeded model.fusion=late"], indirect=True
)


@pytest.fixture
def setup(rooms, request):
    design = getattr(request, "param", "preset=small").split()
    return stirred(Setup(rooms, *design, "model.image.depths=[2,1,1,1]", "model.text.layers=2"))


def gradients(setup, batch):
    return torch.autograd.grad(total_loss(setup, batch), list(setup.network.parameters()))


@pytest.mark.parametrize(("inputs", "outputs"), [(130, 257), (257, 130), (5, 7)])
@pytest.mark.parametrize("activation", ["none", "relu"])
def test_onednn_gives_pytorchs_values_and_gradients(inputs, outputs, activation, monkeypatch):
    if not torch.backends.mkldnn.is_available():
        pytest.skip("this build of PyTorch has no oneDNN")
    products, product = [], cpu._product
    monkeypatch.setattr(cpu, "_HAS_ONEDNN", True)  # It is only chosen with AVX-512, but it runs on any CPU.
    monkeypatch.setattr(cpu, "_SMALLEST", 0)
    monkeypatch.setattr(cpu, "_product", lambda *arguments: products.append(1) or product(*arguments))
    torch.manual_seed(0)
    layer, x = cpu.Linear(inputs, outputs), torch.randn(9, 3, inputs).transpose(0, 1).requires_grad_()
    found, expected = layer(x, activation), F.linear(x, layer.weight, layer.bias)
    expected, upstream = expected.relu() if activation == "relu" else expected, torch.randn_like(found)
    results = [(y, *torch.autograd.grad(y, (x, layer.weight, layer.bias), upstream)) for y in (found, expected)]
    torch.testing.assert_close(*results)
    with torch.no_grad():
        torch.testing.assert_close(layer(x, activation), expected)
    assert len(products) == (4 if inputs > 128 else 3)  # two outputs, the input's gradient, and a large weight's


def test_attention_in_bands_is_attention(monkeypatch):
    monkeypatch.setattr(cpu, "_BAND", 4)
    torch.manual_seed(0)
    inputs = [torch.randn(2, 3, 11, 8, requires_grad=True) for _ in range(3)]
    mask = same_group_mask(torch.tensor([[0, 1, 1, 1, 1, 1, 2, 2, 3, 3, 3], [0, 1, 1, 2, 2, 2, 2, 2, 2, -1, -1]]))
    outputs = cpu.attention_in_bands(*inputs, mask, 0), F.scaled_dot_product_attention(*inputs, mask)
    torch.testing.assert_close(*((y, *torch.autograd.grad(y.square().sum(), inputs)) for y in outputs))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_chunks_and_recomputation_keep_the_gradients(setup, monkeypatch, device):
    batch, calls = setup.batch(), []
    expected = gradients(setup, batch)
    monkeypatch.setattr("bip3d.models.layers.cpu._CHUNK_ELEMENTS", 700 * 64)
    setup.network.recompute_cheaply(device)
    torch.testing.assert_close(gradients(setup, batch), expected, atol=2e-3, rtol=1e-3)

    setup.network.image_encoder.register_forward_pre_hook(lambda _, inputs: calls.append(len(inputs[0])))
    setup.network.encode_scene(batch.views)
    with all_at_once():
        setup.network.encode_scene(batch.views)
    assert calls == [2, 1, 3]


@both_designs
def test_the_network_never_waits_for_the_host(setup, monkeypatch):
    """A meta tensor has no values to read, so any such wait fails. A copy from the host is a wait as well."""
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # It refuses the meta device.
    from_host = []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            tensors = [leaf for leaf in tree_leaves((args, kwargs)) if torch.is_tensor(leaf)]
            from_host.extend(str(function) for tensor in tensors if tensor.is_cpu and tensor.ndim)
            return function(*args, **kwargs or {})

    batch, network = setup.batch(setup.sample(0, [0, 6]), setup.sample(1)).to("meta"), setup.network.to("meta")
    network(batch.views, batch.prompts, batch.noisy)  # Fills the caches of fixed tables.
    with Watch():
        network(batch.views, batch.prompts, batch.noisy).boxes.sum().backward()
    assert from_host == []


@pytest.mark.slow
@both_designs
def test_the_whole_network_is_one_graph(setup):
    batch = setup.batch()
    inputs = batch.views, batch.prompts, batch.noisy
    compiled = torch.compile(setup.network, backend="eager", fullgraph=True)
    torch.testing.assert_close(compiled(*inputs).boxes, setup.network(*inputs).boxes, atol=1e-4, rtol=0)


@pytest.mark.slow
def test_blocks_compile_once_for_any_views_and_prompts(setup):
    torch.compiler.reset()
    eager, counter = copy.deepcopy(setup.network), CompileCounterWithBackend("eager")
    setup.network.compile_blocks(counter)
    counts = []
    for views, phrases in ((3, 10), (5, 12), (2, 17)):
        sample = setup.sample(0, range(views))
        sample.prompts[0].phrases += ["lamp"] * (phrases - 10)
        batch = setup.batch(sample)
        boxes = [network(batch.views, batch.prompts).boxes for network in (setup.network, eager)]
        torch.testing.assert_close(*boxes, atol=1e-4, rtol=0)
        counts.append(counter.frame_count)
    assert counts == [7, 7, 7]  # five Swin blocks, an image layer and the spatial FFN


def test_a_class_list_is_read_once_for_many_scans(setup):
    detector, reads = Detector(setup.bundle), []
    setup.network.eval().text_encoder.register_forward_hook(lambda *_: reads.append(1))
    scans = [detector.encode(setup.shards.scan(number).read([0, 6])) for number in (0, 1)]
    found = [detector.detect_raw(scan, names) for scan in scans for names in (["bed", "lamp"], ["lamp", "bed"])]
    assert len(reads) == 2
    assert (found[-1].scores == Detector(setup.bundle).detect_raw(scans[1], ["lamp", "bed"]).scores).all()

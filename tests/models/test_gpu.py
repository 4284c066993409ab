"""The GPU's fast paths against the plain ones. They need no fixture, so that a bare GPU machine can run them."""

import copy
from contextlib import nullcontext
from itertools import count

import pytest
import torch

from benchmarks.graph_emulator import emulated_graphs
from benchmarks.workloads import cropped, padded, samples
from bip3d.errors import Bip3dError
from bip3d.losses.config import LossConfig
from bip3d.losses.criterion import compute_losses
from bip3d.models import config
from bip3d.models.bip3d.model import BIP3D
from bip3d.models.graphs import GraphedForward

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def network_of(design, device, dropout=0.0):
    torch.manual_seed(0)
    sizes = config.small()
    sizes.image.depths, sizes.image.window = [2, 2, 1, 1], 7
    sizes.image.drop_path = sizes.text.dropout = sizes.enhancer.fusion_dropout = dropout
    if design == "proposals":
        sizes.seeds.count, sizes.fusion, sizes.decoder.relations, sizes.spatial.depth_prior = 48, "late", True, True
        sizes.decoder.rerank = sizes.decoder.suppression = True
    network = BIP3D(sizes)
    for parameter in network.parameters():  # A new model has whole branches at zero, which would hide their faults.
        parameter.data += 0.03 * torch.randn_like(parameter)
    if design == "anchors":
        network.decoder.anchors.uniform_(-1, 1)[:, 2] += 2
    return network.to(device)


def learn(network, sample, dtype=torch.float32):
    """Add a sample's gradients to the network's, and return its loss."""
    views, prompts, noisy, targets = (part.to(network.device) for part in sample)
    if network.seeding is not None:
        targets.objects, targets.is_object = targets.boxes, torch.ones_like(targets.boxes[..., 0], dtype=torch.bool)
    torch.manual_seed(len(views.images))
    with torch.autocast(network.device.type, dtype, enabled=dtype != torch.float32):
        predictions = network(views, prompts, noisy)
    losses = compute_losses(predictions, views, prompts, targets, network.config, LossConfig())
    loss = sum(losses.normalised(30, 200, len(views.images), 30).values())
    loss.backward()
    return loss.item()


def gradient_error(network, reference):
    found, expected = (torch.cat([p.grad.flatten() for p in model.parameters()]) for model in (network, reference))
    return ((found - expected).norm() / expected.norm()).item()


@pytest.mark.parametrize("design", ["anchors", "proposals"])
def test_buckets_change_no_loss_and_no_gradient(design):
    plain, bucketed = network_of(design, "cpu"), network_of(design, "cpu")
    [sample] = map(cropped, samples([2], phrases=9))
    assert learn(bucketed, padded(sample)) == pytest.approx(learn(plain, sample), rel=1e-5)
    assert gradient_error(bucketed, plain) < 1e-4


def test_buckets_leave_a_run_few_shapes():
    def shapes(run):
        return {(prompts.ids.shape, noisy.boxes.shape) for _, prompts, noisy, _ in run}

    run = list(samples([1] * 50))
    assert len(shapes(map(padded, run))) <= 2 < 30 < len(shapes(run))


@pytest.fixture
def device():
    """The GPU, or else a CPU on which graphs are emulated."""
    with nullcontext() if torch.cuda.is_available() else emulated_graphs():
        yield "cuda" if torch.cuda.is_available() else "cpu"


@pytest.mark.slow
@pytest.mark.parametrize(
    "dtype", [torch.float32, *(pytest.param(half, marks=needs_gpu) for half in (torch.bfloat16, torch.float16))]
)
@pytest.mark.parametrize(("design", "checkpointing"), [("anchors", False), ("anchors", True), ("proposals", False)])
def test_graphs_give_the_eager_losses_and_gradients(design, checkpointing, dtype, device):
    """Shapes grow, shrink and return; weights change; gradients accumulate; and dropout follows the seed."""
    eager = network_of(design, device, dropout=0.2)
    graphed = copy.deepcopy(eager)
    graphed.recompute_activations() if checkpointing else graphed.recompute_cheaply("cuda")
    graphed.forward = GraphedForward(graphed)
    run = [*samples([2, 3, 1, 3, 1], phrases=9), *samples([3], phrases=100), *samples([3, 2], phrases=9)]
    for number, sample in enumerate(map(padded, map(cropped, run)), start=1):
        assert learn(graphed, sample, dtype) == pytest.approx(learn(eager, sample, dtype), rel=1e-4)
        assert gradient_error(graphed, eager) < (1e-3 if dtype == torch.float32 else 2e-2)
        if number % 2 == 0:
            for ours, theirs in zip(graphed.parameters(), eager.parameters(), strict=True):
                theirs.data -= 1e-3 * theirs.grad.sign()
                ours.data.copy_(theirs)
                ours.grad = theirs.grad = None


def test_a_graph_that_disagrees_with_its_network_is_refused(device):
    network, calls = network_of("anchors", device), count(1)
    network.image_encoder.register_forward_hook(lambda _, __, tokens: tokens * (-1) ** next(calls))
    network.forward = GraphedForward(network)
    with pytest.raises(Bip3dError, match=r"train\.graphs=false"):
        learn(network, cropped(next(samples([1], phrases=9))))


@needs_gpu
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 0.02), (torch.float16, 0.05), (torch.bfloat16, 0.15)])
def test_a_gpu_gives_the_cpus_loss_and_gradients(dtype, tolerance):
    reference, network = network_of("anchors", "cpu"), network_of("anchors", "cuda")
    network.check_kernels(network.device, dtype)
    [sample] = samples([3], phrases=20)
    assert learn(network, sample, dtype) == pytest.approx(learn(reference, sample), rel=tolerance / 10)
    assert gradient_error(network, reference) < tolerance

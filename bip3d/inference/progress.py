"""A progress bar for the network, which on a CPU can take a minute over one scan."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tqdm import tqdm

from bip3d.models.network import BIP3D
from bip3d_kernels import backend_name


@contextmanager
def layer_progress(network: BIP3D, views: int, questions: int) -> Iterator[None]:
    """Count the views that pass the image encoder, and each enhancer layer for each question."""
    layers = network.feature_enhancer.image_layers
    title = f"Predicting ({backend_name(network.decoder.anchors.device)} kernels)"
    form = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(desc=title, total=views * (1 + questions * len(layers)), bar_format=form) as bar, ExitStack() as hooks:

        def count(module: Any, inputs: Any, tokens: Any) -> None:
            bar.total = max(bar.total or 0, bar.n + len(tokens))  # A long class list takes several passes.
            bar.update(len(tokens))

        for module in (network.image_encoder, *layers):
            hooks.enter_context(module.register_forward_hook(count))
        yield

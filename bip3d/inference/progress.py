"""A progress bar for the network, which on a CPU can take a minute over one scan."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tqdm import tqdm

from bip3d.models.base import Network
from bip3d_kernels import backend_name


@contextmanager
def layer_progress(network: Network, views: int, questions: int) -> Iterator[None]:
    modules, total = network.progress_hooks(views, questions)
    title = f"Predicting ({backend_name(network.device)} kernels)"
    form = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(desc=title, total=total, bar_format=form) as bar, ExitStack() as hooks:

        def count(module: Any, inputs: Any, tokens: Any) -> None:
            bar.total = max(bar.total or 0, bar.n + len(tokens))  # A long class list takes several passes.
            bar.update(len(tokens))

        for module in modules:
            hooks.enter_context(module.register_forward_hook(count))
        yield

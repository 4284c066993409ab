"""Counts the bytes that a worker sends in one step of Swin-B: `python -m benchmarks.traffic [STAGE...]`.

One real worker trains among peers that PyTorch only pretends to have. Each collective that it calls counts with the
bytes that a rank sends in a ring.
"""

import inspect
import os
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
import torch.distributed as dist
from torch.testing._internal.distributed.fake_pg import FakeStore

from bip3d.config.loading import load_settings
from bip3d.data.datasets import open_data
from bip3d.data.loader import TrainingLoader
from bip3d.data.prompts import PromptEncoder
from bip3d.data.sample import SampleBuilder
from bip3d.losses.criterion import compute_losses
from bip3d.losses.denoising import noisy_copies
from bip3d.training.initial_model import initial_model
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards

# Each collective's argument that holds the whole tensor, and how often that goes round the ring.
_COLLECTIVES = {
    "all_reduce": ("tensor", 2),
    "reduce": ("tensor", 1),
    "broadcast": ("tensor", 1),
    "all_gather_into_tensor": ("output_tensor", 1),
    "reduce_scatter_tensor": ("input", 1),
}
_WORKERS, _BERT_WORDS = 32, 30522


@contextmanager
def counting() -> Iterator[Counter[str]]:
    """Count this rank's sent bytes by collective. Enter it before DeepSpeed starts, which keeps what it finds."""
    sent = Counter[str]()

    def counted(name: str, whole: str, rounds: int) -> Callable:
        function = getattr(dist, name)
        signature = inspect.signature(function)

        def call(*arguments: Any, **options: Any) -> Any:
            size, ranks = signature.bind(*arguments, **options).arguments[whole].nbytes, dist.get_world_size()
            sent[name] += rounds * size * (ranks - 1) // ranks
            return function(*arguments, **options)

        return call

    with ExitStack() as stack:
        for name, rule in _COLLECTIVES.items():
            stack.enter_context(patch.object(dist, name, counted(name, *rule)))
        yield sent


def main(stages: list[int]) -> None:
    warnings.simplefilter("ignore", FutureWarning)  # DeepSpeed calls collectives by their older names.
    os.environ.update(DS_ACCELERATOR="cpu", RANK="0", LOCAL_RANK="0", WORLD_SIZE=str(_WORKERS))
    dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=_WORKERS)
    from bip3d.training.worker.deepspeed import Engine

    with tempfile.TemporaryDirectory() as folder, counting() as sent:
        write_shards(generated_rooms("train", 2), rooms := f"{folder}/rooms")
        words = "preset=swin_base", "init.image=null", "init.text=null", f"data.train={rooms}", f"data.val={rooms}"
        settings = load_settings(None, [*words, "data.views=1", "camera.width=128", "camera.height=128"])
        shards = open_data(settings.data, settings.task)[0]
        for settings.train.zero_stage in stages:
            for dtype in (torch.float32, torch.bfloat16):
                with patch("tokenizers.Tokenizer.get_vocab_size", return_value=_BERT_WORDS):
                    bundle = initial_model(settings, shards)
                maker = SampleBuilder(
                    bundle.classes, settings.data, bundle.camera, partial(noisy_copies, config=settings.loss)
                )
                loader = TrainingLoader(shards, maker, PromptEncoder(bundle.tokenizer, 512), 0, range(2), 1, 1)
                weights = sum(parameter.numel() for parameter in bundle.network.parameters())
                engine = Engine(bundle.network.train(), settings, torch.device("cpu"), dtype, passes=1)
                for batch in loader.batches():  # ZeRO-3 learns the order of the layers in the first step.
                    sent.clear()
                    found = engine.forward(batch.views, batch.prompts, batch.noisy)
                    losses = compute_losses(
                        found, batch.views, batch.prompts, batch.targets, settings.model, settings.loss
                    )
                    engine.backward_and_step(torch.stack(list(losses.normalised(*batch.totals).values())).sum(), 0)
                parts = ", ".join(f"{name} {size / 1e9:.2f}" for name, size in sent.items() if size > 5e6)
                case = f"{weights / 1e6:.0f} M weights, {_WORKERS} workers, ZeRO-{engine.stage}, {dtype}"
                print(f"{case}: {sent.total() / 1e9:.2f} GB ({parts})", flush=True)


if __name__ == "__main__":
    main([*map(int, sys.argv[1:] or range(4))])

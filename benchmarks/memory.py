"""The peak memory of real runs' first CPU worker, against the dry run's estimate: `python -m benchmarks.memory`."""

import argparse
import subprocess
import sys
import tempfile

from mlflow import MlflowClient

from benchmarks.report import row
from bip3d.config.loading import load_settings
from bip3d.training.memory_estimate import Estimate
from data_shards.rooms.generate import generated_rooms
from data_shards.shards.writer import write_shards

# The last step's figure covers whole steps, and the checkpoints between them.
COMMON = "init.image=null init.text=null train.device=cpu train.steps=3 train.checkpoint_every=1 data.eval_views=1"
_BASE = "preset=swin_base train.workers=2 train.batch_size=2 data.views=1"
CASES = [
    "preset=small_seeded train.workers=2",
    "preset=brt train.workers=1 train.batch_size=1",
    "preset=swin_tiny train.workers=1 train.batch_size=1 data.views=4",
    "preset=swin_tiny train.workers=1 train.batch_size=1 data.views=12 train.precision=float32",
    *(f"{_BASE} train.zero_stage={stage}" for stage in range(4)),
    # The estimate's constants were fitted to the cases above, and not to these.
    f"{_BASE} train.activation_checkpointing=true",
    "preset=swin_tiny train.workers=2 train.batch_size=2 data.views=2 model.use_depth=false model.fusion=late",
    "preset=swin_tiny train.workers=1 train.batch_size=1 data.views=3 model.image.backbone=resnet50.a1_in1k",
    "preset=brt_small train.workers=1",
]


def compare(case: str, rooms: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        uri = f"sqlite:///{folder}/mlflow.db"
        words = [*COMMON.split(), *case.split(), f"data.train={rooms}", f"data.val={rooms}"]
        words += f"output={folder}/run", f"mlflow.uri={uri}"
        finished = subprocess.run([sys.executable, "-m", "bip3d", "train", *words], capture_output=True, text=True)
        if finished.returncode:
            raise RuntimeError(finished.stderr)
        client = MlflowClient(uri)
        (run,) = client.search_runs([client.get_experiment_by_name("bip3d").experiment_id])
    settings, measured = load_settings(None, words), run.data.metrics["memory/peak_gb"]
    estimate = Estimate.of(settings, "cpu", settings.train.workers or 1).peak(settings) / 1e9
    row(f"`{case}`", f"{measured:.2f} GB", f"estimated {estimate:.2f} GB", f"{estimate / measured - 1:+.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help="settings, in one quoted string for each run")
    cases = parser.parse_args().cases
    with tempfile.TemporaryDirectory() as rooms:
        write_shards(generated_rooms("train", 2), rooms)
        for case in cases:
            compare(case, rooms)


if __name__ == "__main__":
    main()

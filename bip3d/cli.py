"""The `bip3d` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bip3d.errors import Bip3dError
from bip3d.fields import require
from data_shards.errors import DataError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if rest and (options.run is not _train or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognised arguments: {' '.join(rest)}")
    options.overrides = getattr(options, "overrides", []) + rest  # They may stand on both sides of --config.
    try:
        options.run(options)
    except (Bip3dError, DataError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bip3d", description="Posed images and text in, oriented 3D boxes out.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    train = commands.add_parser(
        "train", help="train and score a detector", description="With no arguments: the small model on generated rooms."
    )
    train.add_argument(
        "overrides", nargs="*", metavar="key=value", help="such as data.train=SHARDS or preset=swin_tiny"
    )
    train.add_argument("--config", type=Path, metavar="YAML", help="a file of settings")
    train.add_argument("--show", action="store_true", help="print all settings, and stop")
    train.set_defaults(run=_train)

    shard = commands.add_parser("shard", help="convert a dataset to shards")
    shard.add_argument(
        "source", type=Path, metavar="SOURCE", help="an ARKitScenes 3dod folder: all of it, a fold or a scan"
    )
    shard.add_argument("out", metavar="OUT", help="a new or empty folder")
    shard.set_defaults(run=_shard)

    evaluate = commands.add_parser(
        "evaluate", help="score a model or a predictions file", description="Give one of the two pairs of options."
    )
    model = evaluate.add_argument_group("score a model")
    model.add_argument("--model", type=Path, metavar="FOLDER")
    model.add_argument("--data", metavar="SHARDS")
    model.add_argument("--views", type=int, help="of each scan; default: as in the model's training run")
    model.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    model.add_argument("--save", type=Path, metavar="DIR", help="also write predictions.json and truth.json there")
    files = evaluate.add_argument_group("score anyone's predictions")
    files.add_argument("--predictions", type=Path, metavar="P.json")
    files.add_argument("--truth", type=Path, metavar="T.json")
    evaluate.add_argument("--json", action="store_true", help="print JSON instead of a table")
    evaluate.set_defaults(run=_evaluate)
    return parser


def _train(options: argparse.Namespace) -> None:
    from bip3d.training.overrides import load_settings, to_yaml

    settings = load_settings(options.config, options.overrides)
    if options.show:
        print(to_yaml(settings), end="")
        return
    from bip3d.training.run import train

    train(settings)


def _shard(options: argparse.Namespace) -> None:
    from data_shards.sources import open_source
    from data_shards.writer import write_shards

    summary = write_shards(open_source(options.source), options.out)
    print(f"Wrote to {options.out}: scans {summary.scans}, frames {summary.frames}, boxes {summary.boxes}")
    for why, count in Counter(summary.dropped.values()).items():
        names = [name for name, reason in summary.dropped.items() if reason == why]
        print(f"Dropped {count} ({why}): {', '.join(names[:3])}" + (", … see manifest.json" if count > 3 else ""))


def _evaluate(options: argparse.Namespace) -> None:
    given = [
        name for name in ("model", "data", "predictions", "truth", "views", "save") if vars(options)[name] is not None
    ]
    from_files = given == ["predictions", "truth"]
    require(
        from_files or (given[:2] == ["model", "data"] and not {"predictions", "truth"} & set(given)),
        "give either --model and --data, or just --predictions and --truth",
    )
    require(options.views is None or options.views > 0, "--views must be at least 1")
    from bip3d.evaluation.detection import score_detections
    from bip3d.evaluation.objects import read_objects
    from bip3d.evaluation.table import score_table

    if from_files:
        predictions, truth = read_objects(options.predictions, scored=True), read_objects(options.truth, scored=False)
    else:
        from bip3d.inference.dataset import predict_shards

        predictions, truth = predict_shards(options.model, options.data, options.views, options.device, options.save)
    scores = score_detections(predictions, truth)
    if missing := [scan for scan in truth if scan not in predictions]:
        print(
            f"note: {len(missing)} scans, such as {missing[0]!r}, have no predictions and count as missed",
            file=sys.stderr,
        )
    print(json.dumps(scores, indent=2) if options.json else score_table(scores))

"""The `bip3d` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from bip3d.errors import Bip3dError, TerminatedError
from bip3d.fields import require
from bip3d.redaction import without_credentials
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
        print(without_credentials(f"error: {error}"), file=sys.stderr)
        return 143 if isinstance(error, TerminatedError) else 1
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
    source = train.add_mutually_exclusive_group()
    source.add_argument("--config", metavar="YAML", help="a file of settings")
    source.add_argument("--resume", metavar="RUN", help="go on with the run in this folder or URL, with its settings")
    train.add_argument("--dry-run", action="store_true", help="check data, storage and cluster, and print the plan")
    train.add_argument("--show", action="store_true", help="print all settings, and stop")
    train.set_defaults(run=_train)

    shard = commands.add_parser(
        "shard", help="convert a dataset to shards", description="Run again, it goes on where it was stopped."
    )
    shard.add_argument(
        "source",
        type=Path,
        metavar="SOURCE",
        help="EmbodiedScan's folder or one of its infos files, ARKitScenes' 3dod, or ScanNet's posed_images or scans",
    )
    shard.add_argument(
        "out", metavar="OUT", help="a new folder or URL; EmbodiedScan's splits go to OUT/train and so on"
    )
    shard.add_argument("--split", choices=("train", "val", "test"), help="write just this one, straight to OUT")
    shard.add_argument("--root", type=Path, metavar="DIR", help="holds scannet/, 3rscan/ and so on, if SOURCE does not")
    shard.add_argument("--skip-damaged", action="store_true", help="leave damaged files out, instead of failing")
    shard.set_defaults(run=_shard)

    verify = commands.add_parser("verify", help="check shards: checksums, counts and geometry")
    verify.add_argument("shards", metavar="SHARDS", help="a folder or URL: one set, or a folder of splits")
    verify.add_argument("--sheet", type=Path, metavar="PNG", help="the contact sheet; default: a new file here")
    verify.add_argument("--scans", type=int, default=20, help="of each source, whose geometry is checked; default: 20")
    verify.add_argument("--quick", action="store_true", help="read only those scans, not every byte")
    verify.set_defaults(run=_verify)

    evaluate = commands.add_parser(
        "evaluate", help="score a model or a predictions file", description="Give one of the two pairs of options."
    )
    model = evaluate.add_argument_group("score a model")
    model.add_argument("--model", metavar="FOLDER")
    model.add_argument("--data", metavar="SHARDS", nargs="+")
    model.add_argument("--sources", metavar="NAME", nargs="+", help="score only these, such as scannet")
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
    from bip3d.training.overrides import load_settings, resumed_settings, to_yaml

    if options.resume is None:
        settings = load_settings(options.config, options.overrides)
    else:
        settings = resumed_settings(options.resume, options.overrides)
    if options.show:
        print(to_yaml(settings), end="")
    elif options.dry_run:
        from bip3d.training.dry_run import dry_run

        dry_run(settings)
    else:
        from bip3d.training.run import train

        train(settings)


def _shard(options: argparse.Namespace) -> None:
    from bip3d.sharding.job import build_shards

    build_shards(options.source, options.out, options.split, options.root, options.skip_damaged)


def _verify(options: argparse.Namespace) -> None:
    require(options.scans > 0, "--scans must be at least 1")
    from bip3d.sharding.verify import verify

    verify(options.shards, options.sheet, options.scans, options.quick)


def _evaluate(options: argparse.Namespace) -> None:
    given = [
        name
        for name in ("model", "data", "predictions", "truth", "views", "save", "sources")
        if vars(options)[name] is not None
    ]
    from_files = given == ["predictions", "truth"]
    require(
        from_files or (given[:2] == ["model", "data"] and not {"predictions", "truth"} & set(given)),
        "give either --model and --data, or just --predictions and --truth",
    )
    require(options.views is None or options.views > 0, "--views must be at least 1")
    from bip3d.evaluation.detection import score_detections
    from bip3d.evaluation.objects import read_objects
    from bip3d.evaluation.table import score_json, score_table

    partial = None
    if from_files:
        predictions, truth = read_objects(options.predictions, scored=True), read_objects(options.truth, scored=False)
    else:
        from bip3d.inference.dataset import predict_shards
        from data_shards.selection import Selection

        shards = Selection(options.data, options.sources)
        unscorable, partial = f"{shards.name} has no labels, so it cannot be scored", shards.partial
        require(shards.labelled or options.save is not None, f"{unscorable}; --save DIR writes its predictions")
        predictions, truth = predict_shards(options.model, shards, options.views, options.device, options.save)
        if not shards.labelled:
            print(without_credentials(f"{unscorable}. Its predictions are in {options.save}"), file=sys.stderr)
            return
    scores = score_detections(predictions, truth)
    if missing := [scan for scan in truth if scan not in predictions]:
        print(
            f"note: {len(missing)} scans, such as {missing[0]!r}, have no predictions and count as missed",
            file=sys.stderr,
        )
    print((score_json if options.json else score_table)(scores, partial))

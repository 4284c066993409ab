"""`bip3d train`, `bip3d ablate` and `bip3d compare`."""

import argparse
from pathlib import Path

from bip3d.redaction import without_credentials


def add_commands(commands: argparse._SubParsersAction) -> None:
    train = commands.add_parser(
        "train", help="train and score a model", description="With no arguments: the small model on generated rooms."
    )
    train.add_argument(
        "overrides", nargs="*", metavar="key=value", help="such as data.train=SHARDS or preset=swin_tiny"
    )
    source = train.add_mutually_exclusive_group()
    source.add_argument("--config", metavar="YAML", help="a file of settings")
    source.add_argument("--resume", metavar="RUN", help="continue the run in this folder or URL, with its settings")
    train.add_argument("--dry-run", action="store_true", help="check everything, try one step, and print the plan")
    train.add_argument("--show", action="store_true", help="print all settings, and stop")
    train.set_defaults(run=_train, extra="train")

    ablate = commands.add_parser(
        "ablate", help="run a study: variants × seeds", description="Runs that have already finished are skipped."
    )
    ablate.add_argument("study", metavar="YAML")
    ablate.add_argument(
        "overrides",
        nargs="*",
        metavar="key=value",
        help="rooms=true, seeds=[0,1], parallel=4, output=FOLDER, or any setting for all runs",
    )
    ablate.add_argument("--show", action="store_true", help="check the study, list its runs, and stop")
    ablate.set_defaults(run=_ablate, extra="train")

    compare = commands.add_parser("compare", help="tabulate and chart the runs of an MLflow experiment")
    compare.add_argument("experiment", metavar="EXPERIMENT")
    compare.add_argument("--uri", help="the MLflow store; default: MLFLOW_TRACKING_URI, or else runs/mlflow.db")
    compare.add_argument("--metrics", nargs="+", metavar="KEY", help="such as 0.25/tail; default: the overall scores")
    compare.add_argument("--format", choices=("text", "markdown", "csv"), default="text")
    compare.add_argument("--out", type=Path, metavar="DIR", help="also write comparison.md, .csv and .png there")
    compare.set_defaults(run=_compare, extra="train")


def _train(options: argparse.Namespace) -> None:
    from bip3d.config.loading import load_settings, resumed_settings, to_yaml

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
        from bip3d.training.train import train

        train(settings)


def _ablate(options: argparse.Namespace) -> None:
    from bip3d.studies.definition import load_study

    study = load_study(options.study, options.overrides)
    if options.show:
        print(without_credentials(study.outline()))
    else:
        from bip3d.studies.run import run_study

        run_study(study)


def _compare(options: argparse.Namespace) -> None:
    from bip3d.studies.comparison import compare
    from bip3d.studies.report import FORMATS, report_files
    from bip3d.training.history import default_uri, read_runs
    from data_shards.io.publishing import publish

    comparison = compare(read_runs(options.uri or default_uri(), options.experiment), options.metrics)
    print(FORMATS[options.format](comparison))
    if options.out is not None:
        publish(options.out, report_files(comparison).items())

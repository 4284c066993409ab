"""`bip3d evaluate`, `bip3d ensemble` and `bip3d submit`."""

import argparse
import sys
from pathlib import Path

from bip3d.cli.data import add_detector_options, add_device_options
from bip3d.errors import require
from bip3d.redaction import without_credentials

_DETAILS = ("method", "team", "authors", "e-mail", "institution", "country")  # The leaderboard asks for these.
_SAVED = ("predictions.json", "truth.json")


def add_commands(commands: argparse._SubParsersAction) -> None:
    evaluate = commands.add_parser(
        "evaluate",
        help="score a model, the lifted 2D detector, or a predictions file",
        description="Give either --data, or --predictions and --truth.",
    )
    model = evaluate.add_argument_group("score a model, or without one the lifted 2D detector")
    model.add_argument("--data", metavar="SHARDS", nargs="+")
    add_detector_options(model)
    model.add_argument("--classes", metavar="a,b", help="look for and score only these; default: those of the shards")
    model.add_argument("--sources", metavar="NAME", nargs="+", help="score only these, such as scannet")
    model.add_argument("--task", choices=("detection", "grounding"), help="default: what the model was trained for")
    _add_model_options(model)
    model.add_argument("--save", type=Path, metavar="DIR", help="also write predictions.json and truth.json there")
    files = evaluate.add_argument_group("score anyone's predictions")
    files.add_argument("--predictions", type=Path, metavar="P.json")
    files.add_argument("--truth", type=Path, metavar="T.json")
    evaluate.add_argument("--json", action="store_true", help="print JSON instead of a table")
    evaluate.add_argument("--report", type=Path, metavar="DIR", help="also write a report on the errors' causes there")
    evaluate.set_defaults(run=_evaluate)

    ensemble = commands.add_parser("ensemble", help="merge several models' predictions")
    ensemble.add_argument("members", type=Path, nargs="+", metavar="P.json", help="as `evaluate --save` writes them")
    ensemble.add_argument("--out", type=Path, required=True, metavar="JSON")
    ensemble.add_argument("--iou", type=float, default=0.4, help="above which the weaker box goes; default: 0.4")
    ensemble.set_defaults(run=_ensemble)

    submit = commands.add_parser(
        "submit",
        help="write a file for EmbodiedScan's grounding leaderboard",
        description="Several models or files make an ensemble. Nothing is uploaded.",
    )
    submit.add_argument("--data", required=True, metavar="SHARDS", help="the test split")
    submit.add_argument("--out", type=Path, required=True, metavar="PKL")
    source = submit.add_mutually_exclusive_group(required=True)
    source.add_argument("--model", nargs="+", metavar="MODEL", default=[])
    source.add_argument("--predictions", type=Path, nargs="+", metavar="P.json", default=[])
    _add_model_options(submit)
    for name in _DETAILS:
        submit.add_argument(
            f"--{name}", dest=name, required=True, metavar="TEXT", nargs="+" if name == "authors" else None
        )
    submit.set_defaults(run=_submit)


def _add_model_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--descriptions", metavar="SET", help="for grounding: vg (the default), mini_vg or vg_all")
    parser.add_argument("--views", type=int, help="of each scan; default: as in the model's training run")
    add_device_options(parser)
    parser.add_argument(
        "--workers", type=int, metavar="N", help="Ray actors; default: all that fit in RAY_ADDRESS, or else no Ray"
    )


def _check_model_options(options: argparse.Namespace) -> None:
    require(options.views is None or options.views > 0, "--views must be at least 1")
    require(options.workers is None or options.workers > 0, "--workers must be at least 1")


def _evaluate(options: argparse.Namespace) -> None:
    names = (
        "data",
        "predictions",
        "truth",
        "model",
        "detector",
        "classes",
        "views",
        "save",
        "sources",
        "task",
        "descriptions",
        "workers",
    )
    given = [name for name in names if vars(options)[name] is not None]
    from_files = given == ["predictions", "truth"]
    require(
        from_files or ("data" in given and not {"predictions", "truth"} & set(given)),
        "give either --data, with or without --model, or just --predictions and --truth",
    )
    _check_model_options(options)
    require(options.descriptions is None or options.task != "detection", "--descriptions is for --task grounding")
    from bip3d.evaluation.files import read_results, results_json
    from bip3d.evaluation.scores import score
    from bip3d.evaluation.table import caveats, score_json, score_table
    from data_shards.io.publishing import publish, require_free

    if options.report is not None:
        from bip3d.diagnosis.report import FILES, error_report

        require_free(options.report, FILES)
    shards, partial, new_classes = None, None, list[str]()
    if from_files:
        predictions, truth = read_results(options.predictions, scored=True), read_results(options.truth, scored=False)
    else:
        from bip3d.evaluating import Questions, Subject, predict_set
        from data_shards.shards.dataset import ShardDataset

        shards = ShardDataset(options.data, options.sources)
        unscorable, partial = f"{shards.name} has no labels, so it cannot be scored", shards.partial
        ways = "--save DIR writes its predictions, and `bip3d submit` a leaderboard file"
        require(shards.labelled or options.save is not None, f"{unscorable}; {ways}")
        if options.save is not None:
            require_free(options.save, _SAVED)
        subject = Subject(options.model, options.detector, options.device, options.precision)
        questions = Questions(shards, options.task, options.descriptions, options.classes, options.views)
        predictions, truth, new_classes = predict_set(subject, questions, options.workers)
        if not shards.labelled:
            publish(options.save, [(_SAVED[0], results_json(predictions))])
            print(without_credentials(f"{unscorable}. Its predictions are in {options.save}"), file=sys.stderr)
            return
    scores = score(predictions, truth, new_classes)
    if missing := truth.missing_from(predictions):
        kind = "scans" if truth.task == "detection" else "descriptions"
        print(
            f"note: {len(missing)} {kind}, such as {missing[0]!r}, have no predictions and count as missed",
            file=sys.stderr,
        )
    print((score_json if options.json else score_table)(scores, partial), flush=True)
    if options.save is not None:  # The scores are printed first, so that a full disk does not lose them.
        publish(options.save, zip(_SAVED, map(results_json, (predictions, truth)), strict=True))
    if options.report is not None:
        report = error_report(predictions, truth, shards, caveats(scores, partial))
        publish(options.report, report.files.items())
        where = without_credentials(f"The full report is {options.report / FILES[0]}")
        print(f"\n{report.summary}\n\n{where}", file=sys.stderr if options.json else sys.stdout)


def _ensemble(options: argparse.Namespace) -> None:
    require(0 <= options.iou <= 1, f"--iou must be between 0 and 1, not {options.iou}")
    require(len(set(options.members)) > 1, "an ensemble needs at least two different files")
    from bip3d.evaluation.ensemble import ensemble
    from bip3d.evaluation.files import read_results, results_json
    from data_shards.io.publishing import publish_file, require_free

    require_free(options.out.parent, [options.out.name])
    members = {str(path): read_results(path, scored=True) for path in options.members}
    publish_file(options.out, results_json(ensemble(members, options.iou)))
    print(f"Merged {len(members)} files into {options.out}")


def _submit(options: argparse.Namespace) -> None:
    _check_model_options(options)
    from bip3d.evaluation.ensemble import ensemble
    from bip3d.evaluation.files import read_results
    from bip3d.evaluation.submission import prompts_in_order, submission
    from data_shards.io.publishing import publish_file, require_free
    from data_shards.shards.dataset import ShardDataset

    require_free(options.out.parent, [options.out.name])
    shards, descriptions = ShardDataset([options.data]), options.descriptions or "vg"
    prompts = prompts_in_order(shards, descriptions)
    members = {str(path): read_results(path, scored=True) for path in options.predictions}
    if options.model:
        from bip3d.evaluating import Questions, Subject, predict_set
        from bip3d.weights.importing import describe_any

        for folder in options.model:  # Check every model before running the first, which can take hours.
            describe_any(folder)
        questions = Questions(shards, descriptions=descriptions, views=options.views)
        members = {
            folder: predict_set(Subject(folder, None, options.device, options.precision), questions, options.workers)[0]
            for folder in options.model
        }
    answers = ensemble(members)
    require(
        answers.task == "grounding", f"{next(iter(members))} holds detections, but the leaderboard is for grounding"
    )
    publish_file(options.out, submission(list(answers), prompts, {name: vars(options)[name] for name in _DETAILS}))
    print(f"Wrote {options.out}: {len(prompts)} descriptions, in their file's order.")
    if not shards.labelled:
        print(without_credentials(f"{shards.name} has no labels, so it cannot be scored here."))

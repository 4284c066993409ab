"""`bip3d predict`, `bip3d export` and `bip3d import-weights`."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from bip3d.cli.data import add_camera_options, add_detector_options, camera_options
from bip3d.errors import for_command_line, require
from bip3d.inference.limits import (
    DETECTION_THRESHOLD,
    GROUNDING_THRESHOLD,
    LIFTED_THRESHOLD,
    LIFTED_VIEWS,
    MAX_VIEWS,
    PRECISIONS,
    check_phrases,
    split_classes,
)

_LISTED = 30  # At most this many boxes are printed.


def add_commands(commands: argparse._SubParsersAction) -> None:
    predict = commands.add_parser("predict", help="find objects in a capture, and draw them")
    predict.add_argument("capture", metavar="CAPTURE", help="a recording's folder, zip or bag, a dataset, or shards")
    add_detector_options(predict)
    predict.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    predict.add_argument("--classes", metavar="a,b", help="class names; with neither this nor --text, the model's own")
    predict.add_argument("--text", action="append", default=[], help="a description of one object; may be repeated")
    predict.add_argument("--top", type=int, default=1, metavar="N", help="answers to each description; default: 1")
    predict.add_argument(
        "--threshold",
        type=float,
        help=f"the lowest score; default: {LIFTED_THRESHOLD} without a model; with one, {DETECTION_THRESHOLD}, "
        f"and {GROUNDING_THRESHOLD} for descriptions",
    )
    predict.add_argument(
        "--views", type=int, metavar="N", help=f"of each room; default: {LIFTED_VIEWS}, or as in the model's validation"
    )
    predict.add_argument("--raw", action="store_true", help="the benchmark's views and output, with nothing removed")
    predict.add_argument("--scan", metavar="ID", help="which one, if CAPTURE holds several")
    add_camera_options(predict)
    predict.add_argument("--allow-missing-depth", action="store_true", help="run an RGB-D model without any depth")
    predict.add_argument("--no-pictures", action="store_true", help="write only predictions.json, and a bag's own bag")
    predict.add_argument("--similarity", action="store_true", help="also map the position embeddings' similarity")
    predict.add_argument(
        "--attention", action="store_true", help="BrT: also draw 2D boxes and a query pair's attention"
    )
    predict.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    predict.add_argument("--precision", choices=PRECISIONS, default="auto", help="default: the fastest on this machine")
    predict.set_defaults(run=_predict)

    export = commands.add_parser("export", help="write a model as ONNX graphs, which run without PyTorch")
    export.add_argument("model", metavar="MODEL", help="a trained model's folder, URL or Hugging Face name")
    export.add_argument("out", metavar="OUT", help="a new folder or URL")
    export.set_defaults(run=_export)

    convert = commands.add_parser("import-weights", help="turn the authors' weights into a model folder")
    convert.add_argument("source", metavar="SOURCE", help="a Hugging Face name, its folder, or a .pth file")
    convert.add_argument("out", metavar="OUT", help="a new folder or URL")
    convert.add_argument("--anchors", type=Path, metavar="NPY", help="if SOURCE neither holds nor names them")
    convert.add_argument("--aggregation", choices=("plain", "depth-weighted"), help="if SOURCE does not say")
    convert.add_argument("--tokenizer", metavar="NAME", help="a Hugging Face model or folder; default: BERT's")
    convert.set_defaults(run=_import_weights)


def _note(text: object) -> None:
    print(for_command_line(text), file=sys.stderr, flush=True)


def _predict(options: argparse.Namespace) -> None:
    out, texts, threshold = options.out, list(dict.fromkeys(options.text)), options.threshold
    require(options.views is None or 0 < options.views <= MAX_VIEWS, f"--views must be between 1 and {MAX_VIEWS}")
    require(threshold is None or 0 <= threshold <= 1, "--threshold must be between 0 and 1")
    require(threshold is None or not options.raw, "--raw keeps every box, so it takes no --threshold")
    require(options.top > 0, "--top must be at least 1")
    detects = options.classes is not None or not texts
    if options.model is None:
        for name in ("text", "attention", "similarity"):
            require(not vars(options)[name], f"--{name} needs a trained model: give --model, or else only --classes")
        require(options.classes is not None, "say what to look for, as in --classes chair,sofa,backpack")
    if texts:
        check_phrases(texts)
    if options.classes is not None:
        check_phrases(split_classes(options.classes))
    import bip3d
    from data_shards.io.publishing import publish, require_free

    require_free(out)
    scan = bip3d.read_capture(options.capture, scan=options.scan, **camera_options(options))
    up = ", ".join(f"{number:z.2f}" for number in scan.source_to_world[2, :3])
    _note(f"Read {scan.id}: {len(scan.frames)} frames; up is ({up})")
    for why in dict.fromkeys(scan.dropped.values()):
        names = [name for name, other in scan.dropped.items() if other == why]
        _note(f"Left out {len(names)} ({why}): {', '.join(names[:5])}" + "…" * bool(names[5:]))
    from bip3d.inference import outputs
    from bip3d.inference.prompts import class_prompt, description_prompt

    model = bip3d.load(
        options.model,
        detector=options.detector,
        device=options.device,
        precision=options.precision,
        allow_missing_depth=options.allow_missing_depth,
    )
    if options.attention or options.similarity:
        model.detector.trained("--attention" if options.attention else "--similarity")
        from bip3d.inference import introspection

        if options.attention:
            introspection.bridged_network(model)
    detector, raw = model.detector, options.raw
    prompts = [class_prompt(detector, options.classes, threshold, raw)] if detects else []
    prompts += [description_prompt(detector, text, options.top, threshold, raw) for text in texts]
    regions = model.regions(scan, options.views, raw)
    views = sorted(view for region in regions for view in region.frames)
    if len(regions) > 1:
        _note(f"This is more than one room, so it is taken in {len(regions)} regions")
    with detector.progress([len(region.frames) for region in regions], len(prompts)):
        answers = model.predict(scan, prompts, options.views, raw)
    for prompt, answer in zip(prompts, answers, strict=True):
        if prompt.task == "grounding" and not answer:
            _note(f"Nothing scores enough for {prompt.phrases[0]!r}; --threshold 0 gives the best guess")
    found = [item for answer in answers for item in answer]
    for item in found[:_LISTED]:
        centre, size = (" ".join(f"{number:.2f}" for number in part) for part in (item.box[:3], item.box[3:6]))
        print(f"{item.score:.2f}  {item.label}  at {centre}  size {size}")

    def files() -> Iterator[tuple[str, bytes]]:
        yield "predictions.json", outputs.predictions_json(scan, found, detector.name)
        yield from outputs.ros_bag(scan, found, prompts)
        if not options.no_pictures:
            yield from outputs.pictures(scan, regions, found, prompts[0].phrases if detects else [])
        if options.similarity:
            yield "similarity.png", introspection.similarity_picture(model, model.encode(scan, options.views, raw))
        if options.attention:
            room = model.encode(scan, options.views, raw)
            yield "attention.png", introspection.attention_picture(model, scan, room, found)

    publish(out, files())
    written = ", ".join(sorted(path.name for path in out.iterdir()))
    print(f"{len(found)} boxes from {len(views)} views. In {out}: {written}")


def _export(options: argparse.Namespace) -> None:
    from bip3d.exporting.export import export_model

    worst = export_model(options.model, options.out, _note)
    print(for_command_line(f"Wrote {options.out}. Its boxes and scores differ from PyTorch's by at most {worst:.1g}."))


def _import_weights(options: argparse.Namespace) -> None:
    from bip3d.weights.folder import save_model
    from bip3d.weights.importing import Extras, open_model
    from data_shards.io.publishing import require_free

    require_free(options.out)
    weighted = options.aggregation and options.aggregation == "depth-weighted"
    bundle = open_model(options.source, Extras(options.anchors, weighted, options.tokenizer))
    save_model(bundle, options.out)
    config = bundle.network.config
    aggregation = "depth-weighted" if config.decoder.depth_weighted else "plain"
    kind = "RGB-D" if config.use_depth else "RGB"
    print(for_command_line(f"Wrote {options.out}: {kind}, {aggregation} aggregation, {bundle.task}"))

"""`bip3d shard`, `bip3d label`, `bip3d review` and `bip3d verify`."""

import argparse
from pathlib import Path
from typing import Any

from bip3d.errors import require
from bip3d.inference.limits import MAX_VIEWS, PRECISIONS, check_phrases, split_classes
from bip3d.lifting import DEFAULT_DETECTOR
from data_shards.classes import canonical


def add_camera_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that override what a capture's files say, which `predict` shares."""
    add = parser.add_argument
    add("--intrinsics", type=float, nargs=4, metavar=("FX", "FY", "CX", "CY"), help="the colour camera's, in pixels")
    add("--depth-scale", type=float, metavar="UNITS", help="depth units in a metre, such as 1000 for millimetres")
    add("--up", metavar="AXIS", help="the world axis that points up, such as y or --up=-z; default: found in the scan")
    add("--camera-height", type=float, metavar="METRES", help="the median height above the floor; default: measured")
    add("--no-check", action="store_true", help="continue even if the poses disagree with the depth or the images")
    add("--topics", default="", metavar="a,b", help="of a bag: the colour, depth or pose topics; default: found in it")
    add("--world-frame", metavar="FRAME", help="of a bag: the tf frame of the boxes; default: map, or else odom")


def camera_options(options: argparse.Namespace) -> dict[str, Any]:
    """Return those options as the arguments of `read_capture`."""
    names = "intrinsics", "depth_scale", "up", "camera_height", "topics", "world_frame"
    return {name: vars(options)[name] for name in names} | {"check": not options.no_check}


def add_detector_options(parser: argparse._ActionsContainer) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--model", help="a trained model's folder, URL or Hugging Face name")
    either.add_argument(
        "--detector",
        metavar="NAME",
        help=f"without a model, the Hugging Face name or folder of a 2D detector to lift; default: {DEFAULT_DETECTOR}",
    )


def add_device_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--precision", choices=PRECISIONS, default="auto", help="default: the fastest on the device")


def add_commands(commands: argparse._SubParsersAction) -> None:
    shard = commands.add_parser(
        "shard",
        help="convert a dataset or captures to shards",
        description="Convert a dataset or captures to shards. If it is interrupted, run it again to resume.",
    )
    shard.add_argument(
        "source",
        metavar="SOURCE",
        help="captures, bags, EmbodiedScan's folder or an infos file, ARKitScenes' 3dod, SUN RGB-D, or ScanNet",
    )
    shard.add_argument("out", metavar="OUT", help="a new folder or URL; splits go to OUT/train, OUT/val and OUT/test")
    shard.add_argument("--split", choices=("train", "val", "test"), help="write only this split, directly to OUT")
    shard.add_argument("--root", type=Path, metavar="DIR", help="the folder with EmbodiedScan's scannet/, 3rscan/, …")
    shard.add_argument("--skip-damaged", action="store_true", help="leave damaged files out, instead of failing")
    shard.add_argument(
        "--labels",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a predictions.json, a folder of them, or a review's folder: the labels to use; may be repeated",
    )
    add_camera_options(shard)
    shard.set_defaults(run=_shard)

    label = commands.add_parser(
        "label",
        help="label unlabelled shards or captures with a detector's boxes",
        description="Copy unlabelled shards, with a detector's boxes as their labels. "
        "If it is interrupted, run it again to resume.",
    )
    label.add_argument("shards", metavar="SOURCE", help="shards in a folder or at a URL, or captures")
    label.add_argument("out", metavar="OUT", help="a new folder or URL; splits go to OUT/train, OUT/val and OUT/test")
    label.add_argument("--classes", required=True, metavar="a,b", help="the class names to look for")
    add_detector_options(label)
    label.add_argument("--threshold", type=float, help="the lowest score that is kept; default: as in `predict`")
    label.add_argument("--views", type=int, metavar="N", help="of each room; default: as in `predict`")
    add_device_options(label)
    label.add_argument("--workers", type=int, metavar="N", help="Ray actors; default: one for each GPU, or else CPU")
    label.add_argument("--skip-damaged", action="store_true", help="leave out scans that fail, such as without depth")
    add_camera_options(label)
    label.set_defaults(run=_label)

    review = commands.add_parser(
        "review",
        help="correct a model's boxes in a browser",
        description="Serve a page on this machine in which boxes are corrected. Run it again to go on.",
    )
    review.add_argument("source", metavar="SOURCE", help="model-labelled shards, or captures with --predictions")
    review.add_argument(
        "--predictions",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a predictions.json, or a folder of them",
    )
    review.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the corrections")
    review.add_argument("--port", type=int, default=0, help="default: any free one")
    add_camera_options(review)
    review.set_defaults(run=_review)

    verify = commands.add_parser("verify", help="check shards: checksums, counts, geometry and labels")
    verify.add_argument("shards", metavar="SHARDS", help="a folder or URL: one set, or a folder of splits")
    verify.add_argument("--sheet", type=Path, metavar="PNG", help="where to draw the contact sheet; default: here")
    verify.add_argument("--scans", type=int, default=20, help="scans of each source to check geometry on; default: 20")
    verify.add_argument("--quick", action="store_true", help="read only those scans, and not every byte")
    verify.set_defaults(run=_verify)


def _shard(options: argparse.Namespace) -> None:
    from bip3d.sharding.conversion import build_shards
    from data_shards.options import Options

    cameras = Options(**camera_options(options))
    build_shards(
        options.source, options.out, options.split, options.root, options.skip_damaged, cameras, options.labels
    )


def _label(options: argparse.Namespace) -> None:
    classes = tuple(dict.fromkeys(map(canonical, split_classes(options.classes))))
    check_phrases(classes)
    require(options.threshold is None or 0 <= options.threshold <= 1, "--threshold must be between 0 and 1")
    require(options.views is None or 0 < options.views <= MAX_VIEWS, f"--views must be between 1 and {MAX_VIEWS}")
    require(options.workers is None or options.workers > 0, "--workers must be at least 1")
    from bip3d.sharding.labelling import Labeller, label_shards
    from data_shards.options import Options

    labeller = Labeller(classes, options.model, options.detector, options.threshold, options.views)
    hardware = options.device, options.precision, options.workers
    label_shards(
        options.shards, options.out, labeller, *hardware, options.skip_damaged, Options(**camera_options(options))
    )


def _review(options: argparse.Namespace) -> None:
    require(0 <= options.port < 2**16, "--port must be between 0 and 65535")
    from bip3d.review.server import serve
    from bip3d.review.session import open_session
    from data_shards.options import Options

    with open_session(options.source, options.predictions, options.out, Options(**camera_options(options))) as session:
        serve(session, options.port)


def _verify(options: argparse.Namespace) -> None:
    require(options.scans > 0, "--scans must be at least 1")
    from bip3d.sharding.verify import verify

    verify(options.shards, options.sheet, options.scans, options.quick)

"""`bip3d shard` and `bip3d verify`."""

import argparse
from pathlib import Path

from bip3d.errors import require


def add_camera_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--intrinsics", type=float, nargs=4, metavar=("FX", "FY", "CX", "CY"), help="of a capture's images"
    )
    parser.add_argument("--depth-scale", type=float, metavar="UNITS", help="in a metre, such as 1000 for millimetres")
    parser.add_argument("--up", metavar="AXIS", help="of the poses' world, such as y or --up=-z; default: work it out")
    parser.add_argument(
        "--camera-height", type=float, metavar="METRES", help="above the floor; default: find the floor"
    )
    parser.add_argument("--no-check", action="store_true", help="go on even if depth and poses seem to disagree")


def add_commands(commands: argparse._SubParsersAction) -> None:
    shard = commands.add_parser(
        "shard",
        help="convert a dataset or captures to shards",
        description="Run again, it goes on where it was stopped.",
    )
    shard.add_argument(
        "source",
        type=Path,
        metavar="SOURCE",
        help="captures, EmbodiedScan's folder or an infos file, ARKitScenes' 3dod, or ScanNet's posed_images or scans",
    )
    shard.add_argument(
        "out", metavar="OUT", help="a new folder or URL; EmbodiedScan's splits go to OUT/train and so on"
    )
    shard.add_argument("--split", choices=("train", "val", "test"), help="write just this one, straight to OUT")
    shard.add_argument("--root", type=Path, metavar="DIR", help="holds scannet/, 3rscan/ and so on, if SOURCE does not")
    shard.add_argument("--skip-damaged", action="store_true", help="leave damaged files out, instead of failing")
    add_camera_options(shard)
    shard.set_defaults(run=_shard)

    verify = commands.add_parser("verify", help="check shards: checksums, counts and geometry")
    verify.add_argument("shards", metavar="SHARDS", help="a folder or URL: one set, or a folder of splits")
    verify.add_argument("--sheet", type=Path, metavar="PNG", help="the contact sheet; default: a new file here")
    verify.add_argument("--scans", type=int, default=20, help="of each source, whose geometry is checked; default: 20")
    verify.add_argument("--quick", action="store_true", help="read only those scans, not every byte")
    verify.set_defaults(run=_verify)


def _shard(options: argparse.Namespace) -> None:
    from bip3d.sharding.job import build_shards
    from data_shards.options import Options

    cameras = Options(options.intrinsics, options.depth_scale, options.up, not options.no_check, options.camera_height)
    build_shards(options.source, options.out, options.split, options.root, options.skip_damaged, cameras)


def _verify(options: argparse.Namespace) -> None:
    require(options.scans > 0, "--scans must be at least 1")
    from bip3d.sharding.verify import verify

    verify(options.shards, options.sheet, options.scans, options.quick)

"""`bip3d shard` and `bip3d verify`."""

import argparse
from pathlib import Path

from bip3d.fields import require


def add_commands(commands: argparse._SubParsersAction) -> None:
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


def _shard(options: argparse.Namespace) -> None:
    from bip3d.sharding.job import build_shards

    build_shards(options.source, options.out, options.split, options.root, options.skip_damaged)


def _verify(options: argparse.Namespace) -> None:
    require(options.scans > 0, "--scans must be at least 1")
    from bip3d.sharding.verify import verify

    verify(options.shards, options.sheet, options.scans, options.quick)

"""The `bip3d` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import argparse
from collections.abc import Sequence

from bip3d.cli import data, predicting, scoring, training
from bip3d.errors import exit_code
from bip3d.tuning import tune_process


def main(arguments: Sequence[str] | None = None) -> int:
    tune_process()
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if rest and ("overrides" not in options or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognised arguments: {' '.join(rest)}")
    options.overrides = getattr(options, "overrides", []) + rest  # They may stand on both sides of --config.
    return exit_code(lambda: options.run(options))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bip3d", description="Posed images and text in, oriented 3D boxes out.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    for group in (predicting, training, data, scoring):
        group.add_commands(commands)
    return parser

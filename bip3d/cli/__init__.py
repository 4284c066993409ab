"""The `bip3d` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import argparse
import io
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import NoReturn

from bip3d.cli import data, doctor, predicting, scoring, training
from bip3d.errors import exit_code, for_command_line
from bip3d.tuning import tune_process


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(for_command_line(message))  # It quotes what was typed, which may hold a password.


def _note(text: str) -> None:
    print(for_command_line(text), file=sys.stderr, flush=True)


def main(arguments: Sequence[str] | None = None) -> int:
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A class name must not end a command in an ASCII locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.excepthook = lambda *error: _note("".join(traceback.format_exception(*error)))
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if rest and ("overrides" not in options or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognised arguments: {' '.join(rest)}")
    options.overrides = getattr(options, "overrides", []) + rest  # They may stand on both sides of --config.
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _note(f"warning: {message}")
        return exit_code(lambda: options.run(options), getattr(options, "extra", None))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="bip3d", description="Posed images and text in, oriented 3D boxes out.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    for group in (predicting, training, data, scoring, doctor):
        group.add_commands(commands)
    return parser

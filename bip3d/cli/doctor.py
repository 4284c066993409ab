"""`bip3d doctor`."""

import argparse

from bip3d.errors import require


def add_commands(commands: argparse._SubParsersAction) -> None:
    doctor = commands.add_parser(
        "doctor",
        help="check this machine, or the cluster in RAY_ADDRESS",
        description="Check devices, kernels, links, storage and MLflow. The report is what a bug report needs.",
    )
    doctor.add_argument("overrides", nargs="*", metavar="key=value", help="the settings of the run to check for")
    doctor.add_argument("--config", metavar="YAML", help="a file of settings")
    doctor.add_argument("--timeout", type=float, default=60, metavar="SECONDS", help="default: 60")
    doctor.set_defaults(run=_doctor)


def _doctor(options: argparse.Namespace) -> None:
    require(10 <= options.timeout <= 86400, "--timeout must be between 10 seconds and a day")
    from bip3d.doctor.checkup import checkup

    checkup(options.config, options.overrides, options.timeout)

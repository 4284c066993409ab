"""Runs checks in processes of their own, side by side, so that one which crashes or hangs is still reported."""

import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from bip3d.doctor.findings import FAILED, Finding
from bip3d.errors import Bip3dError
from bip3d.redaction import without_credentials
from bip3d.tuning import tune_process
from data_shards.errors import DataError

REINSTALL = "Install this package here again, as bip3d[train]."


@dataclass
class Check:
    name: str
    run: Callable[[], str | Finding | list[Finding]]  # A string is a good result.
    remedy: str  # for when it raises, crashes or hangs
    needed: bool = False  # If it fails, the later checks of its probe are left out.


@dataclass
class Probe:
    """Checks that run one after another in one process."""

    place: str
    checks: list[Check]


def run_probes(probes: Sequence[Probe], seconds: float) -> list[Finding]:
    """Return the findings of all probes. Those that have not ended after `seconds` are killed."""
    deadline, findings = time.monotonic() + seconds, []
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bip3d-"))) for _ in probes]
        processes = [_start(probe, folder, stack) for probe, folder in zip(probes, folders, strict=True)]
        for probe, folder, process in zip(probes, folders, processes, strict=True):
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            code = process.poll()
            lines = (folder / "findings").read_text().split("\n")[:-1]  # one for each check that has ended
            findings += [Finding(**fields) for line in lines for fields in json.loads(line)]
            if code != 0 and len(lines) < len(probe.checks):
                text = f"did not end within {seconds:.0f} s" if code is None else _crash(code, folder / "log")
                check, *later = probe.checks[len(lines) :]
                text += f". Not checked: {', '.join(other.name for other in later)}" if later else ""
                findings.append(Finding(text, FAILED, check.remedy, None, check.name, probe.place))
    return findings


def _start(probe: Probe, folder: Path, stack: ExitStack) -> subprocess.Popen:
    (folder / "findings").touch()
    command = [sys.executable, "-c", f"from {__name__} import serve; serve()", str(folder / "findings")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}  # The child must run this copy of the code.
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment)
    stack.callback(process.kill)  # It is not waited for, since a dead mount or GPU can hold even a killed process.
    assert process.stdin is not None
    with suppress(BrokenPipeError), process.stdin:
        pickle.dump(probe, process.stdin)
    return process


def _crash(code: int, log: Path) -> str:
    ending = f"crashed ({signal.strsignal(-code)})" if code < 0 else f"ended with exit code {code}"
    last = log.read_text(errors="replace").strip().splitlines()[-3:]
    return without_credentials(": ".join([ending, *last]))[:1000]


def serve() -> None:
    """The main function of a probe's process. It gets the probe from its parent, through a pipe."""
    tune_process()
    probe: Probe = pickle.load(sys.stdin.buffer)
    with Path(sys.argv[1]).open("a") as file:
        for check in probe.checks:
            findings = [
                # Secrets are hidden here, because only this node knows those in its environment.
                replace(
                    finding,
                    text=without_credentials(finding.text)[:1000],
                    check=finding.check or check.name,
                    place=finding.place or probe.place,
                )
                for finding in _findings_of(check)
            ]
            print(json.dumps(list(map(asdict, findings))), file=file, flush=True)
            if check.needed and any(finding.level == FAILED for finding in findings):
                break
    os._exit(0)  # Libraries can hang as they shut down.


def _findings_of(check: Check) -> list[Finding]:
    try:
        result = check.run()
    except Exception as error:
        text = str(error) if isinstance(error, Bip3dError | DataError) else f"{type(error).__name__}: {error}"
        missing = isinstance(error, ImportError) or isinstance(error.__cause__, ImportError)
        return [Finding(text.strip(), FAILED, REINSTALL if missing else check.remedy)]
    return [Finding(result)] if isinstance(result, str) else [result] if isinstance(result, Finding) else result

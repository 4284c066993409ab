"""One run of a study, in a process of its own, so that its failure cannot stop the others."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path

from bip3d.config.schema import Settings
from bip3d.errors import exit_code
from bip3d.tuning import tune_process


class Child:
    """A training process, which gets its settings on standard input and writes its output to `log`."""

    def __init__(self, settings: Settings, log: Path, environment: Mapping[str, str]) -> None:
        self.log = log
        with log.open("ab") as output:
            self._start = output.tell()
            # Its own session keeps Ctrl-C from it. The study calls `stop` instead, which leaves a checkpoint.
            self.process = subprocess.Popen(
                [sys.executable, "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env={**os.environ, **environment},
                start_new_session=True,
            )
        assert self.process.stdin is not None
        self._pipe = self.process.stdin
        pickle.dump(settings, self._pipe)
        self._pipe.flush()

    def stop(self) -> None:
        """Ask the run to stop by closing its input. That also happens if the study dies, so no run outlives it."""
        self._pipe.close()

    @property
    def failure(self) -> str:
        """The reason why the process failed, in one line."""
        if self.process.returncode < 0:
            return f"killed by {signal.Signals(-self.process.returncode).name}"
        lines = self.log.read_bytes()[self._start :].decode(errors="replace").strip().splitlines() or ["no output"]
        return next((line.removeprefix("error: ") for line in reversed(lines) if line.startswith("error: ")), lines[-1])


def _run() -> None:
    tune_process()
    from bip3d.training.train import train

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    settings = pickle.load(sys.stdin.buffer)  # This comes from the study's own process, never from a file.
    threading.Thread(target=watch, daemon=True).start()
    train(settings)


if __name__ == "__main__":
    sys.exit(exit_code(_run))

"""One run of a study, in a process of its own, so that whatever happens to it spares the others."""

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
    def __init__(self, settings: Settings, log: Path, environment: Mapping[str, str]) -> None:
        self.log = log
        with log.open("ab") as output:
            self._start = output.tell()
            # In a session of its own, so that Ctrl-C reaches it as `stop`, which leaves a checkpoint.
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
        """The study's death closes the pipe too, and so no run outlives it."""
        self._pipe.close()

    @property
    def complaint(self) -> str:
        """Say in one line why it failed."""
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

    settings = pickle.load(sys.stdin.buffer)  # From the study's own process, never from a file.
    threading.Thread(target=watch, daemon=True).start()
    train(settings)


if __name__ == "__main__":
    sys.exit(exit_code(_run))

"""What cluster/slurm.sbatch runs on each node: a Ray node, and on the first also the head and a `bip3d` command.

`ray symmetric-run` does not serve here. It ends with `ray stop`, which also ends the user's other jobs on a shared
node, and the SIGTERM that Slurm sends to every process would end its Ray before the last checkpoint is saved.
"""

import argparse
import os
import shutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from bip3d import cli
from bip3d.errors import TerminatedError, exit_code, require
from bip3d.places import runs_folder
from bip3d.ray_session import (
    LOOPBACK,
    PRIVACY,
    on_sigterm,
    ray_session,
    short_tmpdir,
    sigterm_blocked,
    stand_in_home,
    terminate,
)

_START_SECONDS = 300  # for the head to listen, and then for all nodes to join
_FIRST_PORT, _PORT_PAIRS = 20000, 5000  # The job's id picks the head's ports, so that jobs can share a node.


def resumable(arguments: Sequence[str], job: str, is_requeued: bool) -> list[str]:
    """Give a training run a folder that stays the same when its job is requeued, and then resume it."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--config")
    parser.add_argument("--resume")
    options, rest = parser.parse_known_args(arguments[1:])
    if list(arguments[:1]) != ["train"] or options.resume is not None:
        return list(arguments)
    from bip3d.config.loading import load_settings

    words = [word for word in rest if not word.startswith("-") and not word.startswith("train.resume=")]
    output = [] if load_settings(options.config, words).output else [f"output={runs_folder()}/slurm-{job}"]
    return [*arguments, *output, *["train.resume=true"] * is_requeued]


@contextmanager
def _ray_node(*options: str) -> Iterator[subprocess.Popen]:
    """Run a Ray node with this task's share of the machine. Its logs are kept if the block fails."""
    with ExitStack() as stack:
        environment = os.environ | stack.enter_context(short_tmpdir())
        if "--head" in options:
            environment |= {"HOME": stack.enter_context(stand_in_home()), "PYTHONUSERBASE": site.getuserbase()}
        folder = Path(tempfile.mkdtemp(prefix="r", dir=environment.get("TMPDIR")))  # /tmp/ray may be another user's.
        command = [str(Path(sys.executable).with_name("ray")), "start", "--block", f"--temp-dir={folder}", *options]
        command += [f"--num-cpus={os.environ['SLURM_CPUS_PER_TASK']}", f"--object-store-memory={1 << 30}"]
        command += [f"--num-gpus={os.environ.get('SLURM_GPUS_ON_NODE', 0)}"]
        command += [f"--memory={int(mb) << 20}"] if (mb := os.environ.get("SLURM_MEM_PER_NODE", "0")) != "0" else []
        command += ["--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"]  # any free ones
        with (folder / "start.log").open("wb") as log, sigterm_blocked():
            node = subprocess.Popen(command, env=environment, stdout=log, stderr=log, stdin=subprocess.DEVNULL)
        failed = False
        try:
            yield node
        except (Exception, SystemExit) as error:
            stopped = isinstance(error, TerminatedError) or error.args == (128 + signal.SIGTERM,)
            if failed := not stopped:
                print(f"Ray's logs are in {folder.resolve()} on {socket.gethostname()}.", file=sys.stderr)
            if node.poll() is not None:
                print((folder / "start.log").read_text(errors="replace")[-2000:], file=sys.stderr)
            raise
        finally:
            with suppress(psutil.Error):
                for process in (*(root := psutil.Process(node.pid)).children(recursive=True), root):
                    with suppress(psutil.Error):
                        process.kill()
            if not failed:
                shutil.rmtree(folder, ignore_errors=True)


def _listens(address: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((address, port), timeout=30):
        return True
    return False


def _wait_for(condition: Callable[[], bool], what: str, node: subprocess.Popen | None = None) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not condition():
        require(node is None or node.poll() is None, f"Ray ended on {socket.gethostname()} before {what}")
        require(time.monotonic() < deadline, f"{socket.gethostname()} waited {_START_SECONDS} s before {what}")
        time.sleep(0.5)


def _lead(address: str, port: int, nodes: int, arguments: Sequence[str]) -> None:
    arguments = resumable(arguments, os.environ["SLURM_JOB_ID"], os.environ.get("SLURM_RESTART_COUNT", "0") != "0")
    options = f"--node-ip-address={address}", f"--port={port}", "--include-dashboard=false"
    with _ray_node("--head", *options, f"--ray-client-server-port={port + 1}") as head:
        _wait_for(lambda: _listens(address, port), "the head listened", head)
        import ray

        with ray_session(), on_sigterm(terminate):  # Commands plan for the nodes that they find when they start.
            _wait_for(lambda: sum(node["Alive"] for node in ray.nodes()) >= nodes, f"all {nodes} nodes joined", head)
            if code := cli.main(arguments):
                sys.exit(code)


def _follow(address: str, port: int) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The head decides when to end, and first saves a checkpoint.
    _wait_for(lambda: _listens(address, port), "the head listened")

    def head_lives() -> bool:
        time.sleep(2)
        return _listens(address, port) or _listens(address, port)  # One lost connection does not end a node.

    def serve() -> None:
        with _ray_node(f"--address={address}:{port}") as node:
            while head_lives():
                require(node.poll() is None, f"Ray ended on {socket.gethostname()}")

    if exit_code(serve):  # A task that ends stops the whole job, but the command may well finish without this node.
        while head_lives():
            pass


def main(arguments: Sequence[str]) -> None:
    require("BIP3D_HEAD" in os.environ, "run this through `sbatch cluster/slurm.sbatch COMMAND`")
    nodes, port = int(os.environ["SLURM_NTASKS"]), _FIRST_PORT + int(os.environ["SLURM_JOB_ID"]) % _PORT_PAIRS * 2
    address = socket.gethostbyname(os.environ["BIP3D_HEAD"]) if nodes > 1 else "127.0.0.1"
    os.environ |= PRIVACY if nodes > 1 else LOOPBACK
    os.environ |= {"RAY_ADDRESS": f"{address}:{port}", "RAY_enable_metrics_collection": "0"}
    if os.environ["SLURM_PROCID"] == "0":
        with on_sigterm(terminate):
            _lead(address, port, nodes, arguments)
    else:
        _follow(address, port)


if __name__ == "__main__":
    sys.exit(exit_code(lambda: main(sys.argv[1:])))

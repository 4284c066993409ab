"""Servers on loopback, each a child process that ends with its `with` block."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

HOST = "127.0.0.1"
_START_SECONDS = 180


class ServiceError(Exception):
    """A server did not start. The message names its log."""


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def answers(url: str) -> bool:
    try:
        build_opener(ProxyHandler({})).open(url, timeout=5).close()
    except HTTPError as error:  # A server that refuses the request is running.
        return error.code < 500
    except OSError:
        return False
    return True


@contextmanager
def serving(
    command: Sequence[str],
    log: Path,
    ready: Callable[[], bool],
    environment: Mapping[str, str],
    cwd: Path | None = None,
) -> Iterator[subprocess.Popen]:
    """Run `command` until the block ends. It has its own process group, so on Ctrl-C the servers stop in order."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as file:
        process = subprocess.Popen(
            command, stdout=file, stderr=file, env={**os.environ, **environment}, cwd=cwd, start_new_session=True
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise ServiceError(f"{log.stem} did not start; see {log}")
            time.sleep(0.2)
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, 9)
        process.wait()


@contextmanager
def s3_store(folder: Path, port: int, key: str, secret: str) -> Iterator[dict[str, str]]:
    """Start SeaweedFS if `weed` is on the PATH, else moto, which keeps nothing. Yield the variables for clients."""
    url = f"http://{HOST}:{port}"
    variables = {"AWS_ENDPOINT_URL": url, "AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret}
    variables |= {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}
    if weed := shutil.which("weed"):
        (folder / "s3").mkdir(parents=True, exist_ok=True)
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
        ports = dict(zip([*names, "s3.port.grpc"], free_ports(7), strict=True)) | {
            "s3.port": port,
            "s3.port.iceberg": 0,
        }
        command = [weed, "server", "-s3", f"-dir={folder / 's3'}", f"-ip={HOST}", "-master.peers=none"]
        command += ["-master.telemetry=false", "-master.volumeSizeLimitMB=1024", "-volume.max=4096"]
        command += ["-volume.preStopSeconds=0", *(f"-{name}={number}" for name, number in ports.items())]
    else:
        command = [sys.executable, "-m", "moto.server", "--host", HOST, "--port", str(port)]
    with serving(command, folder / "s3.log", lambda: answers(url), variables):
        yield variables


@contextmanager
def mlflow_server(folder: Path, port: int) -> Iterator[str]:
    """Start a tracking server that keeps its runs in `folder`, and yield its URL."""
    url = f"http://{HOST}:{port}"
    command = [str(Path(sys.executable).with_name("mlflow")), "server", f"--host={HOST}", f"--port={port}"]
    command += [f"--backend-store-uri=sqlite:///{folder}/mlflow.db", f"--artifacts-destination={folder}/artifacts"]
    lean = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with serving([*command, "--workers=1"], folder / "mlflow.log", lambda: answers(f"{url}/health"), lean, folder):
        yield url

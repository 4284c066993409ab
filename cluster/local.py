"""A Ray head, an MLflow server and an S3 store on loopback, until Ctrl-C: `python -m cluster.local`."""

import argparse
import os
import secrets
import shlex
import shutil
import signal
import site
import socket
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bip3d.ray_session import LOOPBACK, short_tmpdir, stand_in_home
from cluster.services import HOST, ServiceError, answers, free_ports, mlflow_server, s3_store, serving
from data_shards.io import storage

REPOSITORY = Path(__file__).resolve().parents[1]
PORTS = (6379, 8265, 5000, 8333)  # Ray, its dashboard and job API, MLflow, S3


def _secret(path: Path) -> str:
    """Create a secret once and keep it, so that open shells and stored data stay valid when the cluster restarts."""
    if not path.exists():
        path.touch(0o600)
        path.write_text(secrets.token_hex(20))
    return path.read_text()


@contextmanager
def local_cluster(
    folder: Path, ports: Sequence[int], s3: bool = True, options: Sequence[str] = ()
) -> Iterator[dict[str, str]]:
    """Yield the variables that clients need. `options` go to `ray start`."""
    ray_port, dashboard_port, mlflow_port, s3_port = ports
    for port in ports if s3 else ports[:3]:
        try:
            socket.create_server((HOST, port)).close()
        except OSError as error:
            raise ServiceError(f"port {port} is in use; choose others with --ports") from error
    folder.mkdir(0o700, parents=True, exist_ok=True)
    _secret(folder / "token")
    dashboard, mlflow = f"http://{HOST}:{dashboard_port}", f"http://{HOST}:{mlflow_port}"
    variables = LOOPBACK | {
        "RAY_AUTH_TOKEN_PATH": str(folder / "token"),
        "RAY_ADDRESS": f"{HOST}:{ray_port}",
        "RAY_API_SERVER_ADDRESS": dashboard,
        "MLFLOW_TRACKING_URI": mlflow,
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "BIP3D_RUNS": storage.absolute(os.environ.get("BIP3D_RUNS") or str(REPOSITORY / "runs")),
        "BIP3D_DATA": storage.absolute(os.environ.get("BIP3D_DATA") or str(REPOSITORY / "shards")),
    }
    programs = Path(sys.executable).parent
    with ExitStack() as stack:
        if s3:
            variables |= stack.enter_context(
                s3_store(folder, s3_port, _secret(folder / "key"), _secret(folder / "secret"))
            )
        stack.enter_context(mlflow_server(folder, mlflow_port))

        for_jobs = {
            "HOME": stack.enter_context(stand_in_home()),
            "PYTHONUSERBASE": site.getuserbase(),
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "RAY_JOB_STOP_WAIT_TIME_S": "300",  # for a last checkpoint; Ray's default is 3
            "RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S": "0",  # There is no other node for work to move to.
            **stack.enter_context(short_tmpdir()),
        }
        agent_port, client_port = free_ports(2)
        command = [
            str(programs / "ray"),
            "start",
            "--head",
            "--block",
            f"--port={ray_port}",
            f"--dashboard-host={HOST}",
        ]
        command += [f"--dashboard-port={dashboard_port}", f"--dashboard-agent-listen-port={agent_port}"]
        command += [f"--ray-client-server-port={client_port}", "--disable-usage-stats", *options]

        def ready() -> bool:  # Jobs go through the agent, which starts last.
            return answers(f"{dashboard}/api/version") and answers(
                f"http://{HOST}:{agent_port}/api/local_raylet_healthz"
            )

        stack.enter_context(serving(command, folder / "ray.log", ready, variables | for_jobs, REPOSITORY))
        yield variables


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options, such as --num-cpus=4, go to `ray start`."
    )
    parser.add_argument("--folder", type=Path, default=REPOSITORY / ".cluster", help="keeps the stores and the secrets")
    parser.add_argument("--ports", type=int, nargs=4, default=PORTS, metavar=("RAY", "DASHBOARD", "MLFLOW", "S3"))
    parser.add_argument("--no-s3", action="store_true", help="start no store, and leave your AWS settings in force")
    options, for_ray = parser.parse_known_args()
    folder = options.folder.resolve()
    if not options.no_s3 and shutil.which("weed") is None:
        print("warning: with no SeaweedFS (`weed`) on the PATH, the store is moto, which loses its data when it stops")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), local_cluster(folder, options.ports, not options.no_s3, for_ray) as variables:
            (script := folder / "env").touch(0o600)
            script.write_text("".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items()))
            print(f"Ray:    {variables['RAY_API_SERVER_ADDRESS']} (its token is in {folder / 'token'})")
            print(f"MLflow: {variables['MLFLOW_TRACKING_URI']}\nS3:     {variables.get('AWS_ENDPOINT_URL', 'none')}")
            print(f"Data:   {variables['BIP3D_DATA']}\nRuns:   {variables['BIP3D_RUNS']}")
            print(
                f"In another shell: source {shlex.quote(str(script))} && ray job submit jobs/train_det.py", flush=True
            )
            while True:
                time.sleep(3600)
    except ServiceError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""A Ray cluster on separate hosts, with an S3 store and an MLflow server that each have a host of their own.

The two servers really listen on this machine's loopback, and the hosts reach them through a proxy. So the caller can
read both directly, even while the hosts are cut off from them.
"""

import secrets
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.hosts import REPOSITORY, Host, Network
from benchmarks.proxy import Proxy
from bip3d.ray_session import PRIVACY
from cluster.services import ServiceError, free_ports, mlflow_server


def wait_until(
    condition: Callable[[], object], process: subprocess.Popen | None = None, seconds: float = 300, pause: float = 0.05
) -> None:
    """Wait for `condition`. It is an error if `process` ends or the time runs out first."""
    deadline = time.monotonic() + seconds
    while not condition():
        if process is not None and process.poll() is not None and not condition():
            raise ServiceError(f"{process.args!r} ended with {process.returncode}: {process.communicate()[0] or ''}")
        if time.monotonic() > deadline:
            raise ServiceError(f"gave up after {seconds} s")
        time.sleep(pause)


class Testbed:
    """`storage` and `tracking` are the servers' hosts. `mlflow` is the tracking server's URL for the caller."""

    __test__ = False  # Pytest would take it for a class of tests.
    head: Host

    def __init__(self, network: Network, storage: Host, tracking: Host, mlflow: str) -> None:
        self.network, self.storage, self.tracking, self.mlflow = network, storage, tracking, mlflow
        self._nodes: list[Host] = []

    @property
    def nodes(self) -> list[Host]:
        """The living Ray nodes, without the head."""
        return [node for node in self._nodes if node.alive]

    def start_head(self, *options: str, cpus: int = 0, dashboard: bool = False) -> Host:
        """`ray job submit` needs the dashboard, which takes several more seconds and processes."""
        self.head = head = self.network.add("head")
        (head.home / "ray_bootstrap_config.yaml").write_text("{}\n")  # Without it, a head probes for a cloud.
        self._start_ray(head, cpus, "--head", "--port=6379", f"--include-dashboard={dashboard}", *options)
        self.network.environment["RAY_ADDRESS"] = head.environment["RAY_ADDRESS"] = f"{head.address}:6379"
        return head

    def add_node(self, *options: str, cpus: int = 1) -> Host:
        """Add a host, and return once its Ray node has joined. `options` go to `ray start`."""
        self._nodes.append(node := self.network.add())
        self._start_ray(node, cpus, f"--address={self.head.address}:6379", *options)
        return node

    def start_job(self, name: str, *arguments: object, log: str | None = None, **environment: str) -> subprocess.Popen:
        """Start one of jobs/ on the head. `head.find(name)` gives its process."""
        return self.head.start("python", REPOSITORY / "jobs" / name, *arguments, log=log, **environment)

    def _start_ray(self, host: Host, cpus: int, *options: str) -> None:
        sizes = f"--num-cpus={cpus}", "--num-gpus=0", f"--object-store-memory={200 << 20}"
        host.run("env", f"--chdir={REPOSITORY}", "ray", "start", f"--node-ip-address={host.address}", *sizes, *options)


@contextmanager
def open_testbed(folder: Path, s3: Mapping[str, str], **environment: str) -> Iterator[Testbed]:
    """Yield the servers' hosts, with no Ray node yet. `s3` is what `s3_store` yields; hosts get `environment` too."""
    with ExitStack() as stack:
        network = stack.enter_context(Network(folder / "hosts"))
        mlflow = stack.enter_context(mlflow_server(folder, free_ports(1)[0]))
        storage, tracking = network.add("storage"), network.add("tracking")
        network.environment |= {
            **s3,
            **PRIVACY,
            "AWS_ENDPOINT_URL": stack.enter_context(Proxy(s3["AWS_ENDPOINT_URL"], storage.listen(8333))).url,
            "MLFLOW_TRACKING_URI": stack.enter_context(Proxy(mlflow, tracking.listen(5000))).url,
            "MLFLOW_DISABLE_TELEMETRY": "true",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_enable_metrics_collection": "0",
            **environment,
        }
        yield Testbed(network, storage, tracking, mlflow)

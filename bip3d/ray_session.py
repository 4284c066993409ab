"""Joins a Ray cluster, or starts a private Ray on loopback.

The functions from `_keep_to_loopback` on use Ray's private API. Check them when Ray is upgraded.
"""

import json
import os
import secrets
import signal
import site
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from bip3d.errors import Bip3dError, TerminatedError, require
from bip3d.places import is_private

PRIVACY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # `ray start` would still send a report that statistics are off.
    "RAY_AUTH_MODE": "token",
}
LOOPBACK = PRIVACY | {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Despite its name, this keeps Ray's listeners on loopback.
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "lo",
}
# A private Ray has no dashboard, so it need not collect metrics or task events.
_NO_DASHBOARD = {
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_TRAIN_METRICS_ENABLED": "0",
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",  # Nor is its one node ever drained.
}
# Ray reads its token once in a process, so every private Ray that this process starts must have the same one.
_TOKEN = secrets.token_hex(32)


@contextmanager
def ray_session() -> Iterator[None]:
    """Join the cluster that RAY_ADDRESS names. Without one, start a Ray that reaches no other machine."""
    # Ray reads some of these when it is imported.
    with _environment(LOOPBACK | _NO_DASHBOARD if is_private() else {}):
        import ray

        if ray.is_initialized():
            yield
            return
        with _start_private() if is_private() else _join(os.environ["RAY_ADDRESS"]):
            yield


def joining_environment() -> dict[str, str]:
    """Return the variables that make a child process join the current session's Ray, instead of starting its own."""
    import ray

    if not is_private():
        return {}
    job = json.dumps({"runtime_env": _for_workers()})
    return {"RAY_ADDRESS": ray.get_runtime_context().gcs_address, "RAY_JOB_CONFIG_JSON_ENV_VAR": job}


def _for_workers() -> dict[str, dict[str, str]]:
    return {"env_vars": {"HOME": str(Path.home())}}


@contextmanager
def _join(address: str) -> Iterator[None]:
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level="error")
    except (ConnectionError, ray.exceptions.AuthenticationError) as error:
        raise Bip3dError(f"cannot join the Ray cluster at RAY_ADDRESS={address}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def _start_private() -> Iterator[None]:
    """Start Ray with a temporary HOME: a head probes cloud metadata addresses unless it finds a bootstrap file there.

    Workers keep the user's HOME, which holds their credentials and caches.
    """
    import ray

    _keep_to_loopback()
    with tempfile.TemporaryDirectory(prefix="bip3d-ray-") as home, short_tmpdir() as short, _environment(short):
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        Path(home, "token").write_text(_TOKEN)
        for_workers, others = _for_workers(), set(psutil.Process().children())
        with _environment({"RAY_AUTH_TOKEN_PATH": f"{home}/token"}):
            with _environment({"HOME": home, "PYTHONUSERBASE": site.getuserbase()}), sigterm_blocked():
                ray.init(
                    "local",
                    include_dashboard=False,
                    log_to_driver=False,
                    logging_level="error",
                    runtime_env=for_workers,
                )
            daemons = set(psutil.Process().children()) - others
            try:
                yield
            finally:
                _shut_down(daemons)


def _shut_down(daemons: set[psutil.Process]) -> None:
    """Stop a private Ray, and kill the workers that outlive it. Ray Train's controller sometimes hangs as it exits."""
    import ray

    workers = []
    for daemon in daemons:
        with suppress(psutil.Error):
            workers += daemon.children(recursive=True)
    ray.shutdown()
    for worker in workers:
        with suppress(psutil.Error):
            worker.kill()
    psutil.wait_procs(workers, timeout=1)


@contextmanager
def stand_in_home() -> Iterator[str]:
    """Yield a HOME with the file that stops Ray's cloud probes, and links to the user's credentials and caches."""
    with tempfile.TemporaryDirectory(prefix="bip3d-home-") as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        with suppress(OSError):
            (Path.home() / ".cache").mkdir(exist_ok=True)
        for path in Path.home().iterdir():
            with suppress(FileExistsError):
                Path(home, path.name).symlink_to(path)
        yield home


@contextmanager
def short_tmpdir() -> Iterator[dict[str, str]]:
    """Yield variables that replace a long TMPDIR or RAY_TMPDIR by a short symbolic link to it.

    Ray and PyTorch's loaders put sockets there, and a socket's whole path may have only 107 bytes.
    """
    long = {name: path for name in ("TMPDIR", "RAY_TMPDIR") if len(os.fsencode(path := os.environ.get(name, ""))) > 32}
    with ExitStack() as stack:
        if long:
            places = (place for place in ("/tmp", "/var/tmp", "/dev/shm") if os.access(place, os.W_OK))
            require(
                (place := next(places, None)) is not None,
                f"{min(long)} is too long for Ray: give one of 32 bytes or fewer",
            )
            links = stack.enter_context(tempfile.TemporaryDirectory(prefix="b", dir=place))
            for name, path in long.items():
                Path(path).mkdir(parents=True, exist_ok=True)
                Path(links, name[0]).symlink_to(Path(path).absolute())
        yield {name: f"{links}/{name[0]}" for name in long}


@contextmanager
def sigterm_blocked() -> Iterator[None]:
    """Schedulers send SIGTERM to every process of a job. Ray's inherit this block, so a checkpoint arrives."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def on_sigterm(action: Callable[[], None]) -> Iterator[None]:
    """Call `action` on SIGTERM, in place of the handler that Ray installs."""
    if threading.current_thread() is not threading.main_thread():  # Only the main thread may set a handler.
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def terminate() -> None:
    raise TerminatedError("stopped by SIGTERM")


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)


def require_lasting(url: str, name: str) -> None:
    """Refuse an output inside the copy of --working-dir that a Ray job runs in, because Ray deletes that copy."""
    inside_copy = "://" not in url and "working_dir_files" in Path(url).expanduser().resolve().parts
    require(
        not inside_copy,
        f"{name} is {url}, inside the uploaded working directory that Ray will delete: give a URL or an absolute path",
    )


def _keep_to_loopback() -> None:
    """Apply LOOPBACK's first variable even if the caller imported Ray before it was set."""
    from ray._private import ray_constants

    ray_constants.ENABLE_RAY_CLUSTER = False


def free_resources() -> list[Mapping[str, float]]:
    return list(free_resources_by_node().values())


def free_resources_by_node() -> dict[str, Mapping[str, float]]:
    """Return each node's unreserved resources, by its id. Ray's public API only gives their sum."""
    from ray._private.state import available_resources_per_node

    return available_resources_per_node()


def torch_config(device: str, folder: str) -> Any:
    """Return Ray Train's settings for the workers' process group. `folder` is a private one on this machine.

    PyTorch's usual rendezvous listens on every interface with no authentication, so workers on loopback use a file.
    """
    import ray
    from ray.train.torch import TorchConfig
    from ray.train.torch.config import _set_torch_distributed_env_vars, _setup_torch_process_group, _TorchBackend

    backend = "nccl" if device == "cuda" else "gloo"
    if ray.util.get_node_ip_address() != "127.0.0.1":
        return TorchConfig(backend)

    class FileBackend(_TorchBackend):
        def on_start(self, worker_group: Any, backend_config: Any) -> None:
            store, size = Path(tempfile.mkdtemp(dir=folder), "store").as_uri(), len(worker_group)
            worker_group.execute(_set_torch_distributed_env_vars)
            start = worker_group.execute_single_async
            ray.get([start(rank, _setup_torch_process_group, backend, rank, size, store) for rank in range(size)])

    class FileConfig(TorchConfig):
        @property
        def backend_cls(self) -> type:
            return FileBackend

    return FileConfig(backend)

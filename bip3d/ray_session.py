"""Connecting to Ray, or starting a private one."""

import json
import os
import secrets
import signal
import site
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bip3d.errors import Bip3dError, require

LOOPBACK = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Despite its name, this keeps Ray's listeners on loopback.
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "lo",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # `ray start` would still report that it does not report.
    "RAY_AUTH_MODE": "token",
}
_NO_DASHBOARD = {"RAY_enable_metrics_collection": "0", "RAY_task_events_report_interval_ms": "0"}  # Nobody reads them.


def is_private() -> bool:
    """Whether `ray_session` starts a Ray of its own, which nobody shares and nothing enlarges."""
    return (os.environ.get("RAY_ADDRESS") or "local") == "local"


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
            try:
                yield
            finally:
                ray.shutdown()


def joining_environment() -> dict[str, str]:
    """Inside a session: what makes a child process join this Ray, instead of starting one."""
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
    yield


@contextmanager
def _start_private() -> Iterator[None]:
    """A Ray head probes cloud metadata addresses unless ~/ray_bootstrap_config.yaml exists, so it gets its own HOME.

    Workers get the user's back, for its credentials and caches.
    """
    import ray

    ray._private.ray_constants.ENABLE_RAY_CLUSTER = False  # The caller may have imported Ray before LOOPBACK was set.
    with tempfile.TemporaryDirectory(prefix="bip3d-ray-") as home, short_tmpdir() as short, _environment(short):
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        Path(home, "token").write_text(secrets.token_hex(32))
        for_workers = _for_workers()
        with _environment({"RAY_AUTH_TOKEN_PATH": f"{home}/token"}):
            with _environment({"HOME": home, "PYTHONUSERBASE": site.getuserbase()}), _sigterm_blocked():
                ray.init(
                    "local",
                    include_dashboard=False,
                    log_to_driver=False,
                    logging_level="error",
                    runtime_env=for_workers,
                )
            yield


@contextmanager
def short_tmpdir() -> Iterator[dict[str, str]]:
    """Yield variables that give long temporary directories short names. Files still land where the user wants them.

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
def _sigterm_blocked() -> Iterator[None]:
    """Schedulers signal all of a job's processes. Ray's inherit this block, and so live to deliver a checkpoint."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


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
    """A job with --working-dir runs in a copy, which Ray deletes."""
    inside_copy = "://" not in url and "working_dir_files" in Path(url).expanduser().resolve().parts
    require(
        not inside_copy,
        f"{name} is {url}, inside the uploaded working directory that Ray will delete: give a URL or an absolute path",
    )

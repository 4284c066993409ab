"""Our rules for Ray Train's controller, which detects failures, restarts the workers and resizes their group.

Ray's own rules fall short in four ways. They count failures over the whole run, and retry errors that no restart can
mend. They count GPUs that other jobs hold, and they resize a group without letting it save.

This file uses Ray Train's private API. Check it when Ray is upgraded.
"""

import os
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import ray
from ray._private.state import state as cluster_state
from ray.train import ControllerError, ScalingConfig
from ray.train.torch import TorchTrainer
from ray.train.v2._internal.callbacks.datasets import DatasetsCallback
from ray.train.v2._internal.callbacks.placement_group_callback import PlacementGroupCleanerCallback
from ray.train.v2._internal.exceptions import (
    WorkerGroupStartupTimeoutError,
    WorkerHealthCheckFailedError,
    WorkerHealthCheckTimeoutError,
)
from ray.train.v2._internal.execution.callback import ReportCallback, WorkerGroupCallback
from ray.train.v2._internal.execution.controller.state import PreemptingState
from ray.train.v2._internal.execution.failure_handling import FailureDecision, FailurePolicy
from ray.train.v2._internal.execution.scaling_policy import ElasticScalingPolicy, NoopDecision, ResizeDecision

from bip3d.errors import Bip3dError, TerminatedError, require
from bip3d.ray_session import free_resources_by_node
from bip3d.training.messages import Layout, Notice, PausedError
from bip3d.training.ray.link import UNSTORED, finish_upload
from bip3d.training.ray.mailbox import Mailbox
from bip3d.training.ray.resources import all_nodes, describe
from data_shards.errors import StorageError

_PAUSE = 30  # seconds before the second restart in a row; later pauses are longer, to outlast an outage
_START_TIMEOUTS = 3  # Workers may take this many times `timeout_seconds` to start, since they import much.
_CONTROLLER_SECONDS = {
    "RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S": "10",  # to reserve resources that were free a moment before
    "TORCH_PROCESS_GROUP_SHUTDOWN_TIMEOUT_S": "5",  # A group that has lost a member may never shut down.
}


@dataclass
class Rules:
    """The last three fields are the settings of the same names."""

    mailbox: Mailbox
    layout: Layout
    restarts: int
    timeout_seconds: float
    wait_minutes: float


@dataclass
class _State:
    group: Any = None  # the workers, from their start until they are shut down
    failures: int = 0  # since the last checkpoint
    not_before: float = 0.0  # when the pause before a restart ends
    waiting_since: float | None = None  # for room


# The classes below reach the controller as separate copies, so they share this. Each run has its own controller.
_state = _State()


class ElasticTrainer(TorchTrainer):
    def __init__(self, rules: Rules, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._rules = rules

    def _initialize_and_run_controller(self, *, callbacks: list, **parts: Any) -> Any:
        # Each of these two costs a process. We use no Ray Data, and a job's placement groups end with the job.
        kept = [item for item in callbacks if not isinstance(item, DatasetsCallback | PlacementGroupCleanerCallback)]
        parts["scaling_policy"] = _Scaling(self.scaling_config, self._rules)
        parts["failure_policy"] = Restarts(self._rules)
        return super()._initialize_and_run_controller(callbacks=[_Lifecycle(self._rules), *kept], **parts)


class Restarts(FailurePolicy):
    """Restart after a failure, unless it would only recur, or too many in a row have brought no checkpoint."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def make_decision(self, training_failed_error: Exception) -> FailureDecision:
        cause, rules = root_cause(training_failed_error), self._rules
        notes = rules.mailbox.notes()
        if isinstance(cause, Bip3dError) or notes.stop or notes.last_attempt:
            return FailureDecision.RAISE
        # If the resources that seemed free could not be reserved, the wait for room simply goes on.
        if notes.pause or (isinstance(cause, WorkerGroupStartupTimeoutError) and _may_wait(rules)):
            return FailureDecision.RETRY
        _state.failures += 1
        if _state.failures > rules.restarts:
            return FailureDecision.RAISE
        _state.not_before = time.monotonic() + _PAUSE * (_state.failures - 1) ** 2
        restart = f"Restart {_state.failures} of {rules.restarts}"
        rules.mailbox.tell(Notice(f"The workers failed: {explain(cause).splitlines()[0][:300]}\n{restart}"))
        return FailureDecision.RETRY


def _may_wait(rules: Rules) -> bool:
    return _state.waiting_since is None or time.monotonic() < _state.waiting_since + 60 * rules.wait_minutes


def root_cause(error: Exception) -> Exception:
    """Return the failure that came first, rather than the connection errors of the other workers."""
    if isinstance(error, ControllerError):
        return error.controller_failure

    def order(failure: Exception) -> int:
        kinds = (Bip3dError, StorageError, WorkerHealthCheckFailedError, WorkerHealthCheckTimeoutError, PausedError)
        unknown = len(kinds) + ("Connection" in str(failure))
        return next((place for place, kind in enumerate(kinds) if isinstance(failure, kind)), unknown)

    return min(getattr(error, "worker_failures", {}).values(), key=order, default=error)


def explain(cause: Exception) -> str:
    """Ray's own messages about a lost worker hide the node and the cause among many lines of identifiers."""
    worker = "a worker on " + "".join(re.findall(r"hostname='(.*?)'", str(cause))[:1])
    if isinstance(cause, WorkerHealthCheckTimeoutError):
        return f"{worker} is frozen: it did not answer within train.timeout_seconds"
    if isinstance(cause, WorkerHealthCheckFailedError):
        text = str(cause.health_check_failure).strip()
        reasons = re.findall(r"exit detail: (.*)", text) or re.findall(r"The actor .*", text)[::-1]
        return f"{worker} has died: {[*reasons, text.splitlines()[0]][0]}"
    return f"{type(cause).__name__}: {str(cause).strip()}"


class _Scaling(ElasticScalingPolicy):
    """Take what is free, and let the workers save before their number changes."""

    def __init__(self, config: ScalingConfig, rules: Rules) -> None:
        super().__init__(config)
        self._rules, self._announced = rules, False

    def after_controller_start(self, train_run_context: Any) -> None:
        os.environ.update(_CONTROLLER_SECONDS)
        os.environ["RAY_TRAIN_WORKER_HEALTH_CHECK_TIMEOUT_S"] = str(self._rules.timeout_seconds)
        super().after_controller_start(train_run_context)

    def _get_reserved_resources(self) -> dict[str, Counter]:
        """Return what each node has free or reserved for our workers, except for nodes that are about to go."""
        nodes = {node: Counter(free) for node, free in free_resources_by_node().items()}
        if _state.group is not None:
            reservation = _state.group.get_worker_group_state().placement_group_handle.placement_group
            for node in ray.util.placement_group_table(reservation)["bundles_to_node_id"].values():
                nodes.get(node, Counter()).update(self._rules.layout.bundle)
        leaving = cluster_state.get_draining_nodes()
        return {node: resources for node, resources in nodes.items() if node not in leaving}

    def make_decision_for_non_running_worker_group(self) -> Any:
        rules, now = self._rules, time.monotonic()
        if rules.mailbox.notes().stop:
            raise TerminatedError("stopped by SIGTERM")
        if now < _state.not_before:
            return NoopDecision()
        decision = super().make_decision_for_non_running_worker_group()
        if _state.waiting_since is None:
            _state.waiting_since, self._announced = now, False
        elif isinstance(decision, NoopDecision):
            lack = f"room for {rules.layout} workers; Ray has {describe(all_nodes())}"
            require(_may_wait(rules), f"after train.wait_minutes={rules.wait_minutes:g} there is no {lack}")
            if not self._announced:
                rules.mailbox.tell(Notice(f"Waiting for {lack}"))
                self._announced = True
        return decision

    def make_decision_for_running_worker_group(self, worker_group_state: Any, worker_group_status: Any) -> Any:
        decision = super().make_decision_for_running_worker_group(worker_group_state, worker_group_status)
        if isinstance(decision, ResizeDecision):
            self._pause(f"There is room for {decision.num_workers} workers")
        return NoopDecision()

    def after_controller_state_update(self, previous_state: Any, current_state: Any) -> None:
        if isinstance(current_state, PreemptingState) and not isinstance(previous_state, PreemptingState):
            self._pause("A node is about to go")

    def _pause(self, reason: str) -> None:
        """The workers then save and leave, and Ray Train starts as many as fit."""
        if not self._rules.mailbox.notes().pause:
            self._rules.mailbox.tell(Notice(f"{reason}, so the workers save a checkpoint and start again"))
            self._rules.mailbox.note(pause=True)


class _Lifecycle(WorkerGroupCallback, ReportCallback):
    """Follows each group of workers from its start to its end."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._starting = rules, list[Any]()

    @contextmanager
    def on_worker_group_start(self) -> Iterator[None]:
        """Ray Train checks no worker's health until all have started, so it would wait for a frozen one for ever."""
        self._rules.mailbox.note(pause=False)
        self._starting = []
        seconds = _START_TIMEOUTS * self._rules.timeout_seconds
        timer = threading.Timer(seconds, lambda: [ray.kill(worker.actor) for worker in self._starting])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def before_init_train_context(self, workers: list) -> dict[str, list]:
        self._starting = workers
        return {"dataset_shard_provider": [None] * len(workers)}

    def after_worker_group_training_start(self, worker_group: Any) -> None:
        _state.group, _state.waiting_since = worker_group, None

    def after_report(self, training_report: Any, metrics: list) -> None:
        if not training_report.checkpoint.path.endswith(UNSTORED):
            _state.failures = 0

    def before_worker_group_shutdown(self, worker_group: Any) -> None:
        _state.group, seconds = None, self._rules.timeout_seconds
        status = worker_group.get_latest_poll_status()
        if status is not None and not isinstance(status.errors.get(0), WorkerHealthCheckTimeoutError):
            ray.wait([worker_group.execute_single_async(0, finish_upload, seconds)], timeout=seconds)

"""Running a job that writes shards: split by split, in this process or on Ray."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from bip3d.actors import RETRIES, ActorPool
from bip3d.errors import Bip3dError, for_command_line, require
from bip3d.ray_session import ray_session, require_lasting
from bip3d.sharding.summary import class_lines, contents_table, dropped_lines, listed
from data_shards.errors import DataError, raise_problems
from data_shards.shards.reader import ShardSet
from data_shards.shards.tars import Receipt, ShardTask, write_shard
from data_shards.shards.writer import Runner, is_current, is_finished, on_threads, write_shards
from data_shards.sources import Openers

_FEW_SCANS = 32  # This many scans are written in about the time that Ray and its workers take to start.
_ACTOR_THREADS = 4  # on which an actor fetches the frames that it copies


def write_sets(sources: Openers, out: str, run: Runner, skip_damaged: bool, verb: str, rewrite: bool) -> None:
    """Write every split that is not finished. A split that fails does not stop the others.

    A finished split whose source has changed is written again if `rewrite` is set, and is otherwise refused.
    """
    require_lasting(out, "OUT")
    urls = {name: f"{out.rstrip('/')}/{name}" if name else out for name in sources}
    finished = [name for name, url in urls.items() if is_finished(url)]
    require(len(finished) < len(urls), f"{out} already exists and is not empty; choose another place, or remove it")
    kept = [name for name in finished if is_current(sources[name](), urls[name])]
    for name in finished:
        changed = f"{urls[name]} is finished, but its source has changed: remove it to write it anew"
        require(rewrite or name in kept, changed)
    problems = []
    for name, url in urls.items():
        if name in kept:
            print(for_command_line(f"Kept {url}, which was finished before\n"))
            continue
        if name in finished:
            print(for_command_line(f"Writing {url} again, since its source has changed"))
        try:
            written = write_shards(sources[name](), url, run, skip_damaged, f"{verb} {name}".strip(), name in finished)
        except DataError as error:
            problems.append(str(error))
            continue
        shards = ShardSet(url)
        lines = [f"Wrote {url}", contents_table(shards), *class_lines(shards), *dropped_lines(written.dropped)]
        lines += listed("Notes", written.notes)
        lines += listed("Boxes that cannot be right, and fail `bip3d verify`", shards.label_problems or [])
        print(for_command_line("\n".join([*lines, ""])), flush=True)
    raise_problems(problems)


def _is_small(tasks: Sequence[ShardTask]) -> bool:
    scans = sum(len(task.scans) for task in tasks)
    return scans <= (0 if os.environ.get("RAY_ADDRESS") else _FEW_SCANS)


@contextmanager
def _own_errors() -> Iterator[None]:
    """Raise a worker's error as it was raised there, and say so if workers keep dying."""
    from ray.exceptions import OutOfMemoryError, RayTaskError, WorkerCrashedError

    try:
        yield
    except RayTaskError as error:
        raise error.cause from error
    except (OutOfMemoryError, WorkerCrashedError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise Bip3dError(f"a worker died {RETRIES + 1} times; the same command resumes the job. {cause}") from error


class TaskRunner(ExitStack):
    """Writes each shard in a Ray task, or on threads if there are few. Ray keeps running for the later splits."""

    def __call__(self, tasks: Sequence[ShardTask]) -> Iterator[Receipt]:
        if _is_small(tasks):
            yield from on_threads(tasks)
            return
        self.enter_context(ray_session())
        import ray

        remote = ray.remote(num_cpus=1, max_retries=RETRIES)(write_shard)
        pending = [remote.remote(task) for task in tasks]
        try:
            with _own_errors():
                while pending:
                    (done,), pending = ray.wait(pending)
                    yield ray.get(done)
        finally:
            for task in pending:
                ray.cancel(task, force=True)


def _write(_: object, task: ShardTask) -> Receipt:
    return write_shard(replace(task, threads=_ACTOR_THREADS))


class ActorRunner(ExitStack):
    """Writes shards in processes that each call `prepare` first, which loads a model and caches it.

    They are Ray actors, unless there are few scans and neither a cluster nor a number of `workers` is given.
    """

    def __init__(self, prepare: Callable[[], object], device: str, workers: int | None) -> None:
        super().__init__()
        self._prepare, self._device, self._workers = prepare, device, workers
        self._pool: ActorPool | None = None

    def __call__(self, tasks: Sequence[ShardTask]) -> Iterator[Receipt]:
        if not tasks or (_is_small(tasks) and not self._workers and self._pool is None):
            yield from (_write(self._prepare(), task) for task in tasks)
            return
        self._pool = self._pool or self.enter_context(ActorPool(self._prepare, self._device, self._workers, len(tasks)))
        with closing(self._pool.map(_write, tasks)) as receipts:
            yield from (receipt for _, receipt in receipts)

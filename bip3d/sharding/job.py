"""`bip3d shard`: converting a dataset to shards, with one Ray task for each shard."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bip3d.errors import require
from bip3d.ray_session import ray_session, require_lasting
from bip3d.redaction import without_credentials
from bip3d.sharding.summary import class_lines, contents_table, dropped_lines, listed
from data_shards.errors import DataError, raise_problems
from data_shards.options import Options
from data_shards.shards.reader import ShardSet
from data_shards.shards.tars import Receipt, ShardTask, write_shard
from data_shards.shards.writer import is_current, is_finished, on_threads, write_shards
from data_shards.sources import find_sources

_FEW_SCANS = 32  # Threads write this many scans in about the time that Ray takes to start.


def build_shards(
    path: Path, out: str, split: str | None, root: Path | None, skip_damaged: bool, options: Options
) -> None:
    """Write every split that is not finished, or whose source has changed. A failed split does not stop the others."""
    require_lasting(out, "OUT")
    sources = find_sources(path, root, options)
    if split is not None:
        found = ", ".join(sources) or "no splits"
        require(split in sources, f"--split is {split}, but {path} has {found}")
        sources = {"": sources[split]}
    urls = {name: f"{out.rstrip('/')}/{name}" if name else out for name in sources}
    finished = [name for name, url in urls.items() if is_finished(url)]
    require(len(finished) < len(urls), f"{out} already exists and is not empty; choose another place, or remove it")
    problems = []
    with ExitStack() as stack:
        for name, url in urls.items():
            try:
                source = sources[name]()
                if name in finished and is_current(source, url):
                    print(without_credentials(f"Kept {url}, which was finished before\n"))
                    continue
                if name in finished:
                    print(without_credentials(f"Writing {url} again, since its source has changed"))
                run = partial(_run, stack)
                written = write_shards(source, url, run, skip_damaged, name or "Sharding", name in finished)
            except DataError as error:
                problems.append(str(error))
                continue
            shards = ShardSet(url)
            lines = [f"Wrote {url}", contents_table(shards), *class_lines(shards), *dropped_lines(written.dropped)]
            lines += listed("Notes", written.notes)
            lines += listed("Boxes that cannot be right, and fail `bip3d verify`", shards.label_problems or [])
            print(without_credentials("\n".join([*lines, ""])), flush=True)
    raise_problems(problems)


def _run(stack: ExitStack, tasks: Sequence[ShardTask]) -> Iterator[Receipt]:
    """Write the shards on threads or on Ray. `stack` keeps Ray running for the later splits."""
    if not os.environ.get("RAY_ADDRESS") and sum(len(task.scans) for task in tasks) <= _FEW_SCANS:
        yield from on_threads(tasks)
        return
    stack.enter_context(ray_session())
    import ray

    remote = ray.remote(num_cpus=1, max_retries=3)(write_shard)  # Ray repeats a task whose worker or node died.
    pending = [remote.remote(task) for task in tasks]
    try:
        while pending:
            (done,), pending = ray.wait(pending)
            yield ray.get(done)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    finally:
        for task in pending:
            ray.cancel(task, force=True)

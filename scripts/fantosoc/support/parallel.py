"""Spreads independent jobs over the cores. Threads suffice: the work is outside Python."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from fantosoc.support import process
from fantosoc.support.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    job: Callable[[Item], Result], items: Sequence[Item], label: str | None = None
) -> list[Result]:
    """Return the results in the order of `items`. A failure or Ctrl-C stops every other job."""
    stop = threading.Event()
    flags = (*process.cancel_flags.get(), stop)

    def cancellable(item: Item) -> Result:
        process.cancel_flags.set(flags)
        process.check_cancelled()
        return job(item)

    with ThreadPoolExecutor(core_count()) as pool, Progress(label or "", len(items)) as progress:
        try:
            futures = [pool.submit(cancellable, item) for item in items]
            for future in as_completed(futures):
                future.result()
                if label:
                    progress.advance()
        finally:
            stop.set()
    return [future.result() for future in futures]

"""Measuring what a stage costs in time and memory.

The heavy work runs in worker processes, so the whole process tree is measured. Pages that
they share are counted once for each, so the figure for memory is an upper bound.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from joblib.externals.loky import ProcessPoolExecutor, get_reusable_executor

from stylechange.utils.worker import stop_worker


def get_resident_gb() -> float:
    """Return the resident memory of this process and all its descendants, in GB."""
    total, parent = 0, psutil.Process()
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.Error):  # A worker may exit during the loop.
            total += process.memory_info().rss
    return total / 1e9


def get_cpu_seconds() -> float:
    """Return the CPU time used so far by this process and all its descendants.

    The time of a worker that has exited is in its parent's count of its children. macOS and
    Windows don't give psutil that count, so there only running processes are included.
    """
    total, parent = 0.0, psutil.Process()
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.Error):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


@contextmanager
def measure_cost() -> Iterator[dict[str, float]]:
    """Yield a dictionary that holds the block's `seconds`, `cpu_seconds` and `peak_gb` on exit."""
    cost = {"seconds": 0.0, "cpu_seconds": 0.0, "peak_gb": get_resident_gb()}
    done = threading.Event()

    def poll_peak_memory() -> None:
        while not done.wait(0.25):
            cost["peak_gb"] = max(cost["peak_gb"], get_resident_gb())

    threading.Thread(target=poll_peak_memory, daemon=True).start()
    start, cpu_at_start = time.perf_counter(), get_cpu_seconds()
    try:
        yield cost
    finally:
        cost["seconds"] = time.perf_counter() - start
        cost["cpu_seconds"] = get_cpu_seconds() - cpu_at_start
        done.set()


def _measure_call(
    run: Callable[[], Any], before: Callable[[], Any]
) -> tuple[Any, dict[str, float]]:
    try:
        before()
        with measure_cost() as cost:
            value = run()
        return value, cost
    finally:
        stop_worker()
        get_reusable_executor().shutdown(kill_workers=True)


def measure_in_new_process(
    run: Callable[[], Any], before: Callable[[], Any]
) -> tuple[Any, dict[str, float]]:
    """Return `run()` and its cost, from a new process that calls `before` untimed.

    A process caches its imports and lookups, so a fair comparison needs a new one.
    """
    with ProcessPoolExecutor(max_workers=1) as process:
        return process.submit(_measure_call, run, before).result()

"""The worker process in which torch runs.

torch and LightGBM each bring a threading library, and on macOS the two can crash when they share a
process. So only the worker imports torch. It exits after a minute without work.
"""

import ctypes
import gc
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor, get_reusable_executor


@cache
def _get_executor() -> ProcessPoolExecutor:
    # A transformer reallocates the same large blocks, so malloc is told to retain them.
    malloc_options = {
        "MALLOC_ARENA_MAX": "1",
        "MALLOC_MMAP_THRESHOLD_": str(2**25),
        "MALLOC_TRIM_THRESHOLD_": str(2**30),
    }
    return ProcessPoolExecutor(max_workers=1, timeout=60, env=malloc_options)


def stop_worker() -> None:
    """Terminate the worker and free its memory. The next call starts a new one."""
    _get_executor().shutdown(kill_workers=True)
    _get_executor.cache_clear()


def _call_by_name(function_name: str, *arguments: Any) -> Any:
    return resolve_name(function_name)(*arguments)


def run_in_worker(function_name: str, *arguments: Any) -> Any:
    """Call `function_name`, given as `module:function`, in the worker, which alone imports it."""
    try:
        return _get_executor().submit(_call_by_name, function_name, *arguments).result()
    except BaseException:  # Ctrl-C should not wait for the work to finish.
        stop_worker()
        raise


def release_memory() -> None:
    """Return to the system what this process and its idle workers no longer use.

    A random forest is thousands of small arrays, and Linux's allocator keeps their pages after
    they are freed until `malloc_trim` is called.
    """
    get_reusable_executor(reuse=True).shutdown()
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # Only the GNU C library has this call.
        ctypes.CDLL(None).malloc_trim(0)

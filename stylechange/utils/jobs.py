"""Running independent jobs in parallel."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import joblib
from tqdm import tqdm

# Each worker holds its own copy of the training samples, so memory is the limit rather than cores.
WORKER_COUNT = min(joblib.cpu_count(), 4)

# joblib warns when it restarts a worker whose memory has grown. No job is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)


def create_progress_bar(
    description: str, total: int, unit: str, items: Iterable[Any] | None = None
) -> tqdm:
    """Create a progress bar that appears after a delay of three seconds."""
    return tqdm(
        items, desc=description, total=total, unit=f" {unit}", delay=3, mininterval=2, smoothing=0
    )


def run_jobs[T](
    jobs: Sequence[Callable[[], T]],
    description: str,
    workers: int = WORKER_COUNT,
    threads: bool = False,
) -> list[T]:
    """Call each job, with a progress bar, and return the results in the order of the jobs.

    Jobs run in worker processes, so they and their results must be importable from the package.
    With `threads` they share this process instead, which suits work that releases the GIL.
    With one worker they run sequentially in this process.
    """
    backend = "threads" if threads else "processes"
    parallel = joblib.Parallel(workers, prefer=backend, return_as="generator", batch_size=1)
    results = parallel(joblib.delayed(job)() for job in jobs)
    return list(create_progress_bar(description, len(jobs), "jobs", results))

import os
from functools import partial
from operator import truediv

import pytest

from stylechange.utils.jobs import run_jobs


@pytest.mark.parametrize(
    "workers, threads, is_same_process", [(1, False, True), (2, True, True), (2, False, False)]
)
def test_run_jobs_uses_requested_backend_and_preserves_order(workers, threads, is_same_process):
    jobs = [os.getpid, *(partial(pow, 2, n) for n in range(6))]
    pid, *powers = run_jobs(jobs, "powers", workers, threads)
    assert powers == [1, 2, 4, 8, 16, 32] and (pid == os.getpid()) == is_same_process
    with pytest.raises(ZeroDivisionError):
        run_jobs([partial(truediv, 1, 0)], "failing", workers, threads)


def test_run_jobs_accepts_empty_list():
    assert run_jobs([], "nothing", workers=1) == []

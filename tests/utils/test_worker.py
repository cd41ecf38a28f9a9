import os

import pytest

from stylechange.utils.worker import run_in_worker, stop_worker


def test_run_in_worker_reuses_process_until_failure():
    first_pid = run_in_worker("os:getpid")
    assert run_in_worker("os:getpid") == first_pid != os.getpid()
    with pytest.raises(ZeroDivisionError):
        run_in_worker("operator:truediv", 1, 0)
    assert run_in_worker("os:getpid") != first_pid
    stop_worker()

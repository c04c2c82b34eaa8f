"""Jobs in worker processes."""

import multiprocessing
import os
import time

import pytest

from daybook.model.errors import DaybookError
from daybook.runtime.pool import Pool
from daybook.runtime.workers import Progress, Workers


def run(workers, function, jobs):
    return workers.run("Working", function, jobs, is_heavy=True)


def test_jobs_run_in_other_processes_which_end_with_the_block():
    with Workers(2, Progress()) as workers:
        assert os.getpid() not in set(run(workers, os.getpid, [()] * 20))
        assert len(multiprocessing.active_children()) == 2
    assert multiprocessing.active_children() == []


def test_jobs_and_results_larger_than_a_pipe_holds_arrive_whole():
    texts = [letter * 2**20 for letter in "abcdefgh"]
    with Workers(2, Progress()) as workers:
        assert sorted(run(workers, str.upper, [(text,) for text in texts])) == [text.upper() for text in texts]


def test_a_jobs_own_error_is_raised_and_the_next_run_gets_only_its_own_results(tmp_path):
    with Workers(2, Progress()) as workers:
        with pytest.raises(FileNotFoundError):
            list(run(workers, os.stat, [(tmp_path / "absent",), *[(tmp_path,)] * 9]))
        assert sorted(run(workers, abs, [(-1,), (-2,), (-3,)])) == [1, 2, 3]


def test_a_pool_can_be_stopped_as_soon_as_it_has_started():
    pool = Pool(2)
    pool.start()
    job = pool.submit(time.sleep, (600,))
    while not job.running():
        time.sleep(0.001)
    pool.stop()
    with pytest.raises(DaybookError, match="a worker process died"):
        job.result()

import os
import time
from contextlib import closing
from functools import partial

from joblib.externals.loky import ProcessPoolExecutor

from cfl_opt._support.clock import Clock
from cfl_opt.analysis import workers


def test_a_process_that_ended_while_idle_is_replaced(monkeypatch, tmp_path):
    ended, mark, answers = ProcessPoolExecutor(1), tmp_path / "begun", []
    ended.shutdown()
    idle = [ended]
    monkeypatch.setattr(workers, "_idle_processes", lambda parent: idle)

    def work(mark, seconds):
        mark.touch()
        return os.getpid()

    with closing(workers.Jobs(2, None, int)) as jobs:
        jobs.add(partial(work, mark), clock := Clock(60), answers.append)
        while not mark.exists() and clock.left > 0:
            time.sleep(0.05)
        jobs.take_next()
    assert len(answers) == 1 and answers != [os.getpid()]

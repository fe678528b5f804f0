"""When a run stops, on a clock that the test sets."""

import pytest

import cfl_opt as cfl
from cfl_opt._support.clock import Clock
from cfl_opt.core.spans import tiling
from cfl_opt.solvers.run import Options, Run, Stop

PROBLEM = cfl.Problem(cfl.Corpus.from_texts(["banana"], "char"))


def stops_at(seconds, run, monkeypatch):
    monkeypatch.setattr(Clock, "spent", seconds)
    try:
        run.checkpoint()
    except Stop:
        return True
    return False


@pytest.mark.parametrize(("limit", "end"), [(1, 1.5), (2, 3), (60, 61)])
def test_only_a_start_with_no_cover_gets_overtime(limit, end, monkeypatch):
    run = Run(PROBLEM, Options(time_limit=limit))
    with run.starting():
        assert not stops_at(end - 0.01, run, monkeypatch)
        assert stops_at(end, run, monkeypatch)
    assert stops_at(limit, run, monkeypatch)
    with run.starting():
        run.propose(tiling(PROBLEM.corpus, 1))
        assert stops_at(limit, run, monkeypatch)

import pytest

import cfl_opt as cfl
from experiments import texts
from experiments.benchmarks.benchmark_shapes import TINY, judge_tiny
from experiments.benchmarks.parts.shapes import draw

BOOK = "".join(texts.sample("char").documents[0])


def test_tiny_problems_of_every_shape_are_proved():
    for row in range(60):
        source, problem = draw(0, row, BOOK, TINY[:2])
        assert not judge_tiny(problem)["unproved"], (row, source)


@pytest.mark.parametrize("row", range(12))
def test_anytime_nears_the_lp_and_the_optimum(row):
    _, problem = draw(0, row, BOOK, (60,))
    result = cfl.solve(problem, "anytime", time_limit=None, threads=1)
    assert result.lower_bound >= 0.98 * cfl.relax(problem, time_limit=None).objective
    assert result.objective <= 1.05 * cfl.solve(problem, time_limit=None, threads=1).objective

from itertools import pairwise

import pandas as pd
import pytest
from matplotlib import pyplot

import cfl_opt as cfl


def test_the_line_counts_certain_rows_and_never_failed_ones():
    table = pd.DataFrame(
        {
            "solver": ["_$a$"] * 4 + ["b"],
            "excess_low": [0, 0.01, 0.02, None, None],
            "excess_high": [0, 0.03, 0.02, None, None],
        }
    )
    ax = cfl.plots.profile(table)
    first, second = ax.get_lines()
    assert list(first.get_xdata()[:4]) == [0, 1, 2, 3]
    assert list(first.get_ydata()) == [0.25, 0.25, 0.5, 0.75, 0.75]
    assert not any(second.get_ydata())
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert names == ["_$a$ (1 failed)", "b (1 failed)"]
    pyplot.close(ax.figure)


def test_the_excess_is_the_mean_at_each_lambda_without_the_failed_rows():
    table = pd.DataFrame(
        {
            "solver": ["a"] * 4 + ["b"],
            "lam": [2, 1, 1, 1, 1],
            "feasible": [True, True, True, False, False],
            "excess_low": [0.5, 0, 0.02, None, None],
            "excess_high": [0.5, 0.04, 0.02, None, None],
            "seconds": 1,
        }
    )
    ax = cfl.plots.excess(table)
    assert ax.get_lines()[0].get_xydata().tolist() == [[1, 3], [2, 50]]
    assert ax.collections[0].get_segments()[0].tolist() == [[1, 1], [1, 3]]
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert names == ["a (1 failed)", "b (1 failed)"]
    pyplot.close(ax.figure)


@pytest.mark.parametrize("worst", [0, 1e-5, 0.003, 0.4, 1, 70, 1e7])
def test_the_profiles_ticks_are_labelled_apart_and_reach_past_every_run(worst):
    excesses = [0, worst / 1000, worst]
    ax = cfl.plots.profile(
        pd.DataFrame({"solver": "a", "excess_low": excesses, "excess_high": excesses})
    )
    ax.figure.canvas.draw()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert len(boxes) > 2 and all(a.x1 < b.x0 for a, b in pairwise(boxes))
    assert ax.get_xticks()[-1] == ax.get_xlim()[1] >= 100 * worst and "log scale" in ax.get_xlabel()
    pyplot.close(ax.figure)


def test_a_seeds_curve_begins_when_all_its_runs_have_an_answer():
    traces = {0: ([(1, 0, 0.4), (3, 0, 0.2)], [(2, 0, 0)]), 1: ([(1, 0, 0.1)], [(1, 0, 0.1)])}
    traces[2] = [(1, 0, 0.8)], []
    rows = [
        {"solver": "a", "seed": seed, "seconds": 4, "trace": x, "excess_low": 0 if x else None}
        for seed, runs in traces.items()
        for x in runs
    ]
    ax = cfl.plots.convergence(pd.DataFrame(rows))
    assert ax.get_lines()[0].get_xydata().tolist() == [[1, 80], [2, 20], [3, 10], [4, 10]]
    pyplot.close(ax.figure)

import pandas as pd
from matplotlib import pyplot

import cfl_opt as cfl
from cfl_opt.plots.performance import excess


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
    ax = excess(table)
    assert ax.get_lines()[0].get_xydata().tolist() == [[1, 3], [2, 50]]
    assert ax.collections[0].get_segments()[0].tolist() == [[1, 1], [1, 3]]
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert names == ["a (1 failed)", "b (1 failed)"]
    pyplot.close(ax.figure)

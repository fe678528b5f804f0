import pandas as pd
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

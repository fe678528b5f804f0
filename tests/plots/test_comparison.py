import pytest
from matplotlib import pyplot

import cfl_opt as cfl

CORPUS = cfl.Corpus.from_texts(["aaaaaabbbabaaaab"], unit="char")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.mark.parametrize(
    ("lams", "scale"), [("0,1,8", "linear"), ("1/4,1,4", "log"), ("1", "linear")]
)
def test_panels_show_the_table(lams, scale):
    table = cfl.sweep(CORPUS, lams)
    cost, gap, size = cfl.plots.sweep(table)
    assert cost.lines[0].get_ydata().tolist() == table["objective"].tolist()
    assert cost.lines[1].get_ydata().tolist() == table["lp_objective"].tolist()
    assert gap.lines[0].get_ydata().tolist() == (100 * table["integrality_gap_high"]).tolist()
    assert size.lines[0].get_ydata().tolist() == table["dictionary_size"].tolist()
    assert (gap.get_xscale(), gap.containers) == (scale, [])


def test_an_open_row_is_drawn_as_its_interval():
    table = cfl.sweep(CORPUS, [1], method="bpe")
    (bars,) = cfl.plots.sweep(table)[1].containers[0].lines[2]
    (_, low), (_, high) = bars.get_segments()[0]
    assert (low, high) == pytest.approx((0, 100 * table["integrality_gap_high"][0]))


def test_budgets_run_across_with_a_curve_for_each_lambda():
    table = cfl.sweep(cfl.Problem(CORPUS, k=2), [1, 2], max_strings=[1, 2, 3])
    cost, gap, _ = cfl.plots.sweep(table)
    first, second, missing = (line for line in cost.lines if line.get_label() != "LP")
    assert [*first.get_ydata()[1:], *second.get_ydata()[1:]] == table["objective"].dropna().tolist()
    assert (missing.get_label(), set(missing.get_xdata())) == ("no cover", {1})
    assert [text.get_text() for text in gap.texts] == ["λ = 1", "λ = 2"]
    assert gap.get_xlim()[0] < 1

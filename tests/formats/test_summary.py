import math
from fractions import Fraction

from cfl_opt.formats.summary import instance_lines, latex_lines, summarize, summary_to_json


def row(solver, lam, low, high):
    excess = {"feasible": low is not None, "excess_low": low, "excess_high": high}
    return {"solver": solver, "lam": Fraction(lam), "seconds": 0.5, **excess}


def test_the_latex_table_keeps_names_as_text_and_shows_what_is_open():
    rows = [
        row(r"[a]_1 & \b{%}--λ", 2, 0.25, 0.25),
        row(r"[a]_1 & \b{%}--λ", "1/3", 0, 0.1),
        row(r"[a]_1 & \b{%}--λ", "1/3", 0, 0),
        row("b", 1, None, None),
        row("b", 2, 1e-6, math.inf),
    ]
    assert latex_lines(summarize(rows))[3:-2] == [
        r"\hline",
        r"{[a]\_1 \& \textbackslash{}b\{\%\}-{}-{}$\lambda$} & 1/3 & 2 & 1 & 0"
        r" & 0.00--5.00 & 0.00--10.00 & 0.500 \\",
        r" & 2 & 1 & 0 & 0 & 25.00 & 25.00 & 0.500 \\",
        r"\hline",
        r"{b} & 1 & 1 & 0 & 1 & -- & -- & 0.500 \\",
        r" & 2 & 1 & 0 & 0 & $<$0.01--$\infty$ & $<$0.01--$\infty$ & 0.500 \\",
    ]
    assert summary_to_json(summarize(rows)[-1])["mean_excess_high"] is None


def test_the_table_by_instance_has_a_column_for_each_solver():
    case = {"instance": "a_b", "tokens": 8, "k": 3, "lower_bound": 9, "best_known": 10}
    rows = [row("one", 1, 0.1, 0.25) | case, row("two", 1, None, None) | case]
    assert instance_lines(rows)[2:5] == [
        r"Instance & Tokens & $k$ & $\lambda$ & Optimum & {one} (\%) & {two} (\%) \\",
        r"\hline",
        r"{a\_b} & 8 & 3 & 1 & 9--10 & 10.00--25.00 & -- \\",
    ]

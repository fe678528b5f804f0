"""The solve behind `CFLVectorizer.fit` and `cfl-opt features`."""

import warnings
from typing import Any

from .._support.rationals import Number, to_gap
from .._support.tables import show_percent
from ..core.problem import Problem
from ..core.result import Result
from ..solvers.solving import solve


def solve_to_gap(
    problem: Problem, gap: Number, warning: type[Warning] = UserWarning, **limits: Any
) -> Result:
    """Run the `anytime` method, and warn if it ends with a wider gap than was asked for."""
    result = solve(problem, "anytime", gap=gap, **limits)
    asked = float(to_gap(gap))
    if result.gap is not None and result.gap > asked and result.stop_reason != "interrupted":
        is_late = result.stop_reason == "time_limit"
        cause = "the time limit came first" if is_late else "the search could not narrow it"
        warnings.warn(
            f"the dictionary's proved gap is {show_percent(result.gap)}, above the "
            f"{show_percent(asked)} asked for: {cause}. The features can still be used",
            warning,
            stacklevel=5,
        )
    return result

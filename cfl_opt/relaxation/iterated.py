"""The relaxation by the compiled price iteration: never exact, but near in seconds at any size."""

from collections.abc import Callable
from contextlib import suppress

import joblib
import numpy as np

from .._support.arrays import Floats
from ..problem import Problem
from ..solvers.exact.pricing import NodeRelaxation
from ..solvers.presolve import fold
from ..solvers.run import Stop

MORE_STEPS, MOST_STEPS = 20, 400  # in a round
IDLE_ROUNDS = 10  # the iteration ends after this many in a row gain next to nothing
NEGLIGIBLE = 1e-8


def iterate_lp(
    report_w: Callable[[Floats], None],
    report_prices: Callable[[Floats], None],
    problem: Problem,
    threads: int | None,
    must_stop: Callable[[], bool],
) -> None:
    """Reports its best prices and its last w as it ends, also on Ctrl-C."""

    def checkpoint() -> None:
        if must_stop():
            raise Stop

    folded = fold(problem, merge=True)
    relaxation = NodeRelaxation.at_root(folded, threads or joblib.cpu_count(), checkpoint)
    best, steps, idle = relaxation.bound(), 0, 0
    try:
        with suppress(Stop):
            while idle < IDLE_ROUNDS:
                steps = min(steps + MORE_STEPS, MOST_STEPS)
                relaxation.advance(steps)
                bound = relaxation.bound()
                idle = 0 if bound.value - best.value > NEGLIGIBLE * abs(best.value) else idle + 1
                best = max(best, bound, key=lambda candidate: candidate.value)
    finally:
        prices = best.prices / folded.copies * float(folded.unit / relaxation.setting.scale)
        report_prices(prices[folded.target].astype(np.float64))
        if idle < IDLE_ROUNDS:  # an early w leaves tokens uncovered, and rounding z does better
            starts, lengths = folded.encode(relaxation.point.z > 0.5).spans
            whole = np.zeros_like(relaxation.point.w)
            whole[starts, lengths - 1] = 1
            report_w(whole[folded.target])
        report_w(relaxation.point.w[folded.target])

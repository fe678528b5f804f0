"""The relaxation by the compiled price iteration: never exact, but near in seconds at any size."""

from collections.abc import Callable
from contextlib import suppress

import joblib
import numpy as np

from ..problem import Problem
from ..solvers.folding import fold
from ..solvers.pricing import Relaxation
from ..solvers.run import Stop
from .lp import Proposal

MORE_STEPS, MOST_STEPS = 20, 400  # in a round
IDLE_ROUNDS = 10  # the iteration ends after this many in a row gain next to nothing
NEGLIGIBLE = 1e-8


def iterate_lp(
    report: Callable[[Proposal], None],
    problem: Problem,
    threads: int | None,
    must_stop: Callable[[], bool],
) -> None:
    """Reports its last w and its best prices once, also on Ctrl-C."""

    def checkpoint() -> None:
        if must_stop():
            raise Stop

    folded = fold(problem, merge=True)
    relaxation = Relaxation.at_root(folded, threads or joblib.cpu_count(), checkpoint)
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
        report(
            Proposal(relaxation.point.w[folded.target], prices[folded.target].astype(np.float64))
        )

"""Any cover within a tight budget, or the proof that there is none.

The fewest strings that a cover needs are the optimum of another problem of ours, with no budget.
"""

from collections.abc import Callable

from ...core.no_cover import fewest_strings
from ...core.rules import budget_too_small
from ...core.spans import Spans
from ..run import Options, Run, Stop


def cover_within_budget(run: Run, search: Callable[[Run], None]) -> Spans:
    fewest = _Fewest(run)
    try:
        search(fewest)
    except Stop:
        if fewest.bound is not None and fewest.bound > fewest.budget:
            reason = f"a cover needs at least {fewest.bound}"
            raise budget_too_small(run.problem.rules, reason) from None
        if fewest.cost is None or fewest.cost > fewest.budget:
            raise
    assert fewest.best_spans is not None
    return fewest.best_spans


class _Fewest(Run):
    """Ends once the number of strings is known to be on one side of the budget."""

    def __init__(self, main: Run) -> None:
        options = Options(
            time_limit=main.seconds_left, seed=main.options.seed, threads=main.options.threads
        )
        super().__init__(fewest_strings(main.problem), options)
        self.budget = main.problem.max_strings or 0

    def checkpoint(self) -> None:
        if (self.cost is not None and self.cost <= self.budget) or (self.bound or 0) > self.budget:
            raise Stop("gap")
        super().checkpoint()

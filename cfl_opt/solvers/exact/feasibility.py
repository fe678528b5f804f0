"""Any cover within a tight budget, or the proof that there is none.

The fewest strings that a cover needs are the optimum of another problem of ours, with no budget.
"""

from ...core.cover import Cover
from ...core.rules import budget_too_small
from ..run import Options, Run, Stop


def cover_within_budget(run: Run) -> Cover:
    from .search import search  # which needs this file for its own first cover

    fewest = _Fewest(run)
    try:
        search(fewest)
    except Stop:
        if fewest.bound is not None and fewest.bound > fewest.budget:
            reason = f"a cover needs at least {fewest.bound}"
            raise budget_too_small(run.problem.rules, reason) from None
        if fewest.cost is None or fewest.cost > fewest.budget:
            raise
    cover = fewest.best_cover()
    assert cover is not None
    return cover


class _Fewest(Run):
    """Ends once the number of strings is known to be on one side of the budget."""

    def __init__(self, main: Run) -> None:
        problem = main.problem.replace(lam=0, costs="constant", max_strings=None)
        options = Options(
            time_limit=main.seconds_left, seed=main.options.seed, threads=main.options.threads
        )
        super().__init__(problem, options)
        self.budget = main.problem.max_strings or 0

    def checkpoint(self) -> None:
        if (self.cost is not None and self.cost <= self.budget) or (self.bound or 0) > self.budget:
            raise Stop("gap")
        super().checkpoint()

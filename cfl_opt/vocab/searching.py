"""The call of `solve` that both `train` and `audit` make."""

from collections.abc import Mapping, Sequence
from typing import Any

from .._support.rationals import to_gap, to_seconds
from .._support.tables import show_percent
from ..core.problem import Problem
from ..core.result import Progress, Result
from ..errors import InputError
from ..solvers.encoding import encode
from ..solvers.solving import solve
from .counting import Status

LIMITS = ("method", "time_limit", "gap", "seed", "threads")


class Search:
    """Limits for `solve`, checked before a long reading and not after it."""

    def __init__(self, limits: Mapping[str, Any], status: Status | None) -> None:
        for name in limits.keys() - {*LIMITS}:
            raise InputError(f"there is no option {name!r}; the solver's are {', '.join(LIMITS)}")
        to_seconds(limits.get("time_limit")), to_gap(limits.get("gap", 0))
        self.limits, self.status = limits, status or (lambda _: None)

    def __call__(self, problem: Problem, start: Sequence[bytes] | None = None) -> Result:
        """Solve with a proof, setting out from the entries `start`."""
        self.status(f"solving for {len(problem.corpus):,} distinct words")
        prove = self.limits.get("method", "exact") == "exact"
        first = None if start is None else encode(problem, start)
        return solve(problem, prove=prove, warm_start=first, progress=self._show, **self.limits)

    def _show(self, point: Progress) -> None:
        bound = point.lower_bound or 0
        gap = show_percent(1 - bound / point.objective)
        self.status(f"{point.objective:,.0f} tokens, bound {bound:,.0f}, gap {gap}")

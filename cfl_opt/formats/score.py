"""The figures of a validation, which all follow from four exact numbers."""

import math
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from .._support.rationals import plain_number

SolverStatus = Literal["optimal", "suboptimal", "unknown", "failed"]


class Score(NamedTuple):
    """A solver's cost beside an optimum that lies between `lower_bound` and `best_known`."""

    objective: Fraction | None  # None if the solver failed
    encoded: Fraction | None  # the cost with the cheapest pointers into the same strings
    best_known: Fraction
    lower_bound: Fraction

    @property
    def status(self) -> Literal["optimal", "feasible"]:
        return "optimal" if self.best_known == self.lower_bound else "feasible"

    @property
    def solver_status(self) -> SolverStatus:
        if self.objective is None:
            return "failed"
        if self.objective == self.lower_bound:
            return "optimal"
        return "suboptimal" if self.objective > self.best_known else "unknown"

    def costs(self) -> dict[str, Fraction | None]:
        return {
            "objective": self.objective,
            "best_known": self.best_known,
            "lower_bound": self.lower_bound,
            "parse_excess": _minus(self.objective, self.encoded),
            "dictionary_excess_low": _minus(self.encoded, self.best_known),
            "dictionary_excess_high": _minus(self.encoded, self.lower_bound),
        }

    def shares(self) -> dict[str, float | None]:
        return {
            "excess_low": self._excess_over(self.best_known),
            "excess_high": self._excess_over(self.lower_bound),
        }

    def to_json(self) -> dict[str, Any]:
        costs = self.costs()
        return {
            "feasible": self.objective is not None,
            "status": self.status,
            "solver_status": self.solver_status,
            **{name: None if x is None else plain_number(x) for name, x in costs.items()},
            **{name: None if x == math.inf else x for name, x in self.shares().items()},
            "exact": {name: None if x is None else str(x) for name, x in costs.items()},
        }

    def _excess_over(self, optimum: Fraction) -> float | None:
        if self.objective is None:
            return None
        if optimum == 0:
            return math.inf if self.objective else 0.0
        return float((self.objective - optimum) / optimum)


def _minus(first: Fraction | None, second: Fraction | None) -> Fraction | None:
    return None if first is None or second is None else first - second

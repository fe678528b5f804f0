"""What `relax` returns."""

from dataclasses import dataclass
from typing import Any, Literal

from .._support.arrays import Floats
from .._support.json_files import header
from ..cover import Spans
from ..formats.instance import statement_to_json
from ..problem import Problem
from ..tokenizer import String

TOLERANCE = 1e-8  # of the objective


@dataclass(frozen=True, eq=False, repr=False)
class Relaxation:
    """The LP's value lies between `lower_bound` and `objective`, which agree when it is `optimal`.

    `objective` is the cost of a fractional cover, and `strings` gives its z wherever z > 0.
    `prices` has one price a token, in corpus order, and proves `lower_bound`.
    """

    problem: Problem
    objective: float
    lower_bound: float
    strings: dict[String, float]
    prices: Floats
    spans: Spans  # the pointers with w > 0
    w: Floats
    stop_reason: str = "proved"
    seconds: float = 0.0

    @property
    def status(self) -> Literal["optimal", "feasible"]:
        is_closed = self.objective - self.lower_bound <= TOLERANCE * self.objective
        return "optimal" if is_closed else "feasible"

    @property
    def fractional_strings(self) -> dict[String, float]:
        return {string: z for string, z in self.strings.items() if z < 1}

    @property
    def pointers(self) -> list[tuple[int, int, float]]:
        """(position in the corpus, length, w) wherever w > 0, in order."""
        return sorted(zip(*(column.tolist() for column in (*self.spans, self.w)), strict=True))

    @property
    def dictionary_size(self) -> float:
        """Σ z"""
        return tidy(sum(self.strings.values()))

    @property
    def dictionary_cost(self) -> float:
        """Σ c(s) z"""
        c = self.problem.costs.string_cost
        return tidy(sum(c(string) * z for string, z in self.strings.items()))

    def to_json(self) -> dict[str, Any]:
        """The `cfl-opt/relaxation` object."""
        scalars = "status stop_reason seconds objective lower_bound dictionary_size dictionary_cost"
        return {
            **header("relaxation"),
            **statement_to_json(self.problem),
            **{name: getattr(self, name) for name in scalars.split()},
            "strings": [[list(string), z] for string, z in self.strings.items()],
            "prices": self.prices.tolist(),
        }

    def __repr__(self) -> str:
        return (
            f"Relaxation({self.status}, objective={self.objective:.9g}, "
            f"lower_bound={self.lower_bound:.9g}, fractional={len(self.fractional_strings)})"
        )


def tidy(value: float) -> float:
    """Without the last digits, which are rounding error."""
    return float(f"{value:.13g}")

"""What `validate` returns."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from .._support.json_files import header
from .._support.rationals import plain_number
from ..problem import Problem
from ..result import Result
from ..tokenizer import String
from .advice import Move, best_moves


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """A solution beside the optimum, which lies between `lower_bound` and `best_known`.

    `solution` is the cover that was handed in, and `encoded` is the cheapest cover by its strings.
    Both are None, as is every figure about them, if it is not `feasible`; `error` then says why.
    `unused` holds the listed strings that no pointer uses: as in the program, they cost nothing.
    """

    reference: Result
    solution: Result | None = None
    encoded: Result | None = None
    error: str | None = None
    unused: tuple[String, ...] = ()
    seconds: float | None = None

    @property
    def problem(self) -> Problem:
        return self.reference.problem

    @property
    def feasible(self) -> bool:
        return self.solution is not None

    @property
    def objective(self) -> Fraction | None:
        return None if self.solution is None else self.solution.objective

    @property
    def best_known(self) -> Fraction:
        return min(self.reference.objective, (self.encoded or self.reference).objective)

    @property
    def lower_bound(self) -> Fraction:
        return self.reference.lower_bound or Fraction(0)

    @property
    def status(self) -> Literal["optimal", "feasible"]:
        """The reference's: `optimal` if the optimum is known, whatever the solution costs."""
        return "optimal" if self.best_known == self.lower_bound else "feasible"

    @property
    def excess_low(self) -> float | None:
        """The least that (objective − optimum) / optimum can be."""
        return self._excess_over(self.best_known)

    @property
    def excess_high(self) -> float | None:
        """The most that it can be: infinite if the optimum may be 0 and the objective is not."""
        return self._excess_over(self.lower_bound)

    @property
    def parse_excess(self) -> Fraction | None:
        """The cost that better pointers into the same dictionary would save."""
        if self.solution is None or self.encoded is None:
            return None
        return self.solution.objective - self.encoded.objective

    @property
    def dictionary_excess(self) -> tuple[Fraction, Fraction] | None:
        """The least and the most cost that only another dictionary could save."""
        if self.encoded is None:
            return None
        return self.encoded.objective - self.best_known, self.encoded.objective - self.lower_bound

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The best single adds and drops, as (action, string, saving beyond `parse_excess`)."""
        is_beatable = self.encoded is not None and self.encoded.objective > self.lower_bound
        return best_moves(self.encoded) if self.encoded is not None and is_beatable else ()

    def summary(self) -> dict[str, Any]:
        """The figures alone, as JSON values."""
        low, high = self.dictionary_excess or (None, None)
        exact = {
            "objective": self.objective,
            "best_known": self.best_known,
            "lower_bound": self.lower_bound,
            "parse_excess": self.parse_excess,
            "dictionary_excess_low": low,
            "dictionary_excess_high": high,
        }
        shares = {"excess_low": self.excess_low, "excess_high": self.excess_high}
        return {
            "feasible": self.feasible,
            "error": self.error,
            "status": self.status,
            **{name: None if x is None else plain_number(x) for name, x in exact.items()},
            **{name: None if x == math.inf else x for name, x in shares.items()},
            "seconds": self.seconds,
            "exact": {name: None if x is None else str(x) for name, x in exact.items()},
        }

    def to_json(self) -> dict[str, Any]:
        """The `cfl-opt/validation` object that `cfl-opt validate --json` prints."""
        moves = [
            {"action": action, "string": list(string), "saving": plain_number(saving)}
            for action, string, saving in self.moves
        ]
        unused = [list(string) for string in self.unused]
        return header("validation") | self.summary() | {"unused": unused, "moves": moves}

    def __repr__(self) -> str:
        found = f"objective={self.objective}" if self.feasible else f"error={self.error!r}"
        return f"Validation({found}, best_known={self.best_known}, lower_bound={self.lower_bound})"

    def _excess_over(self, optimum: Fraction) -> float | None:
        if self.objective is None:
            return None
        if optimum == 0:
            return math.inf if self.objective else 0.0
        return float((self.objective - optimum) / optimum)

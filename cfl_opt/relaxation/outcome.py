"""What `relax` returns, and the evidence for it that sweeps and validations save."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from msgspec.structs import asdict

from .._support.arrays import Floats
from ..core.certificate import Prices, Proof
from ..core.problem import Problem
from ..core.spans import Spans
from ..core.tokenizer import String
from ..formats.instance import problem_header, statement_to_json
from ..formats.proof import proof_to_json
from ..formats.sweep import LpFigures

TOLERANCE = 1e-8  # of the objective
PRICE_BITS = 52  # as fine as a float, and every sum of prices fits in 64 bits


@dataclass(frozen=True, eq=False, repr=False)
class Relaxation:
    """A fractional cover in floating point, and a bound on what any fractional cover costs.

    Attributes
    ----------
    problem : Problem
        What was relaxed.
    objective : float
        The fractional cover's cost, recomputed outside the solver.
    lower_bound : float or None
        The LP's value is at least this. None for a model with the user's own constraints.
    strings : dict
        z for each string with z > 0.
    prices : array
        One price for each token, in corpus order. They prove `lower_bound`, and may be negative
        where overlaps are not allowed.
    spans, w : arrays
        The pointers with w > 0, and their w. An escape has length 0.
    stop_reason : str
        As for a `Result`.
    seconds : float
        How long the solve took.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> cfl.relax(cfl.Problem(cfl.Corpus.from_texts(["aabbaabab"], unit="char"), k=3)).status
    'optimal'
    """

    problem: Problem
    objective: float
    lower_bound: float | None
    strings: dict[String, float]
    prices: Floats
    spans: Spans
    w: Floats
    stop_reason: str = "proved"
    seconds: float = 0.0

    @property
    def status(self) -> Literal["optimal", "feasible"]:
        """`optimal` if the bound is within 1 part in 10⁸ of the objective."""
        bound = self.lower_bound
        is_closed = bound is not None and self.objective - bound <= TOLERANCE * self.objective
        return "optimal" if is_closed else "feasible"

    @property
    def fractional_strings(self) -> dict[String, float]:
        """z for each string with 0 < z < 1."""
        return {string: z for string, z in self.strings.items() if z < 1 - TOLERANCE}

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
        c = self.problem.effective_costs.string_cost
        return tidy(sum(c(string) * z for string, z in self.strings.items()))

    def to_json(self) -> dict[str, Any]:
        """The `cfl-opt/relaxation` object that ``cfl-opt relax --json`` prints."""
        scalars = "status stop_reason seconds objective lower_bound dictionary_size dictionary_cost"
        return {
            **problem_header("relaxation", self.problem),
            **statement_to_json(self.problem),
            **{name: getattr(self, name) for name in scalars.split()},
            "strings": [[list(string), z] for string, z in self.strings.items()],
            "prices": self.prices.tolist(),
        }

    def __repr__(self) -> str:
        bound = None if self.lower_bound is None else f"{self.lower_bound:.9g}"
        remark = "; the problem's cost of a changed model's answer, on its solver's word"
        return (
            f"Relaxation({self.status}, objective={self.objective:.9g}, "
            f"lower_bound={bound}, fractional={len(self.fractional_strings)}"
            f"{remark if bound is None else ''})"
        )


def tidy(value: float) -> float:
    """Without the last digits, which are rounding error."""
    return float(f"{value:.13g}")


def lp_figures(lp: Relaxation) -> LpFigures:
    bound, size, cost = lp.lower_bound or 0.0, lp.dictionary_size, lp.dictionary_cost
    return LpFigures(lp.status, lp.stop_reason, lp.objective, bound, size, cost)


def lp_evidence(lp: Relaxation) -> dict[str, Any]:
    return {"lp": asdict(lp_figures(lp)), "w": lp.pointers, "prices": proof_by(lp.prices)}


def proof_by(prices: Floats) -> dict[str, Any]:
    shift = max(0, PRICE_BITS - math.frexp(np.abs(prices).sum())[1])
    values = np.array([*map(int, np.rint(np.ldexp(prices, shift)))], dtype=object)
    return proof_to_json(Proof(2**shift, (Prices(values),)))

"""One row of a sweep: an answer to the ILP beside one to the LP."""

from fractions import Fraction
from typing import NamedTuple

from .._support.rationals import plain_number
from ..core.problem import Problem
from ..core.result import Result
from ..relaxation.outcome import Relaxation
from .batch import Row

COLUMNS = (
    *("lam", "objective", "lower_bound", "status", "stop_reason"),
    *("lp_objective", "lp_lower_bound", "lp_status", "lp_stop_reason"),
    *("integrality_gap_low", "integrality_gap_high"),
    *("dictionary_size", "dictionary_cost", "lp_dictionary_size", "lp_dictionary_cost"),
    "pointer_count",
)
FRACTIONS = ("objective", "lower_bound", "dictionary_cost")


class Missing(NamedTuple):
    """No cover within the budget: `infeasible` if there is none, `unknown` if none was found."""

    status: str
    stop_reason: str


def comparison(problem: Problem, ilp: Result | Missing, lp: Relaxation | Missing) -> Row:
    """The `COLUMNS`, with None where there is no value, and `exact`, which repeats fractions."""
    if lp.status == "infeasible":
        ilp = Missing(lp.status, lp.stop_reason)
    exact = {name: getattr(ilp, name, None) for name in FRACTIONS}
    row: Row = dict.fromkeys(COLUMNS) | {
        "lam": str(problem.lam),
        **{name: None if x is None else plain_number(x) for name, x in exact.items()},
        "status": ilp.status,
        "stop_reason": ilp.stop_reason,
        "lp_status": lp.status,
        "lp_stop_reason": lp.stop_reason,
        "exact": {name: None if x is None else str(x) for name, x in exact.items()},
    }
    if isinstance(ilp, Result):
        row |= {"dictionary_size": len(ilp.dictionary), "pointer_count": ilp.pointer_count}
    if isinstance(lp, Missing):
        return row
    # A cover is a fractional cover too.
    value = min(lp.objective, float(ilp.objective)) if isinstance(ilp, Result) else lp.objective
    bound = value if lp.status == "optimal" else min(lp.lower_bound or 0.0, value)
    row |= {"lp_objective": value, "lp_lower_bound": bound}
    row |= {"lp_dictionary_size": lp.dictionary_size, "lp_dictionary_cost": lp.dictionary_cost}
    if isinstance(ilp, Result):
        row["integrality_gap_low"] = _integrality_gap(ilp.lower_bound or Fraction(0), value)
        row["integrality_gap_high"] = _integrality_gap(ilp.objective, bound)
    return row


def _integrality_gap(ilp: Fraction, lp: float) -> float:
    gap = float(ilp - lp) / float(ilp) if ilp else 0.0
    return gap if gap > 1e-11 else 0.0  # below that, it is the rounding of the LP's value

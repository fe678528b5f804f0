"""A sweep's rows, each an answer to the ILP beside one to the LP, and the evidence for them."""

from fractions import Fraction
from typing import Annotated, Any, Literal

import msgspec

from .._support.json_files import FractionText
from .._support.rationals import plain_number
from ..core.problem import Problem
from ..core.result import Result
from .evidence import EVIDENCE, FileName
from .proof import Position, ProofShape

Row = dict[str, Any]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e300)]

TABLE, INDEX = "sweep.csv", f"{EVIDENCE}/sweep.json"
COLUMNS = (
    *("lam", "objective", "lower_bound", "status", "stop_reason"),
    *("lp_objective", "lp_lower_bound", "lp_status", "lp_stop_reason"),
    *("integrality_gap_low", "integrality_gap_high"),
    *("dictionary_size", "dictionary_cost", "lp_dictionary_size", "lp_dictionary_cost"),
    "pointer_count",
)
FRACTIONS = ("objective", "lower_bound", "dictionary_cost")


class Missing(msgspec.Struct):
    """No cover within the budget: `infeasible` if there is none, `unknown` if none was found."""

    status: Literal["infeasible", "unknown"]
    stop_reason: str


class LpFigures(msgspec.Struct):
    """What a row takes from a `Relaxation`."""

    status: Literal["optimal", "feasible"]
    stop_reason: str
    objective: Amount
    lower_bound: Amount
    dictionary_size: Amount
    dictionary_cost: Amount


class CaseShape(msgspec.Struct):
    lam: FractionText
    max_strings: int | None
    ilp: FileName | Missing  # the file is a result, or the proof that there is no cover
    lp: LpFigures | None = None
    no_lp: Missing | None = None
    w: tuple[tuple[Position, Position, Amount], ...] = ()  # each with its position and length
    prices: ProofShape | None = None  # they bound the LP or, if it is infeasible, its Σ z


class IndexShape(msgspec.Struct):
    instance: dict[str, Any]
    is_over_budgets: bool
    cases: Annotated[list[CaseShape], msgspec.Meta(min_length=1)]


def columns(is_over_budgets: bool) -> tuple[str, ...]:
    return ("lam", "max_strings", *COLUMNS[1:]) if is_over_budgets else COLUMNS


def with_fractions(row: Row) -> Row:
    """A row with λ, and the numbers that `exact` repeats, as fractions."""
    exact = {"lam": row["lam"], **row["exact"]}
    return row | {name: x and Fraction(x) for name, x in exact.items()}


def comparison(problem: Problem, ilp: Result | Missing, lp: LpFigures | Missing) -> Row:
    """The `COLUMNS`, with None where there is no value, and `exact`, which repeats fractions."""
    if lp.status == "infeasible":
        ilp = Missing("infeasible", lp.stop_reason)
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
    bound = value if lp.status == "optimal" else min(lp.lower_bound, value)
    row |= {"lp_objective": value, "lp_lower_bound": bound}
    row |= {"lp_dictionary_size": lp.dictionary_size, "lp_dictionary_cost": lp.dictionary_cost}
    if isinstance(ilp, Result):
        row["integrality_gap_low"] = _integrality_gap(ilp.lower_bound or Fraction(0), value)
        row["integrality_gap_high"] = _integrality_gap(ilp.objective, bound)
    return row


def _integrality_gap(ilp: Fraction, lp: float) -> float:
    gap = float(ilp - lp) / float(ilp) if ilp else 0.0
    return gap if gap > 1e-11 else 0.0  # below that, it is the rounding of the LP's value

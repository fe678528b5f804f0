"""A sweep's rows, each an answer to the ILP beside one to the LP, and the evidence for them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal

import msgspec

from .._support.json_files import FractionText
from .._support.rationals import plain_number
from .._support.tables import show_number
from ..core.problem import Problem
from ..core.result import Result
from . import latex
from .evidence import EVIDENCE, Amount, FileName
from .proof import Position, ProofShape

Row = dict[str, Any]

TABLE, LATEX, INDEX = "sweep.csv", "sweep.tex", f"{EVIDENCE}/sweep.json"
ROW_FILES = f"{EVIDENCE}/row-*.json"
FILES = (TABLE, LATEX, "sweep.png", "sweep.pdf", INDEX, ROW_FILES)
COLUMNS = (
    *("lam", "objective", "lower_bound", "status", "stop_reason"),
    *("lp_objective", "lp_lower_bound", "lp_status", "lp_stop_reason"),
    *("integrality_gap_low", "integrality_gap_high"),
    *("dictionary_size", "dictionary_cost", "lp_dictionary_size", "lp_dictionary_cost"),
    "pointer_count",
)
LP_TOLERANCE = Fraction(1, 10**7)  # the LP is solved and scored in floating point
FRACTIONS = ("objective", "lower_bound", "dictionary_cost")
CHANGED = "the changed model, on the solver's word"  # in the column `objective_of`
Weights = tuple[tuple[Position, Position, Amount], ...]  # each w with its position and length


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

    def value_range(self, best_known: Fraction | float) -> tuple[float, float]:
        """The LP's value lies between these. The best cover known is a fractional cover too."""
        value = min(self.objective, float(best_known))
        return value if self.status == "optimal" else min(self.lower_bound, value), value


class LpEvidence(msgspec.Struct):
    lp: LpFigures
    w: Weights
    prices: ProofShape


class CaseShape(msgspec.Struct):
    lam: FractionText
    max_strings: int | None
    ilp: FileName | Missing  # the file is a result, or the proof that there is no cover
    lp: LpFigures | None = None
    no_lp: Missing | None = None
    w: Weights = ()
    prices: ProofShape | None = None  # they bound the LP or, if it is infeasible, its Σ z


class IndexShape(msgspec.Struct):
    instance: dict[str, Any]
    is_over_budgets: bool
    # None is a row that was saved with no proof.
    cases: Annotated[list[CaseShape | None], msgspec.Meta(min_length=1)]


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
    bound, value = lp.value_range(ilp.objective if isinstance(ilp, Result) else lp.objective)
    row |= {"lp_objective": value, "lp_lower_bound": bound}
    row |= {"lp_dictionary_size": lp.dictionary_size, "lp_dictionary_cost": lp.dictionary_cost}
    if isinstance(ilp, Result):
        row["integrality_gap_low"] = integrality_gap(ilp.lower_bound or Fraction(0), value)
        row["integrality_gap_high"] = integrality_gap(ilp.objective, bound)
    return row


def integrality_gap(ilp: Fraction | float, lp: float) -> float:
    gap = float(ilp - lp) / abs(float(ilp)) if ilp else 0.0
    return gap if gap > 1e-11 else 0.0  # below that, it is the rounding of the LP's value


def latex_table(rows: Sequence[Row], is_over_budgets: bool) -> latex.Table:
    """From rows `with_fractions`. A value that is not proved is the interval that is known."""

    def between(bound: Fraction | float | None, value: Fraction | float | None) -> str:
        if bound is None or value is None:
            return latex.MISSING if value is None else rf"$\le$ {show_number(value)}"
        return latex.interval(show_number(bound), show_number(value))

    def cells(row: Row) -> list[str]:
        is_missing = row["objective"] is None
        return [
            show_number(row["lam"]),
            *[str(row.get("max_strings"))] * is_over_budgets,
            row["status"] if is_missing else between(row["lower_bound"], row["objective"]),
            between(row["lp_lower_bound"], row["lp_objective"]),
            latex.percent_range(row["integrality_gap_low"], row["integrality_gap_high"]),
            latex.number(row["dictionary_size"], 0),
            latex.number(row["lp_dictionary_size"], 1),
            latex.number(row["pointer_count"], 0),
        ]

    is_changed = any("objective_of" in row for row in rows)
    header = [r"$\lambda$", *["Budget"] * is_over_budgets, "ILP" + f" of {CHANGED}" * is_changed]
    header += ["LP", r"Gap (\%)", "Strings", r"LP $\sum z$", "Pointers"]
    return latex.Table(header, [*map(cells, rows)], left=0)

"""The words and tables that pages, pictures and commands have in common."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from .._support.tables import show_percent, show_string
from ..corpus import Corpus
from ..result import Result

if TYPE_CHECKING:
    from ..curve import Curve
    from ..path import Gap, LambdaPath

SEGMENT_HEADERS = ("from λ", "to λ", "cost", "strings", "status")


def token_labels(corpus: Corpus, most: int) -> list[str]:
    return [show_string((token,), corpus.unit) for token in corpus.string_at(0, most)]


def cut_note(shown: int, total: int, what: str) -> str:
    return "" if shown >= total else f"Cut after {shown:,} of {total:,} {what}."


def cost_sum(result: Result) -> str:
    return (
        f"Cost {result.objective} = dictionary {result.dictionary_cost} "
        f"+ {result.problem.lam} × pointers {result.pointer_cost}"
    )


def standing(result: Result) -> str:
    if result.status == "optimal":
        return "optimal"
    if result.lower_bound is None:
        return f"found by {result.method}, with no bound"
    return f"not proved: bound {result.lower_bound}, gap {show_percent(result.gap)}"


def lam_text(lam: Fraction | None) -> str:
    return "∞" if lam is None else str(lam)


def gap_text(gap: Gap) -> str:
    low, high = show_percent(float(gap.low)), show_percent(float(gap.high))
    return low if gap.low == gap.high else f"between {low} and {high}"


def greatest_gap(path: LambdaPath) -> str:
    gap = path.max_gap
    if gap.high == 0:
        return "There is no integrality gap at any λ of this range."
    if gap.low < gap.high:
        return f"The greatest integrality gap is {gap_text(gap)}."
    return f"The greatest integrality gap is {gap.low} ({gap_text(gap)}), at λ = {gap.lam}."


def segment_rows(curve: Curve[Any]) -> list[tuple[str, ...]]:
    return [
        (
            lam_text(segment.low),
            lam_text(segment.high),
            f"{segment.dictionary_cost} + {segment.pointer_cost} λ",
            str(segment.dictionary_size),
            "optimal" if segment.proved else "not proved",
        )
        for segment in curve.segments
    ]

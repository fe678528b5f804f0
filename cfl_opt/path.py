"""What `lambda_path` returns."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from os import PathLike
from typing import Any, NamedTuple

from ._support.json_files import read_json, write_json
from ._support.rationals import Number, round_up, to_fraction
from .cover import Cover
from .curve import Curve
from .errors import InputError
from .fractional_cover import FractionalCover
from .problem import Problem
from .result import Result


class Gap(NamedTuple):
    """At `lam`, (ILP − LP) / ILP lies between `low` and `high`. They are equal where proved."""

    lam: Fraction
    low: Fraction
    high: Fraction


@dataclass(frozen=True, repr=False)
class LambdaPath(Curve[Cover]):
    """The ILP's optimum as a function of λ, with the LP's in `lp`.

    Both have `breakpoints`, `segments`, `proved`, `objective(lam)` and `lower_bound(lam)`.
    `stop_reason` is `proved`, `time_limit`, `interrupted`, or why a solve fell short.
    """

    problem: Problem  # at the λ where the path begins
    lp: Curve[FractionalCover] | None
    stop_reason: str
    seconds: float = 0.0

    def result(self, lam: Number) -> Result:
        """The path's solution at `lam`, as `solve` would return it, though with no proof."""
        problem = self.problem.with_lam(lam)
        bound = round_up(self.lower_bound(lam), problem.grid)
        reason = "proved" if bound == self.objective(lam) else self.stop_reason
        return Result(problem, self.segment(lam).cover, bound, "path", reason)

    def integrality_gap(self, lam: Number) -> Gap:
        if self.lp is None:
            raise InputError("this path was traced without the LP, so it has no integrality gap")
        return Gap(
            to_fraction(lam, "λ"),
            low=_gap(self.lower_bound(lam), self.lp.objective(lam)),
            high=_gap(self.objective(lam), self.lp.lower_bound(lam)),
        )

    @property
    def max_gap(self) -> Gap:
        """The greatest integrality gap in the range, and the least λ at which `low` is reached.

        A ratio of two linear functions is monotone, so the greatest is at a corner of one curve.
        """
        gaps = [self.integrality_gap(lam) for lam in corners(self)]
        peak = max(gaps, key=lambda gap: gap.low)
        return peak._replace(high=max(gap.high for gap in gaps))

    def to_json(self) -> dict[str, Any]:
        """The `cfl-opt/path` object that `save` writes."""
        from .formats.path import path_to_json

        return path_to_json(self)

    def save(self, path: str | PathLike[str]) -> None:
        write_json(path, self.to_json())

    def save_html(self, path: str | PathLike[str]) -> None:
        """Write the explorer: one page, with a slider for λ, that needs no server or network."""
        from .display.explorer import write_explorer

        write_explorer(self, path)

    @staticmethod
    def load(path: str | PathLike[str]) -> LambdaPath:
        """Read a saved path. Its solutions are checked and rescored; its bounds are believed."""
        from .formats.path import path_from_json

        return path_from_json(read_json(path))

    def __repr__(self) -> str:
        return f"LambdaPath({self.stop_reason}, segments={len(self.segments)})"

    def _repr_html_(self) -> str:
        from .display import path_html

        return path_html(self)


def curves(path: LambdaPath) -> dict[str, Curve[Any]]:
    return {"ILP": path} if path.lp is None else {"ILP": path, "LP": path.lp}


def corners(path: LambdaPath) -> list[Fraction]:
    """The ends of the range, and every λ within it at which a cost or a bound bends."""
    low, high = path.segments[0].low, path.segments[-1].high
    lams = {low, low if high is None else high}
    for curve in curves(path).values():
        lams.update(curve.breakpoints, (lam for lam, _ in curve.floor.points))
    return sorted(lam for lam in lams if low <= lam and (high is None or lam <= high))


def _gap(ilp: Fraction, lp: Fraction) -> Fraction:
    return 1 - lp / ilp if ilp > lp else Fraction(0)


def has_impossible_bound(path: LambdaPath) -> bool:
    pairs = product(curves(path).values(), corners(path))
    return any(curve.lower_bound(lam) > curve.objective(lam) for curve, lam in pairs)

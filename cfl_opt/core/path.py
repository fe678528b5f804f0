"""What `lambda_path` returns. The optimum is concave in λ: solutions lie above, bounds below."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise, product
from operator import itemgetter
from os import PathLike
from typing import Any, Generic, NamedTuple, TypeVar

from .._support.json_files import write_json
from .._support.long_lists import in_full
from .._support.rationals import Number, round_up, to_fraction
from ..errors import InputError
from .certificate import Proof
from .costs import AffineCosts, Costs
from .cover import Cover
from .problem import Problem
from .rational_cover import RationalCover
from .result import Result

Solution = TypeVar("Solution", Cover, RationalCover)
Line = tuple[Fraction, Fraction]  # dictionary cost + λ · pointer cost
Point = tuple[Fraction, Fraction]  # λ, and a value that no solution beats there


@dataclass(frozen=True)
class Floor:
    """The least concave function through some bounds, which by concavity is a bound everywhere.

    No solution's pointers cost less than `least_slope`, so that is its slope past the last point.
    """

    points: tuple[Point, ...]
    least_slope: Fraction

    @classmethod
    def through(cls, bounds: Iterable[Point], least_slope: Fraction) -> Floor:
        hull = [(Fraction(0), Fraction(0))]
        for point in sorted(bounds):
            if point[0] == hull[-1][0]:
                hull.pop()
            while len(hull) > 1 and _slope(hull[-2], hull[-1]) <= _slope(hull[-1], point):
                hull.pop()
            hull.append(point)
        while len(hull) > 1 and _slope(hull[-2], hull[-1]) <= least_slope:
            hull.pop()
        return cls(tuple(hull), least_slope)

    def raised(self, lam: Fraction | None, bound: Fraction) -> Floor:
        """With one more bound. At λ = None, which stands for infinity, it is on the slope."""
        if lam is None:
            return Floor.through(self.points, max(self.least_slope, bound))
        if bound <= self.at(lam):
            return self
        point, points = (lam, bound), self.points
        left = bisect_left(points, lam, key=itemgetter(0))
        right = bisect_right(points, lam, key=itemgetter(0))
        # The neighbours that now lie on or under the hull go.
        while left > 1 and self._slope_after(left - 2) <= _slope(points[left - 1], point):
            left -= 1
        while right < len(points) and _slope(point, points[right]) <= self._slope_after(right):
            right += 1
        return Floor((*points[:left], point, *points[right:]), self.least_slope)

    def at(self, lam: Fraction | None) -> Fraction:
        if lam is None:
            return self.least_slope
        before = bisect_right(self.points, lam, key=itemgetter(0)) - 1
        start, value = self.points[before]
        return value if lam == start else value + self._slope_after(before) * (lam - start)

    def _slope_after(self, index: int) -> Fraction:
        ends = self.points[index : index + 2]
        return _slope(*ends) if len(ends) == 2 else self.least_slope


class Step(NamedTuple):
    """Raises a floor at one λ. Without a proof, it only rounds the floor up to a possible cost."""

    lam: Fraction | None  # None for infinity
    proof: Proof | None


@dataclass(frozen=True)
class Segment(Generic[Solution]):
    """A range of λ over which one solution is the best known.

    Attributes
    ----------
    low, high : Fraction
        The ends of the range. `high` is None for infinity.
    dictionary_cost, pointer_cost : Fraction
        The solution costs the first + λ · the second.
    proved : bool
        Whether nothing costs less, anywhere in the range.
    cover : Cover or RationalCover
        The solution of the ILP or of the LP.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> path = cfl.lambda_path(cfl.Corpus.from_texts(["aabbaabab"], unit="char"), k=3)
    >>> path.segment(2).low, path.segment(2).high
    (Fraction(1, 1), Fraction(3, 1))
    """

    low: Fraction
    high: Fraction | None
    dictionary_cost: Fraction
    pointer_cost: Fraction
    proved: bool
    cover: Solution

    @property
    def dictionary_size(self) -> Fraction:
        """The number of strings; for the LP, Σ z."""
        return Fraction(self.cover.size)


@dataclass(frozen=True, repr=False)
class Curve(Generic[Solution]):
    """The optimum of the ILP or of the LP over a range of λ.

    Attributes
    ----------
    segments : tuple of Segment
        The best solutions known, from left to right.
    floor : Floor
        The bounds below them.
    steps : tuple or None
        The proofs of those bounds, for `check`, if they were kept.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> lp = cfl.lambda_path(cfl.Corpus.from_texts(["manamana"], unit="char"), k=8).lp
    >>> lp.proved, lp.objective(1), lp.segment(1).pointer_cost
    (True, Fraction(6, 1), Fraction(2, 1))
    """

    segments: tuple[Segment[Solution], ...]
    floor: Floor
    steps: tuple[Step, ...] | None = field(default=None, kw_only=True)

    @property
    def breakpoints(self) -> tuple[Fraction, ...]:
        """The values of λ strictly inside the range at which the solution changes."""
        return tuple(segment.low for segment in self.segments[1:])

    @property
    def proved(self) -> bool:
        """Whether every segment is proved optimal."""
        return all(segment.proved for segment in self.segments)

    def segment(self, lam: Number) -> Segment[Solution]:
        """The segment that holds `lam`, which must lie in the curve's range.

        At a breakpoint both are as good, and it is the left.
        """
        lam = to_fraction(lam, "λ")
        low, high = self.segments[0].low, self.segments[-1].high
        if lam < low or (high is not None and lam > high):
            end = "∞" if high is None else high
            raise InputError(f"this path runs from λ = {low} to {end}, which leaves out {lam}")
        return self.segments[bisect_left(self.segments, lam, lo=1, key=lambda s: s.low) - 1]

    def objective(self, lam: Number) -> Fraction:
        """The cost of the best solution known."""
        segment = self.segment(lam)
        return segment.dictionary_cost + to_fraction(lam, "λ") * segment.pointer_cost

    def lower_bound(self, lam: Number) -> Fraction:
        """A cost that no solution beats."""
        self.segment(lam)
        return self.floor.at(to_fraction(lam, "λ"))


def lower_envelope(
    solutions: Mapping[Line, Solution], floor: Floor, low: Fraction, high: Fraction | None
) -> tuple[Segment[Solution], ...]:
    """Each solution that is the cheapest somewhere in the range, with where that is."""
    lines: list[Line] = []
    for line in sorted(solutions):
        if lines and line[1] >= lines[-1][1]:
            continue
        while len(lines) > 1 and crossing(lines[-1], line) <= crossing(lines[-2], lines[-1]):
            lines.pop()
        lines.append(line)
    crossings = [crossing(*pair) for pair in pairwise(lines)]
    first = bisect_right(crossings, low)
    inner: list[Fraction] = [lam for lam in crossings[first:] if high is None or lam < high]

    def segment(start: Fraction, end: Fraction | None, line: Line) -> Segment[Solution]:
        def meets_floor(lam: Fraction) -> bool:
            return floor.at(lam) == line[0] + lam * line[1]

        closed = line[1] == floor.least_slope if end is None else meets_floor(end)
        return Segment(start, end, *line, meets_floor(start) and closed, solutions[line])

    return tuple(map(segment, [low, *inner], [*inner, high], lines[first:]))


def crossing(left: Line, right: Line) -> Fraction:
    return (right[0] - left[0]) / (left[1] - right[1])


def _slope(left: Point, right: Point) -> Fraction:
    return (right[1] - left[1]) / (right[0] - left[0])


class Gap(NamedTuple):
    """At `lam`, (ILP − LP) / ILP lies between `low` and `high`. They are equal where proved.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> path = cfl.lambda_path(cfl.Corpus.from_texts(["aabbaabab"], unit="char"), k=3)
    >>> path.integrality_gap(1).low
    Fraction(1, 15)
    """

    lam: Fraction | float  # `math.inf` for a gap that is approached as λ grows
    low: Fraction
    high: Fraction


@dataclass(frozen=True, repr=False)
class LambdaPath(Curve[Cover]):
    """The ILP's optimum as a `Curve` over λ, with the LP's in `lp`.

    Attributes
    ----------
    problem : Problem
        With its rules and weights, at the λ where the path begins.
    lp : Curve or None
        The LP's optimum, if it was traced.
    stop_reason : str
        `proved`, `time_limit`, `interrupted`, or why a solve fell short.
    seconds : float
        How long the tracing took.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> path = cfl.lambda_path(cfl.Corpus.from_texts(["aabbaabab"], unit="char"), k=3)
    >>> path.result(1).objective, path.lp.objective(1), path.max_gap.high
    (Fraction(10, 1), Fraction(28, 3), Fraction(1, 15))
    """

    problem: Problem
    lp: Curve[RationalCover] | None
    stop_reason: str
    seconds: float = 0.0

    def result(self, lam: Number) -> Result:
        """The path's solution at `lam`, as `solve` would return it, though with no proof."""
        problem = self.problem.with_lam(lam)
        bound = round_up(self.lower_bound(lam), problem.grid)
        reason = "proved" if bound == self.objective(lam) else self.stop_reason
        return Result(problem, self.segment(lam).cover, bound, "path", reason)

    def integrality_gap(self, lam: Number) -> Gap:
        """(ILP − LP) / ILP at one λ, as an interval. The path must have its LP."""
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
        Under a budget the last slopes can differ, and then it may be at λ = ``math.inf``.
        """
        gaps = [self.integrality_gap(lam) for lam in corners(self)]
        if self.lp is not None and self.segments[-1].high is None:
            low = _gap(self.floor.least_slope, self.lp.segments[-1].pointer_cost)
            high = _gap(self.segments[-1].pointer_cost, self.lp.floor.least_slope)
            gaps.append(Gap(math.inf, low, high))
        peak = max(gaps, key=lambda gap: gap.low)
        return peak._replace(high=max(gap.high for gap in gaps))

    def to_json(self) -> dict[str, Any]:
        """The object that `save` writes, of the format `cfl-opt/path`."""
        from ..formats.path import path_fields

        return in_full(path_fields(self))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the path as JSON, with its problem, for `load`, `check` and ``cfl-opt show``."""
        from ..formats.path import path_fields

        write_json(path, path_fields(self))

    def save_html(self, path: str | PathLike[str]) -> None:
        """Write the explorer: one page, with a slider for λ, that needs no server or network."""
        from ..display.explorer import write_explorer

        write_explorer(self, path)

    @staticmethod
    def load(path: str | PathLike[str]) -> LambdaPath:
        """Read a saved path. Its solutions are checked and rescored; its bounds need `check`."""
        from ..formats.path import path_from_json, read_path

        return path_from_json(read_path(path))

    def __repr__(self) -> str:
        return f"LambdaPath({self.stop_reason}, segments={len(self.segments)})"

    def _repr_html_(self) -> str:
        from ..display import path_html

        return path_html(self)


def problem_at(problem: Problem, lam: Fraction | None) -> Problem:
    """At λ = None, which stands for infinity, only pointers cost: the optimum is the last slope."""
    if lam is not None:
        return problem.with_lam(lam)
    if isinstance(problem.costs, AffineCosts):
        return problem.replace(costs=Costs(0, 0, problem.costs.per_pointer), lam=1)
    return problem.replace(string_cost=lambda string: 0, lam=1)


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
    return any(
        curve.lower_bound(lam) > curve.objective(lam)
        or curve.floor.least_slope > curve.segments[-1].pointer_cost
        for curve, lam in pairs
    )

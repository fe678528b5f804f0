"""The explorer: a page that shows a path's solution at any λ, in exact fractions."""

import math
from fractions import Fraction
from itertools import count, pairwise
from os import PathLike
from typing import Any, NamedTuple

from matplotlib.ticker import LogLocator, MaxNLocator

from ..core.path import Curve, LambdaPath, corners, curves
from ..plots.lam_axis import LamAxis
from ..plots.palette import GAP_COLOUR, ILP_COLOUR, LP_COLOUR
from .pages import render, write_page
from .solution import panes

MAX_POINTERS, MAX_STRINGS = 3000, 1500  # of each segment
# For the values of λ at which the slider stops:
LADDER = tuple(map(Fraction, ("1", "1.5", "2", "2.5", "3", "4", "5", "6", "7", "8", "9")))
USUAL_LOW, USUAL_HIGH = Fraction(1, 10), Fraction(10)
# For the charts, whose coordinates run from 0 to 1:
ZOOMS = [Fraction(2 * 10**decade) for decade in range(4)]
Band = list[tuple[Fraction, Fraction]]  # what is proved and what is found, at each λ
Points = list[tuple[float, float]]
Ticks = list[tuple[float, str]]


def write_explorer(path: LambdaPath, file: str | PathLike[str]) -> None:
    """Write the explorer of a path as one HTML file."""
    stops = round_stops(path)
    solutions = [
        panes(path.problem, segment.cover, MAX_POINTERS, MAX_STRINGS) for segment in path.segments
    ]
    data = {name: _curve(curve) for name, curve in curves(path).items()} | {
        "stops": list(map(str, stops)),
        "innerStops": list(map(str, inner_stops(path, stops[-1]))),
        "start": str(min(stops, key=lambda lam: abs(lam - 1))),
    }
    drawn = charts(path, stops[-1])
    body = render("explorer", path=path, charts=drawn, solutions=solutions, data=data)
    write_page(file, "The path in λ", body)


def _curve(curve: Curve[Any]) -> dict[str, Any]:
    """Fractions go as text, since JavaScript's numbers would round them."""
    segments = [
        {
            "low": str(segment.low),
            "high": None if segment.high is None else str(segment.high),
            "dictionary": str(segment.dictionary_cost),
            "pointers": str(segment.pointer_cost),
            "proved": segment.proved,
        }
        for segment in curve.segments
    ]
    floor = [(str(lam), str(bound)) for lam, bound in curve.floor.points]
    return {"segments": segments, "floor": floor, "leastSlope": str(curve.floor.least_slope)}


def round_stops(path: LambdaPath) -> list[Fraction]:
    """The ends of the range, round values between them, and a short decimal in every segment.

    A path with no end stops at a round value past its last corner, and at 10 or more.
    """
    low, high = path.segments[0].low, path.segments[-1].high
    bends = [lam for lam in corners(path) if lam > 0]
    least, greatest = min([*bends, USUAL_LOW]), max([*bends, USUAL_LOW])
    decades = range(math.floor(math.log10(least)), math.ceil(math.log10(greatest)) + 3)
    ladder = [step * Fraction(10) ** decade for decade in decades for step in LADDER]
    if high is None:
        high = next(lam for lam in ladder if lam >= max(greatest * Fraction(5, 4), USUAL_HIGH))
    stops = {low, high, *(lam for lam in ladder if max(low, least) <= lam <= high)}
    return sorted(stops.union(inner_stops(path, high)))


def inner_stops(path: LambdaPath, high: Fraction) -> list[Fraction]:
    """A short decimal strictly inside each segment, the last of which is cut off at `high`."""
    ends = [path.segments[0].low, *path.breakpoints, high]
    return [_shortest_between(*pair) for pair in pairwise(ends)]


def _shortest_between(low: Fraction, high: Fraction) -> Fraction:
    if low == high:
        return low
    rounded = (round((low + high) / 2, digits) for digits in count())
    return next(lam for lam in rounded if low < lam < high)


class Chart(NamedTuple):
    """Each series is a name, a colour and a band's two edges, which meet where it is proved."""

    title: str
    axis: LamAxis
    series: list[tuple[str, str, Points, Points]]
    x_ticks: Ticks
    y_ticks: Ticks


def charts(path: LambdaPath, high: Fraction) -> list[Chart]:
    """The costs up to λ = `high`, and then the gap.

    Costs look concave only on linear axes, where small breakpoints may crowd together. So they
    come at several magnifications, of which the page shows the closest that holds λ.
    """
    low, axis = path.segments[0].low, LamAxis.of(path, None, high)
    ends = [end for end in ZOOMS if axis.log and axis.low < end / 2 and 2 * end < high]
    drawn = [_cost_chart(path, LamAxis(low, end, log=False)) for end in (*ends, high)]
    if path.lp is not None:
        lams = axis.lams(path)
        gaps = [(100 * gap.low, 100 * gap.high) for gap in map(path.integrality_gap, lams)]
        series = [("(ILP − LP) / ILP", GAP_COLOUR, gaps)]
        drawn.append(_chart("Integrality gap (%)", series, axis, lams))
    return drawn


def _cost_chart(path: LambdaPath, axis: LamAxis) -> Chart:
    lams, colours = axis.lams(path), {"ILP": ILP_COLOUR, "LP": LP_COLOUR}
    costs = [
        (name, colours[name], [(curve.lower_bound(lam), curve.objective(lam)) for lam in lams])
        for name, curve in curves(path).items()
    ]
    return _chart("Cost", costs, axis, lams)


def _chart(
    title: str, series: list[tuple[str, str, Band]], axis: LamAxis, lams: list[Fraction]
) -> Chart:
    greatest = max(high for *_, band in series for _, high in band)
    ticks = list(MaxNLocator(4).tick_values(0, float(greatest or 1)))

    def edge(band: Band, side: int) -> Points:
        heights = [float(pair[side]) / ticks[-1] for pair in band]
        return list(zip(map(axis.place, lams), heights, strict=True))

    edges = [(name, colour, edge(band, 0), edge(band, 1)) for name, colour, band in series]
    y_ticks = [(tick / ticks[-1], f"{tick:,.6g}") for tick in ticks]
    return Chart(title, axis, edges, _lam_ticks(axis), y_ticks)


def _lam_ticks(axis: LamAxis) -> Ticks:
    is_narrow = axis.high < 3000 * axis.low
    locator = LogLocator(subs=(1, 3) if is_narrow else (1,)) if axis.log else MaxNLocator(6)
    ticks = locator.tick_values(float(axis.low), float(axis.high))
    return [(axis.place(tick), f"{tick:g}") for tick in ticks if axis.low <= tick <= axis.high]

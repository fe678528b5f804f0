"""The explorer's two charts, as coordinates from 0 to 1."""

from fractions import Fraction
from typing import NamedTuple

from matplotlib.ticker import LogLocator, MaxNLocator

from ..core.path import LambdaPath, curves
from ..plots.lam_axis import LamAxis
from ..plots.palette import GAP_COLOUR, ILP_COLOUR, LP_COLOUR

ZOOMS = [Fraction(2 * 10**decade) for decade in range(4)]
Band = list[tuple[Fraction, Fraction]]  # what is proved and what is found, at each λ
Points = list[tuple[float, float]]
Ticks = list[tuple[float, str]]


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

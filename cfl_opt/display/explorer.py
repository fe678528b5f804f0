"""A page with a slider for λ. Every number is worked out here, exactly; the page only shows it."""

import math
from fractions import Fraction
from itertools import pairwise
from os import PathLike
from typing import Any

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator

from .._support.tables import show_number, show_string
from ..path import LambdaPath
from ..plots import captions
from ..plots.lam_axis import LamAxis, Scale
from ..plots.palette import GAP_COLOUR, ILP_COLOUR, LP_COLOUR, string_colour
from .fragments import pieces
from .pages import render, write_page

SHOWN_POINTERS = 3000
SHOWN_STRINGS = 1500


def write_explorer(path: LambdaPath, file: str | PathLike[str]) -> None:
    axis = LamAxis.of(path)
    low = path.segments[0].low
    ends = [low, *path.breakpoints, axis.high]
    inside = [_simple_between(*pair) for pair in pairwise(ends)]
    lams = sorted({low, *inside, *axis.lams(path)})
    segments = {segment.low: number for number, segment in enumerate(path.segments)}
    data = {
        "stops": [
            _stop(path, lam, axis) | {"segment": segments[path.segment(lam).low]} for lam in lams
        ],
        "solutions": [_solution(path, lam) for lam in inside],
        "inside": [lams.index(lam) for lam in inside],
        "start": min(range(len(lams)), key=lambda stop: abs(lams[stop] - 1)),
    }
    body = render(
        "explorer",
        problem=path.problem,
        summary="" if path.lp is None else captions.greatest_gap(path),
        charts=_charts(path, axis),
        x_ticks=_lam_ticks(axis),
        breakpoints=[axis.place(lam) for lam in path.breakpoints],
        axis=axis,
        data=data,
    )
    write_page(file, "The path in λ", body)


def _simple_between(low: Fraction, high: Fraction) -> Fraction:
    middle = (low + high) / 2
    rounded = (round(middle, digits) for digits in range(20))
    return next((lam for lam in rounded if low < lam < high), middle)


def _stop(path: LambdaPath, lam: Fraction, axis: LamAxis) -> dict[str, Any]:
    result = path.result(lam)
    stop = {
        "x": axis.place(lam),
        "lam": show_number(lam) + (" (a breakpoint)" if lam in path.breakpoints else ""),
        "cost": f"{show_number(result.objective)} = dictionary {result.dictionary_cost} "
        f"+ λ × pointers {result.pointer_cost} ({captions.standing(result)})",
    }
    if path.lp is None:
        return stop
    values = sorted({path.lp.lower_bound(lam), path.lp.objective(lam)})
    lp = " to ".join(show_number(float(value)) for value in values)
    return stop | {"lp": lp, "gap": captions.gap_text(path.integrality_gap(lam))}


def _solution(path: LambdaPath, lam: Fraction) -> dict[str, Any]:
    result, segment, unit = path.result(lam), path.segment(lam), path.problem.corpus.unit
    order, uses = result.cover.most_used_first(), result.cover.uses.tolist()
    return {
        "range": f"{segment.low} ≤ λ ≤ {captions.lam_text(segment.high)}"
        + (", optimal throughout" if segment.proved else ", not proved"),
        "pieces": list(pieces(result, SHOWN_POINTERS)),
        "textNote": captions.cut_note(SHOWN_POINTERS, result.pointer_count, "pointers"),
        "entries": [
            (s, show_string(result.dictionary[s], unit), uses[s], string_colour(rank, uses[s]))
            for rank, s in enumerate(order[:SHOWN_STRINGS])
        ],
        "dictionaryNote": f"Strings: {len(order):,}. "
        + captions.cut_note(SHOWN_STRINGS, len(order), "strings"),
    }


def _charts(path: LambdaPath, axis: LamAxis) -> list[dict[str, Any]]:
    """Each series is a band between what is proved and what is found: a line, where they meet."""
    lams = axis.lams(path)
    costs = [("ILP", ILP_COLOUR, [(path.lower_bound(x), path.objective(x)) for x in lams])]
    if (lp := path.lp) is None:
        return [_chart("Cost", costs, axis, lams)]
    costs.append(("LP", LP_COLOUR, [(lp.lower_bound(x), lp.objective(x)) for x in lams]))
    gaps = [(100 * gap.low, 100 * gap.high) for gap in map(path.integrality_gap, lams)]
    return [
        _chart("Cost", costs, axis, lams),
        _chart("Integrality gap (%)", [("(ILP − LP) / ILP", GAP_COLOUR, gaps)], axis, lams),
    ]


def _chart(
    title: str,
    series: list[tuple[str, str, list[tuple[Fraction, Fraction]]]],
    axis: LamAxis,
    lams: list[Fraction],
) -> dict[str, Any]:
    greatest = max(high for *_, band in series for _, high in band)
    least = min(high for *_, band in series for _, high in band)
    if log := axis.log and title == "Cost" and greatest > 10 * least > 0:
        ticks = 10.0 ** np.arange(math.floor(math.log10(least)), math.log10(greatest) + 1)
    else:
        ticks = np.asarray(MaxNLocator(4).tick_values(0, float(greatest or 1)))
    height = Scale(Fraction(ticks[0]), Fraction(ticks[-1]), log).place

    def outline(band: list[tuple[Fraction, Fraction]]) -> list[tuple[float, float]]:
        ends = [(axis.place(x), low, high) for x, (low, high) in zip(lams, band, strict=True)]
        points = [(x, high) for x, _, high in ends] + [(x, low) for x, low, _ in reversed(ends)]
        return [(x, height(y)) for x, y in points]

    return {
        "title": f"{title} (log scale)" if log else title,
        "series": [(name, colour, outline(band)) for name, colour, band in series],
        "y_ticks": [(height(tick), f"{tick:,.6g}") for tick in ticks],
    }


def _lam_ticks(axis: LamAxis) -> list[tuple[float, str]]:
    is_narrow = axis.high < 3000 * axis.low
    locator = LogLocator(subs=(1, 3) if is_narrow else (1,)) if axis.log else MaxNLocator(6)
    ticks = locator.tick_values(float(axis.low), float(axis.high))
    return [(axis.place(tick), f"{tick:g}") for tick in ticks if axis.low <= tick <= axis.high]

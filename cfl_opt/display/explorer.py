"""The explorer: a page that shows a path's solution at any λ, in exact fractions."""

from os import PathLike
from typing import Any

from ..core.curve import Curve
from ..core.path import LambdaPath, curves
from .charts import charts
from .pages import render, write_page
from .solution import panes
from .stops import inner_stops, round_stops

MAX_POINTERS, MAX_STRINGS = 3000, 1500  # of each segment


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

"""The figure of a sweep: the ILP against the LP, across λ."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from .._support.arrays import Bools, Floats
from .palette import GAP_COLOUR, ILP_COLOUR, LP_COLOUR
from .style import log_scale, styled, subplots
from .subjects import require_subject

ILP = {"label": "ILP", "color": ILP_COLOUR, "marker": "o", "markersize": 7}
LP = {"label": "LP", "color": LP_COLOUR, "marker": "s", "markersize": 3.5, "linestyle": "--"}
MAX_TICKS = 7


@styled
def sweep(table: pd.DataFrame, ax: Sequence[Axes] | None = None) -> list[Axes]:
    """Objective, integrality gap and dictionary size from `cfl_opt.sweep`, on three axes.

    Where a solve stopped at its limit, the marker is hollow and a bar spans what is known.
    """
    require_subject(table, pd.DataFrame)
    cost_ax, gap_ax, size_ax = axes = list(subplots(1, 3, size=(11, 3.6))[1] if ax is None else ax)

    def column(name: str) -> Floats:
        return table[name].to_numpy(dtype=float, na_value=np.nan)

    lam = column("lam")
    ilp_open, lp_open = (table[name].to_numpy() != "optimal" for name in ("status", "lp_status"))
    ilp_bound = np.fmax(column("lower_bound"), column("lp_lower_bound"))
    _curve(cost_ax, lam, column("objective"), ilp_open, ILP, ilp_bound)
    _curve(cost_ax, lam, column("lp_objective"), lp_open, LP, column("lp_lower_bound"))
    _curve(size_ax, lam, column("dictionary_size"), ilp_open, ILP)
    _curve(size_ax, lam, column("lp_dictionary_size"), lp_open, LP | {"label": "LP, Σ z"})

    low, high = (100 * column(f"integrality_gap_{end}") for end in ("low", "high"))
    gap_ax.fill_between(lam, low, high, color=GAP_COLOUR, alpha=0.15, linewidth=0)
    _curve(gap_ax, lam, high, ilp_open | lp_open, {"color": GAP_COLOUR, "marker": "o"}, low)
    gap_ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.3g}%"))
    gap_ax.set_ylim(0, 1.1 * high.max(initial=0) or 1)

    cost_ax.set_title("Objective")
    gap_ax.set_title("Integrality gap, (ILP − LP) / ILP")
    size_ax.set_title("Dictionary size, in strings")
    if (ilp_open | lp_open).any():
        cost_ax.plot([], [], "o", color="grey", markerfacecolor="white", label="not proved")
    cost_ax.legend()
    size_ax.legend()
    for panel in axes:
        _lambda_axis(panel, lam)
    return axes


def _curve(
    ax: Axes,
    lam: Floats,
    y: Floats,
    is_open: Bools,
    look: dict[str, Any],
    low: Floats | None = None,
) -> None:
    ax.plot(lam, y, clip_on=False, **look)
    if not is_open.any():
        return
    lam, y = lam[is_open], y[is_open]
    if low is not None:
        below = np.maximum(y - low[is_open], 0)
        ax.errorbar(lam, y, [below, 0 * below], fmt="none", color=look["color"], capsize=4)
    hollow: dict[str, Any] = {"label": None, "linestyle": "none", "markerfacecolor": "white"}
    ax.plot(lam, y, clip_on=False, **(look | hollow))


def _lambda_axis(ax: Axes, lam: Floats) -> None:
    """Whichever scale spreads the values more evenly."""
    ax.set_xlabel("λ")
    places = lam
    if len(lam) > 2 and lam.min() > 0 and _widest_step(np.log(lam)) < _widest_step(lam):
        log_scale(ax, "x")
        ax.set_xlabel("λ (log scale)")
        places = np.log(lam)
    if 1 < len(lam) <= MAX_TICKS and np.diff(np.sort(places)).min() > 0.1 * np.ptp(places):
        ax.set_xticks(lam, [f"{value:.3g}" for value in lam])
        ax.set_xticks([], minor=True)


def _widest_step(places: Floats) -> float:
    return float(np.diff(np.sort(places)).max() / np.ptp(places))

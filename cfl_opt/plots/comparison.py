"""The figure of a sweep: the ILP against the LP, across λ or across budgets."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from .._support.arrays import Bools, Floats
from .palette import BLACK, GAP_COLOUR, GREY, ILP_COLOUR, LP_COLOUR
from .style import log_scale, require_subject, styled, subplots

ILP = {"label": "ILP", "color": ILP_COLOUR, "marker": "o", "markersize": 7}
LP = {"label": "LP", "color": LP_COLOUR, "marker": "s", "markersize": 3.5, "linestyle": "--"}
MAX_TICKS = 7
SIZE = (11, 3.6)


@styled
def sweep(table: pd.DataFrame, ax: Sequence[Axes] | None = None) -> list[Axes]:
    """Draw the objective, integrality gap and dictionary size in `cfl_opt.sweep`'s table.

    The three axes run across any budgets, if there are several, with a curve for each λ; otherwise
    across λ. Where a solve stopped early, the marker is hollow and a bar spans what is known.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> table = cfl.sweep(cfl.Corpus.from_texts(["manamana"], unit="char"), max_strings=[1, 2])
    >>> cfl.plots.sweep(table)[0].get_xlabel()
    'budget, in strings'
    """
    require_subject(table, pd.DataFrame)
    cost_ax, gap_ax, size_ax = axes = list(subplots(1, 3, size=SIZE)[1] if ax is None else ax)
    is_over_budgets = "max_strings" in table and table["max_strings"].nunique() > 1
    across = "max_strings" if is_over_budgets else "lam"
    series = [rows for _, rows in table.groupby("lam")] if is_over_budgets else [table]
    for rows in series:
        _draw_rows(axes, rows, across, is_named=len(series) > 1)

    gap_ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.3g}%"))
    gap_ax.set_ylim(
        0, 110 * float(np.nanmax(_column(table, "integrality_gap_high"), initial=0)) or 1
    )
    is_changed = "objective_of" in table
    cost_ax.set_title(
        f"Objective of\n{table['objective_of'].iloc[0]}" if is_changed else "Objective"
    )
    gap_ax.set_title("Integrality gap, (ILP − LP) / ILP")
    size_ax.set_title("Dictionary size, in strings")
    if table[["status", "lp_status"]].eq("feasible").any(axis=None):
        cost_ax.plot([], [], "o", color=GREY, markerfacecolor="white", label="not proved")
    x = _column(table, across)
    for status, marker, label in (("infeasible", "x", "no cover"), ("unknown", "1", "none found")):
        if len(at := x[table["status"].to_numpy() == status]):
            on_axis: dict[str, Any] = {"transform": cost_ax.get_xaxis_transform(), "clip_on": False}
            cost_ax.plot(
                at, 0 * at, ls="none", marker=marker, ms=8, c=BLACK, label=label, **on_axis
            )
    for panel in (cost_ax, size_ax):
        handles, labels = panel.get_legend_handles_labels()
        key = dict(zip(labels, handles, strict=True))
        panel.legend(key.values(), key)
    for panel in axes:
        _x_axis(panel, np.unique(x), "budget, in strings" if is_over_budgets else "λ")
    return axes


def _column(table: pd.DataFrame, name: str) -> Floats:
    return table[name].to_numpy(dtype=float, na_value=np.nan)


def _draw_rows(axes: list[Axes], rows: pd.DataFrame, across: str, is_named: bool) -> None:
    (cost_ax, gap_ax, size_ax), column = axes, partial(_column, rows)
    x = column(across)
    ilp_open, lp_open = (rows[name].to_numpy() == "feasible" for name in ("status", "lp_status"))
    ilp_bound = np.fmax(column("lower_bound"), column("lp_lower_bound"))
    _curve(cost_ax, x, column("objective"), ilp_open, ILP, ilp_bound)
    _curve(cost_ax, x, column("lp_objective"), lp_open, LP, column("lp_lower_bound"))
    _curve(size_ax, x, column("dictionary_size"), ilp_open, ILP)
    _curve(size_ax, x, column("lp_dictionary_size"), lp_open, LP | {"label": "LP, Σ z"})

    low, high = (100 * column(f"integrality_gap_{end}") for end in ("low", "high"))
    gap_ax.fill_between(x, low, high, color=GAP_COLOUR, alpha=0.15, linewidth=0)
    _curve(gap_ax, x, high, ilp_open | lp_open, {"color": GAP_COLOUR, "marker": "o"}, low)
    if is_named and not np.isnan(high).all():
        name = f"λ = {column('lam')[0]:.3g}"
        for panel, y in zip(
            axes, (column("objective"), high, column("dictionary_size")), strict=True
        ):
            at = np.nanargmax(y)
            panel.annotate(name, (x[at], y[at]), (5, 4), textcoords="offset points", fontsize=8)


def _curve(
    ax: Axes, x: Floats, y: Floats, is_open: Bools, look: dict[str, Any], low: Floats | None = None
) -> None:
    ax.plot(x, y, clip_on=False, **look)
    if not is_open.any():
        return
    x, y = x[is_open], y[is_open]
    if low is not None:
        below = np.fmax(y - low[is_open], 0)
        ax.errorbar(x, y, [below, 0 * below], fmt="none", color=look["color"], capsize=4)
    hollow: dict[str, Any] = {"label": None, "linestyle": "none", "markerfacecolor": "white"}
    ax.plot(x, y, clip_on=False, **(look | hollow))


def _x_axis(ax: Axes, x: Floats, name: str) -> None:
    """Whichever scale spreads the values more evenly."""
    ax.set_xlabel(name)
    places = x
    if len(x) > 2 and x.min() > 0 and _widest_step(np.log(x)) < _widest_step(x):
        log_scale(ax, "x")
        ax.set_xlabel(f"{name} (log scale)")
        places = np.log(x)
    ax.update_datalim(np.column_stack((x, x)), updatey=False)  # also the rows with no value
    ax.autoscale(axis="x")
    if 1 < len(x) <= MAX_TICKS and np.diff(places).min() > 0.1 * np.ptp(places):
        ax.set_xticks(x, [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in x])
        ax.set_xticks([], minor=True)


def _widest_step(places: Floats) -> float:
    return float(np.diff(np.sort(places)).max() / np.ptp(places))

"""A performance profile (Dolan and Moré, 2002) over cost."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, PercentFormatter

from .._support.arrays import Floats
from .._support.tables import printable
from .style import axes_or_new, styled
from .subjects import require_subject

DASHES = ("-", "--", "-.", ":")
TICKS = (0, 0.5, 1, 2, 5, 10, 20, 50, *(10**power for power in range(2, 12)))


@styled
def profile(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """For each solver, the share of rows whose excess over the optimum is at most x.

    `table` comes from `validate_suite`; concatenate several to compare solvers. A failed row never
    counts. Where optima are open, the line is what is certain, and a band what is possible.
    """
    require_subject(table, pd.DataFrame)
    ax = axes_or_new(ax)
    excess = 100 * table[["excess_low", "excess_high"]].to_numpy(dtype=float)
    known = excess[np.isfinite(excess)]
    right = max(1.0, 1.3 * known.max(initial=0))
    x = np.unique([0, *known, right])
    lines, names = [], []
    for number, solver in enumerate(table["solver"].unique()):
        low, high = excess[(table["solver"] == solver).to_numpy()].T
        dash = DASHES[number % len(DASHES)]
        lines += ax.step(x, _share(high, x), dash, where="post", clip_on=False)
        colour = lines[-1].get_color()
        ax.fill_between(x, _share(high, x), _share(low, x), step="post", fc=colour, alpha=0.2)
        failed = f" ({np.isnan(low).sum()} failed)" if np.isnan(low).any() else ""
        names.append(f"{printable(str(solver)):.40}{failed}")
    ax.set_xscale("symlog", linthresh=1, linscale=0.6)
    ax.set_xticks([tick for tick in TICKS if tick <= right])
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}%"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlim=(0, right), ylim=(0, 1.02), ylabel="share of instances within that excess")
    ax.set_xlabel("excess over the optimum")
    ax.legend(lines, names, loc="best")
    return ax


def _share(excess: Floats, limits: Floats) -> Floats:
    return np.searchsorted(np.sort(excess), limits, side="right") / len(excess)

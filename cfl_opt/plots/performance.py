"""The figures of a suite: a performance profile over cost, and the excess against λ."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, PercentFormatter

from .._support.arrays import Floats
from .._support.tables import printable
from ..formats.summary import READS, summarize
from .palette import MARKERS
from .style import axes_or_new, log_scale, styled
from .subjects import require_subject

DASHES = ("-", "--", "-.", ":")
TICKS = (0, 0.5, 1, 2, 5, 10, 20, 50, *(10**power for power in range(2, 12)))


@styled
def profile(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a performance profile (Dolan and Moré, 2002) over cost.

    For each solver, it shows the share of rows whose excess over the optimum is at most x. A failed
    row never counts. Where optima are open, the line is certain, and a band is possible.

    Parameters
    ----------
    table : pandas.DataFrame
        From `validate_suite`, or several such tables concatenated.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    InputError
        If `table` is no DataFrame.

    Examples
    --------
    >>> from cfl_opt import validate_suite
    >>> profile(validate_suite("bpe", lams=[1])).get_xlabel()
    'excess over the optimum'
    """
    require_subject(table, pd.DataFrame)
    ax = axes_or_new(ax)
    percent = 100 * table[["excess_low", "excess_high"]].to_numpy(dtype=float)
    known = percent[np.isfinite(percent)]
    right = max(1.0, 1.3 * known.max(initial=0))
    x = np.unique([0, *known, right])
    lines, names = [], []
    for number, solver in enumerate(table["solver"].unique()):
        low, high = percent[(table["solver"] == solver).to_numpy()].T
        dash = DASHES[number % len(DASHES)]
        lines += ax.step(x, _share(high, x), dash, where="post", clip_on=False)
        colour = lines[-1].get_color()
        ax.fill_between(x, _share(high, x), _share(low, x), step="post", fc=colour, alpha=0.2)
        names.append(_label(solver, int(np.isnan(low).sum())))
    ax.set_xscale("symlog", linthresh=1, linscale=0.6)
    ax.set_xticks([tick for tick in TICKS if tick <= right])
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}%"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlim=(0, right), ylim=(0, 1.02), ylabel="share of instances within that excess")
    ax.set_xlabel("excess over the optimum")
    ax.legend(lines, names, loc="best")
    return ax


@styled
def excess(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw each solver's mean excess over the optimum against λ.

    Failed rows are left out of the mean, and counted in the legend. Where optima are open, the line
    is the most that the mean can be, and a bar reaches down to the least.

    Parameters
    ----------
    table : pandas.DataFrame
        From `validate_suite`, or several such tables concatenated.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    InputError
        If `table` is no DataFrame.

    Examples
    --------
    >>> from cfl_opt import validate_suite
    >>> excess(validate_suite("bpe")).get_lines()[0].get_xdata().tolist()
    [0.25, 1.0, 4.0]
    """
    require_subject(table, pd.DataFrame)
    ax = axes_or_new(ax)
    summary = pd.DataFrame(summarize(table[list(READS)].to_dict("records")))
    lines, names = [], []
    for number, (solver, own) in enumerate(summary.groupby("solver", sort=False)):
        lam, low, high = own[["lam", "mean_excess_low", "mean_excess_high"]].to_numpy(float).T
        look = DASHES[number % len(DASHES)] + MARKERS[number % len(MARKERS)]
        lines += ax.plot(lam, 100 * high, look, clip_on=False)
        ax.vlines(lam, 100 * low, 100 * high, lines[-1].get_color(), alpha=0.4, linewidth=3)
        names.append(_label(solver, int(own["failed"].sum())))
    lams = np.unique(summary["lam"].to_numpy(float))
    is_log = len(lams) > 2 and 0 < 8 * lams[0] < lams[-1]
    if is_log:
        log_scale(ax)
    places = np.log(lams) if is_log else lams
    if (np.diff(places) > 0.07 * np.ptp(places)).all():  # the labels have room
        ax.set_xticks(lams, [f"{lam:.4g}" for lam in lams])
        ax.set_xticks([], minor=True)
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}%"))
    ax.set_ylim(0, None if (summary["mean_excess_high"].astype(float) > 0).any() else 1)
    ax.set(xlabel="λ (log scale)" if is_log else "λ", ylabel="mean excess over the optimum")
    ax.legend(lines, names, loc="best")
    return ax


def _label(solver: object, failed: int) -> str:
    return f"{printable(str(solver)):.40}" + (f" ({failed} failed)" if failed else "")


def _share(percent: Floats, limits: Floats) -> Floats:
    return np.searchsorted(np.sort(percent), limits, side="right") / len(percent)

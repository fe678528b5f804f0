"""The figures of judged solvers: how far each is from the optimum, where, and how soon."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter

from .._support.arrays import Floats
from .._support.tables import printable, show_number
from ..formats import summary
from ..formats.summary import Cells, grouped, records
from .palette import BLACK, COLOURS, GREY, MARKERS
from .style import WIDE_SIZE, axes_or_new, log_scale, require_subject, styled, subplots

DASHES = ("-", "--", "-.", ":")
MOST_TICKS = 9
PERCENT = FuncFormatter(lambda value, _: f"{value:,.10g}%")


@styled
def profile(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a performance profile (Dolan and Moré, 2002) of `validate_suite`'s table.

    For each solver, it shows the share of runs whose excess over the optimum is at most x. A failed
    run never counts. Where optima are open, the line is certain, and a band is possible.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> len(cfl.plots.profile(cfl.validate_suite("bpe", lams=[1])).get_lines())
    1
    """
    require_subject(table, pd.DataFrame)
    ax = axes_or_new(ax)
    percent = 100 * table[["excess_low", "excess_high"]].to_numpy(dtype=float)
    x = np.unique([0, *percent[np.isfinite(percent)]])
    x = np.append(x, _excess_axis(ax.xaxis, x, "excess over the optimum"))
    for look, own in _solvers(table):
        low, high = 100 * np.array([(r["excess_low"], r["excess_high"]) for r in own], float).T
        ax.step(x, _share(high, x), where="post", **look | {"marker": None})
        band = _share(high, x), _share(low, x)
        ax.fill_between(x, *band, step="post", fc=look["color"], alpha=0.2)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(ylim=(0, 1.02), ylabel="share of runs within that excess")
    return _with_legend(ax)


@styled
def excess(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw each solver's mean excess over the optimum against λ, from `validate_suite`'s table.

    Failed runs are left out of the mean, and counted in the legend. Where optima are open, the line
    is the most that the mean can be, and a bar reaches down to the least.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> cfl.plots.excess(cfl.validate_suite("bpe")).get_lines()[0].get_xdata().tolist()
    [0.25, 1.0, 4.0]
    """
    require_subject(table, pd.DataFrame)
    ax = axes_or_new(ax)
    for look, own in _solvers(table):
        lam, low, high = _columns(
            summary.summarize(own), "lam", "mean_excess_low", "mean_excess_high"
        )
        ax.plot(lam, 100 * high, **look)
        ax.vlines(lam, 100 * low, 100 * high, look["color"], alpha=0.4, linewidth=3)
    _lam_axis(ax, table)
    ax.yaxis.set_major_formatter(PERCENT)
    ax.set_ylim(0, None if (table["excess_high"].astype(float) > 0).any() else 1)
    ax.set_ylabel("mean excess over the optimum")
    return _with_legend(ax)


@styled
def convergence(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw each solver's mean excess over the optimum against time, from `validate_suite`'s table.

    Each seed has a curve, which begins once all its runs have an answer; failed ones are left out.
    The line is the median of the seeds, and the band runs from the best to the worst. A marker
    shows the last improvement.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> cfl.plots.convergence(cfl.validate_suite("bpe", lams=[1], repeats=2)).get_xlabel()
    'seconds (log scale)'
    """
    require_subject(table, pd.DataFrame)
    ax, heights = axes_or_new(ax), []
    end = max(1e-3, *(row["seconds"] for row in records(table)))
    for look, own in _solvers(table):
        answered = [row for row in own if row["trace"]]
        x = np.unique([*(step[0] for row in answered for step in row["trace"]), end])
        curves = [_mean_curve(runs, x) for runs in grouped(answered, "seed").values()]
        best, middle, worst = np.quantile(
            curves or [x * np.nan], (0, 0.5, 1), axis=0, method="higher"
        )
        ax.step(x, middle, where="post", markevery=[int(np.argmin(middle))], **look)
        heights += [*middle]
        ax.fill_between(x, best, worst, step="post", fc=look["color"], alpha=0.2)
    log_scale(ax)
    if (limits := ax.get_xlim())[1] < 300 * limits[0]:  # powers of ten would be too few
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.set_xlabel("seconds (log scale)")
    _excess_axis(ax.yaxis, np.array(heights), "mean excess")
    ax.set_ylim(bottom=-0.05 * ax.get_yticks()[1])
    # Above the axes, since curves and bands may cross every corner.
    return _with_legend(ax, loc="lower left", bbox_to_anchor=(0, 1), ncols=3)


@styled
def primal_integral(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw each solver's mean primal integral in `validate_suite`'s table, and each seed's dot.

    The primal gap is (cost − best) / cost, and 1 before the first answer. A run's primal integral
    is its mean over the timeout (Berthold, 2013), so a solver must be good early to score low.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> len(cfl.plots.primal_integral(cfl.validate_suite("bpe", lams=[1])).patches)
    1
    """
    require_subject(table, pd.DataFrame)
    ax, names = axes_or_new(ax), []
    for place, (look, own) in enumerate(_solvers(table)):
        names.append(look["label"])
        timed = grouped((row for row in own if row["primal_integral"] is not None), "seed").values()
        if means := [100 * fmean(row["primal_integral"] for row in runs) for runs in timed]:
            ax.barh(place, fmean(means), height=0.6, color=look["color"], alpha=0.6)
            ax.plot(means, [place] * len(means), "o", color=BLACK, markersize=3, clip_on=False)
            at = max(means), place
            ax.annotate(f"{fmean(means):.3g}%", at, (6, 0), textcoords="offset points", va="center")
    ax.set_yticks(range(len(names)), names)
    ax.xaxis.set_major_formatter(PERCENT)
    ax.margins(x=0.15)
    ax.set(ylim=(len(names) - 0.5, -0.5), xlim=(0, None))
    ax.set_xlabel("mean primal integral" if ax.patches else "a primal integral needs a timeout")
    return ax


@styled
def across_lambda(table: pd.DataFrame, ax: Sequence[Axes] | None = None) -> list[Axes]:
    """Draw each solver in `validate_suite`'s table beside the ILP and the LP, on three axes.

    They have the cost, the gap to the LP and the dictionary's size, as means over the instances
    and the seeds. A solver has no point at a λ where one of its runs failed.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> cfl.plots.across_lambda(cfl.validate_suite("bpe"))[0].get_title("left")
    'Cost'
    """
    require_subject(table, pd.DataFrame)
    axes = list(subplots(1, 3, size=WIDE_SIZE)[1] if ax is None else ax)
    series = grouped(summary.across_lambda(records(table)), "solver")
    ilp, lp, *_ = series
    looks = {
        ilp: {"label": ilp, "color": GREY, "linewidth": 5, "alpha": 0.5, "marker": "_", "ms": 14},
        lp: {"label": lp, "color": BLACK, "linewidth": 1, "linestyle": ":", "marker": "+"},
    } | {own[0]["solver"]: look for look, own in _solvers(table)}
    titles = "Cost", "Gap to the LP, (cost − LP) / cost", "Dictionary size, in strings"
    for panel, title, column in zip(axes, titles, summary.ACROSS_LAMBDA[2:], strict=True):
        for name, lines in series.items():
            lam, y = _columns(lines, "lam", column)
            panel.plot(lam, 100 * y if panel is axes[1] else y, **looks[name])
        panel.set_title(title)
        _lam_axis(panel, table)
    axes[1].yaxis.set_major_formatter(PERCENT)
    axes[1].set_ylim(0, None)
    if (count := table["instance"].nunique()) > 1:
        axes[0].set_ylabel(f"mean over {count:,} instances")
    _with_legend(axes[0])
    return axes


@styled
def worst(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the worst ratio of cost to optimum against the length of the text, for each λ.

    A marker is filled where every text was tried. A cross at the top marks an infinite ratio.

    The table is from `worst_cases`, or is several such tables concatenated.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> cfl.plots.worst(cfl.worst_cases("bpe", [2, 3])).get_xlabel()
    'length of the text'
    """
    require_subject(table, pd.DataFrame)
    ax, lines, names = axes_or_new(ax), [], []
    for number, ((solver, _), own) in enumerate(table.groupby(["solver", "lam"], sort=False)):
        tokens, ratio, is_certain = (own[n].to_numpy() for n in ("tokens", "ratio", "exhaustive"))
        marker = MARKERS[number % len(MARKERS)]
        lines += ax.plot(tokens, ratio, marker=marker, mfc="white", clip_on=False)
        look: dict[str, Any] = {"color": lines[-1].get_color(), "ls": "none", "clip_on": False}
        ax.plot(tokens[is_certain], ratio[is_certain], marker=marker, **look)
        if len(failed := tokens[np.isinf(ratio)]):
            ax.plot(failed, np.ones(len(failed)), "x", transform=ax.get_xaxis_transform(), **look)
        names.append(f"{printable(str(solver)):.40}, λ = {show_number(own['lam'].iloc[0])}")
    for name, marker, face, applies in (
        ("every text tried", "o", "black", table["exhaustive"]),
        ("the worst found", "o", "white", ~table["exhaustive"]),
        ("failed, or the optimum is 0", "x", "black", np.isinf(table["ratio"])),
    ):
        if applies.any():
            lines.append(Line2D([], [], color="black", linestyle="none", marker=marker, mfc=face))
            names.append(name)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="length of the text", ylabel="worst ratio of cost to optimum", ylim=(1, None))
    ax.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _solvers(table: pd.DataFrame) -> Iterator[tuple[dict[str, Any], list[Cells]]]:
    """Each solver's look, which is the same in every figure, and its rows."""
    for number, (solver, own) in enumerate(grouped(records(table), "solver").items()):
        failed = sum(row["excess_low"] is None for row in own)
        is_fractional = any(row.get("judged_against") == "lp" for row in own)
        notes = [f"{failed} failed"] * bool(failed) + ["against the LP"] * is_fractional
        look = {
            "label": f"{printable(str(solver)):.40}" + (f" ({', '.join(notes)})" if notes else ""),
            "color": COLOURS[number % len(COLOURS)],
            "linestyle": DASHES[number % len(DASHES)],
            "marker": MARKERS[number % len(MARKERS)],
        }
        yield look | {"clip_on": False}, own


def _with_legend(ax: Axes, **place: Any) -> Axes:
    """By name, since matplotlib would leave out a label that begins with an underscore."""
    ax.legend(ax.get_lines(), [str(line.get_label()) for line in ax.get_lines()], **place)
    return ax


def _columns(lines: Sequence[Cells], *names: str) -> Floats:
    return np.array([[line[name] for line in lines] for name in names], dtype=float)


def _share(percent: Floats, limits: Floats) -> Floats:
    return np.searchsorted(np.sort(percent), limits, side="right") / len(percent)


def _mean_curve(runs: Sequence[Cells], x: Floats) -> Floats:
    """In per cent, at each of the times `x`. It is infinite until each run has an answer."""
    total = np.zeros(len(x))
    for run in runs:
        seconds, _, excesses = np.array(run["trace"]).T
        total += np.append(np.inf, excesses)[np.searchsorted(seconds, x, side="right")]
    return 100 * total / len(runs)


def _excess_axis(axis: Axis, percent: Floats, name: str) -> float:
    """Logarithmic from its first tick above 0 to a tick past all `percent`, which it returns."""
    positive = percent[np.isfinite(percent) & (percent > 0)]
    least, most = (positive.min(), positive.max()) if len(positive) else (1, 1)
    top = int(np.ceil(np.log10(most)))
    first = int(np.clip(np.floor(np.log10(least)), top - MOST_TICKS + 2, top - 1))
    first = max(first, min(-2, top - 1))  # nobody asks about less than a hundredth of a per cent
    factors = (1, 2, 5) if 3 * (top - first) < MOST_TICKS else (1,)
    ticks = [factor * 10.0**power for power in range(first, top + 1) for factor in factors]
    ticks = ticks[: 1 + int(np.searchsorted(ticks, most, side="right"))]
    scale = {"linthresh": ticks[0], "linscale": 0.9 / len(factors)}
    (axis.axes.set_xscale if axis is axis.axes.xaxis else axis.axes.set_yscale)("symlog", **scale)
    axis.axes.set(**{f"{axis.axis_name}lim": (0, ticks[-1])})  # type: ignore[attr-defined]
    axis.set_ticks([0, *ticks])
    axis.set_major_formatter(PERCENT)
    axis.set_minor_locator(NullLocator())
    axis.set_label_text(f"{name} (log scale from {ticks[0]:,.10g}%)")
    return ticks[-1]


def _lam_axis(ax: Axes, table: pd.DataFrame) -> None:
    lams = np.unique(table["lam"].to_numpy(float))
    if is_log := len(lams) > 2 and 0 < 8 * lams[0] < lams[-1]:
        log_scale(ax)
    places = np.log(lams) if is_log else lams
    if (np.diff(places) > 0.07 * np.ptp(places)).all():  # the labels have room
        ax.set_xticks(lams, [f"{lam:.4g}" for lam in lams])
        ax.set_xticks([], minor=True)
    ax.set_xlabel("λ (log scale)" if is_log else "λ")

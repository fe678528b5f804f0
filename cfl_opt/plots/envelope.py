"""A path in λ: its costs, and its integrality gap."""

import textwrap
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from ..core.path import LambdaPath
from .captions import gap_text, rules
from .lam_axis import LamAxis
from .palette import BLACK, GAP_COLOUR, ILP_COLOUR, LP_COLOUR
from .style import axes_or_new, drawable, log_scale, require_subject, styled


@styled
def path(path: LambdaPath, ax: Axes | None = None, *, log: bool | None = None) -> Axes:
    """Draw the ILP's optimum against λ with its breakpoints, and the LP's.

    Shading spans what is not proved. With `log`, both axes are logarithmic. That spreads out
    breakpoints that lie far apart, but makes the concave optimum look convex, so the default is
    linear.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> path = cfl.lambda_path(cfl.Corpus.from_texts(["aabbaabab"], unit="char"), k=3)
    >>> cfl.plots.path(path).get_xscale()
    'linear'
    """
    require_subject(path, LambdaPath)
    ax, axis = axes_or_new(ax), LamAxis.of(path, bool(log))
    lams = axis.lams(path)
    x = np.array(lams, dtype=float)
    for name, curve, colour, dashes in (
        ("ILP", path, ILP_COLOUR, "-"),
        ("LP", path.lp, LP_COLOUR, "--"),
    ):
        if curve is None:
            continue
        best = [float(curve.objective(lam)) for lam in lams]
        label = name if curve.proved else f"{name}, best known"
        ax.plot(x, best, dashes, color=colour, label=label)
        if not curve.proved:
            bounds = [float(curve.lower_bound(lam)) for lam in lams]
            label = f"{name} not proved: down to its bound"
            ax.fill_between(x, bounds, best, color=colour, alpha=0.25, linewidth=0, label=label)
    for proved, label, face in ((True, "breakpoint", ILP_COLOUR), (False, "unproved", "white")):
        marked = [
            (float(right.low), float(path.objective(right.low)))
            for left, right in pairwise(path.segments)
            if (left.proved and right.proved) == proved
        ]
        if marked:
            ax.plot(*np.transpose(marked), "o", color=ILP_COLOUR, mfc=face, label=label, zorder=3)
    ax.legend(loc="lower right")
    if log_costs := axis.log and path.objective(axis.low) > 0:
        log_scale(ax, "y", base=2)
    return _labelled(ax, path, axis, "cost (log scale)" if log_costs else "cost")


@styled
def gap(path: LambdaPath, ax: Axes | None = None, *, log: bool | None = None) -> Axes:
    """Draw the integrality gap, (ILP − LP) / ILP, at every λ, and mark its maximum.

    Where the gap is known only as an interval, that is shaded. Unless `log` says otherwise, the
    axis of λ is logarithmic if the breakpoints lie far apart. The path must include the LP.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> path = cfl.lambda_path(cfl.Corpus.from_texts(["aabbaabab"], unit="char"), k=3)
    >>> cfl.plots.gap(path).get_legend().texts[0].get_text()
    'greatest: 6.67% at λ = 1'
    """
    require_subject(path, LambdaPath)
    axis, peak = LamAxis.of(path, log), path.max_gap
    ax = axes_or_new(ax)
    lams, low, high = np.array(list(map(path.integrality_gap, axis.lams(path))), dtype=float).T
    ax.plot(lams, 100 * low, color=GAP_COLOUR)
    if np.any(high > low):
        ax.fill_between(
            lams, 100 * low, 100 * high, color=GAP_COLOUR, alpha=0.25, label="not proved"
        )
    if peak.low > 0:
        label = f"greatest: {gap_text(peak)}"
        label += f" at λ = {peak.lam}" if peak.low == peak.high else ""
        ax.plot(float(peak.lam), 100 * float(peak.low), "D", color=BLACK, label=label)
    if peak.high > 0:
        ax.legend(loc="upper right", frameon=True)  # or its marker would pass for data
    top = 135 * float(peak.high) or 1
    ax.set_ylim(-0.02 * top, top)
    return _labelled(ax, path, axis, "integrality gap (%)")


def _labelled(ax: Axes, path: LambdaPath, axis: LamAxis, quantity: str) -> Axes:
    if axis.log:
        log_scale(ax)
    if axis.low < axis.high:
        ax.set_xlim(float(axis.low), float(axis.high))
    ax.set(xlabel="λ (log scale)" if axis.log else "λ", ylabel=quantity)
    if stated := rules(path.problem):
        ax.set_title(textwrap.fill(drawable(stated), 80), size=9)
    return ax

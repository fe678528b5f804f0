"""Token prices as a heat strip over the text."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from .._support.arrays import Floats
from ..core.certificate import Fix, Prices
from ..core.result import Result
from ..errors import InputError
from ..relaxation.outcome import Relaxation
from . import captions
from .palette import BLACK
from .sheet import NOTE_SIZE, SMALL_SIZE, Sheet
from .strip import BOX_HEIGHT, Strip
from .style import styled
from .subjects import require_subject

KEY_STEPS, KEY_WIDTH = 6, 34


@styled
def prices(priced: Relaxation | Result, ax: Axes | None = None, *, max_lines: int = 12) -> Axes:
    """Draw the price y of each token, which is the dual variable of its cover row.

    Positive prices are blue and negative ones, which arise without overlaps, orange. The further
    from 0, the darker.

    Parameters
    ----------
    priced : Relaxation or Result
        A relaxation, or a result with a proof, whose first prices are drawn.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.
    max_lines : int
        The text is cut after this many lines, and the picture says so.

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    InputError
        If the result has no prices, as from a method other than ``exact`` and ``anytime``.

    Examples
    --------
    >>> import cfl_opt as cfl
    >>> problem = cfl.Problem(cfl.Corpus.from_texts(["aabbaabab"], unit="char"), k=3)
    >>> ax = cfl.plots.prices(cfl.relax(problem))
    """
    require_subject(priced, Relaxation, Result)
    values, origin = _prices_of(priced)
    strip = Strip(priced.problem.corpus, max_lines, least_width=26)
    sheet, shown = strip.sheet, values[: strip.shown]
    low, high = float(shown.min(initial=0)), float(shown.max(initial=0))
    darkest = max(high, -low) or 1
    sheet.paragraph(f"Token prices {origin}; they add up to {values.sum():.6g}")
    sheet.note(f"{captions.setting(priced.problem)}. {captions.rules(priced.problem)}")
    for line in strip.lines():
        for cell in line.cells:
            price = values[cell.position]
            strip.token(cell, *_shade_and_ink(price / darkest))
            middle, below = cell.x + cell.width / 2, sheet.y + BOX_HEIGHT + 6
            sheet.write(middle, below, _short(price), SMALL_SIZE, ha="center")
        sheet.y += BOX_HEIGHT + 10
    _draw_key(sheet, np.linspace(low, high if high > low else darkest, KEY_STEPS), darkest)
    return sheet.draw(ax)


def _prices_of(priced: Relaxation | Result) -> tuple[Floats, str]:
    if not isinstance(priced, Result):
        return priced.prices, "of the LP"
    proof = priced.proof
    nodes = (n.prices if isinstance(n, Fix) else n for n in (proof.nodes if proof else ()))
    leaf = next((node.values for node in nodes if isinstance(node, Prices)), None)
    if proof is None or leaf is None:
        raise InputError("this result has no token prices: solve with exact or anytime")
    if len(leaf) != priced.problem.corpus.token_count or proof.denominator < 1:
        raise InputError("the proof of this result is damaged: see cfl-opt check")
    origin = "of the proof" if len(proof.nodes) == 1 else "that come first in the proof"
    return (leaf.astype(object) / proof.denominator).astype(float), origin


def _draw_key(sheet: Sheet, steps: Floats, darkest: float) -> None:
    sheet.write(0, sheet.y + 6, "price", NOTE_SIZE)
    for number, price in enumerate(steps):
        x, (shade, ink) = 28 + number * KEY_WIDTH, _shade_and_ink(price / darkest)
        sheet.box(x, sheet.y, KEY_WIDTH, 12, shade)
        middle = x + KEY_WIDTH / 2
        sheet.write(middle, sheet.y + 6, _short(price), SMALL_SIZE, ha="center", color=ink)
    sheet.y += 14


def _shade_and_ink(share: float) -> tuple[object, str]:
    shade = mpl.colormaps["Oranges" if share < 0 else "Blues"](abs(share))
    return shade, "white" if abs(share) > 0.6 else BLACK


def _short(price: float) -> str:
    rounded = abs(round(price, 2))
    digits = f"{rounded:.3g}" if rounded < 999.5 else f"{rounded:.0e}".replace("e+0", "e")
    return "−" * bool(price < 0 and rounded) + digits

"""Token prices as a heat strip over the text."""

import matplotlib as mpl
from matplotlib.axes import Axes

from .._support.arrays import Floats
from ..errors import InputError
from ..relaxation.outcome import Relaxation
from ..result import Result
from .palette import BLACK
from .sheet import SMALL_SIZE
from .strip import BOX_HEIGHT, Strip
from .style import styled
from .subjects import require_subject

KEY_STEPS, KEY_WIDTH = 6, 34


@styled
def prices(priced: Relaxation | Result, ax: Axes | None = None, *, max_lines: int = 12) -> Axes:
    """The price y of each token, from a relaxation or from a result's proof. Dear ones are dark."""
    require_subject(priced, Relaxation, Result)
    values, origin = _prices_of(priced)
    strip = Strip(priced.problem.corpus, max_lines, least_width=22)
    sheet, shade = strip.sheet, mpl.colormaps["Blues"]
    dearest = float(values[: strip.shown].max(initial=0)) or 1
    sheet.paragraph(f"Token prices {origin}; they add up to {values.sum():.6g}")
    for line in strip.lines():
        for cell in line:
            share = values[cell.position] / dearest
            strip.token(cell, shade(share), "white" if share > 0.6 else BLACK)
            middle, below = cell.x + cell.width / 2, sheet.y + BOX_HEIGHT + 6
            sheet.write(middle, below, _short(values[cell.position]), SMALL_SIZE, ha="center")
        sheet.y += BOX_HEIGHT + 10
    sheet.write(0, sheet.y + 6, "price", 8.5)
    for step in range(KEY_STEPS):
        share, x = step / (KEY_STEPS - 1), 28 + step * KEY_WIDTH
        sheet.box(x, sheet.y, KEY_WIDTH, 12, shade(share))
        label, ink = _short(share * dearest), "white" if share > 0.6 else BLACK
        sheet.write(x + KEY_WIDTH / 2, sheet.y + 6, label, SMALL_SIZE, ha="center", color=ink)
    sheet.y += 14
    return sheet.draw(ax)


def _prices_of(priced: Relaxation | Result) -> tuple[Floats, str]:
    if not isinstance(priced, Result):
        return priced.prices, f"of the LP at λ = {priced.problem.lam}"
    proof = priced.proof
    leaf = None if proof is None else next(proof.leaf_prices(), None)
    if proof is None or leaf is None:
        raise InputError("this result has no token prices: solve with exact or anytime")
    if len(leaf) != priced.problem.corpus.token_count or proof.denominator < 1:
        raise InputError("the proof of this result is damaged: see cfl-opt check")
    origin = "of the proof" if len(proof.nodes) == 1 else "of the proof's first leaf"
    return (leaf.astype(object) / proof.denominator).astype(float), origin


def _short(price: float) -> str:
    return f"{round(price, 2):.3g}" if price < 1000 else f"{price:.0e}".replace("e+0", "e")

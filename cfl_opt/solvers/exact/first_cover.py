"""A good cover in a few passes over the text, long before the LP can suggest one.

Each use of a string pays an even share of the string's cost, which makes the problem a shortest
path. The next pass shares each cost among the uses that the last one made. So popular strings
get cheaper, and rare ones die out. This is slope scaling (Kim and Pardalos, 1999).
"""

import numpy as np

from ..._support.arrays import Bools, Floats, Ints
from ...kernels.model import PAID
from ...kernels.paths import Encoding, cheapest_path
from ..local_search import LocalSearch
from ..presolve import Presolved
from .incumbent import Incumbent, chargeable

PASSES, LEAST_GAIN = 10, 0.01  # they end with one that gains less than this share of the cost
FINENESS = 256  # shares count so many parts of a unit of cost
MEMORY = 0.3  # the weight of earlier passes in a string's uses
HOPE = 0.05  # the share of its occurrences that also count as uses, so that a string can come back

# Under a budget, each string also pays the price of a place.
FIRST_PRICE = 0.03  # of what the cover costs for each place: low, since few strings come back
RESPONSE = 0.7  # for 1% too many strings, the price rises by so many per cent
NEARLY_FITS = 1.3  # times the budget
CANDIDATES_PER_PLACE, SWEEPS = 6, 2  # of the local search that follows


def scale_slopes(incumbent: Incumbent) -> None:
    """Under a budget, the incumbent must have some cover already."""
    presolved, model = incumbent.presolved, incumbent.presolved.model
    fineness = min(FINENESS, presolved.units.scale)
    fine = model._replace(cost=model.cost * fineness)
    occurrences = presolved.census(by_weight=False)[0]
    uses = np.maximum(occurrences, 1)
    price = FIRST_PRICE * incumbent.cost / max(model.budget, 1) * model.has_budget
    for _ in range(PASSES):
        incumbent.run.checkpoint()
        share = (model.string_cost.astype(np.float32) + price) * fineness / uses
        cover = cheapest_path(fine, chargeable(model, share), presolved.team)
        assert not isinstance(cover, int)  # every string was usable
        used = np.bincount(model.string[cover.pointers], minlength=len(uses)).astype(np.float32)
        uses = MEMORY * uses + (1 - MEMORY) * used + HOPE * model.has_budget * occurrences

        before, crowding = incumbent.cost, cover.size / max(model.budget, 1)
        incumbent.offer(cover.used if cover.size <= model.budget else _most_used(presolved, cover))
        if crowding < NEARLY_FITS and incumbent.cost > (1 - LEAST_GAIN) * before:
            break
        price *= min(max(crowding, 0.5), 3) ** RESPONSE
    if model.has_budget:
        _fill_budget(incumbent, price)


def _most_used(presolved: Presolved, cover: Encoding) -> Bools:
    """The single tokens, so as to leave no hole, and the strings that cover most text."""
    model = presolved.model
    text = presolved.text.position_weights()[cover.starts] * model.lengths(cover.pointers)
    covered = np.bincount(model.string[cover.pointers], text, minlength=len(cover.used))
    covered[presolved.single_tokens()], covered[PAID] = np.inf, -1
    return _greatest(covered, model.budget)


def _fill_budget(incumbent: Incumbent, price: float) -> None:
    presolved, chosen = incumbent.presolved, incumbent.chosen
    assert chosen is not None
    counts, lengths = presolved.census()
    # A long string saves much at each use, but has many rivals that save nearly as much.
    promising = _greatest(counts * np.sqrt(lengths), CANDIDATES_PER_PLACE * presolved.model.budget)
    search = LocalSearch(presolved, chosen, chosen | promising | presolved.single_tokens())
    with incumbent.run.ending_with(lambda: incumbent.offer(search.best)):
        for _ in range(SWEEPS):
            search.anneal(np.zeros(1), price, swaps=0.0)


def _greatest(values: Floats | Ints, count: int) -> Bools:
    is_among = np.zeros(len(values), dtype=np.bool_)
    others = max(0, len(values) - count)
    is_among[np.argpartition(values, others - 1)[others:]] = True
    return is_among

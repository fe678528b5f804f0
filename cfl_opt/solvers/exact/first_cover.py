"""A good cover in a few passes over the text, long before the LP can suggest one.

Each use of a string pays an even share of the string's cost, which makes the problem a shortest
path. The next pass shares each cost among the uses that the last one made. So popular strings
get cheaper, and rare ones die out. This is slope scaling (Kim and Pardalos, 1999).
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..._support.arrays import Bools, Floats, Ints
from ...kernels.model import PAID
from ...kernels.paths import Encoding, cheapest_path
from ..local_search import LocalSearch, narrowed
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
SHARING_PER_PLACE = 100  # strings that take part in the passes
SEARCHED_PER_PLACE, SWEEPS = 6, 2  # of the local search that follows them


def scale_slopes(incumbent: Incumbent) -> None:
    """Under a budget, the incumbent must have some cover already."""
    if incumbent.presolved.model.has_budget:
        _fill_budget(incumbent)
        return
    for cover, _ in _ever_cheaper_covers(incumbent.presolved, price=0.0):
        incumbent.consider(cover)


def _fill_budget(incumbent: Incumbent) -> None:
    """Few strings can get a place. With a large k, the hopeless ones would take all the time."""
    presolved, chosen, budget = (
        incumbent.presolved,
        incumbent.chosen,
        incumbent.presolved.model.budget,
    )
    assert chosen is not None
    counts, lengths = presolved.census()
    is_repeated = counts > np.median(presolved.text.position_weights())  # or in a heavy document
    # A long string saves much at each use, but has many rivals that save nearly as much.
    promise = counts * np.sqrt(lengths) * is_repeated
    singles = presolved.single_tokens()
    candidates = chosen | singles | _greatest(promise, SHARING_PER_PLACE * budget)
    originals = np.append(PAID, 1 + np.flatnonzero(candidates[1:]))
    few = replace(presolved, model=narrowed(presolved, chosen, originals))
    price = FIRST_PRICE * incumbent.cost / max(budget, 1)
    if found := list(_ever_cheaper_covers(few, price)):
        (cover, price), chosen = found[-1], np.zeros_like(chosen)
        chosen[originals] = cover.used
        incumbent.offer(chosen)

    candidates = chosen | singles | _greatest(promise, SEARCHED_PER_PLACE * budget)
    search = LocalSearch(presolved, chosen, candidates)
    with incumbent.run.ending_with(lambda: incumbent.offer(search.best)):
        for _ in range(SWEEPS):
            search.anneal(np.zeros(1), price, swaps=0.0)


def _ever_cheaper_covers(presolved: Presolved, price: float) -> Iterator[tuple[Encoding, float]]:
    """Each is within the budget, and comes with the `price` of a place that led to it."""
    model, least = presolved.model, math.inf
    fineness = min(FINENESS, presolved.units.scale)
    fine = model._replace(cost=model.cost * fineness)
    occurrences = presolved.census(by_weight=False)[0]
    uses = np.maximum(occurrences, 1)
    for _ in range(PASSES):
        presolved.team.checkpoint()
        share = (model.string_cost.astype(np.float32) + price) * fineness / uses
        path = cheapest_path(fine, chargeable(model, share), presolved.team)
        assert not isinstance(path, int)  # every string was usable
        used = np.bincount(model.string[path.pointers], minlength=len(uses)).astype(np.float32)
        uses = MEMORY * uses + (1 - MEMORY) * used + HOPE * model.has_budget * occurrences

        before, crowding = least, path.size / max(model.budget, 1)
        cover = presolved.encode_with(path.used if crowding <= 1 else _most_used(presolved, path))
        if cover is not None and cover.size <= model.budget and cover.cost < least:
            least = cover.cost
            yield cover, price
        if crowding < NEARLY_FITS and least > (1 - LEAST_GAIN) * before:
            return
        price *= min(max(crowding, 0.5), 3) ** RESPONSE


def _most_used(presolved: Presolved, cover: Encoding) -> Bools:
    """The single tokens, so as to leave no hole, and the strings that cover most text."""
    model = presolved.model
    text = presolved.text.position_weights()[cover.starts] * model.lengths(cover.pointers)
    covered = np.bincount(model.string[cover.pointers], text, minlength=len(cover.used))
    covered[presolved.single_tokens()], covered[PAID] = np.inf, -1
    return _greatest(covered, model.budget)


def _greatest(values: Floats | Ints, count: int) -> Bools:
    """A mask of so many of the positive values, at most."""
    positive = np.flatnonzero(values > 0)
    if (others := len(positive) - count) > 0:
        positive = positive[np.argpartition(values[positive], others - 1)[others:]]
    is_among = np.zeros(len(values), dtype=np.bool_)
    is_among[positive] = True
    return is_among

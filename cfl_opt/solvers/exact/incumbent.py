"""The incumbent, which is the best cover so far, and the rounding of an LP's point."""

import numpy as np

from ..._support.arrays import Bools, Floats, Ints
from ...kernels.model import FORMS, PAID, Model, Point
from ...kernels.paths import Encoding
from ..presolve import Presolved
from ..run import Run

RELUCTANCE = 4  # under a budget, each use of a string with z = 0 pays this many times its cost
SLACK_PRICE = 0.5  # units of cost: a budget with a lower price hardly binds
DOUBLINGS = 8  # of the price of a place, at most, to squeeze a cover into the budget


class Rescale(Exception):
    """The incumbent is so much cheaper than was foreseen that costs can have finer units."""


class Incumbent:
    """Costs are in the model's units. `chosen` is its dictionary, once there is a cover."""

    def __init__(self, run: Run, presolved: Presolved, may_rescale: bool) -> None:
        self.run, self.presolved, self._may_rescale = run, presolved, may_rescale
        self.random = np.random.default_rng(run.options.seed)
        self.chosen: Bools | None = None
        self.cost = presolved.units.cap
        self.work = 0  # positions that local search has repaired

    def offer(self, chosen: Bools) -> bool:
        """Returns whether these strings give a cover within the budget."""
        return self.consider(self.presolved.encode_with(chosen))

    def round(self, point: Point, shares: Floats | None = None) -> Bools:
        """Returns the strings of a cover. Only a very tight budget leaves it over that."""
        self.consider(encoding := rounded(self.presolved, point, shares))
        return encoding.used

    def consider(self, encoding: Encoding | None, pointers_of: Presolved | None = None) -> bool:
        """The cover's pointers may be those of a narrowed model."""
        presolved, run = self.presolved, self.run
        if encoding is None or encoding.size > presolved.model.budget:
            return False
        is_cheaper = self.chosen is None or encoding.cost < self.cost
        if is_cheaper or encoding.cost == self.cost:  # ties keep the search moving
            self.chosen, self.cost = encoding.used, min(encoding.cost, presolved.units.cap)
        if is_cheaper:
            spans = (pointers_of or presolved).spans_of(encoding)
            run.propose(spans, presolved.exact_cost(encoding.cost))
            if self._may_rescale and run.cost and presolved.units.could_be_finer(run.cost):
                raise Rescale
        return True


def rounded(presolved: Presolved, point: Point, shares: Floats | None = None) -> Encoding:
    """A cover by the strings with z > ½, and by others where they repay their cost at each use."""
    model, z = presolved.model, point.z if shares is None else shares
    price = float(point.dual[model.tokens])
    if not model.has_budget or price < SLACK_PRICE:
        encoding = encode_at(presolved, np.where(z > 0.5, 0, model.string_cost))
        if encoding.size <= model.budget:
            return encoding
    charge = RELUCTANCE * (model.string_cost + price + 1) * (1 - z)
    encoding = encode_at(presolved, np.where(z > 0.5, 0, charge))
    return encoding if encoding.size <= model.budget else _repaired(presolved, encoding, z, point)


def _repaired(presolved: Presolved, over: Encoding, z: Floats, point: Point) -> Encoding:
    """Keep the strings with the largest z. If they leave holes, try two ways that leave none."""
    strings = 1 + np.flatnonzero(over.used[1:])
    ranked = strings[np.lexsort((point.margin[strings], -z[strings]))]

    def filled_up(chosen: Bools) -> Encoding | None:
        if (places := presolved.model.budget - np.count_nonzero(chosen)) < 0:
            return None
        chosen[ranked[~chosen[ranked]][:places]] = True
        return presolved.encode_with(chosen)

    if (encoding := filled_up(np.zeros_like(over.used))) is not None:
        return encoding
    price = float(point.dual[presolved.model.tokens])
    found = filled_up(presolved.single_tokens()), _squeezed(presolved, over, price)
    return min(filter(None, found), key=lambda each: each.cost, default=over)


def _squeezed(presolved: Presolved, cover: Encoding, price: float) -> Encoding | None:
    """Share each string's cost and a place's price among its uses, so that rare ones lose them."""
    model, strings = presolved.model, len(cover.used)
    price = max(price, cover.cost / len(cover.pointers) / 4)
    # A single token is counted on for all its occurrences, or it could never replace rare strings.
    least_uses = np.maximum(np.bincount(model.string[model.form < 2 * FORMS], minlength=strings), 1)
    for doubling in range(DOUBLINGS):
        uses = np.bincount(model.string[cover.pointers], minlength=strings)
        charge = (model.string_cost + price * 2**doubling) / np.maximum(uses, least_uses)
        cover = encode_at(presolved, charge)
        if cover.size <= model.budget:
            return cover
    return None


def encode_at(presolved: Presolved, charge: Floats | Ints) -> Encoding:
    """The cheapest cover if every string may be used, at its charge for each use."""
    encoding = presolved.encode(chargeable(presolved.model, charge))
    assert encoding is not None
    return encoding


def chargeable(model: Model, charge: Floats | Ints) -> Ints:
    """Whole charges, so small that no path's add up to an overflow."""
    whole: Ints = np.minimum(charge, 2**60 // len(model.first)).astype(np.int64, copy=False)
    whole[PAID] = 0
    return whole

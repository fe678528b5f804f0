"""The incumbent, which is the best cover so far, and the rounding of an LP's point."""

import numpy as np

from ..._support.arrays import Bools, Floats
from ...kernels.model import PAID, Point
from ...kernels.paths import Encoding
from ..presolve import Presolved
from ..run import Run

RELUCTANCE = 4  # under a budget, each use of a string with z = 0 pays this many times its cost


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
        return self._consider(self.presolved.encode_with(chosen))

    def round(self, point: Point, shares: Floats | None = None) -> Bools:
        """Returns the strings of a cover. Only a very tight budget leaves it over that."""
        self._consider(encoding := rounded(self.presolved, point, shares))
        return encoding.used

    def _consider(self, encoding: Encoding | None) -> bool:
        presolved, run = self.presolved, self.run
        if encoding is None or encoding.size > presolved.model.budget:
            return False
        is_cheaper = self.chosen is None or encoding.cost < self.cost
        if is_cheaper or encoding.cost == self.cost:  # ties keep the search moving
            self.chosen, self.cost = encoding.used, min(encoding.cost, presolved.units.cap)
        if is_cheaper:
            run.propose(presolved.spans_of(encoding), presolved.exact_cost(encoding.cost))
            if self._may_rescale and run.cost and presolved.units.could_be_finer(run.cost):
                raise Rescale
        return True


def rounded(presolved: Presolved, point: Point, shares: Floats | None = None) -> Encoding:
    """A cover by the strings with z > ½, and by others where they repay their cost at each use."""
    model, z = presolved.model, point.z if shares is None else shares
    charge = model.string_cost
    if model.has_budget:
        price = charge + (point.dual[model.tokens] + 1)
        charge = np.minimum(RELUCTANCE * price * (1 - z), 2**60 // len(model.first))
    charge = np.where(z > 0.5, 0, charge).astype(np.int64, copy=False)
    charge[PAID] = 0
    encoding = presolved.encode(charge)
    assert encoding is not None  # every string was usable
    if encoding.size > model.budget:
        return _within_budget(presolved, encoding.used, z, point.margin) or encoding
    return encoding


def _within_budget(presolved: Presolved, used: Bools, z: Floats, margin: Floats) -> Encoding | None:
    """Keep the strings with the largest z. If they leave holes, single tokens come first."""
    strings = 1 + np.flatnonzero(used[1:])
    ranked = strings[np.lexsort((margin[strings], -z[strings]))]
    for chosen in (np.zeros_like(used), presolved.single_tokens()):
        if (places := presolved.model.budget - np.count_nonzero(chosen)) < 0:
            break
        chosen[ranked[~chosen[ranked]][:places]] = True
        if (encoding := presolved.encode_with(chosen)) is not None:
            return encoding
    return None

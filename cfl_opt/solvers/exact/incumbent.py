"""The incumbent, which is the best cover so far, and the rounding of an LP's point."""

import numpy as np

from ..._support.arrays import Bools, Floats
from ...kernels.model import PAID, Point
from ..presolve import Encoding, Presolved
from ..run import Run


class Rescale(Exception):
    """The incumbent is so much cheaper than was foreseen that costs can have finer units."""


class Incumbent:
    """Costs are in the model's units. A dictionary is a mask over the model's strings."""

    def __init__(self, run: Run, presolved: Presolved) -> None:
        self.run, self.presolved = run, presolved
        self.random = np.random.default_rng(run.options.seed)
        self.best: Encoding | None = None
        self.cost = presolved.units.cap
        self.work = 0  # positions that local search has repaired

    def offer(self, chosen: Bools) -> Encoding | None:
        return self.consider(self.presolved.encode_with(chosen))

    def consider(self, encoding: Encoding | None) -> Encoding | None:
        """Keep the cover if it is within the budget and no worse."""
        presolved, run = self.presolved, self.run
        if encoding is None or encoding.size > presolved.model.budget:
            return encoding
        is_cheaper = self.best is None or encoding.cost < self.cost
        if is_cheaper or encoding.cost == self.cost:
            self.best, self.cost = encoding, min(encoding.cost, presolved.units.cap)
        if is_cheaper:
            run.propose(presolved.spans_of(encoding), presolved.exact_cost(encoding.cost))
            if presolved.units.is_coarse and 16 * (run.cost or 0) < presolved.units.top:
                raise Rescale
        return encoding

    def round(self, point: Point, shares: Floats | None = None) -> Bools:
        """Returns the strings of a cover, which may be over the budget."""
        self.consider(encoding := rounded(self.presolved, point, shares))
        return encoding.used


def rounded(presolved: Presolved, point: Point, shares: Floats | None = None) -> Encoding:
    """A cover by the strings with z > ½, and by others where they repay their cost at each use."""
    model, z = presolved.model, point.z if shares is None else shares
    charge = model.string_cost
    if presolved.has_budget:
        price = charge + (point.dual[len(model.first) - 1] + 1)
        charge = np.minimum(4 * price * (1 - z), 2**60 // len(model.first)).astype(np.int64)
    charge = np.where(z > 0.5, 0, charge)
    charge[PAID] = 0
    encoding = presolved.encode(charge)
    assert encoding is not None  # every string was usable
    return encoding

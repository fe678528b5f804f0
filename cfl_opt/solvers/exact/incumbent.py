"""The best cover so far, and the heuristics that look for a better one."""

import numpy as np

from ..._support.arrays import Bools, Floats, Ints
from ...kernels.moves import parse_with, try_moves
from ..presolve import Encoding, Folded
from ..run import Run
from .fusion import fuse
from .pricing import NodeRelaxation


class Incumbent:
    """Costs are in the model's units. A dictionary is a mask over the repeated strings."""

    def __init__(self, run: Run, folded: Folded, chosen: Bools) -> None:
        self.run, self.folded = run, folded
        self.random = np.random.default_rng(run.options.seed)
        self._adopt(folded.encode(chosen))
        if run.options.warm_start is not None:
            self.offer(folded.strings_of(run.options.warm_start.cover))

    @property
    def cost(self) -> int:
        return self.best.cost

    def offer(self, chosen: Bools) -> Encoding:
        """Encode with a dictionary, and keep the cover unless it is worse."""
        encoding = self.folded.encode(chosen)
        if encoding.cost <= self.cost:
            self._adopt(encoding)
        return encoding

    def round(self, relaxation: NodeRelaxation) -> Bools:
        return self.offer(relaxation.point.z > 0.5).used

    def improve(self, relaxation: NodeRelaxation, sweeps: int) -> None:
        """Dive, anneal, and take over whatever the result does better. One sweep skips the dive."""
        candidates = _candidates(relaxation, sweeps)
        chosen = self._dive(relaxation, sweeps) if sweeps > 1 else self.round(relaxation)
        chosen = self._anneal(chosen, candidates, _temperatures(relaxation, sweeps))
        old, new = self.best, self.offer(chosen)
        self.run.checkpoint()
        self.offer(fuse(self.folded.model, old, new))

    def _dive(self, relaxation: NodeRelaxation, sweeps: int) -> Bools:
        """Push z towards 0 and 1 by making strings cheaper as z rises and dearer as it falls."""
        diver = relaxation.restricted()
        cost = diver.string_cost.copy()
        # A little noise in where each string tips over breaks the ties between optima.
        tipping = self.random.uniform(0.2, 0.6, len(cost))
        doublings = min(sweeps.bit_length(), 6)
        for pressure in np.geomspace(0.15, 2, 4 + 2 * doublings):
            diver.string_cost[:] = cost * np.maximum(1 + pressure * (tipping - diver.z), 0.05)
            diver.iterate(4 + 3 * doublings)
        chosen = relaxation.point.z > 0.5
        chosen[diver.strings] = diver.z > tipping
        del diver
        return self.offer(chosen).used

    def _anneal(self, chosen: Bools, candidates: Ints, temperatures: Floats) -> Bools:
        """At each temperature, try to add or drop each candidate."""
        parse = parse_with(self.folded.model, chosen)
        batches = min(len(temperatures), 1 + len(temperatures) * len(candidates) // 100_000)
        for batch in np.array_split(temperatures, batches):
            noise = self.random.standard_exponential((len(batch), len(candidates)))
            moves = np.tile(candidates, len(batch)), (batch[:, None] * noise).ravel()
            try_moves(self.folded.model, parse, *moves, self.run.checkpoint)
        return np.logical_not(parse.charge)

    def _adopt(self, encoding: Encoding) -> None:
        self.best, folded = encoding, self.folded
        exact_cost = folded.exact_cost(encoding.cost)
        if exact_cost is None or self.run.cost is None or exact_cost < self.run.cost:
            self.run.propose(folded.unfold(encoding.spans), exact_cost)


def _candidates(relaxation: NodeRelaxation, sweeps: int) -> Ints:
    """The strings that the relaxation is unsure of. A longer search looks further afield."""
    market, setting, z = relaxation.market, relaxation.setting, relaxation.point.z
    reach = np.clip(sweeps / 4, 0.5, 3) * setting.scale * setting.typical_price
    unsure = (np.abs(market.net_cost - market.surplus) < reach) | ((z > 0.02) & (z < 0.98))
    return np.flatnonzero(unsure & (setting.model.string_cost > 0))


def _temperatures(relaxation: NodeRelaxation, sweeps: int) -> Floats:
    """From at most half the cost of a one-token string, as the sweeps allow, down to nothing."""
    model = relaxation.setting.model
    costs = model.string_cost[model.length == 1]
    token_cost = np.median(costs) if len(costs) else 0
    hottest = min(0.5, 0.05 + 0.1 * np.log2(sweeps)) * token_cost
    coolest = 0.4 * min(hottest, relaxation.setting.typical_price)
    temperatures = np.linspace(hottest, coolest, sweeps)
    temperatures[-1 - sweeps // 8 :] = 0
    return temperatures

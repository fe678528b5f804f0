"""The best cover so far, and the heuristics that look for a better one."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..kernels.moves import Parse, parse_with, try_moves
from .folding import Encoding, Folded
from .fusion import fuse
from .pricing import Relaxation
from .run import Run
from .tuning import P

CHUNK_WORK = 50_000_000  # occurrences × k² between checkpoints


class Incumbent:
    """Costs are in the model's units. A dictionary is a mask over the repeated strings."""

    def __init__(self, run: Run, folded: Folded, chosen: Bools) -> None:
        self.run, self.folded = run, folded
        self.random = np.random.default_rng(run.options.seed)
        self._frequency = np.diff(folded.model.first)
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

    def merge(self, chosen: Bools) -> None:
        """Take over whatever a dictionary does better than the best one, even if it is worse."""
        old, new = self.best, self.offer(chosen)
        self.run.checkpoint()
        self.offer(fuse(self.folded.model, old, new))

    def round(self, relaxation: Relaxation) -> Bools:
        return self.offer(relaxation.point.z > 0.5).used

    def dive(self, relaxation: Relaxation, stages: int, steps: int) -> Bools:
        """Push z towards 0 and 1 by making strings cheaper as z rises and dearer as it falls."""
        diver = relaxation.restricted(P.get("dm", 0.3))
        cost = diver.string_cost.copy()
        # A little noise in where each string tips over breaks the ties between optima.
        tipping = P.get("tip", 0.4) + P.get("noise", 0.15) * self.random.uniform(-1, 1, len(cost))
        for pressure in np.geomspace(P.get("p0", 0.2), P.get("p1", 2.0), stages):
            diver.string_cost[:] = cost * np.maximum(1 + pressure * (tipping - diver.z), 0.05)
            diver.iterate(steps)
        chosen = relaxation.point.z > 0.5
        chosen[diver.strings] = diver.z > tipping
        return self.offer(chosen).used

    def anneal(self, chosen: Bools, candidates: Ints, sweeps: int, heat: float) -> Bools:
        """Sweeps of single adds and drops among `candidates`, cooling from `heat` to nothing."""
        parse = parse_with(self.folded.model, chosen)
        temperatures = np.linspace(heat, P.get("cool", 0.3) * heat, sweeps)
        temperatures[-1 - sweeps // 8 :] = 0
        batches = min(sweeps, 1 + sweeps * len(candidates) // 100_000)
        for batch in np.array_split(temperatures, batches):
            noise = self.random.standard_exponential((len(batch), len(candidates)))
            self._try(parse, np.tile(candidates, len(batch)), (batch[:, None] * noise).ravel())
        return parse.charge == 0

    def candidates(self, relaxation: Relaxation) -> Ints:
        """The strings that the relaxation is unsure of."""
        market, setting, z = relaxation.market, relaxation.setting, relaxation.point.z
        doubt = P.get("doubt", 0.5) * setting.scale * setting.typical_price
        unsure = (np.abs(market.net_cost - market.surplus) < doubt) | ((z > 0.02) & (z < 0.98))
        return np.flatnonzero(unsure & (self.folded.model.string_cost > 0))

    def _try(self, parse: Parse, strings: Ints, tolerance: Floats) -> None:
        work = np.cumsum(self._frequency[strings], dtype=np.int64) * parse.reach.shape[1] ** 2
        cuts = np.flatnonzero(np.diff(work // CHUNK_WORK)) + 1
        for part in zip(np.split(strings, cuts), np.split(tolerance, cuts), strict=True):
            self.run.checkpoint()
            try_moves(self.folded.model, parse, *part)

    def _adopt(self, encoding: Encoding) -> None:
        self.best, folded = encoding, self.folded
        exact_cost = None if folded.is_rounded else encoding.cost * folded.unit
        if exact_cost is None or self.run.cost is None or exact_cost < self.run.cost:
            self.run.propose(folded.unfold(encoding.spans), exact_cost)

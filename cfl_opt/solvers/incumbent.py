"""The best cover so far, and the heuristics that look for a better one."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..kernels.moves import Parse, parse_with, try_moves
from .folding import Folded
from .pricing import Relaxation
from .run import Run
from .tuning import P

CHUNK_WORK = 5_000_000  # occurrences × k² between checkpoints


class Incumbent:
    """Costs are in the model's units. A dictionary is a mask over the repeated strings."""

    def __init__(self, run: Run, folded: Folded) -> None:
        self.run, self.folded = run, folded
        self.random = np.random.default_rng(run.options.seed)
        self.cost = np.iinfo(np.int64).max
        self.chosen: Bools = np.zeros(len(folded.model.length), dtype=np.bool_)
        self._frequency = np.diff(folded.model.first)
        if run.options.warm_start is not None:
            self.offer(folded.strings_of(run.options.warm_start.cover))

    def offer(self, chosen: Bools) -> tuple[int, Bools]:
        """Encode with a dictionary, keep the cover if it is the best, and say what it used."""
        cost, used, spans = self.folded.encode(chosen)
        if cost < self.cost:
            exact_cost = None if self.folded.is_rounded else cost * self.folded.unit
            self.run.propose(self.folded.unfold(spans), exact_cost)
            self.cost, self.chosen = cost, used
        return cost, used

    def round(self, relaxation: Relaxation) -> None:
        self.offer(relaxation.point.z > 0.5)

    def dive(self, relaxation: Relaxation, stages: int, steps: int) -> Bools:
        """Push z towards 0 and 1 by making strings cheaper as z rises and dearer as it falls."""
        diver = relaxation.copy()
        cost = self.folded.model.string_cost
        # A little noise in where each string tips over breaks the ties between optima.
        tipping = self.random.uniform(P.get('tip',0.4)-P.get('noise',0.15), P.get('tip',0.4)+P.get('noise',0.15), len(cost)).astype(np.float32)
        for stage in range(stages):
            pressure = P.get('p0',0.2) * (P.get('p1',2.0) / P.get('p0',0.2)) ** (stage / (stages - 1))
            factor = np.maximum(1 + pressure * (tipping - diver.point.z), 0.05)
            diver.reprice(cost * factor)
            diver.advance(steps)
        return diver.point.z > tipping

    def anneal(self, chosen: Bools, candidates: Ints, sweeps: int, heat: float) -> None:
        """Sweeps of single adds and drops among `candidates`, cooling from `heat` to nothing."""
        model = self.folded.model
        cost, used = self.offer(chosen)
        parse = parse_with(model, used)
        best_cost, best = cost, used
        per_batch = max(1, min(sweeps // 10, 20_000 // (len(candidates) + 1)))
        for sweep in range(0, sweeps, per_batch):
            temperature = heat * (1 - P.get('cool',0.7) * sweep / sweeps) if sweep + per_batch < sweeps else 0
            strings = np.tile(candidates, per_batch)
            tolerance = temperature * self.random.standard_exponential(len(strings))
            cost += self._try(parse, strings, tolerance)
            if cost < best_cost:
                best_cost, best = cost, parse.charge == 0
        del parse
        self.offer(best)

    def _try(self, parse: Parse, strings: Ints, tolerance: Floats) -> int:
        work = np.cumsum(self._frequency[strings], dtype=np.int64) * parse.reach.shape[1] ** 2
        cuts = np.flatnonzero(np.diff(work // (25 * CHUNK_WORK))) + 1
        change = 0
        for part in zip(np.split(strings, cuts), np.split(tolerance, cuts), strict=True):
            self.run.checkpoint()
            change += try_moves(self.folded.model, parse, *part)
        return change

    def candidates(self, relaxation: Relaxation) -> Ints:
        """The strings that the relaxation is unsure of, in the order of the text."""
        model, market, setting = self.folded.model, relaxation.market, relaxation.setting
        doubt = np.abs(market.net_cost - market.surplus) / (setting.scale * setting.typical_price)
        z = relaxation.point.z
        unsure = (doubt < P.get('doubt',0.5)) | ((z > 0.02) & (z < 0.98))
        strings = np.flatnonzero(unsure & (model.string_cost > 0))
        return strings[np.argsort(model.starts[model.first[strings]], kind="stable")]

"""How much work a node's bound gets: steps of the iteration, rounds of cuts, or the simplex."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from .anytime import Root
from .branching import FRACTIONAL, Pair, Spread, doubt
from .cuts import Separator
from .pricing import Bound, Relaxation
from .tuning import P

if TYPE_CHECKING:
    from .simplex import Simplex

ROUNDED_GAP = Fraction(1, 10**7)  # costs that were rounded to fit leave a gap in any case
MAX_CUT_ENTRIES = 10_000_000  # tokens × k², the size of X
MAX_SIMPLEX_ENTRIES = 2_000_000
FINE_GRID = 100  # steps of the grid in a typical price, past which the iteration cannot close ties


class Bounder:
    def __init__(self, root: Root, spread: Spread) -> None:
        self.root, self.setting, self._spread = root, root.relaxation.setting, spread
        self._gap = max(root.run.options.gap, ROUNDED_GAP * root.folded.is_rounded)
        tokens, longest = self.setting.model.string.shape
        self._entries = tokens * longest**2
        self.separator = Separator(self.setting, root.incumbent.random)

    @property
    def cutoff(self) -> int:
        """A bound above this shows that a node holds nothing worth finding."""
        cost, scale = self.root.incumbent.cost, self.setting.scale
        return min((cost - 1) * scale, cost * scale - int(cost * scale * self._gap) - 1)

    def room(self, relaxation: Relaxation) -> float:
        """How far the LP's value must rise for the node to close."""
        return max(self.cutoff / self.setting.scale - relaxation.estimate, 0.05)

    def cut_root(self, relaxation: Relaxation) -> Iterator[Bound]:
        """Add rounds of cuts while they close a fair share of the gap, and yield the bounds."""
        estimates = [relaxation.estimate]
        while self._entries <= MAX_CUT_ENTRIES and P.get("cuts", 1):
            if relaxation.estimate * self.setting.scale <= self.cutoff:
                self._cut(relaxation)
            yield (bound := self._converge(relaxation))
            estimates.append(relaxation.estimate)
            if bound.value > self.cutoff:
                return
            if len(estimates) % P.get("cd", 3) == 0:
                self.root.incumbent.improve(relaxation, sweeps=8)
            gain = estimates[-1] - estimates[-P.get("win", 3) :][0]
            if len(estimates) >= P.get("win", 3) and gain < P.get("stall", 0.1) * self.room(relaxation):
                break
        yield self._decide(relaxation, self._converge(relaxation))

    def settle(self, pair: Pair) -> list[Bound]:
        bounds = list(self._spread(self._converge, pair))
        for side, relaxation in enumerate(pair):
            for _ in range(P.get("nc", 0)):
                if bounds[side].value <= self.cutoff and self.separator.origins and self._entries > P.get("nce", 0):
                    self._cut(relaxation)
                    bounds[side] = max(bounds[side], self._converge(relaxation), key=_value)
        return list(map(self._decide, pair, bounds))

    def _cut(self, relaxation: Relaxation) -> None:
        if self.separator.tighten(relaxation, P.get("most", 100)):
            relaxation.advance(P.get("cs", 60))

    def _converge(self, relaxation: Relaxation) -> Bound:
        """Iterate until the node closes, or clearly will not."""
        cutoff, steps = self.cutoff, P.get("s0", 40)
        best = relaxation.bound()
        for done in range(P.get("maxr", 7)):
            if best.value > cutoff or (done and not self._may_close(relaxation, best)):
                break
            relaxation.advance(int(steps * P.get("sg", 1.4) ** done))
            best = max(best, relaxation.bound(), key=_value)
        return best

    def _may_close(self, relaxation: Relaxation, bound: Bound) -> bool:
        estimate = relaxation.estimate * self.setting.scale
        margin = P.get("m", 0.02) * self.setting.typical_price * self.setting.scale
        return estimate + P.get("th", 0.3) * abs(estimate - bound.value) >= self.cutoff + min(margin, self.setting.scale / 10) * P.get("mm", 1)

    def _decide(self, relaxation: Relaxation, bound: Bound) -> Bound:
        """Call the simplex where branching would not help: z is whole, or the grid is too fine."""
        if bound.value > self.cutoff or self._entries > MAX_SIMPLEX_ENTRIES:
            return bound
        is_whole = doubt(relaxation).max(initial=0) < FRACTIONAL
        if is_whole:
            self.root.incumbent.round(relaxation)
        is_too_fine = self.setting.typical_price > FINE_GRID and self.room(
            relaxation
        ) < self.setting.typical_price / FINE_GRID
        if bound.value > self.cutoff or not (is_whole or is_too_fine):
            return bound
        P['sx'] = P.get('sx', 0) + 1
        point = self._simplex.solve(relaxation)
        return bound if point is None else max(bound, relaxation.move_to(point), key=_value)

    @cached_property
    def _simplex(self) -> "Simplex":
        from .simplex import Simplex

        return Simplex(self.setting, penalty=self.root.incumbent.cost)


def _value(bound: Bound) -> int:
    return bound.value

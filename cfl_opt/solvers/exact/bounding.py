"""How much work a node's bound gets: steps of the iteration, rounds of cuts, or the simplex."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING

from .anytime import Root
from .branching import FRACTIONAL, doubt
from .cuts import Separator
from .pricing import Bound, NodeRelaxation

if TYPE_CHECKING:
    from .simplex import Simplex

ROUNDS = (40, 56, 80, 110, 150, 220, 300)  # steps in each round that a node may get
STEPS_AFTER_CUTS = 60
CUT_ROUNDS_PER_DIVE = 3
LEAST_CUT_GAIN = 0.1  # the share of the room that the last two rounds of cuts must have closed
FEW_STRINGS = 8  # with no more fractional strings than this, branching beats cutting
MAX_CUT_ENTRIES = 10_000_000  # tokens × k², about twice the size of X
MAX_SIMPLEX_POINTERS = 300_000
RESOLUTION = 0.01  # of a typical price: the iteration settles no finer margin than this
ROUNDED_GAP = Fraction(1, 10**7)  # costs that were rounded to fit leave a gap in any case

by_value = attrgetter("value")


class Bounder:
    def __init__(self, root: Root) -> None:
        self.incumbent, self.setting = root.incumbent, root.relaxation.setting
        self.separator = Separator(self.setting, root.incumbent.random)
        self._gap = max(root.run.options.gap, ROUNDED_GAP * root.folded.is_rounded)
        tokens, longest = self.setting.model.string.shape
        self._entries = tokens * longest**2
        self._resolution = RESOLUTION * self.setting.typical_price

    @property
    def cutoff(self) -> int:
        """A bound above this shows that a node holds nothing worth finding."""
        scale = self.setting.scale
        cost = self.incumbent.cost * scale
        return cost - max(scale, int(cost * self._gap) + 1)

    def room(self, relaxation: NodeRelaxation) -> float:
        """How far the LP's value must rise for the node to close."""
        return max(self.cutoff / self.setting.scale - relaxation.estimate, 0.05)

    def cut_root(self, relaxation: NodeRelaxation) -> Iterator[Bound]:
        """Add rounds of cuts while they pay, and yield the bounds. Deeper down they do not pay."""
        estimates = [relaxation.estimate]
        while True:
            fractional = (doubt(relaxation) > FRACTIONAL).sum()
            may_cut = self._entries <= MAX_CUT_ENTRIES and fractional > FEW_STRINGS
            if may_cut and self._is_short(relaxation) and self.separator.tighten(relaxation):
                relaxation.advance(STEPS_AFTER_CUTS)
            yield (bound := self._converge(relaxation))
            # Where prices lag behind an LP that would close, cuts only slow them further.
            if bound.value > self.cutoff or not (may_cut and self._is_short(relaxation)):
                break
            estimates.append(relaxation.estimate)
            if len(estimates) % CUT_ROUNDS_PER_DIVE == 0:
                self.incumbent.improve(relaxation, sweeps=8)
            wanted = LEAST_CUT_GAIN * max(self.room(relaxation), 0.5)
            if len(estimates) > 2 and estimates[-1] - estimates[-3] < wanted:
                bound = self._converge(relaxation)
                break
        yield self._decide(relaxation, bound)

    def settle(self, relaxation: NodeRelaxation) -> Bound:
        return self._decide(relaxation, self._converge(relaxation))

    def _converge(self, relaxation: NodeRelaxation) -> Bound:
        """Iterate until the node closes, or clearly will not."""
        cutoff, scale = self.cutoff, self.setting.scale
        best = relaxation.bound()
        for steps in ROUNDS:
            if best.value > cutoff:
                break
            relaxation.advance(steps)
            best = max(best, relaxation.bound(), key=by_value)
            if self._is_short(relaxation, 0.3 * abs(relaxation.estimate - best.value / scale)):
                break
        return best

    def _is_short(self, relaxation: NodeRelaxation, error: float = 0) -> bool:
        """Whether the LP's value is too low to close the node by a margin that prices can show."""
        margin = min(2 * self._resolution, 0.1)
        return relaxation.estimate + error < self.cutoff / self.setting.scale + margin

    def _decide(self, relaxation: NodeRelaxation, bound: Bound) -> Bound:
        """Call the simplex where branching would not help: z is whole, or the grid is too fine."""
        is_whole = doubt(relaxation).max(initial=0) < FRACTIONAL
        if is_whole and bound.value <= self.cutoff:
            self.incumbent.round(relaxation)
        is_too_fine = self._resolution > max(1, self.room(relaxation))
        is_needed = bound.value <= self.cutoff and (is_whole or is_too_fine)
        if not is_needed or self.setting.model.string.size > MAX_SIMPLEX_POINTERS:
            return bound
        point = self._simplex.solve(relaxation)
        return bound if point is None else max(bound, relaxation.move_to(point), key=by_value)

    @cached_property
    def _simplex(self) -> "Simplex":
        from .simplex import Simplex

        return Simplex(self.setting, penalty=self.incumbent.cost)

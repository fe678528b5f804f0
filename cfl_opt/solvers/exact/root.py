"""Prices and local search, in stages of doubling effort. Memory and time are linear in the text."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ...core.result import Result
from ...core.spans import Spans
from ...kernels.prices import Prices
from ...kernels.team import Team
from ..presolve import Presolved, presolve
from ..run import Run
from . import priced_search
from .first_cover import scale_slopes
from .heuristics import improve
from .incumbent import Incumbent
from .opening import Guess, open_lp
from .proving import TreeNode, proof_of
from .sample import Sample, sample_sizes

SMALL_POINTERS = 200_000  # with fewer, a round of the LP takes milliseconds
FIRST_STEPS, MOST_STEPS = 15, 240  # in a round
GROWTH = 2**0.5  # of a round's length
ROUNDS_PER_STAGE = 2
BOUND_SHARE = 0.3  # of the gap asked for
MOST_SWEEPS = 256
AMPLE = 400  # tokens for each place: a sample this long finds covers sooner than the whole text
SAMPLE_STAGES = 5  # after which a larger sample takes over
IDLE_STAGES = 2  # the search ends after this many in a row gain next to nothing:
NEGLIGIBLE_OF_GAP, NEGLIGIBLE_OF_COST = 0.02, 2e-5


class Root:
    """The relaxation without branching or cuts, and the best cover that it leads to.

    `last_resort` finds a cover within a budget so tight that nothing here does.
    """

    def __init__(self, run: Run, last_resort: Callable[[Run], Spans]) -> None:
        self.run, self._last_resort = run, last_resort
        team = Team(run.options.threads, run.checkpoint)
        self.presolved = presolved = presolve(run.problem, team, merge=True, known_cost=run.cost)
        self.scale = presolved.units.scale
        self._is_small = len(presolved.model.form) < SMALL_POINTERS
        self.incumbent = Incumbent(run, presolved, may_rescale=not isinstance(run, Sample))
        self._offer_known_covers()
        self._sizes_left = [] if isinstance(run, Sample) else sample_sizes(presolved)
        self._has_ample_sample = max(self._sizes_left, default=-1) >= AMPLE * presolved.model.budget
        self._sample, self._sample_credit, guess = self._next_sample(), 0, None
        if (sample := self._sample) is not None:
            self._work_on_samples(effort=presolved.model.tokens // 2)
            guess = sample.guess_for(presolved)
        elif presolved.model.has_budget:
            guess = self._start_under_budget()
        elif not self._is_small:
            scale_slopes(self.incumbent)

        self.lp, self.point = open_lp(presolved, self.incumbent.chosen, guess)
        self._adopt(self.lp.best_prices(self.point))
        if self.incumbent.chosen is None:
            self.incumbent.round(self.point)
        if self.incumbent.chosen is None:
            self.incumbent.offer(presolved.strings_at(last_resort(run)))
        token_prices = float(self.point.dual[:-1].sum(dtype=float))
        self.estimate = token_prices - self.price * presolved.model.budget
        self.stage, self._idle_stages = 0, 0
        self._round_steps, self._lag = float(FIRST_STEPS), np.inf

    @property
    def price(self) -> float:
        """The budget's."""
        return float(self.point.dual[-1])

    def guess_for(self, other: Presolved) -> Guess:
        ratio = float(self.presolved.units.unit / other.units.unit)
        return Guess(ratio * max(min(self.estimate, self.incumbent.cost), 0), ratio * self.price)

    @property
    def gap(self) -> float:
        return self.incumbent.cost - self.bound.value / self.scale

    @property
    def is_idle(self) -> bool:
        return self._idle_stages >= IDLE_STAGES or self.gap <= 0

    @property
    def effort(self) -> int:
        """Of the next stage: a measure that, unlike time, repeats."""
        return self.presolved.model.tokens << self.stage

    def work_until_idle(self, or_gap: float = 0) -> None:
        """`or_gap` is a gap to stop at, in typical prices of a token."""
        while not self.is_idle and self.gap > or_gap * self.lp.scaling.least:
            self.work_one_stage()

    def work_one_stage(self) -> None:
        gap, estimate = self.gap, self.estimate
        # On a long text, a first good cover cannot wait.
        rounds = ROUNDS_PER_STAGE if self.stage or self._is_small else 1
        steps = rounds * min(FIRST_STEPS * 2**self.stage, MOST_STEPS)
        while steps > 0 and not self._is_bound_enough:
            steps -= self._one_round()
        sweeps = min(2 ** (self.stage + 1), MOST_SWEEPS) if self.stage else 1
        onward = self.stage % 2 == 0  # every other search sets out afresh from the LP
        is_left_to_samples = self._has_ample_sample and self._sample is not None
        if not self.stage:  # the first search goes on from this or the first cover
            self.incumbent.round(self.point)
            self.run.checkpoint()
        if not is_left_to_samples:
            improve(self.incumbent, self.lp, self.point, sweeps, onward)
        self._work_on_samples(self.effort)
        self.run.checkpoint()
        negligible = max(NEGLIGIBLE_OF_GAP * gap, NEGLIGIBLE_OF_COST * self.incumbent.cost)
        # While the estimate rises, the bound is yet to follow.
        gain = max(gap - self.gap, self.estimate - estimate)
        is_idle = gain <= negligible and not is_left_to_samples
        self._idle_stages = self._idle_stages + 1 if is_idle else 0
        self.stage += 1

    @property
    def _is_bound_enough(self) -> bool:
        """Whether the gap asked for is now up to the cover."""
        enough = BOUND_SHARE * float(self.run.options.gap) * self.incumbent.cost
        return self.stage > 0 and 0 <= self._lag < enough

    def _one_round(self) -> int:
        """Rounds grow while the bound catches up with the estimate, and shrink when it falls back.

        Then strings outside the working set have become worth having while nobody looked.
        """
        steps = int(self._round_steps)
        prices, self.estimate = self.lp.advance(self.point, steps)
        if prices.bound > self.bound.value:
            self._adopt(prices)
        lag, last_lag = self.estimate - prices.bound / self.scale, self._lag
        factor = GROWTH if lag <= last_lag else 0.5
        self._round_steps = min(max(self._round_steps * factor, FIRST_STEPS), MOST_STEPS)
        self._lag = lag
        return steps

    def _adopt(self, prices: Prices) -> None:
        self.bound = bound = self.lp.keep(prices)
        proof = partial(proof_of, self.presolved, TreeNode(bound.value, bound))
        self.run.raise_bound(self.presolved.bound(bound.value), proof)

    def _offer_known_covers(self) -> None:
        presolved, start = self.presolved, self.run.options.warm_start
        covers = [self.run.best_spans, start.cover.spans if isinstance(start, Result) else None]
        known = [presolved.strings_at(spans) for spans in covers if spans is not None]
        if isinstance(start, tuple):
            known.append(presolved.strings_among(start))
        for chosen in known:
            if not self.incumbent.offer(chosen):  # under a budget, holes take single tokens
                self.incumbent.offer(chosen | presolved.single_tokens())

    def _start_under_budget(self) -> Guess | None:
        """A first cover, since the LP takes long to find the price of a budget."""
        incumbent, singles = self.incumbent, self.presolved.single_tokens()
        if incumbent.chosen is None and not incumbent.offer(singles):
            incumbent.offer(np.zeros_like(singles))  # escapes need no string
        if priced_search.is_needed(self.presolved):
            return priced_search.PricedSearch(incumbent).start()
        if incumbent.chosen is not None:
            scale_slopes(incumbent)
        return None

    def _next_sample(self) -> Root | None:
        if not self._sizes_left:
            return None
        run = Sample(self.run, self.presolved, self._sizes_left.pop(0))
        try:
            return Root(run, self._last_resort)
        finally:  # also if time has run out, since there may be no other cover
            if run.best_spans is not None:
                with run.wrapping_up():
                    self._offer_dictionary_of(run)

    def _work_on_samples(self, effort: int) -> None:
        """On ever larger ones. A small one is soon learned by heart, and then misleads."""
        self._sample_credit += effort
        while (sample := self._sample) is not None and sample.effort <= self._sample_credit:
            if sample.stage >= SAMPLE_STAGES or sample.gap <= 0:
                self._sample = self._next_sample()
                continue
            self._sample_credit -= sample.effort
            cost = sample.incumbent.cost
            sample.work_one_stage()
            if sample.incumbent.cost < cost:
                self._offer_dictionary_of(sample.run)

    def _offer_dictionary_of(self, sample: Run) -> None:
        assert isinstance(sample, Sample)
        self.incumbent.offer(self.presolved.strings_at(sample.best_in_corpus()))

"""Ever larger samples, solved one at a time. A small one is soon learned by heart, and misleads."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..arrangement import Arrangement
from ..run import Run
from .incumbent import Incumbent
from .sample import Sample, sample_sizes

if TYPE_CHECKING:
    from .root import Root

AMPLE = 400  # tokens for each place: a sample this long finds covers sooner than the whole text
STAGES = 5  # after which a larger sample takes over


class Ladder:
    """`rung` is the root of the present sample, or None if there is no more to solve.

    The first sample gives a run its first cover, before the whole text is indexed.
    """

    def __init__(self, run: Run, text: Arrangement, root_of: Callable[[Run], Root]) -> None:
        sizes = [] if isinstance(run, Sample) else sample_sizes(run.problem, text)
        self._run, self._root_of = run, root_of
        self._samples = (Sample(run, text, size) for size in sizes)
        self._is_ample = any(size >= AMPLE * (run.problem.rules.open_places or 0) for size in sizes)
        self.rung, self._credit = self._next_rung(), 0

    @property
    def will_do_alone(self) -> bool:
        """Whether a local search on the whole text can wait."""
        return self._is_ample and self.rung is not None

    def climb(self, effort: int, incumbent: Incumbent) -> None:
        """Work for so much more, and offer each better dictionary to the whole text."""
        self._credit += effort
        while (rung := self.rung) is not None and rung.effort <= self._credit:
            if rung.stage >= STAGES or rung.gap <= 0:
                self.rung = self._next_rung()
                continue
            self._credit -= rung.effort
            cost = rung.incumbent.cost
            rung.work_one_stage()
            if rung.incumbent.cost < cost:
                offer_dictionary(rung, incumbent)

    def _next_rung(self) -> Root | None:
        if (sample := next(self._samples, None)) is None:
            return None
        try:
            return self._root_of(sample)
        finally:  # also if time has run out
            if self._run.cost is None and sample.cost is not None:
                sample.cover_whole_text()


def offer_dictionary(rung: Root, incumbent: Incumbent) -> None:
    assert isinstance(rung.run, Sample)
    incumbent.offer(incumbent.presolved.strings_at(rung.run.best_in_corpus()))

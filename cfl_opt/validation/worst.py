"""`worst_cases`: for each length, the text on which a solver is furthest from the optimum."""

from __future__ import annotations

import math
import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

from .._support.files import at_home, require_writable
from .._support.rationals import Number, to_fractions, to_integer
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..errors import InfeasibleError, InputError
from ..formats.evidence import TABLE
from ..formats.suite import SuiteRow
from .contender import Command, Contender, Solver
from .judge import judge_solver
from .outcome import Validation
from .publishing import draw, to_table
from .references import solve_reference
from .suite import Workers, run_suite
from .text_search import Peak, greatest

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_LENGTHS = "4:16:2"
MAX_LENGTH = 100  # beyond this, each of the many exact solves can take seconds
SECONDS_A_PROOF = 60


class WorstCase(NamedTuple):
    row: SuiteRow
    exhaustive: bool

    @property
    def ratio(self) -> float:
        """The solver's cost over the optimum. A failure counts as infinite."""
        excess = self.row.score.shares()["excess_low"]
        return math.inf if excess is None else 1 + excess


def worst_cases(
    solver: Solver | None = None,
    lengths: Iterable[int] | str = DEFAULT_LENGTHS,
    lams: Iterable[Number] | str = "1",
    *,
    command: Command | None = None,
    timeout: float | None = None,
    letters: str = "ab",
    tries: int = 300,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """For each length of text and each λ, search for the greatest ratio of cost to optimum.

    Where there are no more texts than `tries`, all are tried, so the ratio is the greatest there
    is. Elsewhere a seeded local search finds a ratio that the true worst case can only exceed.

    Parameters
    ----------
    solver, command, timeout
        As in `validate`.
    lengths : iterable of int or str
        Up to 100, written like the values of λ.
    lams : iterable of numbers or str
        Each gets a search of its own.
    letters : str
        The alphabet. Each text is one document.
    tries : int
        The most texts to try for each length and λ.
    seed : int
        The same seed gives the same texts.
    out : path, optional
        A folder as `validate_suite` writes it, with a proof of each optimum, and `worst.png`.
    **settings
        `k`, the costs and the rules, as in `Problem`. A text with no cover is skipped.

    Returns
    -------
    pandas.DataFrame
        The columns of `validate_suite`, where ``instance`` is the text, and then ``ratio`` and
        ``exhaustive``. The ratio is infinite if the solver fails. Ctrl-C gives the rows so far.

    Raises
    ------
    InputError
        If an argument is invalid, or if none of the texts has a cover under the rules.

    Examples
    --------
    >>> table = worst_cases(lambda problem: problem.corpus.vocabulary, [2, 4], k=4)
    >>> table[["instance", "objective", "best_known", "exhaustive"]]
      instance objective best_known  exhaustive
    0       ab         4          3        True
    1     abab         6          4        True
    """
    search = WorstSearch(Contender.of(solver, command, timeout), letters, tries, seed, settings)
    return worst_table(search.run(lengths, lams, out))


def worst_table(cases: Sequence[WorstCase]) -> pd.DataFrame:
    return to_table(case.row for case in cases).assign(
        ratio=[case.ratio for case in cases], exhaustive=[case.exhaustive for case in cases]
    )


class WorstSearch:
    def __init__(
        self,
        contender: Contender,
        letters: str,
        tries: int,
        seed: int,
        settings: dict[str, Any],
        progress: Callable[[str], None] = lambda text: None,
    ) -> None:
        if not isinstance(letters, str) or not letters.isalnum():
            raise InputError(f"letters must be an alphabet such as ab or acgt, not {letters!r:.40}")
        self.contender, self.settings, self.progress = contender, settings, progress
        self.letters = "".join(dict.fromkeys(letters))
        self.tries = to_integer(tries, "the number of tries", least=1)
        self.seed = to_integer(seed, "the seed", least=0)
        self.was_interrupted = False

    def run(
        self,
        lengths: Iterable[int] | str,
        lams: Iterable[Number] | str,
        out: str | PathLike[str] | None,
    ) -> list[WorstCase]:
        """The worst texts are then run as a suite, so that `check` can verify every entry."""
        folder = None if out is None else at_home(out)
        if folder is not None:
            require_writable(folder / TABLE)
            self.contender.fingerprint()  # refuses now what a suite could not save
        found: list[tuple[Peak, Fraction]] = []
        try:
            found.extend(self._peaks(_to_lengths(lengths), to_fractions(lams, "λ")))
        except KeyboardInterrupt:
            if not found:
                raise
            self.was_interrupted = True
            warnings.warn(f"interrupted after {len(found)} rows", stacklevel=3)
        named = [(peak.text, self._problem(peak.text, lam)) for peak, lam in found]
        lineup, limits = {self.contender.name: self.contender}, {"time_limit": SECONDS_A_PROOF}
        rows = run_suite(lineup, named, limits, True, folder, Workers(1, None), self.progress)
        cases = [
            WorstCase(row, peak.exhaustive) for row, (peak, _) in zip(rows, found, strict=True)
        ]
        if folder is not None:
            from ..plots.worst_ratio import worst

            draw(folder, worst, worst_table(cases))
        return cases

    def _peaks(self, lengths: list[int], lams: list[Fraction]) -> Iterator[tuple[Peak, Fraction]]:
        shorter: dict[Fraction, list[str]] = {lam: [] for lam in lams}
        for length in lengths:
            for lam, texts in shorter.items():
                rng, excess = random.Random(f"{self.seed} {length}"), partial(self._excess, lam)
                peak = greatest(excess, length, self.letters, self.tries, texts, rng)
                if excess(peak.text) >= 0:
                    texts.append(peak.text)
                    yield peak, lam
        if not any(shorter.values()):
            raise InfeasibleError(f"none of the texts over {self.letters} has a cover")

    def _excess(self, lam: Fraction, text: str) -> float:
        """Infinite if the solver fails, and negative if the text has no cover."""
        self.progress(f"{len(text)} tokens, λ = {lam}: {text}")
        try:
            problem = self._problem(text, lam)
            self.contender.require_keeps_rules(problem)
            reference = solve_reference(problem, threads=1)
        except InfeasibleError:
            return -1
        excess = Validation(reference, *judge_solver(problem, self.contender)).excess_low
        return math.inf if excess is None else excess

    def _problem(self, text: str, lam: Fraction) -> Problem:
        return Problem(Corpus.from_texts([text], "char"), lam=lam, **self.settings)


def _to_lengths(values: Iterable[int] | str) -> list[int]:
    lengths = to_fractions(values, "the lengths")
    for length in lengths:
        if length.denominator != 1 or not 1 <= length <= MAX_LENGTH:
            raise InputError(
                f"a length must be a whole number from 1 to {MAX_LENGTH}, not {length}"
            )
    return sorted(map(int, lengths))

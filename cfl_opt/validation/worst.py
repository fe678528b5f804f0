"""`worst_cases`: for each length, the text on which a solver is furthest from the optimum."""

from __future__ import annotations

import math
import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, islice, product
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import generators
from .._support.rationals import Number, to_fractions, to_integer
from ..core.corpus import Corpus
from ..core.problem import Problem
from ..errors import InfeasibleError, InputError
from ..formats.suite import Row
from .contender import Command, Contender, Solver, pickled
from .counterexample import judged_exactly
from .folder import guarded, to_table
from .references import Named
from .suite import Plan, run_suite

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_LENGTHS = "4:16:2"
MAX_LENGTH = 100  # beyond this, each of the many exact solves can take seconds
SECONDS_A_PROOF = 60
SHARE_OF_STARTS = 1 / 3  # of the tries; the rest go to changes of the best text so far
PATIENCE = 20  # draws for each try, since near a peak most changes have been seen before


class WorstCase(NamedTuple):
    row: Row
    exhaustive: bool  # whether every text of its length was tried

    @property
    def ratio(self) -> float:
        """The solver's cost over the optimum. A failure counts as infinite."""
        excess = self.row.figures()["excess_low"]
        return math.inf if excess is None else 1 + float(excess)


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
    force: bool = False,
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
    out, force
        A folder as `validate_suite` writes it, with a proof of each optimum, and `worst.png`.
    **settings
        `k`, the costs and the rules, as in `Problem`. A text with no cover is skipped, and
        it is an `InfeasibleError` if none has one.

    Returns
    -------
    pandas.DataFrame
        The columns of `validate_suite`, where ``instance`` is the text, and then ``ratio`` and
        ``exhaustive``. The ratio is infinite if the solver fails. Ctrl-C gives the rows so far.

    Examples
    --------
    >>> from cfl_opt import worst_cases
    >>> table = worst_cases(lambda problem: problem.corpus.vocabulary, [2, 4], k=4)
    >>> table[["instance", "objective", "best_known", "exhaustive"]]
      instance objective best_known  exhaustive
    0       ab         4          3        True
    1     abab         6          4        True
    """
    contender = Contender.of(solver, command, timeout)
    cases, _ = search_worst(contender, lengths, lams, letters, tries, seed, out, force, **settings)
    return worst_table(cases)


def worst_table(cases: Sequence[WorstCase]) -> pd.DataFrame:
    return to_table(case.row.cells() for case in cases).assign(
        ratio=[case.ratio for case in cases], exhaustive=[case.exhaustive for case in cases]
    )


def search_worst(
    contender: Contender,
    lengths: Iterable[int] | str,
    lams: Iterable[Number] | str,
    letters: str,
    tries: int,
    seed: int,
    out: str | PathLike[str] | None,
    force: bool,
    progress: Callable[[str], None] = lambda text: None,
    **settings: Any,
) -> tuple[list[WorstCase], bool]:
    """The cases, and whether Ctrl-C cut them short. They end as a suite, for `check` to verify."""
    if not isinstance(letters, str) or not letters.isalnum():
        raise InputError(f"letters must be an alphabet such as ab or acgt, not {letters!r:.40}")
    letters, tries = "".join(dict.fromkeys(letters)), to_integer(tries, "the number of tries", 1)
    seed = to_integer(seed, "the seed", least=0)
    searches = product(_to_lengths(lengths), dict.fromkeys(to_fractions(lams, "λ")))
    if out is not None:
        pickled(contender.solver)  # refuses now what a suite could not save

    def problem_of(text: str, lam: Fraction) -> Problem:
        return Problem(Corpus.from_texts([text], "char"), lam=lam, **settings)

    def excess(lam: Fraction, text: str) -> float:
        """Infinite if the solver fails, and negative if the text has no cover."""
        progress(f"{len(text)} tokens, λ = {lam}: {text}")
        try:
            low = judged_exactly(problem_of(text, lam), contender).excess_low
        except InfeasibleError:
            return -1
        return math.inf if low is None else float(low)

    peaks: Named = []
    was_interrupted = False
    with guarded(out, [contender], "worst", force=force) as folder:
        try:
            for length, lam in searches:
                shorter = [text for text, problem in peaks if problem.lam == lam]
                rng = random.Random(f"{seed} {length}")
                text = greatest(partial(excess, lam), length, letters, tries, shorter, rng)
                if excess(lam, text) >= 0:
                    peaks.append((text, problem_of(text, lam)))
        except KeyboardInterrupt:
            if not peaks:
                raise
            was_interrupted = True
            warnings.warn(f"interrupted after {len(peaks)} rows", stacklevel=3)
        if not peaks:
            raise InfeasibleError(f"none of the texts over {letters} has a cover")
        plan = Plan({"time_limit": SECONDS_A_PROOF})
        rows = run_suite({contender.name: contender}, peaks, plan, folder, progress)
        cases = [WorstCase(row, len(letters) ** len(row.case.name) <= tries) for row in rows]
        if folder is not None:
            from ..plots import style, worst

            style.publish(folder / "worst", partial(worst, worst_table(cases)))
    return cases, was_interrupted


def _to_lengths(values: Iterable[int] | str) -> list[int]:
    lengths = to_fractions(values, "the lengths")
    for length in lengths:
        if length.denominator != 1 or not 1 <= length <= MAX_LENGTH:
            raise InputError(
                f"a length must be a whole number from 1 to {MAX_LENGTH}, not {length}"
            )
    return sorted(map(int, lengths))


def greatest(
    measure: Callable[[str], float],
    length: int,
    letters: str,
    tries: int,
    shorter: Sequence[str],
    rng: random.Random,
) -> str:
    """Measures at most `tries` texts. `shorter` has the peaks of lesser lengths, to build on."""
    if len(letters) ** length <= tries:
        return max(map("".join, product(letters, repeat=length)), key=measure)
    values: dict[str, float] = {}
    best = ""
    starts = islice(_starts(length, letters, shorter, rng), math.ceil(tries * SHARE_OF_STARTS))
    for _ in range(PATIENCE * tries):
        if (text := next(starts, None) or _changed(best, letters, rng)) not in values:
            values[text] = measure(text)
            if not best or values[text] >= values[best]:  # a tie moves on, to cross a plateau
                best = text
        if len(values) == tries or values[best] == math.inf:
            break
    return best


def _starts(length: int, letters: str, shorter: Sequence[str], rng: random.Random) -> Iterator[str]:
    """Texts with the structure that tends to mislead: repeats, and what misled before."""

    def drawn(count: int) -> str:
        return "".join(rng.choices(letters, k=count))

    def repeated(period: str) -> str:
        return (period * length)[:length]

    yield from map(repeated, chain(reversed(shorter), letters[0]))
    spelling = str.maketrans("ab", (letters * 2)[:2])
    for word in (generators.fibonacci, generators.thue_morse):
        yield "".join(map(str, word(length).documents[0])).translate(spelling)
    while True:
        yield drawn(length)
        yield repeated(drawn(rng.randint(1, max(1, length // 2))))
        for text in shorter[-1:]:
            place = rng.randint(0, len(text))
            yield text[:place] + drawn(length - len(text)) + text[place:]


def _changed(text: str, letters: str, rng: random.Random) -> str:
    """Cut out a few letters. In their place or elsewhere, put new ones or a copy of others."""
    size = rng.randint(1, min(4, len(text)))
    cut, source, elsewhere = (rng.randint(0, len(text) - size) for _ in range(3))
    piece = rng.choice((text[source : source + size], "".join(rng.choices(letters, k=size))))
    rest, place = text[:cut] + text[cut + size :], rng.choice((cut, elsewhere))
    return rest[:place] + piece + rest[place:]

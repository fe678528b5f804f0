"""`find_counterexample`: a few tokens on which a solver is not optimal."""

import random
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from .. import generators
from .._support.rationals import Number, to_fractions, to_integer
from ..corpus import Corpus
from ..problem import Problem
from .contender import Command, Contender, Solver
from .outcome import Validation
from .validate import judge_solver, solve_reference

LETTERS = "abcd"
DEFAULT_LAMS = "1/4,1/2,1,2,4"


class Case(NamedTuple):
    texts: tuple[str, ...]
    k: int
    lam: Fraction


def find_counterexample(
    solver: Solver | None = None,
    *,
    command: Command | None = None,
    timeout: float | None = None,
    k: int | None = None,
    lams: Iterable[Number] | str = DEFAULT_LAMS,
    costs: str = "length",
    tries: int = 300,
    max_tokens: int = 40,
    seed: int = 0,
    progress: Callable[[str], None] | None = None,
) -> Validation | None:
    """Try seeded texts of growing length until the solver fails or is not optimal; then shrink.

    Returns the validation of the shrunken case, whose `problem`, `solution` and `reference` show
    it, or None if all `tries` were solved. No single deletion, merger of two letters, lower k or
    simpler one of `lams` keeps the fault. `solver`, `command` and `timeout` are as in `validate`.

    >>> def letters(problem):
    ...     return problem.corpus.vocabulary
    >>> find_counterexample(letters).problem.corpus.documents
    (('a', 'b'),)
    """
    contender = Contender.of(solver, command, timeout)
    weights = sorted(to_fractions(lams, "λ"), key=lambda x: (x.numerator * x.denominator, -x))
    report = progress or (lambda text: None)

    @cache
    def judged(case: Case) -> Validation:
        corpus = Corpus.from_texts(case.texts, unit="char")
        problem = Problem(corpus, case.k, case.lam, costs=costs)
        return judge_solver(problem, contender, lambda: solve_reference(problem, threads=1))

    def fault(case: Case) -> str | None:
        validation = judged(case)
        if not validation.feasible:
            return "failed"
        return "worse" if validation.excess_low else None

    rng = random.Random(to_integer(seed, "the seed", least=0))
    most = to_integer(max_tokens, "the number of tokens", least=1)
    for attempt in range(to_integer(tries, "the number of tries", least=1)):
        report(f"try {attempt + 1} of {tries}")
        texts = _draw(rng, min(most, 3 + most * attempt // tries))
        case = Case(texts, rng.randint(2, 6) if k is None else k, rng.choice(weights))
        if found := fault(case):
            break
    else:
        return None

    # Only the same kind of fault counts, or shrinking would drift to a crash on a trivial input.
    while smaller := next((c for c in _simpler(case, weights, k) if fault(c) == found), None):
        case = smaller
        report(f"shrunk to {sum(map(len, case.texts))} tokens")
    return judged(case)


def _draw(rng: random.Random, length: int) -> tuple[str, ...]:
    seed, documents = rng.randrange(10**6), rng.choice((1, 1, 1, 2, 3))
    if rng.random() < 0.2:
        word = rng.choice((generators.fibonacci, generators.thue_morse))
        corpus = word(length, seed=seed, documents=documents)
    else:
        letters = LETTERS[: rng.randint(2, len(LETTERS))]
        corpus = generators.random_text(length, letters, seed=seed, documents=documents)
    return tuple("".join(map(str, document)) for document in corpus.documents if document)


def _simpler(case: Case, lams: list[Fraction], fixed_k: int | None) -> Iterator[Case]:
    """Each has fewer tokens, documents or letters, a plainer spelling, a lower k or a simpler λ."""
    whole = "|".join(case.texts)
    rewritten = [
        whole[:start] + whole[start + size :]
        for size in range(len(whole) // 2 + 1, 0, -1)
        if size <= 4 or size.bit_count() == 1
        for start in range(0, len(whole) - size + 1, 1 if size <= 4 else size // 2)
    ]
    letters = list(dict.fromkeys(whole.replace("|", "")))
    rewritten += [
        whole.replace(late, early) for late in letters for early in letters if early < late
    ]
    rewritten.append(whole.translate(str.maketrans(dict(zip(letters, LETTERS, strict=False)))))
    for text in rewritten:
        texts = tuple(filter(None, text.split("|")))
        if texts and texts != case.texts:
            yield case._replace(texts=texts)
    if fixed_k is None:
        yield from (case._replace(k=k) for k in range(1, case.k))
    yield from (case._replace(lam=lam) for lam in lams[: lams.index(case.lam)])

"""`find_counterexample`: a few tokens on which a solver is not optimal."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from .. import generators
from .._support.rationals import Number, to_fractions, to_integer
from ..core.corpus import Corpus
from ..core.costs import Costs
from ..core.problem import Problem
from ..core.rules import RULE_NAMES
from ..errors import InfeasibleError, InputError
from ..solvers.methods import METHODS
from .contender import Command, Contender, Solver
from .judge import Judge
from .outcome import Validation, beside
from .references import solve_reference

DEFAULT_LAMS = "1/4,1/2,1,2,4"
LETTERS = "abcd"
MOST_DOCUMENTS = 3


def find_counterexample(
    solver: Solver | None = None,
    *,
    command: Command | None = None,
    timeout: float | None = None,
    k: int | None = None,
    lams: Iterable[Number] | str = DEFAULT_LAMS,
    costs: str | Costs = "length",
    tries: int = 300,
    max_tokens: int | None = None,
    seed: int = 0,
    progress: Callable[[str], None] | None = None,
    **more: Any,
) -> Validation | None:
    """Find one small text on which a solver fails, is not optimal, or makes a false claim.

    It takes the arguments of `find_counterexamples`. The answer's `problem`, `solution` and
    `reference` show the case. It is None if no try finds a fault.

    Examples
    --------
    >>> from cfl_opt import find_counterexample
    >>> def letters(problem):
    ...     return problem.corpus.vocabulary
    >>> find_counterexample(letters).problem.corpus.documents
    (('a', 'b'),)
    """
    more |= {"command": command, "timeout": timeout, "k": k, "lams": lams, "costs": costs}
    more |= {"tries": tries, "max_tokens": max_tokens, "seed": seed, "progress": progress}
    return next(iter(find_counterexamples(solver, count=1, **more)), None)


def find_counterexamples(
    solver: Solver | None = None,
    count: int = 5,
    *,
    command: Command | None = None,
    timeout: float | None = None,
    k: int | None = None,
    lams: Iterable[Number] | str = DEFAULT_LAMS,
    costs: str | Costs = "length",
    tries: int = 300,
    min_tokens: int = 1,
    max_tokens: int | None = None,
    max_weight: int = 1,
    seed: int = 0,
    progress: Callable[[str], None] | None = None,
    **rules: Any,
) -> list[Validation]:
    """Try seeded texts of growing length, and shrink each on which a solver goes wrong.

    No single deletion, merger of two letters, lower weight, lower k or simpler λ keeps a case's
    fault, unless it leads below `min_tokens` or to the text of an earlier case. The cases' texts
    differ in more than the names of their letters.

    Parameters
    ----------
    solver, command, timeout
        As in `validate`.
    count : int
        The most cases to find.
    k : int, optional
        By default, each try draws one from 2 to 6.
    lams : iterable of numbers or str
        The values of λ to draw from.
    tries : int
        The texts to draw, over the letters a to d. One that has no cover is skipped, and it is
        an `InfeasibleError` if none has one.
    min_tokens, max_tokens : int
        The shortest and the longest text. The longest is by default 40, or twice the shortest.
    max_weight : int
        Each document's weight is drawn from 1 to this.
    seed : int
        The same seed gives the same texts.
    progress : callable, optional
        Receives a line of text at each step.
    costs, **rules
        As in `Problem`.

    Examples
    --------
    >>> from cfl_opt import find_counterexamples
    >>> def letters(problem):
    ...     return problem.corpus.vocabulary
    >>> found = find_counterexamples(letters, 2, min_tokens=4)
    >>> [case.problem.corpus.token_count for case in found]
    [4, 4]
    """
    for name in rules.keys() - set(RULE_NAMES):
        raise TypeError(f"{name!r} is neither an option of the search nor a rule")
    contender, count = Contender.of(solver, command, timeout), to_integer(count, "the count", 1)
    simplest_first = sorted(
        to_fractions(lams, "λ"), key=lambda x: (x.numerator * x.denominator, -x)
    )
    least = to_integer(min_tokens, "the least number of tokens", least=1)
    most = max(40, 2 * least) if max_tokens is None else max_tokens
    most = to_integer(most, "the greatest number of tokens", least)
    heaviest = to_integer(max_weight, "the greatest weight", least=1)
    report = progress or (lambda text: None)
    found: dict[str, Validation] = {}
    no_cover: dict[SmallCase, InfeasibleError] = {}

    @cache
    def judged(case: SmallCase) -> Validation | None:
        try:
            problem = Problem(case.corpus(), case.k, case.lam, costs=costs, **rules)
            return judged_exactly(problem, contender)
        except InfeasibleError as error:
            no_cover[case] = error
            return None

    def fault(case: SmallCase) -> str | None:
        if case.tokens < least or case.pattern in found or not (validation := judged(case)):
            return None
        if validation.false_claims:
            return f"false {min(validation.false_claims)}"
        return None if validation.excess_low == 0 else str(validation.solver_status)

    rng = random.Random(to_integer(seed, "the seed", least=0))
    for attempt in range(to_integer(tries, "the number of tries", least=1)):
        report(f"try {attempt + 1} of {tries}")
        texts = draw_texts(rng, min(most, max(3, least) + most * attempt // tries))
        setting = rng.randint(2, 6) if k is None else k, rng.choice(simplest_first)
        weights = [rng.randint(1, heaviest) if heaviest > 1 else 1 for _ in range(MOST_DOCUMENTS)]
        if kind := fault(case := SmallCase(texts, *setting, tuple(weights))):
            # Only this kind of fault counts, or shrinking would drift to a crash on trivial input.
            while smaller := next(
                (c for c in simpler(case, simplest_first, k is not None) if fault(c) == kind), None
            ):
                case = smaller
                report(f"shrunk to {case.tokens} tokens")
            validation = judged(case)
            assert validation is not None
            found[case.pattern] = validation
            if len(found) == count:
                break
    if len(no_cover) == judged.cache_info().currsize:
        raise InfeasibleError(f"none of the texts over {LETTERS} has a cover: {no_cover[case]}")
    return list(found.values())


def judged_exactly(problem: Problem, contender: Contender) -> Validation:
    """For a small problem, whose optimum needs neither the cache nor a proof."""
    for rule in problem.rules.names:  # a method's refusal is no fault that some text brings out
        if isinstance(method := contender.solver, str) and rule not in METHODS[method].keeps:
            raise InputError(f"{method} cannot keep the rule {rule}: try another method")
    reference = solve_reference(problem, threads=1, prove=False)
    return beside(reference, Judge(problem).run(contender))


class SmallCase(NamedTuple):
    texts: tuple[str, ...]
    k: int
    lam: Fraction
    weights: tuple[int, ...]  # the first of them go with the texts

    @property
    def tokens(self) -> int:
        return sum(map(len, self.texts))

    @property
    def pattern(self) -> str:
        """The same for texts that differ only in the names of their letters."""
        return _respelt("|".join(self.texts))

    def corpus(self) -> Corpus:
        return Corpus.from_texts(self.texts, "char", weights=self.weights[: len(self.texts)])


def draw_texts(rng: random.Random, length: int) -> tuple[str, ...]:
    seed, documents = rng.randrange(10**6), rng.choice((1, 1, 1, 2, MOST_DOCUMENTS))
    if rng.random() < 0.2:
        word = rng.choice((generators.fibonacci, generators.thue_morse))
        corpus = word(length, seed=seed, documents=documents)
    else:
        letters = LETTERS[: rng.randint(2, len(LETTERS))]
        corpus = generators.random_text(length, letters, seed=seed, documents=documents)
    return tuple("".join(map(str, document)) for document in corpus.documents if document)


def simpler(case: SmallCase, lams: Sequence[Fraction], is_k_fixed: bool) -> Iterator[SmallCase]:
    """Each has less text, a plainer spelling, a lower weight or k, or an earlier one of `lams`."""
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
    for text in (*rewritten, _respelt(whole)):
        texts = tuple(filter(None, text.split("|")))
        if texts and texts != case.texts:
            yield case._replace(texts=texts)
    for place, weight in enumerate(case.weights[: len(case.texts)]):
        for lower in sorted({1, weight // 2, weight - 1} - {0, weight}):
            yield case._replace(weights=(*case.weights[:place], lower, *case.weights[place + 1 :]))
    if not is_k_fixed:
        yield from (case._replace(k=k) for k in range(1, case.k))
    yield from (case._replace(lam=lam) for lam in lams[: lams.index(case.lam)])


def _respelt(text: str) -> str:
    letters = dict.fromkeys(text.replace("|", ""))
    return text.translate(str.maketrans(dict(zip(letters, LETTERS, strict=False))))

"""Try every dictionary. Plain Python and exact fractions, so that tests can rely on it."""

from collections import Counter
from fractions import Fraction
from itertools import chain, combinations, pairwise

import numpy as np

from ..cover import Spans
from ..errors import InputError
from ..tokenizer import String
from .run import Run

MAX_ENUMERATED_POINTERS = 2_000
MAX_REPEATED_STRINGS = 22


def search(run: Run, most_strings: int = MAX_REPEATED_STRINGS) -> None:
    """Only strings that occur twice are a choice: any other is paid for with its one pointer."""
    problem, corpus = run.problem, run.problem.corpus
    if corpus.token_count * problem.longest > MAX_ENUMERATED_POINTERS:
        raise InputError(f"brute is limited to tokens × k ≤ {MAX_ENUMERATED_POINTERS:,}: use exact")
    pointers = [
        (start, corpus.string_at(start, length))
        for low, high in pairwise(corpus.offsets.tolist())
        for start in range(low, high)
        for length in range(1, min(problem.k, high - start) + 1)
    ]
    occurrences = Counter(string for _, string in pointers)
    repeated = [string for string, count in occurrences.items() if count > 1]
    if len(repeated) > most_strings:
        raise InputError(
            f"brute is limited to {most_strings} repeated strings, "
            f"and this input has {len(repeated)}: use exact"
        )

    # Counting in steps of the grid is exact, and many times faster than adding fractions.
    string_cost = {s: problem.costs.string_cost(s) // problem.grid for s in occurrences}
    offers = []
    for start, string in pointers:
        cost = problem.lam * problem.costs.pointer_cost(start, len(string)) // problem.grid
        offers.append(
            (start, string, cost + (string_cost[string] if occurrences[string] == 1 else 0))
        )

    least: int | None = None
    sizes = range(len(repeated) + 1)
    for chosen in chain.from_iterable(combinations(repeated, size) for size in sizes):
        run.checkpoint()
        paid = sum(string_cost[string] for string in chosen)
        if least is not None and paid >= least:
            continue
        excluded = set(repeated).difference(chosen)
        usable = [offer for offer in offers if offer[1] not in excluded]
        cover = _cheapest_cover(usable, corpus.token_count)
        if cover is not None and (least is None or paid + cover[0] < least):
            least = paid + cover[0]
            run.propose(Spans(*np.array(cover[1]).T))
    assert least is not None
    run.raise_bound(Fraction(least) * problem.grid)


def _cheapest_cover(
    offers: list[tuple[int, String, int]], tokens: int
) -> tuple[int, list[tuple[int, int]]] | None:
    """The cost and (start, length) pairs of the cheapest cover by offers sorted by start."""
    best: dict[int, tuple[int, list[tuple[int, int]]]] = {0: (0, [])}
    for start, string, cost in offers:
        if start not in best:
            return None
        total = best[start][0] + cost
        for end in range(start + 1, start + len(string) + 1):
            if end not in best or total < best[end][0]:
                best[end] = total, [*best[start][1], (start, len(string))]
    return best.get(tokens)

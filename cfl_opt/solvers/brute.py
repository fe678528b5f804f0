"""Try every dictionary. Plain Python and exact fractions, so that tests can rely on it."""

from collections import Counter
from fractions import Fraction
from itertools import chain, combinations, pairwise
from typing import NamedTuple

import numpy as np

from ..core.cover import first_cover
from ..core.rules import budget_too_small
from ..core.spans import Spans
from ..core.tokenizer import String
from ..errors import InputError
from .run import Run

MAX_ENUMERATED_POINTERS = 2_000
MAX_REPEATED_STRINGS = 22

Offer = tuple[int, String, int, int]  # start, string, cost, and the places of the budget it takes


class Path(NamedTuple):
    """Pointers that cover a first part of the text: the last one, and the path before it."""

    cost: int
    start: int = 0
    length: int = 0
    before: "Path | None" = None

    def spans(self) -> Spans:
        pairs, path = [], self
        while path.before is not None:
            pairs.append((path.start, path.length))
            path = path.before
        return Spans(*np.array(pairs).T)


def search(run: Run, most_strings: int = MAX_REPEATED_STRINGS) -> None:
    """Only strings that occur twice are a choice: any other is paid for with its one pointer."""
    problem, corpus, rules = run.problem, run.problem.corpus, run.problem.rules
    if corpus.token_count * problem.longest > MAX_ENUMERATED_POINTERS:
        raise InputError(f"brute is limited to tokens × k ≤ {MAX_ENUMERATED_POINTERS:,}: use exact")
    first_cover(problem)  # names a token that no allowed string covers
    pointers = [
        (start, string)
        for low, high in pairwise(corpus.offsets.tolist())
        for start in range(low, high)
        for length in range(min(problem.k, high - start) + 1)  # 0 is the escape
        if rules.permits(string := corpus.string_at(start, length))
    ]
    optional = Counter(s for _, s in pointers if rules.counts(s) and s not in rules.require)
    repeated = [string for string, count in optional.items() if count > 1]
    if len(repeated) > most_strings:
        raise InputError(
            f"brute is limited to {most_strings} repeated strings, "
            f"and this input has {len(repeated)}: use exact"
        )

    # Counting in steps of the grid is exact, and many times faster than adding fractions.
    costs, places = problem.effective_costs, rules.open_places
    string_cost = {string: costs.string_cost(string) // problem.grid for string in optional}
    offers: list[Offer] = []
    for start, string in pointers:
        cost = problem.lam * costs.pointer_cost(start, len(string)) // problem.grid
        if optional[string] == 1:
            offers.append((start, string, cost + string_cost[string], int(places is not None)))
        else:
            offers.append((start, string, cost, 0))

    least: int | None = None
    sizes = range(len(repeated) + 1)[: None if places is None else places + 1]
    for chosen in chain.from_iterable(combinations(repeated, size) for size in sizes):
        run.checkpoint()
        paid = sum(string_cost[string] for string in chosen)
        if least is not None and paid >= least:
            continue
        excluded = set(repeated).difference(chosen)
        usable = [offer for offer in offers if offer[1] not in excluded]
        left = 0 if places is None else places - len(chosen)
        cover = _cheapest_cover(run, usable, left)
        if cover is not None and (least is None or paid + cover.cost < least):
            least = paid + cover.cost
            run.propose(cover.spans())
    if least is None:
        raise budget_too_small(rules)
    run.raise_bound(Fraction(least) * problem.grid + costs.dictionary_cost(problem.require))


def _cheapest_cover(run: Run, offers: list[Offer], places: int) -> Path | None:
    """By offers sorted by start, which may take so many places of the budget in all."""
    tokens, overlap = run.problem.corpus.token_count, run.problem.overlap
    best: list[dict[int, Path]] = [{} for _ in range(tokens + 1)]  # by end, and places taken
    best[0][0] = Path(0)
    for start, string, cost, takes in offers:
        if len(best[start]) > 1:  # only a budget makes this loop long
            run.checkpoint()
        for taken, path in best[start].items():
            if (taken := taken + takes) > places:
                continue
            last = start + max(len(string), 1)
            for end in range(start + 1 if overlap else last, last + 1):
                if taken not in best[end] or path.cost + cost < best[end][taken].cost:
                    best[end][taken] = Path(path.cost + cost, start, len(string), path)
    return min(best[tokens].values(), key=lambda path: path.cost, default=None)

"""A set of pointers that covers a corpus. Every solver's answer is checked and scored here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import filterfalse, pairwise
from typing import Any

import numpy as np

from .._support.arrays import Ints, ranges
from .._support.moved import PickledByFields
from ..errors import InputError
from .corpus import Corpus
from .costs import TableCosts
from .parsing import cheapest_roughly, permitted_pointers, permitted_prefixes
from .problem import Problem, required_spans
from .repeats import number_strings
from .spans import (
    Spans,
    all_escaped,
    named_token,
    no_cover,
    require_cover,
    sort_keys,
    spans_of,
    tiling,
)
from .spelling import quoted
from .tokenizer import String, Token

TRIES = 3  # for a first cover within the budget; more gain little


@dataclass(frozen=True, eq=False)
class Cover(PickledByFields):
    """Pointer i starts at `positions[i]` and stands for `dictionary[strings[i]]`.

    The tokens at the positions `escapes` are written out. `entries` has one occurrence of each
    string of the dictionary, so that millions of strings take no tuples until they are asked for.
    """

    corpus: Corpus
    entries: Spans
    positions: Ints
    lengths: Ints
    strings: Ints
    escapes: Ints

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle may have only the `dictionary`, with no `entries` and no `escapes`."""
        vars(self).update(state)
        if "entries" not in state:
            entries = spans_of(self.corpus, self.dictionary)
            vars(self).update(entries=entries, escapes=self.positions[:0])

    @property
    def size(self) -> int:
        """The number of strings in the dictionary."""
        return len(self.entries.positions)

    def string(self, index: int) -> String:
        """`dictionary[index]`, without the rest of it."""
        return self.corpus.string_at(self.entries.positions[index], self.entries.lengths[index])

    @cached_property
    def dictionary(self) -> tuple[String, ...]:
        """The strings, sorted."""
        tokens = tuple(self._tokens_at(ranges(*self.entries)))
        bounds = np.append(0, np.cumsum(self.entries.lengths))
        return tuple(tokens[low:high] for low, high in pairwise(bounds.tolist()))

    @property
    def spans(self) -> Spans:
        """The pointers and the escapes together, in the order of the text."""
        if not len(self.escapes):
            return Spans(self.positions, self.lengths)
        at = np.searchsorted(self.positions, self.escapes)
        return Spans(np.insert(self.positions, at, self.escapes), np.insert(self.lengths, at, 0))

    @cached_property
    def pointers(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """For each document, its (start, index into the dictionary) pairs."""
        return self._by_document(self.positions, self.strings.tolist())

    @cached_property
    def escaped(self) -> tuple[tuple[tuple[int, Token], ...], ...]:
        """For each document, its (start, token) pairs that are written out."""
        return self._by_document(self.escapes, self._tokens_at(self.escapes))

    @property
    def uses(self) -> Ints:
        """The number of pointers to each string of the dictionary, each as often as its weight."""
        corpus = self.corpus
        weights = corpus.weights[corpus.document_of(self.positions)] if corpus.is_weighted else None
        return np.bincount(self.strings, weights, self.size).astype(np.int64)

    def most_used_first(self, count: int | None = None) -> list[int]:
        """Indices into the dictionary, in falling order of their uses: all, or so many."""
        return list(np.argsort(-self.uses, kind="stable")[:count].tolist())

    def cost_line(self, problem: Problem) -> tuple[Fraction, Fraction]:
        """The dictionary's cost, and that of the pointers and escapes, which λ multiplies."""
        costs = problem.effective_costs
        pointer_cost = costs.total_pointer_cost(self.positions, self.lengths)
        escape_cost = costs.total_escape_cost(self.escapes)
        return costs.total_string_cost(*self.entries), pointer_cost + escape_cost

    def cost(self, problem: Problem) -> Fraction:
        dictionary_cost, pointer_cost = self.cost_line(problem)
        return dictionary_cost + problem.lam * pointer_cost

    def _tokens_at(self, positions: Ints) -> list[Token]:
        vocabulary = np.array(self.corpus.vocabulary, dtype=object)
        return list(vocabulary[self.corpus.codes[positions]].tolist())

    def _by_document(
        self, positions: Ints, values: list[Any]
    ) -> tuple[tuple[tuple[int, Any], ...], ...]:
        offsets = self.corpus.offsets
        starts = positions - offsets[self.corpus.document_of(positions)]
        pairs = tuple(zip(starts.tolist(), values, strict=True))
        bounds = np.searchsorted(positions, offsets).tolist()
        return tuple(pairs[low:high] for low, high in pairwise(bounds))


def feasible_cover(problem: Problem, spans: Spans) -> Cover:
    """The one definition of feasibility. An `InputError` names the first rule that is broken."""
    corpus, rules = problem.corpus, problem.rules
    positions, lengths = require_cover(corpus, *spans)
    if len(escapes := positions[lengths == 0]):
        positions, lengths = positions[lengths > 0], lengths[lengths > 0]
    listed = Spans(positions, lengths)
    if problem.require:  # they are in the dictionary even with no pointer
        listed = Spans(*map(np.append, listed, required_spans(problem)))
    entries, strings = number_strings(corpus, listed)
    cover = Cover(corpus, entries, positions, lengths, strings[: len(positions)], escapes)

    if cover.lengths.max(initial=0) > problem.k:
        raise InputError(f"a pointer is longer than k = {problem.k}")
    if rules.escape is None and len(cover.escapes):
        token = named_token(corpus, cover.escapes[0])
        raise InputError(f"the problem has no escapes, but {token} is written out")
    if not rules.overlap:
        spans = cover.spans
        starts = spans.positions[1:]
        for position in starts[starts < spans.ends[:-1]][:1]:
            token = named_token(corpus, position)
            raise InputError(f"overlaps are not allowed, but two pointers lie on {token}")
    if rules.bars_strings:
        is_barred = np.full(cover.size, False)
        for length, is_permitted in permitted_prefixes(problem, cover.entries):
            is_barred |= (cover.entries.lengths == length) & ~is_permitted
        require_permitted(problem, map(cover.string, np.flatnonzero(is_barred).tolist()))
    size, budget = np.count_nonzero(cover.entries.lengths > rules.free_tokens), rules.max_strings
    if budget is not None and size > budget:
        raise InputError(f"the dictionary has {size:,} strings, over the budget of {budget:,}")
    return cover


def require_permitted(problem: Problem, strings: Iterable[String]) -> None:
    for string in filterfalse(problem.rules.permits, strings):
        objection = problem.rules.objection(string)
        raise InputError(f"the string {quoted(problem.corpus, string)} {objection}")


def first_cover(problem: Problem) -> Cover | None:
    """A quick cover that keeps the rules; None if those tried are all over the budget.

    Where there is none even without a budget, an `InfeasibleError` names a token at fault.
    """
    _ = problem.rules.open_places  # refuses more required strings than the budget holds
    for spans in _plain_covers(problem):
        with suppress(InputError):
            return feasible_cover(problem, spans)
    return None


def _plain_covers(problem: Problem) -> Iterator[Spans]:
    corpus = problem.corpus
    if isinstance(problem.costs, TableCosts):  # which may make some strings prohibitive
        usable = permitted_pointers(problem, problem.longest)
        c, d = problem.effective_costs.in_floats(*usable)
        path = cheapest_roughly(problem, usable, c + float(problem.lam) * d)
        if isinstance(path, Spans):
            yield path
    yield tiling(corpus, problem.longest)
    yield tiling(corpus, 1)
    if problem.escape is not None:
        yield all_escaped(corpus)
    elif problem.rules.bars_strings:
        yield from _by_common_strings(problem, _short_pointers(problem))


def _by_common_strings(problem: Problem, usable: Spans) -> Iterator[Spans]:
    """Covers by few strings: each pointer pays a share of its string's place in the budget.

    The first try expects every occurrence to be used. Each later one moves that guess towards
    the uses of the try before.
    """
    strings, keys = number_strings(problem.corpus, usable)[1], sort_keys(usable)
    expected, is_counted = np.bincount(strings).astype(float), usable.lengths > problem.free_tokens
    for _ in range(TRIES):
        path = cheapest_roughly(problem, usable, is_counted / expected[strings])
        if isinstance(path, int):
            raise no_cover(problem.corpus, usable, path)
        yield path
        used = strings[np.searchsorted(keys, sort_keys(path))]
        expected = (expected + np.bincount(used, minlength=len(expected))) / 2


def _short_pointers(problem: Problem) -> Spans:
    """The permitted pointers up to a length that is enough for a cover, for a quick search."""
    longest = 2
    while longest < problem.longest:
        usable = permitted_pointers(problem, longest)
        if not isinstance(cheapest_roughly(problem, usable, np.ones(len(usable.lengths))), int):
            return usable
        longest *= 2
    return permitted_pointers(problem, problem.longest)

"""A set of pointers that covers a corpus. Every solver's answer is checked and scored here."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ._support.arrays import Ints, ranges
from .corpus import Corpus
from .costs import TableCosts
from .errors import InputError
from .problem import Problem
from .tokenizer import String


class Spans(NamedTuple):
    """Pointers as a solver proposes them: where each starts in the corpus, and its length."""

    positions: Ints
    lengths: Ints


@dataclass(frozen=True, eq=False)
class Cover:
    """Pointer i starts at `positions[i]` and stands for `dictionary[strings[i]]`."""

    corpus: Corpus
    dictionary: tuple[String, ...]
    positions: Ints
    lengths: Ints
    strings: Ints

    @classmethod
    def from_spans(cls, corpus: Corpus, spans: Spans) -> Cover:
        """Read the dictionary off the spans, after checking that they cover every token."""
        order = np.lexsort((spans.lengths, spans.positions))
        positions, lengths = (column[order].astype(np.int64) for column in spans)
        require_cover(corpus, positions, lengths)
        examples, strings = _number_strings(corpus, positions, lengths)
        dictionary = _strings_at(corpus, positions[examples], lengths[examples])
        return cls(corpus, dictionary, positions, lengths, strings)

    @cached_property
    def pointers(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """For each document, its (start, index into the dictionary) pairs."""
        offsets = self.corpus.offsets
        starts = self.positions - offsets[self.corpus.document_of(self.positions)]
        return tuple(
            tuple(zip(starts[low:high].tolist(), self.strings[low:high].tolist(), strict=True))
            for low, high in pairwise(np.searchsorted(self.positions, offsets).tolist())
        )

    @property
    def uses(self) -> Ints:
        """The number of pointers to each string of the dictionary."""
        return np.bincount(self.strings, minlength=len(self.dictionary))

    def most_used_first(self) -> list[int]:
        """Indices into the dictionary, in falling order of their uses."""
        return list(np.argsort(-self.uses, kind="stable").tolist())

    def cost_line(self, problem: Problem) -> tuple[Fraction, Fraction]:
        """The dictionary's cost and the pointers' cost. The objective is first + λ · second."""
        return (
            problem.costs.dictionary_cost(self.dictionary),
            problem.costs.total_pointer_cost(self.positions, self.lengths),
        )

    def cost(self, problem: Problem) -> Fraction:
        dictionary_cost, pointer_cost = self.cost_line(problem)
        return dictionary_cost + problem.lam * pointer_cost


def tiling(corpus: Corpus, width: int) -> Spans:
    """Cut every document into pieces of `width` tokens: a cover with the fewest such pointers."""
    pieces = -(-corpus.lengths // width)
    document = np.repeat(np.arange(len(corpus)), pieces)
    rank = np.arange(len(document)) - (np.cumsum(pieces) - pieces)[document]
    positions = corpus.offsets[document] + rank * width
    return Spans(positions, np.minimum(width, corpus.offsets[document + 1] - positions))


def cheapest_exactly(
    corpus: Corpus, pointers: Iterable[tuple[int, int]], cost: Callable[[int, int], Fraction]
) -> Spans:
    """A cheapest cover by sorted (position, length) pairs, for costs that need not fit a kernel."""
    best: dict[int, tuple[Fraction, int, int]] = {0: (Fraction(0), 0, 0)}
    for start, length in pointers:
        offer = best[start][0] + cost(start, length)
        for end in range(start + 1, start + length + 1):
            if end not in best or offer < best[end][0]:
                best[end] = offer, start, length
    spans, end = [], corpus.token_count
    while end > 0:
        _, end, length = best[end]
        spans.append((end, length))
    return Spans(*np.array(spans, dtype=np.int64).reshape(-1, 2).T)


def first_cover(problem: Problem) -> Spans:
    """A quick cover that avoids any string or pointer which custom costs make prohibitive."""
    corpus, costs = problem.corpus, problem.costs
    if not isinstance(costs, TableCosts):
        return tiling(corpus, problem.longest)

    def paid_alone(start: int, length: int) -> Fraction:
        own_cost = costs.string_cost(corpus.string_at(start, length))
        return own_cost + problem.lam * costs.pointer_cost(start, length)

    pointers = ((at, c + 1) for at, row in enumerate(costs.pointers) for c in range(len(row)))
    return cheapest_exactly(corpus, pointers, paid_alone)


def require_cover(corpus: Corpus, positions: Ints, lengths: Ints) -> None:
    """Refuse pointers, sorted by position, that leave a document or miss a token."""
    ends = positions + lengths
    if np.any((positions < 0) | (lengths < 1) | (ends > corpus.token_count)):
        raise InputError("a pointer lies outside the corpus")
    if np.any(ends > corpus.offsets[corpus.document_of(positions) + 1]):
        raise InputError("a pointer crosses from one document into the next")
    reached = np.maximum.accumulate(np.append(0, ends))
    holes = reached[reached < np.append(positions, corpus.token_count)]
    if len(holes):
        document = int(corpus.document_of(holes[:1])[0])
        start = holes[0] - corpus.offsets[document]
        (token,) = corpus.string_at(holes[0], 1)
        raise InputError(f"nothing covers {token!r}, token {start} of document {document}")


def _number_strings(corpus: Corpus, positions: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """One pointer to each distinct string, in sorted order, and each pointer's string."""
    radix = len(corpus.vocabulary) + 1
    keys, ceiling = np.zeros(len(positions), dtype=np.int64), 1
    for offset in range(int(lengths.max(initial=0))):
        if ceiling * radix >= 2**63:
            keys, ceiling = np.unique(keys, return_inverse=True)[1], len(positions)
        tokens = corpus.codes.take(positions + offset, mode="clip") + 1
        keys = keys * radix + np.where(offset < lengths, tokens, 0)
        ceiling *= radix
    distinct, strings = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), dtype=np.int64)
    examples[strings] = np.arange(len(strings))
    return examples, strings


def _strings_at(corpus: Corpus, positions: Ints, lengths: Ints) -> tuple[String, ...]:
    """`Corpus.string_at` for many spans at once."""
    bounds = np.append(0, np.cumsum(lengths))
    places = ranges(positions, lengths)
    tokens = tuple(np.array(corpus.vocabulary, dtype=object)[corpus.codes[places]].tolist())
    return tuple(tokens[low:high] for low, high in pairwise(bounds.tolist()))

"""Sort the documents, so that their order cannot matter, and merge the equal ones."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import psutil

from .._support.arrays import Floats, Ints, ranges
from .._support.trie import tokens_to_end
from ..core.corpus import Corpus
from ..core.costs import TableCosts
from ..core.problem import Problem
from ..core.spans import Spans
from ..errors import InputError

BYTES_PER_POINTER, BYTES_PER_TOKEN = 16, 60  # about the least that a search needs


@dataclass(frozen=True, eq=False)
class Arrangement:
    """The solver's text: its document i is the corpus's `kept[i]`, and begins at `offsets[i]`."""

    corpus: Corpus
    kept: Ints
    stands_for: Ints  # for each document of the corpus, the solver's
    offsets: Ints
    copies: Ints  # how many equal documents of one weight each stands for

    @classmethod
    def of(cls, problem: Problem, merge: bool) -> Arrangement:
        """Given a dictionary, the cheapest cover of one copy is the cheapest of each."""
        corpus, weights = problem.corpus, problem.corpus.weights
        packed = corpus.codes.astype(">i4").tobytes()
        keys: list[Any] = [
            packed[low:high] for low, high in pairwise((4 * corpus.offsets).tolist())
        ]
        if isinstance(costs := problem.costs, TableCosts):  # which can tell equal documents apart
            rows = (costs.pointers[low:high] for low, high in pairwise(corpus.offsets.tolist()))
            keys = list(zip(keys, rows, strict=True))
        by_key = sorted(weights.argsort(kind="stable").tolist(), key=keys.__getitem__)
        order, is_kept = np.array(by_key, dtype=np.int64), np.ones(len(keys), dtype=np.bool_)
        if merge:
            is_kept[1:] = [keys[one] != keys[other] for one, other in pairwise(by_key)]
            is_kept[1:] |= weights[order[1:]] != weights[order[:-1]]
        kept, stands_for = order[is_kept], np.empty_like(order)
        stands_for[order] = np.cumsum(is_kept) - 1
        offsets = np.append(0, np.cumsum(corpus.lengths[kept]))
        text = cls(corpus, kept, stands_for, offsets, np.bincount(stands_for))
        _require_memory(problem, text)
        return text

    @cached_property
    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def weights(self) -> Ints:
        return self.corpus.weights[self.kept] * self.copies

    @cached_property
    def merged(self) -> Ints:
        """(start, end, copies) of each document that stands for several."""
        documents = np.array((self.offsets[:-1], self.offsets[1:], self.copies))
        return np.ascontiguousarray(documents.T[self.copies > 1])

    def pointers(self, k: int) -> int:
        """How many there are, before any rule."""
        longest = np.minimum(self.lengths, k)
        return int(self.lengths @ longest - longest @ (longest - 1) // 2)

    def reach(self, problem: Problem) -> Ints:
        """The longest pointer at each position. A required string may be rarer than `min_count`."""
        reach: Ints = np.minimum(tokens_to_end(self.lengths), problem.longest)
        if (repeats := problem.rules.repeats) is not None:
            required = max(map(len, problem.require), default=1)
            reach = np.minimum(reach, repeats.reach[self.source()].clip(min=required))
        return reach

    def codes(self) -> Ints:
        return self.corpus.codes[self.source()]

    def position_weights(self) -> Floats:
        return np.repeat(self.weights.astype(np.float32), self.lengths)

    def source(self, positions: Ints | None = None) -> Ints:
        """For some of the solver's positions, or all, one of the corpus's that each stands for."""
        if positions is None:
            return ranges(self.corpus.offsets[self.kept], self.lengths)
        documents = np.searchsorted(self.offsets, positions, side="right") - 1
        return positions + self.corpus.offsets[self.kept[documents]] - self.offsets[documents]

    def target(self, positions: Ints) -> Ints:
        """The solver's position for each of these in the corpus."""
        documents = self.corpus.document_of(positions)
        return positions + self.offsets[self.stands_for[documents]] - self.corpus.offsets[documents]

    def spread(self, spans: Spans) -> Spans:
        """Pointers sorted by position, as the corpus's own."""
        if len(self.stands_for) == 1:
            return spans
        first = np.searchsorted(spans.positions, self.offsets)
        counts = np.diff(first)[self.stands_for]
        entries = ranges(first[self.stands_for], counts)
        shifts = np.repeat(self.corpus.offsets[:-1] - self.offsets[self.stands_for], counts)
        return Spans((spans.positions[entries] + shifts).astype(np.int32), spans.lengths[entries])

    def share_out(self, prices: Ints) -> Ints:
        """A price for each position of the corpus: copies pay equal shares."""
        sources, copies = self._sharing
        return prices[sources] if copies is None else prices[sources] // copies

    @cached_property
    def _sharing(self) -> tuple[Ints, Ints | None]:
        lengths = self.corpus.lengths
        copies = np.repeat(self.copies[self.stands_for], lengths) if len(self.merged) else None
        return ranges(self.offsets[self.stands_for], lengths), copies


def _require_memory(problem: Problem, text: Arrangement) -> None:
    tokens, pointers = int(text.offsets[-1]), text.pointers(problem.longest)
    if problem.min_count > 1:
        pointers = int(text.reach(problem).sum(dtype=np.int64))
    needed = BYTES_PER_TOKEN * tokens + BYTES_PER_POINTER * pointers
    if needed > 1e8 and needed > (available := psutil.virtual_memory().available):
        raise InputError(
            f"{tokens:,} tokens at k = {problem.k} need about {needed / 1e9:.1f} GB of "
            f"memory, and {available / 1e9:.1f} GB is free: lower k or use less text"
        )

"""The program as matrices: every pointer, every string, X, c, d and the rules."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._support.arrays import Bools, Floats, Ints, ranges
from ..core.corpus import Corpus
from ..core.costs import AffineCosts
from ..core.cover import first_cover
from ..core.problem import Problem
from ..core.spans import Spans
from ..core.tokenizer import String
from ..errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_MODEL_POINTERS = 500_000
MAX_ENTRIES = 5_000_000

Convert = Callable[[Fraction], Any]


class Size(NamedTuple):
    """How large a problem's `Program` would be, found without building it."""

    pointers: int
    entries: int  # the ones in X

    @classmethod
    def of(cls, problem: Problem) -> Size:
        n = problem.corpus.lengths.astype(np.int64)
        k = np.minimum(n, problem.longest)
        pointers = k * (n + 1) - k * (k + 1) // 2
        entries = k * (k + 1) * (3 * n + 2 - 2 * k) // 6
        escapes = 0 if problem.escape is None else problem.corpus.token_count
        return cls(int(pointers.sum()) + escapes, int(entries.sum()) + escapes)

    @property
    def fits(self) -> bool:
        return self.pointers <= MAX_MODEL_POINTERS and self.entries <= MAX_ENTRIES


def require_textbook_size(problem: Problem, advice: str) -> None:
    if not (size := Size.of(problem)).fits:
        raise InputError(
            f"the textbook model is limited to {MAX_MODEL_POINTERS:,} pointers and "
            f"{MAX_ENTRIES:,} ones in X, and this one has {size.pointers:,} and "
            f"{size.entries:,}: {advice}"
        )


class Level(NamedTuple):
    """The strings of one length, numbered in sorted order, and their pointers.

    The escapes are the pointers of the empty string, whose length is 0.
    """

    length: int
    start: Ints  # of each pointer
    string: Ints  # of each pointer
    example: Ints  # for each string, its first pointer


def levels(problem: Problem) -> Iterator[Level]:
    """Each length's strings are the last one's, extended by a token."""
    corpus = problem.corpus
    start = np.arange(corpus.token_count)
    end = np.repeat(corpus.offsets[1:], corpus.lengths)
    string = np.zeros(corpus.token_count, dtype=np.int64)
    if problem.escape is not None:
        yield Level(0, start, string, start[:1])
    for length in range(1, problem.longest + 1):
        fits = start + length <= end
        start, end = start[fits], end[fits]
        keys = string[fits] * len(corpus.vocabulary) + corpus.codes[start + length - 1]
        distinct, string = np.unique(keys, return_inverse=True)
        example = np.full(len(distinct), len(keys))  # `return_index` would need a slower sort
        np.minimum.at(example, string, np.arange(len(keys)))
        yield Level(length, start, string, example)


@dataclass(frozen=True, eq=False)
class Program:
    """Pointer p covers `length[p]` tokens from `start[p]`, and is an occurrence of `string[p]`.

    An escape has length 0 but covers one token. Its string is the empty one, which is free.
    """

    tokens: int
    longest: int
    overlap: bool
    max_strings: int | None
    has_escapes: bool
    start: Ints
    length: Ints
    string: Ints
    example: Ints  # for each string, its first pointer
    c: NDArray[Any]
    d: NDArray[Any]  # with λ and the weights in it
    required: Bools  # for each string
    permitted: Bools
    counted: Bools  # towards `max_strings`

    @classmethod
    def of(cls, problem: Problem, convert: Convert = float, dtype: type = float) -> Program:
        """`convert` turns each exact cost into a number of this `dtype`."""
        corpus, rules, has_escapes = problem.corpus, problem.rules, problem.escape is not None
        start, length, string, example = _numbered(problem)
        examples = Spans(start[example], length[example])
        c, d = _costs(problem, examples, Spans(start, length), convert, dtype)
        required, permitted = np.full(len(c), False), np.full(len(c), True)
        if rules.require or rules.bars_strings:
            strings = strings_at(corpus, examples)
            required = np.fromiter(map(rules.require.__contains__, strings), bool)
            permitted = np.fromiter(map(rules.permits, strings), bool)
        counted = examples.lengths > rules.free_tokens
        shape = corpus.token_count, problem.longest, rules.overlap, rules.max_strings, has_escapes
        return cls(*shape, start, length, string, example, c, d, required, permitted, counted)

    @property
    def width(self) -> Ints:
        """The number of tokens that each pointer covers."""
        return np.maximum(self.length, 1)

    @property
    def X(self) -> csr_array[np.int64]:
        """X[j, p] is 1 where pointer p covers position j."""
        from scipy.sparse import csc_array

        rows, bounds = ranges(self.start, self.width), np.cumsum(self.width, dtype=np.int64)
        entries = np.ones(len(rows), np.int64), rows, np.append(0, bounds)
        return csc_array(entries, shape=(self.tokens, len(self.start))).tocsr()

    def least_z(self, w: Floats) -> Floats:
        """What each string needs for its pointers, or because it is required."""
        z = self.required.astype(float)
        np.maximum.at(z, self.string, w)
        return z

    def strings(self, corpus: Corpus) -> list[String]:
        """The tokens of each string."""
        return strings_at(corpus, Spans(self.start[self.example], self.length[self.example]))

    def places(self, corpus: Corpus) -> list[tuple[int, int, int]]:
        """The document of each pointer, its start in that document, and its length."""
        documents = corpus.document_of(self.start)
        columns = documents, self.start - corpus.offsets[documents], self.length
        return list(zip(*(column.tolist() for column in columns), strict=True))


def strings_at(corpus: Corpus, spans: Spans) -> list[String]:
    """`corpus.string_at` for very many spans."""
    tokens = tuple(np.array(corpus.vocabulary, dtype=object)[corpus.codes])
    return [tokens[j : j + length] for j, length in zip(*spans, strict=True)]


def _numbered(problem: Problem) -> Iterator[Ints]:
    """The fields of all the levels, joined, with their strings and pointers numbered throughout."""
    parts, strings, pointers = [], 0, 0
    for length, start, string, example in levels(problem):
        parts.append((start, np.full_like(start, length), strings + string, pointers + example))
        strings, pointers = strings + len(example), pointers + len(start)
    return map(np.concatenate, zip(*parts, strict=True))


def _costs(
    problem: Problem, strings: Spans, pointers: Spans, convert: Convert, dtype: type
) -> tuple[NDArray[Any], NDArray[Any]]:
    """c and d. Fractions are slow, so under affine costs one of each kind stands for the rest."""
    costs, lam = problem.effective_costs, problem.lam
    if convert is float:
        return costs.in_floats(*strings)[0], float(lam) * costs.in_floats(*pointers)[1]

    def each(cost: Callable[[int, int], Fraction], spans: Spans, kinds: Ints) -> NDArray[Any]:
        kinds = kinds if isinstance(problem.costs, AffineCosts) else np.arange(len(kinds))
        _, first, kind = np.unique(kinds, return_index=True, return_inverse=True)
        exact = map(cost, spans.positions[first].tolist(), spans.lengths[first].tolist())
        return np.array([*map(convert, exact)], dtype)[kind]

    weights = costs.position_weights[pointers.positions]
    by_weight = np.where(pointers.lengths > 0, weights, -weights)  # escapes are kinds of their own
    c = each(lambda *at: costs.string_cost(problem.corpus.string_at(*at)), strings, strings.lengths)
    return c, each(lambda *at: lam * costs.pointer_cost(*at), pointers, by_weight)


def checked_program(problem: Problem, advice: str) -> Program:
    """The program for a user's model, unless it is empty, too large or plainly infeasible."""
    if not problem.corpus.token_count:
        raise InputError("an empty corpus has no model")
    require_textbook_size(problem, advice)
    first_cover(problem)
    return Program.of(problem)

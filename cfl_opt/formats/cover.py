"""Covers as files have them: a result's `dictionary`, `pointers` and `escapes`, or bare spans."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import chain, compress, count, pairwise
from typing import Any

import numpy as np

from .._support import long_lists
from .._support.arrays import Ints, ranges
from .._support.long_lists import LongList, blocks, rows
from ..core.corpus import Corpus, Numbered
from ..core.cover import Cover
from ..core.problem import Problem
from ..core.rational_cover import RationalCover, require_relaxed_rules
from ..core.spans import Spans, first_hole, in_order, require_cover
from ..core.tokenizer import Token
from ..errors import InputError

MAX_TOKENS = 2**31 - 1
LAID_AT_ONCE = 2**15  # pointers


def cover_fields(cover: Cover, with_escapes: bool) -> dict[str, LongList]:
    corpus = cover.corpus
    vocabulary = np.array(corpus.vocabulary, dtype=object)

    def strings(low: int, high: int) -> list[list[Token]]:
        positions, lengths = (column[low:high] for column in cover.entries)
        tokens = vocabulary[corpus.codes[ranges(positions, lengths)]].tolist()
        return [tokens[start:end] for start, end in pairwise([0, *np.cumsum(lengths).tolist()])]

    fields = {
        "dictionary": LongList.over(0, cover.size, strings),
        "pointers": _by_document(corpus, cover.positions, cover.strings),
    }
    if with_escapes:
        tokens = vocabulary[corpus.codes[cover.escapes]]
        fields["escapes"] = _by_document(corpus, cover.escapes, tokens)
    return fields


def _by_document(corpus: Corpus, positions: Ints, values: Ints) -> LongList:
    """For each document, its [start, value] pairs."""
    first = np.searchsorted(positions, corpus.offsets.astype(positions.dtype))

    def pairs(low: int, high: int) -> list[Any]:
        starts = positions[low:high] - corpus.offsets[corpus.document_of(positions[low:high])]
        return list(zip(starts.tolist(), values[low:high].tolist(), strict=True))

    def documents(low: int, high: int) -> list[Any]:
        if high == low + 1:
            return [LongList.over(first[low], first[high], pairs)]
        own = pairs(first[low], first[high])
        return [own[i:j] for i, j in pairwise((first[low : high + 1] - first[low]).tolist())]

    # A document that reaches into the next block of pairs stands alone, and is cut up in turn.
    alone = corpus.document_of(positions[:: long_lists.BLOCK_ITEMS])
    return LongList(
        np.unique(np.concatenate(([0, len(corpus)], alone, alone + 1))).tolist(), documents
    )


class SavedStrings:
    """A file's dictionary. String i has `lengths[i]` of the `codes`, which index `vocabulary`."""

    def __init__(self, value: object) -> None:
        number = _numbering()
        codes, lengths = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
        for strings in blocks(value, list[list[Token]]):
            codes.append(np.fromiter(map(number.__getitem__, chain(*strings)), np.int32))
            lengths.append(np.fromiter(map(len, strings), np.int32))
        self.vocabulary = tuple(number)
        self.codes, self.lengths = np.concatenate(codes), np.concatenate(lengths)

    @property
    def spans(self) -> Spans:
        """Where each string lies among the codes."""
        return Spans(np.cumsum(self.lengths) - self.lengths, self.lengths)


class SavedPointers:
    """A file's [start, string] pairs, of which document i has `counts[i]`."""

    def __init__(self, value: object) -> None:
        self._read(value, int, chain.from_iterable)

    def _read(
        self, value: object, second: object, flatten: Callable[[list[Any]], Iterable[int]]
    ) -> None:
        documents, shape = rows(value), list[tuple[int, second]]  # type: ignore[valid-type]
        self.counts = np.zeros(len(documents), dtype=np.int64)

        def flat_blocks() -> Iterator[Iterable[int]]:
            for number, document in enumerate(documents):
                for pairs in blocks(document, shape):
                    self.counts[number] += len(pairs)
                    yield flatten(pairs)

        try:
            numbers = np.fromiter(chain.from_iterable(flat_blocks()), np.int32)
        except OverflowError:
            raise ValueError("a number lies outside any corpus") from None
        self.starts, self.strings = numbers.reshape(-1, 2).T


class SavedEscapes(SavedPointers):
    """A file's [start, token] pairs, as pointers into a `vocabulary` of their own."""

    def __init__(self, value: object) -> None:
        number = _numbering()
        self._read(value, Token, lambda pairs: (x for j, t in pairs for x in (j, number[t])))
        self.vocabulary = tuple(number)


def _numbering(tokens: Iterable[Token] = ()) -> defaultdict[Token, int]:
    numbers = count()
    return defaultdict(partial(next, numbers), zip(tokens, numbers, strict=False))


def laid_out(
    dictionary: SavedStrings,
    pointers: SavedPointers,
    escapes: SavedEscapes | None,
    lengths: list[int],
) -> tuple[Spans, Numbered]:
    """The pointers and escapes, and the documents of these lengths that they spell."""
    if not all(length >= 0 for length in lengths) or sum(lengths) > MAX_TOKENS:
        raise InputError(f"the documents must have 0 to {MAX_TOKENS:,} tokens")
    if not dictionary.lengths.all():
        raise InputError("a string of the dictionary has no token")
    offsets, number = np.cumsum([0, *lengths]), _numbering(dictionary.vocabulary)
    spans = _placed("pointer", pointers, dictionary.lengths, offsets)
    escaped, written = spans.positions[:0], spans.positions[:0]
    if escapes is not None:
        recode = np.array([number[token] for token in escapes.vocabulary], dtype=np.int32)
        escaped = _placed("escape", escapes, np.ones_like(recode), offsets).positions
        written = recode[escapes.strings]
    every = in_order(Spans(*map(np.append, spans, (escaped, 0 * escaped))))
    if (hole := first_hole(every, offsets[-1])) is not None:
        raise InputError("nothing covers token {} of document {}".format(*_place(hole, offsets)))

    def pieces() -> Iterator[tuple[Ints, Ints]]:
        """Positions, and the tokens that are said to be there."""
        yield escaped, written
        first = dictionary.spans.positions
        for low in range(0, len(spans.positions), LAID_AT_ONCE):
            at, sizes, strings = (x[low : low + LAID_AT_ONCE] for x in (*spans, pointers.strings))
            yield ranges(at, sizes), dictionary.codes[ranges(first[strings], sizes)]

    codes, occurs = np.empty(offsets[-1], dtype=np.int32), np.full(len(number), False)
    for positions, tokens in pieces():
        codes[positions], occurs[tokens] = tokens, True
    for positions, tokens in pieces():
        for position in positions[codes[positions] != tokens][:1]:
            place = "{} of document {}".format(*_place(position, offsets))
            raise InputError(f"pointers disagree where they overlap at {place}")
    if not occurs.all():  # a listed string has no pointer
        codes = (np.cumsum(occurs, dtype=np.int32) - 1)[codes]
    return every, Numbered(list(compress(number, occurs)), codes, offsets)


def _placed(kind: str, saved: SavedPointers, sizes: Ints, offsets: Ints) -> Spans:
    """Their places in the corpus, given the size of each string."""
    if len(saved.counts) != (count := len(offsets) - 1):
        raise InputError(f"there are {len(saved.counts)} lists of {kind}s for {count} documents")
    owner = np.repeat(np.arange(count, dtype=np.int32), saved.counts)
    for p in np.flatnonzero((saved.strings < 0) | (saved.strings >= len(sizes)))[:1]:
        string = f"string {saved.strings[p]}"
        raise InputError(f"document {owner[p]} points to {string}, which is not listed")
    lengths, offsets = sizes[saved.strings], offsets.astype(np.int32)
    last_start = np.diff(offsets)[owner] - np.maximum(lengths, 1)
    for p in np.flatnonzero((saved.starts < 0) | (saved.starts > last_start))[:1]:
        raise InputError(f"the {kind} at {saved.starts[p]} lies outside document {owner[p]}")
    return Spans(saved.starts + offsets[owner], lengths)


def _place(position: int, offsets: Ints) -> tuple[int, int]:
    """Its start within its document, and that document."""
    document = int(np.searchsorted(offsets, position, side="right")) - 1
    return position - offsets[document], document


def as_spans(pointers: Sequence[tuple[Any, ...]]) -> Spans:
    """Each pointer begins with its position in the corpus and its length."""
    return Spans(*np.array([p[:2] for p in pointers], dtype=np.int64).reshape(-1, 2).T)


def fractional_cover(
    problem: Problem, pointers: Sequence[tuple[int, int, float | str]], tolerance: Fraction
) -> RationalCover:
    """From sorted (position, length, w), unless they break a constraint of the problem's LP."""
    require_cover(problem.corpus, *(spans := as_spans(pointers)))
    is_repeated = (np.diff(spans.positions) == 0) & (np.diff(spans.lengths) == 0)
    if spans.lengths.max(initial=0) > problem.k or is_repeated.any():
        raise InputError("a pointer of the LP is longer than k, or is listed twice")
    weights = tuple(map(cache(Fraction), (w for _, _, w in pointers)))  # few are distinct
    cover = RationalCover(problem.corpus, *spans, weights, problem.require)
    require_relaxed_rules(problem, cover, tolerance)
    return cover

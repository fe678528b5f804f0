"""Pointers as bare places in a corpus, and whether they cover it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints
from .._support.trie import Trie
from ..errors import InfeasibleError, InputError
from .corpus import Corpus
from .spelling import quoted
from .tokenizer import String


class Spans(NamedTuple):
    """Pointers as a solver proposes them: where each starts in the corpus, and its length.

    An escape has length 0, and covers the one token at its position.
    """

    positions: Ints
    lengths: Ints

    @property
    def ends(self) -> Ints:
        """The position after the last token that each covers."""
        return self.positions + np.maximum(self.lengths, 1)


def tiling(corpus: Corpus, width: int) -> Spans:
    """Cut every document into pieces of `width` tokens: a cover with the fewest such pointers."""
    pieces = -(-corpus.lengths // width)
    last = np.cumsum(pieces)[pieces > 0] - 1
    lengths = np.full(pieces.sum(), width, dtype=np.int32)
    lengths[last] = (corpus.lengths[pieces > 0] - 1) % width + 1
    return Spans(np.cumsum(lengths, dtype=np.int32) - lengths, lengths)


def all_escaped(corpus: Corpus) -> Spans:
    """The cover that needs no string."""
    positions = np.arange(corpus.token_count, dtype=np.int32)
    return Spans(positions, np.zeros_like(positions))


def spans_of(corpus: Corpus, strings: Sequence[String]) -> Spans:
    """One occurrence of each string. Its position is −1 if there is none."""
    positions = Trie(strings).examples(corpus, len(strings))
    return Spans(positions, np.array([*map(len, strings)], dtype=np.int32))


def in_order(spans: Spans) -> Spans:
    """A copy in 32 bits, sorted by position and then by length. None may be negative."""
    if np.all(spans.positions[1:] > spans.positions[:-1]):
        return Spans(*(column.astype(np.int32) for column in spans))
    pairs = sort_keys(spans)
    pairs.sort()
    return Spans((pairs >> 32).astype(np.int32), pairs.astype(np.int32))


def sort_keys(spans: Spans) -> Ints:
    """Position and length in one number, which sorts many times faster than two."""
    keys = spans.positions.astype(np.int64)
    keys <<= 32
    keys |= spans.lengths.astype(np.int32, copy=False)
    return keys


def require_cover(corpus: Corpus, positions: Ints, lengths: Ints) -> Spans:
    """The pointers in order, unless they leave a document or miss a token."""
    tokens = corpus.token_count
    if len(positions) and not (
        0 <= positions.min() <= positions.max() < tokens
        and lengths.min() >= 0
        and (lengths <= tokens - positions).all()
    ):
        raise InputError("a pointer lies outside the corpus")
    spans = in_order(Spans(positions, lengths))
    reached = _reached(spans)
    if (reached[spans.positions.searchsorted(corpus.offsets)] > corpus.offsets).any():
        raise InputError("a pointer crosses from one document into the next")
    if (hole := first_hole(spans, tokens)) is not None:
        raise InputError(f"nothing covers {named_token(corpus, hole)}")
    return spans


def first_hole(spans: Spans, tokens: int) -> int | None:
    """The first position that pointers, sorted by position, leave uncovered."""
    reached = _reached(spans)
    for hole in reached[:-1][reached[:-1] < spans.positions][:1]:
        return int(hole)
    return int(reached[-1]) if reached[-1] < tokens else None


def _reached(spans: Spans) -> Ints:
    """How far the first 0, 1, 2, … pointers reach."""
    return np.maximum.accumulate(np.concatenate((np.zeros(1, np.int32), spans.ends)))


def no_cover(
    corpus: Corpus, usable: Spans, stuck_at: int, strings: str = "no allowed string"
) -> InfeasibleError:
    """Why no path by the `usable` pointers, sorted by position, gets past `stuck_at`."""
    if (hole := first_hole(usable, corpus.token_count)) is not None:
        return InfeasibleError(f"{strings} covers {named_token(corpus, hole)}")
    return InfeasibleError(f"without overlaps, {strings} covers {named_token(corpus, stuck_at)}")


def named_token(corpus: Corpus, position: int) -> str:
    document = int(corpus.document_of(np.array([position]))[0])
    shown = quoted(corpus, corpus.string_at(position, 1))
    return f"{shown}, token {position - corpus.offsets[document]} of document {document}"

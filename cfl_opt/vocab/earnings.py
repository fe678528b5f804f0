"""What one entry is worth: the tokens that the best parse gains without it, or loses with it."""

import heapq
from collections.abc import Callable, Collection
from itertools import islice
from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints, ranges
from .._support.trie import Trie
from ..core.corpus import Corpus
from ..core.repeats import Repeats
from ..core.result import Result
from ..core.spans import Spans
from ..solvers.encoding import by_position, cheapest_among
from .problems import BYTES, corpus_bytes, substrings

# The work grows with the square of a word, so a longer one is cut where its tokens end.
STRETCH = 128
BYTES_PER_BATCH = 2**18
_NONE = np.zeros(0, dtype=np.int64)


class Earning(NamedTuple):
    """A string, and the tokens that it saves while all other entries stay as they are."""

    string: bytes
    tokens: int


class Earnings:
    """The words, end to end, with their best `parse` by `entries`, and wherever an entry fits."""

    def __init__(self, parse: Result, entries: Collection[bytes]) -> None:
        corpus, self.cover = parse.problem.corpus, parse.cover
        self.text, starts = corpus_bytes(corpus), self.cover.positions.astype(np.int64)
        document = corpus.document_of(starts)
        offset = starts - corpus.offsets[document]
        begins_word = (offset == 0) | (np.diff(offset // STRETCH, prepend=0) != 0)
        self.edges = np.append(starts[begins_word], len(self.text))
        self.weights = corpus.weights[document[begins_word]]
        self.word_at = np.repeat(np.arange(len(self.weights)), np.diff(self.edges))
        self.tokens_before = np.searchsorted(starts, np.arange(len(self.text) + 1))
        self.tokens = np.diff(self.tokens_before[self.edges])

        self.strings = sorted({*entries, *(bytes([byte]) for byte in range(BYTES))} - {b""})
        fitting, string = by_position(list(Trie(self.strings).occurrences(corpus)))
        ends = fitting.positions + fitting.lengths
        is_inside = ends <= self.edges[self.word_at[fitting.positions] + 1]
        self.fitting, self.string = Spans(*(part[is_inside] for part in fitting)), string[is_inside]
        self.first = np.searchsorted(self.fitting.positions, np.arange(len(self.text) + 1))

    def least_earning(self, top: int) -> list[Earning]:
        """The `top` entries in use that earn least."""
        parse = Spans(self.cover.positions, self.cover.lengths)
        is_used = np.isin(_keys(self.fitting), _keys(parse)) & (self.fitting.lengths > 1)
        pair = self.string * len(self.weights) + self.word_at[self.fitting.positions]
        matters = np.isin(pair, pair[is_used])
        spans = Spans(*(part[matters] for part in self.fitting))
        string, word, change = self._changes(self.string[matters], spans)
        lost = np.bincount(string, self.weights[word] * change)
        losses = (Earning(self.strings[s], int(lost[s])) for s in np.unique(string).tolist())
        return heapq.nsmallest(top, losses, key=lambda e: (e.tokens, e.string))

    def most_saving(
        self, strings: Repeats, top: int, permits: Callable[[bytes], bool] = lambda _: True
    ) -> list[Earning]:
        """The `top` of those `strings` that would save most, of the ones that it `permits`."""
        before, after = self._tokens_around()
        k = int(strings.reach.max())
        found: list[Earning] = []
        for length, starts, string, once in substrings(self.text, self.edges, k, self.tokens > 1):
            word = self.word_at[starts]
            pairs = string * len(self.weights) + word
            _, pair, occurrences = np.unique(pairs, return_inverse=True, return_counts=True)
            # A string that its word has once needs no new parse: it joins two that are known.
            repeats = occurrences[pair] > 1
            alone = np.maximum(after[starts + length] - before[starts] - 1, 0) * ~repeats
            saved = np.bincount(string, self.weights[word] * alone, len(once))
            spans = Spans(starts[repeats], np.full(repeats.sum(), length))
            string, changed, change = self._changes(string[repeats], spans)
            saved += np.bincount(string, self.weights[changed] * np.maximum(-change, 0), len(once))
            saved[strings.reach[once] < length] = 0
            order = np.argsort(-saved, kind="stable")[: np.count_nonzero(saved)]
            best = (Earning(self.text[once[s] : once[s] + length], int(saved[s])) for s in order)
            found += islice((earning for earning in best if permits(earning.string)), top)
        return heapq.nsmallest(top, found, key=lambda e: (-e.tokens, e.string))

    def _tokens_around(self) -> tuple[Ints, Ints]:
        """The best parse has after[j] − before[i] tokens more than the best without text[i:j].

        Every parse passes through a position that no entry spans, so only the text up to the
        nearest such position is parsed anew.
        """
        positions = np.arange(len(self.text) + 1)
        reach = np.maximum.accumulate(self.fitting.positions + self.fitting.lengths)
        passes = np.flatnonzero(np.append(0, reach[self.first[1:] - 1]) == positions)
        low = passes[np.searchsorted(passes, positions, side="right") - 1]
        high = passes[np.searchsorted(passes, positions)]
        before = self.tokens_before[low] + self._fewest(low, positions)
        return before, self.tokens_before[high] - self._fewest(positions, high)

    def _changes(self, string: Ints, spans: Spans) -> tuple[Ints, Ints, Ints]:
        """Each string with each word that has it, and the tokens that the word then gains.

        `string` is at `spans`. It leaves the vocabulary if it is an entry, and else joins it.
        """
        pairs = string * len(self.weights) + self.word_at[spans.positions]
        distinct, piece = np.unique(pairs, return_inverse=True)
        string, word = np.divmod(distinct, len(self.weights))
        fewest = self._fewest(self.edges[word], self.edges[word + 1], piece, spans)
        return string, word, fewest - self.tokens[word]

    def _fewest(
        self, low: Ints, high: Ints, piece: Ints = _NONE, switched: Spans | None = None
    ) -> Ints:
        """The fewest tokens for each text[low:high], by a shortest path through copies of them.

        Each span of `switched` is turned on or off in the copy that `piece` names for it.
        """
        positions, lengths = switched or (_NONE, _NONE)
        batch = np.cumsum(high - low) // BYTES_PER_BATCH
        fewest = np.zeros(len(low), dtype=np.int64)
        for number in np.unique(batch[high > low]):
            first, last = np.searchsorted(batch, [number, number + 1])
            starts, ends = low[first:last], high[first:last]
            edges = np.append(0, np.cumsum(ends - starts))
            shift, counts = edges[:-1] - starts, self.first[ends] - self.first[starts]
            index = ranges(self.first[starts], counts)
            copy = np.repeat(np.arange(len(starts)), counts)
            copied = Spans(self.fitting.positions[index] + shift[copy], self.fitting.lengths[index])
            keys = _keys(copied)[copied.positions + copied.lengths <= edges[copy + 1]]
            if (here := batch[piece] == number).any():
                changed = Spans(positions[here] + shift[piece[here] - first], lengths[here])
                keys = np.setxor1d(keys, _keys(changed), assume_unique=True)
            usable = Spans(keys >> 16, keys & 0xFFFF)
            blank = Corpus.from_texts([bytes(int(edges[-1]))], "byte")  # only its length matters
            path = cheapest_among(blank, usable, overlap=False)
            fewest[first:last] = np.diff(np.searchsorted(usable.positions[path], edges))
        return fewest


def _keys(spans: Spans) -> Ints:
    """One number for each span, in the order of position and then of length."""
    keys: Ints = spans.positions.astype(np.int64) << 16 | spans.lengths
    return keys

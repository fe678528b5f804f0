"""Counted words as a problem: the fewest tokens, under a budget of entries."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from .._support.arrays import Bools, Ints
from .._support.rationals import to_integer
from .._support.trie import tokens_to_end
from ..core.corpus import Corpus
from ..core.problem import MAX_STRING_LENGTH, Problem
from ..core.result import Result
from ..errors import InputError
from ..solvers.encoding import encode
from .counting import Words

BYTES = 256
# Special tokens take one token each under any vocabulary, like this byte, which no UTF-8 holds.
SPECIAL = b"\xff"
# A word of n bytes has n² / 2 pointers. Entries past USUAL_K may add half as many again, and these.
USUAL_K = 24
SPARE_POINTERS = 1_000_000
# So many pointers take about 2 GB. To stay within them k falls further, but not below LEAST_K.
MANY_POINTERS = 25_000_000
LEAST_K = 16


def word_corpus(words: Words) -> Corpus:
    """Each distinct word as a document of bytes, weighted by its count; the commonest first."""
    counts = {word.encode(): count for word, count in words.counts.items()}
    if words.added:
        counts[SPECIAL] = words.added
    order = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
    return Corpus.from_texts(order, "byte", weights=[counts[word] for word in order])


def corpus_bytes(corpus: Corpus) -> bytes:
    """The documents of a corpus of bytes, end to end."""
    return np.array(corpus.vocabulary, dtype=np.uint8)[corpus.codes].tobytes()


def substrings(
    text: bytes, edges: Ints, k: int, in_word: Bools
) -> Iterator[tuple[int, Ints, Ints, Ints]]:
    """The strings of 2 to `k` bytes, in those words between `edges` that `in_word` picks.

    Each length comes with the starts, the number of the string at each, and one start for each
    number. The numbers are in the strings' sorted order.
    """
    codes, sizes = np.frombuffer(text, np.uint8), np.diff(edges)
    starts, left = np.flatnonzero(np.repeat(in_word, sizes)), tokens_to_end(sizes)
    numbers = codes[starts].astype(np.int64)
    for length in range(2, k + 1):
        fits = left[starts] >= length
        starts = starts[fits]
        keys = numbers[fits] * BYTES + codes[starts + length - 1]
        _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
        yield length, starts, numbers, starts[first]


def fewest_tokens_problem(corpus: Corpus, budget: int | None, k: int) -> Problem:
    """Cut the words into single bytes and at most `budget` longer strings."""
    return Problem(corpus, k, costs="pointers", overlap=False, free_tokens=True, max_strings=budget)


def choose_k(corpus: Corpus, k: int | None, at_least: int = 1) -> int:
    """`k` if it is given; else the longest word, or as much of it as time and memory allow.

    `at_least` is the length of an entry that the vocabulary must be able to hold.
    """
    if k is not None:
        if (k := to_integer(k, "k", least=1)) < at_least:
            raise InputError(f"k must be at least {at_least}, since an entry has so many bytes")
        return k
    pointers = np.cumsum(pointers_by_length(corpus.lengths))
    affordable = min(1.5 * pointers[:USUAL_K][-1] + SPARE_POINTERS, MANY_POINTERS)
    fitting = int(np.searchsorted(pointers, affordable, side="right"))
    return max(fitting, len(pointers[:LEAST_K]), at_least)


def pointers_by_length(lengths: Ints) -> Ints:
    """The number of pointers of 1, 2, … tokens in documents of these lengths."""
    at_least = np.cumsum(np.bincount(np.minimum(lengths, MAX_STRING_LENGTH))[:0:-1])
    beyond = int(np.maximum(lengths - MAX_STRING_LENGTH, 0).sum())
    pointers: Ints = np.cumsum(at_least)[::-1] + beyond
    return pointers


def best_parse(corpus: Corpus, entries: Iterable[bytes]) -> Result:
    """The words in the fewest tokens that single bytes and `entries` allow."""
    longest = int(corpus.lengths.max())
    usable = [entry for entry in entries if 1 < len(entry) <= longest]
    problem = fewest_tokens_problem(corpus, None, max(map(len, usable), default=1))
    return encode(problem, usable)


def entry_uses(result: Result) -> dict[bytes, int]:
    """How often the text uses each string of two or more bytes; the most used first."""
    cover, corpus = result.cover, result.problem.corpus
    uses = np.zeros(len(cover.dictionary), dtype=np.int64)
    np.add.at(uses, cover.strings, corpus.weights[corpus.document_of(cover.positions)])
    return {
        bytes(map(int, cover.dictionary[s])): int(uses[s])
        for s in np.argsort(-uses, kind="stable").tolist()
        if len(cover.dictionary[s]) > 1
    }


def whole_bound(result: Result) -> int:
    """The result's bound as a number of tokens."""
    return math.ceil(result.lower_bound or 0)

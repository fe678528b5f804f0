"""The rule that entries are whole characters, which an exported tokeniser needs."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._support.arrays import Bools, Ints
from ..core.corpus import Corpus
from ..core.problem import Problem
from .problems import corpus_bytes, substrings

# The rule is a list of strings, which the result's file holds too. It may have this many bytes.
LISTED_BYTES = 3_000_000
LISTED_BYTES_PER_ENTRY = 100


class _Strings(NamedTuple):
    """The distinct strings of one length: where each starts once, and how often it occurs."""

    length: int
    starts: Ints
    counts: Ints
    is_whole: Bools


def of_whole_characters(problem: Problem) -> tuple[Problem, int]:
    """`problem`, where no string of two or more bytes begins or ends inside a character.

    English has few strings that do, and they are forbidden. Russian and Chinese have many, so the
    others are allowed, and of a great many only the commonest. The second value is how often an
    entry must then occur.
    """
    corpus, text = problem.corpus, corpus_bytes(problem.corpus)
    room = max(LISTED_BYTES, LISTED_BYTES_PER_ENTRY * (problem.max_strings or 0))
    has_wide = np.maximum.reduceat(np.frombuffer(text, np.uint8), corpus.offsets[:-1]) > 127
    broken, left = list[bytes](), room
    for length, starts, _, is_whole in _strings(corpus, text, problem.longest, has_wide):
        if (left := left - length * int(np.sum(~is_whole))) < 0:
            break
        broken += (text[start : start + length] for start in starts[~is_whole].tolist())
    else:
        return problem.replace(forbid=[*problem.forbid, *broken]), 1

    found = _strings(corpus, text, problem.longest, np.ones_like(has_wide))
    whole = [(length, starts[keep], counts[keep]) for length, starts, counts, keep in found]
    all_counts = np.concatenate([counts for _, _, counts in whole])
    order = np.argsort(-all_counts)
    sizes = np.concatenate([np.full(len(starts), length) for length, starts, _ in whole])
    fitting = np.searchsorted(np.cumsum(sizes[order]), room, side="right")
    least = int(all_counts[order[fitting]]) + 1 if fitting < len(order) else 1
    if least > 1:
        warnings.warn(
            f"this text has too many strings of whole characters to list, so an entry must occur "
            f"at least {least:,} times. The bound holds for such entries",
            stacklevel=3,
        )
    allowed = [
        text[start : start + length]
        for length, starts, counts in whole
        for start in starts[counts >= least].tolist()
    ]
    return problem.replace(allow=allowed), least


def _strings(corpus: Corpus, text: bytes, k: int, in_word: Bools) -> Iterator[_Strings]:
    """The strings of 2 to `k` bytes, in the words that the mask `in_word` picks."""
    codes = np.frombuffer(text, np.uint8)
    is_boundary = np.append(codes >> 6 != 0b10, True)  # UTF-8 continues a character with 10xxxxxx
    weights = np.repeat(corpus.weights, corpus.lengths)
    for length, starts, numbers, once in substrings(text, corpus.offsets, k, in_word):
        counts = np.bincount(numbers, weights[starts]).astype(np.int64)
        yield _Strings(length, once, counts, is_boundary[once] & is_boundary[once + length])

"""The rule that entries are whole characters, which an exported tokeniser needs."""

from collections.abc import Iterator

import numpy as np

from .._support.arrays import Ints
from ..corpus import Corpus
from ..problem import Problem
from .problems import word_bytes

# The rule is a list of strings, which the result's file holds too.
MAX_LISTED_BYTES = 30_000_000
SHORTEST_K = 8


def of_whole_characters(problem: Problem, may_lower_k: bool) -> Problem:
    """`problem`, where no string of two or more bytes begins or ends inside a character.

    English has few strings that do, and they are forbidden. Chinese has few that do not, and they
    are allowed. Where both lists would be very long, k is lowered if it may be.
    """
    corpus, k = problem.corpus, problem.k
    listed = np.zeros(2, dtype=np.int64)  # the bytes in whole strings, and in broken ones
    for length, whole, broken in _pointers(corpus, problem.longest):
        more = listed + length * np.array([len(whole), len(broken)])
        if may_lower_k and length > SHORTEST_K and more.min() > MAX_LISTED_BYTES:
            k = length - 1
            break
        listed = more
    allows = bool(listed[0] < listed[1])
    text = b"".join(word_bytes(corpus))
    strings = {
        text[start : start + length]
        for length, whole, broken in _pointers(corpus, min(k, problem.longest))
        for start in (whole if allows else broken).tolist()
    }
    return problem.replace(k=k, **{"allow" if allows else "forbid": sorted(strings)})


def _pointers(corpus: Corpus, k: int) -> Iterator[tuple[int, Ints, Ints]]:
    """For each length from 2, where the pointers of whole characters start, and the others."""
    text = np.array(corpus.vocabulary, dtype=np.uint8)[corpus.codes]
    is_boundary = np.append(text >> 6 != 0b10, True)  # UTF-8 continues a character with 10xxxxxx
    ends, starts = np.repeat(corpus.offsets[1:], corpus.lengths), np.arange(len(text))
    for length in range(2, k + 1):
        starts = starts[starts + length <= ends[starts]]
        is_whole = is_boundary[starts] & is_boundary[starts + length]
        yield length, starts[is_whole], starts[~is_whole]

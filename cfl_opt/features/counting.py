"""From a corpus and a fixed list of strings to a document-by-string matrix."""

import numpy as np
from scipy.sparse import csr_matrix

from .._support.arrays import Ints
from ..corpus import Corpus
from ..encoding import Trie
from ..errors import InputError
from ..kernels.encode import cheapest_cover
from ..kernels.index import BLOCKED
from .defaults import COUNTS

Matches = list[tuple[int, Ints, Ints]]  # per length: that length, positions, the string at each


def count_strings(corpus: Corpus, trie: Trie, size: int, counts: str) -> "csr_matrix[np.int64]":
    """A column for each of the trie's `size` strings, and one for the tokens that none covers."""
    require_counts(counts)
    matches = list(trie.occurrences(corpus))
    matches.append((1, uncovered := _uncovered(corpus, matches), np.full(len(uncovered), size)))
    if counts == "pointers":
        positions, columns = _fewest_pointers(corpus, matches)
    else:
        positions = np.concatenate([positions for _, positions, _ in matches])
        columns = np.concatenate([strings for _, _, strings in matches])
    rows = np.repeat(np.arange(len(corpus), dtype=np.int32), corpus.lengths)[positions]
    ones = np.ones(len(rows), dtype=np.int64)
    return csr_matrix((ones, (rows, columns)), shape=(len(corpus), size + 1))


def require_counts(counts: object) -> None:
    if counts not in COUNTS:
        raise InputError(f"counts must be {' or '.join(COUNTS)}, not {counts!r:.60}")


def _uncovered(corpus: Corpus, matches: Matches) -> Ints:
    """The positions that lie under no occurrence of any string."""
    ends = np.zeros(corpus.token_count, dtype=np.int64)
    for length, positions, _ in matches:  # shortest first, so the longest at a position stays
        ends[positions] = positions + length
    return np.flatnonzero(np.maximum.accumulate(ends) <= np.arange(len(ends)))


def _fewest_pointers(corpus: Corpus, matches: Matches) -> tuple[Ints, Ints]:
    """An optimal encoding: under every named cost model, all pointers cost the same."""
    longest = max(length for length, _, _ in matches)
    cost = np.full((corpus.token_count, longest), BLOCKED, dtype=np.int32)
    string = np.empty_like(cost)
    for length, positions, strings in matches:
        cost[positions, length - 1] = 1
        string[positions, length - 1] = strings
    starts, lengths = cheapest_cover(cost)
    return starts, string[starts, lengths - 1]

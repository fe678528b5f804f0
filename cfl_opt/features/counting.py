"""From a corpus and a fixed list of strings to a document-by-string matrix."""

import numpy as np
from scipy.sparse import csr_matrix

from .._support.arrays import Ints
from .._support.trie import Trie
from ..core.corpus import Corpus
from ..errors import InputError
from ..solvers.encoding import Matches, fewest_pointers
from .defaults import COUNTS


def count_strings(corpus: Corpus, trie: Trie, size: int, counts: str) -> "csr_matrix[np.int64]":
    """A column for each of the trie's `size` strings, and one for the tokens that none covers."""
    require_counts(counts)
    matches = list(trie.occurrences(corpus))
    matches.append((1, uncovered := _uncovered(corpus, matches), np.full(len(uncovered), size)))
    if counts == "pointers":
        positions, columns = fewest_pointers(corpus, matches)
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

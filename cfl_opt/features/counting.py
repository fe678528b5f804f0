"""From a corpus and a fixed list of strings to a document-by-string matrix."""

from collections.abc import Set
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy.sparse import csr_matrix

from .._support.arrays import Ints
from .._support.trie import Trie
from ..core.corpus import Corpus
from ..core.tokenizer import Token
from ..solvers.encoding import Matches, by_position, cheapest_among

COUNTS = ("occurrences", "pointers")  # the first is the default


def count_strings(
    corpus: Corpus, trie: Trie, size: int, counts: str, overlap: bool
) -> "csr_matrix[np.int64]":
    """A column for each of the trie's `size` strings, and one for the tokens that none covers.

    Pointers are as few as they can be. With no `overlap`, they first leave as few tokens as they
    can between them, and those count as uncovered.
    """
    matches = list(trie.occurrences(corpus))
    are_tiles = counts == "pointers" and not overlap
    # Among tiles, any token may be left that is not itself a string.
    covering = [match for match in matches if match[0] == 1] if are_tiles else matches
    left = np.flatnonzero(farthest_ends(corpus, covering) <= np.arange(corpus.token_count))
    matches.append((1, left, np.full(len(left), size)))
    if counts == "occurrences":
        positions = np.concatenate([positions for _, positions, _ in matches])
        columns = np.concatenate([strings for _, _, strings in matches])
    else:
        usable, columns = by_position(matches)
        if are_tiles:
            usable.lengths[columns == size] = 0  # an escape, dearer than a document's pointers
        escape_cost = int(corpus.lengths.max(initial=0)) + 1
        path = cheapest_among(corpus, usable, overlap, escape_cost=escape_cost)
        positions, columns = usable.positions[path], columns[path]
        del usable  # to make room for the matrix
    rows = np.repeat(np.arange(len(corpus), dtype=np.int32), corpus.lengths)[positions]
    ones = np.ones(len(rows), dtype=np.int64)
    return csr_matrix((ones, (rows, columns)), shape=(len(corpus), size + 1))


def without_tokens(corpus: Corpus, unwanted: Set[Token]) -> Corpus:
    """The corpus with these tokens taken out, so that their neighbours meet."""
    is_kept = np.array([token not in unwanted for token in corpus.vocabulary], dtype=bool)
    if is_kept.all():
        return corpus
    stays = is_kept[corpus.codes]
    return replace(
        corpus,
        vocabulary=tuple(compress(corpus.vocabulary, is_kept)),
        codes=(np.cumsum(is_kept, dtype=np.int32) - 1)[corpus.codes[stays]],
        offsets=np.append(0, np.cumsum(stays))[corpus.offsets],
    )


def farthest_ends(corpus: Corpus, matches: Matches) -> Ints:
    """For each position, how far the occurrences reach that start there or earlier."""
    ends = np.zeros(corpus.token_count, dtype=np.int64)
    for length, positions, _ in matches:  # shortest first, so the longest at a position stays
        ends[positions] = positions + length
    return np.maximum.accumulate(ends)

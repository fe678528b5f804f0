"""Count pointers that may not overlap."""

import numpy as np
from scipy.sparse import csr_matrix

from .._support.arrays import Ints
from .._support.trie import Trie
from ..core.corpus import Corpus
from ..solvers.encoding import by_position, cheapest_among


def count_tiles(corpus: Corpus, trie: Trie, size: int) -> "csr_matrix[np.int64]":
    """A column for each of the trie's `size` strings, and one for the tokens left between them.

    Each document leaves as few tokens as it can, and then has as few pointers as it can.
    """
    tokens = corpus.token_count
    single = np.full(tokens, size)  # the string of one token at each position, or the last column
    matches: list[tuple[int, Ints, Ints]] = [(1, np.arange(tokens), single)]
    for length, at, found in trie.occurrences(corpus):
        if length == 1:
            single[at] = found
        else:
            matches.append((length, at, found))
    usable, columns = by_position(matches)
    usable.lengths[columns == size] = 0  # a token that is left is an escape
    path = cheapest_among(corpus, usable, False, escape_cost=int(corpus.lengths.max(initial=0)) + 1)
    assert not isinstance(path, int)  # every token can be left out
    cells = corpus.document_of(usable.positions[path]), columns[path]
    return csr_matrix((np.ones(len(path), np.int64), cells), shape=(len(corpus), size + 1))

"""Count pointers that may not overlap."""

import numpy as np
from scipy.sparse import csr_matrix

from .._support.arrays import Ints
from .._support.trie import Trie
from ..corpus import Corpus
from ..kernels.model import Model
from ..kernels.paths import cheapest_path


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
    positions = np.concatenate([at for _, at, _ in matches])
    order = np.argsort(positions, kind="stable")
    lengths = np.concatenate([np.full(len(at), length, np.uint16) for length, at, _ in matches])
    columns = np.concatenate([found for _, _, found in matches])[order]
    first = np.searchsorted(positions[order], np.arange(tokens + 1)).astype(np.uint32)
    cost = np.where(columns == size, int(corpus.lengths.max(initial=0)) + 1, 1)
    free = np.zeros(1, dtype=np.int64)
    model = Model(first, lengths[order], np.zeros(len(cost), np.uint32), cost, free, False, 0)
    path = cheapest_path(model, free)
    assert not isinstance(path, int)  # every token can be left out
    pointers, starts = path
    cells = corpus.document_of(starts), columns[pointers]
    return csr_matrix((np.ones(len(starts), np.int64), cells), shape=(len(corpus), size + 1))

"""Every occurrence of a dictionary's strings, in order of position and then of length."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Ints
from .._support.trie import Text, Trie, tokens_to_end
from .jit import kernel, signed

BATCH = 2**20  # matches: a call ends with the position that takes it to so many


class Nodes(NamedTuple):
    """A trie whose root is node 0. Node i has the children first[i] up to first[i + 1]."""

    first: Ints
    token: Ints  # the one that leads to each node; it rises among siblings
    string: Ints  # the one that ends at each node, or −1


def find_matches(trie: Trie, corpus: Text) -> Ints:
    """Two rows: positions and lengths."""
    parents, token, string = trie.nodes()
    nodes = Nodes(np.searchsorted(parents, np.arange(len(token) + 1)), token, string)
    codes, left = trie.recoding(corpus)[corpus.codes], tokens_to_end(corpus.lengths)
    start, batches = 0, [np.empty((2, 0), dtype=np.int32)]
    while start < len(codes):
        batch = np.empty((2, BATCH + len(trie.levels)), dtype=np.int32)
        start, count = _walk(nodes, codes, left, start, batch)
        batches.append(batch[:, :count])
    return np.hstack(batches)


@kernel
def _walk(nodes: Nodes, codes: Ints, left: Ints, start: int, batch: Ints) -> tuple[int, int]:
    """Fill the batch with the matches from `start` on. Returns where to go on, and how many."""
    count = 0
    while start < len(codes) and count < BATCH:
        node = signed(0)
        for length in range(1, left[start] + 1):
            code, children = codes[start + length - 1], nodes.first[node + 1] - nodes.first[node]
            node = nodes.first[node]
            while children > 1:  # a binary search with no branch to mispredict
                half = children >> 1
                node, children = node + half * (nodes.token[node + half] <= code), children - half
            if not children or nodes.token[node] != code:
                break
            batch[0, count], batch[1, count] = start, length
            count += nodes.string[node] >= 0
        start += 1
    return start, count

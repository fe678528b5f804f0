from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from helpers import char_problem

import cfl_opt as cfl
from cfl_opt.kernels.pairs import merge_pairs
from cfl_opt.solvers.baselines.attempts import Attempts
from cfl_opt.solvers.run import Options, Run


def merged(pieces, string):
    result = []
    for piece in pieces:
        if result and result[-1] + piece == string:
            result[-1] = string
        else:
            result.append(piece)
    return result


@pytest.mark.parametrize("seed", range(10))
def test_merges_and_counts_equal_those_on_plain_lists(seed):
    documents = sorted(cfl.generators.random_text(90, "aab", seed=seed, documents=3).documents)
    attempts = Attempts(Run(char_problem(*map("".join, documents), k=6), Options()))
    index = attempts.index
    strings = ["".join(attempts.folded.tokens_of(s)) for s in range(len(index.length))]
    piece = np.ones(90, dtype=np.int32)
    count = np.where(index.length == 2, np.diff(index.first), 0)
    while count.max() > 0:
        pairs = Counter(a + b for pieces in documents for a, b in pairwise(pieces))
        assert count.tolist() == [pairs[string] for string in strings]
        best = count.argmax()
        merge_pairs(index, piece, count, np.array([best]), 1)
        documents = [merged(pieces, strings[best]) for pieces in documents]
        assert piece[piece > 0].tolist() == [len(p) for pieces in documents for p in pieces]
    assert piece.max() > 2

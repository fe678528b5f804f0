from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from helpers import char_problem

import cfl_opt as cfl
from cfl_opt.kernels.pairs import merge_pairs
from cfl_opt.solvers.baselines.bpe import single_pieces
from cfl_opt.solvers.presolve import presolve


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
    presolved = presolve(char_problem(*map("".join, documents), k=6))
    pieces = single_pieces(presolved)
    piece, count = pieces.length, pieces.frequency
    strings = ["", *("".join(presolved.tokens_of(s)) for s in range(1, len(count)))]
    while count.max() > 0:
        pairs = Counter(a + b for pieces in documents for a, b in pairwise(pieces))
        assert count.tolist() == [pairs[string] for string in strings]
        best = count.argmax()
        merge_pairs(presolved.model, pieces, np.array([best]), 1)
        documents = [merged(parts, strings[best]) for parts in documents]
        assert piece[piece > 0].tolist() == [len(p) for parts in documents for p in parts]
    assert piece.max() > 2

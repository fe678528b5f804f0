"""The compiled search for a dictionary's strings, against slices of the documents."""

import random
from fractions import Fraction

import numpy as np
import pytest

import cfl_opt as cfl
from cfl_opt._support.trie import Trie
from cfl_opt.core.cover import feasible_cover
from cfl_opt.kernels.matching import BATCH, find_matches
from cfl_opt.solvers.encoding import cheapest_parse, usable_pointers


def test_every_occurrence_is_found_once_and_in_order():
    for seed in range(200):
        draw = random.Random(seed)
        texts = ["".join(draw.choices("abcd", k=draw.randint(0, 12))) for _ in range(3)]
        strings = [tuple(draw.choices("abcx", k=draw.randint(1, 4))) for _ in range(seed % 25)]
        corpus = cfl.Corpus.from_texts([*texts, "a"], "char")
        expected = [
            [offset + start, end - start]
            for offset, document in zip(corpus.offsets.tolist(), corpus.documents, strict=False)
            for start in range(len(document))
            for end in range(start + 1, len(document) + 1)
            if document[start:end] in strings
        ]
        assert find_matches(Trie(strings), corpus).T.tolist() == expected


def test_no_match_is_lost_between_two_batches():
    tokens = BATCH // 3 + 100
    corpus = cfl.Corpus.from_texts(["a" * tokens], "char")
    positions, lengths = find_matches(Trie(["a", "aa", "aaa"]), corpus)
    for length in (1, 2, 3):
        assert np.array_equal(positions[lengths == length], np.arange(tokens - length + 1))


@pytest.mark.parametrize(("escape", "escapes"), [("0.33333333333333333333", 3), ("0.34", 0)])
def test_costs_too_fine_for_64_bits_may_be_rounded(escape, escapes, monkeypatch):
    monkeypatch.delattr("cfl_opt.solvers.encoding.cheapest_exactly")
    corpus = cfl.Corpus.from_texts(["abc"], "char")
    problem = cfl.Problem(corpus, costs="pointers", escape=Fraction(escape) - Fraction(1, 10**9))
    spans = cheapest_parse(problem, usable_pointers(problem, [tuple("abc")]), may_round=True)
    assert len(feasible_cover(problem, spans).escapes) == escapes

"""The features that need no solver: all k-grams, and the phrases of an LZ77 parse."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

import cfl_opt as cfl
from cfl_opt._support.arrays import Ints
from experiments.learning.parts.data import Split

Matrix = Any  # sparse, with a row for each document


def numbered_kgrams(corpus: cfl.Corpus, k: int) -> Iterator[tuple[Ints, Ints]]:
    """For each length: the starts, and the number of each string, counted as they first appear."""
    ends = np.repeat(corpus.offsets[1:], corpus.lengths)
    starts = np.arange(corpus.token_count)
    numbers = np.zeros_like(starts)
    for length in range(1, k + 1):
        fits = starts + length <= ends[starts]
        starts = starts[fits]
        keys = numbers[fits] * len(corpus.vocabulary) + corpus.codes[starts + length - 1]
        numbers = pd.factorize(keys)[0]
        yield starts, numbers


def kgram_counts(split: Split, k: int) -> tuple[Matrix, Matrix]:
    """Training and test counts of every string of 1 to k tokens in the training documents."""
    corpus, boundary = split.whole, split.train.token_count
    positions, columns, size = [], [], 0
    for starts, numbers in numbered_kgrams(corpus, k):
        known = numbers[starts < boundary].max(initial=-1) + 1
        positions.append(starts[numbers < known].astype(np.int32))
        columns.append((size + numbers[numbers < known]).astype(np.int32))
        size += known
    counts = _count(corpus, np.concatenate(positions), np.concatenate(columns), size)
    return counts[: len(split.train)], counts[len(split.train) :]


def lz77_counts(corpus: cfl.Corpus, k: int) -> Matrix:
    """Parse the documents in order. A phrase is the longest string of up to k tokens that has
    started earlier, or else one new token. Each distinct phrase is a column."""
    longest = np.ones(corpus.token_count, dtype=np.int64)
    phrase = np.zeros(corpus.token_count, dtype=np.int64)
    for length, (starts, numbers) in enumerate(numbered_kgrams(corpus, k), start=1):
        usable = pd.Series(numbers).duplicated().to_numpy() | (length == 1)
        longest[starts[usable]] = length
        phrase[starts[usable]] = numbers[usable] * k + length - 1
    positions, position, steps = [], 0, longest.tolist()
    while position < len(steps):
        positions.append(position)
        position += steps[position]
    columns, distinct = pd.factorize(phrase[positions])
    return _count(corpus, np.array(positions), columns, len(distinct))


def _count(corpus: cfl.Corpus, positions: Ints, columns: Ints, size: int) -> Matrix:
    rows = np.repeat(np.arange(len(corpus), dtype=np.int32), corpus.lengths)[positions]
    ones = np.ones(len(rows), dtype=np.float32)
    return csr_matrix((ones, (rows, columns)), shape=(len(corpus), size))

"""Byte-pair encoding: merge the most frequent pair of adjacent pieces, while one occurs twice.

Merges know nothing of costs. So the pieces are tried as a dictionary along the way, and the
cheapest of those encodings is the answer.
"""

import numpy as np

from ...kernels.index import ONCE
from ...kernels.pairs import merge_pairs
from ..run import Run
from .attempts import Attempts

TRY_EVERY = 0.8  # a dictionary is tried whenever the top frequency has fallen to this share


def search(run: Run) -> None:
    attempts = Attempts(run)
    index = attempts.index
    piece = np.ones(len(index.string), dtype=np.int32)
    count = np.where(index.length == 2, np.diff(index.first), 0)
    next_try = np.inf
    while True:
        top = int(count.max(initial=0))
        if top <= next_try or top < 2:
            starts = np.flatnonzero(piece)
            strings = index.string[starts, piece[starts] - 1]
            attempts.encode(np.bincount(strings[strings != ONCE], minlength=len(count)) > 1)
            next_try = TRY_EVERY * top
        if top < 2:
            return
        run.checkpoint()
        merge_pairs(index, piece, count, np.flatnonzero(count == top), top)

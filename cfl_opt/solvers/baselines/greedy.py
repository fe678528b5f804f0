"""Add the string that saves most, while one does. Nothing is ever dropped or swapped.

A saving is exact: the text is encoded again around the string's occurrences. Instead of a queue, a
threshold falls by a tenth at a time, and every string that saves that much is added.
"""

import numpy as np

from ...kernels.moves import parse_with, try_moves
from ..run import Run
from .attempts import Attempts


def search(run: Run) -> None:
    attempts = Attempts(run)
    model = attempts.model
    chosen = np.zeros(len(model.length), dtype=np.bool_)
    parse = parse_with(model, chosen)
    attempts.encode(chosen)
    occurrences = np.diff(model.first).astype(np.int64)
    # A string outside the dictionary is paid for at each use, so adding it saves at most this.
    ceiling = (occurrences - 1) * model.string_cost
    threshold = int(ceiling.max(initial=0))
    while threshold > 0:
        candidates = np.flatnonzero((ceiling >= threshold) & (parse.charge > 0))
        tolerance = np.full(len(candidates), -float(threshold))
        saved = -try_moves(model, parse, candidates, tolerance, run.checkpoint)
        if saved:
            attempts.encode(parse.charge == 0)
        if threshold > 1 or not saved:
            threshold = threshold * 9 // 10

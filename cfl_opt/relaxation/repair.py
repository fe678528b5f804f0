"""The upper bound that any w gives, once it is made a fractional cover."""

import numpy as np

from .._support.arrays import Floats
from ..cover import Spans
from ..formulations.program import levels
from ..problem import Problem
from ..tokenizer import String
from .outcome import tidy

NOISE = 1e-9  # in w
SLIGHT = 1e-6  # of a token left uncovered


def fractional_cover(
    problem: Problem, w: Floats
) -> tuple[float, dict[String, float], Spans, Floats]:
    """Repair w[start, length − 1] into a cover. Gives its cost, its z, and its pointers and w."""
    w = np.where(w > NOISE, np.minimum(w, 1), 0).astype(np.float64)
    room = np.repeat(problem.corpus.offsets[1:], problem.corpus.lengths) - np.arange(len(w))
    w[room[:, None] <= np.arange(problem.longest)] = 0
    covered, reaching = np.zeros(len(w)), np.zeros(len(w))
    for offset in reversed(range(problem.longest)):
        reaching += w[:, offset]
        covered[offset:] += reaching[: len(w) - offset]
    if (least := covered.min()) > 1 - SLIGHT:  # scaling calls on no string of prohibitive cost
        w = np.minimum(1, w / min(1, least))
    else:
        w[:, 0] += np.maximum(0, 1 - covered)

    cost, strings = 0.0, dict[String, float]()
    vocabulary = np.array(problem.corpus.vocabulary, dtype=object)
    reach = np.zeros(len(w), dtype=np.int64)
    for column in range(problem.longest):
        reach[w[:, column] > 0] = column + 1
    for level in levels(problem, reach):
        c, d = level.costs(problem, float)
        weights, z = w[level.start, level.length - 1], np.zeros(len(c))
        np.maximum.at(z, level.string, weights)
        cost += float(d @ weights + c @ z)
        starts, shares = level.start[level.example[z > NOISE]], z[z > NOISE].round(9)
        tokens = vocabulary[problem.corpus.codes[np.add.outer(np.arange(level.length), starts)]]
        strings.update(zip(zip(*tokens.tolist(), strict=True), shares.tolist(), strict=True))
    positions, columns = np.nonzero(w > NOISE)
    return tidy(cost), strings, Spans(positions, columns + 1), w[positions, columns].round(9)

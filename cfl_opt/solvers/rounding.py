"""Solve the LP, keep the strings whose z reaches a threshold, and encode with them."""

from fractions import Fraction

import numpy as np

from ..formulations.relaxation import relax
from .plain import Attempts
from .run import Run

THRESHOLDS = (0.5, 1e-6, 0.25, 0.75, 1 - 1e-6)


def search(run: Run) -> None:
    attempts = Attempts(run)
    strings = range(len(attempts.model.length))
    attempts.encode(np.zeros(len(strings), dtype=np.bool_))
    run.checkpoint()
    relaxation = relax(run.problem, time_limit=max(0, run.seconds_left))
    run.raise_bound(Fraction(relaxation.lower_bound))
    z = np.array([relaxation.strings.get(attempts.folded.tokens_of(s), 0) for s in strings])
    for threshold in THRESHOLDS:
        attempts.encode(z >= threshold - 1e-9)
    run.checkpoint()

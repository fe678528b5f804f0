"""Exact answers to sparse linear systems, from a floating-point factorisation."""

from collections.abc import Callable
from fractions import Fraction
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..._support.arrays import Floats

BigInts = NDArray[Any]  # Python's own integers, which cannot overflow

STEP = 2**24  # what one round gains; the rest of a float's 53 bits allow for the conditioning
MAX_ROUNDS = 200


def times(matrix: sparse.csr_array, vector: BigInts) -> BigInts:
    """`matrix @ vector`, exactly."""
    sums = np.zeros(len(matrix.data) + 1, dtype=object)
    np.cumsum(matrix.data.astype(object) * vector[matrix.indices], out=sums[1:])
    return np.diff(sums[matrix.indptr])


def solve_exactly(
    matrix: sparse.csr_array, target: BigInts, solve_roughly: Callable[[Floats], Floats]
) -> tuple[BigInts, int] | None:
    """Integers x and d with `matrix @ x == d * target`, or None if floats are too rough.

    Each round solves for what the last left over, and so adds binary digits to x / d. The simplest
    fractions near those digits are the answer once they satisfy the system exactly.
    """
    digits, scale, residual = np.zeros(len(target), dtype=object), 1, target
    for _ in range(MAX_ROUNDS):
        with np.errstate(over="ignore"):
            rough = np.rint(solve_roughly(residual.astype(float)) * STEP)
        if not np.isfinite(rough).all():
            break
        step = np.array([int(value) for value in rough.tolist()], dtype=object)
        digits, scale = digits * STEP + step, scale * STEP
        residual = residual * STEP - times(matrix, step)
        denominator = _common_denominator(digits, scale)
        numerators = (digits * denominator + scale // 2) // scale
        if np.array_equal(times(matrix, numerators), target * denominator):
            return numerators, denominator
    return None


def _common_denominator(digits: BigInts, scale: int) -> int:
    denominator, limit = 1, isqrt(scale) // 4
    for value in set((digits % scale).tolist()):
        simplest = Fraction(value * denominator, scale).limit_denominator(limit // denominator)
        denominator *= simplest.denominator
    return denominator

"""Exact answers to sparse linear systems, from floating-point ones."""

from fractions import Fraction
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..._support.arrays import Floats

BigInts = NDArray[Any]  # machine integers where they fit, and Python's own where they do not
Fractions = tuple[BigInts, int]  # numerators, and their common denominator

STEP = 2**24  # what one round gains; the rest of a float's 53 bits allow for the conditioning
MAX_ROUNDS = 200
SAFE = 2**62
MAX_GUESS = 2**15  # the greatest denominator that a float's digits are trusted to show


def narrowed(values: BigInts) -> BigInts:
    return values.astype(np.int64) if _largest(values) < SAFE else values


def combined(a: int, x: BigInts, b: int, y: BigInts) -> BigInts:
    """`a * x + b * y`, exactly."""
    size = (abs(a) or 1) * _largest(x) + (abs(b) or 1) * _largest(y)
    kind = np.int64 if size < SAFE else object
    total: BigInts = a * x.astype(kind, copy=False) + b * y.astype(kind, copy=False)
    return total


def dot(x: BigInts, y: BigInts) -> int:
    """`x @ y`, exactly."""
    kind = np.int64 if len(x) * _largest(x) * _largest(y) < SAFE else object
    return int(x.astype(kind, copy=False) @ y.astype(kind, copy=False))


def times(matrix: sparse.csr_array, vector: BigInts) -> BigInts:
    """`matrix @ vector`, exactly."""
    if len(vector) * _largest(matrix.data) * _largest(vector) < SAFE:
        return np.asarray(matrix @ vector.astype(np.int64, copy=False))
    sums = np.zeros(len(matrix.data) + 1, dtype=object)
    np.cumsum(matrix.data.astype(object) * vector[matrix.indices], out=sums[1:])
    return np.diff(sums[matrix.indptr])


def _largest(values: BigInts) -> int:
    return max(int(values.max(initial=1)), -int(values.min(initial=0)))


def guessed(values: Floats) -> Fractions | None:
    """Simple fractions that these floats seem to stand for. The caller must test them."""
    denominator, size = 1, np.abs(values).max(initial=1)
    while size * denominator < 2**40:
        scaled = values * denominator
        whole = np.rint(scaled)
        worst = np.abs(scaled - whole).max(initial=0)
        if (factor := Fraction(worst).limit_denominator(MAX_GUESS).denominator) == 1:
            return whole.astype(np.int64), denominator
        denominator *= factor
    return None


def solve_exactly(matrix: sparse.csr_array, target: BigInts) -> Fractions | None:
    """Integers x and d with `matrix @ x == d * target`, or None if floats are too rough.

    Each round solves for what the last left over, and so adds binary digits to x / d. The simplest
    fractions near those digits are the answer once they satisfy the system exactly.
    """
    from scipy.sparse.linalg import splu

    target, factors = target.astype(object), splu(matrix.astype(float).tocsc())
    digits, scale, residual = np.zeros(len(target), dtype=object), 1, target
    for _ in range(MAX_ROUNDS):
        with np.errstate(over="ignore"):
            rough = np.rint(factors.solve(residual.astype(float)) * STEP)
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

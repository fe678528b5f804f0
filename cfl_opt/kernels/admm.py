"""The steps of the two published ADMM solvers. Arrays over pointers are [start, length − 1].

`reach` is the length of the longest pointer from each position.
"""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats, Ints
from .jit import allocating_kernel

FAR = 1e9  # finite, so that a real pointer can always be used
ONCE = -1  # the pointer's string occurs nowhere else, or the pointer would leave its document


class Index(NamedTuple):
    """Each pointer's string or ONCE; string s has first[s + 1] − first[s] pointers."""

    string: Ints
    first: Ints


@allocating_kernel
def coverage(w: Floats) -> Floats:
    """Xw."""
    tokens, longest = w.shape
    covered = np.zeros(tokens + longest)
    for start in range(tokens):
        reaching = 0.0
        for column in range(longest - 1, -1, -1):
            reaching += w[start, column]
            covered[start + column] += reaching
    return covered[:tokens]


@allocating_kernel
def shrink_strings(index: Index, budget: Floats, w: Floats, slack: Floats | None) -> None:
    """Turn q ≥ 0 into the w ≥ 0 that minimises Σ_s budget(s) · max_p (w_p / slack_p) + ½‖w − q‖².

    That is w_p = min(q_p, cap · slack_p), with each string's cap set so that what it cuts off,
    Σ slack_p · (q_p − w_p), is the budget. Newton's method finds it from below in a few steps.
    """
    string_at, first = index
    tokens, longest = w.shape
    # Passes in the order of the text are far cheaper than a visit to each string's pointers.
    cursor = first[:-1].copy()
    values = np.empty(first[-1])
    slacks = np.empty(first[-1])
    for start in range(tokens):
        for column in range(longest):
            string = string_at[start, column]
            if string == ONCE:
                break
            if w[start, column] > 0:
                values[cursor[string]] = w[start, column]
                if slack is not None:
                    slacks[cursor[string]] = slack[start, column]
                cursor[string] += 1

    caps = np.zeros(len(cursor))
    for string in range(len(cursor)):
        low, high, cap = first[string], cursor[string], 0.0
        while low < high:
            above, moment, mass = low, 0.0, 0.0
            for entry in range(low, high):  # with no branch, which could not be predicted
                value, own = values[entry], 1.0
                values[above] = value
                if slack is not None:
                    own = slacks[above] = slacks[entry]
                is_above = value > cap * own
                above += is_above
                moment += is_above * own * value
                mass += is_above * own * own
            if moment <= budget[string] or (cap > 0 and above == high):
                break
            cap, high = (moment - budget[string]) / mass, above
        caps[string] = cap

    for start in range(tokens):
        for column in range(longest):
            string = string_at[start, column]
            if string == ONCE:
                break
            cap = caps[string]
            if slack is not None:
                cap *= slack[start, column]
            w[start, column] = min(w[start, column], cap)


@allocating_kernel
def linearised_step(
    w: Floats, theta: Floats, b: Floats, d: Floats, pull: Floats, mu: float, rho: float
) -> None:
    """w ← max(0, (μw + ρθ − d − b − Xᵀ pull) / (μ + ρ))."""
    tokens, longest = w.shape
    step = 1 / (mu + rho)
    for start in range(tokens):
        under = 0.0
        for column in range(min(longest, tokens - start)):
            under += pull[start + column]
            p = start, column
            w[p] = max(0.0, (mu * w[p] + rho * theta[p] - d[p] - b[p] - under) * step)


@allocating_kernel
def shortfall(w: Floats, b: Floats, d: Floats, rho: float, zeta: float, out: Floats) -> None:
    """out ← max(0, ζ − v)² with v = w + b/ρ; infinite where d is."""
    step = 1 / rho
    for start in range(w.shape[0]):
        for column in range(w.shape[1]):
            p = start, column
            short = max(0.0, zeta - w[p] - b[p] * step)
            out[p] = min(short * short, FAR) if d[p] < np.inf else np.inf


@allocating_kernel
def lift_cover(
    w: Floats, theta: Floats, b: Floats, rho: float, zeta: float, starts: Ints, lengths: Ints
) -> None:
    """θ ← max(w + b/ρ, ζψ) and b += ρ(w − θ), where the cover ψ is sorted by start."""
    step, entry = 1 / rho, 0
    for start in range(w.shape[0]):
        chosen = -1
        if entry < len(starts) and starts[entry] == start:
            chosen = lengths[entry] - 1
            entry += 1
        for column in range(w.shape[1]):
            p = start, column
            v = w[p] + b[p] * step
            theta[p] = max(v, zeta if column == chosen else 0.0)
            b[p] = rho * (v - theta[p])


@allocating_kernel
def weighted_step(
    w: Floats, z: Floats, alpha: Floats, reach: Ints, d: Floats, slack: Floats, rho: float
) -> None:
    """w ← max(0, z + Xᵀα − d / (ρ · slack))."""
    for start in range(w.shape[0]):
        under = 0.0
        for column in range(min(w.shape[1], reach[start])):
            under += alpha[start + column]
            p = start, column
            w[p] = max(0.0, z[p] + under - d[p] / (rho * slack[p]))


@allocating_kernel
def add_transposed(w: Floats, change: Floats, reach: Ints, z: Floats) -> float:
    """z ← w + Xᵀ change. Returns the greater of ‖z − w‖∞ and ‖z − previous z‖∞."""
    residual = 0.0
    for start in range(w.shape[0]):
        under = 0.0
        for column in range(min(w.shape[1], reach[start])):
            under += change[start + column]
            p = start, column
            residual = max(residual, max(abs(under), abs(w[p] + under - z[p])))
            z[p] = w[p] + under
    return residual


@allocating_kernel
def nonzeros(z: Floats, zero: float) -> tuple[Ints, Ints, int]:
    """The pointers above `zero`, and how many tokens they cover before they leave a hole."""
    starts, lengths = np.empty(z.size, dtype=np.int32), np.empty(z.size, dtype=np.int32)
    size = reached = 0
    for start in range(z.shape[0]):
        for column in range(z.shape[1]):
            if z[start, column] > zero and start <= reached:
                starts[size], lengths[size] = start, column + 1
                size += 1
                reached = max(reached, start + column + 1)
    return starts[:size], lengths[:size], reached


@allocating_kernel
def gram_band(reach: Ints, longest: int) -> Floats:
    """XXᵀ as a band: [j, t] counts the pointers over both j and j + t."""
    band = np.zeros((len(reach), longest))
    for start in range(len(reach)):
        most = min(longest, reach[start])
        for near in range(most):
            for far in range(near, most):
                band[start + near, far - near] += most - far
    return band


@allocating_kernel
def sweep_multipliers(band: Floats, wanted: Floats, alpha: Floats, change: Floats) -> float:
    """One Gauss–Seidel sweep towards the least ½δᵀXXᵀδ − wanted·δ with α + δ ≥ 0.

    `change` is δ. Returns the most that the sweep moved a token's coverage.
    """
    tokens, longest = band.shape
    moved = 0.0
    for j in range(tokens):
        left = wanted[j]
        for t in range(1, min(longest, tokens - j)):
            left -= band[j, t] * change[j + t]
        for t in range(min(longest - 1, j), 0, -1):
            left -= band[j - t, t] * change[j - t]
        new = max(left * (1 / band[j, 0]), -alpha[j])
        moved = max(moved, abs(new - change[j]) * band[j, 0])
        change[j] = new
    return moved


@allocating_kernel
def cheapest_cover(cost: Floats) -> tuple[Ints, Ints]:
    """The starts and lengths of a cheapest cover, where `cost` is [start, length − 1].

    `reach` is the length of the longest pointer from each position.
    """
    tokens, longest = cost.shape
    best = np.zeros(tokens + 1)
    last_start = np.full(tokens + 1, -1, dtype=np.int32)
    last_length = np.zeros(tokens + 1, dtype=np.int16)
    for start in range(tokens):
        cheapest, chosen = np.inf, 0
        for length in range(min(longest, tokens - start), 0, -1):
            if cost[start, length - 1] <= cheapest:
                cheapest, chosen = cost[start, length - 1], length
            end = start + length
            if cheapest < np.inf and (last_start[end] < 0 or best[start] + cheapest < best[end]):
                best[end] = best[start] + cheapest
                last_start[end], last_length[end] = start, chosen

    starts = np.empty(tokens, dtype=np.int32)
    lengths = np.empty(tokens, dtype=np.int32)
    entry = end = tokens
    while end > 0:
        entry -= 1
        starts[entry], lengths[entry] = last_start[end], last_length[end]
        end = int(last_start[end])
    return starts[entry:].copy(), lengths[entry:].copy()

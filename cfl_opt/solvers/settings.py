"""What steers `exact` and `anytime`. No setting can change whether a bound is true.

Tests and the ablation pass these to `solve`. They are no part of the public interface.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parts:
    """Each can be switched off. docs/benchmarks.md shows what it is worth."""

    # Covers
    samples: bool = True  # under a budget, parts of a long text are solved first
    smaller_k: bool = True  # and so is the same text with shorter strings
    slope_scaling: bool = True  # gives the first cover
    restarts: bool = True  # of slope scaling, where the text has long repeats
    local_search: bool = True  # every heuristic of the scheduler
    dives: bool = True
    swaps: bool = True
    priced_search: bool = True
    # Bounds
    polishing: bool = True
    fixing: bool = True
    cuts: bool = True
    strong_branching: bool = True
    simplex: bool = True


@dataclass(frozen=True)
class Limits:
    """The sizes at which the search changes its ways."""

    least_sample_tokens: int = 30_000
    sample_tokens_per_place: int = 200  # of the budget
    first_k: int = 16  # the least of the smaller values of k
    few_pointers: int = 50_000  # with no more, no smaller k is needed
    few_fractional: int = 24  # with no more fractional strings, branching may beat cutting
    many_fractional: int = 150  # with more, strong branching may pay
    resolution: float = 0.01  # of a typical price: a finer margin is left to the simplex
    tree_pointers: int = 2_500_000  # with more, no tree ends, and a node takes tens of megabytes
    open_node_bytes: int = 300_000_000  # past this, the search goes depth first
    proof_prices: int = 2**24  # past this, a proof is given up unless it was asked for


@dataclass(frozen=True)
class Settings:
    parts: Parts = Parts()
    limits: Limits = Limits()

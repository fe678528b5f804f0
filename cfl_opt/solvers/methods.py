"""The methods, and what each can do. Importing this loads none of them."""

from typing import NamedTuple


class Method(NamedTuple):
    """`solvers/<name>.py` has a function `search(run)` that carries the method out."""

    summary: str
    has_bound: bool = False
    has_proof: bool = False
    needs_plain_lam: bool = False  # closes gaps in floating point, so an awkward λ is bracketed


METHODS = {
    "exact": Method("prices, local search, then branch and cut", True, True, True),
    "ilp": Method("the textbook ILP in PuLP", has_bound=True, needs_plain_lam=True),
    "brute": Method("enumeration, for tiny inputs", has_bound=True),
    "anytime": Method("prices and local search, for any size", has_bound=True, has_proof=True),
    "reweighted": Method("reweighted relaxations by ADMM (NIPS 2013)", has_bound=True),
    "homotopy": Method("homotopy by linearised ADMM (AISTATS 2014)", has_bound=True),
    "rounding": Method("threshold the LP, then encode", has_bound=True),
    "greedy": Method("add the string that saves most, while one does"),
    "bpe": Method("byte-pair merges"),
}

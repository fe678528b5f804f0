"""The methods, and what each can do. Importing this loads none of them."""

from typing import NamedTuple

from ..core.rules import RULE_NAMES

EVERY_RULE = (*RULE_NAMES, "weights")
TOKENISER_RULES = ("overlap", "max_strings", "free_tokens", "weights")


class Method(NamedTuple):
    search: str  # the function that carries it out, as module:name under solvers/
    summary: str
    keeps: tuple[str, ...] = EVERY_RULE  # the rules that it can keep; it refuses any other
    has_bound: bool = True
    needs_plain_lam: bool = False  # closes gaps in floating point, so an awkward λ is bracketed


METHODS = {
    "exact": Method(
        "exact.search:search", "prices, local search, then branch and cut", needs_plain_lam=True
    ),
    "ilp": Method("ilp:search", "the textbook ILP in PuLP", needs_plain_lam=True),
    "brute": Method("brute:search", "enumeration, for tiny inputs"),
    "anytime": Method("exact.search:anytime", "prices and local search, for any size"),
    "reweighted": Method(
        "baselines.reweighted:search", "reweighted relaxations by ADMM (NIPS 2013)", keeps=()
    ),
    "homotopy": Method(
        "baselines.homotopy:search", "homotopy by linearised ADMM (AISTATS 2014)", keeps=()
    ),
    "rounding": Method("baselines.rounding:search", "threshold the LP, then encode"),
    "greedy": Method("baselines.greedy:search", "add the string that saves most", has_bound=False),
    "bpe": Method("baselines.bpe:search", "byte-pair merges", TOKENISER_RULES, has_bound=False),
}

"""One instance of the program."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from ._support.rationals import Number, to_fraction, to_integer
from .corpus import Corpus
from .costs import CostModel, PointerCost, StringCost, cost_grid, named_costs, tabulate_costs
from .errors import InputError

MAX_STRING_LENGTH = 10_000
MAX_POINTERS = 2**31 - 1


@dataclass(frozen=True, init=False)
class Problem:
    """Cover `corpus` with pointers to strings of at most `k` tokens, at least cost.

        minimise    d·w + Σ_s c(s) · max_{p in J(s)} w_p
        subject to  Xw ≥ 1,  w binary

    `costs` names c and d: `length` (Paskov et al., NIPS 2013), `constant` or `bits`. Your own
    `string_cost(string)` replaces c, and `pointer_cost(string, document, start)` replaces d;
    `document` is an index. `lam` multiplies every pointer's cost, and is kept as a fraction.

    >>> Problem(Corpus.from_texts(["manamana"], unit="char"), k=8, lam=0.1).lam
    Fraction(1, 10)
    """

    corpus: Corpus
    k: int
    lam: Fraction
    costs: CostModel

    def __init__(
        self,
        corpus: Corpus,
        k: int = 5,
        lam: Number = 1,
        *,
        costs: str | CostModel = "length",
        string_cost: StringCost | None = None,
        pointer_cost: PointerCost | None = None,
    ) -> None:
        if isinstance(corpus, Problem):
            raise InputError("expected a Corpus, not a Problem: pass problem.corpus")
        if not isinstance(corpus, Corpus):
            raise InputError("a problem needs a Corpus: see Corpus.from_texts and read_corpus")
        object.__setattr__(self, "corpus", corpus)
        object.__setattr__(self, "k", to_integer(k, "k", least=1))
        object.__setattr__(self, "lam", to_fraction(lam, "λ"))
        if self.longest > MAX_STRING_LENGTH:
            raise InputError(f"strings are limited to {MAX_STRING_LENGTH:,} tokens: lower k")
        if corpus.token_count * self.longest > MAX_POINTERS:
            raise InputError(f"tokens × k is limited to {MAX_POINTERS:,}: lower k")
        if not isinstance(costs, CostModel):
            costs = named_costs(costs, corpus, self.longest)
        if string_cost is not None or pointer_cost is not None:
            costs = tabulate_costs(corpus, self.longest, costs, string_cost, pointer_cost)
        object.__setattr__(self, "costs", costs)

    def __repr__(self) -> str:
        return f"Problem({self.corpus!r}, k={self.k}, lam={self.lam}, costs={self.costs.model!r})"

    def _repr_html_(self) -> str:
        from .display import problem_html

        return problem_html(self)

    def with_lam(self, lam: Number) -> Problem:
        """The same corpus, k and costs at another λ."""
        return Problem(self.corpus, self.k, lam, costs=self.costs)

    @cached_property
    def longest(self) -> int:
        """The length of the longest string: k, unless every document is shorter."""
        return min(self.k, int(self.corpus.lengths.max(initial=1)))

    @cached_property
    def grid(self) -> Fraction:
        """Every cover's cost is a multiple of this, so bounds round up to one."""
        return cost_grid(self.costs, self.longest, self.lam)


def require_problem(value: object, function: str, more_arguments: str = "") -> None:
    if not isinstance(value, Problem):
        usage = f"{function}(Problem(corpus){more_arguments})"
        raise InputError(f"{function} needs a Problem: write {usage}")

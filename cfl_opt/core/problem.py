"""One instance of the program."""

from __future__ import annotations

from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from .._support.moved import PickledByFields
from .._support.rationals import Number, round_up, to_fraction, to_integer
from ..errors import InfeasibleError, InputError
from .corpus import Corpus
from .costs import (
    CostModel,
    Costs,
    EffectiveCosts,
    PointerCost,
    StringCost,
    TableCosts,
    named_costs,
    tabulate_costs,
)
from .repeats import Repeats
from .rules import Rules, Strings, to_strings
from .spans import Spans, spans_of
from .spelling import quoted
from .tokenizer import String

MAX_STRING_LENGTH = 10_000
MAX_POINTERS = 2**31 - 1


@dataclass(frozen=True, init=False)
class Problem(PickledByFields):
    """Cover a corpus with pointers to strings of at most `k` tokens, at least cost::

        minimise    Σ_p weight(p) · d_p w_p + Σ_s c(s) z_s
        subject to  Xw ≥ 1, or Xw = 1 without overlaps
                    w_p ≤ z_s      for each pointer p and its string s
                    z_s = 1 if s is required, and 0 if it is forbidden, not allowed or too rare
                    Σ_s z_s ≤ max_strings
                    w, z binary

    Parameters
    ----------
    lam : number or str
        λ, which multiplies every pointer's cost. It is kept as an exact fraction.
    costs : {"length", "constant", "bits", "pointers"} or Costs
        The model for c and d. `length` is that of Paskov et al. (NIPS 2013).
    string_cost : callable, optional
        ``string_cost(string)`` replaces c.
    pointer_cost : callable, optional
        ``pointer_cost(string, document, start)`` replaces d; `document` is an index.
    overlap : bool
        If false, each token lies under exactly one pointer.
    max_strings : int, optional
        The budget. Required strings count towards it.
    free_tokens : bool
        If true, strings of one token cost nothing and are outside the budget.
    require, forbid : list of strings
        Each is text, tokenised like the corpus, or a tuple of tokens. A required string is in
        the dictionary and paid for, used or not. `forbid` wins over `free_tokens`.
    allow : list of strings, optional
        Forbids all others, but for the required and the free.
    escape : number or str, optional
        Any token may be written out, at λ × its document's weight × this cost. That is one more
        pointer at each position. It needs no string, so no rule on strings applies to it.
    min_count : int
        A string of two or more tokens must occur so many times, unless it is required. Each
        position where it starts counts, as often as its document's weight.

    Raises
    ------
    InfeasibleError
        If a required string is forbidden, longer than k or not in the corpus.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem
    >>> corpus = Corpus.from_texts(["manamana"], unit="char")
    >>> Problem(corpus, k=8, lam=0.1).lam
    Fraction(1, 10)
    >>> Problem(corpus, overlap=False, max_strings=2, require=["na"]).rules.describe()
    ['no overlaps', 'at most 2 strings', '1 string required']
    """

    corpus: Corpus
    k: int
    lam: Fraction
    costs: CostModel
    overlap: bool = True
    max_strings: int | None = None
    free_tokens: bool = False
    require: tuple[String, ...] = ()
    forbid: tuple[String, ...] = ()
    allow: tuple[String, ...] | None = None
    escape: Fraction | None = None
    min_count: int = 1

    def __init__(
        self,
        corpus: Corpus,
        k: int = 5,
        lam: Number = 1,
        *,
        costs: str | CostModel = "length",
        string_cost: StringCost | None = None,
        pointer_cost: PointerCost | None = None,
        overlap: bool = True,
        max_strings: int | None = None,
        free_tokens: bool = False,
        require: Strings | None = (),
        forbid: Strings | None = (),
        allow: Strings | None = None,
        escape: Number | None = None,
        min_count: int = 1,
    ) -> None:
        if isinstance(corpus, Problem):
            raise InputError("expected a Corpus, not a Problem: pass problem.corpus")
        if not isinstance(corpus, Corpus):
            raise InputError("a problem needs a Corpus: see Corpus.from_texts and read_corpus")
        vars(self).update(
            corpus=corpus,
            k=to_integer(k, "k", least=1),
            lam=to_fraction(lam, "λ"),
            overlap=_to_flag(overlap, "overlap"),
            max_strings=None if max_strings is None else to_integer(max_strings, "max_strings", 0),
            free_tokens=_to_flag(free_tokens, "free_tokens"),
            require=() if require is None else to_strings(corpus, require, "require"),
            forbid=() if forbid is None else to_strings(corpus, forbid, "forbid"),
            allow=None if allow is None else to_strings(corpus, allow, "allow"),
            escape=None if escape is None else _to_escape(escape),
            min_count=to_integer(min_count, "min_count", least=1),
        )
        if self.longest > MAX_STRING_LENGTH:
            raise InputError(f"strings are limited to {MAX_STRING_LENGTH:,} tokens: lower k")
        if int(corpus.lengths @ np.minimum(corpus.lengths, self.longest)) > MAX_POINTERS:
            raise InputError(f"tokens × k is limited to {MAX_POINTERS:,}: lower k")
        if isinstance(costs, TableCosts):
            if not costs.fits(corpus, self.longest):
                raise InputError(
                    f"the table of costs is for one corpus, and for k up to {costs.longest}"
                )
            if self.longest < costs.longest:  # it is cut down
                string_cost = string_cost or costs.string_cost
        elif not isinstance(costs, Costs):  # a named model is worked out for this corpus and k
            name = costs.model if isinstance(costs, CostModel) else costs
            costs = named_costs(name, corpus, self.longest)
        if string_cost is not None or pointer_cost is not None:
            costs = tabulate_costs(corpus, self.longest, costs, string_cost, pointer_cost)
        vars(self).update(costs=costs)
        # Each refuses what it cannot work out. The grid also codes a table of costs, which later
        # would take a solve past its time limit.
        self.grid, self._required_spans  # noqa: B018

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if isinstance(self.costs, TableCosts) and self.costs.corpus is None:  # from release 0.1.0
            vars(self.costs).update(corpus=self.corpus)

    def __repr__(self) -> str:
        parts = [f"{self.corpus!r}, k={self.k}, lam={self.lam}, costs={self.costs.model!r}"]
        return f"Problem({', '.join(parts + self.rules.describe())})"

    def _repr_html_(self) -> str:
        from ..display import problem_html

        return problem_html(self)

    def replace(self, **changes: Any) -> Problem:
        """A copy with some arguments of `Problem` changed, and every other kept.

        Custom costs do not stretch to another corpus or a greater k.

        Examples
        --------
        >>> from cfl_opt import Corpus, Problem
        >>> problem = Problem(Corpus.from_texts(["to be"]), max_strings=2)
        >>> problem.replace(lam=2).max_strings
        2
        """
        kept = {field.name: getattr(self, field.name) for field in fields(self)}
        return Problem(**kept | changes)

    def with_lam(self, lam: Number) -> Problem:
        """The same as ``replace(lam=lam)``."""
        return self.replace(lam=lam)

    @cached_property
    def longest(self) -> int:
        """The length of the longest string: k, unless every document is shorter."""
        return min(self.k, int(self.corpus.lengths.max(initial=1)))

    @cached_property
    def grid(self) -> Fraction:
        """Every cover's cost is a multiple of this, so bounds round up to one."""
        return self.effective_costs.grid(self.lam)

    @cached_property
    def rules(self) -> Rules:
        """The rules together. Its ``describe()`` lists those in force."""
        repeats = Repeats(self.corpus, self.longest, self.min_count)
        return Rules(
            overlap=self.overlap,
            max_strings=self.max_strings,
            free_tokens=self.free_tokens,
            require=frozenset(self.require),
            forbid=frozenset(self.forbid),
            allow=None if self.allow is None else frozenset(self.allow),
            escape=self.escape,
            min_count=self.min_count,
            repeats=repeats if self.min_count > 1 else None,
        )

    @cached_property
    def effective_costs(self) -> EffectiveCosts:
        """`costs`, with free tokens, escapes and the documents' weights applied."""
        return EffectiveCosts(self.costs, self.corpus, self.longest, self.free_tokens, self.escape)

    @cached_property
    def _required_spans(self) -> Spans:
        spans = spans_of(self.corpus, self.require)
        for string, position in zip(self.require, spans.positions.tolist(), strict=True):
            for is_at_fault, fault in (
                (string in self.rules.forbid, "is also forbidden"),
                (len(string) > self.k, f"is longer than k = {self.k}"),
                (position < 0, "does not occur in the corpus"),
            ):
                if is_at_fault:
                    shown = quoted(self.corpus, string)
                    raise InfeasibleError(f"the required string {shown} {fault}")
        return spans


def required_spans(problem: Problem) -> Spans:
    """One occurrence of each required string."""
    return problem._required_spans


def least_slope(problem: Problem, lam: Fraction, bound: Fraction) -> Fraction:
    """The least that the optimum rises per unit of λ above `lam`, where it is at least `bound`.

    Rules can call for more pointers than the documents' lengths do. The bound then shows it: what
    the dictionary cannot account for, the pointers must.
    """
    costs = problem.effective_costs
    if not (problem.rules.names and lam and costs.steps[1]):
        return costs.least_pointer_cost
    dearest_dictionary = costs.dearest[0] + costs.dictionary_cost(problem.require)
    shown = round_up((bound - dearest_dictionary) / lam, costs.steps[1])
    return max(costs.least_pointer_cost, shown)


def require_problem(value: object, function: str, more_arguments: str = "") -> None:
    if not isinstance(value, Problem):
        usage = f"{function}(Problem(corpus){more_arguments})"
        raise InputError(f"{function} needs a Problem: write {usage}")


def _to_escape(cost: object) -> Fraction:
    if isinstance(cost, bool | np.bool_):  # False would make every token free to write out
        raise InputError(f"escape must be a cost such as 2, or None for no escapes, not {cost}")
    return to_fraction(cost, "the cost of an escape")


def _to_flag(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r:.60}")
    return bool(value)

"""c(s) for each string, and for each pointer the cost that λ multiplies.

A cost model states them. `EffectiveCosts` is what a cover pays, with the rules and the weights.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain
from operator import mul
from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats, Ints
from .._support.moved import PickledByFields
from .._support.rationals import Number, common_divisor, step_of, to_fraction
from ..errors import InputError
from .corpus import Corpus
from .tokenizer import String

StringCost = Callable[[String], Number]
PointerCost = Callable[[String, int, int], Number]

MODELS = ("length", "constant", "bits", "pointers")
MAX_TABLE_POINTERS = 5_000_000


@dataclass(frozen=True)
class AffineCosts:
    """c(s) = per_string + per_token · |s|, and every pointer costs per_pointer."""

    model: str
    per_string: int | Fraction
    per_token: int | Fraction
    per_pointer: int | Fraction

    def string_cost(self, string: String) -> Fraction:
        """c(s), for a tuple of tokens."""
        return Fraction(self.per_string + self.per_token * len(string))

    def pointer_cost(self, position: int, length: int) -> Fraction:
        """A pointer's cost, before λ multiplies it."""
        return Fraction(self.per_pointer)

    def dictionary_cost(self, dictionary: Sequence[String]) -> Fraction:
        """Σ c(s)."""
        tokens = sum(map(len, dictionary))
        return Fraction(self.per_string * len(dictionary) + self.per_token * tokens)

    def distinct_costs(self, longest: int) -> tuple[set[Fraction], set[Fraction]]:
        """The costs that strings of up to `longest` tokens can have, and those of pointers."""
        sizes = range(1, longest + 1)
        strings = {Fraction(self.per_string + self.per_token * size) for size in sizes}
        return strings, {Fraction(self.per_pointer)}


class Costs(AffineCosts):
    """A cost model of three exact numbers, none negative, for a problem of any size::

        c(s) = per_string + per_token · |s|        d_p = per_pointer

    The defaults are those of the model `length`. `model` has the numbers as text, which
    ``Problem(costs=…)`` and ``--costs`` also take.

    Examples
    --------
    >>> from cfl_opt import Costs
    >>> Costs(per_string=0.5, per_pointer=2).model
    'string=1/2,token=1,pointer=2'
    """

    def __init__(
        self, per_string: Number = 0, per_token: Number = 1, per_pointer: Number = 1
    ) -> None:
        string = to_fraction(per_string, "the cost per string")
        token = to_fraction(per_token, "the cost per token")
        pointer = to_fraction(per_pointer, "the cost per pointer")
        super().__init__(f"string={string},token={token},pointer={pointer}", string, token, pointer)

    def __repr__(self) -> str:
        numbers = self.per_string, self.per_token, self.per_pointer
        shown = (int(x) if x.denominator == 1 else str(x) for x in numbers)
        return "Costs(per_string={!r}, per_token={!r}, per_pointer={!r})".format(*shown)


class Coded(NamedTuple):
    """A cost for each pointer, by position and then length, as `values[codes[p]]`."""

    values: list[Fraction]
    codes: Ints

    @classmethod
    def of(cls, costs: Iterable[Fraction]) -> Coded:
        # Pairs of integers hash several times faster than fractions do.
        number: dict[tuple[int, int], int] = {}
        index = [number.setdefault(cost.as_integer_ratio(), len(number)) for cost in costs]
        return cls([Fraction(*ratio) for ratio in number], np.array(index, dtype=np.int32))


@dataclass(frozen=True)
class TableCosts(PickledByFields):
    """A cost for every string and every pointer of one corpus."""

    strings: Mapping[String, Fraction] = field(hash=False, repr=False)
    pointers: Sequence[Sequence[Fraction]] = field(hash=False, repr=False)  # [position][length − 1]
    model: str = "table"
    corpus: Corpus | None = field(default=None, compare=False, repr=False)  # None in release 0.1.0

    def fits(self, corpus: Corpus, longest: int) -> bool:
        """Whether it has a cost for each pointer of this text, whatever the documents' weights."""
        own = self.corpus
        is_same_text = own is corpus or (own is not None and own.documents == corpus.documents)
        return is_same_text and longest <= self.longest

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.pointers), default=1)

    def string_cost(self, string: String) -> Fraction:
        return self.strings[string]

    def pointer_cost(self, position: int, length: int) -> Fraction:
        return self.pointers[position][length - 1]

    def dictionary_cost(self, dictionary: Sequence[String]) -> Fraction:
        return sum(map(self.string_cost, dictionary), Fraction(0))

    def distinct_costs(self, longest: int) -> tuple[list[Fraction], list[Fraction]]:
        return self.coded[0].values, self.coded[1].values

    @cached_property
    def coded(self) -> tuple[Coded, Coded]:
        """For each pointer, the cost of its string, and its own."""
        assert self.corpus is not None
        tokens = tuple(chain.from_iterable(self.corpus.documents))
        strings = (
            self.strings[tokens[start : start + column + 1]]
            for start, row in enumerate(self.pointers)
            for column in range(len(row))
        )
        return Coded.of(strings), Coded.of(chain.from_iterable(self.pointers))

    @cached_property
    def steps(self) -> tuple[Fraction, Fraction]:
        return step_of(self.coded[0].values), step_of(self.coded[1].values)


CostModel = AffineCosts | TableCosts


def named_costs(model: str, corpus: Corpus, longest: int) -> AffineCosts:
    """One of MODELS, for strings of up to `longest` tokens, or text such as `token=2,pointer=1`.

    In the `bits` code a string is its length and then its tokens. A pointer is a string's number
    (a cover needs at most one string per token) and how far it overlaps the pointer before it.
    """
    if model == "length":
        return AffineCosts(model, per_string=0, per_token=1, per_pointer=1)
    if model == "constant":
        return AffineCosts(model, per_string=1, per_token=0, per_pointer=1)
    if model == "pointers":
        return AffineCosts(model, per_string=0, per_token=0, per_pointer=1)
    if model == "bits":
        length_bits = (longest - 1).bit_length()
        token_bits = max(1, (len(corpus.vocabulary) - 1).bit_length())
        number_bits = max(1, (int(corpus.weights @ corpus.lengths) - 1).bit_length())
        return AffineCosts(model, length_bits, token_bits, number_bits + length_bits)
    items = [item.partition("=") for item in str(model).lower().split(",")]
    numbers = {"per_" + name.strip().removeprefix("per_"): value for name, _, value in items}
    if len(numbers) < len(items) or numbers.keys() - {"per_string", "per_token", "per_pointer"}:
        raise InputError(
            f"costs must be one of {', '.join(MODELS)}, "
            f"or numbers as in string=0,token=1,pointer=1, not {model!r:.60}"
        )
    return Costs(**numbers)


def tabulate_costs(
    corpus: Corpus,
    longest: int,
    defaults: CostModel,
    string_cost: StringCost | None,
    pointer_cost: PointerCost | None,
) -> TableCosts:
    """Ask the user's functions once for each cost, so that a problem cannot change afterwards."""
    if corpus.token_count * longest > MAX_TABLE_POINTERS:
        raise InputError(f"custom costs are limited to tokens × k ≤ {MAX_TABLE_POINTERS:,}")
    string_cost = string_cost or defaults.string_cost
    strings: dict[String, Fraction] = {}
    pointers: list[list[Fraction]] = []
    for number, document in enumerate(corpus.documents):
        for start in range(len(document)):
            row = []
            for length in range(1, min(longest, len(document) - start) + 1):
                string = document[start : start + length]
                if string not in strings:
                    strings[string] = to_fraction(string_cost(string), f"the cost of {string!r}")
                if pointer_cost is None:
                    row.append(defaults.pointer_cost(len(pointers), length))
                else:
                    cost = pointer_cost(string, number, start)
                    row.append(to_fraction(cost, f"the cost of a pointer to {string!r}"))
            pointers.append(row)
    return TableCosts(strings, pointers, corpus=corpus)


@dataclass(frozen=True, eq=False)
class EffectiveCosts:
    """Has the methods of a cost model. A pointer's cost is before λ multiplies it.

    An escape is the pointer of length 0, and its string is the empty one.
    """

    stated: CostModel
    corpus: Corpus
    longest: int
    free_tokens: bool
    escape: Fraction | None = None

    def string_cost(self, string: String) -> Fraction:
        is_free = len(string) <= self.free_tokens
        return Fraction(0) if is_free else self.stated.string_cost(string)

    def pointer_cost(self, position: int, length: int) -> Fraction:
        cost = self.stated.pointer_cost(position, length) if length else self.escape or Fraction(0)
        return cost * int(self.position_weights[position]) if self.corpus.is_weighted else cost

    def dictionary_cost(self, dictionary: Sequence[String]) -> Fraction:
        paid = [s for s in dictionary if len(s) > 1] if self.free_tokens else dictionary
        return self.stated.dictionary_cost(paid)

    def total_string_cost(self, positions: Ints, lengths: Ints) -> Fraction:
        """`dictionary_cost` of the strings at these places."""
        if not isinstance(costs := self.stated, AffineCosts):
            strings = map(self.corpus.string_at, positions.tolist(), lengths.tolist())
            return self.dictionary_cost(list(strings))
        paid = lengths[lengths > self.free_tokens]
        return Fraction(costs.per_string * len(paid) + costs.per_token * int(paid.sum()))

    def total_pointer_cost(self, positions: Ints, lengths: Ints) -> Fraction:
        """Of real pointers, and not of escapes."""
        if isinstance(self.stated, AffineCosts):
            return Fraction(self.stated.per_pointer * self._total_weight(positions))
        return sum(map(self.pointer_cost, positions.tolist(), lengths.tolist()), Fraction(0))

    def total_escape_cost(self, positions: Ints) -> Fraction:
        return (self.escape or Fraction(0)) * self._total_weight(positions)

    def _total_weight(self, positions: Ints) -> int:
        if not self.corpus.is_weighted:
            return len(positions)
        counts = np.bincount(self.corpus.document_of(positions), minlength=len(self.corpus))
        return sum(map(mul, counts.tolist(), self.corpus.weights.tolist()))

    def in_floats(self, positions: Ints, lengths: Ints) -> tuple[Floats, Floats]:
        """For each of many pointers, in floating point: the cost of its string, and its own."""
        if isinstance(costs := self.stated, AffineCosts):
            c = float(costs.per_string) + float(costs.per_token) * lengths
            d = np.full(len(lengths), float(costs.per_pointer))
        else:
            first, strings, pointers = self._table_in_floats
            places = first[positions] + lengths - 1
            c, d = strings[places], pointers[places]
        c[lengths <= self.free_tokens], d[lengths == 0] = 0, float(self.escape or 0)
        return c, d * self.position_weights[positions] if self.corpus.is_weighted else d

    @cached_property
    def _table_in_floats(self) -> tuple[Ints, Floats, Floats]:
        """Each position's first pointer, the cost of each pointer's string, and its own."""
        table = self.stated
        assert isinstance(table, TableCosts)
        strings, pointers = (np.array(values, dtype=float)[codes] for values, codes in table.coded)
        return np.cumsum([0, *map(len, table.pointers)]), strings, pointers

    @cached_property
    def _distinct(self) -> tuple[Collection[Fraction], Collection[Fraction]]:
        return self.stated.distinct_costs(self.longest)

    @cached_property
    def greatest_costs(self) -> tuple[Fraction, Fraction]:
        """The greatest stated cost of a string, and of a pointer or an escape, before weights."""
        strings, pointers = (max(costs, default=Fraction(0)) for costs in self._distinct)
        return strings, max(pointers, self.escape or Fraction(0))

    @cached_property
    def position_weights(self) -> Ints:
        """For each position, the weight of its document."""
        return np.repeat(self.corpus.weights, self.corpus.lengths)

    @cached_property
    def steps(self) -> tuple[Fraction, Fraction]:
        """Every string's cost is a multiple of the first, and every pointer's of the second."""
        costs = self.stated
        if isinstance(costs, AffineCosts):
            lengths = range(1 + self.free_tokens, self.longest + 1)[:2]
            strings = step_of(Fraction(costs.per_string + costs.per_token * n) for n in lengths)
            pointers = Fraction(costs.per_pointer)
        else:
            strings, pointers = costs.steps
        pointers = step_of([pointers, self.escape or Fraction(0)])
        weights = self.corpus.weights[self.corpus.lengths > 0]
        return strings, pointers * max(1, int(np.gcd.reduce(weights)))

    def grid(self, lam: Fraction) -> Fraction:
        """Every cover's cost at `lam` is a multiple of this."""
        return common_divisor([self.steps[0], lam * self.steps[1]])

    @cached_property
    def least_pointer_cost(self) -> Fraction:
        """No cover's pointers cost less: each document, in pieces of k tokens and a shorter last
        one, needs a pointer for each piece or an escape for each of the piece's tokens."""
        corpus, k, escape = self.corpus, self.longest, self.escape
        pointer = min(self._distinct[1], default=Fraction(0))
        if escape is None:
            return pointer * int(corpus.weights @ -(-corpus.lengths // k))
        pieces = np.zeros(k + 1, dtype=np.int64)  # by length, each as often as its weight
        np.add.at(pieces, corpus.lengths % k, corpus.weights)
        pieces[k] = corpus.weights @ (corpus.lengths // k)
        costs = (min(pointer, escape * length) for length in range(k + 1))
        return sum(map(mul, costs, pieces.tolist()), Fraction(0))

    @cached_property
    def dearest(self) -> tuple[Fraction, Fraction]:
        """The most that the strings in use, and the pointers, of some optimal cover can cost.

        Without the pointers that it could spare, a cover has at most one for each token.
        """
        (strings, pointers), corpus = self.greatest_costs, self.corpus
        return corpus.token_count * strings, int(corpus.weights @ corpus.lengths) * pointers

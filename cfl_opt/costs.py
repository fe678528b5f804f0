"""Cost models: c(s) for each string, and for each pointer the cost that λ multiplies."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from ._support.arrays import Ints
from ._support.rationals import Number, common_divisor, to_fraction
from .corpus import Corpus
from .errors import InputError
from .tokenizer import String

StringCost = Callable[[String], Number]
PointerCost = Callable[[String, int, int], Number]

MODELS = ("length", "constant", "bits")
MAX_TABLE_POINTERS = 5_000_000


@dataclass(frozen=True)
class AffineCosts:
    """c(s) = per_string + per_token · |s|, and every pointer costs per_pointer."""

    model: str
    per_string: int
    per_token: int
    per_pointer: int

    def string_cost(self, string: String) -> Fraction:
        return Fraction(self.per_string + self.per_token * len(string))

    def pointer_cost(self, position: int, length: int) -> Fraction:
        return Fraction(self.per_pointer)

    def dictionary_cost(self, dictionary: Sequence[String]) -> Fraction:
        tokens = sum(map(len, dictionary))
        return Fraction(self.per_string * len(dictionary) + self.per_token * tokens)

    def total_pointer_cost(self, positions: Ints, lengths: Ints) -> Fraction:
        return Fraction(self.per_pointer * len(positions))

    def distinct_costs(self, longest: int) -> tuple[set[Fraction], set[Fraction]]:
        """The costs of strings of up to `longest` tokens, and those of pointers."""
        sizes = range(1, longest + 1)
        strings = {Fraction(self.per_string + self.per_token * size) for size in sizes}
        return strings, {Fraction(self.per_pointer)}


@dataclass(frozen=True)
class TableCosts:
    """A cost for every string and every pointer of one corpus."""

    strings: Mapping[String, Fraction] = field(hash=False, repr=False)
    pointers: Sequence[Sequence[Fraction]] = field(hash=False, repr=False)  # [position][length − 1]
    model: str = "table"

    def string_cost(self, string: String) -> Fraction:
        return self.strings[string]

    def pointer_cost(self, position: int, length: int) -> Fraction:
        return self.pointers[position][length - 1]

    def dictionary_cost(self, dictionary: Sequence[String]) -> Fraction:
        return sum(map(self.string_cost, dictionary), Fraction(0))

    def total_pointer_cost(self, positions: Ints, lengths: Ints) -> Fraction:
        return sum(map(self.pointer_cost, positions.tolist(), lengths.tolist()), Fraction(0))

    def distinct_costs(self, longest: int) -> tuple[set[Fraction], set[Fraction]]:
        return self._distinct

    @cached_property
    def _distinct(self) -> tuple[set[Fraction], set[Fraction]]:
        return set(self.strings.values()), {cost for row in self.pointers for cost in row}


CostModel = AffineCosts | TableCosts


def named_costs(model: str, corpus: Corpus, longest: int) -> AffineCosts:
    """`length`, `constant` or `bits`, for strings of up to `longest` tokens.

    In the `bits` code a string is its length and then its tokens. A pointer is a string's number
    (a cover needs at most one string per token) and how far it overlaps the pointer before it.
    """
    if model == "length":
        return AffineCosts(model, per_string=0, per_token=1, per_pointer=1)
    if model == "constant":
        return AffineCosts(model, per_string=1, per_token=0, per_pointer=1)
    if model == "bits":
        length_bits = (longest - 1).bit_length()
        token_bits = max(1, (len(corpus.vocabulary) - 1).bit_length())
        number_bits = max(1, (corpus.token_count - 1).bit_length())
        return AffineCosts(model, length_bits, token_bits, number_bits + length_bits)
    raise InputError(f"costs must be one of {', '.join(MODELS)}, not {model!r:.60}")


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
    return TableCosts(strings, pointers)


def cost_grid(costs: CostModel, longest: int, lam: Fraction) -> Fraction:
    """The greatest common divisor of all costs. Every objective is a multiple of it."""
    strings, pointers = costs.distinct_costs(longest)
    return common_divisor([*strings, *(lam * cost for cost in pointers)])


def least_pointer_cost(costs: CostModel, corpus: Corpus, longest: int) -> Fraction:
    """No cover's pointers cost less: it needs ⌈length / k⌉ of them for each document."""
    cheapest = min(costs.distinct_costs(longest)[1], default=Fraction(0))
    return cheapest * int((-(-corpus.lengths // longest)).sum())

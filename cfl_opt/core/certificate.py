"""The proof that a result carries: a tree in preorder, whose leaves are token prices."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from .._support.arrays import Ints
from .tokenizer import String


@dataclass(frozen=True, eq=False)
class Pairs:
    """Acts as a tuple of pairs. A large proof has millions, which are slow to make as tuples."""

    firsts: Ints
    seconds: Ints

    def __len__(self) -> int:
        return len(self.firsts)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.firsts.tolist(), self.seconds.tolist(), strict=True)


@dataclass(frozen=True, eq=False)
class Prices:
    """A leaf: a price for every token or, with `positions`, changes to the previous leaf's."""

    values: Ints
    positions: Ints | None = None
    cut_prices: tuple[tuple[int, int], ...] | Pairs = ()  # (index among the cuts in force, price)


@dataclass(frozen=True)
class Branch:
    """Followed by the subtree with `string` forced in, then the one with it forced out."""

    string: String


@dataclass(frozen=True)
class Between:
    """Followed by a subtree for each of two values of λ, around the problem's own."""

    lams: tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Above:
    """Followed by a subtree for a value of λ below the problem's own."""

    lam: Fraction


class Cut(NamedTuple):
    """Half a sum of rows, rounded up. A pointer is a (position, length) pair."""

    positions: tuple[int, ...]  # the cover rows of these positions
    links: tuple[tuple[int, int], ...]  # z_s − w_p ≥ 0 for these pointers
    caps: tuple[tuple[int, int], ...]  # −z_s ≥ −1 for the strings of these pointers


class StringCut(NamedTuple):
    """Σ_{s listed} z_s + Σ_{p over the position, its string not listed} w_p ≥ 1."""

    position: int
    strings: tuple[tuple[int, int], ...]  # each by one of its pointers


AnyCut = Cut | StringCut


@dataclass(frozen=True, eq=False)
class Fix:
    """Followed by one subtree. In it, each string is decided whose other choice would lift the
    bound of these `prices` to `target`."""

    prices: Prices
    target: Fraction


@dataclass(frozen=True)
class Cuts:
    """Followed by one subtree, whose leaves may put prices on these cuts."""

    cuts: tuple[AnyCut, ...]


Node = Prices | Branch | Between | Above | Cuts | Fix


@dataclass(frozen=True, eq=False)
class Proof:
    """Prices are integers, to be divided by `denominator`.

    `bound` is what the nodes are claimed to prove, and `complete` claims that this is the result's
    whole lower bound. With them, a damaged proof cannot pass for one that was merely weak.
    """

    denominator: int
    nodes: tuple[Node, ...]
    bound: Fraction | None = None
    complete: bool = False

"""A solution of the relaxation, in exact fractions."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ._support.arrays import Ints
from .corpus import Corpus
from .cover import Cover
from .problem import Problem
from .tokenizer import String


@dataclass(frozen=True, eq=False)
class FractionalCover:
    """Pointer i starts at `positions[i]`, has `lengths[i]` tokens, and w = `weights[i]` > 0."""

    corpus: Corpus
    positions: Ints
    lengths: Ints
    weights: tuple[Fraction, ...]

    @classmethod
    def from_cover(cls, cover: Cover) -> FractionalCover:
        one = Fraction(1)
        whole = cls(cover.corpus, cover.positions, cover.lengths, (one,) * len(cover.positions))
        vars(whole)["strings"] = dict.fromkeys(cover.dictionary, one)  # known, and slow to find
        return whole

    @property
    def pointers(self) -> list[tuple[int, int, Fraction]]:
        """(position in the corpus, length, w) for each pointer."""
        return list(zip(self.positions.tolist(), self.lengths.tolist(), self.weights, strict=True))

    @cached_property
    def strings(self) -> dict[String, Fraction]:
        """z(s), the greatest weight among the pointers of s."""
        z: dict[String, Fraction] = {}
        for position, length, w in self.pointers:
            string = self.corpus.string_at(position, length)
            z[string] = max(w, z.get(string, w))
        return z

    @property
    def is_feasible(self) -> bool:
        """Whether Xw ≥ 1."""
        steps = np.zeros(self.corpus.token_count + 1, dtype=object)
        for position, length, w in self.pointers:
            steps[position] += w
            steps[position + length] -= w
        return bool(np.all(np.cumsum(steps[:-1]) >= 1))

    def cost_line(self, problem: Problem) -> tuple[Fraction, Fraction]:
        costs, zero = problem.costs, Fraction(0)
        return (
            sum((costs.string_cost(string) * z for string, z in self.strings.items()), zero),
            sum((costs.pointer_cost(at, length) * w for at, length, w in self.pointers), zero),
        )

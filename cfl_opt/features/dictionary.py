"""A dictionary that turns documents into features, and its `cfl-opt/dictionary` file."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, filterfalse
from os import PathLike
from typing import Annotated, Literal

import msgspec
import numpy as np
from scipy.sparse import csr_matrix

from .._support.arrays import Ints
from .._support.json_files import FractionText, header, read_format, read_json, write_json
from .._support.trie import Trie
from ..corpus import Corpus
from ..errors import InputError
from ..problem import MAX_POINTERS, MAX_STRING_LENGTH
from ..result import Result
from ..tokenizer import String, Tokenizer
from .counting import count_strings
from .names import feature_names


class Origin(msgspec.Struct, frozen=True):
    """The solve that a dictionary came from."""

    k: int
    lam: FractionText
    costs: str
    gap: Annotated[float, msgspec.Meta(ge=0, le=1)] | None


class TokenizerShape(msgspec.Struct):
    unit: str  # no default: a guess would give other features in silence
    lowercase: bool = True


class DictionaryShape(msgspec.Struct, kw_only=True):
    tokenizer: TokenizerShape
    counts: Literal["occurrences", "pointers"]
    binary: bool = False
    uncovered_column: bool = False
    dictionary: list[String]
    uses: list[Annotated[int, msgspec.Meta(ge=0, le=MAX_POINTERS)]] | None = None
    origin: Origin | None = None


@dataclass(frozen=True, repr=False)
class Dictionary:
    """Strings in the order of their columns, and how to count them in new text."""

    tokenizer: Tokenizer
    strings: tuple[String, ...]
    counts: str
    binary: bool = False
    uses: tuple[int, ...] | None = None  # pointers to each string in the training corpus
    origin: Origin | None = None
    uncovered_column: bool = False

    @classmethod
    def from_result(cls, result: Result, counts: str, binary: bool) -> Dictionary:
        problem = result.problem
        origin = Origin(problem.k, str(problem.lam), problem.costs.model, result.gap)
        uses = tuple(result.cover.uses.tolist())
        return cls(problem.corpus.tokenizer, result.dictionary, counts, binary, uses, origin)

    def most_used(self, min_uses: int, max_features: int | None) -> Dictionary:
        """Drop the least used strings."""
        uses = np.array(self.uses, dtype=np.int64)
        ranked = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses >= min_uses)]
        kept = np.sort(ranked[:max_features])
        if not len(kept):
            raise InputError(f"no string is used {min_uses} times: lower the least number of uses")
        strings = tuple(map(self.strings.__getitem__, kept.tolist()))
        return replace(self, strings=strings, uses=tuple(uses[kept].tolist()))

    def checked(self) -> Dictionary:
        """Refuse strings from outside that could not each have a column of their own."""
        if not self.strings:
            raise InputError("the dictionary is empty")
        for number, string in enumerate(self.strings):
            if not 1 <= len(string) <= MAX_STRING_LENGTH:
                limit = f"{MAX_STRING_LENGTH:,}"
                raise InputError(f"string {number} of the dictionary must have 1 to {limit} tokens")
        for token in filterfalse(self.tokenizer.can_produce, chain.from_iterable(self.strings)):
            raise InputError(f"{token!r:.60} in the dictionary is not a {self.tokenizer.unit}")
        ((string, times),) = Counter(self.strings).most_common(1)
        if times > 1:
            raise InputError(f"the dictionary lists {string!r:.60} more than once")
        if self.uses is not None and len(self.uses) != len(self.strings):
            raise InputError(f"there are {len(self.uses)} uses for {len(self.strings)} strings")
        return self

    @cached_property
    def names(self) -> list[str]:
        names = feature_names(self.strings, self.tokenizer.unit)
        return names if self.uncovered_column else names[:-1]

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    @cached_property
    def _trie(self) -> Trie:
        return Trie(self.strings)

    def matrix(self, corpus: Corpus) -> tuple[csr_matrix[np.int64], Ints]:
        """A row for each document, with a column for each of `names`; and its uncovered tokens."""
        ours, theirs = self.tokenizer, corpus.tokenizer
        if ours != theirs and theirs.unit != "token":
            raise InputError(
                f"the dictionary's tokens are {ours.to_json()}, the text's are {theirs.to_json()}"
            )
        matrix = count_strings(corpus, self._trie, len(self.strings), self.counts)
        uncovered = matrix[:, -1:].toarray().ravel()
        if self.binary:
            matrix.data[:] = 1
        return matrix if self.uncovered_column else matrix[:, :-1], uncovered

    def save(self, path: str | PathLike[str]) -> None:
        shape = DictionaryShape(
            tokenizer=TokenizerShape(self.tokenizer.unit, self.tokenizer.lowercase),
            counts=self.counts,  # type: ignore[arg-type]
            binary=self.binary,
            uncovered_column=self.uncovered_column,
            dictionary=list(self.strings),
            uses=None if self.uses is None else list(self.uses),
            origin=self.origin,
        )
        write_json(path, header("dictionary") | msgspec.to_builtins(shape))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Dictionary:
        saved = read_format(read_json(path), "dictionary", DictionaryShape)
        tokenizer = Tokenizer(saved.tokenizer.unit, saved.tokenizer.lowercase)
        uses = None if saved.uses is None else tuple(saved.uses)
        strings = tuple(saved.dictionary)
        return cls(
            tokenizer,
            strings,
            saved.counts,
            saved.binary,
            uses,
            saved.origin,
            saved.uncovered_column,
        ).checked()

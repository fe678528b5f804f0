"""A dictionary that turns documents into features, and its `cfl-opt/dictionary` file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container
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
from ..core.corpus import MAX_WEIGHTED_TOKENS, Corpus
from ..core.problem import MAX_STRING_LENGTH
from ..core.result import Result
from ..core.tokenizer import String, Token, Tokenizer, token_order
from ..errors import InputError
from .counting import count_strings
from .names import feature_names
from .pruning import without_tokens
from .tiles import count_tiles


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """The solve that a dictionary came from."""

    k: int
    lam: FractionText
    costs: str
    gap: Annotated[float, msgspec.Meta(ge=0, le=1)] | None
    rules: tuple[str, ...] = ()  # in words


class TokenizerShape(msgspec.Struct):
    unit: str  # no default: a guess would give other features in silence
    lowercase: bool = True


class DictionaryShape(msgspec.Struct, kw_only=True):
    tokenizer: TokenizerShape
    counts: Literal["occurrences", "pointers"]
    binary: bool = False
    uncovered_column: bool = False
    dictionary: list[String]
    uses: list[Annotated[int, msgspec.Meta(ge=0, le=MAX_WEIGHTED_TOKENS)]] | None = None
    origin: Origin | None = None
    overlap: bool = True
    stop_words: list[Token] = []
    token_pattern: str | None = None
    preprocessed: bool = False
    strip_accents: Literal["ascii", "unicode"] | None = None


# The version that each field needs: an older reader would ignore it, and count otherwise.
_SINCE = {"overlap": 2, "stop_words": 2, "token_pattern": 2, "preprocessed": 2, "strip_accents": 3}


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
    overlap: bool = True  # of the pointers that are counted
    stop_words: frozenset[Token] = frozenset()
    token_pattern: str | None = None
    preprocessed: bool = False  # by a function, which no file can hold
    strip_accents: str | Callable[[str], str] | None = None

    @property
    def needs_vectorizer(self) -> bool:
        """Whether its texts take steps that only `CFLVectorizer` has."""
        return self.preprocessed or self.token_pattern is not None or bool(self.strip_accents)

    @classmethod
    def from_result(cls, result: Result, counts: str, binary: bool) -> Dictionary:
        """The result's strings and their uses."""
        problem, uses = result.problem, tuple(result.cover.uses.tolist())
        if not uses and result.escape_count:
            raise InputError("every token is written out, so there is no feature: raise the escape")
        rules = tuple(problem.rules.describe())
        origin = Origin(problem.k, str(problem.lam), problem.costs.model, result.gap, rules)
        tokenizer = problem.corpus.tokenizer
        return cls(
            tokenizer, result.dictionary, counts, binary, uses, origin, overlap=problem.overlap
        )

    def most_used(
        self, min_uses: int, max_features: int | None, required: Container[String] = ()
    ) -> Dictionary:
        """Drop the least used strings, but none that is required."""
        uses = np.array(self.uses, dtype=np.int64)
        is_required = np.array([string in required for string in self.strings], dtype=bool)
        if max_features is not None and max_features < is_required.sum():
            raise InputError(f"{is_required.sum()} strings are required: allow as many features")
        eligible = np.count_nonzero(is_required | (uses >= min_uses))
        kept = np.sort(np.lexsort((-uses, ~is_required))[:eligible][:max_features])
        if not len(kept):
            raise InputError(f"no string is used {min_uses} times: lower the least number of uses")
        return self._only(kept)

    def within_documents(self, corpus: Corpus, least: float, most: float) -> Dictionary:
        """Keep the strings that occur in `least` to `most` documents, counted by weight."""
        matrix = count_strings(corpus, self._trie, len(self.strings), "occurrences")[:, :-1]
        documents = np.asarray(matrix.sign().T @ corpus.weights)
        kept = np.flatnonzero((least <= documents) & (documents <= most))
        if not len(kept):
            raise InputError("no string remains: lower min_df, or raise max_df")
        return self._only(kept)

    def _only(self, columns: Ints) -> Dictionary:
        kept = columns.tolist()
        uses = None if self.uses is None else tuple(map(self.uses.__getitem__, kept))
        return replace(self, strings=tuple(map(self.strings.__getitem__, kept)), uses=uses)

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
        """The name of each column."""
        names = feature_names(self.strings, self.tokenizer.unit)
        return names if self.uncovered_column else names[:-1]

    @cached_property
    def columns(self) -> dict[str, int]:
        """The column of each name."""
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
        if self.stop_words:
            corpus = without_tokens(corpus, self.stop_words)
        if self.counts == "pointers" and not self.overlap:
            matrix = count_tiles(corpus, self._trie, len(self.strings))
        else:
            matrix = count_strings(corpus, self._trie, len(self.strings), self.counts)
        uncovered = matrix[:, -1:].toarray().ravel()
        if self.binary:
            matrix.data[:] = 1
        return matrix if self.uncovered_column else matrix[:, :-1], uncovered

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file, in the lowest version that can hold it."""
        if callable(self.strip_accents):
            raise InputError("a function as strip_accents cannot be saved: use a preprocessor")
        shape = DictionaryShape(
            tokenizer=TokenizerShape(self.tokenizer.unit, self.tokenizer.lowercase),
            counts=self.counts,  # type: ignore[arg-type]
            binary=self.binary,
            uncovered_column=self.uncovered_column,
            dictionary=list(self.strings),
            uses=None if self.uses is None else list(self.uses),
            origin=self.origin,
            overlap=self.overlap,
            stop_words=sorted(self.stop_words, key=token_order),
            token_pattern=self.token_pattern,
            preprocessed=self.preprocessed,
            strip_accents=self.strip_accents,  # type: ignore[arg-type]
        )
        fields = msgspec.to_builtins(shape)
        plain = DictionaryShape(tokenizer=shape.tokenizer, counts=shape.counts, dictionary=[])
        for name in _SINCE:
            if fields[name] == getattr(plain, name):
                del fields[name]
        version = max(_SINCE.get(name, 1) for name in fields)
        write_json(path, header("dictionary", version) | fields)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Dictionary:
        """Read and check a file of any version."""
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
            saved.overlap,
            frozenset(saved.stop_words),
            saved.token_pattern,
            saved.preprocessed,
            saved.strip_accents,
        ).checked()

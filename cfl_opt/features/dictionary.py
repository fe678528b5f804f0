"""A dictionary that turns documents into features, and its `cfl-opt/dictionary` file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, filterfalse
from typing import Annotated, Literal

import msgspec
import numpy as np
from scipy.sparse import csr_matrix

from .._support.arrays import Ints
from .._support.files import PathName
from .._support.json_files import FractionText, header, read_format, read_json, write_json
from .._support.moved import PickledByFields
from .._support.tables import show_string
from .._support.trie import Trie
from ..core.corpus import MAX_WEIGHTED_TOKENS, Corpus
from ..core.problem import MAX_STRING_LENGTH
from ..core.tokenizer import String, Token, Tokenizer, token_order
from ..errors import InputError
from .counting import count_strings, farthest_ends, without_tokens


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """The solve that a dictionary came from."""

    k: int
    lam: FractionText
    costs: str
    gap: Annotated[float, msgspec.Meta(ge=0, le=1)] | None
    rules: tuple[str, ...] = ()  # in words
    min_count: Annotated[int, msgspec.Meta(ge=1)] = 1


class TokenizerShape(msgspec.Struct):
    unit: str  # no default: a guess would give other features in silence
    lowercase: bool = True


class DictionaryShape(msgspec.Struct, kw_only=True):
    """The file's fields, under the names that `Dictionary` has for them."""

    tokenizer: TokenizerShape
    counts: Literal["occurrences", "pointers"]
    binary: bool = False
    uncovered_column: bool = False
    strings: tuple[String, ...] = msgspec.field(name="dictionary")
    uses: tuple[Annotated[int, msgspec.Meta(ge=0, le=MAX_WEIGHTED_TOKENS)], ...] | None = None
    origin: Origin | None = None
    overlap: bool = True
    stop_words: frozenset[Token] = frozenset()
    token_pattern: str | None = None
    preprocessed: bool = False
    strip_accents: Literal["ascii", "unicode"] | None = None


# The version that each field needs: an older reader would ignore it, and count otherwise.
_SINCE = {"overlap": 2, "stop_words": 2, "token_pattern": 2, "preprocessed": 2, "strip_accents": 3}


@dataclass(frozen=True, repr=False)
class Dictionary(PickledByFields):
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
        return self.columns_from(self.tally(corpus))

    def tally(self, corpus: Corpus) -> csr_matrix[np.int64]:
        """Each document's count of each string, and last that of its uncovered tokens."""
        self._require_same_tokens(corpus)
        if self.stop_words:
            corpus = without_tokens(corpus, self.stop_words)
        return count_strings(corpus, self._trie, len(self.strings), self.counts, self.overlap)

    def columns_from(self, tally: csr_matrix[np.int64]) -> tuple[csr_matrix[np.int64], Ints]:
        """What `matrix` returns, from the `tally`."""
        uncovered = tally[:, -1:].toarray().ravel()
        matrix = tally if self.uncovered_column else tally[:, :-1]
        return matrix.sign() if self.binary else matrix, uncovered

    def settled_tokens(self, start: Corpus) -> int:
        """How many tokens at the `start` of a document are counted alike, however it goes on.

        An occurrence reaches so far to either side. But one pointer can shift all that follow, up
        to a place that no occurrence spans.
        """
        reach = len(self._trie.levels) - 1
        settled = max(0, start.token_count - 2 * reach)
        if self.counts == "occurrences":
            return settled
        ends = farthest_ends(start, list(self._trie.occurrences(start)))[:settled]
        return int(np.flatnonzero(ends <= np.arange(1, settled + 1)).max(initial=-1)) + 1

    def _require_same_tokens(self, corpus: Corpus) -> None:
        """Refuse text that was split otherwise, of which the strings would match little."""
        ours, theirs = self.tokenizer, corpus.tokenizer
        if theirs.unit == "token":
            is_folded = ours == Tokenizer("word", lowercase=True)
            for token in corpus.vocabulary:
                if not ours.can_produce(token) or (is_folded and token != str(token).lower()):
                    raise InputError(
                        f"the input came tokenised, and its {token!r:.60} is not a "
                        f"{'lower-case ' * is_folded}{ours.unit} as the dictionary's tokens are: "
                        "give the text, or tokens of that kind"
                    )
        elif ours != theirs:
            raise InputError(
                f"the dictionary's tokens are {ours.to_json()}, the text's are {theirs.to_json()}"
            )

    def save(self, path: PathName) -> None:
        """Write the file, in the lowest version that can hold it."""
        if callable(self.strip_accents):
            raise InputError("a function as strip_accents cannot be saved: use a preprocessor")
        own = {name: getattr(self, name) for name in DictionaryShape.__struct_fields__}
        own["tokenizer"] = TokenizerShape(self.tokenizer.unit, self.tokenizer.lowercase)
        own["stop_words"] = sorted(self.stop_words, key=token_order)
        fields = msgspec.to_builtins(DictionaryShape(**own))
        for name in _SINCE:
            if getattr(self, name) == getattr(Dictionary, name):  # its default
                del fields[name]
        version = max(_SINCE.get(name, 1) for name in fields)
        write_json(path, header("dictionary", version) | fields)

    @classmethod
    def load(cls, path: PathName) -> Dictionary:
        """Read and check a file of any version."""
        saved = read_format(read_json(path), "dictionary", DictionaryShape)
        fields = msgspec.structs.asdict(saved)
        fields["tokenizer"] = Tokenizer(saved.tokenizer.unit, saved.tokenizer.lowercase)
        return cls(**fields).checked()


def feature_names(strings: Sequence[String], unit: str) -> list[str]:
    """The strings as tables show them, and then the column of uncovered tokens. No two are alike.

    >>> feature_names([("a", "b"), ("a b",)], "token")
    ['a b', '"a b"', '<uncovered>']
    """
    if unit == "token" and all(isinstance(token, str) for string in strings for token in string):
        unit = "word"  # with no integer to mistake it for, "7" needs no quotes
    names = [show_string(string, unit) for string in strings]
    uncovered = "<uncovered>"
    while uncovered in names:
        uncovered = f"<{uncovered}>"
    return [*names, uncovered]

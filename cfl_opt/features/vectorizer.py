"""The scikit-learn transformer."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_matrix

from .._support.rationals import Number, to_integer
from ..corpus import Corpus, build_corpus, warn_if_unspaced
from ..errors import InputError
from ..problem import Problem
from ..solving import solve
from ..tokenizer import String, Token, Tokenizer, token_order
from . import defaults
from .counting import require_counts
from .dictionary import Dictionary

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ModuleNotFoundError:
    raise ImportError("CFLVectorizer needs scikit-learn: pip install 'cfl-opt[learn]'") from None

Document = str | bytes | Sequence[Token]
Documents = Iterable[Document] | Corpus

# Always the same words, so that Python shows them once.
UNCOVERED_WARNING = (
    "tokens that no string of the dictionary covers were left out: "
    'pass uncovered="count" to give them a column, or "ignore"'
)


class CFLVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Count the strings of a dictionary that compresses the training text.

    It stands in for `CountVectorizer`. `fit` solves `Problem(corpus, k, lam, costs=costs)` with
    the `anytime` method, to within `gap`, and keeps the strings that have at least `min_uses`
    pointers; `max_features` keeps only the most used. A `dictionary` of texts or of token tuples
    takes the place of all that.

    `counts="occurrences"` counts every occurrence of each string. `counts="pointers"` counts its
    pointers in an optimal encoding, as in Paskov et al. (NIPS 2013). Tokens that lie under no
    occurrence of any string are left out with a warning, or without one (`uncovered="ignore"`),
    or counted in a last column (`uncovered="count"`).

    Documents are texts, split by `unit` or by your `tokenizer`; lists of tokens, with
    `unit="token"`; or a `Corpus`, which keeps its own tokens.

    Fitting sets `dictionary_` (the string of each column), `uses_` (its pointers in
    the training text), `vocabulary_` (name → column) and `gap_` (the proved gap).

    >>> vectorizer = CFLVectorizer(k=8, lam=1, unit="char", uncovered="count").fit(["manamana"])
    >>> vectorizer.get_feature_names_out().tolist(), vectorizer.gap_
    (['mana', '<uncovered>'], 0.0)
    >>> vectorizer.transform(["almanac"]).toarray().tolist()
    [[1, 3]]
    """

    def __init__(
        self,
        k: int = 5,
        lam: Number = defaults.LAM,
        *,
        counts: str = defaults.COUNTS[0],
        uncovered: str = "warn",
        min_uses: int = defaults.MIN_USES,
        max_features: int | None = None,
        dictionary: Iterable[Document] | None = None,
        unit: str = "word",
        lowercase: bool = True,
        tokenizer: Callable[[Any], Iterable[Token]] | None = None,
        binary: bool = False,
        dtype: DTypeLike = np.int64,
        costs: str = "length",
        gap: Number = defaults.GAP,
        time_limit: float | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.k = k
        self.lam = lam
        self.counts = counts
        self.uncovered = uncovered
        self.min_uses = min_uses
        self.max_features = max_features
        self.dictionary = dictionary
        self.unit = unit
        self.lowercase = lowercase
        self.tokenizer = tokenizer
        self.binary = binary
        self.dtype = dtype
        self.costs = costs
        self.gap = gap
        self.time_limit = time_limit
        self.seed = seed
        self.threads = threads

    def fit(self, raw_documents: Documents, y: object = None) -> Self:
        """Learn the dictionary. Labels play no part."""
        self._require_rules()
        tokenizer = self._tokenizer_for(raw_documents)
        if self.dictionary is None:
            return self._adopt(self._learned(self._corpus(raw_documents, tokenizer)))
        return self._adopt(self._supplied(self.dictionary, tokenizer))

    def transform(self, raw_documents: Documents) -> csr_matrix[Any]:
        """A sparse row of counts for each document, whatever the other documents are."""
        fitted = self._fitted()
        matrix, uncovered = fitted.matrix(self._corpus(raw_documents, fitted.tokenizer))
        if self.uncovered == "warn" and uncovered.any():
            warnings.warn(UNCOVERED_WARNING, stacklevel=2)
        return csr_matrix(matrix, dtype=np.dtype(self.dtype))

    def fit_transform(self, raw_documents: Documents, y: object = None) -> csr_matrix[Any]:
        """The same as `fit` and then `transform`, with the text read once."""
        corpus = self._corpus(raw_documents, self._tokenizer_for(raw_documents))
        return self.fit(corpus).transform(corpus)

    @property
    def vocabulary_(self) -> dict[str, int]:
        return self._fitted().columns

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array(self._fitted().names, dtype=object)

    def inverse_transform(self, X: Any) -> list[NDArray[np.object_]]:
        """For each row, the names of its nonzero columns."""
        names = self.get_feature_names_out()
        return [names[columns] for columns in csr_matrix(X).tolil().rows]

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `cfl-opt/dictionary` file. It holds all but a custom tokenizer."""
        self._fitted().save(path)

    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        tokenizer: Callable[[Any], Iterable[Token]] | None = None,
    ) -> Self:
        """A vectorizer whose `dictionary` is the file's, so that refitting keeps the columns."""
        saved = Dictionary.load(path)
        if tokenizer is not None and saved.tokenizer.unit != "token":
            raise InputError(f"a dictionary of {saved.tokenizer.unit}s takes no tokenizer")
        vectorizer = cls(
            dictionary=saved.strings,
            counts=saved.counts,
            binary=saved.binary,
            uncovered="count" if saved.uncovered_column else "warn",
            unit=saved.tokenizer.unit,
            lowercase=saved.tokenizer.lowercase,
            tokenizer=tokenizer,
        )
        if (origin := saved.origin) is not None:
            vectorizer.set_params(k=origin.k, lam=origin.lam, costs=origin.costs)
        return vectorizer._adopt(saved)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.requires_fit = self.dictionary is None
        return tags

    def _learned(self, corpus: Corpus) -> Dictionary:
        min_uses = to_integer(self.min_uses, "min_uses", least=1)
        if self.max_features is not None:
            to_integer(self.max_features, "max_features", least=1)
        if not corpus.token_count:
            raise InputError("the training documents hold no tokens")
        result = solve(
            Problem(corpus, self.k, self.lam, costs=self.costs),
            "anytime",
            gap=self.gap,
            time_limit=self.time_limit,
            seed=self.seed,
            threads=self.threads,
        )
        if result.stop_reason == "interrupted":  # a grid search must not carry on with half a fit
            raise KeyboardInterrupt
        learned = Dictionary.from_result(result, self.counts, bool(self.binary))
        return learned.most_used(min_uses, self.max_features)

    def _supplied(self, entries: Iterable[Document], tokenizer: Tokenizer) -> Dictionary:
        if isinstance(entries, str | bytes | PathLike):
            raise InputError("dictionary must be a list of strings: for a file, use load")
        strings: list[String] = []
        for entry in entries:
            if not isinstance(entry, Iterable):
                raise InputError(
                    f"{entry!r:.60} in the dictionary is not text or a tuple of tokens"
                )
            is_text = isinstance(entry, str | bytes)
            strings.append(tuple(self._split(entry, tokenizer) if is_text else entry))
        if isinstance(entries, Set):
            strings.sort(key=lambda string: [*map(token_order, string)])
        return Dictionary(tokenizer, tuple(strings), self.counts, bool(self.binary)).checked()

    def _adopt(self, fitted: Dictionary) -> Self:
        self._dictionary = fitted
        self.dictionary_ = fitted.strings
        self.uses_ = None if fitted.uses is None else np.array(fitted.uses)
        self.gap_ = None if fitted.origin is None else fitted.origin.gap
        return self

    def _fitted(self) -> Dictionary:
        """The dictionary, counted as the parameters now say: that needs no new fit."""
        if self.dictionary is not None and not hasattr(self, "dictionary_"):
            self.fit([])
        check_is_fitted(self, "dictionary_")
        self._require_rules()
        old = self._dictionary
        column = self.uncovered == "count"
        new = replace(old, counts=self.counts, binary=bool(self.binary), uncovered_column=column)
        self._dictionary = old if new == old else new  # the old one has its index built
        return self._dictionary

    def _require_rules(self) -> None:
        require_counts(self.counts)
        if self.uncovered not in ("warn", "count", "ignore"):
            raise InputError(f"uncovered must be warn, count or ignore, not {self.uncovered!r:.60}")

    def _tokenizer_for(self, documents: Documents) -> Tokenizer:
        if isinstance(documents, Corpus):
            return documents.tokenizer
        if self.tokenizer is not None:
            return Tokenizer("token", bool(self.lowercase))
        return Tokenizer.for_text(self.unit, bool(self.lowercase))

    def _corpus(self, documents: Documents, tokenizer: Tokenizer) -> Corpus:
        if isinstance(documents, Corpus):
            return documents
        if isinstance(documents, str | bytes):
            raise InputError("expected a list of documents: write [text] for a single one")
        if getattr(documents, "ndim", 1) != 1 and tokenizer.unit != "token":
            raise InputError("expected one column of documents, not a table")
        corpus = build_corpus((self._split(text, tokenizer) for text in documents), tokenizer)
        warn_if_unspaced(corpus)
        return corpus

    def _split(self, document: Any, tokenizer: Tokenizer) -> Iterable[Token]:
        if isinstance(document, bytes) and tokenizer.unit != "byte":
            document = _decoded(document)
        is_text = isinstance(document, str)
        if self.tokenizer is not None:
            return self.tokenizer(document.lower() if is_text and tokenizer.lowercase else document)
        if tokenizer.unit != "token":
            return tokenizer.split(document)
        if is_text:
            raise InputError(
                "expected lists of tokens: for text, give the tokenizer that made them"
            )
        return document  # type: ignore[no-any-return]


def _decoded(document: bytes) -> str:
    try:
        return document.decode()
    except UnicodeDecodeError:
        raise InputError('a document is not UTF-8: decode it first, or use unit="byte"') from None

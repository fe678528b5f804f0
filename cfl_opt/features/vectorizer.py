"""The scikit-learn transformer."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array, csr_matrix

from .._support.files import PathName
from .._support.rationals import Number, to_integer
from ..core.corpus import Corpus
from ..core.costs import Costs
from ..core.problem import Problem
from ..core.tokenizer import Token, Tokenizer, token_order
from ..errors import InputError
from . import fitting
from .counting import COUNTS, without_tokens
from .dictionary import Dictionary
from .splitting import Document, Documents, Splitting, _string_names, _tokens
from .supplied import supplied_strings

try:
    from sklearn import get_config
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
    from sklearn.utils.validation import check_is_fitted
except ModuleNotFoundError:
    raise ImportError("CFLVectorizer needs scikit-learn: pip install 'cfl-opt[learn]'") from None

Matrix: TypeAlias = "csr_matrix[Any] | csr_array[Any]"

# Always the same words, so that Python shows them once.
UNCOVERED_WARNING = "tokens that no string of the dictionary covers were left out"


@dataclass(eq=False, repr=False)  # scikit-learn asks for an __init__ that only stores
class CFLVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Count the strings of a dictionary that compresses the training text.

    It stands in for scikit-learn's ``CountVectorizer``. Documents are texts; lists of tokens,
    with ``unit="token"``; or a `Corpus`, which keeps its own tokens and weights.

    Parameters
    ----------
    k, lam, costs, escape
        As in `Problem`. A higher λ gives more and longer phrases. Costs and escapes choose the
        dictionary, and play no part in counting.
    counts : {"occurrences", "pointers"}
        Count every occurrence of each string, or its pointers in a shortest encoding, as in
        Paskov et al. (NIPS 2013).
    uncovered : {"ignore", "warn", "count"}
        Tokens that no string covers, such as new words, are left out, in silence or with a
        warning, or are counted in a last column.
    min_count : int
        A phrase must occur so many times in the training text. The papers' program has 1.
    every_token : bool
        Give each token of the training text a column, also where the solve needs it only inside
        phrases. The papers do not.
    max_strings : int, optional
        A budget: the solve looks for the best dictionary with at most so many strings.
    free_tokens : bool, optional
        Whether single tokens cost nothing and are outside the budget, which then counts phrases
        only. By default they are free if there is a budget.
    overlap : bool
        Whether pointers may overlap, in the solve and when they are counted.
    min_df, max_df : int or float
        After the solve, keep the strings that occur in at least and at most so many training
        documents. A float is a share of them.
    min_uses : int
        Above 1, then keep only the strings with so many pointers in the training text.
    max_features : int, optional
        Then keep only so many, the most used.
    dictionary : list or mapping, optional
        Your own strings, in place of the solve and the pruning: texts or tuples
        of tokens in the order of their columns, or a mapping from features' names to columns.
    unit : {"word", "char", "byte", "token"}
        What a token is.
    lowercase : bool
        Lower-case words, and the text that `tokenizer` or `token_pattern` splits.
    strip_accents : {"ascii", "unicode"} or callable, optional
        Take the accents off letters. `ascii` also drops all that is then not ASCII.
    preprocessor : callable, optional
        Applied to each document before it is split, in place of `lowercase` and `strip_accents`.
    tokenizer : callable, optional
        From a document to its tokens, in place of `unit` and `token_pattern`.
    token_pattern : str, optional
        A regular expression whose matches, or whose one group's, are the words.
    stop_words : "english" or list, optional
        Words to take out before phrases are formed.
    binary : bool
        Give 1 for any count above 0.
    dtype : numpy.dtype
        That of the matrix.
    gap, time_limit, seed, threads
        As in `solve`. A fit that ends with a wider gap gives a ``ConvergenceWarning``.

    Attributes
    ----------
    dictionary_ : tuple
        The tokens of each column.
    uses_ : numpy.ndarray or None
        Each string's pointers in the training text: 0 for those that `every_token` added.
    gap_ : float or None
        The proved gap of the solve, among the dictionaries that keep `min_count` and any budget.

    Examples
    --------
    >>> from cfl_opt import CFLVectorizer
    >>> vectorizer = CFLVectorizer(k=8, lam=1, unit="char", uncovered="count").fit(["manamana"])
    >>> vectorizer.get_feature_names_out().tolist(), vectorizer.gap_
    (['a', 'm', 'mana', 'n', '<uncovered>'], 0.0)
    >>> vectorizer.transform(["almanac"]).toarray().tolist()
    [[3, 1, 1, 1, 2]]
    """

    k: int = 5
    lam: Number = fitting.LAM
    _: KW_ONLY
    counts: str = COUNTS[0]
    uncovered: str = "ignore"
    min_count: int = fitting.MIN_COUNT
    every_token: bool = True
    max_strings: int | None = None
    free_tokens: bool | None = None
    overlap: bool = True
    min_df: float = 1
    max_df: float = 1.0
    min_uses: int = 1
    max_features: int | None = None
    dictionary: Iterable[Document] | Mapping[Document, int] | None = None
    unit: str = "word"
    lowercase: bool = True
    strip_accents: str | Callable[[str], str] | None = None
    preprocessor: Callable[[Any], Any] | None = None
    tokenizer: Callable[[Any], Iterable[Token]] | None = None
    token_pattern: str | None = None
    stop_words: str | Collection[Token] | None = None
    binary: bool = False
    dtype: DTypeLike = np.int64
    costs: str | Costs = "length"
    escape: Number | None = None
    gap: Number = fitting.GAP
    time_limit: float | None = None
    seed: int = 0
    threads: int | None = None

    _lists_uncovered = False  # whether `dictionary` names that column

    def fit(self, raw_documents: Documents, y: object = None) -> Self:
        """Learn the dictionary. The labels `y` play no part.

        It raises an `InputError` if a parameter or a document is invalid, or no string is left.
        """
        splitting = self._splitting(raw_documents)
        corpus = splitting.corpus(raw_documents) if self.dictionary is None else None
        return self._fit(corpus, splitting)

    def transform(self, raw_documents: Documents) -> Matrix:
        """Count the dictionary's strings in each document, whatever the other documents are.

        The ``csr_matrix`` has a row for each document, and a column for each feature. It is a
        ``csr_array`` where scikit-learn is set to ``sparse_interface="sparray"``.
        """
        return self._count(self._splitting(self._fitted()).corpus(raw_documents))

    def fit_transform(self, raw_documents: Documents, y: object = None) -> Matrix:
        """Do `fit` and then `transform`, with the text read once."""
        splitting = self._splitting(raw_documents)
        corpus = splitting.corpus(raw_documents)
        return self._fit(corpus, splitting)._count(corpus)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each feature's name."""
        return self._fitted().columns

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Name the columns. No two share a name. Pipelines pass `input_features`, to no effect."""
        return np.array(self._fitted().names, dtype=object)

    def inverse_transform(self, X: Any) -> list[NDArray[np.object_]]:
        """Name the nonzero columns of each row of a matrix, as `transform` gives it."""
        names = self.get_feature_names_out()
        return [names[columns] for columns in csr_matrix(X).tolil().rows]

    def build_preprocessor(self) -> Callable[[Any], Any]:
        """The first step, from a document to text: `preprocessor`, or else case and accents."""
        return self._current_splitting().prepared

    def build_tokenizer(self) -> Callable[[Any], list[Token]]:
        """The second step, from that text to tokens: `tokenizer`, `token_pattern` or `unit`."""
        return partial(_tokens, self._current_splitting())

    def get_stop_words(self) -> frozenset[Token] | None:
        """The words that the third step takes out, if any."""
        return self._stop_words(self._current_splitting().tokenizer) or None

    def build_analyzer(self) -> Callable[[Any], list[str]]:
        """All the steps, from a document to the names of its strings, the shortest first.

        Those are all its strings of up to k tokens, in the dictionary or not.
        """
        splitting = self._current_splitting()
        longest = max([self.k, *map(len, getattr(self, "dictionary_", ()))])
        return partial(_string_names, splitting, self._stop_words(splitting.tokenizer), longest)

    def save(self, path: PathName) -> None:
        """Write a ``cfl-opt/dictionary`` file, with all but `tokenizer` and `preprocessor`."""
        self._fitted().save(path)

    @classmethod
    def load(
        cls,
        path: PathName,
        tokenizer: Callable[[Any], Iterable[Token]] | None = None,
        preprocessor: Callable[[Any], Any] | None = None,
    ) -> Self:
        """Read a vectorizer whose `dictionary` is the file's, so that refitting keeps the columns.

        The file is one that `save` or ``cfl-opt features`` wrote. No file can hold a function, so
        pass the `tokenizer` and the `preprocessor` that it was fitted with.
        """
        saved = Dictionary.load(path)
        if tokenizer is not None and saved.tokenizer.unit != "token":
            raise InputError(f"a dictionary of {saved.tokenizer.unit}s takes no tokenizer")
        if saved.preprocessed != (preprocessor is not None):
            how = "with a preprocessor: pass it" if saved.preprocessed else "with no preprocessor"
            raise InputError(f"this dictionary was fitted {how}")
        vectorizer = cls(
            dictionary=saved.strings,
            overlap=saved.overlap,
            counts=saved.counts,
            binary=saved.binary,
            uncovered="count" if saved.uncovered_column else "ignore",
            unit=saved.tokenizer.unit,
            lowercase=saved.tokenizer.lowercase,
            strip_accents=saved.strip_accents,
            preprocessor=preprocessor,
            tokenizer=tokenizer,
            token_pattern=saved.token_pattern,
            stop_words=sorted(saved.stop_words, key=token_order) or None,
        )
        if (origin := saved.origin) is not None:
            vectorizer.set_params(
                k=origin.k, lam=origin.lam, costs=origin.costs, min_count=origin.min_count
            )
        return vectorizer._adopt(saved)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.requires_fit = self.dictionary is None
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle that was saved without these two was fitted with the papers' values."""
        super().__setstate__({"min_count": 1, "every_token": False} | state)

    def _splitting(self, like: Dictionary | Documents) -> Splitting:
        """The steps that the settings describe. A dictionary or a corpus has its own tokens."""
        how = self.strip_accents or None
        if not (callable(how) or how in ("ascii", "unicode", None)):
            raise InputError(f"strip_accents must be ascii, unicode or a function, not {how!r:.60}")
        lowercase = bool(self.lowercase) and self.preprocessor is None
        has_pattern = self.token_pattern is not None and self.unit in ("word", "token")
        if isinstance(like, Dictionary | Corpus):
            tokenizer = like.tokenizer
        elif self.tokenizer is not None or has_pattern:
            tokenizer = Tokenizer("token", lowercase)
        else:
            tokenizer = Tokenizer.for_text(self.unit, lowercase)
        how = how if self.preprocessor is None else None
        return Splitting(tokenizer, self.tokenizer, self.token_pattern, self.preprocessor, how)

    def _current_splitting(self) -> Splitting:
        return self._splitting(getattr(self, "_dictionary", []))

    def _stop_words(self, tokenizer: Tokenizer) -> frozenset[Token]:
        words = self.stop_words
        if isinstance(words, str) and words == "english":
            words = ENGLISH_STOP_WORDS
        elif isinstance(words, str | bytes) or not isinstance(words, Collection | None):
            raise InputError(f'stop_words must be "english" or a list, not {words!r:.60}')
        return frozenset(() if words is None or tokenizer.unit in ("char", "byte") else words)

    def _warn_of_idle_settings(self, splitting: Splitting, stop_words: frozenset[Token]) -> None:
        unit = splitting.tokenizer.unit
        for name in ("stop_words", "token_pattern"):
            if getattr(self, name) is not None and unit in ("char", "byte"):
                warnings.warn(f"{name} is for words, and has no effect on {unit}s", stacklevel=4)
        if self.token_pattern is not None and self.tokenizer is not None:
            warnings.warn("token_pattern has no effect beside a tokenizer", stacklevel=4)
        pieces: set[Token] = set()
        for word in stop_words:
            with suppress(Exception):  # the user's functions may take documents that are not text
                pieces.update(splitting.tokens(word))
        if stray := sorted(map(str, pieces - stop_words)):
            message = f"some stop words are not split as the text is, and leave {stray!s:.200}"
            warnings.warn(message, stacklevel=4)

    def _fit(self, corpus: Corpus | None, splitting: Splitting) -> Self:
        self._require_choices()
        stop_words = self._stop_words(splitting.tokenizer)
        self._warn_of_idle_settings(splitting, stop_words)
        if self.dictionary is None and corpus is not None:
            self._lists_uncovered = False
            return self._adopt(self._learned(without_tokens(corpus, stop_words)))
        strings, self._lists_uncovered = supplied_strings(self.dictionary, splitting)
        fitted = Dictionary(splitting.tokenizer, tuple(strings), self.counts, overlap=self.overlap)
        fitted.checked()
        if stopped := next((s for s in strings if not stop_words.isdisjoint(s)), None):
            warnings.warn(f"{stopped!r:.60} holds a stop word, so it never occurs", stacklevel=3)
        return self._adopt(fitted)

    def _learned(self, corpus: Corpus) -> Dictionary:
        min_uses = to_integer(self.min_uses, "min_uses", least=1)
        if self.max_features is not None:
            to_integer(self.max_features, "max_features", least=1)
        if not corpus.token_count:
            but = "" if self.stop_words is None else " but stop words"
            raise InputError(f"the training documents hold no tokens{but}")
        documents = int(corpus.weights.sum())
        least, most = fitting.document_range(self.min_df, self.max_df, documents)
        are_free = self.max_strings is not None if self.free_tokens is None else self.free_tokens
        problem = Problem(
            corpus,
            self.k,
            self.lam,
            costs=self.costs,
            escape=self.escape,
            overlap=self.overlap,
            min_count=self.min_count,
            max_strings=self.max_strings,
            free_tokens=are_free,
        )
        limits: Any = {"time_limit": self.time_limit, "seed": self.seed, "threads": self.threads}
        result = fitting.solve_to_gap(problem, self.gap, ConvergenceWarning, prove=False, **limits)
        if result.stop_reason == "interrupted":  # a grid search must not carry on with half a fit
            raise KeyboardInterrupt
        learned = fitting.columns_of(result, bool(self.every_token))
        if least > 1 or most < documents:
            learned = fitting.within_documents(learned, corpus, least, most)
        return fitting.most_used(learned, min_uses, self.max_features)

    def _count(self, corpus: Corpus) -> Matrix:
        fitted = self._fitted()
        matrix, uncovered = fitted.matrix(corpus)
        if self.uncovered == "warn" and not fitted.uncovered_column and uncovered.any():
            warnings.warn(UNCOVERED_WARNING, stacklevel=3)
        kind = csr_array if get_config().get("sparse_interface") == "sparray" else csr_matrix
        typed: Any = matrix.astype(np.dtype(self.dtype), copy=False)
        return kind(typed)

    def _adopt(self, fitted: Dictionary) -> Self:
        self._dictionary = fitted
        self.dictionary_ = fitted.strings
        self.uses_ = None if fitted.uses is None else np.array(fitted.uses)
        self.gap_ = None if fitted.origin is None else fitted.origin.gap
        return self

    def _fitted(self) -> Dictionary:
        """The dictionary, with the current settings for counting, which need no new fit."""
        if self.dictionary is not None and not hasattr(self, "dictionary_"):
            self.fit([])
        check_is_fitted(self, "dictionary_")
        self._require_choices()
        old = self._dictionary
        is_by_pattern = old.tokenizer.unit == "token" and self.tokenizer is None
        new = replace(
            old,
            counts=self.counts,
            binary=bool(self.binary),
            uncovered_column=self.uncovered == "count" or self._lists_uncovered,
            overlap=bool(self.overlap),
            stop_words=self._stop_words(old.tokenizer),
            token_pattern=self.token_pattern if is_by_pattern else None,
            preprocessed=self.preprocessor is not None,
            strip_accents=self._splitting(old).strip_accents,
        )
        self._dictionary = old if new == old else new  # the old one has its index built
        return self._dictionary

    def _require_choices(self) -> None:
        if self.counts not in COUNTS:
            raise InputError(f"counts must be {' or '.join(COUNTS)}, not {self.counts!r:.60}")
        if self.uncovered not in ("warn", "count", "ignore"):
            raise InputError(f"uncovered must be warn, count or ignore, not {self.uncovered!r:.60}")

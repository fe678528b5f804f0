"""A list of documents, each a list of tokens."""

from __future__ import annotations

import hashlib
import json
import math
import warnings
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from operator import mul
from typing import NamedTuple

import numpy as np
import regex

from .._support.arrays import Ints
from .._support.moved import PickledByFields
from .._support.rationals import to_integer
from ..errors import InputError
from .tokenizer import String, Token, Tokenizer, token_order

Name = str | int | float | None

MAX_WEIGHTED_TOKENS = 10**15

_UNSPACED_SCRIPT = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(PickledByFields):
    """Documents of tokens. Build one with `from_texts`, `from_tokens` or `read_corpus`.

    A *position* counts tokens from the start of the corpus: document i holds the positions from
    `offsets[i]` up to `offsets[i + 1]`, and the token at j is `vocabulary[codes[j]]`.

    Attributes
    ----------
    vocabulary : tuple
        The distinct tokens, sorted, so that codes do not depend on the order of documents.
    codes, offsets : numpy.ndarray
        Each position's index into `vocabulary`, and where each document begins.
    ids, labels : tuple
        One for each document. They play no part in a problem.
    tokenizer : Tokenizer
        How text was split, so that new text can be split alike.

    Examples
    --------
    >>> from cfl_opt import Corpus
    >>> Corpus.from_texts(["To be, or not", ""]).documents
    (('to', 'be', 'or', 'not'), ())
    """

    vocabulary: tuple[Token, ...]
    codes: Ints
    offsets: Ints
    ids: tuple[Name, ...]
    labels: tuple[Name, ...]
    tokenizer: Tokenizer
    _weights: Ints | None = None  # None where all are 1

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | bytes],
        unit: str = "word",
        *,
        lowercase: bool = True,
        ids: Iterable[Name] | None = None,
        labels: Iterable[Name] | None = None,
        weights: Iterable[int] | None = None,
    ) -> Corpus:
        """Split each text into the tokens of one document.

        Parameters
        ----------
        unit : {"word", "char", "byte"}
            What a token is.
        lowercase : bool
            Whether words are lower-cased.
        ids, labels : iterable, optional
            Text or a number for each document.
        weights : iterable of int, optional
            How many times each document counts; at least 1.

        Examples
        --------
        >>> from cfl_opt import Corpus
        >>> Corpus.from_texts(["ab", "c"], unit="char", weights=[3, 1]).weights.tolist()
        [3, 1]
        """
        if isinstance(texts, str | bytes):
            raise InputError("texts must be a list of documents: write [text] for a single one")
        tokenizer = Tokenizer.for_text(unit, lowercase)
        corpus = build_corpus(_split(texts, tokenizer), tokenizer, ids, labels, weights)
        warn_if_unspaced(corpus)
        return corpus

    @classmethod
    def from_tokens(
        cls,
        documents: Iterable[Iterable[Token]],
        *,
        ids: Iterable[Name] | None = None,
        labels: Iterable[Name] | None = None,
        weights: Iterable[int] | None = None,
    ) -> Corpus:
        """Take lists of tokens, which are text or integers. The rest is as in `from_texts`.

        Examples
        --------
        >>> from cfl_opt import Corpus
        >>> Corpus.from_tokens([[7, 8, 7], ["a b"]]).vocabulary
        (7, 8, 'a b')
        """
        return build_corpus(documents, Tokenizer("token"), ids, labels, weights)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Corpus(documents={len(self)}, tokens={self.token_count}, unit={self.unit!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Corpus) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @property
    def unit(self) -> str:
        """`word`, `char`, `byte`, or `token` for documents that came tokenised."""
        return self.tokenizer.unit

    @property
    def token_count(self) -> int:
        """The number of positions, whatever the weights."""
        return len(self.codes)

    @property
    def lengths(self) -> Ints:
        """The number of tokens in each document."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def is_weighted(self) -> bool:
        """Whether any document counts more than once."""
        return self._weights is not None

    @property
    def weights(self) -> Ints:
        """How many times each document counts."""
        return np.ones(len(self), dtype=np.int64) if self._weights is None else self._weights

    @cached_property
    def documents(self) -> tuple[String, ...]:
        """Each document's tokens."""
        bounds = pairwise(self.offsets.tolist())
        return tuple(self.string_at(start, end - start) for start, end in bounds)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the tokens, where documents end and their weights, but not ids or labels."""
        digest = hashlib.sha256(json.dumps([self.vocabulary, self.offsets.tolist()]).encode())
        digest.update(self.codes.astype("<i4").tobytes())
        if self.is_weighted:
            digest.update(self.weights.astype("<i8").tobytes())
        return digest.hexdigest()

    def string_at(self, position: int, length: int) -> String:
        """So many tokens of the corpus, from a position on."""
        codes = self.codes[position : position + length].tolist()
        return tuple(map(self.vocabulary.__getitem__, codes))

    def document_of(self, positions: Ints) -> Ints:
        """For each position, the index of the document that holds it."""
        return np.searchsorted(self.offsets, positions, side="right") - 1


class Numbered(NamedTuple):
    """Documents as in a `Corpus`, but with their distinct `tokens` in any order."""

    tokens: Sequence[Token]
    codes: Ints
    offsets: Ints


def _number(documents: Iterable[Iterable[Token]], tokenizer: Tokenizer) -> Numbered:
    code_of: defaultdict[Token, int] = defaultdict(count().__next__)
    codes, offsets = array("i"), [0]
    for number, document in enumerate(documents):
        if isinstance(document, str) and tokenizer.unit == "token":
            raise InputError(f"document {number} is text, not a list of tokens: use from_texts")
        try:
            codes.extend(map(code_of.__getitem__, document))
        except TypeError:
            raise InputError(f"document {number} is not a list of text or integer tokens") from None
        offsets.append(len(codes))
    return Numbered(_unboxed(code_of), np.asarray(codes, np.int32), np.array(offsets, np.int64))


def build_corpus(
    documents: Iterable[Iterable[Token]] | Numbered,
    tokenizer: Tokenizer,
    ids: Iterable[Name] | None = None,
    labels: Iterable[Name] | None = None,
    weights: Iterable[int] | None = None,
) -> Corpus:
    """Number the tokens as they stream by. The other lists are read after the last document."""
    tokens, codes, bounds = (
        documents if isinstance(documents, Numbered) else _number(documents, tokenizer)
    )
    for token in tokens:
        if not tokenizer.can_produce(token):
            raise InputError(f"{token!r:.60} cannot be a token when the unit is {tokenizer.unit}")
    order = sorted(range(len(tokens)), key=lambda code: token_order(tokens[code]))
    sorted_codes = np.argsort(order).astype(np.int32)[codes]
    sorted_codes.flags.writeable = bounds.flags.writeable = False
    size = len(bounds) - 1
    return Corpus(
        vocabulary=tuple(tokens[code] for code in order),
        codes=sorted_codes,
        offsets=bounds,
        ids=_one_per_document(range(size) if ids is None else ids, size, "ids"),
        labels=_one_per_document([None] * size if labels is None else labels, size, "labels"),
        tokenizer=tokenizer,
        _weights=None if weights is None else _checked_weights(weights, np.diff(bounds)),
    )


def _checked_weights(weights: Iterable[int], lengths: Ints) -> Ints | None:
    if isinstance(weights, str | Mapping) or not isinstance(weights, Iterable):
        raise InputError("weights must be a list, with a whole number for each document")
    # A column of counts often arrives as floats.
    given: Sequence[object] = _unboxed(weights)
    listed = [int(w) if isinstance(w, float) and w.is_integer() else w for w in given]
    if len(listed) != len(lengths):
        raise InputError(f"there are {len(listed)} weights for {len(lengths)} documents")
    whole = [to_integer(w, f"the weight of document {i}", least=1) for i, w in enumerate(listed)]
    if sum(map(mul, whole, np.maximum(lengths, 1).tolist())) > MAX_WEIGHTED_TOKENS:
        raise InputError("tokens × weights is limited to 10¹⁵ in all: scale the weights down")
    checked = np.array(whole, dtype=np.int64)
    checked.flags.writeable = False
    return checked if checked.max(initial=1) > 1 else None


def _split(texts: Iterable[str | bytes], tokenizer: Tokenizer) -> Iterator[Sequence[Token]]:
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):  # these iterate over their keys
        raise InputError('texts must be a list of documents: pass frame["text"], or dict.values()')
    for number, text in enumerate(texts):
        if not isinstance(text, str | bytes):
            hint = "use from_tokens" if isinstance(text, list | tuple) else 'a missing one is ""'
            raise InputError(f"document {number} must be a str, not {text!r:.40}: {hint}")
        yield tokenizer.split(text)


def warn_if_unspaced(corpus: Corpus) -> None:
    """Where text has no spaces, a "word" is a whole phrase, and next to nothing repeats."""
    if corpus.unit != "word" or not corpus.token_count:
        return
    sample = corpus.codes[:: corpus.token_count // 1000 + 1].tolist()
    letters = "".join(str(corpus.vocabulary[code])[:100] for code in sample)
    unspaced = len(_UNSPACED_SCRIPT.findall(letters)) > len(letters) / 2
    if len(letters) > (3 if unspaced else 30) * len(sample):
        hint = "this text has few spaces between words: try characters, with --unit char"
        warnings.warn(f'{hint} (in Python, unit="char")', stacklevel=3)


def _unboxed(values: Iterable[Name]) -> Sequence[Token]:
    """NumPy's scalars as Python's own, which JSON can hold."""
    return [value.item() if isinstance(value, np.generic) else value for value in values]  # type: ignore[misc]


def _one_per_document(names: Iterable[Name], size: int, what: str) -> tuple[Name, ...]:
    listed = tuple(_unboxed(names))
    if len(listed) != size:
        raise InputError(f"there are {len(listed)} {what} for {size} documents")
    if not all(isinstance(name, Name) for name in listed):
        raise InputError(f"{what} must be text, numbers or None")
    # pandas marks a missing value as NaN, which JSON cannot hold.
    return tuple(None if isinstance(n, float) and not math.isfinite(n) else n for n in listed)

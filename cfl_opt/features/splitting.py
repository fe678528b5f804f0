"""From a vectorizer's settings and documents to a corpus, by `CountVectorizer`'s steps."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from typing import Any

from .._support.moved import PickledByFields
from ..core.corpus import Corpus, build_corpus, warn_if_unspaced
from ..core.tokenizer import Token, Tokenizer
from ..errors import InputError
from .dictionary import feature_names

Document = str | bytes | Sequence[Token]
Documents = Iterable[Document] | Corpus


@dataclass(frozen=True)
class Splitting(PickledByFields):
    """Decode and prepare a text; then split it by `function`, by `pattern` or by `tokenizer`."""

    tokenizer: Tokenizer
    function: Callable[[Any], Iterable[Token]] | None = None
    pattern: str | None = None
    preprocessor: Callable[[Any], Any] | None = None
    strip_accents: str | Callable[[str], str] | None = None

    def corpus(self, documents: Documents) -> Corpus:
        """The documents' tokens. A `Corpus` keeps its own."""
        if isinstance(documents, Corpus):
            has_steps = self.pattern or self.preprocessor or self.strip_accents
            if has_steps and documents.unit != "token":
                settings = "token_pattern, preprocessor and strip_accents"
                raise InputError(f"a Corpus is split already: for {settings}, pass its texts")
            return documents
        corpus = build_corpus(map(self.tokens, self._checked(documents)), self.tokenizer)
        warn_if_unspaced(corpus)
        return corpus

    def tokens(self, document: Any) -> Iterable[Token]:
        """The tokens of one document."""
        return self.split(self.prepared(document))

    def prepared(self, document: Any) -> Any:
        """A document after the preprocessor, or else with its case folded and accents stripped."""
        tokenizer = self.tokenizer
        if isinstance(document, bytes) and (tokenizer.unit != "byte" or self.strip_accents):
            document = _decoded(document)
        if self.preprocessor is not None:
            document = self.preprocessor(document)
        if not isinstance(document, str):
            return document
        if tokenizer.lowercase and tokenizer.unit in ("word", "token"):
            document = document.lower()
        return _without_accents(document, self.strip_accents) if self.strip_accents else document

    def split(self, document: Any) -> Iterable[Token]:
        """The tokens of a prepared document."""
        is_text = isinstance(document, str)
        if self.function is not None:
            return self.function(document)
        if self.tokenizer.unit != "token":
            return self.tokenizer.split(document)
        if is_text and self.pattern is not None:
            return self._compiled.findall(document)
        if is_text:
            raise InputError(
                "expected lists of tokens: for text, give the tokenizer that made them"
            )
        return document  # type: ignore[no-any-return]

    def skips(self, character: str, text: str) -> bool:
        """Whether splitting a prepared text passes over this character of it."""
        if self.function is None and self.pattern is not None and self.tokenizer.unit == "token":
            return character in self._compiled.sub("", text)
        # A stemmer drops letters on purpose.
        is_sign = unicodedata.category(character)[0] in "PS"
        return is_sign and list(self.split(text.replace(character, " "))) == list(self.split(text))

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        try:
            compiled = re.compile(self.pattern or "")
        except (re.error, TypeError) as error:
            raise InputError(f"token_pattern is not a regular expression: {error}") from None
        if compiled.groups > 1:
            raise InputError("token_pattern may have one capturing group at most")
        return compiled

    def _checked(self, documents: Any) -> Iterator[Any]:
        import pandas as pd

        if isinstance(documents, str | bytes):
            raise InputError("expected a list of documents: write [text] for a single one")
        if isinstance(documents, Mapping):  # it iterates over its keys, and a frame over its names
            raise InputError("expected a list of documents, not a mapping: pass its values()")
        holds_texts = self.tokenizer.unit != "token" or self.pattern is not None
        if hasattr(documents, "columns") or (getattr(documents, "ndim", 1) != 1 and holds_texts):
            raise InputError('expected one column of documents, not a table: pass frame["text"]')
        for row, document in enumerate(documents):
            if isinstance(document, str):
                yield document
                continue
            where = f"document {row}"
            if isinstance(documents, pd.Series) and documents.index[row] != row:
                where += f" (index {documents.index[row]})"
            if pd.api.types.is_scalar(document) and pd.isna(document):
                raise InputError(f'{where} is missing ({document!r}): drop it, or make it ""')
            is_raw = self.function is None and self.preprocessor is None
            if is_raw and self.tokenizer.unit != "token" and not isinstance(document, bytes):
                raise InputError(f"{where} must be a str, not {type(document).__name__}")
            yield document


# The functions that `build_tokenizer` and `build_analyzer` give. Their pickles name these two.
def _tokens(splitting: Splitting, text: Any) -> list[Token]:
    return list(splitting.split(text))


def _string_names(
    splitting: Splitting, stop_words: frozenset[Token], longest: int, document: Any
) -> list[str]:
    tokens = tuple(token for token in splitting.tokens(document) if token not in stop_words)
    strings = [
        tokens[start : start + length]
        for length in range(1, min(longest, len(tokens)) + 1)
        for start in range(len(tokens) - length + 1)
    ]
    return feature_names(strings, splitting.tokenizer.unit)[:-1]


def _without_accents(text: str, how: str | Callable[[str], str]) -> str:
    if callable(how):
        return how(text)
    apart = unicodedata.normalize("NFKD", text)
    if how == "ascii":
        return apart.encode("ascii", "ignore").decode()
    return apart if apart.isascii() else "".join(filterfalse(unicodedata.combining, apart))


def _decoded(document: bytes) -> str:
    try:
        return document.decode()
    except UnicodeDecodeError:
        raise InputError('a document is not UTF-8: decode it first, or use unit="byte"') from None

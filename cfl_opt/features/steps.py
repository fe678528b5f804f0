"""The vectorizer's settings for text, and the steps that `CountVectorizer` also hands out."""

import warnings
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from ..core.corpus import Corpus
from ..core.tokenizer import Token, Tokenizer
from ..errors import InputError
from .names import feature_names
from .splitting import Documents, Splitting


class TextSteps:
    """The part of `CFLVectorizer` that needs no dictionary."""

    k: int
    unit: str
    lowercase: bool
    tokenizer: Callable[[Any], Iterable[Token]] | None
    # The values are for pickles that were saved without them.
    preprocessor: Callable[[Any], Any] | None = None
    strip_accents: str | Callable[[str], str] | None = None
    token_pattern: str | None = None
    stop_words: str | Collection[Token] | None = None

    def build_preprocessor(self) -> Callable[[Any], Any]:
        """The first step: `preprocessor`, or else `lowercase` and `strip_accents`.

        Returns
        -------
        callable
            From a document to the text that is split.
        """
        return self._current_splitting().prepared

    def build_tokenizer(self) -> Callable[[Any], list[Token]]:
        """The second step: `tokenizer`, `token_pattern` or `unit`.

        Returns
        -------
        callable
            From that text to its tokens.
        """
        return partial(_tokens, self._current_splitting())

    def get_stop_words(self) -> frozenset[Token] | None:
        """The words that the third step takes out.

        Returns
        -------
        frozenset or None
        """
        return self._stop_words(self._current_splitting().tokenizer) or None

    def build_analyzer(self) -> Callable[[Any], list[str]]:
        """All the steps, and then every string of up to k tokens, in the dictionary or not.

        Returns
        -------
        callable
            From a document to the names of its strings, the shortest first.
        """
        splitting = self._current_splitting()
        longest = max([self.k, *map(len, getattr(self, "dictionary_", ()))])
        return partial(_string_names, splitting, self._stop_words(splitting.tokenizer), longest)

    def _current_splitting(self) -> Splitting:
        fitted = getattr(self, "_dictionary", None)
        return self._splitting(self._tokenizer_for([]) if fitted is None else fitted.tokenizer)

    def _tokenizer_for(self, documents: Documents) -> Tokenizer:
        if isinstance(documents, Corpus):
            return documents.tokenizer
        lowercase = bool(self.lowercase) and self.preprocessor is None
        has_pattern = self.token_pattern is not None and self.unit in ("word", "token")
        if self.tokenizer is not None or has_pattern:
            return Tokenizer("token", lowercase)
        return Tokenizer.for_text(self.unit, lowercase)

    def _splitting(self, tokenizer: Tokenizer) -> Splitting:
        how = self.strip_accents or None
        if not (callable(how) or how in ("ascii", "unicode", None)):
            raise InputError(f"strip_accents must be ascii, unicode or a function, not {how!r:.60}")
        how = how if self.preprocessor is None else None
        return Splitting(tokenizer, self.tokenizer, self.token_pattern, self.preprocessor, how)

    def _stop_words(self, tokenizer: Tokenizer) -> frozenset[Token]:
        words = self.stop_words
        if isinstance(words, str) and words == "english":
            from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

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
        if self.tokenizer is None and (unit == "word" or self.token_pattern is not None):
            split = replace(splitting, preprocessor=None).tokens
            pieces = {piece for word in stop_words for piece in split(str(word))}
            if stray := sorted(map(str, pieces - stop_words)):
                message = f"some stop words are not split as the text is, and leave {stray!s:.200}"
                warnings.warn(message, stacklevel=4)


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

"""Strings as users write them: text to be tokenised like the corpus, or lists of tokens."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from .._support.tables import show_string
from ..errors import InputError
from .corpus import Corpus
from .tokenizer import String, Token, spaces_tell_apart


def quoted(corpus: Corpus, string: String) -> str:
    """A string as a message shows it."""
    return f"'{show_string(string, corpus.unit):.80}'"


class Splitter:
    """Turns text into tokens as the corpus's own text was."""

    def __init__(self, corpus: Corpus) -> None:
        self.tokenizer = corpus.tokenizer
        self.known = set(corpus.vocabulary)
        vocabulary = corpus.vocabulary if corpus.unit == "token" else ()
        self.spelt = {str(token): token for token in vocabulary}
        self.are_characters = all(isinstance(t, str) and len(t) == 1 for t in vocabulary)
        self.is_ambiguous = not (self.are_characters or spaces_tell_apart(vocabulary))

    def string(self, entry: object) -> String:
        """The tokens of a text or of a list, spelt as in the corpus."""
        tokens = self._tokens(entry)
        if self.tokenizer.folds_sequences and all(map(self.tokenizer.can_produce, tokens)):
            letters = self.tokenizer.join(tokens)
            return tuple(letter for part in letters.upper().split() for letter in part)
        return tokens

    def _tokens(self, entry: object) -> String:
        if isinstance(entry, str) and self.tokenizer.unit == "token":
            return self._split_tokenised(entry)
        if isinstance(entry, str | bytes):
            return tuple(self.tokenizer.split(entry))
        tokens = map(_token, items_of(entry, "a string must be text or a list of tokens"))
        return tuple(map(self._as_word, tokens) if self.tokenizer.unit == "word" else tokens)

    def _as_word(self, token: Token) -> Token:
        """A word in another case or Unicode form is the same word, as it is in the text."""
        if isinstance(token, int) or token in self.known:
            return token
        return unicodedata.normalize("NFC", token.lower() if self.tokenizer.lowercase else token)

    def _split_tokenised(self, text: str) -> String:
        """Such a corpus has no tokeniser: its tokens are characters, or stand between spaces."""
        if self.is_ambiguous:
            raise InputError("plain text cannot tell these tokens apart: give lists of tokens")
        if self.are_characters:
            return tuple(c for c in text if c in self.spelt or not c.isspace())
        return tuple(self.spelt.get(word, word) for word in text.split())


def items_of(value: object, expectation: str) -> Sequence[Any]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{expectation}, not {value!r:.60}")
    return list(value)


def is_integer(value: object) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def _token(value: Any) -> Token:
    if isinstance(value, str):
        return str(value)
    if not is_integer(value):
        raise InputError(f"a token must be text or an integer, not {value!r:.60}")
    return int(value)

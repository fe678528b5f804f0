"""What another solver hands in: a dictionary, and perhaps its pointers."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from os import PathLike, fspath
from typing import Any, NamedTuple

from .._support.json_files import parse_json
from ..corpus import Corpus
from ..errors import InputError
from ..reading.finding import File
from ..result import Result
from ..tokenizer import String, Token, spaces_tell_apart

Pointers = tuple[tuple[tuple[int, int], ...], ...]

_LOOKS_LIKE_JSON = re.compile(r'\s*(\{\s*"|\[\s*["\[])')


class Solution(NamedTuple):
    """Well formed, but not yet compared with the text."""

    dictionary: tuple[String, ...]
    pointers: Pointers | None = None


def to_solution(corpus: Corpus, answer: object) -> Solution:
    """From a `Result`, a list of strings, or an object with `dictionary` and maybe `pointers`."""
    if isinstance(answer, Result):
        return Solution(answer.dictionary, answer.pointers)
    if not isinstance(answer, Mapping):
        answer = {"dictionary": answer}
    if "dictionary" not in answer:
        raise InputError('a solution must have a "dictionary"')
    splitter = _Splitter(corpus)
    entries = _items(answer["dictionary"], "the dictionary must be a list of strings")
    dictionary = tuple(splitter.string(entry) for entry in entries)
    if answer.get("pointers") is None:
        return Solution(dictionary)
    shape = "pointers must be a list for each document, of [start, index into the dictionary] pairs"
    documents = (_items(document, shape) for document in _items(answer["pointers"], shape))
    return Solution(dictionary, tuple(tuple(_pair(p, shape) for p in pairs) for pairs in documents))


def read_solution(corpus: Corpus, path: str | PathLike[str], encoding: str = "utf-8") -> Solution:
    """JSON, or plain text with one string a line. A line with no token in it is skipped."""
    file = File(fspath(path), "")
    try:
        text = file.read().decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise InputError(f"{file} is not {encoding} text: save it so, or use --encoding") from None
    if file.suffix == ".json" or _LOOKS_LIKE_JSON.match(text):
        return to_solution(corpus, parse_json(text, file))
    strings = to_solution(corpus, re.split(r"\r\n|\r|\n", text)).dictionary
    return Solution(tuple(filter(None, strings)))


class _Splitter:
    """Turns text into tokens as the corpus's own text was."""

    def __init__(self, corpus: Corpus) -> None:
        self.tokenizer = corpus.tokenizer
        self.known = set(corpus.vocabulary)
        vocabulary = corpus.vocabulary if corpus.unit == "token" else ()
        self.spelt = {str(token): token for token in vocabulary}
        self.are_characters = all(isinstance(t, str) and len(t) == 1 for t in vocabulary)
        self.is_ambiguous = not (self.are_characters or spaces_tell_apart(vocabulary))

    def string(self, entry: object) -> String:
        if isinstance(entry, str) and self.tokenizer.unit == "token":
            return self._split_tokenised(entry)
        if isinstance(entry, str | bytes):
            return tuple(self.tokenizer.split(entry))
        tokens = map(_token, _items(entry, "a string must be text or a list of tokens"))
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


def _items(value: object, expectation: str) -> Sequence[Any]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{expectation}, not {value!r:.60}")
    return list(value)


def _is_integer(value: object) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def _token(value: Any) -> Token:
    if isinstance(value, str):
        return str(value)
    if not _is_integer(value):
        raise InputError(f"a token must be text or an integer, not {value!r:.60}")
    return int(value)


def _pair(value: object, expectation: str) -> tuple[int, int]:
    pair = _items(value, expectation)
    if len(pair) != 2 or not all(map(_is_integer, pair)):
        raise InputError(f"{expectation}, not {value!r:.60}")
    return int(pair[0]), int(pair[1])

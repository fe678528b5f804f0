"""A tokeniser under audit, whichever library runs it, and the tests that we read it rightly.

Those of SentencePiece and tiktoken are here. A `tokenizer.json` has a file of its own.
"""

import unicodedata
from abc import ABC, abstractmethod
from base64 import b64decode
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from importlib import import_module
from itertools import groupby, pairwise
from typing import Any, AnyStr, NamedTuple

import regex

from ..errors import InputError
from .splitting import MARK, Step, Words, any_of, compiled, split

ADVICE = "pip install 'cfl-opt[vocab]'"
LOSES_TEXT = "it is not byte-level, so unknown text costs it one token or none, and is lost"
WORDS_PER_TRIAL = 100
_BYTE_NAME = regex.compile(r"<0x([0-9A-F]{2})>")
_CHARACTER = r"[\p{L}\p{M}\p{N}\p{P}\p{S}]"
# SentencePiece shows no settings, but each of its normalisers changes something in this text.
_TRIAL = " A  b\tｃ\ne\u0301é "
_SINGLE_BYTES = [bytes([byte]) for byte in range(256)]
_WHOLE_TEXT = r"(?s).+"
_NESTED_SETS = "(?V1)"  # which tiktoken takes


class TokenCount(NamedTuple):
    """A text's size in bytes, and in a tokeniser's tokens."""

    bytes: int
    tokens: int


class NoBoundError(InputError):
    """`audit` cannot compare this tokeniser's count with a bound.

    Attributes
    ----------
    reason : str
    count : (bytes, tokens)
        The size of the text, and the library's own count.
    held_out_by_input : dict
        The same for each held-out input, by its name.

    Examples
    --------
    >>> from cfl_opt.vocab import NoBoundError, audit
    >>> try:  # doctest: +SKIP
    ...     audit("google-bert/bert-base-uncased", ["to be"])
    ... except NoBoundError as error:
    ...     print(error.count.tokens)
    2
    """

    def __init__(
        self,
        reason: str,
        count: TokenCount | None = None,
        held_out_by_input: dict[str, TokenCount] | None = None,
    ) -> None:
        super().__init__(reason)
        self.reason, self.count, self.held_out_by_input = reason, count, held_out_by_input or {}

    def __str__(self) -> str:
        counted = f". It makes {self.count.tokens:,} tokens of the text" if self.count else ""
        return f"this tokeniser cannot be judged fairly: {self.reason}{counted}"


class Subject(ABC):
    """A tokeniser that cuts words into strings of bytes.

    `size` counts every id, and `added` has the ids of added tokens.
    """

    size: int
    added: Collection[int] = ()

    @abstractmethod
    def entries(self) -> dict[int, bytes]:
        """The bytes of each id that its model can give. A ▁ that marks a space is one byte."""

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> Iterator[list[int]]:
        """The library's ids for each document, without any that it would put around one."""

    @abstractmethod
    def encode_words(self, words: Sequence[str]) -> Iterator[list[int]]:
        """The library's ids for each word, which it must neither change nor split again."""

    @abstractmethod
    def library_steps(self) -> list[Step]:
        """The library's way from text to words, as we read it; or a `NoBoundError`."""

    @abstractmethod
    def library_words(self, texts: Sequence[str], expected: Sequence[str]) -> Iterator[list[int]]:
        """The words that the library finds in each text, by their places among the `expected`.

        An added token gives one other number, and any other word at least one.
        """

    @cached_property
    def marks_spaces(self) -> bool:
        """Whether its words have ▁ for each space."""
        return Step("mark") in self.library_steps()

    def steps(self) -> list[Step]:
        """The way from text to words, none of whose ends a token ever spans."""
        steps = self.library_steps()
        try:
            for step in steps:
                compiled(step.pattern)
        except InputError:
            raise NoBoundError("its pattern has syntax that only its own library reads") from None
        if not self.marks_spaces:
            return steps
        # The library may not split at all. But no token spans the place before a space, unless
        # some entry has a space after the same character.
        texts = (entry.decode(errors="ignore") for entry in self.entries().values())
        joining = {a.replace(" ", MARK) for text in texts for a, b in pairwise(text) if b == " "}
        inner_mark = f"|(?<={any_of(sorted(joining))}){MARK}" * bool(joining)
        return [*steps, Step("split", f"(?s).(?:[^{MARK}]+{inner_mark})*+")]

    def unmarked(self, counts: Counter[str]) -> Counter[str]:
        """The words with a space for each mark."""
        if not self.marks_spaces:
            return counts
        return Counter({word.replace(MARK, " "): count for word, count in counts.items()})

    def count(self, words: Words) -> int:
        """The number of tokens in the text."""
        encoded = zip(words.counts.values(), self.encode_words([*words.counts]), strict=True)
        return words.added + sum(count * len(ids) for count, ids in encoded)

    def misread_word(self, steps: Sequence[Step], words: Words) -> str | None:
        """A word that `steps` give and the library does not, if we can find one.

        We try the text's sample and all its distinct words. Each word is written twice, which
        shows whether the library ends it where we do.
        """
        doubled = [word * 2 for word in words.counts]
        starts = range(0, len(doubled), WORDS_PER_TRIAL)
        texts = [*words.sample, *("".join(doubled[i : i + WORDS_PER_TRIAL]) for i in starts)]
        ours = split(steps, texts)
        expected = [*ours.counts]
        theirs = Counter(n for numbers in self.library_words(texts, expected) for n in numbers)
        for number, word in enumerate(expected):
            if theirs[number] < ours.counts[word]:
                return word
        return None if theirs.total() == ours.counts.total() + ours.added else texts[0]

    def objection(self, words: Words) -> str | None:
        """Why no bound is comparable, unless the tokeniser splits as we do, and loses nothing.

        A reason is saved and passed on, so it quotes no more of the text than a character.
        """
        if words.dropped:
            return f"it drops {words.dropped!r}"
        if self.misread_word(self.library_steps(), words) is not None:
            return "the library splits the text differently than we read it"
        total, entries, encoded = words.added, self.entries(), self.encode_words([*words.counts])
        for (word, count), ids in zip(self.unmarked(words.counts).items(), encoded, strict=True):
            if b"".join(entries.get(number, b"") for number in ids) != word.encode():
                return "it loses part of the text, for which it lacks a byte"
            total += count * len(ids)
        if total != words.tokens:
            return "the library encodes a word differently alone and within its text"
        return None


def library_named(name: str) -> Any:
    """A module of the `vocab` extra."""
    try:
        return import_module(name)
    except ImportError:
        raise InputError(f"this tokeniser needs the library {name}: {ADVICE}") from None


def piece_bytes(piece: str, marks_spaces: bool) -> bytes:
    """The bytes of an entry in a vocabulary of characters, where `<0x41>` names a byte."""
    if name := _BYTE_NAME.fullmatch(piece):
        return bytes.fromhex(name[1])
    return (piece.replace(MARK, " ") if marks_spaces else piece).encode()


@cache
def unknown_characters(find_all: Callable[[str, str], str]) -> str:
    """A pattern for the characters that `regex` knows and a library does not yet.

    `find_all(pattern, text)` joins the library's matches.
    """
    assigned = regex.findall(_CHARACTER, "".join(map(chr, range(0x40000))))
    recent = "".join(c for c in assigned if unicodedata.category(c) == "Cn")
    codes = enumerate(sorted(map(ord, {*recent} - {*find_all(_CHARACTER, recent)})))
    runs = [[chr(code) for _, code in run] for _, run in groupby(codes, lambda p: p[1] - p[0])]
    return "[" + "".join(f"{run[0]}-{run[-1]}" for run in runs) + "]" if runs else ""


class SentencePieceModel(Subject):
    """A `.model`, as Llama 2 has. Its control symbols, such as `<s>`, are never found in text."""

    def __init__(self, content: bytes, name: str) -> None:
        try:
            self._model = library_named("sentencepiece").SentencePieceProcessor(model_proto=content)
        except (RuntimeError, OSError):
            raise InputError(f"{name} is a damaged SentencePiece model, or none") from None
        self.size = len(self._model)
        self._has_prefix = self._model.normalize("a").startswith(MARK)

    def entries(self) -> dict[int, bytes]:
        model = self._model
        ids = (n for n in range(self.size) if not (model.is_control(n) or model.is_unknown(n)))
        return {number: piece_bytes(model.id_to_piece(number), True) for number in ids}

    def has(self, text: str) -> bool:
        return bool(self._model.id_to_piece(self._model.piece_to_id(text)) == text)

    def encode(self, texts: Sequence[str]) -> Iterator[list[int]]:
        return map(self._model.encode, texts)

    def encode_words(self, words: Sequence[str]) -> Iterator[list[int]]:
        if not self._has_prefix:
            return self.encode(words)
        # Every word then begins with a mark, which the library puts back unless nothing is left.
        lone_mark = [self._model.piece_to_id(MARK)]
        return (ids or lone_mark for ids in self.encode([word[1:] for word in words]))

    def library_steps(self) -> list[Step]:
        if not any(map(self._model.is_byte, range(self.size))):
            raise NoBoundError(LOSES_TEXT)
        steps = [Step("mark")] + [Step("prefix", MARK)] * self._has_prefix
        if self._model.normalize(_TRIAL) not in split(steps, [_TRIAL]).counts:
            raise NoBoundError("its normaliser changes the text before it is encoded")
        return steps

    def library_words(self, texts: Sequence[str], expected: Sequence[str]) -> Iterator[list[int]]:
        places = in_order(expected)
        return ([places.get(word, -1)] for word in map(self._model.normalize, texts) if word)


class TiktokenRanks(Subject):
    """A `.tiktoken` file: on each line an entry in base 64, and its rank among the merges.

    It has no special tokens and no pattern. With no `pattern`, a document is one word.
    """

    def __init__(self, content: bytes, name: str, pattern: str | None) -> None:
        self._pattern, self._ranks = pattern or _WHOLE_TEXT, dict[bytes, int]()
        for number, line in enumerate(content.splitlines(), start=1):
            try:
                if fields := line.split():
                    entry, rank = fields
                    self._ranks[b64decode(entry)] = int(rank)  # `=` is empty, as in Whisper's
            except ValueError:
                raise InputError(f"{name}, line {number}: expected base 64 and a rank") from None
        # The library would crash on either.
        if missing := [byte for byte in _SINGLE_BYTES if byte not in self._ranks]:
            raise InputError(f"{name} is incomplete: it lacks the byte 0x{missing[0].hex()}")
        self.size = len(self._ranks)
        if len(self.entries()) < self.size:
            raise InputError(f"{name} gives two entries the same rank")
        self._whole = _load_ranks(self._pattern, self._ranks)
        self._model_alone = _load_ranks(_WHOLE_TEXT, self._ranks)

    def entries(self) -> dict[int, bytes]:
        return {rank: entry for entry, rank in self._ranks.items()}

    def has(self, text: str) -> bool:
        return text.encode() in self._ranks

    def encode(self, texts: Sequence[str]) -> Iterator[list[int]]:
        return _encode_all(self._whole, texts)

    def encode_words(self, words: Sequence[str]) -> Iterator[list[int]]:
        return _encode_all(self._model_alone, words)

    def library_steps(self) -> list[Step]:
        return [Step("matches", _NESTED_SETS + self._pattern, unknown_characters(_find_all))]

    def library_words(self, texts: Sequence[str], expected: Sequence[str]) -> Iterator[list[int]]:
        # The library gives one id for a word that is an entry.
        ranks = in_order([*map(str.encode, expected), *_SINGLE_BYTES])
        return _encode_all(_load_ranks(self._pattern, ranks), texts)


def in_order(entries: Iterable[AnyStr]) -> dict[AnyStr, int]:
    """An id for each distinct entry."""
    return {entry: number for number, entry in enumerate(dict.fromkeys(entries))}


def _load_ranks(pattern: str, ranks: dict[bytes, int]) -> Any:
    tiktoken = library_named("tiktoken")
    try:
        return tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    except (ValueError, OverflowError) as error:
        raise InputError(f"tiktoken cannot load the tokeniser: {error!s:.200}") from None


def _encode_all(encoding: Any, texts: Sequence[str]) -> Iterator[list[int]]:
    try:
        yield from map(encoding.encode, texts)
    except ValueError as error:  # its engine gives up on a very long run of spaces
        raise InputError(f"the tokeniser cannot encode this text: {error!s:.200}") from None
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # which cannot be imported
            raise
        raise InputError("tiktoken fails, as where a pattern matches the empty text") from None


def _find_all(pattern: str, text: str) -> str:
    return bytes(_load_ranks(pattern, in_order(_SINGLE_BYTES)).encode(text)).decode()

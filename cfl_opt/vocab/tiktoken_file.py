"""A `.tiktoken` file: on each line an entry in base 64, and its rank among the merges."""

from base64 import b64decode
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ..errors import InputError
from .problems import BYTES
from .splitting import Step
from .subject import Subject, count_named, library_named, unknown_characters

_SINGLE_BYTES = [bytes([byte]) for byte in range(BYTES)]
_WHOLE_TEXT = r"(?s).+"


class TiktokenRanks(Subject):
    """The file has no special tokens and no pattern. With no `pattern`, a document is one word."""

    def __init__(self, content: bytes, name: str, pattern: str | None) -> None:
        self._pattern, self._ranks = pattern or _WHOLE_TEXT, dict[bytes, int]()
        for number, line in enumerate(content.splitlines(), start=1):
            try:
                if fields := line.split():
                    entry, rank = fields
                    self._ranks[b64decode(entry, validate=True)] = int(rank)
            except ValueError:
                raise InputError(f"{name}, line {number}: expected base 64 and a rank") from None
        # The library would crash on either.
        if missing := [byte for byte in _SINGLE_BYTES if byte not in self._ranks]:
            raise InputError(f"{name} is incomplete: it lacks the byte 0x{missing[0].hex()}")
        self.size = len(self._ranks)
        if len(self.entries()) < self.size:
            raise InputError(f"{name} gives two entries the same rank")
        self._whole = _load(self._pattern, self._ranks)
        self._model_alone = _load(_WHOLE_TEXT, self._ranks)

    def entries(self) -> dict[int, bytes]:
        return {rank: entry for entry, rank in self._ranks.items()}

    def encode(self, texts: Sequence[str]) -> Iterator[list[int]]:
        return _encode_all(self._whole, texts)

    def encode_words(self, words: Sequence[str]) -> Iterator[list[int]]:
        return _encode_all(self._model_alone, words)

    def library_steps(self) -> list[Step]:
        return [Step("matches", self._pattern, unknown_characters(_find_all))]

    def library_words(self, texts: Sequence[str], expected: Collection[str]) -> Counter[str]:
        # The library gives one id for a word that is an entry.
        ranks = _in_order([*map(str.encode, expected), *_SINGLE_BYTES])
        encoded = _encode_all(_load(self._pattern, ranks), texts)
        return count_named(encoded, dict(enumerate(expected)))


def _in_order(entries: Iterable[bytes]) -> dict[bytes, int]:
    return {entry: rank for rank, entry in enumerate(dict.fromkeys(entries))}


def _load(pattern: str, ranks: dict[bytes, int]) -> Any:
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
    return bytes(_load(pattern, _in_order(_SINGLE_BYTES)).encode(text)).decode()

"""JSON lists of millions of items, written and read a block at a time.

As Python's own lists they would take ten times the memory of their text.
"""

import json
import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import msgspec
from msgspec import Raw

BLOCK_ITEMS, BLOCK_BYTES = 2**12, 2**15

_OPENING = re.compile(rb"\[\s*(\[)?")
_AFTER_LIST, _AFTER_NUMBER = re.compile(rb"\]\s*,"), re.compile(rb",")


@dataclass(frozen=True)
class LongList:
    """A list still to be written. `items(low, high)` makes the block between two of its `cuts`."""

    cuts: Sequence[int]
    items: Callable[[int, int], list[Any]]

    @classmethod
    def over(cls, low: int, high: int, items: Callable[[int, int], list[Any]]) -> "LongList":
        return cls([*range(low, high, BLOCK_ITEMS), high], items)


def json_pieces(
    value: object, comma: str = ",", colon: str = ":", bare: bool = False
) -> Iterator[str]:
    """The text of a JSON value that may hold a `LongList` anywhere. `bare` drops its brackets."""
    deferred, marker = list[LongList](), secrets.token_hex()

    def defer(part: object) -> str:
        if not isinstance(part, LongList):
            raise TypeError(f"JSON cannot hold {type(part).__name__}")
        deferred.append(part)
        return marker

    text = json.dumps(value, separators=(comma, colon), allow_nan=False, default=defer)
    *befores, last = (text[1:-1] if bare else text).split(f'"{marker}"')
    for before, long in zip(befores, deferred, strict=True):
        yield before + "["
        for number, (low, high) in enumerate(pairwise(long.cuts)):
            if number:
                yield comma
            yield from json_pieces(long.items(low, high), comma, colon, bare=True)
        yield "]"
    yield last


def in_full(value: dict[str, Any]) -> dict[str, Any]:
    """With Python's own lists in place of each `LongList`."""
    return dict(json.loads("".join(json_pieces(value))))


def parse_sparing(text: Raw, long: object) -> Any:
    """A JSON value, in which a list stays `Raw` text where the outline `long` has a `...`."""
    opening = bytes(memoryview(text)[:1])
    if long is ... and opening == b"[":
        return text
    if isinstance(long, dict) and opening == b"{":
        fields = msgspec.json.decode(text, type=dict[str, Raw])
        return {name: parse_sparing(field, long.get(name)) for name, field in fields.items()}
    if isinstance(long, list) and opening == b"[":
        return [parse_sparing(item, long[0]) for item in msgspec.json.decode(text, type=list[Raw])]
    return json.loads(bytes(text))


def rows(value: object) -> Sequence[object]:
    """The lists in a list of lists. If it is `Raw` text, so are they."""
    if isinstance(value, Raw):
        return msgspec.json.decode(value, type=list[Raw])
    return msgspec.convert(value, list[Any])


def blocks(value: object, shape: Any) -> Iterator[list[Any]]:
    """A list, or its `Raw` text, as one or more shorter lists that have the `shape`."""
    for block in _parsed_blocks(memoryview(value)) if isinstance(value, Raw) else [value]:
        try:
            yield msgspec.convert(block, shape)
        except msgspec.ValidationError as error:  # its place in one block would mislead
            raise ValueError(str(error).partition(" - at ")[0]) from None


def _parsed_blocks(text: memoryview) -> Iterator[object]:
    """The text is cut at a comma. A block parses only if that comma lay between two items."""
    if len(text) <= BLOCK_BYTES or not (opening := _OPENING.match(text)):
        yield json.loads(bytes(text))
        return
    between = _AFTER_LIST if opening[1] else _AFTER_NUMBER
    start, size = 1, BLOCK_BYTES
    while cut := between.search(text, start + size):
        try:
            block = json.loads(b"[" + text[start : cut.end() - 1] + b"]")
        except json.JSONDecodeError:
            size *= 2
        else:
            yield block
            start, size = cut.end(), BLOCK_BYTES
    yield json.loads(b"[" + text[start:])

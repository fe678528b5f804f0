"""What a reader finds in a file, and how a row of a table, JSON or Parquet becomes that."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import msgspec

from ..core.corpus import Name
from ..core.problem import Problem
from ..core.tokenizer import Token
from ..errors import InputError
from .files import File, Files

_USUAL_COLUMNS = ("text", "tokens", "messages")
_CHAT_COLUMNS = ("messages", "conversation", "conversations")
_SEVERAL_WORDS = re.compile(r"\S\s+\S|\w[。！？]")
_TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum):?\s*", re.IGNORECASE)

_PLAIN_NUMBER = re.compile(r"\d+([.,]\d*)?(e[+-]?\d{1,2})?", re.IGNORECASE)
_AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# Thousands, or lakhs, set apart by one mark; then perhaps decimals, after another.
_GROUPED_NUMBER = re.compile(r"([1-9]\d{0,2}([.,'’\s])(?:\d{2,3}\2)*\d{3})((?!\2)[.,]\d+)?")


class Record(msgspec.Struct, gc=False):  # several times quicker to make than a named tuple
    """One document, or a whole instance. An empty document may have None as its content.

    A whole file or a long sequence comes in blocks, to be used up before the next record.
    """

    file: str  # empty for a text that was typed
    line: int | None
    content: str | bytes | Iterator[str] | Iterator[bytes] | list[Token] | Problem | None
    id: Name = None
    label: Name = None
    weight: int = 1
    kind: str = "text"  # or tokens, sequences, or blank for a line that is no document by default
    counted_in: str = "line"  # Parquet has rows

    @property
    def where(self) -> str:
        """The file and the line, for messages."""
        file = self.file or "--text"
        return file if self.line is None else f"{file}, {self.counted_in} {self.line}"

    @property
    def is_sequence(self) -> bool:
        """Whether it comes from FASTA or FASTQ."""
        return self.kind == "sequences"


def places_of(name: str, names: Sequence[str]) -> list[int]:
    """Where this column is: under its exact name, or else in any case and with any padding."""
    exact = [place for place, other in enumerate(names) if other == name]
    return exact or [place for place, other in enumerate(names) if _key(other) == _key(name)]


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().casefold())


class Fields:
    """Picks the document, id, label and weight of each of a file's rows."""

    def __init__(self, file: File, files: Files, counted_in: str = "line") -> None:
        self.files, self.asked, self.partition = files, files.columns, file.partition
        self.file, self.label, self.counted_in = str(file), file.label, counted_in
        self._names: tuple[str, ...] | None = None
        self._places: dict[str, int] = {}  # by role, or by the usual name of the document's column
        self._weight_so_far, self._total = 0, 0

    def wanted(self, names: Sequence[str]) -> list[str]:
        """Those of a file's columns that `record` needs; all, if a message must list them."""
        try:
            places = self._find(names).values()
        except InputError:
            return list(names)
        return [name for place, name in enumerate(names) if place in places]

    def record(self, line: int, names: tuple[str, ...], cells: Sequence[Any]) -> Record:
        """The record of a row that begins on this line."""
        try:
            if names != self._names:  # rarely, after the first row
                self._names, self._places = names, self._find(names)
            row = [*cells, *self.partition.values()] if self.partition else cells
            found = {role: row[place] for role, place in self._places.items()}
            content = self._content(found)
            weight = self._weight(found["weight"], cells) if "weight" in found else 1
        except InputError as error:
            raise InputError(f"{self.file}, {self.counted_in} {line}: {error}") from None
        name, label = _to_name(found.get("id")), _to_name(found.get("label"))
        if isinstance(label, str):  # two spellings of one accent must not make two classes
            label = unicodedata.normalize("NFC", label)
        elif label is None and "label" not in self.partition:
            label = self.label
        kind = "tokens" if isinstance(content, list) else "text"
        return Record(self.file, line, content, name, label, weight, kind, self.counted_in)

    def _find(self, own_names: Sequence[str]) -> dict[str, int]:
        """An id or a label that nobody asked for never stops the reading."""
        names = [*own_names, *("" if name in own_names else name for name in self.partition)]
        usual = ("id", "label", *(() if "text" in self.asked else _USUAL_COLUMNS))
        places = {}
        for role, name in ({name: name for name in usual} | self.asked).items():
            found = places_of(name, names)
            if len(found) == 1:
                places[role] = found[0]
            elif found and (role in self.asked or role in _USUAL_COLUMNS):
                raise InputError(f"there are two columns called {name!r}: rename one")
        missing = [role for role in self.asked if role not in places]
        for role in missing if places.keys() & _USUAL_COLUMNS else ["text"]:
            option = "--column" if role == "text" else f"--{role}-column"
            raise InputError(
                f"there is no {self.asked.get(role, role)!r}, only "
                f"{', '.join(names) or 'nothing':.200}: choose with {option}"
            )
        return places

    def _content(self, found: dict[str, Any]) -> str | bytes | list[Token] | None:
        name = "text" if "text" in found else "messages" if "messages" in found else "tokens"
        if isinstance(found.get("tokens"), list):  # and not, as often, their number
            if found.get(name) is not None and name != "tokens":
                choice = f"--column {name} or --column tokens"
                raise InputError(f"there are both {name!r} and 'tokens': choose with {choice}")
            name = "tokens"
        value = found[name]
        if value is None or (isinstance(value, str) and name == "text"):
            return value
        if isinstance(value, list):
            return self._listed(value, self.asked.get("text", name))
        if isinstance(value, bytes):  # as older writers of Parquet store text
            return value if self.files.unit == "byte" else _decoded(value, self.files.encoding)
        wanted = {"tokens": "a list of tokens", "messages": "a list of messages"}.get(name, "text")
        raise InputError(f"{self.asked.get('text', name)!r} must be {wanted}, not {_shown(value)}")

    def _listed(self, items: list[Any], name: str) -> str | list[Token]:
        """A list is one document's tokens or one chat, and must not be many documents."""
        kinds, advice = set(map(type, items)), 'save each document as {"text": "…"} on its own line'
        if kinds <= {dict} and (_key(name) in _CHAT_COLUMNS or any(map(_is_message, items))):
            return "\n".join(text for message in items for text in _texts_of(message))
        if kinds == {dict}:
            raise InputError(f"{name!r} is a list of records, and no chat: {advice}")
        if not kinds <= {str, int}:
            cause = f"{name!r} must be a list of tokens (text or integers)"
            raise InputError(f"{cause}, not {_shown(items)}")
        if str in kinds and self.files.unit != "token" and "token" not in _key(name):
            texts = (item for item in items if isinstance(item, str))
            if _key(name) == "text" or any(map(_SEVERAL_WORDS.search, texts)):
                raise InputError(
                    f"{name!r} is a list of texts, {_shown(items)}: {advice}, or pass "
                    "--unit token if each is one token"
                )
        return items

    def _weight(self, value: object, cells: Sequence[Any]) -> int:
        """A table's row of totals, above or below the others, would count everything twice."""
        weight, before = to_weight(value), self._weight_so_far
        self._weight_so_far += weight
        if before in (0, weight) and any(_TOTAL.fullmatch(str(cell)) for cell in cells):
            self._total = weight
        if self._weight_so_far == 2 * self._total > 2 and self.files.format is None:
            raise InputError(
                f"the weight {self._total:,} looks like the total of the other rows so far: remove "
                "its row, or name the file's format, as with --format table, if it is a document"
            )
        return weight


def to_weight(value: object) -> int:
    """A whole number of at least 1, as spreadsheets and statistics programs write it.

    >>> [to_weight(cell) for cell in (" 3", "3,00", "1e+05", "1,234,567", "1 234")]
    [3, 3, 100000, 1234567, 1234]
    """
    text = "" if value is None else str(value).strip().removeprefix("+")
    if isinstance(value, str) and _AMBIGUOUS_NUMBER.fullmatch(text):
        raise InputError(
            f"the weight {text!r} is ambiguous, since {text[-4]!r} may mark thousands or "
            "decimals: save the column as plain whole numbers"
        )
    if isinstance(value, str) and (grouped := _GROUPED_NUMBER.fullmatch(text)):
        text = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
    is_number = len(text) < 100 and _PLAIN_NUMBER.fullmatch(text)
    number = Decimal(text.replace(",", ".")) if is_number else 0
    if number < 1 or number != int(number):
        found = f"not {value!r:.40}" if text else "but it is missing"
        raise InputError(f"a weight must be a whole number of at least 1, {found}")
    return int(number)


def _is_message(item: dict[str, Any]) -> bool:
    return "role" in item or "speaker" in item or item.keys() >= {"from", "value"}


def _texts_of(message: dict[str, Any]) -> list[str]:
    """A message holds a text, or parts of which some are texts, or nothing, as a tool call does."""
    if not message.keys() & {"content", "value", "tool_calls"}:
        raise InputError(f"a message has no 'content', only {', '.join(message):.200}")
    content = message.get("content", message.get("value"))
    parts = content if isinstance(content, list) else [content]
    texts: list[Any] = [
        part.get("text") if isinstance(part, dict) and "type" in part else part for part in parts
    ]
    if not all(isinstance(text, str | None) for text in texts):
        raise InputError(f"a message must hold text, not {_shown(content)}")
    return [text for text in texts if text]


def _to_name(value: object) -> Name:
    """An id or a label. One of another type, such as a date or a list, is spelt as text."""
    if isinstance(value, str):
        return value.strip() or None
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):  # pandas marks a missing value as NaN
        return value if math.isfinite(value) else None
    if isinstance(value, list | dict):
        return json.dumps(value, default=str, ensure_ascii=False)
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    return _to_name(text)


def _decoded(value: bytes, encoding: str) -> str:
    try:
        return value.decode(encoding)
    except (UnicodeError, LookupError):
        advice = "name its encoding with --encoding, or pass --unit byte"
        raise InputError(f"{value!r:.40} is not {encoding} text: {advice}") from None


def _shown(value: object) -> str:
    text = json.dumps(value, default=repr, ensure_ascii=False)
    return text[:40] + "…" * (len(text) > 40)

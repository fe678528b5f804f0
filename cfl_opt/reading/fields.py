"""From a row of named fields, of a table, JSON or Parquet, to a record."""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..core.corpus import Name
from ..errors import InputError
from .finding import File
from .layout import Layout, Record
from .weights import to_weight

_CHAT_KEYS = ("messages", "conversation", "conversations")


@lru_cache
def column_key(name: str) -> str:
    """The form in which the names of columns are compared."""
    return unicodedata.normalize("NFC", name.strip().casefold())


class Fields:
    """Picks each row's document, id, label and weight, as the layout says."""

    def __init__(self, file: File, layout: Layout, counted_in: str = "line") -> None:
        self.file, self.label, self.counted_in = str(file), file.label, counted_in
        self.column, self.named_columns = layout.column, layout.named_columns
        self._names: tuple[str, ...] = ()
        self._name_of: dict[str, str] = {}  # by `column_key`

    def wanted(self, names: Sequence[str]) -> list[str]:
        """Those of a file's columns that `record` needs; all, if a message must list them."""
        contents = [self.column] if self.column else ["tokens", "text", "messages"]
        asked, keys = {*map(column_key, self.named_columns.values())}, {*map(column_key, names)}
        found = keys.intersection(map(column_key, contents))
        read = {*found, *asked, "id", "label"} if found and asked <= keys else keys
        return [name for name in names if column_key(name) in read]

    def blank(self, line: int) -> Record:
        """The record of a row with nothing in it."""
        return Record(self.file, line, None, None, self.label, counted_in=self.counted_in)

    def record(self, line: int, row: Mapping[str, Any]) -> Record:
        """The record of a row that begins on this line."""
        if (names := tuple(row)) != self._names:  # rarely, after the first row
            self._names, self._name_of = names, {column_key(name): name for name in names}
        try:
            content = self._content(row)
            chosen = {
                role: self._required(row, name, f"--{role}-column")
                for role, name in self.named_columns.items()
            }
            identifier = _to_name(chosen.get("id", self._optional(row, "id")))
            label = _to_name(chosen.get("label", self._optional(row, "label")))
            weight = to_weight(chosen["weight"]) if "weight" in chosen else 1
        except InputError as error:
            raise InputError(f"{self.blank(line).where}: {error}") from None
        if label is None:
            label = self.label
        elif isinstance(label, str):  # two spellings of one accent must not make two classes
            label = unicodedata.normalize("NFC", label)
        return Record(self.file, line, content, identifier, label, weight, False, self.counted_in)

    def _optional(self, row: Mapping[str, Any], key: str) -> Any:
        return row[self._name_of[key]] if key in self._name_of else None

    def _required(self, row: Mapping[str, Any], name: str, option: str) -> Any:
        if (key := column_key(name)) not in self._name_of:
            names = ", ".join(row) or "nothing"
            raise InputError(f"there is no {name!r}, only {names:.200}: choose with {option}")
        return row[self._name_of[key]]

    def _content(self, row: Mapping[str, Any]) -> str | list[Any] | None:
        name = self.column or self._usual_column(row)
        content = self._required(row, name, "--column")
        if isinstance(content, str) and (self.column or name == "text"):
            return content
        if isinstance(content, list):
            kinds = set(map(type, content))
            if kinds == {dict} or (not content and column_key(name) in _CHAT_KEYS):
                return "\n".join(text for message in content for text in _texts_of(message))
            if kinds <= {str, int}:
                return content
        if content is None and self.counted_in == "row":  # Parquet's empty cell
            return None
        wanted = {"tokens": "a list of tokens (text or integers)", "messages": "a list of messages"}
        shown = json.dumps(content, default=repr)
        raise InputError(f"{name!r} must be {wanted.get(name, 'text')}, not {shown:.40}")

    def _usual_column(self, row: Mapping[str, Any]) -> str:
        keys = self._name_of
        if "tokens" in keys and (len(keys) == 1 or isinstance(row[keys["tokens"]], list)):
            return "tokens"
        return "messages" if "messages" in keys and "text" not in keys else "text"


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
        raise InputError(f"a message must hold text, not {json.dumps(content, default=repr):.40}")
    return [text for text in texts if text]


def _to_name(value: object) -> Name:
    if isinstance(value, str):
        return value.strip() or None
    if value is None or isinstance(value, int | float):
        return value
    raise InputError("an id or a label must be text or a number")

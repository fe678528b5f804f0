"""From one file to its documents: plain text, JSON Lines, an instance, or a table."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..corpus import Name
from ..errors import InputError
from ..formats.instance import instance_from_json
from ..problem import Problem
from ..tokenizer import Token
from .finding import File
from .spreadsheets import column_key, table_rows

BOM = "\ufeff"
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_VALUE_START = re.compile(rf"[^\s{BOM}]")


class Layout(NamedTuple):
    lines: bool = False
    column: str | None = None
    label_column: str | None = None
    encoding: str = "utf-8"


class Record(NamedTuple):
    where: str
    content: str | bytes | list[Token] | Problem
    id: Name = None
    label: Name = None


def read_records(file: File, unit: str, layout: Layout) -> Iterator[Record]:
    content = file.read()
    if file.is_binary and unit != "byte":
        raise InputError(f"{file} is not a text file: unpack it, or save it as text or CSV")
    if file.suffix in _JSON_SUFFIXES or (not file.suffix and _is_our_json(content, layout)):
        return _json_records(file, _decode(file, content, unit, layout), layout)
    if file.suffix in _TABLE_SUFFIXES or layout.column is not None:
        text = _decode(file, content, unit, layout).removeprefix(BOM)
        rows = table_rows(file, text, layout.column or "text")
        return (_record(file, line, row, layout) for line, row in rows)
    if layout.label_column is not None:
        raise InputError(f"{file} is plain text, which has no column of labels")
    whole = content if unit == "byte" else _decode(file, content, unit, layout)
    if not layout.lines:
        return iter([Record(str(file), whole, file.name, file.label)])
    return (Record(str(file), line, None, file.label) for line in split_lines(whole, unit))


def _is_our_json(content: bytes, layout: Layout) -> bool:
    """A pipe has no suffix, so there JSON is known by how it begins and by a field that we read."""
    if not _JSON_START.match(content):
        return False
    field = rb'"(text|tokens|documents)"\s*:|"format"\s*:\s*"cfl-opt'
    return layout.column is not None or bool(re.search(field, content, re.IGNORECASE))


def _decode(file: File, content: bytes, unit: str, layout: Layout) -> str:
    advice = "name its encoding with --encoding, such as cp1252, latin-1 or utf-16"
    try:
        text = content.decode(layout.encoding)
    except LookupError:
        raise InputError(f"--encoding {layout.encoding} is not a known text encoding") from None
    except UnicodeError as error:
        place = f" (at byte {error.start})" if isinstance(error, UnicodeDecodeError) else ""
        raise InputError(f"{file} is not {layout.encoding} text{place}: {advice}") from None
    if unit == "word" and text.count("\0") > len(text) / 10:
        raise InputError(f"{file} is full of NUL characters: if it is text, {advice}")
    return text


def split_lines(whole: str | bytes, unit: str) -> list[str] | list[bytes]:
    if isinstance(whole, bytes):
        return whole.splitlines()
    lines = re.split(r"\r\n|\r|\n", whole)
    if unit == "word":
        return [line for line in lines if _VALUE_START.search(line)]
    return lines if lines[-1] else lines[:-1]


def _json_records(file: File, text: str, layout: Layout) -> Iterator[Record]:
    for line, value in _json_values(file, text):
        if isinstance(value, dict) and str(value.get("format")).startswith("cfl-opt/"):
            try:
                problem = instance_from_json(value)
            except InputError as error:
                raise InputError(f"{file}: {error}") from None
            yield Record(str(file), problem)
            continue
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict):
                raise InputError(f'{file}, line {line}: expected an object such as {{"text": "…"}}')
            yield _record(file, line, item, layout)


def _json_values(file: File, text: str) -> Iterator[tuple[int, Any]]:
    """Each value with its line number. One value may span lines, as an instance often does."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while found := _VALUE_START.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise InputError(f"{file}, line {line}: the JSON is nested too deeply") from None
        except ValueError as error:
            raise InputError(f"{file}, line {line}: not valid JSON: {error}") from None
        yield line, value


def _record(file: File, line: int, named: Mapping[str, Any], layout: Layout) -> Record:
    where = f"{file}, line {line}"
    fields = {column_key(name): value for name, value in named.items()}

    def required(name: str, option: str) -> Any:
        if column_key(name) not in fields:
            names = ", ".join(named) or "nothing"
            raise InputError(f"{where} has no {name!r}, only {names:.200}: choose with {option}")
        return fields[column_key(name)]

    has_tokens = isinstance(fields.get("tokens"), list)
    name = layout.column or ("tokens" if has_tokens or {*fields} == {"tokens"} else "text")
    content = required(name, "--column")
    is_tokens = isinstance(content, list) and {*map(type, content)} <= {str, int}
    if not (is_tokens or (isinstance(content, str) and (layout.column or name == "text"))):
        wanted = "text" if name == "text" else "a list of tokens (text or integers)"
        raise InputError(f"{where}: {name!r} must be {wanted}, not {json.dumps(content):.40}")
    label = fields.get("label")
    if layout.label_column is not None:
        label = required(layout.label_column, "--label-column")
    if not (isinstance(label, Name) and isinstance(fields.get("id"), Name)):
        raise InputError(f"{where}: an id or a label must be text or a number")
    if isinstance(label, str):  # two spellings of one accent must not make two classes
        label = unicodedata.normalize("NFC", label)
    return Record(where, content, _name(fields.get("id")), _name(label, file.label))


def _name(value: Name, otherwise: Name = None) -> Name:
    value = (value.strip() or None) if isinstance(value, str) else value
    return otherwise if value is None else value

"""From one file to its documents: plain text, JSON Lines, an instance, a table or sequences."""

import json
import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from ..core.corpus import Name
from ..errors import InputError
from ..formats.instance import instance_from_json
from .finding import File
from .layout import Layout, Record
from .sequences import holds_sequences, sequence_records
from .spreadsheets import column_key, table_rows
from .weights import to_weight

BOM = "\ufeff"
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_TOTAL = re.compile(r"\s*((grand )?totals?|sum):?\s*", re.IGNORECASE)
_VALUE_START = re.compile(rf"[^\s{BOM}]")


def read_records(file: File, content: bytes, unit: str, layout: Layout) -> Iterator[Record]:
    """The records in a file's `content`, by the reader that its name and the layout call for."""
    if file.is_binary and unit != "byte":
        raise InputError(f"{file} is not a text file: unpack it, or save it as text or CSV")
    if file.suffix in _JSON_SUFFIXES or (not file.suffix and _is_our_json(content, layout)):
        return _json_records(file, _decode(file, content, unit, layout), layout)
    if is_table(file, layout):
        text = _decode(file, content, unit, layout).removeprefix(BOM)
        return _table_records(file, text, layout)
    for role in layout.named_columns:
        raise InputError(f"{file} is plain text, which has no column of {role}s")
    if holds_sequences(file, content):
        text = _decode(file, content, unit, layout).removeprefix(BOM)
        return sequence_records(file, text, layout.keep_case)
    whole = content if unit == "byte" else _decode(file, content, unit, layout)
    return text_records(file, whole, unit, layout.lines)


def is_table(file: File, layout: Layout) -> bool:
    """Whether a file that is not JSON is read as rows and columns."""
    if file.suffix in _JSON_SUFFIXES:
        return False
    return file.suffix in _TABLE_SUFFIXES or layout.column is not None or not layout.header


def text_records(file: File, whole: str | bytes, unit: str, lines: bool) -> Iterator[Record]:
    """The text as one record, or each line as one. Blank lines count only among words."""
    if not lines:
        yield Record(str(file), None, whole, file.name, file.label)
        return
    texts = whole.splitlines() if isinstance(whole, bytes) else re.split(r"\r\n|\r|\n", whole)
    if texts and texts[-1] == "":  # what follows the last line break
        texts.pop()
    name = str(file)
    for line, text in enumerate(texts, start=1):
        is_blank = unit == "word" and isinstance(text, str) and not _VALUE_START.search(text)
        yield Record(name, line, None if is_blank else text, None, file.label)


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


def _table_records(file: File, text: str, layout: Layout) -> Iterator[Record]:
    total = 0
    for line, row in table_rows(file, text, layout):
        if not row:
            yield Record(str(file), line, None, None, file.label)
            continue
        if not layout.header and layout.column is None:
            if len(row) > 1:
                raise InputError(f"{file} has {len(row)} columns: give the text's with --column N")
            layout = layout._replace(column="1")
        record = _record(file, line, row, layout)
        if record.weight == total > 1 and any(map(_TOTAL.fullmatch, row.values())):
            warnings.warn(
                f"{record.where} counts as a document, but looks like a total", stacklevel=2
            )
        total += record.weight
        yield record


def _json_records(file: File, text: str, layout: Layout) -> Iterator[Record]:
    for line, value in _json_values(file, text):
        if isinstance(value, dict) and str(value.get("format")).startswith("cfl-opt/"):
            try:
                problem = instance_from_json(value)
            except InputError as error:
                raise InputError(f"{file}: {error}") from None
            for role in layout.named_columns.keys() - {"label"}:
                raise InputError(f"{file} is an instance file, which has no column of {role}s")
            yield Record(str(file), None, problem)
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
    chosen = {role: required(n, f"--{role}-column") for role, n in layout.named_columns.items()}
    identifier, label = (chosen.get(role, fields.get(role)) for role in ("id", "label"))
    if not (isinstance(label, Name) and isinstance(identifier, Name)):
        raise InputError(f"{where}: an id or a label must be text or a number")
    if isinstance(label, str):  # two spellings of one accent must not make two classes
        label = unicodedata.normalize("NFC", label)
    weight = to_weight(chosen["weight"], where) if "weight" in chosen else 1
    return Record(str(file), line, content, _name(identifier), _name(label, file.label), weight)


def _name(value: Name, otherwise: Name = None) -> Name:
    value = (value.strip() or None) if isinstance(value, str) else value
    return otherwise if value is None else value

"""JSON Lines, a JSON array of objects, or an instance file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from ..formats.instance import instance_from_json
from .content import BOM, Content
from .files import Files
from .records import Fields, Record

_BETWEEN_OBJECTS = re.compile(rf"[\s{BOM},\[\]]+")
_GROWTH = 16  # so that a long object is parsed in vain only a few times


def json_records(content: Content, files: Files) -> Iterator[Record]:
    """A record for each object."""
    fields, name = Fields(content.file, files), content.name
    for line, value in _objects(content):
        if not str(value.get("format")).startswith("cfl-opt/"):
            yield fields.record(line, tuple(value), list(value.values()))
            continue
        try:
            problem = instance_from_json(value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        for role in sorted(files.columns.keys() & {"id", "weight"}):
            raise InputError(f"{name} is an instance file, which has no column of {role}s")
        yield Record(name, None, problem)


def _objects(content: Content) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, alone or in an array, with its line. Only a window on the text is in memory."""
    decode, blocks = json.JSONDecoder().raw_decode, content.blocks()
    window, start, line, open_arrays = "", 0, 1, 0

    def fault(cause: str) -> InputError:
        return InputError(f"{content.name}, line {line}: {cause}")

    def read_on() -> bool:
        nonlocal window, start
        content.require_short(length := len(window) - start)
        pieces, enough = [window[start:]], min(_GROWTH * length, content.longest_record)
        while length <= enough and (block := next(blocks, "")):
            pieces.append(block)
            length += len(block)
        window, start = "".join(pieces), 0
        return len(pieces) > 1

    while start < len(window) or read_on():
        if between := _BETWEEN_OBJECTS.match(window, start):
            gap = between[0]
            start, line = between.end(), line + gap.count("\n")
            open_arrays += gap.count("[") - gap.count("]")
        if start == len(window):
            continue
        if window[start] != "{" or open_arrays not in (0, 1):
            raise fault('expected an object such as {"text": "…"}')
        try:
            value, end = decode(window, start)
        except json.JSONDecodeError as error:
            # No string or number holds a line break, so a fault before one is not just a cut.
            faulty_line = line + window.count("\n", start, error.pos)
            if window.find("\n", error.pos) >= 0 or not read_on():
                raise fault(f"not valid JSON: {error.msg}: line {faulty_line}") from None
        except RecursionError:
            raise fault("the JSON is nested too deeply") from None
        except ValueError:
            raise fault("the JSON has an integer that is too long") from None
        else:
            yield line, value
            start, line = end, line + window.count("\n", start, end)
    if open_arrays:
        raise fault("not valid JSON: its [ and ] do not match, as if it were cut short")

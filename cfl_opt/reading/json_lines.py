"""JSON Lines, a JSON array of objects, or an instance file."""

import json
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from ..formats.instance import instance_from_json
from .content import NOT_SPACE, Content
from .fields import Fields
from .layout import Layout, Record

_LONGEST_WORD = len("-Infinity")  # text that is cut inside such a word has its fault this far back
_GROWTH = 16  # so that a long value is parsed in vain only a few times


def json_records(content: Content, layout: Layout) -> Iterator[Record]:
    """A record for each object."""
    fields, name = Fields(content.file, layout), content.name
    for line, value in _Scanner(content).items():
        if not isinstance(value, dict):
            raise InputError(f'{name}, line {line}: expected an object such as {{"text": "…"}}')
        if "format" not in value or not str(value["format"]).startswith("cfl-opt/"):
            yield fields.record(line, value)
            continue
        try:
            problem = instance_from_json(value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        for role in sorted(layout.named_columns.keys() - {"label"}):
            raise InputError(f"{name} is an instance file, which has no column of {role}s")
        yield Record(name, None, problem)


class _Scanner:
    """Takes JSON values from a window on the text, which moves on as they are used up."""

    def __init__(self, content: Content) -> None:
        self.content, self.blocks = content, content.blocks()
        self.decode = json.JSONDecoder().raw_decode
        self.window, self.window_start = "", 0
        self.position, self.line = 0, 1  # in the window, and in the file

    def items(self) -> Iterator[tuple[int, Any]]:
        """Each value, or each item of one that is an array, with the line on which it begins."""
        while mark := self._next_mark():
            if mark != "[":
                yield self.line, self._value()
                continue
            self.position += 1
            mark = self._next_mark()
            while mark != "]":
                yield self.line, self._value()
                if (mark := self._next_mark()) == ",":
                    self.position += 1
                    self._next_mark()
                elif mark != "]":
                    raise self._invalid("Expecting ',' or ']'", self.position)
            self.position += 1

    def _next_mark(self) -> str:
        """Move to the next character that is not white space. At the end, there is none."""
        while not (found := NOT_SPACE.search(self.window, self.position)):
            self._move_to(len(self.window))
            if not self._read_on():
                return ""
        self._move_to(found.start())
        return found[0]

    def _value(self) -> Any:
        while True:
            try:
                value, end = self.decode(self.window, self.position)
            except json.JSONDecodeError as error:
                is_at_end = error.pos >= len(self.window) - _LONGEST_WORD
                is_cut = is_at_end or error.msg.startswith("Unterminated string")
                if not (is_cut and self._read_on()):
                    raise self._invalid(error.msg, error.pos) from None
            except (RecursionError, ValueError) as error:
                is_deep = isinstance(error, RecursionError)
                cause = "is nested too deeply" if is_deep else "has an integer that is too long"
                raise InputError(f"{self._where}: the JSON {cause}") from None
            else:
                self._move_to(end)
                return value

    def _move_to(self, position: int) -> None:
        self.line += self.window.count("\n", self.position, position)
        self.position = position

    def _read_on(self) -> bool:
        """Drop what is used up, and add more of the text if there is any."""
        pieces = [self.window[self.position :]]
        length = len(pieces[0])
        self.content.require_within_limit(length)
        enough = min(_GROWTH * length, self.content.longest_record)
        for block in self.blocks:
            pieces.append(block)
            if not block or (length := length + len(block)) > enough:
                break
        if len(pieces) > 1:
            self.window_start += self.position
            self.window, self.position = "".join(pieces), 0
        return len(pieces) > 1

    @property
    def _where(self) -> str:
        return f"{self.content.name}, line {self.line}"

    def _invalid(self, cause: str, position: int) -> InputError:
        line = self.line + self.window.count("\n", self.position, position)
        place = f"line {line} (character {self.window_start + position + 1} of the file)"
        return InputError(f"{self._where}: not valid JSON: {cause}: {place}")

"""Text on which a vocabulary is only measured: one input, or several with names."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, cast

from .counting import Text
from .streams import Files

HeldOutText = Text | Mapping[str, Text]
Counts = TypeVar("Counts", bound=tuple[Any, ...])


def by_name(held_out: HeldOutText | None) -> dict[str, Text]:
    """A mapping to texts names them. Anything else, such as counted words, has the empty name."""
    if held_out is None:
        return {}
    values = held_out.values() if isinstance(held_out, Mapping) else ()
    if values and all(isinstance(value, Files | os.PathLike | Iterable) for value in values):
        return {str(name): text for name, text in cast(Mapping[str, Text], held_out).items()}
    return {"": held_out}


def added_up(counts: Mapping[str, Counts]) -> Counts | None:
    """The total of named tuples, field by field, or None if there are none."""
    if not (rows := list(counts.values())):
        return None
    columns = zip(*rows, strict=True)
    row_type: Callable[..., Counts] = type(rows[0])
    return row_type(*(None if None in column else sum(column) for column in columns))


def if_several(counts: dict[str, Counts]) -> dict[str, Counts] | None:
    """None for one input, whose counts are the total."""
    return counts if len(counts) > 1 else None

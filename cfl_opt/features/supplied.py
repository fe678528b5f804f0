"""The strings of a dictionary that the user supplies: texts, tuples of tokens, or names."""

import json
import re
import warnings
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np

from .._support.tables import show_string
from ..core.tokenizer import String, Token, token_order
from ..errors import InputError
from .splitting import Splitting

_ESCAPE = re.compile(r"\\(?:[\\nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})")
_SPELT_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s"]+')
_PYTHON_ESCAPE = re.compile(r"\\\\|\\(x[0-9a-f]{2}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})")
_UNCOVERED = re.compile(r"<+uncovered>+")
# Without white space, or the apostrophe of `don't` and the hyphen of `e-mail`, it means the same.
_SEPARATOR = re.compile(r"\s|(?<=\w)['’-](?=\w)")


def supplied_strings(entries: Any, splitting: Splitting) -> tuple[list[String], bool]:
    """The strings in the order of their columns, and whether `<uncovered>` was listed last."""
    if isinstance(entries, str | bytes | PathLike):
        raise InputError("dictionary must be a list of strings: for a file, use load")
    listed = _by_column(entries) if isinstance(entries, Mapping) else list(entries)
    for entry in listed:
        if not isinstance(entry, Iterable):
            raise InputError(f"{entry!r:.60} in the dictionary is not text or a tuple of tokens")
    unit = splitting.tokenizer.unit
    # These are the forms of `vocabulary_` and `get_feature_names_out()`.
    are_names = isinstance(entries, Mapping | np.ndarray) or (
        unit in ("char", "byte") and any(isinstance(e, str) and "␣" in e for e in listed)
    )
    last = listed[-1] if listed and isinstance(listed[-1], str) else ""
    if has_last_column := (are_names or unit == "word") and bool(_UNCOVERED.fullmatch(last)):
        listed.pop()
    read = _from_name if are_names else _from_text
    strings = [read(e, splitting) if isinstance(e, str | bytes) else tuple(e) for e in listed]
    if isinstance(entries, Set):
        strings.sort(key=lambda string: [*map(token_order, string)])
    return strings, has_last_column


def _by_column(columns: Mapping[Any, Any]) -> list[Any]:
    numbers = list(columns.values())
    if not all(isinstance(n, Integral) for n in numbers) or {*numbers} != {*range(len(numbers))}:
        raise InputError(
            f"a mapping as dictionary must give the columns 0 to {len(numbers) - 1}, each once: "
            "for its keys alone, pass list(mapping)"
        )
    return sorted(columns, key=columns.__getitem__)


def _whole(entry: str | bytes, splitting: Splitting) -> String:
    """An entry's tokens. If they lack a part of it, its column would count something else."""
    text = splitting.prepared(entry)
    string = tuple(splitting.split(text))
    if isinstance(text, str):
        for character in dict.fromkeys(_SEPARATOR.sub("", text)):
            if splitting.skips(character, text):
                raise InputError(
                    f"{entry!r:.60} in the dictionary loses its {character!r} when it is split, "
                    f"and leaves {list(string)!r:.60}: give a token_pattern or a tokenizer that "
                    "keeps it, or write the entry as a tuple of tokens"
                )
    return string


def _from_text(text: str | bytes, splitting: Splitting) -> String:
    string, unit = _whole(text, splitting), splitting.tokenizer.unit
    is_escaped = unit in ("char", "byte") and isinstance(text, str) and "\\" in text
    if is_escaped and named_string(str(text), unit) is not None:
        warnings.warn(
            "backslashes in a list of strings are taken as they are: for the names of features, "
            "pass vocabulary_ or dictionary_",
            stacklevel=2,
        )
    return string


def _from_name(name: str | bytes, splitting: Splitting) -> String:
    """A name has been preprocessed already. What is no name is text."""
    splitting, unit = replace(splitting, preprocessor=None), splitting.tokenizer.unit
    string = named_string(name, unit) if isinstance(name, str) and unit != "word" else None
    if string is None:
        return _whole(name, splitting)
    if unit != "token":
        return string
    spelt = [str(token) for token in string]
    if splitting.function is None and splitting.pattern is None:
        if any(isinstance(token, int) for token in string):
            raise InputError(f"{name!r:.60} may hold integers or text: pass dictionary_, or tuples")
        return string
    as_text = tuple(splitting.tokens(name))
    if any(isinstance(token, Integral) for token in as_text):  # the tokenizer gives numbers
        return string
    is_same_but_for_case = [str(t).lower() for t in as_text] == [t.lower() for t in spelt]
    return as_text if is_same_but_for_case else tuple(spelt)


def named_string(name: str, unit: str) -> String | None:
    r"""The string that has this name, or None if there is none. Bare digits are an integer.

    >>> named_string(r"a␣\n", "char"), named_string('a "b c" 7', "token")
    (('a', ' ', '\n'), ('a', 'b c', 7))
    """
    try:
        if unit == "token":
            string = tuple(map(_named_token, _SPELT_TOKEN.findall(name)))
        else:
            text = _ESCAPE.sub(_unescaped, name.replace("␣", " "))
            string = tuple(text) if unit == "char" else tuple(text.encode("latin-1"))
    except ValueError:
        return None
    # Where no token is an integer, text such as 007 has no quotes.
    spellings = {show_string(string, u) for u in ((unit, "word") if unit == "token" else (unit,))}
    return string if name in spellings else None


def _named_token(spelt: str) -> Token:
    if spelt.startswith('"'):  # JSON, in which what cannot be printed is then escaped as in Python
        return str(json.loads(_PYTHON_ESCAPE.sub(lambda m: _unescaped(m) if m[1] else m[0], spelt)))
    return int(spelt) if re.fullmatch("-?[1-9][0-9]*|0", spelt) else spelt


def _unescaped(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape")
